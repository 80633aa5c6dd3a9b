//! A work's page: whether it can be borrowed, when if not, and its editions and copies. It never says who has one.

use std::sync::Arc;

use maud::{Markup, html};

use super::{Page, Role::Anyone, Site, books, drawings, layout, visit::Visit};
use crate::assistant::wording;
use crate::error::Result;
use crate::http::fields::link;
use crate::operations::availability::{self, AskAvailability, Availability};
use crate::operations::titles::{self, Edition};

pub(super) fn add_to(site: &mut Site) {
    site.page("/work/{id}", Anyone, work);
}

pub(super) async fn availability(visit: &Visit, book: String) -> Result<Availability> {
    availability::availability(&visit.library, &visit.actor, AskAvailability { book, member: None }).await
}

/// The work that the path's number names.
pub(super) fn id_in_path(visit: &Visit) -> Result<String> {
    match visit.subject.parse::<i64>() {
        Ok(number) => Ok(crate::values::WorkId(number).to_string()),
        Err(_) => crate::error::refuse!(not_found, "unknown_book", "There is no book at that address."),
    }
}

async fn work(visit: Arc<Visit>) -> Result<Page> {
    let id = id_in_path(&visit)?;
    let (editions, book) = (titles::show(&visit.library, &id).await?.editions, availability(&visit, id).await?);
    let (work, today) = (&book.holding, visit.information.today);
    let mut subjects: Vec<&String> = editions.iter().flat_map(|edition| &edition.details.subjects).take(20).collect();
    crate::values::text::dedup(&mut subjects);
    let body = html! {
        article.work {
            (books::cover(work))
            header {
                h1 { (work.title) }
                (books::byline(work))
                @if !subjects.is_empty() {
                    p.subjects { @for subject in subjects { a.tag href=(link("/search", [("subject", subject.as_str())])) { (subject) } " " } }
                }
            }
            section.panel aria-label="Availability" {
                (books::state(work, today))
                p { (wording::availability(&book)) }
                @if let Some(timeline) = drawings::timeline(&book, today) { (timeline) }
                (books::actions(&visit, &book))
            }
            section { h2 { "Editions and copies" } @for edition in &editions { (copies(edition)) } }
        }
    };
    Ok(Page::new(&work.title, body))
}

pub(super) fn edition_name(edition: &Edition) -> String {
    let (details, isbn) = (&edition.details, edition.isbns.first().map(|isbn| format!("ISBN {isbn}")));
    let facts = [details.edition.clone(), details.publisher.clone(), edition.year.map(|year| year.to_string()), isbn];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    if facts.is_empty() { edition.title.clone() } else { facts.join(" · ") }
}

fn copies(edition: &Edition) -> Markup {
    let (name, held) = (edition_name(edition), edition.copies.iter().filter(|copy| copy.status.is_held()));
    let rows = html! {
        @for copy in held {
            tr { td { (copy.shelf.as_deref().unwrap_or("–")) } td { (copy.shelf_mark.as_deref().unwrap_or("–")) } td.sentence { (copy.whereabouts) } }
        }
    };
    html! {
        h3 { (name) }
        @if rows.0.is_empty() { p.muted { "No copy at present." } } @else { (layout::table(&name, &["Shelf", "Shelf mark", "Today"], rows)) }
    }
}
