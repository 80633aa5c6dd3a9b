//! The store of the audit trail: who did what, and the rows that it changed.

use futures_util::{TryStreamExt, stream::BoxStream};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{AssertSqlSafe, types::Json};

use crate::access::{Action, Actor, Undo};
use crate::catalogue::Copy;
use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::lending::{Hold, Loan, Stock};
use crate::values::{CopyId, Day, HoldId, LoanId, MemberId, WorkId};

/// How long an action's rows are kept for `undo`.
pub const UNDO_DAYS: i64 = 7;
const UNDID: &str = "Undid: ";

table! {
    /// One committed transaction.
    LoggedAction in "actions" {
        id: i64,
        /// The real time, even in a trial on another day.
        at: i64,
        day: Day,
        /// Nobody, when a member acted for themselves.
        staff: Option<String>,
        name: Action,
        /// Nothing, when the action cannot be undone.
        changes: Option<Json<Vec<Change>>>,
        undone: bool,
        staff_id: Option<i64>,
        by_token: bool,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub table: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

table! {
    /// An event that ties a member to a book names the loan or hold, and is deleted when that loses its member.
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

impl Change {
    pub fn row_id(&self) -> Option<i64> {
        let id = &self.before.as_ref().or(self.after.as_ref())?["id"];
        id.as_i64().or_else(|| id.as_str()?.rsplit(':').next()?.parse().ok())
    }
}

impl Event {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The line that says that this one was undone.
    pub fn undoing(&self) -> Self {
        Self { work_id: self.work_id, copy_id: self.copy_id, ..Self::plain(format!("{UNDID}{}", self.text)) }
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

/// The actor's last action that still stands, housekeeping aside.
pub async fn last_of(conn: &mut Conn, actor: &Actor) -> Result<Option<i64>> {
    let name = actor.staff().map(|staff| staff.name.as_str());
    let sql = "SELECT id, name, staff_id FROM actions WHERE staff = ? AND NOT undone ORDER BY id DESC";
    let mut latest = sqlx::query_as::<_, (i64, Action, Option<i64>)>(sql).bind(name).fetch(conn);
    while let Some((id, action, staff_id)) = latest.try_next().await? {
        if action.undo() != Undo::PassesOver && actor.is_logged_as(name, staff_id) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

pub async fn events_of(conn: &mut Conn, action: i64) -> Result<Vec<Event>> {
    select!(conn, "SELECT * FROM events WHERE action_id = ? ORDER BY id", action)
}

/// The events of loans, holds and payments that still stand.
pub fn dealings(conn: &mut Conn) -> BoxStream<'_, sqlx::Result<Event>> {
    let sql = "SELECT events.* FROM events JOIN actions ON actions.id = action_id \
               WHERE NOT undone AND (loan_id IS NOT NULL OR hold_id IS NOT NULL OR name IN (SELECT value FROM json_each(?)))";
    sqlx::query_as(sql).bind(db::json(Action::OF_THE_LEDGER.map(Action::word))).fetch(conn)
}

/// The loans and holds that were logged by `day`, and that have no member left to lose: they never had one, lost them
/// earlier, or were undone.
pub async fn ownerless(conn: &mut Conn, day: Day) -> Result<(Vec<LoanId>, Vec<HoldId>)> {
    let sql = |table: &str, key: &str| {
        AssertSqlSafe(format!(
            "SELECT DISTINCT {key} FROM events JOIN actions ON actions.id = action_id \
             WHERE {key} > 0 AND member_id IS NULL AND day <= ?1 AND NOT EXISTS (SELECT 1 FROM {table} AS own \
             WHERE own.id = {key} AND (own.member_id IS NOT NULL OR coalesce(ended_on > ?1, true)))"
        ))
    };
    let loans = sqlx::query_scalar(sql("loans", "loan_id")).bind(day).fetch_all(&mut *conn).await?;
    Ok((loans, sqlx::query_scalar(sql("holds", "hold_id")).bind(day).fetch_all(conn).await?))
}

/// Deletes the events of these loans and holds, and gives those that still stood. Even without the member, a return
/// on the day of their fine would name the reader. So would the line of the same action that restocks a lost copy,
/// and one that repeats either as undone.
pub async fn delete_events(conn: &mut Conn, loans: &[LoanId], holds: &[HoldId]) -> Result<Vec<Event>> {
    let sql = "WITH own AS (SELECT events.* FROM json_each(?1) CROSS JOIN events ON loan_id = value \
               UNION ALL SELECT events.* FROM json_each(?2) CROSS JOIN events ON hold_id = value), \
               telling AS (SELECT * FROM own UNION SELECT beside.* FROM own CROSS JOIN events AS beside \
               ON beside.action_id = own.action_id AND beside.copy_id = own.copy_id \
               WHERE own.loan_id IS NOT NULL AND beside.loan_id IS NULL AND beside.hold_id IS NULL) \
               DELETE FROM events WHERE id IN (SELECT id FROM telling UNION SELECT undoing.id \
               FROM telling CROSS JOIN actions ON actions.id = telling.action_id AND undone CROSS JOIN events AS undoing \
               ON undoing.work_id = telling.work_id AND undoing.copy_id IS telling.copy_id \
               AND undoing.id > telling.id AND undoing.text = ?3 || telling.text) RETURNING *";
    let (loans, holds) = (db::json(loans.iter().map(|id| id.0)), db::json(holds.iter().map(|id| id.0)));
    let mut deleted: Vec<Event> = select!(conn, sql, loans, holds, UNDID)?;
    // The rows kept for undo name members too.
    let sql =
        "UPDATE actions SET changes = NULL WHERE id IN (SELECT value FROM json_each(?)) AND NOT undone RETURNING id";
    let standing = sqlx::query_scalar(sql).bind(db::json(deleted.iter().map(|event| event.action_id)));
    let standing: foldhash::HashSet<i64> = standing.fetch_all(conn).await?.into_iter().collect();
    deleted.retain(|event| standing.contains(&event.action_id) && !event.text.starts_with(UNDID));
    Ok(deleted)
}

/// Drops the rows of actions that are too old to undo.
pub async fn expire_changes(conn: &mut Conn, today: Day) -> Result<()> {
    let sql = "UPDATE actions SET changes = NULL WHERE changes IS NOT NULL AND day < ?";
    sqlx::query(sql).bind(today - UNDO_DAYS).execute(conn).await?;
    Ok(())
}

/// The day of the last action but `daily`.
pub async fn last_business(conn: &mut Conn) -> Result<Option<Day>> {
    let sql = "SELECT day FROM actions WHERE name != ? ORDER BY id DESC LIMIT 1";
    Ok(sqlx::query_scalar(sql).bind(Action::Daily).fetch_optional(conn).await?)
}

/// The day of an action after which the real clock went on by more than `days` before the next.
pub async fn before_gap(conn: &mut Conn, days: i64) -> Result<Option<Day>> {
    let sql =
        "SELECT day FROM (SELECT day, lead(at) OVER (ORDER BY id) - at AS gap FROM actions) WHERE gap > ? * 86400";
    Ok(sqlx::query_scalar(sql).bind(days).fetch_optional(conn).await?)
}

/// The holds that `daily` has changed since `day`.
pub async fn holds_lapsed_after(conn: &mut Conn, day: Day) -> Result<Vec<HoldId>> {
    let sql = "SELECT hold_id FROM events CROSS JOIN actions ON actions.id = action_id WHERE hold_id > 0 AND day > ? AND name = ?";
    Ok(sqlx::query_scalar(sql).bind(day).bind(Action::Daily).fetch_all(conn).await?)
}

/// The loan or hold that would have been anonymised later no longer exists, so the events forget at once.
pub async fn mark_undone(conn: &mut Conn, action: LoggedAction) -> Result<()> {
    sqlx::query("UPDATE events SET member_id = NULL WHERE action_id = ?").bind(action.id).execute(&mut *conn).await?;
    db::update(conn, &LoggedAction { undone: true, changes: None, ..action }).await
}

pub async fn forget_member(conn: &mut Conn, member: MemberId) -> Result<()> {
    sqlx::query("UPDATE events SET member_id = NULL WHERE member_id = ?").bind(member).execute(&mut *conn).await?;
    let sql = "UPDATE actions SET changes = NULL WHERE changes IS NOT NULL AND instr(changes, ?)";
    sqlx::query(sql).bind(format!("\"{member}\"")).execute(conn).await?;
    Ok(())
}
