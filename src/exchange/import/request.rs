//! What a person can say about a file that is to be imported.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::headings::{Field, Kind};
use crate::error::{Refusal, Result, refuse};
use crate::formats::Encoding;
use crate::values::{DateOrder, text};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Import {
    /// titles, members, loans or holds; by default, what the columns suggest
    #[arg(long)]
    pub kind: Option<Kind>,
    /// Read a field from a column, by its name or number; or from a MARC subfield, as 'barcode=949$i'.
    /// With no column, the field is not read
    #[arg(long, value_name = "FIELD=COLUMN")]
    #[serde(default)]
    pub map: Vec<String>,
    /// For text that is not Unicode: windows-1252, windows-1251, marc-8 and so on
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
    /// day-first or month-first, for dates such as 03/04/2027
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// The sheet of a workbook to read, by name or number
    #[arg(long)]
    pub sheet: Option<String>,
    /// The row with the columns' names, if it is not found; 0 for none
    #[arg(long, value_name = "N")]
    pub header_row: Option<usize>,
    /// Copies for a row or record that gives no count [default: 1 for a row, 0 for a MARC record]
    #[arg(long, value_name = "N")]
    pub copies: Option<usize>,
    /// The file is a new delivery: its copies come on top of those the library has
    #[arg(long)]
    #[serde(default)]
    pub add_copies: bool,
    /// Copies with this value in this column are for reading in the library only
    #[arg(long, value_name = "COLUMN=VALUE")]
    #[serde(default)]
    pub reference_if: Vec<String>,
    /// Write the rejected rows to this file, to be mended
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub rejects: Option<PathBuf>,
}

impl Import {
    pub fn maps(&self, kind: Kind) -> Result<Vec<(Field, &str)>> {
        let read = |map| {
            let (name, column) = pair(map, "--map FIELD=COLUMN")?;
            let field = name.parse().ok().filter(|field| Field::all_in(kind).any(|known| known == *field));
            let field = field.or(Field::named(name, kind).map(|(field, _)| field)).ok_or_else(|| {
                let fields: Vec<&str> = Field::all_in(kind).map(Field::word).collect();
                Refusal::invalid(
                    "unknown_field",
                    format!("A file of {kind} has no field \"{name}\"; it has {}.", fields.join(", ")),
                )
            })?;
            Ok((field, column))
        };
        self.map.iter().map(String::as_str).map(read).collect()
    }

    pub fn reference_marks(&self) -> Result<Vec<(&str, String)>> {
        let read = |mark| pair(mark, "--reference-if COLUMN=VALUE").map(|(column, value)| (column, text::fold(value)));
        self.reference_if.iter().map(String::as_str).map(read).collect()
    }
}

pub fn pair<'a>(written: &'a str, form: &str) -> Result<(&'a str, &'a str)> {
    match written.split_once('=') {
        Some((left, right)) => Ok((left.trim(), right.trim())),
        None => refuse!(invalid, "invalid_map", "\"{written}\" has no = in it; write {form}."),
    }
}
