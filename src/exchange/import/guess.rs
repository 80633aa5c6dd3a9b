//! Guessing from a file's first rows: its delimiter or sheet, its header, and what kind of list it is.

use super::{headings, headings::Field, headings::Kind, layout::is_called, request::Import};
use crate::error::{Advice, Refusal, Remedy, Result, refuse};
use crate::formats::{Row, Source, Table};
use crate::values::text;

/// The header is looked for among this many rows that are not empty.
pub const SAMPLE_ROWS: usize = 30;

/// One table of the file, with its likeliest header.
pub struct Reading {
    pub table: Table,
    pub sample: Vec<Row>,
    pub header: Option<usize>,
    recognised: usize,
}

pub fn kind_of(headings: &[String], body: &[Row], request: &Import) -> Kind {
    use Field::*;
    let mapped = |field: Field| {
        request.map.iter().any(|map| map.split('=').next().and_then(|name| name.parse().ok()) == Some(field))
    };
    let column = |kind: Kind, field: Field| {
        headings
            .iter()
            .position(|heading| Field::named(heading, kind).is_some_and(|(f, rank)| f == field && rank < 100))
    };
    let has = |kind: Kind, fields: &[Field]| fields.iter().any(|&field| mapped(field) || column(kind, field).is_some());
    // A list of books may have a column for the borrower too, but it is empty for most.
    let filled =
        |at: usize| body.iter().filter(|row| row.cells.get(at).is_some_and(|cell| !cell.trim().is_empty())).count();
    let borrower =
        column(Kind::Loans, Card).or(column(Kind::Loans, Name).filter(|_| has(Kind::Loans, &[Title, Barcode, Isbn])));
    let is_all_lent = borrower.is_some_and(|at| filled(at) == body.len());
    let has_borrowers = mapped(Card) || is_all_lent || (borrower.is_some() && !has(Kind::Titles, &[Author, Year]));
    let describes_books =
        has(Kind::Titles, &[Copies, Year, Publisher, Shelf]) || (has(Kind::Titles, &[OnLoan]) && !is_all_lent);
    let names_books =
        has(Kind::Titles, &[Author, Isbn]) || (column(Kind::Loans, Card).is_some() && has(Kind::Loans, &[Barcode]));
    let name_is_title = borrower
        .is_some_and(|at| Field::named(&headings[at], Kind::Titles).is_some_and(|(field, _)| field == Title))
        && !has(Kind::Loans, &[Title, Due]);
    if has_borrowers
        && !describes_books
        && has(Kind::Loans, &[Due, LentOn])
        && has(Kind::Loans, &[Title, Barcode, Isbn])
    {
        Kind::Loans
    } else if !names_books
        && has(Kind::Members, &[Email, Phone, LastName, Address])
        && !has(Kind::Titles, &[Copies, Publisher])
    {
        Kind::Members
    } else if has_borrowers && !describes_books && !name_is_title && has(Kind::Holds, &[PlacedOn, Position]) {
        Kind::Holds
    } else if has(Kind::Members, &[Card]) && !names_books && !has(Kind::Loans, &[Title]) {
        Kind::Members
    } else if has_borrowers && !describes_books && !name_is_title && has(Kind::Loans, &[Card]) {
        Kind::Loans
    } else {
        Kind::Titles
    }
}

