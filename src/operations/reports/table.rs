//! Rows under named columns, as text, CSV and JSON.

use serde::{Serialize, ser::SerializeStruct};
use serde_json::{Map, Value};

use crate::error::Result;
use crate::formats::{TableFormat, TableWriter};

#[derive(Debug)]
pub struct Table {
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<Value>>,
    /// Whether a limit cut the list short.
    pub more: bool,
}

impl Table {
    pub fn write_csv(self, out: impl std::io::Write + Send) -> Result<()> {
        let mut writer = TableWriter::new(TableFormat::Csv, self.columns, out)?;
        self.rows.into_iter().try_for_each(|row| writer.write(row))?;
        writer.finish()
    }
}

/// A cell as a person reads it.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

crate::values::described_as!(Table, {
    "type": "object",
    "properties": {"rows": {"type": "array", "items": {"type": "object"}}, "more": {"type": "boolean"}},
    "required": ["rows", "more"],
});

impl Serialize for Table {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let object = |row: &Vec<Value>| self.columns.iter().map(|&name| name.to_owned()).zip(row.clone()).collect();
        let mut table = serializer.serialize_struct("Table", 2)?;
        table.serialize_field("rows", &self.rows.iter().map(object).collect::<Vec<Map<_, _>>>())?;
        table.serialize_field("more", &self.more)?;
        table.end()
    }
}
