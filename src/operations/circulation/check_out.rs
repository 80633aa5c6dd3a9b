//! Lending copies to a member: all of them, or none.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{loans as loan_views, loans::Loans, steps};
use crate::access::{Action, Actor};
use crate::catalogue::{Copy, CopyStatus, Title};
use crate::db;
use crate::error::{Result, refuse};
use crate::lending::{Loan, Stock, Whereabouts, loans, policies, rules, rules::LoanLimit};
use crate::library::Library;
use crate::members::Member;
use crate::operations::{audit::Event, house_rules::HouseRules, resolve, resolve::Book, transaction::Tx};
use crate::values::Day;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct CheckOut {
    /// A card number, or a name that only one member has
    pub card: String,
    /// A barcode; or an ISBN, id or title, if it doesn't matter which copy
    #[arg(required = true, value_name = "COPY")]
    #[serde(rename = "barcodes")]
    pub copies: Vec<String>,
    /// The due date, in place of the one that the policy gives
    #[arg(long, value_name = "DATE")]
    pub due: Option<Day>,
    /// Go ahead in spite of the refusal with this code
    #[arg(long = "override", value_name = "CODE", value_delimiter = ',')]
    #[serde(default)]
    pub overrides: Vec<String>,
}

pub async fn check_out(library: &Library, actor: &Actor, request: CheckOut) -> Result<Loans> {
    if request.due.is_some() || !request.overrides.is_empty() {
        actor.require(Action::Override)?;
    }
    let mut tx = Tx::begin(library, actor, Action::CheckOut).await?;
    crate::operations::edited_fields::copies(&request.copies)?;
    let house = HouseRules::load(&mut tx.conn).await?;
    let member = resolve::member(&mut tx.conn, actor, &request.card).await?;
    if let Some(due) = request.due.filter(|&due| due < tx.today) {
        refuse!(invalid, "due_in_past", "A new loan can't be due on {}, which has passed.", due.without_weekday());
    }
    let mut warnings = request.due.map(|due| house.warnings_on(due, tx.today)).unwrap_or_default();
    let problems = house.problems(&mut tx.conn, &member, tx.today).await?;
    let mut all_reasons = problems.clone();
    let mut lent = Vec::<Loan>::new();
    for typed in &request.copies {
        let book = tx.book(typed).await?;
        let copy = choose(&book, &member)?;
        if book.copy.is_some() && lent.iter().any(|loan| loan.copy_id == copy.id) {
            continue;
        }
        let limits = limits(&mut tx, &house, &member, &book.stock, &copy).await?;
        let reasons = rules::against_checkout(&member, &limits, &book.stock, &copy);
        all_reasons.extend(reasons.clone());
        // A refused copy is passed over for now, so that the refusal can give every copy's reasons.
        let Ok(overridden) = rules::unless_overridden([problems.clone(), reasons].concat(), &request.overrides) else {
            continue;
        };
        let loan = lend(&mut tx, &house, &member, &book.stock, &copy, request.due, &mut warnings).await?;
        steps::record_overrides(&mut tx, &overridden, &Event::of_loan("", &book.stock, &loan));
        lent.push(loan);
    }
    rules::unless_overridden(all_reasons, &request.overrides)?;
    let loans = loan_views::views(&mut tx.conn, &lent, tx.today).await?;
    tx.commit().await?;
    Ok(Loans { loans, warnings, ..Loans::default() })
}

/// The copy kept for this member, else one on the shelf, else the one whose refusal says most.
fn choose(book: &Book, member: &Member) -> Result<Copy> {
    let stock = &book.stock;
    let rank = |copy: &Copy| match stock.whereabouts(copy) {
        Whereabouts::Kept(hold) if hold.member_id == Some(member.id) => 0,
        // A labelled copy would have been scanned.
        Whereabouts::Shelf if copy.is_lendable() => 1 + u8::from(copy.labelled),
        Whereabouts::ToClear(_) => 3,
        Whereabouts::OnLoan(loan) if loan.member_id == Some(member.id) => 4,
        Whereabouts::Kept(_) => 5,
        Whereabouts::OnLoan(_) => 6,
        Whereabouts::Shelf => 7,
        Whereabouts::OutOfStock => 8,
    };
    let mut copies = book.copies();
    let best = copies.iter().map(|copy| rank(copy)).min();
    copies.retain(|copy| Some(rank(copy)) == best);
    match best {
        // An override would end somebody's loan, so it must be clear whose.
        Some(6) if copies.len() > 1 => {
            let next = copies.iter().filter_map(|copy| stock.loan_on(copy)?.due_on).min();
            let next =
                next.map(|due| format!("; the earliest due date is {}", due.without_weekday())).unwrap_or_default();
            refuse!(conflict, "copy_on_loan", "Every copy of {} is already on loan{next}.", stock.title().label())
        }
        _ => book.any_of(&copies),
    }
}

async fn limits(
    tx: &mut Tx,
    house: &HouseRules,
    member: &Member,
    stock: &Stock,
    copy: &Copy,
) -> Result<Vec<LoanLimit>> {
    let category = member.category.as_deref();
    let item_type = policies::item_type(copy, stock.title_of(copy));
    let out = loans::open_to_member(&mut tx.conn, member.id).await?;
    let limit = house.policies.terms(category, None).max_loans;
    let mut limits = vec![LoanLimit { item_type: None, out: out.len() as i64, limit }];
    if let Some(limit) = house.policies.limit_for_type(category, &item_type) {
        let mut of_type = 0;
        for loan in &out {
            let copy: Copy = db::require(&mut tx.conn, loan.copy_id).await?;
            let title: Title = db::require(&mut tx.conn, copy.title_id).await?;
            of_type += i64::from(policies::item_type(&copy, &title) == item_type);
        }
        limits.push(LoanLimit { item_type: Some(item_type), out: of_type, limit });
    }
    Ok(limits)
}

async fn lend(
    tx: &mut Tx,
    house: &HouseRules,
    member: &Member,
    stock: &Stock,
    copy: &Copy,
    due: Option<Day>,
    warnings: &mut Vec<String>,
) -> Result<Loan> {
    let name = rules::copy_name(stock, copy);
    match stock.whereabouts(copy) {
        Whereabouts::OnLoan(loan) => drop(steps::end_loan(tx, house, stock, copy, loan, tx.today).await?),
        Whereabouts::Kept(hold) if hold.member_id == Some(member.id) => {}
        _ => steps::take_off_hold_shelf(tx, stock, copy).await?,
    }
    if !matches!(copy.status, CopyStatus::InStock | CopyStatus::Withdrawn) {
        steps::restock(tx, stock, copy).await?;
    }
    let terms = house.policies.for_copy(member.category.as_deref(), copy, stock.title_of(copy));
    let due = due.unwrap_or_else(|| house.calendar.open_from(tx.today + terms.loan_days));
    let loan = Loan {
        member_id: Some(member.id),
        lent_on: Some(tx.today),
        due_on: Some(due),
        ..Loan::on_terms(copy.id, terms)
    };
    let loan = tx.add(loan).await?;
    tx.record(Event::of_loan(format!("Lent {name} until {}", due.without_weekday()), stock, &loan));
    if let Some(other) = steps::fill_hold(tx, stock, member, copy).await? {
        warnings.push(format!(
            "Copy {other} was kept for this member; take it off the hold shelf and scan it as a return."
        ));
    } else if stock.hold_of(member.id).is_none()
        && stock.queue().any(|hold| hold.accepts(copy))
        && stock.available().is_empty()
    {
        warnings.push(format!("Another member is waiting for {name}, and keeps their place."));
    }
    Ok(loan)
}
