//! Reads a stocktake's file: barcodes, and perhaps the shelf that each was on.

use std::ops::ControlFlow;

use super::{cells::Cells, headings::Field, headings::Kind, layout::Layout, request::Import};
use crate::error::{Result, refuse};
use crate::formats::Source;
use crate::operations::reports::stocktake::Scan;

pub fn read(source: &Source) -> Result<Vec<Scan>> {
    let mut scans = Vec::new();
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
        let mut shelf = cells.code(Field::Shelf).map_err(unreadable)?;
        let mut barcodes = cells.barcodes(Field::Barcode).map_err(unreadable)?;
        // Where few lines have a shelf, the file is read as one column.
        if layout.header.is_none() && barcodes.len() > 1 {
            shelf = barcodes.split_off(1).first().map(ToString::to_string);
        }
        for barcode in barcodes.into_iter().filter(|_| !cells.is_totals()) {
            scans.push(Scan { barcode, shelf: shelf.clone(), is_surely_a_shelf });
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if scans.is_empty() {
        refuse!(invalid, "empty_file", "{} has no barcodes in it.", source.name());
    }
    Ok(scans)
}
