//! A member's own loans, holds and fines.

use std::sync::Arc;

use maud::{Markup, html};

use super::books::{address, short_day};
use super::{Done, Page, Role::Member, Site, layout, sign_in, visit::Visit};
use crate::error::Result;
use crate::lending::HoldState;
use crate::operations::fines::{self, Statement};
use crate::operations::holds::{self, HoldView, PlaceHold, WhichHold};
use crate::operations::loans::LoanView;
use crate::operations::{members, renew};
use crate::values::{Day, Money};

pub(super) fn add_to(site: &mut Site) {
    site.page("/account", Member, account);
    site.action("/account/renew", Member, async |visit| {
        let copies = visit.fields.find("barcodes").map(str::to_owned).into_iter().collect();
        let receipt = renew::renew(&visit.library, &visit.actor, renew::Renew { copies, ..Default::default() }).await?;
        let renewed = receipt.loans.iter().map(|loan| {
            format!("\"{}\" is renewed until {}.", loan.title, loan.due.map(Day::in_words).unwrap_or_default())
        });
        let refused = receipt
            .not_renewed
            .iter()
            .flat_map(|loan| &loan.reasons)
            .map(|why| format!("Not renewed: {}", why.message));
        Ok(Done::saying(renewed.chain(refused).collect::<Vec<_>>().join("\n")))
    });
    site.action("/account/hold", Member, async |visit| {
        let hold =
            holds::place(&visit.library, &visit.actor, PlaceHold { which: which(&visit), ..PlaceHold::default() })
                .await?;
        Ok(Done::saying(format!("You have a hold on \"{}\". {}", hold.title, progress(&hold, visit.information.today))))
    });
    site.action("/account/cancel", Member, async |visit| {
        let hold = holds::cancel(&visit.library, &visit.actor, which(&visit)).await?;
        Ok(Done::saying(format!("Your hold on \"{}\" is cancelled.", hold.title)))
    });
    site.action("/account/suspend", Member, async |visit| {
        let hold = holds::suspend(&visit.library, &visit.actor, which(&visit), None).await?;
        Ok(Done::saying(format!("Your hold on \"{}\" is paused, and keeps its place.", hold.title)))
    });
    site.action("/account/resume", Member, async |visit| {
        let hold = holds::resume(&visit.library, &visit.actor, which(&visit)).await?;
        Ok(Done::saying(format!("Your hold on \"{}\" is active again.", hold.title)))
    });
}

fn which(visit: &Visit) -> WhichHold {
    WhichHold { card: visit.card(), book: visit.fields.get("book").to_owned() }
}

async fn account(visit: Arc<Visit>) -> Result<Page> {
    let account = members::show(&visit.library, &visit.actor, None).await?;
    let (statement, today) =
        (fines::statement(&visit.library, &visit.actor, &visit.card()).await?, visit.information.today);
    let body = html! {
        h1 { (account.member.name) } p.muted { "Card " (account.member.card) }
        @for problem in &account.problems { p.notice.bad { (problem) " Please ask at the desk." } }
        .columns {
            section.panel {
                .heading { h2 { "Loans" } @if account.loans.len() > 1 { (visit.form("/account/renew").button("Renew all", &[])) } }
                @if account.loans.is_empty() { p.muted { "You have nothing on loan." } }
                ul.rows { @for loan in &account.loans {
                    li {
                        div { p.title { (loan.title) } p { (due(loan, today)) } }
                        @if loan.renewals_left > 0 { (visit.form("/account/renew").button_for("Renew", &loan.title, &[("barcodes", loan.barcode.as_str())])) }
                    }
                } }
                @for loan in &account.unresolved { p { (loan.title) " " span.pill.late { "Not back yet; please ask at the desk" } } }
            }
            section.panel {
                h2 { "Holds" }
                @if account.holds.is_empty() { p.muted { "You are not waiting for anything." } }
                ul.rows { @for hold in &account.holds { (hold_row(&visit, hold)) } }
            }
            section.panel { h2 { "Fines" } (ledger(&statement, account.accruing)) }
            section.panel { details { summary { "Change your PIN" } (sign_in::change_form(&visit, "/account/pin", "PIN")) } }
        }
    };
    Ok(Page::new("My account", body))
}

fn hold_row(visit: &Visit, hold: &HoldView) -> Markup {
    let id = hold.id.to_string();
    let button = |action, label| visit.form(action).button_for(label, &hold.title, &[("book", &id)]);
    html! {
        li {
            div {
                p.title { a href=(address(hold.id)) { (hold.title) } }
                p { @if hold.state == HoldState::Ready { span.pill.in { "Waiting for you" } " " } (progress(hold, visit.information.today)) }
            }
            .actions {
                @if hold.suspended { (button("/account/resume", "Resume")) }
                @else if hold.state == HoldState::Waiting { (button("/account/suspend", "Pause")) }
                (button("/account/cancel", "Cancel"))
            }
        }
    }
}

fn progress(hold: &HoldView, today: Day) -> String {
    let place = format!("Number {} in the queue", hold.position.unwrap_or(1));
    match (hold.pickup_by.filter(|_| hold.state == HoldState::Ready), hold.expected) {
        (Some(last), _) => format!("Collect it by {}.", short_day(last, today)),
        _ if hold.suspended => format!("{place}, and paused."),
        _ if hold.to_pull.is_some() => format!("{place}; staff will fetch a copy from the shelf."),
        (_, Some(expected)) => format!("{place}; probably ready around {}.", short_day(expected.likely, today)),
        (_, None) => format!("{place}; no date can be expected yet."),
    }
}

pub(super) fn due(loan: &LoanView, today: Day) -> Markup {
    html! {
        @match loan.due {
            Some(due) if loan.overdue => span.pill.late { "Overdue since " (short_day(due, today)) },
            Some(due) if due - today <= 3 => span.pill.out { "Due " (short_day(due, today)) },
            Some(due) => { "Due " (short_day(due, today)) },
            None => "No due date is recorded",
        }
    }
}

pub(super) fn ledger(statement: &Statement, accruing: Money) -> Markup {
    let rows = html! {
        @for line in statement.entries.iter().rev().take(20) {
            tr { td { (line.day) } td.sentence { (line.kind) } td { (line.title.as_deref().or(line.note.as_deref()).unwrap_or_default()) } td { (line.amount) } }
        }
    };
    html! {
        p { @match statement.balance.cmp(&Money::ZERO) {
            std::cmp::Ordering::Equal => "Nothing is owed.",
            std::cmp::Ordering::Greater => b { (statement.balance) " is owed." },
            std::cmp::Ordering::Less => { (-statement.balance) " is in credit." },
        } }
        @if accruing > Money::ZERO { p { "Returning the overdue loans today would add " (accruing) "." } }
        @if !rows.0.is_empty() { (layout::table("The latest entries", &["Day", "Kind", "For", "Amount"], rows)) }
    }
}
