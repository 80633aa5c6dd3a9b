//! A work's page: what it is about, whether it can be borrowed and when if not, its copies, and what goes with it.
//! It never says who has a copy.

use std::sync::Arc;

use axum::{http::Method, http::header, response::IntoResponse, response::Response};
use maud::{Html, html};

use crate::access::Action;
use crate::error::Result;
use crate::http::fields::link;
use crate::http::pages::components::{books, books::edition_name, drawings, layout::Page, tables};
use crate::http::pages::{addresses::work_address, request::PageRequest, route_table::Site};
use crate::operations::cataloguing::{covers, titles, titles::Edition};
use crate::operations::discovery::availability::{self, AskAvailability, Holding};
use crate::operations::discovery::related::{self, Related};
use crate::wording;

pub(super) fn add_to(site: &mut Site) {
    site.page("/work/{id}", Action::Browse, work);
    site.add(Method::GET, "/covers/{number}", Action::Browse, cover);
}

async fn cover(request: Arc<PageRequest>) -> Result<Response> {
    let cover = covers::show(&request.library, request.subject.parse().unwrap_or(-1)).await?;
    let headers =
        [(header::CONTENT_TYPE, cover.media_type.as_str()), (header::CACHE_CONTROL, "public, max-age=2592000")];
    Ok((headers, cover.image).into_response())
}

async fn work(request: Arc<PageRequest>) -> Result<Page> {
    let id = request.work_in_path()?;
    let titles::WorkView { editions, summary, .. } = titles::show(&request.library, &id).await?;
    let related = related::related(&request.library, &id).await?;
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
            @if let Some(summary) = &summary { section { h2 { "Summary" } p { (summary) } } }
            section { h2 { "Editions and copies" } @for edition in &editions { (copies(edition)) } }
        }
        (what_goes_with(&request, work, &related))
    };
    Ok(Page::new(&work.title, body))
}

fn what_goes_with(request: &PageRequest, work: &Holding, related: &Related) -> Html {
    let shelf = |heading: &str, works: &[Holding]| {
        html! { @if !works.is_empty() { h2 { (heading) } ul.shelf { @for work in works { (books::card(request, work, html! {})) } } } }
    };
    html! {
        (shelf("Other formats", &related.formats))
        @if let Some(name) = work.series.as_ref().filter(|_| related.series.len() > 1) {
            h2 { "The series " a href=(link("/search", [("series", name.as_str()), ("sort", "series")])) { (name) } }
            ol.series.panel { @for part in &related.series { li {
                @if let Some(number) = &part.series_number { span.muted { (number) } " " }
                a href=(work_address(part.id)) aria-current=[(part.id == work.id).then_some("page")] { (part.title) }
                (books::state(part, request.information.today))
            } } }
        }
        (shelf("More like this", &related.alike))
    }
}

fn facts(edition: &Edition) -> Html {
    let details = &edition.details;
    let facts = [
        ("Reading age", &details.reading_age),
        ("Extent", &details.extent),
        ("Class number", &details.class_number),
        ("UPC", &details.upc),
    ];
    html! {
        p.byline {
            @for (name, value) in facts { @if let Some(value) = value { span { (name) ": " (value) } } }
            @for address in &details.links { a href=(address) rel="noreferrer nofollow" { (address.split('/').nth(2).unwrap_or(address)) } }
        }
    }
}

fn copies(edition: &Edition) -> Html {
    let name = edition_name(edition);
    let held: Vec<_> = edition.copies.iter().filter(|copy| copy.status.is_held()).collect();
    let rows = html! {
        @for copy in &held {
            tr { td { (copy.shelf.as_deref().unwrap_or("–")) } td { (copy.mark().as_deref().unwrap_or("–")) } td.sentence { (copy.whereabouts) } }
        }
    };
    html! {
        h3 { (name) }
        (facts(edition))
        @if held.is_empty() { p.muted { "No copy at present." } } @else { (tables::table(&name, &["Shelf", "Shelf mark", "Today"], rows)) }
    }
}
