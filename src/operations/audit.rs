//! The store of the audit trail: who did what, and the rows that it changed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::types::Json;

use crate::catalogue::Copy;
use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::lending::{Hold, Loan, Stock};
use crate::values::{CopyId, Day, HoldId, LoanId, MemberId, WorkId};

table! {
    /// One committed transaction.
    Action in "actions" {
        id: i64,
        /// The real time, even in a trial on another day.
        at: i64,
        day: Day,
        /// Nobody, when a member acted for themselves.
        staff: Option<String>,
        name: String,
        /// Nothing, when the action cannot be undone.
        changes: Option<Json<Vec<Change>>>,
        undone: bool,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub table: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

table! {
    /// An event that ties a member to a book names the loan or hold, and loses the member when that does.
    Event in "events" {
        id: i64,
        action_id: i64,
        text: String,
        member_id: Option<MemberId>,
        work_id: Option<WorkId>,
        copy_id: Option<CopyId>,
        loan_id: Option<LoanId>,
        hold_id: Option<HoldId>,
    }
}

impl Event {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn of_member(text: impl Into<String>, member: MemberId) -> Self {
        Self { member_id: Some(member), ..Self::plain(text) }
    }

    pub fn of_work(text: impl Into<String>, work: WorkId) -> Self {
        Self { work_id: Some(work), ..Self::plain(text) }
    }

    pub fn of_copy(text: impl Into<String>, stock: &Stock, copy: &Copy) -> Self {
        Self { copy_id: Some(copy.id), ..Self::of_work(text, stock.work()) }
    }

    pub fn of_loan(text: impl Into<String>, stock: &Stock, loan: &Loan) -> Self {
        let event = Self::of_work(text, stock.work());
        Self { member_id: loan.member_id, copy_id: Some(loan.copy_id), loan_id: Some(loan.id), ..event }
    }

    pub fn of_hold(text: impl Into<String>, hold: &Hold) -> Self {
        let event = Self::of_work(text, hold.work_id);
        Self { member_id: hold.member_id, copy_id: hold.copy_id, hold_id: Some(hold.id), ..event }
    }
}

pub async fn events_of(conn: &mut Conn, action: i64) -> Result<Vec<Event>> {
    select!(conn, "SELECT * FROM events WHERE action_id = ? ORDER BY id", action)
}

pub async fn anonymise(conn: &mut Conn, loans: &[LoanId], holds: &[HoldId], undoable_since: Day) -> Result<()> {
    let sql = "UPDATE events INDEXED BY events_by_member SET member_id = NULL WHERE member_id IS NOT NULL \
               AND (loan_id IN (SELECT value FROM json_each(?)) OR hold_id IN (SELECT value FROM json_each(?))) \
               RETURNING action_id";
    let (loans, holds) = (db::json(loans.iter().map(|id| id.0)), db::json(holds.iter().map(|id| id.0)));
    let actions: Vec<i64> = sqlx::query_scalar(sql).bind(loans).bind(holds).fetch_all(&mut *conn).await?;
    // The rows kept for undo name members too.
    let sql = "UPDATE actions SET changes = NULL WHERE changes IS NOT NULL \
               AND (day < ? OR id IN (SELECT value FROM json_each(?)))";
    sqlx::query(sql).bind(undoable_since).bind(db::json(actions)).execute(conn).await?;
    Ok(())
}

/// The loan or hold that would have been anonymised later no longer exists, so the events forget at once.
pub async fn mark_undone(conn: &mut Conn, action: Action) -> Result<()> {
    sqlx::query("UPDATE events SET member_id = NULL WHERE action_id = ?").bind(action.id).execute(&mut *conn).await?;
    db::update(conn, &Action { undone: true, changes: None, ..action }).await
}

pub async fn forget_member(conn: &mut Conn, member: MemberId) -> Result<()> {
    sqlx::query("UPDATE events SET member_id = NULL WHERE member_id = ?").bind(member).execute(&mut *conn).await?;
    let sql = "UPDATE actions SET changes = NULL WHERE changes IS NOT NULL AND instr(changes, ?)";
    sqlx::query(sql).bind(format!("\"{member}\"")).execute(conn).await?;
    Ok(())
}
