//! The routes for loans, holds, members and fines.

use schemars::JsonSchema;
use serde::Deserialize;

use super::route_table::{Api, Nothing, PAGE};
use crate::http::route::Role::Staff;
use crate::lending::ledger::EntryKind;
use crate::operations::circulation::holds::{self, ListHolds, WhichHold};
use crate::operations::circulation::loans::{self, ListLoans};
use crate::operations::circulation::{check_in, check_out, fines, renew, write_off};
use crate::operations::members::{accounts, privacy, sign_in};
use crate::operations::paging::Paging;
use crate::values::Day;

#[derive(Deserialize, JsonSchema)]
struct Suspend {
    #[serde(flatten)]
    which: WhichHold,
    /// The day on which it resumes by itself
    until: Option<Day>,
}

#[derive(Deserialize, JsonSchema)]
struct Reorder {
    #[serde(flatten)]
    which: WhichHold,
    /// Its new place, from 1
    to: usize,
}

#[derive(Deserialize, JsonSchema)]
struct FindMembers {
    /// Part of a name, card, email or phone
    #[serde(default)]
    q: String,
    #[serde(flatten)]
    page: Paging,
}

#[derive(Deserialize, JsonSchema)]
struct Pin {
    /// By default, a made-up one
    pin: Option<String>,
}

pub(super) fn add_to(api: &mut Api) {
    add_loans(api);
    add_holds(api);
    add_members(api);
}

fn add_loans(api: &mut Api) {
    api.json("POST /api/checkout", Staff, "Lend copies to a member", async |call, request| {
        check_out::check_out(&call.library, &call.actor, request).await
    });
    api.json("POST /api/return", Staff, "Take copies back", async |call, request| {
        check_in::check_in(&call.library, &call.actor, request).await
    });
    api.json("POST /api/renew", Staff, "Renew loans", async |call, request| {
        renew::renew(&call.library, &call.actor, request).await
    });
    api.json("GET /api/loans", Staff, "Open loans, soonest due first", async |call, request: ListLoans| {
        loans::list(&call.library, &call.actor, ListLoans { page: request.page.or(PAGE), ..request }).await
    });
    api.json("POST /api/loans/edit", Staff, "Change a loan's dates or borrower", async |call, request| {
        loans::edit(&call.library, &call.actor, request).await
    });
    api.json("POST /api/loans/lost", Staff, "Record that the borrower lost a copy", async |call, request| {
        write_off::lost(&call.library, &call.actor, request).await
    });
    api.json(
        "POST /api/loans/claim",
        Staff,
        "Record that the borrower says a copy came back",
        async |call, request| write_off::claimed_returned(&call.library, &call.actor, request).await,
    );
}

fn add_holds(api: &mut Api) {
    api.json("GET /api/holds", Staff, "Active holds", async |call, request: ListHolds| {
        holds::list(&call.library, &call.actor, ListHolds { page: request.page.or(PAGE), ..request }).await
    });
    api.json("POST /api/holds", Staff, "Place a hold", async |call, request| {
        holds::place(&call.library, &call.actor, request).await
    });
    api.json("POST /api/holds/cancel", Staff, "Cancel a hold", async |call, which| {
        holds::cancel(&call.library, &call.actor, which).await
    });
    api.json(
        "POST /api/holds/suspend",
        Staff,
        "Pass a hold over, keeping its place",
        async |call, Suspend { which, until }| holds::suspend(&call.library, &call.actor, which, until).await,
    );
    api.json("POST /api/holds/resume", Staff, "End a suspension", async |call, which| {
        holds::resume(&call.library, &call.actor, which).await
    });
    api.json("POST /api/holds/reorder", Staff, "Move a hold in its queue", async |call, Reorder { which, to }| {
        holds::reorder(&call.library, &call.actor, which, to).await
    });
}

fn add_members(api: &mut Api) {
    api.json("GET /api/members", Staff, "Find members", async |call, FindMembers { q, page }| {
        accounts::find(&call.library, &call.actor, &q, page.or(PAGE)).await
    });
    api.json("POST /api/members", Staff, "Register a member", async |call, request| {
        accounts::add(&call.library, &call.actor, request).await
    });
    api.json("GET /api/members/{member}", Staff, "A member's loans, holds and balance", async |call, Nothing {}| {
        accounts::show(&call.library, &call.actor, Some(&call.subject)).await
    });
    api.json("PATCH /api/members/{member}", Staff, "Correct a member", async |call, request| {
        accounts::edit(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("DELETE /api/members/{member}", Staff, "Erase a member, for good", async |call, Nothing {}| {
        privacy::erase(&call.library, &call.actor, &call.subject).await
    });
    api.json("PUT /api/members/{member}/pin", Staff, "Give a member a new PIN", async |call, Pin { pin }| {
        sign_in::set_pin(&call.library, &call.actor, &call.subject, pin.as_deref()).await
    });
    api.json("GET /api/members/{member}/fines", Staff, "A member's ledger", async |call, Nothing {}| {
        fines::statement(&call.library, &call.actor, &call.subject).await
    });
    api.json("POST /api/fines/pay", Staff, "Take a payment", async |call, request| {
        fines::post(&call.library, &call.actor, EntryKind::Payment, request).await
    });
    api.json("POST /api/fines/waive", Staff, "Forgive a debt", async |call, request| {
        fines::post(&call.library, &call.actor, EntryKind::Waiver, request).await
    });
    api.json("POST /api/fines/charge", Staff, "Charge for something else", async |call, request| {
        fines::post(&call.library, &call.actor, EntryKind::Charge, request).await
    });
    api.json("POST /api/fines/refund", Staff, "Pay back what a member is owed", async |call, request| {
        fines::post(&call.library, &call.actor, EntryKind::Refund, request).await
    });
}
