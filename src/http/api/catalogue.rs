//! The routes for searching, asking and cataloguing.

use schemars::JsonSchema;
use serde::Deserialize;

use super::route_table::{Api, Nothing};
use crate::access::Actor;
use crate::assistant::Memory;
use crate::catalogue::CopyStatus;
use crate::http::{assistant, assistant::Asker, route::Role::Anyone, route::Role::Staff};
use crate::operations::cataloguing::{copies, titles, works};
use crate::operations::discovery::{availability, availability::AskAvailability, find};
use crate::values::Barcode;

#[derive(Deserialize, JsonSchema)]
struct Ask {
    question: String,
}

#[derive(Deserialize, JsonSchema)]
struct Join {
    /// The work whose editions become this one's
    other: String,
}

#[derive(Deserialize, JsonSchema)]
struct Label {
    barcode: Barcode,
    /// An ISBN, an id or a title
    book: String,
}

pub(super) fn add_to(api: &mut Api) {
    api.json("GET /api/search", Anyone, "Search the catalogue", async |call, request| {
        find::find(&call.library, request).await
    });
    api.json(
        "GET /api/availability/{book}",
        Anyone,
        "Whether a book can be borrowed today, and if not, when",
        async |call, request| {
            availability::availability(&call.library, &call.actor, AskAvailability { book: call.subject, ..request })
                .await
        },
    );
    api.json("POST /api/ask", Anyone, "Answer a question, as to a visitor", async |call, Ask { question }| {
        let asker = Asker { library: &call.library, actor: &Actor::Public, client: call.client, slot: &call.slot };
        Ok(assistant::ask(&call.app.model, asker, &mut Memory::default(), &question).await?.0)
    });
    api.json("GET /api/titles/{book}", Anyone, "A work's editions and copies", async |call, Nothing {}| {
        titles::show(&call.library, &call.subject).await
    });
    api.json("POST /api/titles", Staff, "Add a title", async |call, request| {
        titles::add(&call.library, &call.actor, request).await
    });
    api.json("PATCH /api/titles/{book}", Staff, "Correct a title", async |call, request| {
        titles::edit(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("DELETE /api/titles/{book}", Staff, "Remove an edition and its copies", async |call, Nothing {}| {
        titles::remove(&call.library, &call.actor, &call.subject).await
    });
    api.json("POST /api/titles/{book}/join", Staff, "Make two works one", async |call, Join { other }| {
        works::join(&call.library, &call.actor, &call.subject, &other).await
    });
    api.json("POST /api/titles/{book}/split", Staff, "Make an edition a work of its own", async |call, Nothing {}| {
        works::split(&call.library, &call.actor, &call.subject).await
    });
    api.json("POST /api/titles/{book}/copies", Staff, "Add a copy", async |call, request| {
        copies::add(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("GET /api/copies/{copy}", Staff, "A copy, and who has it", async |call, Nothing {}| {
        copies::show(&call.library, &call.actor, &call.subject).await
    });
    api.json("PATCH /api/copies/{copy}", Staff, "Correct a copy", async |call, request| {
        copies::edit(&call.library, &call.actor, &call.subject, request).await
    });
    api.json(
        "POST /api/copies/{copy}/withdraw",
        Staff,
        "Take a copy out of the collection",
        async |call, Nothing {}| {
            copies::take_out_of_stock(&call.library, &call.actor, &call.subject, CopyStatus::Withdrawn).await
        },
    );
    api.json(
        "POST /api/copies/{copy}/missing",
        Staff,
        "Record that a copy is not on its shelf",
        async |call, Nothing {}| {
            copies::take_out_of_stock(&call.library, &call.actor, &call.subject, CopyStatus::Missing).await
        },
    );
    api.json("POST /api/copies/{copy}/damaged", Staff, "Take a copy away for repair", async |call, Nothing {}| {
        copies::take_out_of_stock(&call.library, &call.actor, &call.subject, CopyStatus::Damaged).await
    });
    api.json("POST /api/copies/{copy}/found", Staff, "Put a copy back in stock", async |call, Nothing {}| {
        copies::put_back_in_stock(&call.library, &call.actor, &call.subject).await
    });
    api.json(
        "POST /api/labels",
        Staff,
        "Give an unknown label to a copy of a book",
        async |call, Label { barcode, book }| copies::adopt_label(&call.library, &call.actor, barcode, &book).await,
    );
}
