//! How a work, copy, hold or loan stands, as people are told it. `wording::states` has the phrase for each.

use super::{HoldState, Outcome};
use crate::catalogue::CopyStatus;
use crate::values::Day;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WorkState {
    OnShelf,
    NoCopies,
    ReferenceOnly,
    Due(Day),
    Overdue,
    Undated,
    SetAside,
    InRepair,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CopyState {
    OnShelf,
    Reference,
    /// On the pull list.
    ToFetch,
    OnLoan(Option<Day>),
    Kept,
    ToClear,
    OutOfStock(CopyStatus),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HoldProgress {
    Ready { until: Option<Day> },
    Suspended { place: usize, until: Option<Day> },
    ToFetch { place: usize },
    Waiting { place: usize, likely: Option<Day> },
    Ended(HoldState),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LoanState {
    Due(Day),
    Overdue(Day),
    Undated,
    Ended(Outcome),
}

impl serde::Serialize for CopyState {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
