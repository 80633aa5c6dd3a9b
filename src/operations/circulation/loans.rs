//! Listing loans, and correcting one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps;
use crate::access::{Action, Actor};
use crate::db::{self, Conn, select};
use crate::error::{Reason, Result, refuse};
use crate::lending::{Loan, LoanState, Outcome, ledger::EntryKind, loans, rules::copy_name};
use crate::library::Library;
use crate::operations::resolve::{self, LookupMode};
use crate::operations::{audit::Event, house_rules::HouseRules, paging::Paging, transaction::Tx};
use crate::values::{Barcode, Day, Money};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Loans {
    pub loans: Vec<LoanView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_renewed: Vec<NotRenewed>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Of a list: whether another page follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<bool>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LoanView {
    pub barcode: Barcode,
    pub title: String,
    pub due: Option<Day>,
    pub card: Option<Barcode>,
    pub name: Option<String>,
    pub lent_on: Option<Day>,
    pub overdue: bool,
    pub renewals_left: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_on: Option<Day>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

impl LoanView {
    pub fn state(&self) -> LoanState {
        match (self.outcome, self.due) {
            (Some(outcome), _) => LoanState::Ended(outcome),
            (_, Some(due)) if self.overdue => LoanState::Overdue(due),
            (_, due) => due.map_or(LoanState::Undated, LoanState::Due),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NotRenewed {
    pub barcode: Barcode,
    pub title: String,
    pub reasons: Vec<Reason>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ListLoans {
    /// Only loans of this book
    #[arg(long)]
    pub book: Option<String>,
    /// Only this member's loans
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
    /// Only loans past their due date
    #[arg(long)]
    #[serde(default)]
    pub overdue: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub page: Paging,
}

pub async fn list(library: &Library, actor: &Actor, request: ListLoans) -> Result<Loans> {
    actor.require(Action::ListLoans)?;
    let mut conn = library.read().await?;
    let today = library.now().today;
    let member = resolve::member_if_any(&mut conn, actor, request.member.as_deref()).await?.map(|member| member.id);
    let mut open = match (&request.book, member) {
        (Some(typed), _) => {
            let book = resolve::book(&mut conn, today, typed, LookupMode::Desk).await?;
            let is_named = |loan: &Loan| book.copy.as_ref().is_none_or(|copy| copy.id == loan.copy_id);
            book.stock.open_loans.iter().filter(|loan| is_named(loan)).cloned().collect()
        }
        (None, Some(member)) => loans::open_to_member(&mut conn, member).await?,
        (None, None) => {
            // Those with no due date come last.
            let sql = "SELECT * FROM (SELECT * FROM loans INDEXED BY open_loans_by_due \
                    WHERE ended_on IS NULL AND due_on < ?1 ORDER BY due_on, id LIMIT ?2) \
                UNION ALL SELECT * FROM (SELECT * FROM loans INDEXED BY open_loans_by_due \
                    WHERE ended_on IS NULL AND due_on IS NULL ORDER BY id LIMIT ?2)";
            select!(conn, sql, if request.overdue { today } else { Day::LAST + 1 }, request.page.reach())?
        }
    };
    open.retain(|loan| {
        member.is_none_or(|id| loan.member_id == Some(id)) && (!request.overdue || loan.is_overdue(today))
    });
    open.sort_by_key(|loan| (loan.due_on.unwrap_or(Day::LAST), loan.id));
    let more = Some(request.page.cut(&mut open));
    Ok(Loans { loans: views(&mut conn, &open, today).await?, more, ..Loans::default() })
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct EditLoan {
    /// A barcode; or an ISBN, id or title, if it doesn't matter which copy
    pub copy: String,
    /// The new due date
    #[arg(long, value_name = "DATE", required_unless_present_any = ["member", "lent_on"])]
    pub due: Option<Day>,
    /// Who has the copy. If they have one of this title already, that is the loan meant
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
    /// The day it was lent
    #[arg(long, value_name = "DATE")]
    pub lent_on: Option<Day>,
}

pub async fn edit(library: &Library, actor: &Actor, request: EditLoan) -> Result<Loans> {
    let mut tx = Tx::begin(library, actor, Action::EditLoan).await?;
    let house = HouseRules::load(&mut tx.conn).await?;
    let member = resolve::member_if_any(&mut tx.conn, actor, request.member.as_deref()).await?;
    let book = tx.book(&request.copy).await?;
    let stock = &book.stock;
    let mut unclaimed = book.copies();
    unclaimed.retain(|copy| stock.loan_on(copy).is_some_and(|loan| loan.member_id.is_none()));
    let copy = match book.copy_on_loan(member.as_ref()) {
        Err(_) if member.is_some() && !unclaimed.is_empty() => book.any_of(&unclaimed)?,
        Err(_) if member.is_some() => book.copy_on_loan(None)?,
        chosen => chosen?,
    };
    let before = stock.loan_on(&copy).cloned().unwrap_or_default();
    let loan = Loan {
        due_on: request.due.or(before.due_on),
        lent_on: request.lent_on.or(before.lent_on),
        member_id: member.as_ref().map(|member| member.id).or(before.member_id),
        ..before.clone()
    };
    if request.lent_on.is_some_and(|lent| lent > tx.today) {
        refuse!(invalid, "future_date", "A loan can't have begun on a day that has not come yet.");
    }
    if let Some((lent, _)) = loan.lent_on.zip(loan.due_on).filter(|(lent, due)| due < lent) {
        refuse!(
            invalid,
            "before_loan",
            "The loan began on {}, so it can't be due before then.",
            lent.without_weekday()
        );
    }
    tx.save(&loan).await?;
    let name = copy_name(stock, &copy);
    if let Some(due) = request.due {
        tx.record(Event::of_loan(format!("Made {name} due on {}", due.without_weekday()), stock, &loan));
    }
    if let Some(lent) = request.lent_on {
        tx.record(Event::of_loan(format!("Dated the loan of {name} {}", lent.without_weekday()), stock, &loan));
    }
    if let Some(member) = member.filter(|_| loan.member_id != before.member_id) {
        tx.record(Event::of_loan(format!("Set the borrower of {name}"), stock, &loan));
        steps::charge(&mut tx, stock, &before, EntryKind::Fine, Money::ZERO).await?;
        steps::fill_hold(&mut tx, stock, &member, &copy).await?;
    }
    let loans = views(&mut tx.conn, &[loan], tx.today).await?;
    let warnings = request.due.map(|due| house.warnings_on(due, tx.today)).unwrap_or_default();
    tx.commit().await?;
    Ok(Loans { loans, warnings, ..Loans::default() })
}

/// The loans as people read them, in the same order.
pub(crate) async fn views(conn: &mut Conn, loans: &[Loan], today: Day) -> Result<Vec<LoanView>> {
    let sql = "SELECT barcode, title, card, name FROM json_each(?) AS wanted CROSS JOIN loans ON loans.id = wanted.value \
        JOIN copies ON copies.id = copy_id JOIN titles ON titles.id = title_id LEFT JOIN members ON members.id = member_id";
    let names: Vec<_> = select!(conn, sql, db::json(loans.iter().map(|loan| loan.id.0)))?;
    let view = |(loan, (barcode, title, card, name)): (&Loan, _)| LoanView {
        barcode,
        title,
        card,
        name,
        due: loan.due_on,
        lent_on: loan.lent_on,
        overdue: loan.is_overdue(today),
        renewals_left: loan.renewals_left(),
        ended_on: loan.ended_on,
        outcome: loan.outcome,
    };
    Ok(loans.iter().zip(names).map(view).collect())
}
