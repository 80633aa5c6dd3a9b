//! Cataloguing by hand: adding, correcting and removing titles.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{copies::CopyView, works::rewrite};
use crate::access::{Action, Actor};
use crate::catalogue::provenance::{FormerTitle, Original};
use crate::catalogue::{Details, Medium, Title, language_code, same_work, share_isbn, titles};
use crate::db::{self, Row};
use crate::error::{Remedy, Result, refuse};
use crate::lending::{Hold, Stock, holds, loans};
use crate::library::Library;
use crate::operations::resolve::{self, LookupMode};
use crate::operations::{audit::Event, circulation::holds::settle, discovery::availability::Holding};
use crate::operations::{edited_fields, transaction::Tx};
use crate::values::{Day, Isbn, TitleId, WorkId, text};

/// In an edit, a field that is left out stays as it is, and an empty one is cleared.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct TitleFields {
    /// With any subtitle after a colon
    #[arg(long)]
    pub title: Option<String>,
    /// Once for each author
    #[arg(long = "author", value_name = "AUTHOR")]
    #[serde(default)]
    pub authors: Vec<String>,
    /// Once for each ISBN
    #[arg(long = "isbn", value_name = "ISBN")]
    #[serde(default)]
    pub isbns: Vec<String>,
    /// The year of publication
    #[arg(long, allow_negative_numbers = true)]
    pub year: Option<String>,
    /// book, large_print, audio, dvd, music, ebook, magazine or other
    #[arg(long)]
    pub medium: Option<Medium>,
    /// The series that it belongs to
    #[arg(long)]
    pub series: Option<String>,
    /// Its number in the series
    #[arg(long, value_name = "N")]
    pub series_number: Option<String>,
    /// Which volume of a set it is
    #[arg(long)]
    pub volume: Option<String>,
    /// Such as "2nd"
    #[arg(long)]
    pub edition: Option<String>,
    /// Who published it
    #[arg(long)]
    pub publisher: Option<String>,
    /// By name or code
    #[arg(long)]
    pub language: Option<String>,
    /// Such as children, teen or adult
    #[arg(long)]
    pub audience: Option<String>,
    /// Once for each subject
    #[arg(long = "subject", value_name = "SUBJECT")]
    #[serde(default)]
    pub subjects: Vec<String>,
    /// Another name that finds it, such as "1984"; once for each
    #[arg(long = "variant-title", value_name = "TITLE")]
    #[serde(default)]
    pub variant_titles: Vec<String>,
}

/// A work with all its editions and copies.
#[derive(Debug, Serialize, JsonSchema)]
pub struct WorkView {
    #[serde(flatten)]
    pub holding: Holding,
    /// The edition that was named, added or changed.
    pub title_id: TitleId,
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
    Ok(view(&book.stock, book.edition().unwrap_or(book.stock.title()), today))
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
    tx.record(Event::of_work(format!("Added the title {}", title.label()), title.work_id));
    Ok(title)
}

/// An edit that makes the title another book moves it to that book's work.
pub async fn edit(library: &Library, actor: &Actor, book: &str, request: TitleFields) -> Result<WorkView> {
    let mut tx = Tx::begin(library, actor, Action::EditTitle).await?;
    let book = tx.book(book).await?;
    let before = book.edition()?;
    let mut title = before.clone();
    request.apply(&mut title)?;
    if title == *before {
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
    if let Some(original) = db::get::<Original>(&mut tx.conn, title.id).await? {
        tx.remove(&original).await?;
    }
    tx.add(FormerTitle::of(title)).await?;
    tx.write_title(Some(title), None).await?;
    tx.record(Event::of_work(format!("Removed the title {}", title.label()), title.work_id));
    let removed = view(stock, title, tx.today);
    tx.commit().await?;
    Ok(removed)
}

pub(crate) async fn finish(mut tx: Tx, title: &Title) -> Result<WorkView> {
    let work: WorkId = title.work_id;
    let mut view = view(&tx.stock(work).await?, title, tx.today);
    let doubtful = title.isbns.iter().filter(|isbn| !isbn.is_valid());
    view.warnings =
        doubtful.map(|isbn| format!("The ISBN {isbn} has a wrong check digit; it is kept as written.")).collect();
    tx.commit().await?;
    Ok(view)
}

fn view(stock: &Stock, title: &Title, today: Day) -> WorkView {
    let state = stock.states();
    let edition = |title: &Title| Edition {
        title_id: title.id,
        title: title.title.clone(),
        authors: title.authors.to_vec(),
        isbns: title.isbns.to_vec(),
        year: title.year,
        medium: title.medium,
        details: title.details.0.clone(),
        copies: stock
            .copies
            .iter()
            .filter(|copy| copy.title_id == title.id)
            .map(|copy| CopyView::of(stock, copy, state(copy)))
            .collect(),
    };
    let editions = stock.titles.iter().map(edition).collect();
    WorkView { holding: Holding::of(stock, title, today), title_id: title.id, editions, warnings: Vec::new() }
}

impl TitleFields {
    /// The fields of an edit that would leave the edition as it is.
    pub fn of(edition: &Edition) -> Self {
        let details = edition.details.clone();
        Self {
            title: Some(edition.title.clone()),
            authors: edition.authors.clone(),
            isbns: edition.isbns.iter().map(ToString::to_string).collect(),
            year: edition.year.map(|year| year.to_string()),
            medium: Some(edition.medium),
            series: details.series,
            series_number: details.series_number,
            volume: details.volume,
            edition: details.edition,
            publisher: details.publisher,
            language: details.language,
            audience: details.audience,
            subjects: details.subjects,
            variant_titles: details.variant_titles,
        }
    }

    fn apply(&self, title: &mut Title) -> Result<()> {
        if let Some(name) = &self.title {
            title.rename(edited_fields::required("title", name)?);
        }
        if !self.isbns.is_empty() {
            title.isbns.clear();
        }
        for typed in self.isbns.iter().filter(|typed| !typed.trim().is_empty()) {
            let Some(isbn) = Isbn::typed(typed) else {
                refuse!(invalid, "invalid_isbn", "\"{}\" is not an ISBN of 10 or 13 digits.", text::excerpt(typed, 40));
            };
            title.isbns.push(isbn);
        }
        text::dedup(&mut title.isbns);
        title.medium = self.medium.unwrap_or(title.medium);
        edited_fields::set(&mut title.year, "year", self.year.as_ref())?;
        edited_fields::set_list(&mut title.authors, "author", &self.authors)?;
        let details = &mut title.details.0;
        edited_fields::set_list(&mut details.subjects, "subject", &self.subjects)?;
        edited_fields::set_list(&mut details.variant_titles, "variant title", &self.variant_titles)?;
        edited_fields::set(&mut details.series, "series", self.series.as_ref())?;
        edited_fields::set(&mut details.series_number, "series number", self.series_number.as_ref())?;
        edited_fields::set(&mut details.volume, "volume", self.volume.as_ref())?;
        edited_fields::set(&mut details.edition, "edition", self.edition.as_ref())?;
        edited_fields::set(&mut details.publisher, "publisher", self.publisher.as_ref())?;
        edited_fields::set(&mut details.audience, "audience", self.audience.as_ref())?;
        edited_fields::set(&mut details.language, "language", self.language.as_ref())?;
        details.language = details.language.as_deref().and_then(language_code);
        Ok(())
    }
}
