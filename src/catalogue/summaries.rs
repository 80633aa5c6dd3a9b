//! What a title is about, in a paragraph. It stands apart from the title, which every search reads.

use foldhash::HashMap;

use crate::db::{self, Conn, table};
use crate::error::Result;
use crate::values::TitleId;

pub const MAX_SUMMARY_CHARS: usize = 10_000;

table! {
    Summary in "summaries" {
        id: TitleId,
        summary: String,
    }
}

pub async fn of_titles(conn: &mut Conn, ids: impl Iterator<Item = TitleId>) -> Result<HashMap<TitleId, String>> {
    let source = "json_each(?) CROSS JOIN summaries ON summaries.id = value";
    let rows: Vec<Summary> = db::packed(conn, source, db::json(ids.map(|id| id.0))).await?;
    Ok(rows.into_iter().map(|row| (row.id, row.summary)).collect())
}
