//! Visiting the library: its hours, its rules, and the page that staff write.

use maud::{Markup, html};

use super::{Page, Role::Anyone, Site, layout};
use crate::assistant::wording;
use crate::operations::calendar::{self, CalendarView, ClosureView};

pub(super) fn add_to(site: &mut Site) {
    site.page("/about", Anyone, async |visit| {
        let (information, calendar) = (&visit.information, calendar::show(&visit.library).await?);
        let body = html! {
            h1 { "Visit " (information.name) }
            .columns {
                section.panel {
                    h2 { "Opening hours" }
                    p { (wording::day_hours(information, information.today)) }
                    (week(&calendar))
                    @for closure in &calendar.closures { p { (closed(closure)) } }
                }
                section.panel {
                    h2 { "Borrowing" }
                    p { (wording::rules(information)) }
                    @if let Some(page) = &information.page { h2 { "Good to know" } (layout::lines(page)) }
                }
            }
        };
        Ok(Page::new("Visit", body))
    });
}

fn week(calendar: &CalendarView) -> Markup {
    html! { dl.pairs { @for day in &calendar.hours { dt { (day.day) } dd { (day.hours.as_deref().unwrap_or("Closed")) } } } }
}

pub(super) fn closed(closure: &ClosureView) -> String {
    let until = if closure.to == closure.from { String::new() } else { format!(" to {}", closure.to.in_words()) };
    let reason = closure.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("Closed {}{until}{reason}.", closure.from.in_words())
}
