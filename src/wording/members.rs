//! A member's account, and what was done to it.

use super::Dates;
use super::phrases::counted;
use crate::operations::members::{accounts::Account, privacy::Erased, sign_in::NewPin};
use crate::values::Money;

pub fn account(account: &Account, own: bool) -> String {
    let (have, owe) = if own { ("You have", "You owe") } else { ("That member has", "That member owes") };
    let mut lines = vec![match account.loans.len() {
        0 => format!("{have} nothing on loan."),
        count => format!("{have} {}:", counted(count, "loan", "loans")),
    }];
    for loan in &account.loans {
        lines.push(format!("- \"{}\", {}", loan.title, loan.state().phrase(Dates::WithWeekday)));
    }
    lines.push(if account.holds.is_empty() {
        format!("{have} no holds.")
    } else {
        format!("{have} {}:", counted(account.holds.len(), "hold", "holds"))
    });
    for hold in &account.holds {
        lines.push(format!("- \"{}\", {}", hold.title, hold.progress().phrase(Dates::Full)));
    }
    lines.push(if account.balance > Money::ZERO {
        format!("{owe} {}.", account.balance)
    } else {
        format!("{owe} nothing.")
    });
    if account.accruing > Money::ZERO {
        lines.push(format!("Returning the overdue loans today would add {} in fines.", account.accruing));
    }
    lines.join("\n")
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
