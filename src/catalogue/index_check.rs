//! Holding the indexes of words and ISBNs against the titles, and making them afresh.

use super::{Title, search::Fingerprint, search::Indexer, title_key, titles, topics::backlog::Index};
use crate::db::{self, Conn};
use crate::error::Result;
use crate::values::TitleId;

const BATCH: i64 = 2000;

/// What is out of step, if anything is.
pub async fn faults(conn: &mut Conn) -> Result<Vec<&'static str>> {
    let mut expected = Fingerprint::default();
    let mut keys_fit = true;
    let mut batch = Vec::new();
    while next_batch(conn, &mut batch).await? {
        batch.iter().for_each(|title| expected.add(title));
        keys_fit &= batch.iter().all(|title| title.title_key == title_key(&title.title));
    }
    let sql = "WITH listed AS (SELECT DISTINCT value, titles.id FROM titles, json_each(isbns)) \
        SELECT count(*) = (SELECT count(*) FROM isbns) \
            AND count(*) = total(EXISTS (SELECT 1 FROM isbns WHERE isbn = value AND title_id = listed.id)) FROM listed";
    let isbns_fit: bool = sqlx::query_scalar(sql).fetch_one(&mut *conn).await?;
    let verdicts = [
        (expected.fits_the_stored(conn).await?, "The index of words does not fit the titles"),
        (keys_fit, "The keys of the titles do not fit them"),
        (isbns_fit, "The index of ISBNs does not fit the titles"),
    ];
    Ok(verdicts.into_iter().filter(|(fits, _)| !fits).map(|(_, fault)| fault).collect())
}

pub async fn rebuild(conn: &mut Conn) -> Result<()> {
    sqlx::raw_sql("DELETE FROM postings; DELETE FROM spellings; DELETE FROM isbns").execute(&mut *conn).await?;
    Index::Words.clear(conn).await?;
    let suspended = titles::suspend_lookups(conn).await?;
    let mut indexer = Indexer::default();
    let mut batch = Vec::new();
    while next_batch(conn, &mut batch).await? {
        for title in &batch {
            indexer.add(title);
            let title_key = title_key(&title.title);
            if title_key != title.title_key {
                db::update(conn, &Title { title_key, ..title.clone() }).await?;
            }
        }
        if indexer.is_full() {
            indexer.flush(conn).await?;
        }
    }
    indexer.flush(conn).await?;
    titles::resume_lookups(conn, suspended).await
}

async fn next_batch(conn: &mut Conn, batch: &mut Vec<Title>) -> Result<bool> {
    *batch = titles::page(conn, batch.last().map_or(TitleId(0), |last| last.id), BATCH).await?;
    Ok(!batch.is_empty())
}
