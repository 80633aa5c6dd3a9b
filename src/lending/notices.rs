//! The outbox. A notice holds no text: it is worded when it goes out, from the facts as they are then.

use super::Loan;
use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::library::Settings;
use crate::values::{Day, HoldId, LoanId, MemberId, word_enum};

/// After this many reminders of one overdue loan, it is a matter for a person.
const OVERDUE_NOTICES: usize = 3;

table! {
    Notice in "notices" {
        id: i64,
        member_id: MemberId,
        kind: NoticeKind,
        loan_id: Option<LoanId>,
        hold_id: Option<HoldId>,
        queued_on: Day,
        /// The due date or the pickup deadline that it is about.
        deadline: Day,
        /// When a run of `daily` took it to send, so that a second run leaves it alone.
        claimed_at: Option<i64>,
        delivery: Option<Delivery>,
        delivered_on: Option<Day>,
    }
}

word_enum! {
    #[derive(Default)]
    NoticeKind {
        #[default]
        HoldReady = "hold_ready",
        Overdue = "overdue",
        DueSoon = "due_soon",
    }
}

word_enum! {
    Delivery {
        Mailed = "mailed",
        Printed = "printed",
        /// What it was about had been dealt with before it could go.
        Dropped = "dropped",
    }
}

/// The notice that a loan calls for today, given those already queued for it.
pub fn called_for(loan: &Loan, earlier: &[&Notice], settings: &Settings, today: Day) -> Option<Notice> {
    let member_id = loan.member_id?;
    let due = loan.due_on?;
    let kind = if due < today { NoticeKind::Overdue } else { NoticeKind::DueSoon };
    let same: Vec<&&Notice> = earlier.iter().filter(|notice| notice.kind == kind && notice.deadline == due).collect();
    let wanted = match same.last() {
        None => kind == NoticeKind::Overdue || (loan.lent_on != Some(today) && settings.due_soon_days > 0),
        Some(last) => {
            kind == NoticeKind::Overdue
                && same.len() < OVERDUE_NOTICES
                && last.delivered_on.is_some_and(|day| today - day >= settings.overdue_notice_days)
        }
    };
    wanted.then(|| Notice {
        member_id,
        kind,
        loan_id: Some(loan.id),
        queued_on: today,
        deadline: due,
        ..Notice::default()
    })
}

pub async fn about_loans(conn: &mut Conn, loans: &[LoanId]) -> Result<Vec<Notice>> {
    let sql = "SELECT notices.* FROM json_each(?) CROSS JOIN notices ON loan_id = value";
    select!(conn, sql, db::json(loans.iter().map(|id| id.0)))
}

pub async fn undelivered(conn: &mut Conn) -> Result<Vec<Notice>> {
    select!(conn, "SELECT * FROM notices WHERE delivery IS NULL ORDER BY member_id, kind, id")
}

pub async fn printed_on(conn: &mut Conn, day: Day) -> Result<Vec<Notice>> {
    select!(
        conn,
        "SELECT * FROM notices WHERE delivery = 'printed' AND delivered_on = ? ORDER BY member_id, kind, id",
        day
    )
}

/// Sets how far some notices have got.
pub async fn mark(
    conn: &mut Conn,
    ids: &[i64],
    claimed_at: Option<i64>,
    delivered: Option<(Delivery, Day)>,
) -> Result<()> {
    let sql = "UPDATE notices SET claimed_at = ?, delivery = ?, delivered_on = ? WHERE id IN (SELECT value FROM json_each(?))";
    let (delivery, day) = delivered.unzip();
    sqlx::query(sql)
        .bind(claimed_at)
        .bind(delivery)
        .bind(day)
        .bind(db::json(ids.iter().copied()))
        .execute(conn)
        .await?;
    Ok(())
}

/// Takes back what a run of `daily` recorded on a day that has not come, which would silence the real notices.
pub async fn rewind_to(conn: &mut Conn, today: Day) -> Result<()> {
    let sql = "DELETE FROM notices WHERE queued_on > ?1 AND loan_id IS NOT NULL; \
               UPDATE notices SET delivery = NULL, delivered_on = NULL WHERE delivered_on > ?1 AND delivery = 'dropped'; \
               UPDATE notices SET delivered_on = ?1 WHERE delivered_on > ?1";
    sqlx::query(sql).bind(today).execute(conn).await?;
    Ok(())
}

pub async fn forget(conn: &mut Conn, loans: &[LoanId], holds: &[HoldId]) -> Result<()> {
    let sql = "DELETE FROM notices WHERE loan_id IN (SELECT value FROM json_each(?)) \
               OR hold_id IN (SELECT value FROM json_each(?))";
    let (loans, holds) = (db::json(loans.iter().map(|id| id.0)), db::json(holds.iter().map(|id| id.0)));
    sqlx::query(sql).bind(loans).bind(holds).execute(conn).await?;
    Ok(())
}

pub async fn forget_member(conn: &mut Conn, member: MemberId) -> Result<()> {
    sqlx::query("DELETE FROM notices WHERE member_id = ?").bind(member).execute(conn).await?;
    Ok(())
}
