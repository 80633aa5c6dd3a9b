//! Bytes to records and back, for delimited text, workbooks, JSON and MARC. Knows no database, and no column's meaning.

mod delimited;
mod json;
pub mod marc;
mod record_limit;
mod source;
mod workbook;
mod writer;
mod xml;

use std::ops::ControlFlow;

pub use source::{Encoding, Format, SharedFile, Source, UNREADABLE};
pub use writer::{TableFormat, TableWriter};

use crate::error::{Refusal, Result};

/// Far above any real row or record, and low enough to refuse a wrong file quickly.
pub const MAX_RECORD_BYTES: usize = 1 << 20;
/// A row is held with all its cells up to the last that is filled, so one stray value would make every row huge.
const MAX_COLUMNS: usize = 1000;

/// Between the items of a list in one cell.
const LIST_SEPARATOR: &str = " | ";

#[derive(Debug, Clone, Default)]
pub struct Row {
    /// As a spreadsheet would number it; in JSON, the place of the object.
    pub number: usize,
    pub cells: Vec<String>,
}

/// One way of reading a file as a table.
#[derive(Debug, Clone, PartialEq)]
pub enum Table {
    Delimited(u8),
    Sheet(String),
    /// Its first row, number 0, is the keys of all its objects.
    Json,
}

/// Is given each row that is not empty, and says whether to go on.
pub type OnEach<'a, T> = &'a mut dyn FnMut(T) -> Result<ControlFlow<()>>;

impl Source {
    /// The tables that the file could be, likeliest first.
    pub fn tables(&self) -> Result<Vec<Table>> {
        match self.format() {
            Format::Delimited => delimited::readings(self),
            Format::Workbook => workbook::sheets(self),
            _ => Ok(vec![Table::Json]),
        }
    }

    pub fn each_row(&self, table: &Table, visit: OnEach<Row>) -> Result<()> {
        let mut unless_empty = |mut row: Row| {
            let filled = row.cells.iter().rposition(|cell| !cell.trim().is_empty());
            row.cells.truncate(filled.map_or(0, |last| last + 1));
            if row.cells.len() > MAX_COLUMNS {
                return Err(self.too_wide(row.number, row.cells.len()).into());
            }
            row.cells.shrink_to(MAX_COLUMNS);
            if row.cells.is_empty() { Ok(ControlFlow::Continue(())) } else { visit(row) }
        };
        match table {
            Table::Delimited(delimiter) => delimited::each_row(self, *delimiter, &mut unless_empty),
            Table::Sheet(name) => workbook::each_row(self, name, &mut unless_empty),
            Table::Json => json::each_row(self, &mut unless_empty),
        }
    }

    fn too_wide(&self, row: usize, column: usize) -> Refusal {
        self.malformed(format!("row {row} has a value in column {column}, past the limit of {MAX_COLUMNS} columns"))
    }

    pub fn first_rows(&self, table: &Table, count: usize) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.each_row(table, &mut |row| {
            rows.push(row);
            Ok(if rows.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(rows)
    }
}

/// Several values as one cell, which `split_list` takes apart again.
pub fn join_list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.as_ref().replace('|', "\\|")).collect::<Vec<_>>().join(LIST_SEPARATOR)
}

pub fn split_list(cell: &str) -> impl Iterator<Item = String> {
    cell.split(LIST_SEPARATOR).map(|item| item.replace("\\|", "|"))
}
