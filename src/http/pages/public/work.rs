//! A work's page: whether it can be borrowed, when if not, and its editions and copies. It never says who has one.

use std::sync::Arc;

use maud::{Markup, html};

use crate::access::Action;
use crate::error::Result;
use crate::http::fields::link;
use crate::http::pages::components::{books, books::edition_name, drawings, layout::Page, tables};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::operations::cataloguing::titles::{self, Edition};
use crate::operations::discovery::availability::{self, AskAvailability};
use crate::wording;

pub(super) fn add_to(site: &mut Site) {
    site.page("/work/{id}", Action::Browse, work);
}

async fn work(request: Arc<PageRequest>) -> Result<Page> {
    let id = request.work_in_path()?;
    let editions = titles::show(&request.library, &id).await?.editions;
    let book = availability::availability(&request.library, &request.actor, AskAvailability::of(&id)).await?;
    let work = &book.holding;
    let today = request.information.today;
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
                (books::actions(&request, &book))
            }
            section { h2 { "Editions and copies" } @for edition in &editions { (copies(edition)) } }
        }
    };
    Ok(Page::new(&work.title, body))
}

fn copies(edition: &Edition) -> Markup {
    let name = edition_name(edition);
    let held = edition.copies.iter().filter(|copy| copy.status.is_held());
    let rows = html! {
        @for copy in held {
            tr { td { (copy.shelf.as_deref().unwrap_or("–")) } td { (copy.shelf_mark.as_deref().unwrap_or("–")) } td.sentence { (copy.whereabouts) } }
        }
    };
    html! {
        h3 { (name) }
        @if rows.0.is_empty() { p.muted { "No copy at present." } } @else { (tables::table(&name, &["Shelf", "Shelf mark", "Today"], rows)) }
    }
}
