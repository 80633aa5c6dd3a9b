//! What members owe. Entries are only ever added: a correction is another entry.

use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::values::{Day, LoanId, MemberId, Money, word_enum};

table! {
    /// A positive amount is owed by the member.
    Entry in "ledger" {
        id: i64,
        member_id: Option<MemberId>,
        loan_id: Option<LoanId>,
        kind: EntryKind,
        amount: Money,
        day: Day,
        note: Option<String>,
    }
}

word_enum! {
    #[derive(Default)]
    EntryKind {
        #[default]
        Fine = "fine",
        Lost = "lost",
        Charge = "charge",
        Payment = "payment",
        Waiver = "waiver",
        Refund = "refund",
    }
}

pub async fn of_member(conn: &mut Conn, member: MemberId) -> Result<Vec<Entry>> {
    select!(conn, "SELECT * FROM ledger WHERE member_id = ? ORDER BY id", member)
}

pub async fn balance(conn: &mut Conn, member: MemberId) -> Result<Money> {
    let sql = "SELECT coalesce(sum(amount), 0) FROM ledger WHERE member_id = ?";
    Ok(sqlx::query_scalar(sql).bind(member).fetch_one(conn).await?)
}

/// The entry that brings a loan's charges of one kind to `total`, given all of the member's entries.
pub fn adjustment(entries: &[Entry], loan: LoanId, kind: EntryKind, total: Money) -> Money {
    let is_charge = |entry: &Entry| entry.loan_id == Some(loan) && entry.kind == kind;
    let change = total - entries.iter().filter(|entry| is_charge(entry)).map(|entry| entry.amount).sum();
    // Taking back a charge that was waived must not leave the member in credit for money never paid.
    let since_charge = entries.iter().skip_while(|entry| !is_charge(entry));
    let paid: Money = since_charge.filter(|entry| entry.kind == EntryKind::Payment).map(|entry| -entry.amount).sum();
    let owed = entries.iter().map(|entry| entry.amount).sum::<Money>().max(Money::ZERO);
    change.max(-owed - paid)
}

pub async fn debtors(conn: &mut Conn) -> Result<Vec<MemberId>> {
    let sql = "SELECT member_id FROM ledger WHERE member_id IS NOT NULL GROUP BY member_id HAVING sum(amount) > 0";
    Ok(sqlx::query_scalar(sql).fetch_all(conn).await?)
}

/// An entry would otherwise still tie its member to the book.
pub async fn forget_loans(conn: &mut Conn, loans: &[LoanId]) -> Result<()> {
    let sql = "UPDATE ledger SET loan_id = NULL WHERE loan_id IN (SELECT value FROM json_each(?))";
    sqlx::query(sql).bind(db::json(loans.iter().map(|id| id.0))).execute(conn).await?;
    Ok(())
}

pub async fn forget_member(conn: &mut Conn, member: MemberId) -> Result<()> {
    let sql = "UPDATE ledger SET member_id = NULL, loan_id = NULL, note = NULL WHERE member_id = ?";
    sqlx::query(sql).bind(member).execute(conn).await?;
    Ok(())
}
