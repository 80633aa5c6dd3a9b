//! A loan, from checkout to its end.

use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::Terms;
use crate::calendar::Calendar;
use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::values::{CopyId, Day, LoanId, MemberId, Money, word_enum};

table! {
    /// A loan keeps the terms that it began with.
    Loan in "loans" {
        id: LoanId,
        copy_id: CopyId,
        /// Unknown for some carried-over loans, and forgotten some time after the return.
        member_id: Option<MemberId>,
        lent_on: Option<Day>,
        due_on: Option<Day>,
        /// The day that the return counts from, which the book drop may put before the scan.
        ended_on: Option<Day>,
        outcome: Option<Outcome>,
        renewals: Json<Vec<Renewal>>,
        loan_days: i64,
        renewals_allowed: i64,
        fine_per_day: Money,
        grace_days: i64,
        fine_cap: Option<Money>,
        /// It came from a file, so it teaches the forecast nothing.
        carried_over: bool,
        /// Set at the return: since when someone had been waiting for the copy. The forecast learns from it.
        wanted_since: Option<Day>,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Renewal {
    pub on: Day,
    pub was_due: Option<Day>,
}

word_enum! {
    Outcome {
        Returned = "returned",
        Lost = "lost",
        ClaimedReturned = "claimed_returned",
        /// It was lost or claimed returned, and then the copy turned up.
        Found = "found",
    }
}

impl Loan {
    pub fn on_terms(copy_id: CopyId, terms: Terms) -> Self {
        Self {
            copy_id,
            loan_days: terms.loan_days,
            renewals_allowed: terms.renewals,
            fine_per_day: terms.fine_per_day,
            grace_days: terms.grace_days,
            fine_cap: terms.fine_cap,
            ..Self::default()
        }
    }

    /// A loan from a file. One that lacks a borrower or a date is never fined.
    pub fn from_file(
        copy: CopyId,
        terms: Terms,
        member_id: Option<MemberId>,
        lent_on: Option<Day>,
        due_on: Option<Day>,
    ) -> Self {
        let complete = member_id.is_some() && lent_on.is_some() && due_on.is_some();
        let terms = Terms { fine_per_day: if complete { terms.fine_per_day } else { Money::ZERO }, ..terms };
        Self { member_id, lent_on, due_on, carried_over: true, ..Self::on_terms(copy, terms) }
    }

    pub fn is_overdue(&self, today: Day) -> bool {
        self.ended_on.is_none() && self.due_on.is_some_and(|due| due < today)
    }

    pub fn renewals_left(&self) -> i64 {
        (self.renewals_allowed - self.renewals.len() as i64).max(0)
    }

    pub fn renewed(&self, today: Day, calendar: &Calendar) -> Self {
        let mut loan = self.clone();
        loan.renewals.push(Renewal { on: today, was_due: self.due_on });
        loan.due_on = Some(calendar.open_from(self.due_on.map_or(today, |due| due.max(today)) + self.loan_days));
        loan
    }

    /// The whole fine for a copy that came back on `day`. Days late before a renewal still count,
    /// and a renewal made after `day` changes nothing.
    pub fn fine_on(&self, day: Day, calendar: &Calendar, price: Option<Money>) -> Money {
        if self.fine_per_day == Money::ZERO {
            return Money::ZERO;
        }
        let spells = self.renewals.iter().map(|renewal| (renewal.was_due, renewal.on.min(day)));
        let late = spells.chain([(self.due_on, day)]).filter_map(|(due, until)| Some((due?, until)));
        let past_grace = late.filter(|&(due, until)| until - due > self.grace_days);
        // A due date that staff moved back must not have the same days counted again.
        let (days, _) = past_grace.fold((0, Day::FIRST), |(days, counted), (due, until)| {
            (days + calendar.open_days_after(due.max(counted), until.max(counted)), until.max(counted))
        });
        let caps = self.fine_cap.into_iter().chain(price.filter(|&price| price > Money::ZERO));
        caps.fold(Money(self.fine_per_day.0 * days), Money::min)
    }
}

pub async fn open_on_copies(conn: &mut Conn, copies: impl IntoIterator<Item = CopyId>) -> Result<Vec<Loan>> {
    let sql = "SELECT loans.* FROM json_each(?) CROSS JOIN loans INDEXED BY one_open_loan_per_copy \
               ON copy_id = value WHERE ended_on IS NULL";
    select!(conn, sql, db::json(copies.into_iter().map(|copy| copy.0)))
}

pub async fn open_to_member(conn: &mut Conn, member: MemberId) -> Result<Vec<Loan>> {
    select!(conn, "SELECT * FROM loans WHERE member_id = ? AND ended_on IS NULL ORDER BY due_on, id", member)
}

/// Ended loans that still carry the member's name, latest first.
pub async fn ended_of_member(conn: &mut Conn, member: MemberId) -> Result<Vec<Loan>> {
    select!(conn, "SELECT * FROM loans WHERE member_id = ? AND ended_on IS NOT NULL ORDER BY ended_on DESC", member)
}

pub async fn open_due_between(conn: &mut Conn, first: Day, last: Day) -> Result<Vec<Loan>> {
    select!(
        conn,
        "SELECT * FROM loans WHERE ended_on IS NULL AND due_on BETWEEN ? AND ? ORDER BY due_on, id",
        first,
        last
    )
}

pub async fn ever_on_copy(conn: &mut Conn, copy: CopyId) -> Result<Vec<Loan>> {
    select!(conn, "SELECT * FROM loans WHERE copy_id = ?", copy)
}

pub async fn copies_ever_lent(conn: &mut Conn, copies: impl IntoIterator<Item = CopyId>) -> Result<Vec<CopyId>> {
    let sql = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM loans WHERE copy_id = value)";
    Ok(sqlx::query_scalar(sql).bind(db::json(copies.into_iter().map(|copy| copy.0))).fetch_all(conn).await?)
}

pub async fn carried_over_on_copies(conn: &mut Conn, copies: impl IntoIterator<Item = CopyId>) -> Result<Vec<Loan>> {
    let sql = "SELECT loans.* FROM json_each(?) CROSS JOIN loans ON copy_id = value WHERE carried_over";
    select!(conn, sql, db::json(copies.into_iter().map(|copy| copy.0)))
}

pub async fn last_on_copy(conn: &mut Conn, copy: CopyId) -> Result<Option<Loan>> {
    Ok(select!(conn, "SELECT * FROM loans WHERE copy_id = ? ORDER BY id DESC LIMIT 1", copy)?.pop())
}

/// Takes the borrower off loans that came back by `day`, except those of `spared` members.
pub async fn anonymise_returned(conn: &mut Conn, day: Day, spared: &[MemberId]) -> Result<Vec<LoanId>> {
    let sql = "UPDATE loans INDEXED BY loans_by_member SET member_id = NULL \
               WHERE member_id IS NOT NULL AND ended_on <= ? AND outcome IN ('returned', 'found') \
               AND member_id NOT IN (SELECT value FROM json_each(?)) RETURNING id";
    Ok(sqlx::query_scalar(sql).bind(day).bind(db::json(spared.iter().map(|id| id.0))).fetch_all(conn).await?)
}

pub async fn forget_member(conn: &mut Conn, member: MemberId) -> Result<()> {
    sqlx::query("UPDATE loans SET member_id = NULL WHERE member_id = ?").bind(member).execute(conn).await?;
    Ok(())
}
