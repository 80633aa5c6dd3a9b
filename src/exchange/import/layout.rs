//! How a file is laid out: which table in it, which row is the header, and what each column holds.

use std::ops::ControlFlow;

use schemars::JsonSchema;
use serde::Serialize;

use super::guess::{SAMPLE_ROWS, choose_reading, kind_of};
use super::headings::{Field, Kind};
use super::request::Import;
use crate::error::{Advice, Refusal, Remedy, Result, refuse};
use crate::formats::{Row, Source, Table, UNREADABLE};
use crate::values::{DateOrder, WrittenDate, text};

#[derive(Debug, Clone)]
pub struct Layout {
    pub table: Table,
    pub kind: Kind,
    pub header: Option<Row>,
    /// For each field, its columns, best first.
    columns: Vec<Vec<usize>>,
    width: usize,
    /// How many cells a row may fill: the named columns, and unnamed ones that rows commonly use.
    usual_width: usize,
    /// A column, and the folded value in it that marks a reference copy.
    pub reference_if: Vec<(usize, String)>,
    date_orders: Vec<(Field, DateOrder)>,
    /// The file is our own export, so its text needs no tidying.
    pub verbatim: bool,
    pub notes: Vec<Advice>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Column {
    pub position: usize,
    pub name: String,
    /// Nothing, if the column was not used.
    pub field: Option<Field>,
}

impl Layout {
    pub fn of(source: &Source, request: &Import) -> Result<Self> {
        let (mut layout, body) = Self::with_first_rows(source, request)?;
        layout.require_essentials(source, &body)?;
        layout.settle_date_orders(source, request.date_order)?;
        Ok(layout)
    }

    /// As far as the first rows tell, whether or not the file could be loaded so.
    pub fn with_first_rows(source: &Source, request: &Import) -> Result<(Self, Vec<Row>)> {
        let (reading, notes) = choose_reading(source, request)?;
        let header = reading.header.map(|at| reading.sample[at].clone());
        let body = &reading.sample[reading.header.map_or(0, |at| at + 1)..];
        let headings = header.as_ref().map(|row| row.cells.as_slice()).unwrap_or_default();
        if let Some(row) = header.as_ref().filter(|row| row.cells.iter().any(|cell| cell.contains(UNREADABLE))) {
            return Err(source.wrong_encoding(row.number).into());
        }
        let kind = request.kind.unwrap_or_else(|| kind_of(headings, body, request));
        let width = body.iter().map(|row| row.cells.len()).fold(headings.len(), usize::max);
        let is_usual =
            |width: &usize| body.iter().filter(|row| row.cells.len() >= *width).count() > body.len().div_ceil(2);
        let usual_width = (headings.len()..=width).rev().find(is_usual).unwrap_or(headings.len());
        let verbatim = headings.iter().any(|heading| heading == "bookdesk_record");
        let mut layout = Self {
            table: reading.table.clone(),
            kind,
            columns: by_name(headings, kind),
            header,
            width,
            usual_width,
            reference_if: Vec::new(),
            date_orders: Vec::new(),
            verbatim,
            notes,
        };
        layout.apply(request)?;
        Ok((layout, body.to_vec()))
    }

    pub fn columns_of(&self, field: Field) -> &[usize] {
        self.columns.get(field as usize).map(Vec::as_slice).unwrap_or_default()
    }

    pub fn has(&self, field: Field) -> bool {
        !self.columns_of(field).is_empty()
    }

    pub fn heading(&self, column: usize) -> &str {
        self.header.as_ref().and_then(|row| row.cells.get(column)).map_or("", |heading| heading.trim())
    }

    pub fn usual_width(&self) -> usize {
        self.usual_width
    }

    pub fn date_order(&self, field: Field) -> Option<DateOrder> {
        self.date_orders.iter().find(|(of, _)| *of == field).map(|&(_, order)| order)
    }

    /// How each column is read.
    pub fn describe(&self) -> Vec<Column> {
        let column = |at: usize| Column {
            position: at + 1,
            name: text::clean(self.heading(at)),
            field: Field::all_in(self.kind).find(|&field| self.columns_of(field).contains(&at)),
        };
        (0..self.width)
            .map(column)
            .filter(|column| self.header.is_none() || !column.name.is_empty() || column.field.is_some())
            .collect()
    }

    /// The rows below the header.
    pub fn each_row(&self, source: &Source, mut visit: impl FnMut(Row) -> Result<ControlFlow<()>>) -> Result<()> {
        source.each_row(&self.table, &mut |row| {
            let is_header = |header: &Row| row.number <= header.number || row.cells == header.cells;
            // A table copied from a README or a chat ends with its code fence.
            let skip = self.header.as_ref().is_some_and(is_header) || row.cells == ["```"];
            if skip { Ok(ControlFlow::Continue(())) } else { visit(row) }
        })
    }

    fn apply(&mut self, request: &Import) -> Result<()> {
        let mut mapped = Vec::new();
        for (field, column) in request.maps(self.kind)? {
            let column = (!column.is_empty()).then(|| self.find(column)).transpose()?;
            if !mapped.contains(&field) {
                self.columns[field as usize].clear();
            }
            mapped.push(field);
            for other in Field::all_in(self.kind).filter(|other| !mapped.contains(other)) {
                self.columns[other as usize].retain(|&at| Some(at) != column);
            }
            self.columns[field as usize].extend(column);
        }
        for (column, value) in request.reference_marks()? {
            self.reference_if.push((self.find(column)?, value));
        }
        Ok(())
    }

