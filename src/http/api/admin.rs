//! The routes for running the library: its calendar, terms and settings, reports and the log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::route_table::{Api, Nothing, PAGE};
use crate::http::{fields::invalid, route::Role::Anyone, route::Role::Staff};
use crate::operations::admin::{calendar, policy, settings, undo};
use crate::operations::reports::{lists, lists::AskReport, log, overview};
use crate::operations::{circulation::outbox, discovery::information};
use crate::values::Day;

#[derive(Serialize, JsonSchema)]
struct Health {
    status: &'static str,
    today: Day,
    version: &'static str,
}

#[derive(Deserialize, JsonSchema)]
struct Hours {
    /// Such as "mon-fri=9:00-17:30 sun=closed"
    hours: String,
}

#[derive(Deserialize, JsonSchema)]
struct Undo {
    /// Undo only if this, which a dry run gave, is still the last action
    action: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
struct Notices {
    /// Those left for printing on this day, and not those that are waiting
    printed_on: Option<Day>,
}

pub(super) fn add_to(api: &mut Api) {
    api.json("GET /healthz", Anyone, "Whether the library can be read", async |call, Nothing {}| {
        Ok(Health {
            status: "ok",
            today: information::information(&call.library).await?.today,
            version: env!("CARGO_PKG_VERSION"),
        })
    });
    api.json("GET /api/calendar", Anyone, "Opening hours and closures", async |call, Nothing {}| {
        calendar::show(&call.library).await
    });
    api.json("PUT /api/calendar/hours", Staff, "Set the hours of some weekdays", async |call, Hours { hours }| {
        calendar::set_hours(&call.library, &call.actor, &hours).await
    });
    api.json("POST /api/calendar/closures", Staff, "Close on a run of days", async |call, request| {
        calendar::close(&call.library, &call.actor, request).await
    });
    api.json(
        "DELETE /api/calendar/closures/{day}",
        Staff,
        "Remove the closure that covers a day",
        async |call, Nothing {}| {
            calendar::reopen(&call.library, &call.actor, call.subject.parse().map_err(invalid)?).await
        },
    );
    api.json("GET /api/policies", Anyone, "Loan periods, limits and fines", async |call, Nothing {}| {
        policy::list(&call.library).await
    });
    api.json("PATCH /api/policies", Staff, "Set terms", async |call, request| {
        policy::set(&call.library, &call.actor, request).await
    });
    api.json("DELETE /api/policies", Staff, "Remove a policy", async |call, scope| {
        policy::remove(&call.library, &call.actor, scope).await
    });
    api.json("GET /api/settings", Staff, "The library's settings", async |call, Nothing {}| {
        settings::show(&call.library, &call.actor).await
    });
    api.json("PATCH /api/settings", Staff, "Change settings", async |call, request| {
        settings::change(&call.library, &call.actor, request).await
    });
    api.json(
        "GET /api/overview",
        Staff,
        "Loans by week, overdue loans and the longest queues",
        async |call, Nothing {}| overview::overview(&call.library, &call.actor).await,
    );
    api.json(
        "GET /api/reports/{report}",
        Staff,
        "A report, by its name on the command line",
        async |call, request: AskReport| {
            lists::report(&call.library, &call.actor, request.named(&call.subject)?, request.page.or(PAGE)).await
        },
    );
    api.json("GET /api/notices", Staff, "Letters to members", async |call, Notices { printed_on }| {
        outbox::letters(&call.library, &call.actor, printed_on).await
    });
    api.json("GET /api/log", Staff, "Who did what", async |call, request| {
        log::log(&call.library, &call.actor, request).await
    });
    api.json("POST /api/undo", Staff, "Reverse this token's last action", async |call, Undo { action }| {
        undo::undo(&call.library, &call.actor, action).await
    });
}
