//! The routes for loans, holds, members and fines.

use super::route_table::{Api, Nothing, PAGE};
use crate::access::Action::*;
use crate::lending::ledger::EntryKind;
use crate::operations::circulation::{check_in, check_out, fines, holds, loans, renew, write_off};
use crate::operations::members::{accounts, accounts::FindMembers, privacy, sign_in};

pub(super) fn add_to(api: &mut Api) {
    api.operation("POST /api/checkout", CheckOut, "Lend copies to a member", check_out::check_out);
    api.operation("POST /api/return", Return, "Take copies back", check_in::check_in);
    api.operation("POST /api/renew", Renew, "Renew loans", renew::renew);
    api.json("GET /api/loans", ListLoans, "Open loans, soonest due first", async |call, list: loans::ListLoans| {
        loans::list(&call.library, &call.actor, loans::ListLoans { page: list.page.or(PAGE), ..list }).await
    });
    api.operation("POST /api/loans/edit", EditLoan, "Change a loan's dates or borrower", loans::edit);
    api.operation("POST /api/loans/lost", MarkLost, "Record that the borrower lost a copy", write_off::lost);
    api.operation("POST /api/loans/claim", MarkClaimed, "Record a claim of return", write_off::claimed_returned);

    api.json("GET /api/holds", ListHolds, "Active holds", async |call, list: holds::ListHolds| {
        holds::list(&call.library, &call.actor, holds::ListHolds { page: list.page.or(PAGE), ..list }).await
    });
    api.operation("POST /api/holds", PlaceHold, "Place a hold", holds::place);
    api.operation("POST /api/holds/cancel", CancelHold, "Cancel a hold", holds::cancel);
    api.operation("POST /api/holds/suspend", SuspendHold, "Pass a hold over, keeping its place", holds::suspend);
    api.operation("POST /api/holds/resume", ResumeHold, "End a suspension", holds::resume);
    api.operation("POST /api/holds/reorder", ReorderHold, "Move a hold in its queue", holds::reorder);

    api.json("GET /api/members", FindMember, "Find members", async |call, find: FindMembers| {
        accounts::find(&call.library, &call.actor, FindMembers { page: find.page.or(PAGE), ..find }).await
    });
    api.operation("POST /api/members", AddMember, "Register a member", accounts::add);
    api.json(
        "GET /api/members/{member}",
        ShowMember,
        "A member's loans, holds and balance",
        async |call, Nothing {}| accounts::show(&call.library, &call.actor, Some(&call.subject)).await,
    );
    api.json("PATCH /api/members/{member}", EditMember, "Correct a member", async |call, request| {
        accounts::edit(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("DELETE /api/members/{member}", EraseMember, "Erase a member, for good", async |call, Nothing {}| {
        privacy::erase(&call.library, &call.actor, &call.subject).await
    });
    api.json("PUT /api/members/{member}/pin", SetPin, "Give a member a new PIN", async |call, request| {
        sign_in::set_pin(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("GET /api/members/{member}/fines", ShowMember, "A member's ledger", async |call, Nothing {}| {
        fines::statement(&call.library, &call.actor, &call.subject).await
    });
    for (address, kind, summary) in [
        ("POST /api/fines/pay", EntryKind::Payment, "Take a payment"),
        ("POST /api/fines/waive", EntryKind::Waiver, "Forgive a debt"),
        ("POST /api/fines/charge", EntryKind::Charge, "Charge for something else"),
        ("POST /api/fines/refund", EntryKind::Refund, "Pay back what a member is owed"),
    ] {
        api.json(address, fines::action(kind), summary, move |call, request| async move {
            fines::post(&call.library, &call.actor, kind, request).await
        });
    }
}
