//! Forgetting: a member who leaves, and who had which book.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::access::{Action, Actor};
use crate::error::{Result, refuse};
use crate::lending::{HoldState, Loan, holds, ledger, ledger::Entry, loans, notices};
use crate::library::Library;
use crate::members::{self, Member};
use crate::operations::{audit, audit::Event, past_imports, resolve, transaction::Tx};
use crate::values::{Barcode, Day, HoldId, LoanId, Money, text};

/// Together, long enough for any search to end.
const OVERWRITE_TRIES: usize = 20;
const OVERWRITE_PAUSE: Duration = Duration::from_millis(25);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Erased {
    pub holds_cancelled: usize,
    /// False while another program is still reading the library as it was. The member is gone from the records, and
    /// goes from the file's bytes when that program has finished.
    pub finished: bool,
}

/// Leaves no trace of the person in the library's file. Their loans still count in the statistics.
pub async fn erase(library: &Library, actor: &Actor, card: &str) -> Result<Erased> {
    let mut tx = Tx::begin(library, actor, Action::EraseMember).await?;
    let member = resolve::member(&mut tx.conn, actor, card).await?;
    if member.card_key != Barcode::key_of(card) && member.name_key != members::name_key(card) {
        let message = "Erasing is for good, so give the card number or the whole name.";
        return Err(crate::error::Refusal::ambiguous("inexact_member", message, vec![member.label()]).into());
    }
    let out = loans::open_to_member(&mut tx.conn, member.id).await?.len();
    if out > 0 {
        refuse!(conflict, "has_loans", "Card {} still has {} out.", member.card, text::count(out, "loan", "loans"));
    }
    let balance = ledger::balance(&mut tx.conn, member.id).await?;
    if balance > Money::ZERO {
        refuse!(conflict, "owes_money", "Card {} owes {balance}; take the payment or waive it first.", member.card);
    }
    if balance < Money::ZERO {
        refuse!(conflict, "is_owed_money", "Card {} is owed {}; refund it first.", member.card, -balance);
    }
    let borrowed = loans::ended_of_member(&mut tx.conn, member.id).await?;
    let held = holds::ever_of_member(&mut tx.conn, member.id).await?;
    let mut holds_cancelled = 0;
    for hold in &held {
        let hold = hold.as_of(tx.today);
        holds_cancelled += usize::from(hold.is_active());
        tx.save(&if hold.is_active() { hold.ended(HoldState::Cancelled, tx.today) } else { hold }).await?;
    }
    for ward in members::wards_of(&mut tx.conn, member.id).await? {
        tx.save(&Member { guardian_id: None, ..ward }).await?;
    }
    let borrowed: Vec<LoanId> = borrowed.iter().map(|loan| loan.id).collect();
    forget(&mut tx, &borrowed, &held.iter().map(|hold| hold.id).collect::<Vec<_>>()).await?;
    notices::forget_member(&mut tx.conn, member.id).await?;
    ledger::forget_member(&mut tx.conn, member.id).await?;
    holds::forget_member(&mut tx.conn, member.id).await?;
    loans::forget_member(&mut tx.conn, member.id).await?;
    audit::forget_member(&mut tx.conn, member.id).await?;
    tx.remove(&member).await?;
    members::scrub_indexes(&mut tx.conn).await?;
    tx.record(Event::plain("Erased a member"));
    tx.commit().await?;
    for _ in 0..OVERWRITE_TRIES {
        if library.is_dry_run() || library.overwrite_deleted().await? {
            return Ok(Erased { holds_cancelled, finished: true });
        }
        tokio::time::sleep(OVERWRITE_PAUSE).await;
    }
    Ok(Erased { holds_cancelled, finished: false })
}

/// For a loan that is about to be deleted, and so will never be anonymised.
pub(crate) async fn forget_loan(tx: &mut Tx, loan: &Loan) -> Result<()> {
    for entry in ledger::of_loan(&mut tx.conn, loan.id).await? {
        tx.save(&Entry { loan_id: None, ..entry }).await?;
    }
    if loan.member_id.is_some() {
        forget(tx, &[loan.id], &[]).await?;
    }
    Ok(())
}

/// Forgets the members of loans and holds that ended by `day`, unless they owe money or asked to keep their history.
pub(crate) async fn anonymise(tx: &mut Tx, day: Day) -> Result<usize> {
    let spared = [ledger::debtors(&mut tx.conn).await?, members::keeping_history(&mut tx.conn).await?].concat();
    let loans = loans::anonymise_returned(&mut tx.conn, day, &spared).await?;
    // An expiry counts from the day that it was recorded, so that one made by a wrong clock can still be taken back.
    let lately_expired = audit::holds_lapsed_after(&mut tx.conn, day).await?;
    let holds = holds::anonymise_ended(&mut tx.conn, day, &spared, &lately_expired).await?;
    forget(tx, &loans, &holds).await?;
    let (ownerless_loans, ownerless_holds) = audit::ownerless(&mut tx.conn, day).await?;
    forget(tx, &ownerless_loans, &ownerless_holds).await?;
    audit::expire_changes(&mut tx.conn, tx.today).await?;
    Ok(loans.len())
}

async fn forget(tx: &mut Tx, loans: &[LoanId], holds: &[HoldId]) -> Result<()> {
    ledger::forget_loans(&mut tx.conn, loans).await?;
    notices::forget(&mut tx.conn, loans, holds).await?;
    let deleted = audit::delete_events(&mut tx.conn, loans, holds).await?;
    past_imports::note_use(&mut tx.conn, &deleted).await
}
