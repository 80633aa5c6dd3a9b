//! The reports, on a page and as CSV.

use std::sync::Arc;

use axum::{http::Method, response::Response};
use maud::html;

use crate::access::Action;
use crate::error::Result;
use crate::http::pages::components::tables::{self, ROWS, in_words, rows};
use crate::http::pages::components::{forms::BLANK, layout::Page};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::http::{fields::link, files};
use crate::operations::{paging::Paging, reports::lists, reports::lists::AskReport, reports::lists::Report};

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/reports", Action::ReadReports, show);
    site.add(Method::GET, "/staff/reports/csv", Action::ReadReports, download);
}

fn chosen(request: &PageRequest) -> Result<(&str, Report, AskReport)> {
    let name = request.fields.find("name").unwrap_or("overdue");
    let asked: AskReport = request.fields.decode()?;
    Ok((name, asked.named(name)?, asked))
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let (name, report, asked) = chosen(&request)?;
    let page = Paging { limit: Some(ROWS), ..asked.page };
    let table = lists::report(&request.library, &request.actor, report, page).await?;
    let title = in_words(name);
    let body = html! {
        h1 { "Reports" }
        nav.choices aria-label="Reports" { @for (other, _) in asked.all() {
            a href=(link("/staff/reports", [("name", other)])) aria-current=[(other == name).then_some("page")] { (in_words(other)) }
        } }
        .heading {
            h2 { (title) }
            a.button.quiet href=(link("/staff/reports/csv", [("name", name), ("year", request.fields.get("year"))])) { "Download as CSV" }
        }
        @if let Report::MostBorrowed { .. } = report {
            form.fields action="/staff/reports" {
                input type="hidden" name="name" value=(name);
                (request.query_form().input("number", "year", "In the year", BLANK, false)) .wide { button.quiet { "Show" } }
            }
        }
        (rows(&title, &table))
        (tables::pager(&request, "/staff/reports", page.offset as usize, ROWS as usize, table.more))
    };
    Ok(Page::new(title, body))
}

async fn download(request: Arc<PageRequest>) -> Result<Response> {
    let (name, report) = chosen(&request).map(|(name, report, _)| (format!("{name}.csv"), report))?;
    let writing = async move {
        let everything = Paging::first(u32::MAX);
        let mut csv = Vec::new();
        lists::report(&request.library, &request.actor, report, everything).await?.write_csv(&mut csv).map(|()| csv)
    };
    Ok(files::download(&name, files::apart(writing).await?.into()))
}
