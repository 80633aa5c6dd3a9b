//! Importing a file: upload it, see and correct how it is read, then load it. And exporting.

use std::sync::Arc;

use axum::http::Method;
use maud::{Html, html};

use crate::access::Action;
use crate::error::{Error, Result, refuse};
use crate::exchange::export::{Export, ExportFormat};
use crate::exchange::import::preview::{Preview, preview};
use crate::exchange::import::undo::{PastImport, UndoImport};
use crate::exchange::import::{self, Column, Field, Import, Kind, Remark, Report};
use crate::http::fields::Fields;
use crate::http::files::{self, Upload, apart};
use crate::http::pages::components::{forms::BLANK, layout, layout::Page, tables};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::wording::{Interface, import_name, import_outcome, import_undone_text};

const REMARKS_SHOWN: usize = 50;
const IMPORTS_SHOWN: usize = 20;
/// A change in one of these makes other columns, so what was chosen for the old ones no longer counts.
const READING: [&str; 4] = ["kind", "sheet", "header_row", "encoding"];

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/import", Action::Import, begin);
    site.post("/staff/import", Action::Import, async |request| {
        request.remembered()?.upload.lock().await.clone_from(&request.upload);
        Ok(Done::saying("").then("/staff/import/review"))
    });
    site.page("/staff/import/review", Action::Import, review);
    site.post("/staff/import/load", Action::Import, load);
    site.post("/staff/import/undo", Action::UndoImport, async |request| {
        let asked: UndoImport = request.fields.decode()?;
        if asked.id.is_none() {
            refuse!(invalid, "which_import", "Choose the import to take back.");
        }
        let undone = files::undo_import(request.library.clone(), request.actor.clone(), asked).await?;
        Ok(Done::saying(import_undone_text("Took back", &undone)))
    });
    site.add(Method::GET, "/staff/import/export", Action::Export, async |request| {
        files::export(request.library.clone(), request.actor.clone(), request.fields.decode()?).await
    });
}

async fn begin(request: Arc<PageRequest>) -> Result<Page> {
    let imports = import::undo::list(&request.library, &request.actor).await?.imports;
    let form = request.query_form();
    let kinds =
        Kind::ALL.iter().filter(|&&kind| request.actor.may(Export::action(kind))).map(|kind| (kind, kind.word()));
    let body = html! {
        h1 { "Import and export" }
        section.panel {
            h2 { "Import a file" }
            p.muted { "A spreadsheet, CSV, JSON or MARC file of titles, members, loans or holds. You see how it is read before anything is saved." }
            (request.form("/staff/import").upload("File", None, &[]))
            }
        @if !imports.is_empty() {
            section.panel { h2 { "Earlier imports" } @for import in imports.iter().take(IMPORTS_SHOWN) { (taking_back(&request, import)) } }
        }
        section.panel {
            h2 { "Export" }
            form.fields action="/staff/import/export" {
                (form.choice("kind", "What", kinds, ""))
                (form.choice("format", "Format", ExportFormat::ALL.iter().map(|format| (format, format.word())), ""))
                .wide { button.quiet { "Download" } }
            }
        }
    };
    Ok(Page::new("Import", body))
}

fn taking_back(request: &PageRequest, import: &PastImport) -> Html {
    html! {
        details {
            summary { (import_name(import)) @if let Some(name) = &import.by { ", by " (name) } }
            p { "Taking it back removes those records for good, and reverses its corrections to others." }
            (request.form("/staff/import/undo").button_for("Take it back", &import.file, &[("id", &import.id.to_string())]))
        }
    }
}

async fn uploaded(request: &PageRequest) -> Result<Arc<Upload>> {
    match request.remembered()?.upload.lock().await.clone() {
        Some(upload) => Ok(upload),
        None => refuse!(not_found, "no_upload", "No file is waiting; upload one under Import."),
    }
}

fn reading(fields: &Fields) -> String {
    READING.map(|name| fields.get(name)).join("|")
}

/// The request that the form describes, and how the file is read under it.
async fn planned(upload: Arc<Upload>, fields: Fields) -> Result<(Import, Preview)> {
    apart(async move {
        let mut asked: Import = fields.decode()?;
        let source = upload.source(asked.encoding)?;
        if fields.find("reading") == Some(&reading(&fields)) {
            let chosen = |column: &Column| {
                fields.find(&format!("column{}", column.position)).map_or(column.field, |field| field.parse().ok())
            };
            asked.map = preview(&source, &asked)?.maps_for(chosen);
        }
        preview(&source, &asked).map(|preview| (asked, preview))
    })
    .await
}

