//! The one phrase for each state of a work, copy, hold or loan. Each is whole, so that it can be translated whole.

use std::fmt;

use crate::lending::{CopyState, HoldProgress, LoanState, WorkState};
use crate::values::Day;

/// How a phrase writes its dates.
#[derive(Clone, Copy)]
pub enum Dates {
    /// "19 October 2026"
    Full,
    /// "Monday 19 October 2026"
    WithWeekday,
    /// "Mon 19 Oct", with the year only if it is far from this day.
    Near(Day),
}

impl Dates {
    pub fn write(self, day: Day) -> String {
        match self {
            Self::Full => day.without_weekday(),
            Self::WithWeekday => day.in_words(),
            Self::Near(today) if (day - today).abs() < 200 => day.civil().strftime("%a %-d %b").to_string(),
            Self::Near(_) => day.civil().strftime("%-d %b %Y").to_string(),
        }
    }
}

impl WorkState {
    pub fn phrase(self, dates: Dates) -> String {
        match self {
            Self::OnShelf => "on the shelf".into(),
            Self::NoCopies => "not in stock at present".into(),
            Self::ReferenceOnly => "for reading in the library only".into(),
            Self::Due(day) => format!("out, due back on {}", dates.write(day)),
            Self::Overdue => "out, and overdue".into(),
            Self::Undated => "out, no date recorded".into(),
            Self::SetAside => "set aside for a hold".into(),
            Self::InRepair => "being repaired".into(),
        }
    }
}

impl CopyState {
    pub fn phrase(self, dates: Dates) -> String {
        match self {
            Self::OnShelf => WorkState::OnShelf.phrase(dates),
            Self::Reference => "on the shelf, for reference only".into(),
            Self::ToFetch => "set aside for a hold, and still to be fetched".into(),
            Self::OnLoan(Some(due)) => format!("on loan, due {}", dates.write(due)),
            Self::OnLoan(None) => WorkState::Undated.phrase(dates),
            Self::Kept => "on the hold shelf".into(),
            Self::ToClear => "on the hold shelf, to be cleared".into(),
            Self::OutOfStock(status) => status.in_words(),
        }
    }
}

impl HoldProgress {
    pub fn phrase(self, dates: Dates) -> String {
        match self {
            Self::Ready { until: Some(last) } => format!("ready to collect until {}", dates.write(last)),
            Self::Ready { until: None } => "ready to collect".into(),
            Self::Suspended { place, until: Some(day) } => {
                format!("number {place} in the queue, and suspended until {}", dates.write(day))
            }
            Self::Suspended { place, until: None } => format!("number {place} in the queue, and suspended"),
            Self::ToFetch { place } => format!("number {place} in the queue, with a copy set aside for staff to fetch"),
            Self::Waiting { place, likely: Some(day) } => {
                format!("number {place} in the queue, probably ready around {}", dates.write(day))
            }
            Self::Waiting { place, likely: None } => format!("number {place} in the queue"),
            Self::Ended(state) => state.to_string(),
        }
    }
}

impl LoanState {
    pub fn phrase(self, dates: Dates) -> String {
        match self {
            Self::Due(day) => format!("due {}", dates.write(day)),
            Self::Overdue(day) => format!("overdue since {}", dates.write(day)),
            Self::Undated => WorkState::Undated.phrase(dates),
            Self::Ended(outcome) => outcome.word().replace('_', " "),
        }
    }
}

macro_rules! display_with_full_dates {
    ($($state:ty),+) => {$(
        impl fmt::Display for $state {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.phrase(Dates::Full))
            }
        }
    )+};
}
display_with_full_dates!(WorkState, CopyState, HoldProgress, LoanState);
