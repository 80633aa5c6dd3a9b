//! The routes for searching, asking and cataloguing.

use schemars::JsonSchema;
use serde::Deserialize;

use super::route_table::{Api, Nothing};
use crate::access::{Action::*, Actor};
use crate::assistant::Memory;
use crate::catalogue::CopyStatus;
use crate::exchange::lookup;
use crate::http::assistant::{self, Asker};
use crate::operations::cataloguing::{copies, covers, new_books, titles, works};
use crate::operations::discovery::{availability, availability::AskAvailability, browse, find, related};

#[derive(Deserialize, JsonSchema)]
struct Scanned {
    isbn: String,
}

#[derive(Deserialize, JsonSchema)]
struct Question {
    question: String,
}

pub(super) fn add_to(api: &mut Api) {
    api.json("GET /api/search", Browse, "Search the catalogue", async |call, request| {
        find::find(&call.library, request).await
    });
    api.json(
        "GET /api/browse",
        Browse,
        "Subjects, authors, audiences or formats, with counts",
        async |call, request| browse::browse(&call.library, request).await,
    );
    api.json("GET /api/availability/{book}", Browse, "Whether a book is in; if not, when", async |call, request| {
        availability::availability(&call.library, &call.actor, AskAvailability { book: call.subject, ..request }).await
    });
    api.json("POST /api/ask", Ask, "Answer a question, as to a visitor", async |call, Question { question }| {
        let asker = Asker { library: &call.library, actor: &Actor::Public, client: call.client, slot: &call.slot };
        Ok(assistant::ask(&call.app.model, asker, &mut Memory::default(), &question).await?.0)
    });
    api.json("GET /api/titles/{book}", Browse, "A work's editions and copies", async |call, Nothing {}| {
        titles::show(&call.library, &call.subject).await
    });
    api.json(
        "GET /api/titles/{book}/related",
        Browse,
        "Other formats, the series, and like books",
        async |call, Nothing {}| related::related(&call.library, &call.subject).await,
    );
    api.operation("POST /api/titles", AddTitle, "Add a title", titles::add);
    api.json(
        "POST /api/look-up",
        LookUpIsbn,
        "Ask other catalogues for an ISBN's record",
        async |call, Scanned { isbn }| {
            let given = titles::TitleFields { isbns: vec![isbn], ..Default::default() };
            lookup::complete(&call.library, &call.actor, &call.app.options.sources, given).await
        },
    );
    api.operation("POST /api/new-books", AddTitle, "Add a copy, with its title if that is new", new_books::receive);
    api.json("DELETE /api/titles/{book}/cover", SetCover, "Go back to the drawn cover", async |call, Nothing {}| {
        covers::set(&call.library, &call.actor, &call.subject, None).await
    });
    api.json("PATCH /api/titles/{book}", EditTitle, "Correct a title", async |call, request| {
        titles::edit(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("DELETE /api/titles/{book}", RemoveTitle, "Remove an edition and its copies", async |call, Nothing {}| {
        titles::remove(&call.library, &call.actor, &call.subject).await
    });
    api.json("POST /api/titles/{book}/join", JoinWorks, "Make two works one", async |call, request| {
        works::join(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("POST /api/titles/{book}/split", SplitWork, "Make an edition its own work", async |call, Nothing {}| {
        works::split(&call.library, &call.actor, &call.subject).await
    });
    api.json("POST /api/titles/{book}/copies", AddCopy, "Add a copy", async |call, request| {
        copies::add(&call.library, &call.actor, &call.subject, request).await
    });
    api.json("GET /api/copies/{copy}", ShowCopy, "A copy, and who has it", async |call, Nothing {}| {
        copies::show(&call.library, &call.actor, &call.subject).await
    });
    api.json("PATCH /api/copies/{copy}", EditCopy, "Correct a copy", async |call, request| {
        copies::edit(&call.library, &call.actor, &call.subject, request).await
    });
    for (address, action, status, summary) in [
        ("POST /api/copies/{copy}/withdraw", Withdraw, CopyStatus::Withdrawn, "Take a copy out of the collection"),
        ("POST /api/copies/{copy}/missing", MarkMissing, CopyStatus::Missing, "Record that a copy is not on its shelf"),
        ("POST /api/copies/{copy}/damaged", MarkDamaged, CopyStatus::Damaged, "Take a copy away for repair"),
    ] {
        api.json(address, action, summary, move |call, Nothing {}| async move {
            copies::take_out_of_stock(&call.library, &call.actor, &call.subject, status).await
        });
    }
    api.json("POST /api/copies/{copy}/found", RestockCopy, "Put a copy back in stock", async |call, Nothing {}| {
        copies::put_back_in_stock(&call.library, &call.actor, &call.subject).await
    });
    api.operation("POST /api/labels", LabelCopy, "Give an unknown label to a copy of a book", copies::adopt_label);
}
