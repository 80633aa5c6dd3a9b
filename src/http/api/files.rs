//! The routes that take or give a file.

use super::{openapi::Input, route_table::Api, route_table::Nothing};
use crate::access::Action::*;
use crate::exchange::import;
use crate::http::files::{self, Upload, apart};
use crate::operations::reports::stocktake::{self, TakeStock};
use crate::wording::Interface;

pub(super) fn add_to(api: &mut Api) {
    let summary = "Load the body: a spreadsheet, JSON or MARC";
    api.json_from("POST /api/import", Import, summary, Input::File, async |call, request| {
        let upload = Upload::receive("the upload", call.body.into_data_stream()).await?;
        Ok(Interface::Commands.report(upload.import(call.library, call.actor, request).await?))
    });
    api.json("GET /api/imports", ListImports, "The imports, latest first", async |call, Nothing {}| {
        import::undo::list(&call.library, &call.actor).await
    });
    api.json("POST /api/import/undo", UndoImport, "Take one import back", async |call, request| {
        files::undo_import(call.library, call.actor, request).await
    });
    let summary = "Compare the body's barcodes with the records";
    api.json_from("POST /api/stocktake", Stocktake, summary, Input::File, async |call, request: TakeStock| {
        let source = Upload::receive("the upload", call.body.into_data_stream()).await?.source(request.encoding)?;
        apart(async move {
            stocktake::stocktake(&call.library, &call.actor, import::stocktake_file::read(&source)?, request).await
        })
        .await
    });
    let summary = "Titles, members, loans or holds as a file";
    api.add("GET /api/export", Export, summary, Input::Query, None, |call, request| {
        files::export(call.library, call.actor, request)
    });
}
