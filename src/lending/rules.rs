//! Why a checkout, a renewal or a hold may not go ahead. Each rule gives every reason at once.

use super::{Hold, Loan, Stock, Terms, Whereabouts};
use crate::catalogue::{Copy, CopyStatus};
use crate::error::{Reason, Refusal, Result, refuse};
use crate::members::Member;
use crate::values::{Day, Money, text};

/// Every code that staff can override.
const OVERRIDABLE: &str = "card_expired card_blocked owes_money loan_limit hold_limit reference_copy copy_withdrawn \
    copy_damaged copy_missing copy_on_loan kept_for_another renewal_limit renewed_today hold_waiting";

/// A member as the desk sees them.
pub struct Standing<'a> {
    pub member: &'a Member,
    pub balance: Money,
    pub debt_limit: Money,
    pub today: Day,
}

/// Loans that a member has, against a limit on them.
pub struct LoanLimit {
    pub item_type: Option<String>,
    pub out: i64,
    pub limit: i64,
}

impl Standing<'_> {
    pub fn problems(&self) -> Vec<Reason> {
        let mut reasons = self.member.card_problems(self.today);
        if self.balance > self.debt_limit {
            let card = &self.member.card;
            let balance = self.balance;
            let limit = self.debt_limit;
            reasons.push(Reason::overridable(
                "owes_money",
                format!("Card {card} owes {balance}, over the limit of {limit}."),
            ));
        }
        reasons
    }
}

pub fn against_checkout(member: &Member, limits: &[LoanLimit], stock: &Stock, copy: &Copy) -> Vec<Reason> {
    let name = copy_name(stock, copy);
    let mut reasons = Vec::new();
    if let Some(LoanLimit { item_type, limit, .. }) = limits.iter().find(|limit| limit.out >= limit.limit) {
        let kind = item_type.as_ref().map(|kind| format!(" of type {kind}")).unwrap_or_default();
        let message =
            format!("Card {} is at its limit of {}{kind}.", member.card, text::count(*limit, "loan", "loans"));
        reasons.push(Reason::overridable("loan_limit", message));
    }
    if copy.reference {
        reasons.push(Reason::overridable("reference_copy", format!("{name} is for reading in the library only.")));
    }
    let by_status = match copy.status {
        CopyStatus::InStock => None,
        CopyStatus::Withdrawn => Some("copy_withdrawn"),
        CopyStatus::Damaged => Some("copy_damaged"),
        CopyStatus::Missing | CopyStatus::Lost | CopyStatus::ClaimedReturned => Some("copy_missing"),
    };
    reasons.extend(
        by_status.map(|code| Reason::overridable(code, format!("{name} is marked {}.", copy.status.in_words()))),
    );
    let anothers = |hold: &Hold| hold.member_id != Some(member.id);
    let kept = || Reason::overridable("kept_for_another", format!("{name} is kept for another member."));
    match stock.whereabouts(copy) {
        Whereabouts::OnLoan(loan) if loan.member_id == Some(member.id) => {
            let message = format!("{name} is already on loan to this member{}; renew it instead.", until(loan));
            reasons.push(Reason::firm("already_borrowed", message));
        }
        Whereabouts::OnLoan(loan) => {
            reasons.push(Reason::overridable("copy_on_loan", format!("{name} is already on loan{}.", until(loan))));
        }
        Whereabouts::Kept(hold) if anothers(hold) => reasons.push(kept()),
        Whereabouts::ToClear(_) if stock.is_wanted(copy) && stock.next_hold_for(copy).is_some_and(anothers) => {
            reasons.push(kept());
        }
        _ => {}
    }
    reasons
}

/// `window` is how many days before the due date a renewal is first allowed; staff have none.
pub fn against_renewal(loan: &Loan, stock: &Stock, copy: &Copy, window: Option<i64>, today: Day) -> Vec<Reason> {
    let name = copy_name(stock, copy);
    let mut reasons = Vec::new();
    if loan.renewals_left() == 0 {
        let allowed = text::count(loan.renewals_allowed, "renewal", "renewals");
        reasons
            .push(Reason::overridable("renewal_limit", format!("{name} has had the {allowed} that its terms allow.")));
    }
    if loan.renewals.last().is_some_and(|renewal| renewal.on == today) {
        reasons.push(Reason::overridable("renewed_today", format!("{name} has already been renewed today.")));
    }
    if stock.is_wanted(copy) {
        reasons.push(Reason::overridable(
            "hold_waiting",
            format!("{name} can't be renewed, as a member is waiting for it."),
        ));
    }
    if let Some(first) = window.zip(loan.due_on).map(|(days, due)| due - (days - 1)).filter(|&first| today < first) {
        reasons.push(Reason::firm("too_early", format!("{name} can be renewed from {}.", first.in_words())));
    }
    reasons
}

/// `active` counts the member's other holds.
pub fn against_hold(member: &Member, terms: Terms, active: usize, stock: &Stock, hold: &Hold) -> Vec<Reason> {
    let label = stock.title().label();
    let mut reasons = Vec::new();
    if active as i64 >= terms.max_holds {
        let limit = text::count(terms.max_holds, "hold", "holds");
        reasons.push(Reason::overridable("hold_limit", format!("Card {} is at its limit of {limit}.", member.card)));
    }
    if stock.open_loans.iter().any(|loan| loan.member_id == Some(member.id)) {
        reasons.push(Reason::firm("already_borrowed", format!("{label} is already on loan to card {}.", member.card)));
    }
    // A title with no copies yet is on order, and may be held.
    let mut held = stock.copies.iter().filter(|copy| hold.accepts(copy) && copy.status.is_held()).peekable();
    if held.peek().is_some() && held.all(|copy| copy.reference) {
        reasons.push(Reason::firm("reference_only", format!("{label} is for reading in the library only.")));
    }
    reasons
}

/// Refuses with the reasons that `overrides` does not cover, or returns those that it does.
pub fn unless_overridden(mut reasons: Vec<Reason>, overrides: &[String]) -> Result<Vec<Reason>> {
    if let Some(unknown) = overrides.iter().find(|code| !text::listed(OVERRIDABLE, code)) {
        let codes = text::words(OVERRIDABLE).collect::<Vec<_>>().join(", ");
        refuse!(invalid, "unknown_override", "\"{unknown}\" is not a code that can be overridden; those are {codes}.");
    }
    text::dedup(&mut reasons);
    let (overridden, standing): (Vec<_>, Vec<_>) =
        reasons.into_iter().partition(|reason| reason.overridable && overrides.iter().any(|code| code == reason.code));
    Refusal::for_reasons(standing).map_or(Ok(overridden), |refusal| Err(refusal.into()))
}

/// `"Emma" (30012)`, to begin a sentence with.
pub fn copy_name(stock: &Stock, copy: &Copy) -> String {
    format!("\"{}\" ({})", stock.title_of(copy).title, copy.barcode)
}

fn until(loan: &Loan) -> String {
    loan.due_on.map(|due| format!(", due {}", due.without_weekday())).unwrap_or_default()
}
