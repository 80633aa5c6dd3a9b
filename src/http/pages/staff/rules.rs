//! Opening hours, closures, loan policies and settings.

use std::sync::Arc;

use maud::{Html, html};

use crate::access::Action;
use crate::calendar::WEEKDAYS;
use crate::error::Result;
use crate::http::fields::invalid;
use crate::http::pages::components::{forms::BLANK, layout::Page, tables};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::library::Settings;
use crate::operations::admin::calendar::{self, CalendarView, SetHours};
use crate::operations::admin::policy::{self, PolicyView};
use crate::operations::admin::settings;
use crate::wording::{closure_text, dates_moved};

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/rules", Action::ShowSettings, show);
    site.post("/staff/rules/hours", Action::SetHours, async |request| {
        let day = |day| {
            format!(
                "{day}={}",
                Some(request.fields.get(day).trim()).filter(|hours| !hours.is_empty()).unwrap_or("closed")
            )
        };
        Ok(moved(
            "Saved the hours.",
            calendar::set_hours(&request.library, &request.actor, SetHours { hours: WEEKDAYS.map(day).join(" ") })
                .await?,
        ))
    });
    site.post("/staff/rules/close", Action::Close, async |request| {
        Ok(moved("Saved the closure.", request.run(calendar::close).await?))
    });
    site.post("/staff/rules/reopen", Action::Reopen, async |request| {
        let day = request.fields.get("day").parse().map_err(invalid)?;
        Ok(moved("Removed the closure.", calendar::reopen(&request.library, &request.actor, day).await?))
    });
    site.post("/staff/rules/policy", Action::SetPolicy, async |request| {
        request.run(policy::set).await?;
        Ok(Done::saying("Saved the policy. Loans that have begun keep their terms."))
    });
    site.post("/staff/rules/remove", Action::RemovePolicy, async |request| {
        request.run(policy::remove).await?;
        Ok(Done::saying("Removed the policy."))
    });
    site.post("/staff/rules/settings", Action::ChangeSettings, async |request| {
        request.run(settings::change).await?;
        Ok(Done::saying("Saved the settings."))
    });
}

fn moved(said: &str, view: CalendarView) -> Done {
    Done::saying(format!("{said} {}", dates_moved(&view).unwrap_or_default()))
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let (calendar, policies) =
        (calendar::show(&request.library).await?, policy::list(&request.library).await?.policies);
    let settings = settings::show(&request.library, &request.actor).await?;
    let hours = &request.information.calendar;
    let body = html! {
        .heading { h1 { "Rules" } .actions { a.button.quiet href="/staff/rules/meaning" { "Search by meaning" } } }
        .columns {
            section.panel {
                h2 { "Closures" }
                ul.rows { @for closure in &calendar.closures {
                    @let said = closure_text(closure);
                    li { p { (said) } (request.form("/staff/rules/reopen").button_for("Remove", &said, &[("day", &closure.from.to_string())])) }
                } }
                p.muted { "Due dates and pickup deadlines that fall on a closure move to the next open day." }
                (request.form("/staff/rules/close").with("Close the library", &[], |form| html! {
                    (form.input("date", "from", "First day", BLANK, true)) (form.input("date", "to", "Last day", BLANK, false))
                    (form.text("reason", "Reason, which members see", BLANK))
                }))
            }
            section.panel {
                h2 { "Opening hours" }
                p.muted { "Write them as 9:00-13:00, 14:00-17:30. An empty day is closed." }
                (request.form("/staff/rules/hours").with("Save the hours", &[], |form| html! {
                    @for (number, day) in (1..).zip(WEEKDAYS) { (form.text(day, day, hours.hours_on(number))) }
                }))
            }
        }
        (policies_panel(&request, &policies))
        (settings_panel(&request, &settings))
    };
    Ok(Page::new("Rules", body))
}

fn policies_panel(request: &PageRequest, policies: &[PolicyView]) -> Html {
    let rows = html! {
        @for PolicyView { category, item_type, terms } in policies { tr {
            @let scope = [("category", category.as_deref().unwrap_or_default()), ("item_type", item_type.as_deref().unwrap_or_default())];
            @for (_, name) in scope { td { (if name.is_empty() { "All" } else { name }) } }
            @for number in [terms.loan_days, terms.renewals, terms.max_loans, terms.max_holds, terms.grace_days] { td { (number) } }
            td { (terms.fine_per_day) } td { (terms.fine_cap.map(|cap| cap.to_string()).unwrap_or_default()) }
            td { @if category.is_some() || item_type.is_some() {
                (request.form("/staff/rules/remove").button_for("Remove", &format!("{} {}", scope[0].1, scope[1].1), &scope))
            } }
        } }
    };
    let numbers = [
        ("loan_days", "Days"),
        ("renewals", "Renewals"),
        ("max_loans", "Most loans"),
        ("max_holds", "Most holds"),
        ("grace_days", "Grace days"),
    ];
    let headings =
        [&["Members", "Items"][..], &numbers.map(|(_, label)| label), &["Fine a day", "Cap", "Change"]].concat();
    html! {
        section.panel {
            h2 { "Loan policies" }
            (tables::table("Loan policies", &headings, rows))
            p.muted { "Leave the category and type empty for everyone and everything. A term left empty stays as it is." }
            (request.form("/staff/rules/policy").with("Set the policy", &[], |form| html! {
                (form.text("category", "Member category", BLANK)) (form.text("item_type", "Item type", BLANK))
                @for (name, label) in numbers { (form.input("number", name, label, BLANK, false)) }
                (form.text("fine_per_day", "Fine a day", BLANK)) (form.text("fine_cap", "Cap on a fine", BLANK))
            }))
        }
    }
}

fn settings_panel(request: &PageRequest, settings: &Settings) -> Html {
    let days = [
        ("pickup_days", "Days on the hold shelf", settings.pickup_days),
        ("self_renewal_days", "Members renew in the last days", settings.self_renewal_days),
        ("due_soon_days", "Days' notice of a due date", settings.due_soon_days),
        ("overdue_notice_days", "Days between overdue notices", settings.overdue_notice_days),
        ("privacy_days", "Days until a borrower is forgotten", settings.privacy_days),
    ];
    let page: Vec<&str> = settings.information.iter().flat_map(|page| page.lines()).collect();
    html! {
        section.panel {
            h2 { "Settings" }
            (request.form("/staff/rules/settings").editing().with("Save the settings", &[], |form| html! {
                (form.required("name", "The library's name", Some(&settings.name))) (form.required("timezone", "Time zone", Some(&settings.timezone)))
                @for (name, label, value) in days { (form.input("number", name, label, Some(value), true)) }
                (form.text("debt_limit", "No loans when owing over", Some(settings.debt_limit)))
                (form.text("help_line", "Help line for a person in distress", settings.help_line.as_ref()))
                .wide { (form.lines("information", "What members should know, a paragraph to a line", &page)) }
            }))
        }
    }
}
