//! A member's loans and ledger, as they and the staff see them.

use maud::{Html, html};

use super::tables;
use crate::lending::LoanState;
use crate::operations::circulation::{fines::Statement, loans::LoanView};
use crate::values::{Day, Money, text};
use crate::wording::Dates;

pub fn due(loan: &LoanView, today: Day) -> Html {
    let words = text::capitalised(&loan.state().phrase(Dates::Near(today)));
    html! {
        @match loan.state() {
            LoanState::Overdue(_) => span.pill.late { (words) },
            LoanState::Due(due) if due - today <= 3 => span.pill.out { (words) },
            _ => (words),
        }
    }
}

pub fn ledger(statement: &Statement, accruing: Money) -> Html {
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
        @if !statement.entries.is_empty() { (tables::table("The latest entries", &["Day", "Kind", "For", "Amount"], rows)) }
    }
}
