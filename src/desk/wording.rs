//! Receipts as the sentences that staff read, at a terminal or on a page.

use crate::catalogue::CopyStatus;
use crate::exchange::import::{Report, undo::ImportUndone, undo::PastImport};
use crate::lending::HoldState;
use crate::operations::admin::{calendar::CalendarView, calendar::ClosureView, undo::Undone};
use crate::operations::circulation::{check_in::Return, check_in::Was, holds::HoldView, loans::Loans, steps::KeptFor};
use crate::operations::members::{privacy::Erased, sign_in::NewPin};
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

pub fn hold_state(hold: &HoldView) -> String {
    match (hold.state, hold.position) {
        (HoldState::Ready, _) => {
            format!("ready until {}", hold.pickup_by.map(|day| day.to_string()).unwrap_or_default())
        }
        (_, Some(position)) if hold.suspended => {
            format!(
                "number {position} in the queue, suspended{}",
                hold.resume_on.map(|day| format!(" until {day}")).unwrap_or_default()
            )
        }
        (_, Some(position)) => format!("number {position} in the queue"),
        (state, None) => state.to_string(),
    }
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
        (_, Some(when), _) => format!(
            " Probably ready around {} (likely between {} and {}).",
            when.likely.without_weekday(),
            when.earliest,
            when.latest
        ),
        _ if hold.state == HoldState::Waiting && !hold.suspended => " No date can be expected yet.".to_owned(),
        _ => String::new(),
    };
    format!("The hold of {} ({}) on \"{}\" is {}.{next}", hold.name, hold.card, hold.title, hold_state(hold))
}

pub fn import_outcome(report: &Report) -> String {
    let mut changes = report.counts.in_words();
    if changes.is_empty() {
        changes.push(if report.unchanged == 0 { "Nothing was loaded" } else { "Nothing changed" }.to_owned());
    }
    changes.extend(
        (report.unchanged > 0)
            .then(|| format!("{} already in the library", text::count(report.unchanged, "row", "rows"))),
    );
    changes.extend(
        (report.rejected_count > 0).then(|| format!("{} rejected", text::count(report.rejected_count, "row", "rows"))),
    );
    changes.join(", ")
}

/// "books.csv of 12 October 2026 (number 3: 120 titles and 140 copies)".
pub fn import_name(import: &PastImport) -> String {
    let added = import.added.in_words();
    let added = if added.is_empty() { "corrections only".to_owned() } else { text::list(&added, "and") };
    format!("{} of {} (number {}: {added})", import.file, import.day.without_weekday(), import.id)
}

pub fn import_undone_text(lead: &str, undone: &ImportUndone) -> String {
    let mut changes: Vec<String> = undone.removed().in_words().iter().map(|count| format!("{count} removed")).collect();
    let corrections = text::count(undone.corrections_reversed, "correction", "corrections");
    changes.extend((undone.corrections_reversed > 0).then(|| format!("{corrections} reversed")));
    let (file, day) = (&undone.file, undone.day.without_weekday());
    format!("{lead} the import of {file} of {day} (number {}): {}.", undone.id, changes.join(", "))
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

pub fn dates_moved(view: &CalendarView) -> Option<String> {
    let loans = text::count(view.loans_moved, "due date", "due dates");
    let holds = text::count(view.holds_moved, "pickup deadline", "pickup deadlines");
    (view.loans_moved + view.holds_moved > 0).then(|| format!("Moved {loans} and {holds} to the next open day."))
}

pub fn closure_text(closure: &ClosureView) -> String {
    let until = if closure.to == closure.from { String::new() } else { format!(" to {}", closure.to.in_words()) };
    let reason = closure.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("Closed {}{until}{reason}.", closure.from.in_words())
}
