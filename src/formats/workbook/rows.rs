//! Gathers a sheet's filled cells into rows, within the limits on a row and on the whole.

use std::ops::ControlFlow;

use crate::error::{Error, Refusal, Result};
use crate::formats::{MAX_COLUMNS, MAX_RECORD_BYTES, OnEach, Row, Source};

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// Real workbooks unpack to 5 to 40 times their size.
const MAX_RATIO: u64 = 100;
const ALWAYS_ALLOWED_BYTES: u64 = 32 << 20;
/// What a row and a filled cell count for beside their text: about what they take where nothing is repeated.
const ROW_BYTES: usize = 300;
const CELL_BYTES: usize = 40;

/// How large a workbook or a part of one may be, unpacked and with its repeats written out.
pub fn allowance(packed_bytes: u64) -> u64 {
    packed_bytes.saturating_mul(MAX_RATIO).clamp(ALWAYS_ALLOWED_BYTES, MAX_UNPACKED_BYTES)
}

pub fn too_large(source: &Source) -> Error {
    Refusal::invalid(
        "too_large",
        format!("{} unpacks to more than the limit of 100 times its size, or of 1 GB; save it as CSV.", source.name()),
    )
    .into()
}

pub struct Rows<'a, 'v> {
    source: &'a Source,
    visit: OnEach<'v, Row>,
    row: Row,
    row_bytes: usize,
    bytes_left: u64,
}

impl<'a, 'v> Rows<'a, 'v> {
    pub fn new(source: &'a Source, visit: OnEach<'v, Row>) -> Self {
        Self { source, visit, row: Row::default(), row_bytes: 0, bytes_left: allowance(source.size()) }
    }

    /// Rows and columns count from 0. A cell of another row ends the one before.
    pub fn put(&mut self, row: usize, column: usize, text: String) -> Result<ControlFlow<()>> {
        if text.trim().is_empty() {
            self.spend(text.len())?;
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

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes as u64).ok_or_else(|| too_large(self.source))?;
        Ok(())
    }

    /// Hands the row on, as that many rows.
    pub fn end_row(&mut self, times: usize) -> Result<ControlFlow<()>> {
        let row = std::mem::take(&mut self.row);
        if row.cells.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        let bytes = ROW_BYTES + std::mem::take(&mut self.row_bytes) + 2 * row.cells.len();
        self.spend(bytes.saturating_mul(times))?;
        for (repeat, cells) in std::iter::repeat_n(row.cells, times).enumerate() {
            if (self.visit)(Row { number: row.number + repeat, cells })?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
