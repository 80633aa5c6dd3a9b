//! Tables, reports as tables, and paging.

use maud::{Html, html};

use crate::http::fields::link;
use crate::http::pages::addresses::{copy_address, member_address, work_address};
use crate::http::pages::request::PageRequest;
use crate::operations::reports::lists::{Table, plain};

/// It scrolls sideways by itself on a phone, so the keyboard must be able to reach it.
pub fn table(label: &str, headings: &[&str], rows: Html) -> Html {
    html! {
        .scrolls role="group" tabindex="0" aria-label=(label) {
            table { thead { tr { @for heading in headings { th scope="col" { (heading) } } } } tbody { (rows) } }
        }
    }
}

/// Links to the pages on either side of this one, with the same query.
pub fn pager(request: &PageRequest, path: &str, offset: usize, size: usize, more: bool) -> Html {
    let at = |offset: usize| {
        let kept = request.fields.0.iter().filter(|(name, _)| name != "offset");
        let offset = offset.to_string();
        link(path, kept.map(|(name, value)| (name.as_str(), value.as_str())).chain([("offset", offset.as_str())]))
    };
    html! {
        @if offset > 0 || more {
            nav.pager aria-label="Pages" {
                @if offset > 0 { a.button.quiet rel="prev" href=(at(offset.saturating_sub(size))) { "Previous" } }
                @if more { a.button.quiet rel="next" href=(at(offset.saturating_add(size))) { "Next" } }
            }
        }
    }
}

pub const ROWS: u32 = 100;

/// Cards, barcodes and works lead to their pages.
pub fn rows(label: &str, report: &Table) -> Html {
    let headings: Vec<String> = report.columns.iter().map(|column| in_words(column)).collect();
    let address = |column: &str, text: &str| match column {
        _ if text.is_empty() => None,
        "card" => Some(member_address(text)),
        "barcode" => Some(copy_address(text)),
        "id" => text.parse().ok().map(work_address),
        _ => None,
    };
    let rows = html! {
        @for row in &report.rows { tr { @for (column, text) in report.columns.iter().zip(row.iter().map(plain)) {
            td.long[*column == "title"] { @match address(column, &text) { Some(address) => a href=(address) { (text) }, None => (text) } }
        } } }
    };
    match report.rows.is_empty() {
        true => html! { p.panel { "Nothing to list." } },
        false => table(label, &headings.iter().map(String::as_str).collect::<Vec<_>>(), rows),
    }
}

pub fn in_words(name: &str) -> String {
    crate::values::text::capitalised(&name.replace(['_', '-'], " "))
}
