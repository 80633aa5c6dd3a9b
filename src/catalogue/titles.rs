//! The store of works and titles. Every write keeps the ISBN and search indexes in step.

use std::slice::from_ref;

use super::{Title, search::Indexer, topics::backlog, work_for};
use crate::db::{self, Conn, SuspendedIndex, select};
use crate::error::Result;
use crate::values::{Isbn, TitleId, WorkId};

const LEARN_ISBNS: &str = "INSERT OR IGNORE INTO isbns (isbn, title_id) SELECT key, value FROM json_each(?)";
const FORGET_ISBNS: &str = "DELETE FROM isbns WHERE (isbn, title_id) IN (SELECT key, value FROM json_each(?))";

pub async fn of_work(conn: &mut Conn, work: WorkId) -> Result<Vec<Title>> {
    of_works(conn, &[work]).await
}

pub async fn of_works(conn: &mut Conn, works: &[WorkId]) -> Result<Vec<Title>> {
    let source = "json_each(?) CROSS JOIN titles ON work_id = value";
    db::packed(conn, source, db::json(works.iter().map(|work| work.0))).await
}

pub async fn with_ids(conn: &mut Conn, ids: &[TitleId]) -> Result<Vec<Title>> {
    let source = "json_each(?) CROSS JOIN titles ON titles.id = value";
    db::packed(conn, source, db::json(ids.iter().map(|id| id.0))).await
}

pub async fn with_isbns(conn: &mut Conn, isbns: &[&Isbn]) -> Result<Vec<Title>> {
    let sql = "SELECT * FROM titles WHERE id IN \
               (SELECT title_id FROM json_each(?) CROSS JOIN isbns ON isbn = value) ORDER BY id";
    select!(conn, sql, db::json(isbns.iter().map(|isbn| isbn.as_str())))
}

pub async fn with_keys(conn: &mut Conn, keys: &[&str]) -> Result<Vec<Title>> {
    let source = "titles WHERE title_key IN (SELECT value FROM json_each(?))";
    db::packed(conn, source, db::json(keys.iter().copied())).await
}

pub async fn known_keys(conn: &mut Conn, keys: &[String]) -> Result<Vec<String>> {
    let sql = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM titles WHERE title_key = value)";
    Ok(sqlx::query_scalar(sql).bind(db::json(keys.iter().map(String::as_str))).fetch_all(conn).await?)
}

/// Up to `limit` titles in the order they were added, from the one after `after`.
pub async fn page(conn: &mut Conn, after: TitleId, limit: i64) -> Result<Vec<Title>> {
    let source = "(SELECT * FROM titles WHERE id > ?1 ->> 0 ORDER BY id LIMIT ?1 ->> 1) AS titles";
    db::packed(conn, source, db::json([after.0, limit])).await
}

/// The work that the grouping rule puts `title` in, among those stored.
pub async fn existing_work(conn: &mut Conn, title: &Title) -> Result<Option<WorkId>> {
    let namesakes = with_keys(conn, &[&title.title_key]).await?;
    Ok(work_for(title, namesakes.iter().filter(|other| other.id != title.id)))
}

pub async fn new_work(conn: &mut Conn) -> Result<WorkId> {
    Ok(WorkId(sqlx::query("INSERT INTO works DEFAULT VALUES").execute(conn).await?.last_insert_rowid()))
}

/// Stores a change to one title: an addition, an edit or a removal.
pub async fn write(conn: &mut Conn, before: Option<&Title>, after: Option<&Title>) -> Result<()> {
    let mut indexer = Indexer::default();
    match (before, after) {
        (Some(before), Some(after)) => replace(conn, &mut indexer, before, after).await?,
        (Some(title), None) => remove_many(conn, &mut indexer, from_ref(title)).await?,
        (None, Some(title)) => {
            indexer.add(title);
            add_many(conn, from_ref(title), true).await?;
            // Undo brings a title back under its old id.
            backlog::add(conn, title.id).await?;
        }
        (None, None) => {}
    }
    indexer.flush(conn).await
}

/// Stores titles that have their ids, and any works that are new. The caller indexes them for search.
/// `with_isbns` is false between `suspend_lookups` and `resume_lookups`.
pub async fn add_many(conn: &mut Conn, titles: &[Title], with_isbns: bool) -> Result<()> {
    add_works(conn, titles).await?;
    db::insert_many(conn, titles).await?;
    if with_isbns { index_isbns(conn, LEARN_ISBNS, titles).await } else { Ok(()) }
}

/// For filling an empty catalogue: sorting keys and ISBNs once is several times faster than inserting each.
/// The same transaction must call `resume_lookups`.
pub async fn suspend_lookups(conn: &mut Conn) -> Result<SuspendedIndex> {
    SuspendedIndex::named(conn, "titles_by_key").await
}

pub async fn resume_lookups(conn: &mut Conn, suspended: SuspendedIndex) -> Result<()> {
    suspended.resume(conn).await?;
    let sql =
        "INSERT OR IGNORE INTO isbns (isbn, title_id) SELECT value, titles.id FROM titles, json_each(isbns) ORDER BY 1";
    sqlx::query(sql).execute(conn).await?;
    Ok(())
}

/// The caller flushes `indexer`.
pub async fn replace(conn: &mut Conn, indexer: &mut Indexer, before: &Title, after: &Title) -> Result<()> {
    indexer.remove(before);
    indexer.add(after);
    if before.isbns != after.isbns {
        index_isbns(conn, FORGET_ISBNS, from_ref(before)).await?;
        index_isbns(conn, LEARN_ISBNS, from_ref(after)).await?;
    }
    if before.work_id != after.work_id {
        add_works(conn, from_ref(after)).await?;
    }
    db::update(conn, after).await
}

/// The caller flushes `indexer`.
pub async fn remove_many(conn: &mut Conn, indexer: &mut Indexer, titles: &[Title]) -> Result<()> {
    titles.iter().for_each(|title| indexer.remove(title));
    index_isbns(conn, FORGET_ISBNS, titles).await?;
    let ids = db::json(titles.iter().map(|title| title.id.0));
    sqlx::query("DELETE FROM titles WHERE id IN (SELECT value FROM json_each(?))").bind(ids).execute(conn).await?;
    Ok(())
}

async fn add_works(conn: &mut Conn, titles: &[Title]) -> Result<()> {
    let works = db::json(titles.iter().map(|title| title.work_id.0));
    sqlx::query("INSERT OR IGNORE INTO works (id) SELECT value FROM json_each(?)").bind(works).execute(conn).await?;
    Ok(())
}

/// Runs `sql` on an object of ISBNs and title ids. SQLite, unlike serde, lets a key repeat.
async fn index_isbns(conn: &mut Conn, sql: &'static str, titles: &[Title]) -> Result<()> {
    let pairs = titles.iter().flat_map(|title| title.isbns.iter().map(|isbn| format!("\"{isbn}\":{}", title.id.0)));
    let mut pairs: Vec<String> = pairs.collect();
    pairs.sort_unstable();
    sqlx::query(sql).bind(format!("{{{}}}", pairs.join(","))).execute(conn).await?;
    Ok(())
}
