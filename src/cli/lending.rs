//! `checkout`, `return`, `renew`, `loan` and `hold`.

use super::{output::Status, output::cell, output::table, session::Session};
use crate::error::Result;
use crate::operations::circulation::check_in::{self, CheckIn, Return};
use crate::operations::circulation::check_out::{self, CheckOut};
use crate::operations::circulation::holds::{
    self, HoldView, ListHolds, PlaceHold, ReorderHold, SuspendHold, WhichHold,
};
use crate::operations::circulation::loans::{self, EditLoan, ListLoans, LoanView, Loans};
use crate::operations::circulation::renew;
use crate::operations::circulation::write_off::{self, WriteOff};
use crate::values::Money;
use crate::wording::{hold_text, loans_text, put_aside, returned};

#[derive(clap::Subcommand)]
pub enum LoanCommand {
    /// List open loans, soonest due first
    #[command(after_help = "Example: bookdesk loan list --overdue")]
    List(ListLoans),
    /// Change a loan's due date, or complete one that was carried over
    #[command(after_help = "Example: bookdesk loan edit \"Wolf Hall\" --due 2026-10-28")]
    Edit(EditLoan),
    /// Record that the borrower lost the copy, and charge its price
    #[command(after_help = "Example: bookdesk loan lost \"Gone Girl\"")]
    Lost(WriteOff),
    /// Record that the borrower says the copy came back
    #[command(after_help = "Example: bookdesk loan claim \"Gone Girl\"")]
    Claim(WriteOff),
}

#[derive(clap::Subcommand)]
pub enum HoldCommand {
    /// Put a member in the queue for a book
    #[command(after_help = "Example: bookdesk hold place M004 \"The Martian\"")]
    Place(PlaceHold),
    /// Take a member out of the queue
    #[command(after_help = "Example: bookdesk hold cancel M002 \"The Martian\"")]
    Cancel(WhichHold),
    /// Pass a hold over, keeping its place
    #[command(after_help = "Example: bookdesk hold suspend M002 \"The Martian\" --until 2026-11-02")]
    Suspend(SuspendHold),
    /// End a suspension
    #[command(after_help = "Example: bookdesk hold resume M002 \"The Martian\"")]
    Resume(WhichHold),
    /// Move a hold to another place in its queue
    #[command(visible_alias = "move")]
    #[command(after_help = "Example: bookdesk hold reorder M007 \"The Martian\" --to 1")]
    Reorder(ReorderHold),
    /// List active holds
    #[command(after_help = "Example: bookdesk hold list --book \"The Martian\"")]
    List(ListHolds),
}

pub async fn check_out(session: &Session, request: CheckOut) -> Result<Status> {
    show_loans(session, "Lent", &check_out::check_out(session.writing(), &session.staff, request).await?)
}

pub async fn renew(session: &Session, request: renew::Renew) -> Result<Status> {
    show_loans(session, "Renewed", &renew::renew(session.writing(), &session.staff, request).await?)
}

pub async fn check_in(session: &Session, request: CheckIn) -> Result<Status> {
    let returns = check_in::check_in(session.writing(), &session.staff, request).await?;
    let with_hold = |taken: &Return| {
        [Some(returned(taken)), taken.hold.as_ref().map(put_aside)].into_iter().flatten().collect::<Vec<_>>().join("\n")
    };
    session.out.show(&returns, |returns| returns.returns.iter().map(with_hold).collect::<Vec<_>>().join("\n"))
}

pub async fn loan(session: &Session, command: LoanCommand) -> Result<Status> {
    let staff = &session.staff;
    let written_off = match command {
        LoanCommand::List(request) => {
            return session.out.show(&loans::list(&session.library, staff, request).await?, |list| {
                loan_table(&list.loans, "No loans.")
            });
        }
        LoanCommand::Edit(request) => {
            return show_loans(session, "Saved", &loans::edit(session.writing(), staff, request).await?);
        }
        LoanCommand::Lost(request) => write_off::lost(session.writing(), staff, request).await?,
        LoanCommand::Claim(request) => write_off::claimed_returned(session.writing(), staff, request).await?,
    };
    session.out.show(&written_off, |receipt| {
        let charged = if receipt.charged > Money::ZERO {
            format!(" Charged {}; the member now owes {}.", receipt.charged, receipt.balance)
        } else {
            String::new()
        };
        let line = |loan: &LoanView| {
            format!("Marked \"{}\" ({}) {}.{charged}", loan.title, loan.barcode, cell(&loan.outcome).replace('_', " "))
        };
        receipt.loans.iter().map(line).collect()
    })
}

pub async fn hold(session: &Session, command: HoldCommand) -> Result<Status> {
    let staff = &session.staff;
    let hold = match command {
        HoldCommand::List(request) => {
            return session.out.show(&holds::list(&session.library, staff, request).await?, |list| {
                hold_table(&list.holds, "No holds.")
            });
        }
        HoldCommand::Place(request) => holds::place(session.writing(), staff, request).await?,
        HoldCommand::Cancel(which) => holds::cancel(session.writing(), staff, which).await?,
        HoldCommand::Suspend(request) => holds::suspend(session.writing(), staff, request).await?,
        HoldCommand::Resume(which) => holds::resume(session.writing(), staff, which).await?,
        HoldCommand::Reorder(request) => holds::reorder(session.writing(), staff, request).await?,
    };
    session.out.show(&hold, hold_text)
}

fn show_loans(session: &Session, verb: &str, receipt: &Loans) -> Result<Status> {
    session.out.warn_all(&receipt.warnings);
    session.out.show(receipt, |receipt| loans_text(verb, receipt))
}

pub fn loan_table(loans: &[LoanView], if_empty: &str) -> String {
    let row = |loan: &LoanView| {
        let state = (loan.overdue || loan.outcome.is_some()).then(|| loan.state());
        [
            loan.due.map_or("no date".to_owned(), |due| due.to_string()),
            loan.barcode.to_string(),
            loan.title.clone(),
            cell(&loan.card),
            cell(&loan.name),
            cell(&state),
        ]
    };
    table(&["Due", "Barcode", "Title", "Card", "Name", ""], loans.iter().map(row), if_empty)
}

pub fn hold_table(holds: &[HoldView], if_empty: &str) -> String {
    let row = |hold: &HoldView| {
        let expected = hold.expected.map(|when| format!("{} ({} to {})", when.likely, when.earliest, when.latest));
        [hold.title.clone(), hold.card.to_string(), hold.name.clone(), hold.progress().to_string(), cell(&expected)]
    };
    table(&["Title", "Card", "Name", "State", "Expected"], holds.iter().map(row), if_empty)
}
