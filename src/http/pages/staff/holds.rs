//! The pull list, the hold shelf, and the slip that goes in a book.

use std::sync::Arc;

use maud::html;

use crate::access::Action;
use crate::error::{Result, refuse};
use crate::http::pages::components::{drawings, layout::Page, layout::button_link, tables};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::operations::{cataloguing::copies, paging::Paging, reports::lists::Report, reports::lists::report};

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/holds", Action::WorkHolds, lists);
    site.page("/staff/holds/slip", Action::ShowCopy, slip);
}

async fn lists(request: Arc<PageRequest>) -> Result<Page> {
    let list = |which| report(&request.library, &request.actor, which, Paging::first(tables::ROWS));
    let (pull, shelf) = tokio::try_join!(list(Report::PullList), list(Report::HoldShelf))?;
    let body = html! {
        h1 { "Holds" }
        h2 { "Pull list" }
        p.muted { "Fetch these from the shelves, and scan each at the desk to put it aside." }
        (tables::rows("Pull list", &pull))
        @if pull.more { p { "There are more. " (button_link(&request, "/staff/reports?name=pull-list", "See the whole pull list")) } }
        h2 { "Hold shelf" }
        p.muted { "Scan any that is to clear; the desk says where it goes next." }
        (tables::rows("Hold shelf", &shelf))
        @if shelf.more { p { "There are more. " (button_link(&request, "/staff/reports?name=hold-shelf", "See the whole hold shelf")) } }
    };
    Ok(Page::new("Holds", body))
}

/// Other members pass the hold shelf, so the slip has only the start of the surname and the end of the card number.
async fn slip(request: Arc<PageRequest>) -> Result<Page> {
    let copy = copies::show(&request.library, &request.actor, request.fields.get("barcode")).await?;
    let Some(kept) = &copy.hold else {
        refuse!(conflict, "not_kept", "Copy {} is not on the hold shelf.", copy.copy.barcode)
    };
    let surname = kept.name.split(',').next().and_then(|name| name.split(' ').next_back()).unwrap_or_default();
    let letters: String = surname.chars().take(3).collect();
    let card: Vec<char> = kept.card.as_str().chars().collect();
    let body = html! {
        .unprinted { h1 { "Hold slip" } p { "For " (kept.name) ". Print this page (Ctrl+P), and then go " a href="/staff/desk" { "back to the desk" } "." } }
        .slip {
            p.mark { (letters.to_uppercase()) " " (String::from_iter(&card[card.len().saturating_sub(4)..])) }
            @if let Some(last) = kept.pickup_by { p { "Keep until " b { (last.in_words()) } } }
            p { (copy.title) }
            @if let Some(bars) = drawings::barcode(copy.copy.barcode.as_str()) { (bars) }
            p { (copy.copy.barcode) " · " (request.information.name) }
        }
    };
    Ok(Page::new("Hold slip", body))
}
