//! Reads a stocktake's file: barcodes, and perhaps the shelf that each was on.

use std::ops::ControlFlow;

use super::{Field, Import, Kind, cells::Cells, layout::Layout};
use crate::error::Result;
use crate::formats::Source;
use crate::values::Barcode;

pub struct Scan {
    pub barcode: Barcode,
    pub shelf: Option<String>,
    /// False when it is only a second column, where scanners also put a count or a time.
    pub is_surely_a_shelf: bool,
}

pub fn each(source: &Source, mut visit: impl FnMut(Scan)) -> Result<()> {
    let request = Import { kind: Some(Kind::Titles), ..Import::default() };
    let mut layout = Layout::with_first_rows(source, &request)?.0;
    let is_surely_a_shelf = layout.has(Field::Shelf);
    if !layout.has(Field::Barcode) {
        let columns = layout.describe();
        let mut unnamed =
            (1..=2).filter(|&at| !columns.iter().any(|c| c.position == at && c.field == Some(Field::Shelf)));
        let mut map = Vec::from_iter(unnamed.next().map(|at| format!("barcode={at}")));
        map.extend(unnamed.next().filter(|_| layout.header.is_none()).map(|at| format!("shelf={at}")));
        layout = Layout::with_first_rows(source, &Import { map, ..request })?.0;
    }
    layout.each_row(source, |row| {
        let cells = Cells::new(&layout, &row);
        if cells.is_garbled() {
            return Err(source.wrong_encoding(row.number).into());
        }
        let unreadable = |why| source.malformed(format!("in row {}, {why}", row.number));
        let shelf = cells.code(Field::Shelf).map_err(unreadable)?;
        for barcode in cells.barcodes(Field::Barcode).map_err(unreadable)?.into_iter().filter(|_| !cells.is_totals()) {
            visit(Scan { barcode, shelf: shelf.clone(), is_surely_a_shelf });
        }
        Ok(ControlFlow::Continue(()))
    })
}
