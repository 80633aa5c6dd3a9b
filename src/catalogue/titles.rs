//! The store of works and titles. Every write keeps the ISBN and search indexes in step.

use super::{Title, search::Indexer, work_for};
use crate::db::{self, Conn, select};
use crate::error::Result;
use crate::values::{Isbn, TitleId, WorkId};

pub async fn of_work(conn: &mut Conn, work: WorkId) -> Result<Vec<Title>> {
    of_works(conn, &[work]).await
}

pub async fn of_works(conn: &mut Conn, works: &[WorkId]) -> Result<Vec<Title>> {
    let sql = "SELECT titles.* FROM json_each(?) CROSS JOIN titles ON work_id = value";
    select!(conn, sql, db::json(works.iter().map(|work| work.0)))
}

pub async fn with_ids(conn: &mut Conn, ids: &[TitleId]) -> Result<Vec<Title>> {
    let sql = "SELECT titles.* FROM json_each(?) AS wanted CROSS JOIN titles ON titles.id = wanted.value";
    select!(conn, sql, db::json(ids.iter().map(|id| id.0)))
}

pub async fn with_isbns(conn: &mut Conn, isbns: &[&Isbn]) -> Result<Vec<Title>> {
    let sql = "SELECT * FROM titles WHERE id IN \
               (SELECT title_id FROM json_each(?) CROSS JOIN isbns ON isbn = value) ORDER BY id";
    select!(conn, sql, db::json(isbns.iter().map(|isbn| isbn.as_str())))
}

pub async fn with_keys(conn: &mut Conn, keys: &[&str]) -> Result<Vec<Title>> {
    let sql = "SELECT * FROM titles WHERE title_key IN (SELECT value FROM json_each(?))";
    select!(conn, sql, db::json(keys.iter().copied()))
}

/// Up to `limit` titles in the order they were added, from the one after `after`.
pub async fn page(conn: &mut Conn, after: TitleId, limit: i64) -> Result<Vec<Title>> {
    select!(conn, "SELECT * FROM titles WHERE id > ? ORDER BY id LIMIT ?", after, limit)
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
        (Some(before), after) => replace(conn, &mut indexer, before, after).await?,
        (None, Some(title)) => {
            indexer.add(title);
            add_many(conn, std::slice::from_ref(title)).await?;
        }
        (None, None) => {}
    }
    indexer.flush(conn).await
}

/// Stores titles that have their ids, and any works that are new. The caller indexes them for search.
pub async fn add_many(conn: &mut Conn, titles: &[Title]) -> Result<()> {
    add_works(conn, titles).await?;
    db::insert_many(conn, titles).await?;
    index_isbns(conn, "INSERT OR IGNORE INTO isbns SELECT key, value FROM json_each(?)", titles).await
}

/// Edits or removes a title. The caller flushes `indexer`.
pub async fn replace(conn: &mut Conn, indexer: &mut Indexer, before: &Title, after: Option<&Title>) -> Result<()> {
    let forget = "DELETE FROM isbns WHERE (isbn, title_id) IN (SELECT key, value FROM json_each(?))";
    index_isbns(conn, forget, std::slice::from_ref(before)).await?;
    indexer.remove(before);
    let Some(after) = after else { return db::delete(conn, before).await };
    let after_alone = std::slice::from_ref(after);
    indexer.add(after);
    add_works(conn, after_alone).await?;
    db::update(conn, after).await?;
    index_isbns(conn, "INSERT OR IGNORE INTO isbns SELECT key, value FROM json_each(?)", after_alone).await
}

async fn add_works(conn: &mut Conn, titles: &[Title]) -> Result<()> {
    let works = db::json(titles.iter().map(|title| title.work_id.0));
    sqlx::query("INSERT OR IGNORE INTO works SELECT value FROM json_each(?)").bind(works).execute(conn).await?;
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
