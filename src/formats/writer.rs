//! Writing rows out, in such a way that text stays text in a spreadsheet.

use std::io::Write;

use rust_xlsxwriter::Workbook;
use serde_json::{Map, Value};

use super::join_list;
use crate::error::{Result, refuse};

const MAX_SHEET_ROWS: u32 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TableFormat {
    Csv,
    Xlsx,
    Json,
}

pub struct TableWriter<W: Write + Send> {
    columns: Vec<String>,
    rows: u32,
    sink: Sink<W>,
}

enum Sink<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Xlsx(Box<Workbook>, W),
    Json(W),
}

impl<W: Write + Send> TableWriter<W> {
    pub fn new(format: TableFormat, columns: &[impl AsRef<str>], mut out: W) -> Result<Self> {
        let sink = match format {
            TableFormat::Csv => Sink::Csv(Box::new(csv::WriterBuilder::new().flexible(true).from_writer(out))),
            TableFormat::Xlsx => {
                let mut workbook = Box::new(Workbook::new());
                workbook.add_worksheet_with_constant_memory()?.set_freeze_panes(1, 0)?;
                Sink::Xlsx(workbook, out)
            }
            TableFormat::Json => out.write_all(b"[").map(|()| Sink::Json(out))?,
        };
        let columns: Vec<String> = columns.iter().map(|name| name.as_ref().to_owned()).collect();
        let mut writer = Self { columns: columns.clone(), rows: 0, sink };
        if format != TableFormat::Json && !columns.is_empty() {
            writer.write(columns.into_iter().map(Value::from).collect())?;
        }
        Ok(writer)
    }

    /// A list goes into one cell, except in JSON.
    pub fn write(&mut self, cells: Vec<Value>) -> Result<()> {
        match &mut self.sink {
            Sink::Csv(csv) => csv.write_record(cells.into_iter().map(|cell| match cell {
                Value::Number(number) => number.to_string(),
                other => with_text_mark(as_text(other)),
            }))?,
            Sink::Xlsx(..) if self.rows >= MAX_SHEET_ROWS => {
                refuse!(invalid, "too_large", "A sheet holds at most {MAX_SHEET_ROWS} rows; export as CSV instead.")
            }
            Sink::Xlsx(workbook, _) => {
                let sheet = workbook.worksheet_from_index(0)?;
                for (column, cell) in (0..).zip(cells) {
                    match cell.as_f64() {
                        Some(number) => sheet.write_number(self.rows, column, number)?,
                        None => sheet.write_string(self.rows, column, as_text(cell))?,
                    };
                }
            }
            Sink::Json(out) => {
                out.write_all(if self.rows == 0 { b"\n" } else { b",\n" })?;
                serde_json::to_writer(out, &self.columns.iter().cloned().zip(cells).collect::<Map<_, _>>())
                    .map_err(std::io::Error::from)?;
            }
        }
        self.rows += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Csv(mut csv) => Ok(csv.flush()?),
            Sink::Xlsx(mut workbook, mut out) => {
                Ok(out.write_all(&workbook.save_to_buffer()?).and_then(|()| out.flush())?)
            }
            Sink::Json(mut out) => Ok(out.write_all(b"\n]\n").and_then(|()| out.flush())?),
        }
    }
}

fn as_text(cell: Value) -> String {
    match cell {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Bool(yes) => if yes { "yes" } else { "no" }.to_owned(),
        Value::Array(items) => join_list(items.into_iter().map(as_text)),
        other => other.to_string(),
    }
}

/// A spreadsheet runs a cell that begins with one of these, unless an apostrophe comes first.
fn looks_like_formula(cell: &[u8]) -> bool {
    cell.iter().find(|&&byte| byte != b'\'').is_some_and(|byte| b"=+-@\t\r".contains(byte))
}

fn with_text_mark(cell: String) -> String {
    if looks_like_formula(cell.as_bytes()) { format!("'{cell}") } else { cell }
}

pub(super) fn without_text_mark(cell: &[u8]) -> &[u8] {
    cell.strip_prefix(b"'").filter(|rest| looks_like_formula(rest)).unwrap_or(cell)
}
