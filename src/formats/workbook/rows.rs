//! Gathers a sheet's filled cells into rows, within the limits on a row and on the whole.

use std::ops::ControlFlow;

use crate::error::{Error, Refusal, Result};
use crate::formats::{MAX_COLUMNS, MAX_RECORD_BYTES, Row, Source, Visit};

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// Real workbooks unpack to 5 to 40 times their size.
const MAX_RATIO: u64 = 100;
const ALWAYS_ALLOWED_BYTES: u64 = 32 << 20;
/// About what a cell takes in a file that repeats and shares nothing, beside its text.
const CELL_BYTES: usize = 40;

/// How large a workbook may be, unpacked and with its repeats written out.
pub fn allowance(source: &Source) -> u64 {
    (source.size() * MAX_RATIO).clamp(ALWAYS_ALLOWED_BYTES, MAX_UNPACKED_BYTES)
}

pub fn too_large(source: &Source) -> Error {
    let limit = if allowance(source) == MAX_UNPACKED_BYTES { "1 GB" } else { "100 times its size" };
    Refusal::invalid(
        "too_large",
        format!("{} unpacks to more than the limit of {limit}; save it as CSV.", source.name()),
    )
    .into()
}

pub struct Rows<'a, 'v> {
    source: &'a Source,
    visit: Visit<'v, Row>,
    row: Row,
    row_bytes: usize,
    bytes_left: u64,
}

impl<'a, 'v> Rows<'a, 'v> {
    pub fn new(source: &'a Source, visit: Visit<'v, Row>) -> Self {
        Self { source, visit, row: Row::default(), row_bytes: 0, bytes_left: allowance(source) }
    }

    /// Rows and columns count from 0. A cell of another row ends the one before.
    pub fn put(&mut self, row: usize, column: usize, text: String) -> Result<ControlFlow<()>> {
        if text.trim().is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        if row + 1 != self.row.number && self.end_row(1)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        self.row.number = row + 1;
        self.row_bytes += CELL_BYTES + text.len();
        if column >= MAX_COLUMNS {
            return Err(self.source.too_wide(row + 1, column + 1).into());
        }
        if self.row_bytes > MAX_RECORD_BYTES {
            return Err(self.source.malformed(format!("row {} is longer than the limit of 1 MB", row + 1)).into());
        }
        self.row.cells.resize(self.row.cells.len().max(column + 1), String::new());
        self.row.cells[column] = text;
        Ok(ControlFlow::Continue(()))
    }

    /// Hands the row on, as that many rows.
    pub fn end_row(&mut self, times: usize) -> Result<ControlFlow<()>> {
        let row = std::mem::take(&mut self.row);
        if row.cells.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        let bytes = std::mem::take(&mut self.row_bytes).saturating_mul(times);
        self.bytes_left = self.bytes_left.checked_sub(bytes as u64).ok_or_else(|| too_large(self.source))?;
        for (repeat, cells) in std::iter::repeat_n(row.cells, times).enumerate() {
            if (self.visit)(Row { number: row.number + repeat, cells })?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
