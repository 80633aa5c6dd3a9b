//! The reports, on a page and as CSV.

use std::sync::Arc;

use axum::http::Method;
use axum::response::Response;
use maud::{Markup, html};

use super::{copy_address, member_address};
use crate::error::Result;
use crate::http::pages::{Page, Role::Staff, Site, books, forms::BLANK, layout, visit::Visit};
use crate::http::{fields::link, transfer};
use crate::operations::reports::{self, AskReport, Report, Table, plain};

pub(super) const ROWS: u32 = 100;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/reports", Staff, show);
    site.add(Method::GET, "/staff/reports/csv", Staff, download);
}

fn chosen(visit: &Visit) -> Result<(&str, Report, AskReport)> {
    let (name, request): (_, AskReport) = (visit.fields.find("name").unwrap_or("overdue"), visit.fields.decode()?);
    Ok((name, request.named(name)?, request))
}

async fn show(visit: Arc<Visit>) -> Result<Page> {
    let (name, report, request) = chosen(&visit)?;
    let page = crate::operations::Page { limit: Some(ROWS), ..request.page };
    let (table, title) = (reports::report(&visit.library, &visit.actor, report, page).await?, in_words(name));
    let body = html! {
        h1 { "Reports" }
        nav.choices aria-label="Reports" { @for (other, _) in request.all() {
            a href=(link("/staff/reports", [("name", other)])) aria-current=[(other == name).then_some("page")] { (in_words(other)) }
        } }
        .heading {
            h2 { (title) }
            a.button.quiet href=(link("/staff/reports/csv", [("name", name), ("year", visit.fields.get("year"))])) { "Download as CSV" }
        }
        @if let Report::MostBorrowed { .. } = report {
            form.fields action="/staff/reports" {
                input type="hidden" name="name" value=(name);
                (visit.query_form().input("number", "year", "In the year", BLANK, false)) .wide { button.quiet { "Show" } }
            }
        }
        (rows(&title, &table))
        (layout::pager(&visit, "/staff/reports", page.offset as usize, ROWS as usize, table.more))
    };
    Ok(Page::new(title, body))
}

async fn download(visit: Arc<Visit>) -> Result<Response> {
    let (name, report) = chosen(&visit).map(|(name, report, _)| (format!("{name}.csv"), report))?;
    let writing = async move {
        let (everything, mut csv) = (crate::operations::Page::first(u32::MAX), Vec::new());
        reports::report(&visit.library, &visit.actor, report, everything).await?.write_csv(&mut csv).map(|()| csv)
    };
    Ok(transfer::download(&name, transfer::apart(writing).await?.into()))
}

/// Cards, barcodes and works lead to their pages.
pub(super) fn rows(label: &str, table: &Table) -> Markup {
    let headings: Vec<String> = table.columns.iter().map(|column| in_words(column)).collect();
    let address = |column: &str, text: &str| match column {
        _ if text.is_empty() => None,
        "card" => Some(member_address(text)),
        "barcode" => Some(copy_address(text)),
        "id" => text.parse().ok().map(books::address),
        _ => None,
    };
    let rows = html! {
        @for row in &table.rows { tr { @for (column, text) in table.columns.iter().zip(row.iter().map(plain)) {
            td.long[*column == "title"] { @match address(column, &text) { Some(address) => a href=(address) { (text) }, None => (text) } }
        } } }
    };
    match table.rows.is_empty() {
        true => html! { p.panel { "Nothing to list." } },
        false => layout::table(label, &headings.iter().map(String::as_str).collect::<Vec<_>>(), rows),
    }
}

pub(super) fn in_words(name: &str) -> String {
    crate::values::text::capitalised(&name.replace(['_', '-'], " "))
}
