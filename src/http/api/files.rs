//! The routes that take or give a file.

use super::{openapi::Input, route_table::Api, route_table::Nothing};
use crate::access::Action::*;
use crate::catalogue::covers::MAX_COVER_BYTES;
use crate::exchange::import;
use crate::http::files::{self, MAX_UPLOAD_BYTES, Upload, apart};
use crate::operations::cataloguing::covers;
use crate::operations::reports::stocktake::{self, TakeStock};
use crate::wording::Interface;

pub(super) fn add_to(api: &mut Api) {
    let summary = "Load the body: a spreadsheet, JSON or MARC";
    api.json_from("POST /api/import", Import, summary, Input::File, async |call, request| {
        let upload = Upload::receive("the upload", call.body.into_data_stream(), MAX_UPLOAD_BYTES).await?;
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
        let source = Upload::receive("the upload", call.body.into_data_stream(), MAX_UPLOAD_BYTES)
            .await?
            .source(request.encoding)?;
        apart(async move {
            stocktake::stocktake(&call.library, &call.actor, import::stocktake_file::read(&source)?, request).await
        })
        .await
    });
    let summary = "Make the body an edition's cover: a JPEG, PNG, GIF or WebP picture";
    api.json_from("POST /api/titles/{book}/cover", SetCover, summary, Input::File, async |call, Nothing {}| {
        let image = Upload::receive("the upload", call.body.into_data_stream(), MAX_COVER_BYTES).await?.bytes()?;
        covers::set(&call.library, &call.actor, &call.subject, Some(image)).await
    });
    let summary = "Titles, members, loans or holds as a file";
    api.add("GET /api/export", Export, summary, Input::Query, None, |call, request| {
        files::export(call.library, call.actor, request)
    });
}
