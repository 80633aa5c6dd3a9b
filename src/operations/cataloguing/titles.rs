//! Cataloguing by hand: adding, correcting and removing titles.

use schemars::JsonSchema;
use serde::Serialize;

pub use super::title_fields::TitleFields;
use super::{copies::CopyView, works::rewrite};
use crate::access::{Action, Actor};
use crate::catalogue::provenance::{FormerTitle, Original};
use crate::catalogue::{Details, Medium, Title, same_work, share_isbn, summaries, titles};
use crate::db::{self, Conn, Row};
use crate::error::{Remedy, Result, refuse};
use crate::lending::{Hold, Stock, holds, loans};
use crate::library::Library;
use crate::operations::resolve::{self, LookupMode};
use crate::operations::{audit::Event, circulation::holds::settle, discovery::availability::Holding};
use crate::operations::{edited_fields, transaction::Tx};
use crate::values::{Day, Isbn, TitleId, WorkId};

/// A work with all its editions and copies.
#[derive(Debug, Serialize, JsonSchema)]
pub struct WorkView {
    #[serde(flatten)]
    pub holding: Holding,
    /// The edition that was named, added or changed.
    pub title_id: TitleId,
    /// Of that edition, or else of another.
    pub summary: Option<String>,
    pub editions: Vec<Edition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Edition {
    pub title_id: TitleId,
    pub title: String,
    pub authors: Vec<String>,
    pub isbns: Vec<Isbn>,
    pub year: Option<i32>,
    pub medium: Medium,
    #[serde(flatten)]
    pub details: Details,
    pub summary: Option<String>,
    pub copies: Vec<CopyView>,
}

/// Anyone may see a work: it does not say who has the copies.
pub async fn show(library: &Library, book: &str) -> Result<WorkView> {
    show_in(library, book, LookupMode::Question).await
}

/// As `show`, where a barcode wins over a title.
pub async fn show_at_desk(library: &Library, book: &str) -> Result<WorkView> {
    show_in(library, book, LookupMode::Desk).await
}

async fn show_in(library: &Library, book: &str, mode: LookupMode) -> Result<WorkView> {
    let mut conn = library.read().await?;
    let today = library.now().today;
    let book = resolve::book(&mut conn, today, book, mode).await?;
    view(&mut conn, &book.stock, book.edition().unwrap_or(book.stock.title()), today).await
}

pub async fn add(library: &Library, actor: &Actor, request: TitleFields) -> Result<WorkView> {
    let mut tx = Tx::begin(library, actor, Action::AddTitle).await?;
    let title = add_within(&mut tx, &request).await?;
    finish(tx, &title).await
}

pub(crate) async fn add_within(tx: &mut Tx, request: &TitleFields) -> Result<Title> {
    let mut title = Title::named(edited_fields::required("title", request.title.as_deref().unwrap_or_default())?);
    request.apply(&mut title)?;
    let namesakes = titles::with_keys(&mut tx.conn, &[&title.title_key]).await?;
    let is_twin = |other: &&Title| {
        let nothing_new = title.isbns.is_empty()
            && title.year.is_none_or(|year| other.year == Some(year))
            && title.details.edition == other.details.edition
            && title.details.publisher.is_none();
        same_work(&title, other) && (nothing_new || share_isbn(&title, other))
    };
    if let Some(twin) = namesakes.iter().find(is_twin) {
        refuse!(conflict, "title_exists" => Remedy::AddCopy { title: twin.id.0 }, "{} is already in the catalogue.", twin.label());
    }
    title.id = TitleId(db::next_id(&mut tx.conn, Title::TABLE).await?);
    title.work_id = match titles::existing_work(&mut tx.conn, &title).await? {
        Some(work) => work,
        None => titles::new_work(&mut tx.conn).await?,
    };
    tx.write_title(None, Some(&title)).await?;
    request.write_beside(tx, &title).await?;
    tx.record(Event::of_work(format!("Added the title {}", title.label()), title.work_id));
    Ok(title)
}

/// An edit that makes the title another book moves it to that book's work.
pub async fn edit(library: &Library, actor: &Actor, book: &str, request: TitleFields) -> Result<WorkView> {
    edit_within(Tx::begin(library, actor, Action::EditTitle).await?, book, request).await
}

pub(super) async fn edit_within(mut tx: Tx, book: &str, request: TitleFields) -> Result<WorkView> {
    let book = tx.book(book).await?;
    let before = book.edition()?;
    let mut title = before.clone();
    request.apply(&mut title)?;
    let has_new_summary = request.write_beside(&mut tx, &title).await?;
    if title == *before && !has_new_summary {
        return finish(tx, &title).await;
    }
    if !same_work(before, &title) {
        title.work_id = match titles::existing_work(&mut tx.conn, &title).await? {
            Some(work) => work,
            None if book.stock.titles.len() > 1 => titles::new_work(&mut tx.conn).await?,
            None => title.work_id,
        };
    }
    tx.add(FormerTitle::of(before)).await?;
    rewrite(&mut tx, before, &title).await?;
    tx.record(Event::of_work(format!("Edited the title {}", title.label()), title.work_id));
    finish(tx, &title).await
}

/// Removes an edition with its copies and their past loans. The statistics keep those loans.
pub async fn remove(library: &Library, actor: &Actor, book: &str) -> Result<WorkView> {
    let mut tx = Tx::begin(library, actor, Action::RemoveTitle).await?;
    let book = tx.book(book).await?;
    let stock = &book.stock;
    let title = book.edition()?;
    let copies: Vec<_> = stock.copies.iter().filter(|copy| copy.title_id == title.id).collect();
    let keeps_one = |hold: &Hold| copies.iter().any(|copy| hold.copy_id == Some(copy.id));
    if copies.iter().any(|copy| stock.loan_on(copy).is_some()) {
        refuse!(conflict, "copy_on_loan", "{} has a copy on loan, so it can't be removed.", title.label());
    }
    let depends = |hold: &Hold| stock.titles.len() == 1 || hold.title_id == Some(title.id) || keeps_one(hold);
    if stock.holds.iter().any(|hold| hold.is_active() && depends(hold)) {
        refuse!(conflict, "hold_waiting", "{} has holds on it; cancel them first.", title.label());
    }
    settle(&mut tx, stock.work()).await?;
    for hold in stock.holds.iter().filter(|hold| keeps_one(hold)) {
        tx.save(&hold.cleared()).await?;
    }
    for hold in holds::ever_on_title(&mut tx.conn, title.id).await? {
        tx.save(&hold.as_of(tx.today).on_any_edition()).await?;
    }
    for copy in copies {
        for loan in loans::ever_on_copy(&mut tx.conn, copy.id).await? {
            crate::operations::members::privacy::forget_loan(&mut tx, &loan).await?;
            tx.remove(&loan).await?;
        }
        for number in crate::operations::numbering::former_of_copy(&mut tx.conn, copy.id).await? {
            tx.remove(&number).await?;
        }
        tx.remove(copy).await?;
    }
    let removed = view(&mut tx.conn, stock, title, tx.today).await?;
    tx.write_summary(title.id, None).await?;
    if let Some(original) = db::get::<Original>(&mut tx.conn, title.id).await? {
        tx.remove(&original).await?;
    }
    tx.add(FormerTitle::of(title)).await?;
    tx.write_title(Some(title), None).await?;
    tx.record(Event::of_work(format!("Removed the title {}", title.label()), title.work_id));

    tx.commit().await?;
    Ok(removed)
}

pub(crate) async fn finish(mut tx: Tx, title: &Title) -> Result<WorkView> {
    let work: WorkId = title.work_id;
    let stock = tx.stock(work).await?;
    let mut view = view(&mut tx.conn, &stock, title, tx.today).await?;
    let doubtful = title.isbns.iter().filter(|isbn| !isbn.is_valid());
    view.warnings =
        doubtful.map(|isbn| format!("The ISBN {isbn} has a wrong check digit; it is kept as written.")).collect();
    tx.commit().await?;
    Ok(view)
}

async fn view(conn: &mut Conn, stock: &Stock, title: &Title, today: Day) -> Result<WorkView> {
    let summaries = summaries::of_titles(conn, stock.titles.iter().map(|title| title.id)).await?;
    let state = stock.states();
    let edition = |title: &Title| Edition {
        title_id: title.id,
        title: title.title.clone(),
        authors: title.authors.to_vec(),
        isbns: title.isbns.to_vec(),
        year: title.year,
        medium: title.medium,
        details: title.details.0.clone(),
        summary: summaries.get(&title.id).cloned(),
        copies: stock
            .copies
            .iter()
            .filter(|copy| copy.title_id == title.id)
            .map(|copy| CopyView::of(stock, copy, state(copy)))
            .collect(),
    };
    let editions = stock.titles.iter().map(edition).collect();
    let summary = [title].into_iter().chain(&stock.titles).find_map(|title| summaries.get(&title.id)).cloned();
    Ok(WorkView {
        holding: Holding::of(stock, title, today),
        title_id: title.id,
        summary,
        editions,
        warnings: Vec::new(),
    })
}

impl TitleFields {
    /// The fields of an edit that would leave the edition as it is.
    pub fn of(edition: &Edition) -> Self {
        let title = Title {
            title: edition.title.clone(),
            authors: edition.authors.clone().into(),
            isbns: edition.isbns.clone().into(),
            year: edition.year,
            medium: edition.medium,
            details: edition.details.clone().into(),
            ..Title::default()
        };
        Self::describing(title, edition.summary.clone())
    }
}
