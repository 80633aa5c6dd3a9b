//! Loans, holds, fines and notices: their tables and their rules. The rules do no I/O.

pub mod forecast;
pub mod holds;
pub mod ledger;
pub mod loans;
pub mod notices;
pub mod policies;
pub mod rules;
mod states;
mod stock;
pub mod tallies;

pub use holds::{Hold, HoldState};
pub use loans::{Loan, Outcome};
pub use policies::{Policies, Terms, item_type};
pub use states::{CopyState, HoldProgress, LoanState, WorkState};
pub use stock::{Stock, Whereabouts};
