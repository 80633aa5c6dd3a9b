//! A member's own loans, holds and fines.

use std::sync::Arc;

use maud::{Html, html};

use crate::access::Action;
use crate::error::Result;
use crate::http::pages::components::{accounts::due, accounts::ledger, forms::change_form, layout::Page};
use crate::http::pages::route_table::{Done, Site};
use crate::http::pages::{addresses::work_address, request::PageRequest};
use crate::lending::{HoldProgress, HoldState};
use crate::operations::circulation::holds::{self, HoldView, PlaceHold, SuspendHold, WhichHold};
use crate::operations::circulation::{fines, renew};
use crate::operations::members::accounts;
use crate::values::{Day, text};
use crate::wording::Dates;

pub(super) fn add_to(site: &mut Site) {
    site.page("/account", Action::ShowMember, account);
    site.post("/account/renew", Action::Renew, async |request| {
        let copies = request.fields.find("barcodes").map(str::to_owned).into_iter().collect();
        let receipt =
            renew::renew(&request.library, &request.actor, renew::Renew { copies, ..Default::default() }).await?;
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
    site.post("/account/hold", Action::PlaceHold, async |request| {
        let hold = holds::place(
            &request.library,
            &request.actor,
            PlaceHold { which: which(&request), ..PlaceHold::default() },
        )
        .await?;
        Ok(Done::saying(format!(
            "You have a hold on \"{}\". {}",
            hold.title,
            progress(&hold, request.information.today)
        )))
    });
    site.post("/account/cancel", Action::CancelHold, async |request| {
        let hold = holds::cancel(&request.library, &request.actor, which(&request)).await?;
        Ok(Done::saying(format!("Your hold on \"{}\" is cancelled.", hold.title)))
    });
    site.post("/account/suspend", Action::SuspendHold, async |request| {
        let hold =
            holds::suspend(&request.library, &request.actor, SuspendHold { which: which(&request), until: None })
                .await?;
        Ok(Done::saying(format!("Your hold on \"{}\" is suspended, and keeps its place.", hold.title)))
    });
    site.post("/account/resume", Action::ResumeHold, async |request| {
        let hold = holds::resume(&request.library, &request.actor, which(&request)).await?;
        Ok(Done::saying(format!("Your hold on \"{}\" is active again.", hold.title)))
    });
}

fn which(request: &PageRequest) -> WhichHold {
    WhichHold { card: request.card(), book: request.fields.get("book").to_owned() }
}

async fn account(request: Arc<PageRequest>) -> Result<Page> {
    let account = accounts::show(&request.library, &request.actor, None).await?;
    let statement = fines::statement(&request.library, &request.actor, &request.card()).await?;
    let today = request.information.today;
    let body = html! {
        h1 { (account.member.name) } p.muted { "Card " (account.member.card) }
        @for problem in &account.problems { p.notice.bad { (problem) " Please ask at the desk." } }
        .columns {
            section.panel {
                .heading { h2 { "Loans" } @if account.loans.len() > 1 { (request.form("/account/renew").button("Renew all", &[])) } }
                @if account.loans.is_empty() { p.muted { "You have nothing on loan." } }
                ul.rows { @for loan in &account.loans {
                    li {
                        div { p.title { (loan.title) } p { (due(loan, today)) } }
                        @if loan.renewals_left > 0 { (request.form("/account/renew").button_for("Renew", &loan.title, &[("barcodes", loan.barcode.as_str())])) }
                    }
                } }
                @for loan in &account.unresolved { p { (loan.title) " " span.pill.late { "Not back yet; please ask at the desk" } } }
            }
            section.panel {
                h2 { "Holds" }
                @if account.holds.is_empty() { p.muted { "You are not waiting for anything." } }
                ul.rows { @for hold in &account.holds { (hold_row(&request, hold)) } }
            }
            section.panel { h2 { "Fines" } (ledger(&statement, account.accruing)) }
            section.panel { details { summary { "Change your PIN" } (change_form(&request, "/account/pin", "PIN")) } }
        }
    };
    Ok(Page::new("My account", body))
}

fn hold_row(request: &PageRequest, hold: &HoldView) -> Html {
    let id = hold.id.to_string();
    let button = |action, label| request.form(action).button_for(label, &hold.title, &[("book", &id)]);
    html! {
        li {
            div {
                p.title { a href=(work_address(hold.id)) { (hold.title) } }
                p { @if hold.state == HoldState::Ready { span.pill.in { "Waiting for you" } " " } (progress(hold, request.information.today)) }
            }
            .actions {
                @if hold.suspended { (button("/account/resume", "Resume")) }
                @else if hold.state == HoldState::Waiting { (button("/account/suspend", "Suspend")) }
                (button("/account/cancel", "Cancel"))
            }
        }
    }
}

fn progress(hold: &HoldView, today: Day) -> String {
    let undated = matches!(hold.progress(), HoldProgress::Waiting { likely: None, .. });
    let words = text::capitalised(&hold.progress().phrase(Dates::Near(today)));
    format!("{words}.{}", if undated { " No date can be expected yet." } else { "" })
}
