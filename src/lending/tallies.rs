//! Running counts of loans. Triggers on `loans` keep them; see the migration.
//!
//! A work's counts include the loans of editions that were removed, so they are moved and never counted afresh.

use serde::{Deserialize, Serialize};

use crate::db::{Conn, select};
use crate::error::Result;
use crate::values::{TitleId, WorkId};

/// Counts that pass from one work to another.
#[derive(Debug, Serialize, Deserialize)]
pub struct TallyMove {
    from: WorkId,
    to: WorkId,
    /// Year 0 is all time.
    loans_by_year: Vec<(i64, i64)>,
}

impl TallyMove {
    pub const TABLE: &str = "work_tallies";

    /// The loans of one edition.
    pub async fn of_title(conn: &mut Conn, title: TitleId, from: WorkId, to: WorkId) -> Result<Self> {
        let sql = "WITH lent AS (SELECT CAST(substr(lent_on, 1, 4) AS INTEGER) AS year \
                   FROM copies JOIN loans ON copy_id = copies.id WHERE title_id = ?) SELECT year, count(*) \
                   FROM (SELECT year FROM lent WHERE year IS NOT NULL UNION ALL SELECT 0 FROM lent) GROUP BY year";
        Ok(Self { from, to, loans_by_year: select!(conn, sql, title)? })
    }

    /// All that a work still counts.
    pub async fn of_work(conn: &mut Conn, from: WorkId, to: WorkId) -> Result<Self> {
        let sql = "SELECT year, loans FROM work_tallies WHERE work_id = ? AND loans != 0";
        Ok(Self { from, to, loans_by_year: select!(conn, sql, from)? })
    }

    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

    pub async fn apply(&self, conn: &mut Conn) -> Result<()> {
        let sql = "INSERT INTO work_tallies (work_id, year, loans) VALUES (?1, ?3, -?4), (?2, ?3, ?4) \
                   ON CONFLICT DO UPDATE SET loans = loans + excluded.loans";
        for (year, loans) in &self.loans_by_year {
            sqlx::query(sql).bind(self.from).bind(self.to).bind(year).bind(loans).execute(&mut *conn).await?;
        }
        Ok(())
    }
}