    /// A column by its name, its number from 1, or its letter.
    fn find(&self, column: &str) -> Result<usize> {
        let named = (0..self.width).find(|&at| is_called(self.heading(at), column));
        let lettered = matches!(column.as_bytes(), [b'A'..=b'Z']).then(|| usize::from(column.as_bytes()[0] - b'A'));
        let numbered = column.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let unknown = || {
            Refusal::invalid(
                "unknown_column",
                format!("The file has no column \"{column}\"; it has {}.", self.listed(None)),
            )
        };
        Ok(named
            .or(numbered)
            .or(lettered)
            .filter(|&at| at < self.width.max(SAMPLE_ROWS) && (at < self.width || self.header.is_none()))
            .ok_or_else(unknown)?)
    }

    fn listed(&self, example: Option<&Row>) -> String {
        let name = |at: usize| match example.filter(|_| self.header.is_none()) {
            Some(row) => row.cells.get(at).map_or("", String::as_str),
            None => self.heading(at),
        };
        let named = (0..self.width).filter(|&at| !name(at).trim().is_empty()).take(60);
        named.map(|at| format!("{} \"{}\"", at + 1, text::excerpt(name(at), 30))).collect::<Vec<_>>().join(", ")
    }

    fn require_essentials(&self, source: &Source, body: &[Row]) -> Result<()> {
        use Field::*;
        let essentials: &[&[Field]] = match self.kind {
            Kind::Titles => &[&[Title]],
            Kind::Members => &[&[Name, LastName, FirstName]],
            Kind::Loans => &[&[Barcode, Isbn, Title]],
            Kind::Holds => &[&[Card, Name], &[Title, Isbn, Barcode]],
        };
        if let Some(lacking) = essentials.iter().find(|any| !any.iter().any(|&field| self.has(field))) {
            let field = lacking[0];
            let name = source.name();
            let columns = self.listed(body.first());
            let variety = |at: &usize| {
                let cells = body.iter().filter_map(|row| row.cells.get(*at)).filter(|cell| !cell.starts_with('<'));
                cells.flat_map(|cell| cell.split(' ')).collect::<foldhash::HashSet<_>>().len()
            };
            let wordiest = (0..self.width).max_by_key(variety);
            let remedy = Remedy::MapColumn { field: field.word(), likely: wordiest.unwrap_or(0) as u32 + 1 };
            refuse!(invalid, "missing_column" => remedy, "{name} has no {field} column among {columns}.");
        }
        Ok(())
    }

    /// A column of dates such as 03/04/2027 is read in the order that its other dates prove, or that was asked for.
    fn settle_date_orders(&mut self, source: &Source, asked: Option<DateOrder>) -> Result<()> {
        let dated = Field::all_in(self.kind).filter(|&field| field.is_date() && self.has(field));
        let mut columns: Vec<(Field, Vec<DateOrder>, Option<String>)> =
            dated.map(|field| (field, Vec::from_iter(asked), None)).collect();
        if asked.is_none() && !columns.is_empty() {
            self.each_row(source, |row| {
                for (field, proven, doubtful) in &mut columns {
                    let cell = row.cells.get(self.columns_of(*field)[0]).map_or("", |cell| cell.trim());
                    match WrittenDate::read_cell(cell) {
                        Some(WrittenDate::Only(order, _)) if !proven.contains(&order) => proven.push(order),
                        Some(WrittenDate::Either { .. }) if doubtful.is_none() => {
                            *doubtful = Some(format!("{cell} in row {}", row.number))
                        }
                        _ => {}
                    }
                }
                Ok(ControlFlow::Continue(()))
            })?;
        }
        for (field, proven, doubtful) in columns {
            match (&proven[..], doubtful) {
                ([order], _) => self.date_orders.push((field, *order)),
                (_, Some(date)) => refuse!(
                    invalid,
                    "ambiguous_dates" => Remedy::ChooseDateOrder, "The date {date} could be day first or month first."
                ),
                _ => {}
            }
        }
        Ok(())
    }
}

pub(super) fn is_called(heading: &str, typed: &str) -> bool {
    !typed.is_empty()
        && text::fold(heading).replace(' ', "") == text::fold(typed).replace(' ', "")
        && !text::fold(typed).is_empty()
}

fn by_name(headings: &[String], kind: Kind) -> Vec<Vec<usize>> {
    let mut named: Vec<_> =
        headings.iter().enumerate().filter_map(|(at, heading)| Some((Field::named(heading, kind)?, at))).collect();
    named.sort_by_key(|&((field, rank), at)| (if field.gathers() { 0 } else { rank }, at));
    let mut columns = vec![Vec::new(); Field::ThisEdition as usize + 1];
    for ((field, _), at) in named {
        if columns[field as usize].is_empty() || field.gathers() || field.falls_back() {
            columns[field as usize].push(at);
        }
    }
    columns
}
