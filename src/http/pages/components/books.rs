//! How a book is shown wherever it appears: its cover, its state at a glance, and its card.

use maud::{Html, html};

use super::layout::button_link;
use crate::catalogue::{Medium, main_title};
use crate::http::fields::link;
use crate::http::pages::{addresses::title_address, addresses::work_address, request::PageRequest};
use crate::lending::WorkState;
use crate::operations::cataloguing::titles::Edition;
use crate::operations::discovery::availability::{Availability, Holding, Yours};
use crate::values::{Day, text};
use crate::wording::Dates;

const COVER_COLOURS: u32 = 8;

pub fn cover(work: &Holding) -> Html {
    picture(work.cover, &work.title, &work.authors)
}

/// The stored cover, or else one drawn from the title. No picture comes from another site.
pub fn picture(stored: Option<i64>, title: &str, authors: &[String]) -> Html {
    if let Some(number) = stored {
        return html! { img.cover src=(format!("/covers/{number}")) alt="" loading="lazy"; };
    }
    let colour = crc32fast::hash(title.as_bytes()) % COVER_COLOURS;
    let surname = authors.first().and_then(|name| name.split(',').next()?.split(' ').next_back());
    html! {
        .cover.(format!("colour-{colour}")) aria-hidden="true" {
            b { (text::excerpt(main_title(title), 40)) } i { (surname.unwrap_or_default()) }
        }
    }
}

pub fn medium_name(medium: Medium) -> &'static str {
    match medium {
        Medium::Book => "Book",
        Medium::LargePrint => "Large print",
        Medium::Audio => "Audiobook",
        Medium::Dvd => "DVD",
        Medium::Music => "Music",
        Medium::Ebook => "E-book",
        Medium::Magazine => "Magazine",
        Medium::Other => "Other",
    }
}

pub fn state(work: &Holding, today: Day) -> Html {
    let tone = match work.state() {
        WorkState::OnShelf => "in",
        WorkState::NoCopies | WorkState::ReferenceOnly | WorkState::InRepair => "none",
        _ => "out",
    };
    let state = text::capitalised(&work.state().phrase(Dates::Near(today)));
    let count = (work.available > 0 && work.copies > 1).then(|| format!("{} of {}", work.available, work.copies));
    let queue = (work.available == 0 && work.holds_waiting > 0).then(|| format!("{} waiting", work.holds_waiting));
    let details: Vec<String> = count.into_iter().chain(work.shelves.first().cloned()).chain(queue).collect();
    html! { p.state { span.pill.(tone) { (state) } " " span.muted { (details.join(" · ")) } } }
}

/// The authors, year, medium and series, on one line.
pub fn byline(work: &Holding) -> Html {
    html! {
        p.byline {
            @for (at, author) in work.authors.iter().take(3).enumerate() {
                @if at > 0 { ", " }
                a href=(link("/search", [("author", author.as_str())])) { (author) }
            }
            @if let Some(year) = work.year { span { (year) } }
            @if work.medium != Medium::Book { span.tag { (medium_name(work.medium)) } }
            @if let Some(series) = &work.series {
                span { a href=(link("/search", [("series", series.as_str()), ("sort", "series")])) { (series) }
                    @if let Some(number) = &work.series_number { " " (number) } }
            }
        }
    }
}

pub fn card(request: &PageRequest, work: &Holding, actions: Html) -> Html {
    html! {
        li.book {
            (cover(work))
            div { p.title { a href=(work_address(work.id)) { (work.title) } } (byline(work)) (state(work, request.information.today)) (actions) }
        }
    }
}

/// What this visitor can do about the book.
pub fn actions(request: &PageRequest, book: &Availability) -> Html {
    let work = &book.holding;
    let id = book.holding.id.to_string();
    let can_be_had = work.available + work.on_loan + work.set_aside > 0;
    let button = |action, label, field| request.form(action).button_for(label, &work.title, &[(field, &id)]);
    html! {
        .actions {
            @match (&book.yours, request.who()) {
                (_, Some(_)) if request.actor.is_staff() => (button_link(request, &title_address(work.id), "Edit, and see the queue")),
                (Some(Yours::OnLoan { .. }), _) => (button("/account/renew", "Renew", "barcodes")),
                (Some(_), _) => (button("/account/cancel", "Cancel my hold", "book")),
                (None, Some(_)) if can_be_had => span.primary { (button("/account/hold", "Place a hold", "book")) },
                (None, None) if can_be_had => a.button href=(link("/sign-in", [("next", work_address(work.id).as_str())])) { "Sign in to place a hold" },
                _ => {}
            }
        }
    }
}

pub fn edition_name(edition: &Edition) -> String {
    let details = &edition.details;
    let isbn = edition.isbns.first().map(|isbn| format!("ISBN {isbn}"));
    let facts = [details.edition.clone(), details.publisher.clone(), edition.year.map(|year| year.to_string()), isbn];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    if facts.is_empty() { edition.title.clone() } else { facts.join(" · ") }
}
