//! What members owe. Entries are only ever added: a correction is another entry.

use std::mem::take;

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
/// What was waived is not taken back as well, which would give credit for money never paid.
pub fn adjustment(entries: &[Entry], loan: LoanId, kind: EntryKind, total: Money) -> Money {
    let charge = (Some(loan), kind);
    let charged: Money = entries.iter().filter(|entry| entry.charge() == charge).map(|entry| entry.amount).sum();
    let waived = debts(entries).into_iter().find(|debt| debt.charge == charge).map_or(0, |debt| debt.waived);
    total.max(Money(waived)) - charged
}

impl Entry {
    fn charge(&self) -> (Option<LoanId>, EntryKind) {
        (self.loan_id, self.kind)
    }
}

struct Debt {
    charge: (Option<LoanId>, EntryKind),
    open: i64,
    waived: i64,
}

/// Each charge as it stands once every payment and waiver has gone to the oldest that was open then.
fn debts(entries: &[Entry]) -> Vec<Debt> {
    let mut debts = Vec::<Debt>::new();
    let mut credit = 0;
    for entry in without_undone_settlements(entries) {
        let amount = entry.amount.0;
        let mut waiver = 0;
        match entry.kind {
            EntryKind::Waiver => waiver = -amount,
            EntryKind::Payment | EntryKind::Refund => credit -= amount,
            EntryKind::Fine | EntryKind::Lost | EntryKind::Charge => {
                let amends = entry.loan_id.is_some() || amount < 0;
                match debts.iter_mut().rfind(|debt| amends && debt.charge == entry.charge()) {
                    Some(debt) => debt.open += amount,
                    None => debts.push(Debt { charge: entry.charge(), open: amount, waived: 0 }),
                }
                // A charge that was paid and is taken back frees its payment.
                credit -= debts.iter_mut().filter(|debt| debt.open < 0).map(|debt| take(&mut debt.open)).sum::<i64>();
            }
        }
        for debt in &mut debts {
            let waived = debt.open.min(waiver);
            let paid = (debt.open - waived).min(credit.max(0));
            (debt.open, debt.waived) = (debt.open - waived - paid, debt.waived + waived);
            (waiver, credit) = (waiver - waived, credit - paid);
        }
    }
    debts
}

fn without_undone_settlements(entries: &[Entry]) -> Vec<&Entry> {
    let mut kept: Vec<&Entry> = Vec::new();
    for entry in entries {
        if matches!(entry.kind, EntryKind::Payment | EntryKind::Waiver) && entry.amount > Money::ZERO {
            let undone = kept.iter().rposition(|other| other.kind == entry.kind && other.amount == -entry.amount);
            undone.map(|at| kept.remove(at));
        } else {
            kept.push(entry);
        }
    }
    kept
}

pub async fn debtors(conn: &mut Conn) -> Result<Vec<MemberId>> {
    let sql = "SELECT member_id FROM ledger WHERE member_id IS NOT NULL GROUP BY member_id HAVING sum(amount) > 0";
    Ok(sqlx::query_scalar(sql).fetch_all(conn).await?)
}

pub async fn of_loan(conn: &mut Conn, loan: LoanId) -> Result<Vec<Entry>> {
    select!(conn, "SELECT * FROM ledger WHERE loan_id = ?", loan)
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
