//! The routes for running the library: its calendar, terms and settings, reports and the log.

use schemars::JsonSchema;
use serde::Serialize;

use super::route_table::{Api, Nothing, PAGE};
use crate::access::Action::*;
use crate::catalogue::topics::encoder_files::Origin;
use crate::http::fields::invalid;
use crate::operations::admin::{calendar, meaning, policy, settings, undo};
use crate::operations::reports::{lists, lists::AskReport, log, overview};
use crate::operations::{circulation::outbox, discovery::information};
use crate::values::Day;

#[derive(Serialize, JsonSchema)]
struct Health {
    status: &'static str,
    today: Day,
    version: &'static str,
}

pub(super) fn add_to(api: &mut Api) {
    api.json("GET /healthz", Browse, "Whether the library can be read", async |call, Nothing {}| {
        let today = information::information(&call.library).await?.today;
        Ok(Health { status: "ok", today, version: env!("CARGO_PKG_VERSION") })
    });
    api.json("GET /api/calendar", Browse, "Opening hours and closures", async |call, Nothing {}| {
        calendar::show(&call.library).await
    });
    api.operation("PUT /api/calendar/hours", SetHours, "Set the hours of some weekdays", calendar::set_hours);
    api.operation("POST /api/calendar/closures", Close, "Close on a run of days", calendar::close);
    api.json("DELETE /api/calendar/closures/{day}", Reopen, "Remove a day's closure", async |call, Nothing {}| {
        calendar::reopen(&call.library, &call.actor, call.subject.parse().map_err(invalid)?).await
    });
    api.json("GET /api/policies", Browse, "Loan periods, limits and fines", async |call, Nothing {}| {
        policy::list(&call.library).await
    });
    api.operation("PATCH /api/policies", SetPolicy, "Set terms", policy::set);
    api.operation("DELETE /api/policies", RemovePolicy, "Remove a policy", policy::remove);
    api.json("GET /api/settings", ShowSettings, "The library's settings", async |call, Nothing {}| {
        settings::show(&call.library, &call.actor).await
    });
    api.operation("PATCH /api/settings", ChangeSettings, "Change settings", settings::change);
    api.json("GET /api/meaning", ShowMeaning, "How search by meaning stands", async |call, Nothing {}| {
        meaning::status(&call.library, &call.actor).await
    });
    let summary = "Fetch the encoder; the titles are then read in the background";
    api.json("POST /api/meaning/enable", SetMeaning, summary, async |call, Nothing {}| {
        meaning::enable(&call.library, &call.actor, &Origin::Hub(call.app.options.hub_url.clone())).await
    });
    api.json("POST /api/meaning/disable", SetMeaning, "Search topics by words alone", async |call, Nothing {}| {
        meaning::disable(&call.library, &call.actor).await
    });
    api.json("GET /api/overview", ReadReports, "Loans by week, overdue loans and queues", async |call, Nothing {}| {
        overview::overview(&call.library, &call.actor).await
    });
    api.json(
        "GET /api/reports/{report}",
        WorkHolds,
        "A report, by its command's name",
        async |call, ask: AskReport| {
            lists::report(&call.library, &call.actor, ask.named(&call.subject)?, ask.page.or(PAGE)).await
        },
    );
    api.operation("GET /api/notices", ReadNotices, "Letters to members", outbox::letters);
    api.operation("GET /api/log", ReadLog, "Who did what", log::log);
    api.operation("POST /api/undo", Undo, "Reverse this token's last action", undo::undo);
}
