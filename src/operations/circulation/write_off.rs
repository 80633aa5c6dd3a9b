//! Ending a loan whose copy has not come back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{loans::LoanView, loans::views, steps};
use crate::access::{Action, Actor};
use crate::catalogue::{Copy, CopyStatus};
use crate::error::{Result, refuse};
use crate::lending::{Loan, Outcome, ledger, ledger::EntryKind, loans, rules::copy_name};
use crate::library::Library;
use crate::operations::{audit::Event, resolve, transaction::Tx};
use crate::values::Money;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct WriteOff {
    /// A barcode; or an ISBN, id or title, if it doesn't matter which copy
    pub copy: String,
    /// Whose loan, when a title is out to several people
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WrittenOff {
    pub loans: Vec<LoanView>,
    pub charged: Money,
    pub balance: Money,
}

/// The borrower has lost the copy, and is charged its price if it has one.
pub async fn lost(library: &Library, actor: &Actor, request: WriteOff) -> Result<WrittenOff> {
    write_off(library, actor, request, Outcome::Lost, CopyStatus::Lost).await
}

/// The borrower says that the copy came back. Nothing is charged, and no more notices go out.
pub async fn claimed_returned(library: &Library, actor: &Actor, request: WriteOff) -> Result<WrittenOff> {
    write_off(library, actor, request, Outcome::ClaimedReturned, CopyStatus::ClaimedReturned).await
}

async fn write_off(
    library: &Library,
    actor: &Actor,
    request: WriteOff,
    outcome: Outcome,
    status: CopyStatus,
) -> Result<WrittenOff> {
    let action = if outcome == Outcome::Lost { Action::MarkLost } else { Action::MarkClaimed };
    let mut tx = Tx::begin(library, actor, action).await?;
    let member = resolve::member_if_any(&mut tx.conn, actor, request.member.as_deref()).await?;
    let book = tx.book(&request.copy).await?;
    let stock = &book.stock;
    // A claim that stays unproven can become a loss, and the other way round.
    let other_way =
        |copy: &&Copy| copy.status != status && matches!(copy.status, CopyStatus::Lost | CopyStatus::ClaimedReturned);
    let copy = match book.copy.as_ref().filter(other_way) {
        Some(copy) => copy.clone(),
        None => book.copy_on_loan(member.as_ref())?,
    };
    let Some(loan) = loans::last_on_copy(&mut tx.conn, copy.id).await? else {
        refuse!(conflict, "not_on_loan", "{} is not on loan.", copy_name(stock, &copy));
    };
    let loan = Loan { ended_on: loan.ended_on.or(Some(tx.today)), outcome: Some(outcome), ..loan };
    tx.save(&loan).await?;
    tx.save(&Copy { status, ..copy.clone() }).await?;
    tx.record(Event::of_loan(format!("Marked {} {}", copy_name(stock, &copy), status.in_words()), stock, &loan));
    let price = copy.price.filter(|_| outcome == Outcome::Lost).unwrap_or_default();
    let charged = steps::charge(&mut tx, stock, &loan, EntryKind::Lost, price).await?;
    let balance = ledger::balance(&mut tx.conn, loan.member_id.unwrap_or_default()).await?;
    let loans = views(&mut tx.conn, &[loan], tx.today).await?;
    tx.commit().await?;
    Ok(WrittenOff { loans, charged, balance })
}
