//! Receipts as the sentences that staff read, at a terminal or on a page.

use crate::catalogue::CopyStatus;
use crate::lending::HoldState;
use crate::operations::admin::undo::Undone;
use crate::operations::circulation::{check_in::Return, check_in::Was, holds::HoldView, loans::Loans, steps::KeptFor};
use crate::values::{Day, Money, text};

pub fn loans_text(verb: &str, receipt: &Loans) -> String {
    let done = receipt.loans.iter().map(|loan| {
        let borrower = loan
            .name
            .as_ref()
            .map(|name| format!(" {} {name}", if verb == "Lent" { "to" } else { "for" }))
            .unwrap_or_default();
        let due = loan.due.map_or("no due date".to_owned(), |due| format!("due {}", due.in_words()));
        format!("{verb} \"{}\" ({}){borrower}, {due}.", loan.title, loan.barcode)
    });
    let refused = receipt
        .not_renewed
        .iter()
        .flat_map(|loan| &loan.reasons)
        .map(|reason| format!("Not renewed: {}", reason.message));
    done.chain(refused).collect::<Vec<_>>().join("\n")
}

pub fn returned(taken: &Return) -> String {
    let name = format!("\"{}\" ({})", taken.title, taken.barcode);
    let mut text = match taken.was {
        Was::OnLoan if taken.days_late > 0 => {
            format!("Returned {name}, {} late.", text::count(taken.days_late, "day", "days"))
        }
        Was::OnLoan => format!("Returned {name}."),
        Was::Missing => format!("Found {name}; it is back in stock."),
        Was::OnShelf | Was::OnHoldShelf => format!("Scanned {name}."),
    };
    text.extend((taken.fine > Money::ZERO).then(|| format!(" The fine is {}.", taken.fine)));
    match (&taken.hold, taken.status) {
        (None, CopyStatus::InStock) => text.extend(taken.shelf.as_ref().map(|shelf| format!(" Shelve it at {shelf}."))),
        (None, status) => text += &format!(" It is marked {}, so don't shelve it.", status.in_words()),
        (Some(_), _) => {}
    }
    text
}

pub fn put_aside(kept: &KeptFor) -> String {
    let ways: Vec<String> = [&kept.email, &kept.phone].into_iter().flatten().cloned().collect();
    let reach = if ways.is_empty() {
        "They have no email or phone on record.".to_owned()
    } else {
        format!("Reach them at {}.", text::list(&ways, "or"))
    };
    format!(
        "HOLD: put it on the hold shelf for {} ({}) until {}. {reach}",
        kept.name,
        kept.card,
        kept.pickup_by.map(Day::in_words).unwrap_or_default()
    )
}

pub fn undone_text(lead: &str, undone: &Undone) -> String {
    undone.undone.iter().fold(format!("{lead} {} of {}:", undone.name, undone.day.without_weekday()), |text, line| {
        format!("{text}\n  {line}")
    })
}

pub fn hold_text(hold: &HoldView) -> String {
    let next = match (&hold.to_pull, hold.expected, &hold.barcode) {
        (_, _, Some(copy)) if hold.state == HoldState::Cancelled => {
            format!(" Take copy {copy} off the hold shelf, and scan it as a return.")
        }
        (Some(copy), ..) => format!(" Copy {copy} is on the pull list; scan it as a return to put it aside."),
        (_, Some(when), _) => format!(" It is likely between {} and {}.", when.earliest, when.latest),
        _ if hold.state == HoldState::Waiting && !hold.suspended => " No date can be expected yet.".to_owned(),
        _ => String::new(),
    };
    format!("The hold of {} ({}) on \"{}\" is {}.{next}", hold.name, hold.card, hold.title, hold.progress())
}
