//! Running counts of loans. Triggers on `loans` keep them; see the migration.

use crate::db::Conn;
use crate::error::Result;
use crate::values::WorkId;

/// Counts a work's loans afresh, after editions have moved into or out of it.
pub async fn recount(conn: &mut Conn, work: WorkId) -> Result<()> {
    sqlx::query("DELETE FROM work_tallies WHERE work_id = ?").bind(work).execute(&mut *conn).await?;
    let sql = "WITH lent AS (SELECT CAST(substr(lent_on, 1, 4) AS INTEGER) AS year FROM titles \
                   JOIN copies ON title_id = titles.id JOIN loans ON copy_id = copies.id WHERE work_id = ?1) \
               INSERT INTO work_tallies SELECT ?1, year, count(*) \
               FROM (SELECT year FROM lent WHERE year IS NOT NULL UNION ALL SELECT 0 FROM lent) GROUP BY year";
    sqlx::query(sql).bind(work).execute(conn).await?;
    Ok(())
}
