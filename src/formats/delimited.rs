//! CSV and its kin.

use std::io::{self, BufRead, Read};

use super::{MAX_RECORD_BYTES, OnEach, Row, Source, Table, writer::without_text_mark};
use crate::error::Result;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// Each delimiter that splits the first rows, most evenly first.
pub fn readings(source: &Source) -> Result<Vec<Table>> {
    let mut readings = Vec::new();
    let mut first_error = None;
    for delimiter in DELIMITERS {
        match source.first_rows(&Table::Delimited(delimiter), 50) {
            Ok(rows) => readings.push((rows.iter().map(|row| row.cells.len()).collect::<Vec<_>>(), delimiter)),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    readings.sort_by_key(|(widths, _)| {
        let split = widths.iter().filter(|&&width| width > 1);
        let evenness = split.clone().map(|width| widths.iter().filter(|&other| other == width).count()).max();
        // A list of one column is best read by a delimiter that it lacks.
        let count = split.count();
        std::cmp::Reverse((count * 5 >= widths.len() * 4, count == 0, evenness))
    });
    match first_error {
        Some(error) if readings.iter().all(|(widths, _)| widths.iter().all(|&width| width == 1)) => Err(error),
        _ => Ok(readings.into_iter().map(|(_, delimiter)| Table::Delimited(delimiter)).collect()),
    }
}

pub fn each_row(source: &Source, delimiter: u8, visit: OnEach<Row>) -> Result<()> {
    let tidied = Tidied { text: source.text()?, delimiter, state: State::RowStart, after_return: false, row_bytes: 0 };
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(tidied);
    let mut record = csv::ByteRecord::new();
    for number in 1.. {
        if !reader.read_byte_record(&mut record).map_err(|error| source.malformed(format!("row {number}: {error}")))? {
            break;
        }
        let cells = record.iter().map(|cell| source.string(without_text_mark(cell))).collect();
        if visit(Row { number, cells })?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Makes typed text regular for the csv crate: no spaces before an opening quote, one kind of line end, and a
/// delimiter on each blank line, which it would otherwise leave out of its count of rows.
struct Tidied<R> {
    text: R,
    delimiter: u8,
    state: State,
    after_return: bool,
    row_bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    RowStart,
    CellStart,
    Plain,
    Quoted,
    AfterQuote,
}

impl<R: BufRead> Read for Tidied<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written == 0 && out.len() >= 2 {
            let input = self.text.fill_buf()?;
            if self.row_bytes > MAX_RECORD_BYTES {
                return Err(io::Error::other("it is longer than the limit of 1 MB; is a quotation mark left open?"));
            }
            if input.is_empty() {
                let open = self.state == State::Quoted;
                return if open { Err(io::Error::other("a quotation mark is opened and never closed")) } else { Ok(0) };
            }
            let taken = input.len().min(out.len() / 2);
            for &byte in &input[..taken] {
                if std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n' {
                    continue;
                }
                self.row_bytes += 1;
                let byte = if byte == b'\r' { b'\n' } else { byte };
                self.state = match (self.state, byte) {
                    (State::Quoted, b'"') => State::AfterQuote,
                    (State::Quoted, _) | (State::RowStart | State::CellStart | State::AfterQuote, b'"') => {
                        State::Quoted
                    }
                    (State::RowStart | State::CellStart, b' ') => continue,
                    (state, b'\n') => {
                        if state == State::RowStart {
                            out[written] = self.delimiter;
                            written += 1;
                        }
                        self.row_bytes = 0;
                        State::RowStart
                    }
                    _ if byte == self.delimiter => State::CellStart,
                    _ => State::Plain,
                };
                out[written] = byte;
                written += 1;
            }
            self.text.consume(taken);
        }
        Ok(written)
    }
}
