//! Loading a file of titles, members, loans or holds, in one transaction.
//!
//! `layout` and `reading` turn the file into items, and a loader for each kind compares those with what the
//! library has. An import never deletes, and never undoes what was done at the desk.

mod cells;
mod guess;
mod known;
mod layout;
mod listing;
mod load_holds;
mod load_loans;
mod load_members;
mod load_titles;
pub(super) mod marc_titles;
mod merging;
mod named;
mod names;
pub mod preview;
mod reading;
mod rejects;
mod report;
pub(super) mod scans;
mod status;
pub(super) mod tidy;
mod title_rows;
pub mod undo;

use std::{path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::types::Json;

pub use self::{
    layout::Column,
    names::{Field, Kind},
    report::{Counts, Remark, Report},
};
use self::{
    layout::Layout,
    marc_titles::MarcReading,
    reading::{Batches, Item, Raw},
    rejects::Rejects,
};
use super::past_imports::{self, Added, Imported};
use super::{audit::Event, circulation::HouseRules, transaction::Tx};
use crate::actor::Actor;
use crate::db;
use crate::error::{Error, Refusal, Result, refuse};
use crate::formats::{Encoding, Source};
use crate::library::Library;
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

/// Is told how much of the file has been loaded, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// Loads the items of one kind of file.
trait Loader {
    type Record: Send;

    /// Looks up what the library has of a batch, before its records are loaded one by one.
    async fn prepare(&mut self, _: &mut Run, _: &[&Self::Record]) -> Result<()> {
        Ok(())
    }

    /// A refusal rejects the row, and must come before anything is changed for it.
    async fn load(&mut self, run: &mut Run, row: usize, record: Self::Record, raw: &Raw) -> Result<()>;

    /// Writes whatever the batch left in memory.
    async fn flush(&mut self, _: &mut Run) -> Result<()> {
        Ok(())
    }

    async fn finish(&mut self, _: &mut Run) -> Result<()> {
        Ok(())
    }
}

/// One import under way.
struct Run {
    tx: Tx,
    actor: Actor,
    house: HouseRules,
    report: Report,
    rejects: Option<Rejects>,
    /// The actions that hold its edits to rows that were there before.
    edits: Vec<i64>,
}

/// It opens the file itself, since one that can't be opened is also an import that was tried.
pub async fn import(
    library: &Library,
    actor: &Actor,
    open: impl FnOnce() -> Result<Source>,
    request: Import,
    progress: Progress<'_>,
) -> Result<Report> {
    actor.require_staff()?;
    if !library.is_dry_run() {
        let mut tx = Tx::staff(library, actor, "import").await?;
        past_imports::supersede(&mut tx.conn).await?;
        tx.commit().await?;
    }
    let source = Arc::new(open()?);
    let is_marc = source.format().is_marc();
    if is_marc && request.kind.is_some_and(|kind| kind != Kind::Titles) {
        refuse!(invalid, "wrong_kind", "{} is a MARC file, which holds only titles and their copies.", source.name());
    }
    let layout = (!is_marc).then(|| Layout::of(&source, &request)).transpose()?;
    let header = layout.as_ref().and_then(|layout| layout.header.as_ref()).map(|row| row.cells.as_slice());
    let rejects = request.rejects.as_ref().map(|path| Rejects::create(path, &source, header)).transpose()?;
    let report = Report {
        file: source.name().to_owned(),
        kind: Some(layout.as_ref().map_or(Kind::Titles, |layout| layout.kind)),
        dry_run: library.is_dry_run(),
        columns: layout.as_ref().map(Layout::describe).unwrap_or_default(),
        notes: layout.as_ref().map(|layout| layout.notes.clone()).unwrap_or_default(),
        ..Report::default()
    };
    let mut tx = Tx::staff(&library.for_long_change().await?, actor, "import").await?;
    tx.widen_cache().await?;
    let house = HouseRules::load(&mut tx.conn).await?;
    let added = Added::begin(&mut tx.conn).await?;
    let mut run = Run { tx, actor: actor.clone(), house, report, rejects, edits: Vec::new() };
    let (file, progress) = (source.clone(), &|| progress(source.progress()));
    match layout {
        Some(layout) if layout.kind == Kind::Members => {
            let loader = load_members::Members::new(&mut run).await?;
            run.load(loader, reading::rows(file, layout, load_members::read), progress).await?;
        }
        Some(layout) if layout.kind == Kind::Loans => {
            run.load(load_loans::Loans::default(), reading::rows(file, layout, load_loans::read), progress).await?;
        }
        Some(layout) if layout.kind == Kind::Holds => {
            run.load(load_holds::Holds::default(), reading::rows(file, layout, load_holds::read), progress).await?;
        }
        layout => {
            let copies = request.copies.unwrap_or(1);
            let batches = match layout {
                Some(layout) => reading::rows(file, layout, move |cells| title_rows::read(cells, copies)),
                None => reading::records(file, MarcReading::new(&request)?),
            };
            let loader = load_titles::Titles::new(&mut run, request.add_copies, is_marc).await?;
            run.load(loader, batches, progress).await?;
        }
    }
    let Run { tx, mut report, rejects, edits, .. } = run;
    if report.rows == 0 {
        refuse!(invalid, "nothing_to_import", "{} has no rows to load.", report.file);
    }
    rejects.map(Rejects::finish).transpose()?;
    let mut tx = tx.without_undo();
    past_imports::supersede(&mut tx.conn).await?;
    if report.counts != Counts::default() {
        let imported = Imported {
            file: report.file.clone(),
            day: tx.today,
            added: Json(added.end(&mut tx.conn).await?),
            edits: Json(edits),
            staff: actor.staff_name().map(str::to_owned),
            token_id: actor.token_id(),
            is_latest: true,
            ..Imported::default()
        };
        report.id = Some(db::insert(&mut tx.conn, imported).await?.id).filter(|_| !report.dry_run);
        tx.record(Event::plain(format!("Imported {}: {}", report.file, report.counts.in_words().join(", "))));
    }
    tx.commit().await?;
    Ok(report)
}

impl Run {
    async fn load<L: Loader>(
        &mut self,
        mut loader: L,
        mut batches: Batches<L::Record>,
        progress: &(dyn Fn() + Sync),
    ) -> Result<()> {
        while let Some(batch) = batches.recv().await {
            let batch = batch?;
            let records: Vec<&L::Record> = batch.iter().filter_map(|item| item.read.as_ref().ok()?.as_ref()).collect();
            loader.prepare(self, &records).await?;
            for item in batch {
                self.load_item(&mut loader, item).await?;
            }
            loader.flush(self).await?;
            self.edits.extend(self.tx.set_changes_aside().await?);
            progress();
        }
        loader.finish(self).await?;
        self.edits.extend(self.tx.set_changes_aside().await?);
        Ok(())
    }

    async fn load_item<L: Loader>(&mut self, loader: &mut L, item: Item<L::Record>) -> Result<()> {
        let before = self.report.counts;
        let is_row = !matches!(item.read, Ok(None));
        let rejection = match item.read {
            Ok(None) => None,
            Ok(Some(record)) => match loader.load(self, item.number, record, &item.raw).await {
                Err(Error::Refused(refusal)) => {
                    let choices = refusal.choices.iter().take(3).map(|choice| format!(" ({choice})"));
                    Some(format!("{}{}", refusal.message.trim_end_matches('.'), String::from_iter(choices)))
                }
                loaded => loaded.map(|()| None)?,
            },
            Err(reason) => Some(reason),
        };
        self.report.rows += usize::from(is_row);
        if let Some(reason) = rejection {
            self.rejects.as_mut().map(|rejects| rejects.write(item.raw, &reason)).transpose()?;
            self.report.reject(item.number, reason);
        } else {
            self.report.unchanged += usize::from(is_row && self.report.counts == before);
            item.warnings.into_iter().for_each(|warning| self.report.warn(item.number, warning));
        }
        Ok(())
    }
}

impl Import {
    fn maps(&self, kind: Kind) -> Result<Vec<(Field, &str)>> {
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

    fn reference_marks(&self) -> Result<Vec<(&str, String)>> {
        let read = |mark| pair(mark, "--reference-if COLUMN=VALUE").map(|(column, value)| (column, text::fold(value)));
        self.reference_if.iter().map(String::as_str).map(read).collect()
    }
}

fn pair<'a>(written: &'a str, form: &str) -> Result<(&'a str, &'a str)> {
    match written.split_once('=') {
        Some((left, right)) => Ok((left.trim(), right.trim())),
        None => refuse!(invalid, "invalid_map", "\"{written}\" has no = in it; write {form}."),
    }
}
