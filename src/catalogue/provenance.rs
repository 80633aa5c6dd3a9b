//! What a title was: the MARC record that it came from, and how it read before staff changed it.

use sqlx::types::Json;

use super::Title;
use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::values::TitleId;

table! {
    Original in "marc_records" {
        id: TitleId,
        record: String,
    }
}

table! {
    /// A file that still describes the title this way must not bring it back.
    FormerTitle in "former_titles" {
        id: i64,
        title_key: String,
        title: Json<Title>,
    }
}

impl FormerTitle {
    pub fn of(title: &Title) -> Self {
        Self { id: 0, title_key: title.title_key.clone(), title: Json(title.clone()) }
    }
}

pub async fn originals(conn: &mut Conn, first: TitleId, last: TitleId) -> Result<Vec<Original>> {
    select!(conn, "SELECT * FROM marc_records WHERE id BETWEEN ? AND ?", first, last)
}

pub async fn former_with_keys(conn: &mut Conn, keys: &[&str]) -> Result<Vec<FormerTitle>> {
    let sql = "SELECT * FROM former_titles WHERE title_key IN (SELECT value FROM json_each(?))";
    select!(conn, sql, db::json(keys.iter().copied()))
}

/// The titles that were ever edited or removed at the desk.
pub async fn changed_at_desk(conn: &mut Conn) -> Result<foldhash::HashSet<TitleId>> {
    let ids: Vec<String> = sqlx::query_scalar("SELECT title ->> 'id' FROM former_titles").fetch_all(conn).await?;
    Ok(ids.iter().filter_map(|id| id.parse().ok()).collect())
}

/// For titles that should never have been, so that their file can be loaded afresh.
pub async fn forget_former(conn: &mut Conn, titles: &std::ops::Range<i64>) -> Result<()> {
    let sql =
        "DELETE FROM former_titles WHERE CAST(substr(title ->> 'id', length('title:') + 1) AS INTEGER) BETWEEN ? AND ?";
    sqlx::query(sql).bind(titles.start).bind(titles.end - 1).execute(conn).await?;
    Ok(())
}
