//! A member's loans and ledger, as they and the staff see them.

use maud::{Markup, html};

use super::{books::short_day, tables};
use crate::operations::circulation::{fines::Statement, loans::LoanView};
use crate::values::{Day, Money};

pub fn due(loan: &LoanView, today: Day) -> Markup {
    html! {
        @match loan.due {
            Some(due) if loan.overdue => span.pill.late { "Overdue since " (short_day(due, today)) },
            Some(due) if due - today <= 3 => span.pill.out { "Due " (short_day(due, today)) },
            Some(due) => { "Due " (short_day(due, today)) },
            None => "No due date is recorded",
        }
    }
}

pub fn ledger(statement: &Statement, accruing: Money) -> Markup {
    let rows = html! {
        @for line in statement.entries.iter().rev().take(20) {
            tr { td { (line.day) } td.sentence { (line.kind) } td { (line.title.as_deref().or(line.note.as_deref()).unwrap_or_default()) } td { (line.amount) } }
        }
    };
    html! {
        p { @match statement.balance.cmp(&Money::ZERO) {
            std::cmp::Ordering::Equal => "Nothing is owed.",
            std::cmp::Ordering::Greater => b { (statement.balance) " is owed." },
            std::cmp::Ordering::Less => { (-statement.balance) " is in credit." },
        } }
        @if accruing > Money::ZERO { p { "Returning the overdue loans today would add " (accruing) "." } }
        @if !rows.0.is_empty() { (tables::table("The latest entries", &["Day", "Kind", "For", "Amount"], rows)) }
    }
}
