//! The store of imports that can be taken back: what each added, and whether any of that has been used.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::audit::Event;
use crate::catalogue::{Copy, Title};
use crate::db::{self, Conn, Row, select, table};
use crate::error::Result;
use crate::lending::{Hold, Loan};
use crate::members::Member;
use crate::values::Day;

const WORKS: &str = "works";
const TABLES: [&str; 6] = [WORKS, Title::TABLE, Copy::TABLE, Member::TABLE, Loan::TABLE, Hold::TABLE];

table! {
    Imported in "imports" {
        id: i64,
        file: String,
        day: Day,
        added: Json<Added>,
        /// The actions that hold its edits.
        edits: Json<Vec<i64>>,
        /// Who made it, as in `actions`.
        staff: Option<String>,
        staff_id: Option<i64>,
        /// No import has been tried since.
        is_latest: bool,
        /// Set when the log lines that showed it are deleted.
        was_used: bool,
    }
}

/// An import is one transaction, so its new rows have one run of ids in each table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Added(BTreeMap<String, Range<i64>>);

impl Added {
    /// Empty runs, where the next rows will go.
    pub async fn begin(conn: &mut Conn) -> Result<Self> {
        let mut runs = BTreeMap::new();
        for table in TABLES {
            let next = db::next_id(conn, table).await?;
            runs.insert(table.to_owned(), next..next);
        }
        Ok(Self(runs))
    }

    /// The runs up to the rows that have been added since `begin`.
    pub async fn end(mut self, conn: &mut Conn) -> Result<Self> {
        for (table, run) in &mut self.0 {
            run.end = db::next_id(conn, table).await?;
        }
        Ok(self)
    }

    pub fn to(&self, table: &str) -> Range<i64> {
        self.0.get(table).cloned().unwrap_or_default()
    }

    pub fn is_involved_in(&self, event: &Event) -> bool {
        let rows = [
            (WORKS, event.work_id.map(i64::from)),
            (Copy::TABLE, event.copy_id.map(i64::from)),
            (Member::TABLE, event.member_id.map(i64::from)),
            (Loan::TABLE, event.loan_id.map(i64::from)),
            (Hold::TABLE, event.hold_id.map(i64::from)),
        ];
        rows.into_iter().any(|(table, id)| id.is_some_and(|id| self.to(table).contains(&id)))
    }
}

/// Latest first.
pub async fn all(conn: &mut Conn) -> Result<Vec<Imported>> {
    select!(conn, "SELECT * FROM imports ORDER BY id DESC")
}

/// Another import is being tried, so whatever comes of it, none of these is the last any more.
pub async fn supersede(conn: &mut Conn) -> Result<()> {
    sqlx::query("UPDATE imports SET is_latest = false WHERE is_latest").execute(conn).await?;
    Ok(())
}

/// For events of loans and holds that are being deleted.
pub async fn note_use(conn: &mut Conn, events: &[Event]) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    for import in all(conn).await? {
        if !import.was_used && events.iter().any(|event| import.added.is_involved_in(event)) {
            db::update(conn, &Imported { was_used: true, ..import }).await?;
        }
    }
    Ok(())
}