async fn review(request: Arc<PageRequest>) -> Result<Page> {
    let upload = uploaded(&request).await?;
    let (preview, rehearsal) = match planned(upload.clone(), request.fields.clone()).await {
        Ok((asked, preview)) => {
            (Some(preview), upload.import(request.library.dry_run(), request.actor.clone(), asked).await)
        }
        Err(error) => (None, Err(error)),
    };
    let rehearsal = match rehearsal {
        Err(Error::Refused(refusal)) => Err(refusal),
        rehearsal => Ok(Interface::Pages.report(rehearsal?)),
    };
    let form = request.query_form();
    let kinds = [(String::new(), "As the columns suggest")]
        .into_iter()
        .chain(Kind::ALL.iter().map(|kind| (kind.to_string(), kind.word())));
    let orders = [("", "As the dates show"), ("day_first", "Day first"), ("month_first", "Month first")];
    let checked = request.here().split_once('?').map_or("", |(_, query)| query);
    let body = html! {
        h1 { "Import " (upload.name()) }
        @match &rehearsal {
            Ok(report) => .notice.warn role="status" {
                p { "Nothing is saved yet. Loaded as " (report.kind.map_or("", Kind::word)) ", it would come to this: " b { (import_outcome(report)) } "." }
                span.primary { (request.form("/staff/import/load").button("Load it", &[("checked", checked), ("upload", upload.id())])) }
            },
            Err(refusal) => .notice.bad role="alert" { (layout::reasons(refusal))  },
        }
        form action="/staff/import/review" {
            input type="hidden" name="reading" value=(reading(&request.fields));
            @if let Some(preview) = preview.filter(|preview| !preview.columns.is_empty()) { h2 { "Columns and first rows" } (columns(&preview)) }
            .panel.fields {
                (form.choice("kind", "The file holds", kinds, ""))
                (form.text("encoding", "Encoding, if not Unicode", BLANK))
                (form.choice("date_order", "Date order", orders, ""))
                (form.input("number", "header_row", "Header row; 0 for none", BLANK, false))
                (form.text("sheet", "Sheet", BLANK))
                (form.input("number", "copies", "Copies, where none are given", BLANK, false))
                (form.tick("add_copies", "A new delivery: add to the copies held", false))
                .wide { button.quiet { "Check again with these changes" } }
            }
        }
        @if let Ok(report) = &rehearsal { (remarks(report)) }
    };
    Ok(Page::new("Check the import", body))
}

fn columns(preview: &Preview) -> Html {
    let rows = html! {
        @for (column, cells) in &preview.columns { tr {
            @let name = if column.name.is_empty() { format!("Column {}", column.position) } else { column.name.clone() };
            th scope="row" { (name) }
            td { select name=(format!("column{}", column.position)) aria-label=(format!("Read {name} as")) {
                option value="unused" { "Not used" }
                @for field in Field::all_in(preview.kind) { option value=(field) selected[column.field == Some(field)] { (tables::in_words(field.word())) } }
            } }
            td.long.muted { (cells.join(" | ")) }
        } }
    };
    tables::table("Columns", &["Column", "Read as", "First rows"], rows)
}

fn remarks(report: &Report) -> Html {
    let list = |heading: &str, remarks: &[Remark], count: usize| {
        let rows = html! { @for remark in remarks.iter().take(REMARKS_SHOWN) { tr { td { (remark.row) } td.long.sentence { (remark.reason) } } } };
        html! { @if count > 0 { h2 { (heading) " (" (count) ")" } (tables::table(heading, &["Row", "Why"], rows)) } }
    };
    html! {
        @for note in &report.notes { p { (note.text) } }
        (list("Rows that would be rejected", &report.rejected, report.rejected_count))
        (list("Warnings", &report.warnings, report.warning_count))
    }
}

/// It loads the file as it was last checked, which is what the page described.
async fn load(request: Arc<PageRequest>) -> Result<Done> {
    let upload = uploaded(&request).await?;
    let checked = Fields::of_query(request.fields.get("checked"));
    if upload.id() != request.fields.get("upload") {
        refuse!(
            conflict,
            "other_upload",
            "Another file has been uploaded since, so nothing was loaded. This is that file."
        );
    }
    let (asked, _) = planned(upload.clone(), checked).await?;
    // Taken first, so that a second press can't add a delivery twice.
    if request.remembered()?.upload.lock().await.take().is_none() {
        return Ok(Done::saying("").then("/staff/import"));
    }
    match upload.import(request.library.clone(), request.actor.clone(), asked).await {
        Ok(report) => {
            Ok(Done::saying(format!("Loaded {}: {}.", report.file, import_outcome(&report))).then("/staff/import"))
        }
        Err(error) => {
            *request.remembered()?.upload.lock().await = Some(upload);
            Err(error)
        }
    }
}
