//! The results of a search, and the titles that are suggested while it is typed.

use std::sync::Arc;

use axum::{Json, http::Method, response::IntoResponse, response::Response};
use maud::{Html, html};
use serde_json::json;

use crate::access::Action;
use crate::catalogue::Medium;
use crate::error::Result;
use crate::http::fields::link;
use crate::http::pages::components::finder::{filters_in, the_box};
use crate::http::pages::components::{books, forms::BLANK, layout::Page, tables};
use crate::http::pages::{addresses::work_address, request::PageRequest, route_table::Site};
use crate::operations::discovery::availability::Holding;
use crate::operations::discovery::find::{self, Find, Found};
use crate::values::text;
use crate::wording;

const RESULTS: usize = 20;
const SUGGESTIONS: usize = 6;

pub(super) fn add_to(site: &mut Site) {
    site.page("/search", Action::Browse, results);
    site.add(Method::POST, "/suggest", Action::Browse, suggest);
}

async fn suggest(request: Arc<PageRequest>) -> Result<Response> {
    let asked = Find { limit: Some(SUGGESTIONS), topic: Default::default(), ..request.fields.decode()? };
    let found = match asked.words.trim().chars().count() {
        0 | 1 => Found::default(),
        _ => find::find(&request.library, asked).await?,
    };
    let item =
        |work: &Holding| json!({"title": work.title, "author": work.authors.first(), "address": work_address(work.id)});
    Ok(Json(found.results.iter().filter(|_| !found.close).map(item).collect::<Vec<_>>()).into_response())
}

async fn results(request: Arc<PageRequest>) -> Result<Page> {
    let asked = Find { limit: Some(RESULTS), ..request.fields.decode()? };
    let typed = asked.topic.about.as_deref().unwrap_or(&asked.words).trim().to_owned();
    let offset = asked.offset;
    let found = find::by_title_or_topic(&request.library, asked).await?;
    let title = heading(&request, &typed, &found);
    let body = html! {
        (the_box(&request, &typed))
        .results {
            h1 { (title) }
            (filters(&request))
            div {
                (chosen_filters(&request))
                (how_matched(&request, &typed, &found))
                ul.books { @for work in &found.results { (books::card(&request, work, html! {})) } }
                (tables::pager(&request, "/search", offset, RESULTS, found.more))
                @if !typed.is_empty() && found.topic.is_none() && !found.results.is_empty() {
                    p { a href=(link("/search", filters_in(&request).into_iter().chain([("about", typed.as_str())]))) { "Search for it as a topic" } }
                }
            }
        }
    };
    Ok(Page::new(title, body))
}

/// It says what is shown: "Results for “dragons”, for children, on the shelf today".
fn heading(request: &PageRequest, typed: &str, found: &Found) -> String {
    let narrowing: Vec<String> = filters_in(request).into_iter().map(filter_in_words).collect();
    match &found.topic {
        Some(topic) => [vec![wording::topic_heading(topic)], narrowing].concat().join(", "),
        None if !typed.is_empty() => {
            [vec![format!("Results for “{}”", text::excerpt(typed, 80))], narrowing].concat().join(", ")
        }
        None if narrowing.is_empty() => "Latest additions".to_owned(),
        None => format!("Titles {}", narrowing.join(", ")),
    }
}

fn filter_in_words((name, value): (&str, &str)) -> String {
    let value = text::excerpt(value.trim_matches('"'), 60);
    match name {
        "available" if value == "true" => "on the shelf today".to_owned(),
        "available" => "in or out".to_owned(),
        "medium" => format!("in the format {}", value.parse().map_or("", books::medium_name)),
        "audience" if text::listed("adult teen", &value) => format!("for {value}s"),
        "audience" => format!("for {value}"),
        "author" => format!("by {value}"),
        "subject" => format!("on {value}"),
        "series" => format!("in the series {value}"),
        "language" => format!("in {value}"),
        _ => format!("from {value}"),
    }
}

/// What is searched for, by whichever way.
fn sought(request: &PageRequest) -> Vec<(&str, &str)> {
    ["q", "about", "like", "age"].into_iter().filter_map(|name| Some((name, request.fields.find(name)?))).collect()
}

/// Each is a link that takes it away, since a new search keeps them.
fn chosen_filters(request: &PageRequest) -> Html {
    let chosen = filters_in(request);
    let without = |name: &str| {
        link("/search", sought(request).into_iter().chain(chosen.iter().copied().filter(|(other, _)| *other != name)))
    };
    html! {
        @if !chosen.is_empty() {
            p.subjects { @for &filter in &chosen {
                a.tag href=(without(filter.0)) { span.unseen { "Remove the filter: " } (filter_in_words(filter)) span aria-hidden="true" { " ×" } } " "
            } }
        }
    }
}

fn how_matched(request: &PageRequest, typed: &str, found: &Found) -> Html {
    html! {
        @if request.actor.is_staff() { @for warning in found.topic.iter().flat_map(|topic| &topic.warnings) { p.notice.warn { (warning) } } }
        @if found.results.is_empty() {
            .panel {
                p { "Nothing was found. Try other words or fewer filters, or ask at the desk." }
                @if !typed.is_empty() { (request.form("/ask").button("Put it to the assistant", &[("q", typed)])) }
            }
        } @else if found.topic.is_some() && request.fields.find("q").is_some() {
            p.muted { "No title has those words, so these go by what the books are about." }
        } @else if found.close {
            p.muted { "Nothing has all of those words. These come close." }
        } @else if let Some(corrected) = &found.corrected {
            p.muted { "Showing results for " b { (corrected) } "." }
        }
    }
}

/// Closed on a phone, where the results come first. A wide screen shows it beside them.
fn filters(request: &PageRequest) -> Html {
    let form = request.query_form();
    let media =
        [("", "Any")].into_iter().chain(Medium::ALL.iter().map(|&medium| (medium.word(), books::medium_name(medium))));
    let mut audiences = vec![("", "Anyone"), ("children", "Children"), ("teen", "Teens"), ("adult", "Adults")];
    let chosen = request.fields.get("audience");
    if audiences.iter().all(|(value, _)| *value != chosen) {
        audiences.push((chosen, chosen.trim_matches('"')));
    }
    html! {
        details.filters {
            summary { "Filter and sort" }
            form.fields action="/search" {
                @for (name, value) in sought(request) { input type="hidden" name=(name) value=(value); }
                (form.tick("available", "On the shelf today", false))
                (form.choice("medium", "Format", media, ""))
                (form.choice("audience", "For", audiences, ""))
                (form.text("author", "Author", BLANK))
                (form.text("subject", "Subject", BLANK))
                (form.text("series", "Series", BLANK))
                (form.text("language", "Language", BLANK))
                (form.text("year", "Years, as 1990-1999", BLANK))
                (form.choice("sort", "Order", [("best", "Best match"), ("newest", "Newest first"), ("series", "By series")], ""))
                .wide { button { "Apply" } }
            }
        }
    }
}
