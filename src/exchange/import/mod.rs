//! Loading a file of titles, members, loans or holds, in one transaction.
//!
//! `layout` and `reading` turn the file into items, and a loader for each kind compares those with what the
//! library has. An import never deletes, and never undoes what was done at the desk.

mod batches;
mod cells;
mod copy_status;
mod guess;
mod headings;
mod known_titles;
mod layout;
pub(super) mod listing;
mod load_holds;
mod load_loans;
mod load_members;
mod load_summaries;
mod load_titles;
mod marc_description;
pub(super) mod marc_titles;
mod member_and_book;
mod merging;
pub mod preview;
mod rejects;
mod report;
mod request;
mod run;
pub mod stocktake_file;
pub(super) mod tidy_titles;
mod title_rows;
pub mod undo;

use std::sync::Arc;

use sqlx::types::Json;

use self::{layout::Layout, marc_titles::MarcReading, rejects::Rejects, run::Run};
use crate::access::{Action, Actor};
use crate::db;
use crate::error::{Result, refuse};
use crate::formats::Source;
use crate::library::Library;
use crate::operations::past_imports::{self, Added, Imported};
use crate::operations::{audit::Event, house_rules::HouseRules, transaction::Tx};

pub use self::{
    headings::{Field, Kind},
    layout::Column,
    report::{Counts, Remark, Report},
    request::Import,
};

/// Is told how much of the file has been loaded, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// It opens the file itself, since one that can't be opened is also an import that was tried.
pub async fn import(
    library: &Library,
    actor: &Actor,
    open: impl FnOnce() -> Result<Source>,
    request: Import,
    progress: Progress<'_>,
) -> Result<Report> {
    actor.require(Action::Import)?;
    if !library.is_dry_run() {
        let mut tx = Tx::begin(library, actor, Action::Import).await?;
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
    let mut tx = Tx::begin(&library.for_long_change().await?, actor, Action::Import).await?;
    tx.widen_cache().await?;
    let house = HouseRules::load(&mut tx.conn).await?;
    let added = Added::begin(&mut tx.conn).await?;
    let mut run = Run { tx, actor: actor.clone(), house, report, rejects, edits: Vec::new() };
    let file = source.clone();
    let progress = &|| progress(source.progress());
    match layout {
        Some(layout) if layout.kind == Kind::Members => {
            let loader = load_members::Members::new(&mut run).await?;
            run.load(loader, batches::rows(file, layout, load_members::read), progress).await?;
        }
        Some(layout) if layout.kind == Kind::Loans => {
            run.load(load_loans::Loans::default(), batches::rows(file, layout, load_loans::read), progress).await?;
        }
        Some(layout) if layout.kind == Kind::Holds => {
            run.load(load_holds::Holds::default(), batches::rows(file, layout, load_holds::read), progress).await?;
        }
        layout => {
            let copies = request.copies.unwrap_or(1);
            let batches = match layout {
                Some(layout) => batches::rows(file, layout, move |cells| title_rows::read(cells, copies)),
                None => batches::records(file, MarcReading::new(&request)?),
            };
            let loader = load_titles::Titles::new(&mut run, request.add_copies, is_marc).await?;
            run.load(loader, batches, progress).await?;
        }
    }
    let Run { mut tx, mut report, rejects, edits, .. } = run;
    if report.rows == 0 {
        refuse!(invalid, "nothing_to_import", "{} has no rows to load.", report.file);
    }
    rejects.map(Rejects::finish).transpose()?;
    past_imports::supersede(&mut tx.conn).await?;
    if report.counts != Counts::default() {
        let imported = Imported {
            file: report.file.clone(),
            day: tx.today,
            added: Json(added.end(&mut tx.conn).await?),
            edits: Json(edits),
            staff: actor.staff().map(|staff| staff.name.clone()),
            staff_id: actor.staff().and_then(|staff| staff.id),
            is_latest: true,
            ..Imported::default()
        };
        let id = db::insert(&mut tx.conn, imported).await?.id;
        report.id = (!report.dry_run).then_some(id);
        tx.record(Event::plain(format!("Imported {}: {}", report.file, report.counts.in_words().join(", "))));
    }
    tx.commit().await?;
    Ok(report)
}
