//! A member's account, and what was done to it.

use super::Dates;
use super::phrases::counted;
use crate::operations::circulation::{holds::HoldView, loans::LoanView};
use crate::operations::members::{accounts::Account, privacy::Erased, sign_in::NewPin};
use crate::values::Money;

/// `own` is false when staff ask about a member.
pub fn account(account: &Account, own: bool) -> String {
    let problems = account.problems.iter().filter(|_| own).cloned();
    [loans(account, own), holds(account, own), debts(account, own)]
        .into_iter()
        .chain(problems)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn loans(account: &Account, own: bool) -> String {
    let have = if own { "You have" } else { "That member has" };
    let line = |loan: &LoanView| format!("\n- \"{}\", {}", loan.title, loan.state().phrase(Dates::WithWeekday));
    match account.loans.len() {
        0 => format!("{have} nothing on loan."),
        count => {
            format!("{have} {}:{}", counted(count, "loan", "loans"), String::from_iter(account.loans.iter().map(line)))
        }
    }
}

pub fn holds(account: &Account, own: bool) -> String {
    let have = if own { "You have" } else { "That member has" };
    let line = |hold: &HoldView| format!("\n- \"{}\", {}", hold.title, hold.progress().phrase(Dates::Full));
    match account.holds.len() {
        0 => format!("{have} no holds."),
        count => {
            format!("{have} {}:{}", counted(count, "hold", "holds"), String::from_iter(account.holds.iter().map(line)))
        }
    }
}

pub fn debts(account: &Account, own: bool) -> String {
    let owe = if own { "You owe" } else { "That member owes" };
    let owed = if account.balance > Money::ZERO { account.balance.to_string() } else { "nothing".to_owned() };
    match account.accruing {
        Money::ZERO => format!("{owe} {owed}."),
        fines => format!("{owe} {owed}.\nReturning the overdue loans today would add {fines} in fines."),
    }
}

pub fn erased_text(erased: &Erased) -> String {
    let state = match erased.finished {
        true => "Erased the member.",
        false => {
            "Not finished: the member is out of the records, but their details stay in the file for as long as \
             another program is reading it. Once that has ended, the server or any bookdesk command overwrites them."
        }
    };
    format!("{state} Backups and exports made earlier still have them.")
}

pub fn pin_text(set: &NewPin) -> String {
    match &set.pin {
        Some(pin) => format!("The PIN of card {} is now {pin}. It can't be shown again.", set.card),
        None => format!("Set the PIN of card {}.", set.card),
    }
}