/// The delimiter or sheet under which most headings make sense, and notes on sheets that are left unread.
pub fn choose_reading(source: &Source, request: &Import) -> Result<(Reading, Vec<Advice>)> {
    let sheet_name = |table: &Table| if let Table::Sheet(name) = table { Some(name.clone()) } else { None };
    let mut tables = source.tables()?;
    if let Some(wanted) = &request.sheet {
        let names: Vec<String> = tables.iter().filter_map(sheet_name).collect();
        let at = names
            .iter()
            .position(|name| is_called(name, wanted))
            .or(wanted.parse::<usize>().ok().and_then(|n| n.checked_sub(1)));
        let unknown = Refusal::invalid("unknown_sheet", format!("{} has no sheet \"{wanted}\".", source.name()));
        tables = vec![Table::Sheet(
            at.and_then(|at| names.get(at)).cloned().ok_or_else(|| unknown.with_choices(names.clone()))?,
        )];
    }
    let mut readings = Vec::new();
    for table in tables {
        let sample = source.first_rows(&table, SAMPLE_ROWS)?;
        let (header, recognised) = find_header(&table, &sample, request);
        readings.extend((!sample.is_empty()).then_some(Reading { table, sample, header, recognised }));
    }
    let is_wanted = |reading: &Reading| {
        reading.header.is_some_and(|at| {
            kind_of(&reading.sample[at].cells, &reading.sample[at + 1..], request)
                == request.kind.unwrap_or(Kind::Titles)
                && reading.sample.len() > at + 1
        })
    };
    readings.sort_by_key(|reading| {
        let is_sheet = sheet_name(&reading.table).is_some();
        // Under a lone heading, a comma is part of the value.
        let is_whole = reading.header.is_none_or(|at| {
            reading.sample[at].cells.len() > 1 || reading.sample[at..].iter().all(|row| row.cells.len() == 1)
        });
        let size = if is_sheet { reading.sample.len() } else { usize::from(is_whole) };
        std::cmp::Reverse((is_sheet && is_wanted(reading), reading.recognised, size))
    });
    let rivals: Vec<String> =
        readings.iter().filter(|reading| is_wanted(reading)).filter_map(|r| sheet_name(&r.table)).collect();
    if rivals.len() > 1 {
        let message = format!("{} has several sheets to load, one at a time.", source.name());
        return Err(Refusal::ambiguous("ambiguous_sheet", message, rivals).with_remedy(Remedy::ChooseSheet).into());
    }
    let unread =
        readings.iter().skip(1).filter(|reading| reading.sample.len() > 1).filter_map(|r| sheet_name(&r.table));
    let notes = unread.map(|name| Remedy::ChooseSheet.after(format!("The sheet \"{name}\" was not read."))).collect();
    match readings.into_iter().next() {
        Some(reading) => Ok((reading, notes)),
        None => refuse!(invalid, "empty_file", "{} has no rows.", source.name()),
    }
}

/// The row of the sample with most known headings, and how many it has.
fn find_header(table: &Table, sample: &[Row], request: &Import) -> (Option<usize>, usize) {
    let kinds = request.kind.map_or(vec![Kind::Titles, Kind::Members, Kind::Loans, Kind::Holds], |kind| vec![kind]);
    let asked: Vec<&str> = request.map.iter().filter_map(|map| map.split_once('=')).map(|(_, column)| column).collect();
    let is_known = |cell: &&String| {
        let is_number = headings::key(cell).bytes().all(|byte| byte.is_ascii_digit());
        cell.len() < 100
            && !is_number
            && (asked.iter().any(|name| is_called(cell, name))
                || kinds.iter().any(|&kind| Field::named(cell, kind).is_some()))
    };
    let known = |row: &Row| {
        let mut known: Vec<&String> = row.cells.iter().filter(is_known).collect();
        text::dedup(&mut known);
        known.len()
    };
    match request.header_row {
        _ if *table == Table::Json => (Some(0), 1),
        Some(number) => {
            sample.iter().position(|row| row.number == number).map_or((None, 0), |at| (Some(at), known(&sample[at])))
        }
        None => {
            let (at, most) =
                sample.iter().map(known).enumerate().rev().max_by_key(|&(_, known)| known).unwrap_or_default();
            // One known word proves little: a row of data may hold "Book". It must be the first row that is that wide.
            let first_of_its_width = sample[..at].iter().all(|row| row.cells.len() < sample[at].cells.len().max(2));
            let repeats = || sample[at + 1..].iter().filter(|row| known(row) > 0).count() > sample.len() / 3;
            if most >= 2 || (most == 1 && first_of_its_width && !repeats()) { (Some(at), most) } else { (None, 0) }
        }
    }
}
