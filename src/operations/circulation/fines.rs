//! A member's ledger: seeing it, and adding payments, waivers, refunds and charges to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor};
use crate::db::{Conn, select};
use crate::error::{Result, refuse};
use crate::lending::ledger::{self, Entry, EntryKind};
use crate::library::Library;
use crate::members::Member;
use crate::operations::{audit::Event, edited_fields, resolve, transaction::Tx};
use crate::values::{Barcode, Day, Money};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Post {
    /// A card number, or a name that only one member has
    pub card: String,
    /// Such as 3.50; by default, the whole balance
    pub amount: Option<Money>,
    /// What it is for
    #[arg(long)]
    pub note: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Statement {
    pub card: Barcode,
    pub name: String,
    pub entries: Vec<Line>,
    pub balance: Money,
}

#[derive(Debug, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Line {
    pub day: Day,
    pub kind: EntryKind,
    pub amount: Money,
    pub title: Option<String>,
    pub note: Option<String>,
}

pub async fn statement(library: &Library, actor: &Actor, card: &str) -> Result<Statement> {
    actor.require(Action::ShowMember)?;
    let mut conn = library.read().await?;
    let member = resolve::member(&mut conn, actor, card).await?;
    statement_of(&mut conn, member).await
}

/// Adds a payment, a waiver, a refund or a charge. None of the first three can go past the balance.
pub async fn post(library: &Library, actor: &Actor, kind: EntryKind, request: Post) -> Result<Statement> {
    let mut tx = Tx::begin(library, actor, action(kind)).await?;
    let member = resolve::member(&mut tx.conn, actor, &request.card).await?;
    let balance = ledger::balance(&mut tx.conn, member.id).await?;
    let (most, sign, state) = match kind {
        EntryKind::Payment | EntryKind::Waiver => (Some(balance), -1, "owes"),
        EntryKind::Refund => (Some(-balance), 1, "is owed"),
        _ => (None, 1, ""),
    };
    let amount = edited_fields::amount("amount", request.amount)?.or(most).unwrap_or_default();
    match most {
        Some(most) if most <= Money::ZERO => refuse!(conflict, "nothing_owed", "Card {} {state} nothing.", member.card),
        Some(most) if amount > most => refuse!(invalid, "more_than_owed", "Card {} {state} only {most}.", member.card),
        _ if amount <= Money::ZERO => refuse!(invalid, "invalid_amount", "Give an amount above nothing, such as 3.50."),
        _ => {}
    }
    let note = edited_fields::optional("note", request.note.as_deref().unwrap_or_default())?;
    let member_id = Some(member.id);
    let day = tx.today;
    tx.add(Entry { member_id, kind, amount: Money(sign * amount.0), day, note, ..Entry::default() }).await?;
    tx.record(Event::of_member(format!("Recorded a {kind} of {amount}"), member.id));
    let statement = statement_of(&mut tx.conn, member).await?;
    tx.commit().await?;
    Ok(statement)
}

pub fn action(kind: EntryKind) -> Action {
    match kind {
        EntryKind::Payment => Action::TakePayment,
        EntryKind::Waiver => Action::Waive,
        EntryKind::Refund => Action::Refund,
        EntryKind::Charge | EntryKind::Fine | EntryKind::Lost => Action::Charge,
    }
}

async fn statement_of(conn: &mut Conn, member: Member) -> Result<Statement> {
    let sql = "SELECT day, kind, amount, title, ledger.note FROM ledger LEFT JOIN loans ON loans.id = loan_id \
               LEFT JOIN copies ON copies.id = copy_id LEFT JOIN titles ON titles.id = title_id \
               WHERE ledger.member_id = ? ORDER BY ledger.id";
    let entries: Vec<Line> = select!(conn, sql, member.id)?;
    let balance = entries.iter().map(|line| line.amount).sum();
    Ok(Statement { card: member.card, name: member.name, entries, balance })
}
