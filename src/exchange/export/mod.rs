//! Giving titles, members, open loans and holds back, in files that `import` reads as they were.

mod marc;
mod people;
mod titles;

use std::io::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::import::Kind;
use crate::access::{Action, Actor};
use crate::error::{Result, refuse};
use crate::formats::TableFormat;
use crate::library::Library;
use crate::values::word_enum;

word_enum! {
    #[derive(Default)]
    ExportFormat {
        #[default]
        Csv = "csv",
        Xlsx = "xlsx",
        Json = "json",
        Marc = "marc",
        MarcXml = "marcxml",
    }
}

impl ExportFormat {
    /// Of a file's name.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Marc => "mrc",
            Self::MarcXml => "xml",
            _ => self.word(),
        }
    }

    pub fn of_ending(ending: &str) -> Option<Self> {
        [Self::Marc, Self::MarcXml].into_iter().find(|format| format.ending() == ending).or(ending.parse().ok())
    }
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema, clap::Args)]
pub struct Export {
    /// titles, members, loans or holds
    #[arg(long, default_value_t)]
    #[serde(default)]
    pub kind: Kind,
    /// csv, xlsx, json, marc or marcxml; by default, what a file's ending says, or csv
    #[arg(long)]
    pub format: Option<ExportFormat>,
}

impl Export {
    pub fn action(kind: Kind) -> Action {
        if kind == Kind::Members { Action::ExportMembers } else { Action::Export }
    }
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub kind: Kind,
    pub format: ExportFormat,
    /// How many titles, members, loans or holds.
    pub records: usize,
}

/// Streams from one snapshot, so the desk can go on working.
pub async fn export(library: &Library, actor: &Actor, request: Export, out: impl Write + Send) -> Result<Exported> {
    actor.require(Export::action(request.kind))?;
    let kind = request.kind;
    let format = request.format.unwrap_or_default();
    let conn = &mut *library.read().await?;
    let today = library.now().today;
    let table = match format {
        ExportFormat::Csv => TableFormat::Csv,
        ExportFormat::Xlsx => TableFormat::Xlsx,
        ExportFormat::Json => TableFormat::Json,
        _ if kind != Kind::Titles => {
            refuse!(invalid, "wrong_kind", "MARC holds only titles; export {kind} as csv, xlsx or json.")
        }
        _ => {
            return Ok(Exported {
                kind,
                format,
                records: marc::write(conn, format == ExportFormat::MarcXml, out).await?,
            });
        }
    };
    let records = match kind {
        Kind::Titles => titles::write(conn, table, out).await?,
        Kind::Members => people::members(conn, table, out).await?,
        Kind::Loans => people::loans(conn, table, out).await?,
        Kind::Holds => people::holds(conn, today, table, out).await?,
    };
    Ok(Exported { kind, format, records })
}
