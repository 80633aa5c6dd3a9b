//! The routes that take or give a file.

use super::{openapi::Input, route_table::Api, route_table::Nothing};
use crate::exchange::import;
use crate::http::{files, files::Export, files::Upload, files::apart, route::Role::Staff};
use crate::operations::reports::stocktake::{self, TakeStock};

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
        files::undo_import(call.library, call.actor, request).await
    });
    api.json_from(
        "POST /api/stocktake",
        Staff,
        "Compare the body's barcodes with the records",
        Input::File,
        async |call, request: TakeStock| {
            let upload = Upload::receive("the upload", call.body.into_data_stream()).await?;
            apart(async move {
                let scans = import::scans::read(&upload.source(request.encoding)?)?;
                stocktake::stocktake(&call.library, &call.actor, scans, request).await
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
        |call, request: Export| files::export(call.library, call.actor, request),
    );
}
