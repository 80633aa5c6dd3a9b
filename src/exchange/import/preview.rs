//! How a file would be read, for a person to look over and correct before it is loaded.

use super::{headings::Field, headings::Kind, layout::Column, layout::Layout, request::Import};
use crate::error::Result;
use crate::formats::Source;
use crate::values::text;

const ROWS: usize = 5;
const CELL_CHARS: usize = 60;

#[derive(Debug)]
pub struct Preview {
    pub kind: Kind,
    /// Each with its first cells. A MARC file has none.
    pub columns: Vec<(Column, Vec<String>)>,
}

pub fn preview(source: &Source, request: &Import) -> Result<Preview> {
    if source.format().is_marc() {
        return Ok(Preview { kind: Kind::Titles, columns: Vec::new() });
    }
    let (layout, rows) = Layout::with_first_rows(source, request)?;
    let with_cells = |column: Column| {
        let cells = rows.iter().take(ROWS).map(|row| row.cells.get(column.position - 1).map_or("", String::as_str));
        let cells = cells.map(|cell| text::excerpt(cell, CELL_CHARS)).collect();
        (column, cells)
    };
    Ok(Preview { kind: layout.kind, columns: layout.describe().into_iter().map(with_cells).collect() })
}

impl Preview {
    /// The `map` entries that would make each column hold the field that is `chosen` for it.
    pub fn maps_for(&self, chosen: impl Fn(&Column) -> Option<Field>) -> Vec<String> {
        let mut maps = Vec::new();
        for field in Field::all_in(self.kind) {
            let holding = |holds: &dyn Fn(&Column) -> Option<Field>| -> Vec<usize> {
                let columns = self.columns.iter().map(|(column, _)| column);
                columns.filter(|column| holds(column) == Some(field)).map(|column| column.position).collect()
            };
            match holding(&chosen) {
                same if same == holding(&|column| column.field) => {}
                none if none.is_empty() => maps.push(format!("{field}=")),
                columns => maps.extend(columns.iter().map(|position| format!("{field}={position}"))),
            }
        }
        maps
    }
}
