//! The `title` commands that ask other catalogues: `add` by ISBN, and `receive`.

use std::{io::IsTerminal, path::PathBuf};

use serde_json::json;

use super::output::{Status, fields};
use super::session::Session;
use crate::error::{Result, refuse};
use crate::exchange::lookup::{self, Sources, isbn_list, isbn_list::Received};
use crate::formats::{Encoding, Source};
use crate::operations::cataloguing::titles::TitleFields;
use crate::values::text;
use crate::wording::put_aside;

#[derive(clap::Args)]
pub struct ReceiveArguments {
    /// ISBNs, each perhaps followed by its label; or - for standard input
    file: PathBuf,
    /// The section or room that the copies will stand in
    #[arg(long)]
    shelf: Option<String>,
    /// Show the records, and save nothing
    #[arg(long)]
    dry_run: bool,
    /// The file's encoding, if it is not Unicode
    #[arg(long)]
    encoding: Option<Encoding>,
    #[command(flatten)]
    sources: Sources,
}

/// At a terminal it asks before going on, unless `is_agreed`.
pub async fn look_up(session: &Session, sources: &Sources, given: TitleFields, is_agreed: bool) -> Result<TitleFields> {
    let found = lookup::complete(&session.library, &session.staff, sources, given).await?;
    let verb = if found.sources.len() == 1 { "has" } else { "have" };
    session.out.warn(&format!("{} {verb}:\n{}", text::list(&found.sources, "and"), record_text(&found.record)));
    session.out.warn_all(&found.warnings);
    if !is_agreed && std::io::stdin().is_terminal() && !session.out.confirm("Save it?") {
        refuse!(conflict, "not_confirmed", "Nothing was saved.");
    }
    Ok(found.record)
}

pub async fn receive(session: &Session, arguments: ReceiveArguments) -> Result<Status> {
    let ReceiveArguments { file, shelf, dry_run, encoding, sources } = arguments;
    let library = if dry_run { session.library.dry_run() } else { session.writing().clone() };
    let mut books = Vec::new();
    for scanned in isbn_list::read(&Source::open(&file, encoding)?)? {
        let book = isbn_list::receive(&library, &session.staff, &sources, scanned, shelf.clone()).await?;
        if !session.out.json {
            session.out.show(&book, received_text)?;
        }
        books.push(book);
    }
    let added = books.iter().filter(|book| book.copy.is_some()).count();
    let verb = if dry_run { "Nothing was saved. It would add" } else { "Added" };
    session.out.show(&json!({"added": added, "dry_run": dry_run, "books": books}), |_| {
        format!("{verb} {added} of {}.", text::count(books.len(), "book", "books"))
    })?;
    Ok(if added < books.len() { Status::Refused } else { Status::Done })
}

fn received_text(book: &Received) -> String {
    let outcome = match &book.copy {
        Some(added) => format!("\"{}\", as the copy {}.", added.title, added.copy.barcode),
        None => format!("not added. {}", book.error.as_deref().unwrap_or_default()),
    };
    let hold = book.copy.as_ref().and_then(|added| added.hold.as_ref()).map(put_aside).unwrap_or_default();
    let record = book.record.as_ref().map(record_text).unwrap_or_default();
    format!("{}: {outcome} {hold}\n{record}{}", book.isbn, book.warnings.join("\n"))
}

fn record_text(found: &TitleFields) -> String {
    fields([
        ("Title", found.title.clone()),
        ("Authors", Some(found.authors.join("; "))),
        ("Year", found.year.clone()),
        ("Publisher", found.publisher.clone()),
        ("Series", found.series.clone()),
        ("Subjects", Some(found.subjects.join("; "))),
        ("Summary", found.summary.clone()),
        ("Cover", found.cover.as_ref().map(|_| "fetched".to_owned())),
    ])
}
