//! The front page and the search results.

use std::sync::Arc;

use maud::{Markup, html};

use crate::access::Action;
use crate::assistant::MAX_QUESTION_CHARS;
use crate::catalogue::{Medium, main_title};
use crate::error::Result;
use crate::http::fields::link;
use crate::http::pages::components::{books, forms::BLANK, layout::Page, tables};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::operations::discovery::find::{self, Find, Found};
use crate::wording;

const RESULTS: usize = 20;
const NEWEST: usize = 12;
const NARROWING: [&str; 8] = ["available", "medium", "audience", "author", "subject", "series", "language", "year"];

pub(super) fn add_to(site: &mut Site) {
    site.page("/", Action::Browse, front);
    site.page("/search", Action::Browse, results);
}

/// It is posted, so that a question never stands in an address or a browser's history.
fn the_box(request: &PageRequest, typed: &str) -> Markup {
    html! {
        form.find method="post" action="/find" role="search" {
            (request.form("/find").hidden(&[]))
            input type="search" name="q" value=(typed) maxlength=(MAX_QUESTION_CHARS) autocomplete="off"
                aria-label="Search or ask" placeholder="Title, author or question";
            button { "Find" }
        }
    }
}

async fn front(request: Arc<PageRequest>) -> Result<Page> {
    let newest = find::find(&request.library, Find { limit: Some(NEWEST), ..Find::default() }).await?.results;
    let books = newest.iter().filter(|work| work.medium == Medium::Book);
    let information = &request.information;
    let title = books.map(|work| main_title(&work.title)).find(|title| title.len() < 24);
    let examples = title
        .map(|title| format!("Can I borrow {title} today?"))
        .into_iter()
        .chain(["When are you open?".to_owned(), "What's new?".to_owned()]);
    let body = html! {
        section.hero {
            h1 { "What would you like to read?" }
            p { "Search the catalogue, or ask in your own words." }
            (the_box(&request, ""))
            .examples { @for question in examples { (request.form("/ask").button(&question, &[("q", &question)])) } }
            @if !information.calendar.hours.is_empty() { p.today { (wording::day_hours(information, information.today)) } }
        }
        @if !newest.is_empty() {
            h2 { "New in the library" }
            ul.shelf { @for work in &newest { (books::card(&request, work, html! {})) } }
        }
    };
    Ok(Page::new("Catalogue", body))
}

async fn results(request: Arc<PageRequest>) -> Result<Page> {
    let asked = Find { limit: Some(RESULTS), ..request.fields.decode()? };
    let words = asked.words.trim().to_owned();
    let offset = asked.offset;
    let found = find::find(&request.library, asked).await?;
    let is_narrowed = NARROWING.iter().any(|name| !request.fields.get(name).is_empty());
    let title = match (words.is_empty(), is_narrowed) {
        (false, _) => format!("Results for “{words}”"),
        (true, true) => "Results".to_owned(),
        (true, false) => "Latest additions".to_owned(),
    };
    let body = html! {
        (the_box(&request, &words))
        .results {
            h1 { (title) }
            (filters(&request, &words, is_narrowed))
            div {
                (how_matched(&request, &words, &found))
                ul.books { @for work in &found.results { (books::card(&request, work, html! {})) } }
                (tables::pager(&request, "/search", offset, RESULTS, found.more))
            }
        }
    };
    Ok(Page::new(title, body))
}

fn how_matched(request: &PageRequest, words: &str, found: &Found) -> Markup {
    html! {
        @if found.results.is_empty() {
            .panel {
                p { "Nothing was found. Try fewer words or filters, or ask at the desk." }
                @if !words.is_empty() { (request.form("/ask").button("Put it to the assistant", &[("q", words)])) }
            }
        } @else if found.close {
            p.muted { "Nothing has all of those words. These come close." }
        } @else if let Some(corrected) = &found.corrected {
            p.muted { "Showing results for " b { (corrected) } "." }
        }
    }
}

fn filters(request: &PageRequest, words: &str, is_narrowed: bool) -> Markup {
    let form = request.query_form();
    let media =
        [("", "Any")].into_iter().chain(Medium::ALL.iter().map(|&medium| (medium.word(), books::medium_name(medium))));
    html! {
        details.filters open[is_narrowed] {
            summary { "Filter and sort" }
            form.fields action="/search" {
                input type="hidden" name="q" value=(words);
                (form.tick("available", "On the shelf today", false))
                (form.choice("medium", "Format", media, ""))
                (form.choice("audience", "For", [("", "Anyone"), ("children", "Children"), ("teen", "Teens"), ("adult", "Adults")], ""))
                (form.text("author", "Author", BLANK))
                (form.text("subject", "Subject", BLANK))
                (form.text("series", "Series", BLANK))
                (form.text("language", "Language", BLANK))
                (form.text("year", "Years, as 1990-1999", BLANK))
                (form.choice("sort", "Order", [("best", "Best match"), ("newest", "Newest first"), ("series", "By series")], ""))
                .wide { button { "Apply" } @if is_narrowed { " " a href=(link("/search", [("q", words)])) { "Clear" } } }
            }
        }
    }
}
