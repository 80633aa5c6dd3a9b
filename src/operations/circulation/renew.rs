//! Renewing loans. Named copies are renewed all or none; of a member's loans, as many as can be.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{loans as loan_views, loans::Loans, loans::NotRenewed, steps};
use crate::access::{Action, Actor};
use crate::catalogue::Copy;
use crate::db;
use crate::error::{Error, Reason, Refusal, Result, refuse};
use crate::lending::{Loan, Stock, ledger::EntryKind, loans, rules};
use crate::library::Library;
use crate::members::Member;
use crate::operations::{audit::Event, house_rules::HouseRules, resolve, transaction::Tx};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Renew {
    /// A barcode; or an ISBN, id or title, if it doesn't matter which copy
    #[arg(value_name = "COPY", required_unless_present = "member")]
    #[serde(default, rename = "barcodes")]
    pub copies: Vec<String>,
    /// Whose loans; with no COPY, all of them
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
    /// Go ahead in spite of the refusal with this code
    #[arg(long = "override", value_name = "CODE", value_delimiter = ',')]
    #[serde(default)]
    pub overrides: Vec<String>,
}

pub async fn renew(library: &Library, actor: &Actor, request: Renew) -> Result<Loans> {
    if !request.overrides.is_empty() {
        actor.require(Action::Override)?;
    }
    let mut tx = Tx::begin(library, actor, Action::Renew).await?;
    let house = HouseRules::load(&mut tx.conn).await?;
    let member = resolve::member_if_any(&mut tx.conn, actor, request.member.as_deref()).await?;
    let mut wanted = request.copies.clone();
    if let (Some(member), true) = (&member, wanted.is_empty()) {
        let out = loans::open_to_member(&mut tx.conn, member.id).await?;
        wanted = loan_views::views(&mut tx.conn, &out, tx.today).await?.iter().map(|l| l.barcode.to_string()).collect();
        if wanted.is_empty() {
            refuse!(conflict, "no_loans", "Card {} has nothing on loan.", member.card);
        }
    }
    crate::operations::edited_fields::copies(&wanted)?;
    let mut renewed = Vec::new();
    let mut not_renewed = Vec::new();
    let mut all_reasons = Vec::new();
    for typed in &wanted {
        let book = tx.book(typed).await?;
        let stock = &book.stock;
        let copy = book.copy_on_loan(member.as_ref())?;
        if book.copy.is_some() && renewed.iter().any(|loan: &Loan| loan.copy_id == copy.id) {
            continue;
        }
        match renew_one(&mut tx, &house, actor, stock, &copy, &request.overrides).await {
            Ok(loan) => renewed.extend(loan),
            Err(Error::Refused(refusal)) if !refusal.reasons.is_empty() => {
                all_reasons.extend(refusal.reasons.clone());
                let title = stock.title_of(&copy).title.clone();
                not_renewed.push(NotRenewed { barcode: copy.barcode, title, reasons: refusal.reasons });
            }
            Err(error) => return Err(error),
        }
    }
    crate::values::text::dedup(&mut all_reasons);
    if let Some(refusal) =
        Refusal::for_reasons(all_reasons).filter(|_| renewed.is_empty() || !request.copies.is_empty())
    {
        return Err(refusal.into());
    }
    let loans = loan_views::views(&mut tx.conn, &renewed, tx.today).await?;
    tx.commit().await?;
    Ok(Loans { loans, not_renewed, ..Loans::default() })
}

async fn renew_one(
    tx: &mut Tx,
    house: &HouseRules,
    actor: &Actor,
    stock: &Stock,
    copy: &Copy,
    overrides: &[String],
) -> Result<Option<Loan>> {
    let Some(loan) = stock.loan_on(copy) else { return Ok(None) };
    let mut reasons: Vec<Reason> = match loan.member_id {
        Some(id) => db::require::<Member>(&mut tx.conn, id).await?.card_problems(tx.today),
        None => Vec::new(),
    };
    let window = (!actor.is_staff()).then_some(house.settings.self_renewal_days);
    reasons.extend(rules::against_renewal(loan, stock, copy, window, tx.today));
    let overridden = rules::unless_overridden(reasons, overrides)?;
    let renewed = loan.renewed(tx.today, &house.calendar);
    tx.save(&renewed).await?;
    let until = renewed.due_on.unwrap_or(tx.today).without_weekday();
    let event = Event::of_loan(format!("Renewed {} until {until}", rules::copy_name(stock, copy)), stock, loan);
    tx.record(event.clone());
    steps::record_overrides(tx, &overridden, &event);
    steps::charge(tx, stock, loan, EntryKind::Fine, renewed.fine_on(tx.today, &house.calendar, copy.price)).await?;
    Ok(Some(renewed))
}
