//! The letters that could not be mailed, a day's at a time, to be printed.

use std::sync::Arc;

use maud::html;

use crate::access::Action;
use crate::error::Result;
use crate::http::fields::{invalid, link};
use crate::http::pages::{components::layout, components::layout::Page, request::PageRequest, route_table::Site};
use crate::operations::circulation::outbox::{self, AskLetters};
use crate::wording::Dates;

const DAYS_OFFERED: i64 = 7;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/notices", Action::ReadNotices, show);
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let today = request.information.today;
    let day = request.fields.find("day").map_or(Ok(today), str::parse).map_err(invalid)?;
    let letters =
        outbox::letters(&request.library, &request.actor, AskLetters { printed_on: Some(day) }).await?.letters;
    let body = html! {
        .unprinted {
            h1 { "Notices to print" }
            p.muted { "These are for members who can't be mailed. Each prints on a page of its own (Ctrl+P)." }
            nav.choices aria-label="Days" { @for other in (0..DAYS_OFFERED).map(|ago| today - ago) {
                a href=(link("/staff/notices", [("day", other.to_string().as_str())])) aria-current=[(other == day).then_some("page")] { (Dates::Near(today).write(other)) }
            } }
            @if letters.is_empty() { p.panel { "There are none from " (day.in_words()) "." } }
        }
        @for letter in &letters {
            article.panel.letter {
                h2 { (letter.name) }
                p.muted { ([&letter.address, &letter.phone].into_iter().flatten().cloned().collect::<Vec<_>>().join(" · ")) }
                (layout::lines(&letter.text))
            }
        }
    };
    Ok(Page::new("Notices", body))
}
