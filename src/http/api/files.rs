//! The routes that take or give a file.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Api, Input, Nothing, Role::Staff};
use crate::formats::Encoding;
use crate::http::transfer::{self, Export, Upload, apart};
use crate::operations::{import, stocktake};

#[derive(Deserialize, JsonSchema)]
struct Scans {
    /// The shelf that was scanned; by default, the whole library
    shelf: Option<String>,
    encoding: Option<Encoding>,
}

pub(super) fn add_to(api: &mut Api) {
    api.json_from(
        "POST /api/import",
        Staff,
        "Load the body: a spreadsheet, JSON or MARC",
        Input::File,
        async |call, request| {
            let upload = Upload::receive("the upload", call.body.into_data_stream()).await?;
            upload.import(call.library, call.actor, request).await
        },
    );
    api.json("GET /api/imports", Staff, "The imports, latest first", async |call, Nothing {}| {
        import::undo::list(&call.library, &call.actor).await
    });
    api.json("POST /api/import/undo", Staff, "Take one import back", async |call, request| {
        transfer::undo_import(call.library, call.actor, request).await
    });
    api.json_from(
        "POST /api/stocktake",
        Staff,
        "Compare the body's barcodes with the records",
        Input::File,
        async |call, scans: Scans| {
            let upload = Upload::receive("the upload", call.body.into_data_stream()).await?;
            apart(async move {
                stocktake::stocktake(&call.library, &call.actor, upload.source(scans.encoding)?, scans.shelf).await
            })
            .await
        },
    );
    api.add(
        "GET /api/export",
        Staff,
        "Titles, members, loans or holds as a file",
        Input::Query,
        None,
        |call, request: Export| transfer::export(call.library, call.actor, request),
    );
}
