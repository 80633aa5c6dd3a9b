//! Barcodes and card numbers, which share one space: a scan must mean one thing.

use crate::catalogue::copies;
use crate::db::{self, Conn, select, table};
use crate::error::{Result, refuse};
use crate::members;
use crate::values::{Barcode, CopyId, MemberId};

table! {
    /// A number that was replaced at the desk. An old file still names its copy or member by it.
    FormerNumber in "former_numbers" {
        id: i64,
        number_key: String,
        copy_id: Option<CopyId>,
        member_id: Option<MemberId>,
    }
}

pub async fn former(conn: &mut Conn, keys: &[String]) -> Result<Vec<FormerNumber>> {
    let sql = "SELECT * FROM former_numbers WHERE number_key IN (SELECT value FROM json_each(?))";
    select!(conn, sql, db::json(keys.iter().map(String::as_str)))
}

pub async fn former_of_copy(conn: &mut Conn, copy: CopyId) -> Result<Vec<FormerNumber>> {
    select!(conn, "SELECT * FROM former_numbers WHERE copy_id = ?", copy)
}

pub async fn require_unused(conn: &mut Conn, number: &Barcode) -> Result<()> {
    if copies::by_barcode(conn, number.as_str()).await?.is_some() {
        refuse!(conflict, "barcode_in_use", "{number} is already the barcode of a copy.");
    }
    if members::by_card(conn, number.as_str()).await?.is_some() {
        refuse!(conflict, "card_in_use", "{number} is already the number of a card.");
    }
    Ok(())
}

/// `given` if it is free, or else a number of our own making.
pub async fn given_or_next(conn: &mut Conn, given: Option<Barcode>, prefix: &str) -> Result<Barcode> {
    match given {
        Some(number) => require_unused(conn, &number).await.map(|()| number),
        None => Ok(Barcode::generated(prefix, next_serial(conn, prefix).await?)),
    }
}

/// One more than the highest generated number with this prefix. A lost card or label may yet be scanned, so it counts.
pub async fn next_serial(conn: &mut Conn, prefix: &str) -> Result<i64> {
    let sql = "SELECT coalesce(max(CAST(substr(number, length(?1) + 1) AS INTEGER)), 0) + 1 FROM ( \
        SELECT * FROM (SELECT barcode_key AS number FROM copies WHERE barcode_key BETWEEN ?1 AND ?1 || ':' \
            AND barcode_key GLOB ?2 ORDER BY barcode_key DESC LIMIT 1) \
        UNION ALL SELECT * FROM (SELECT card_key FROM members WHERE card_key BETWEEN ?1 AND ?1 || ':' \
            AND card_key GLOB ?2 ORDER BY card_key DESC LIMIT 1) \
        UNION ALL SELECT * FROM (SELECT number_key FROM former_numbers WHERE number_key BETWEEN ?1 AND ?1 || ':' \
            AND number_key GLOB ?2 ORDER BY number_key DESC LIMIT 1))";
    Ok(sqlx::query_scalar(sql).bind(prefix).bind(format!("{prefix}{}", "[0-9]".repeat(7))).fetch_one(conn).await?)
}
