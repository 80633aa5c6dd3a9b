//! How the library stands today, in figures and charts.

use std::sync::Arc;

use maud::html;

use crate::access::Action;
use crate::error::Result;
use crate::http::pages::components::{drawings, layout::Page};
use crate::http::pages::{addresses::title_address, request::PageRequest, route_table::Site};
use crate::operations::admin::meaning;
use crate::operations::reports::overview::{self, Queue, Week};
use crate::wording;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff", Action::ReadReports, show);
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let now = overview::overview(&request.library, &request.actor).await?;
    let meaning = meaning::status(&request.library, &request.actor).await?;
    let week = |week: &Week| (week.monday.civil().strftime("%-d %b").to_string(), week.loans);
    let queue = |queue: &Queue| (html! { a href=(title_address(queue.id)) { (queue.title) } }, queue.holds);
    let figures = [
        (now.on_loan, "on loan", "/staff/reports?name=loans-per-month"),
        (now.overdue.iter().map(|band| band.loans).sum(), "overdue", "/staff/reports?name=overdue"),
        (now.holds_waiting, "holds waiting", "/staff/holds"),
        (now.holds_ready, "ready to collect", "/staff/holds"),
    ];
    let body = html! {
        h1 { "Overview" }
        @if meaning.problem.is_some() { p.notice.warn { a href="/staff/rules/meaning" { (wording::meaning_status(&meaning)) } } }
        ul.figures { @for (count, label, address) in figures { li { a.panel href=(address) { b { (count) } " " (label) } } } }
        section.panel {
            h2 { "Loans per week" }
            (drawings::columns("Loans in the week from each Monday", &now.loans_per_week.iter().map(week).collect::<Vec<_>>()))
        }
        .columns {
            section.panel {
                h2 { "Overdue, by how late" }
                (drawings::bars(&now.overdue.iter().map(|band| (html! { (band.how_late) }, band.loans)).collect::<Vec<_>>()))
            }
            section.panel {
                h2 { "Longest queues" }
                @if now.longest_queues.is_empty() { p.muted { "Nobody is waiting for anything." } }
                (drawings::bars(&now.longest_queues.iter().map(queue).collect::<Vec<_>>()))
            }
        }
    };
    Ok(Page::new("Overview", body))
}
