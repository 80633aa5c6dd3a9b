//! Visiting the library: its hours, its rules, and the page that staff write.

use maud::{Html, html};

use crate::access::Action;
use crate::http::pages::{components::layout, components::layout::Page, route_table::Site};
use crate::operations::admin::calendar::{self, CalendarView};
use crate::wording::{self, closure_text};

pub(super) fn add_to(site: &mut Site) {
    site.page("/about", Action::Browse, async |request| {
        let information = &request.information;
        let calendar = calendar::show(&request.library).await?;
        let body = html! {
            h1 { "Visit " (information.name) }
            .columns {
                section.panel {
                    h2 { "Opening hours" }
                    p { (wording::day_hours(information, information.today)) }
                    (week(&calendar))
                    @for closure in &calendar.closures { p { (closure_text(closure)) } }
                }
                section.panel {
                    h2 { "Borrowing" }
                    p { (wording::rules(&information.rules)) }
                    @if let Some(page) = &information.page { h2 { "Good to know" } (layout::lines(page)) }
                }
            }
        };
        Ok(Page::new("Visit", body))
    });
}

fn week(calendar: &CalendarView) -> Html {
    html! { dl.pairs { @for day in &calendar.hours { dt { (day.day) } dd { (day.hours.as_deref().unwrap_or("Closed")) } } } }
}
