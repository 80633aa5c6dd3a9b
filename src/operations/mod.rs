//! What a person can do. An operation is a function of (library, actor, request) that gives a receipt.
//!
//! It authorises the actor, owns the transaction, and composes the modules before this one.
//! Entrances only decode a request, call an operation, and render its receipt.

mod audit;
mod book;
mod circulation;
mod fields;
mod mail;
mod numbering;
mod paging;
mod past_imports;
mod resolve;
mod reversal;
mod sample;
mod table;
mod transaction;

pub mod access;
pub mod availability;
pub mod backup;
pub mod calendar;
pub mod check;
pub mod check_in;
pub mod check_out;
pub mod copies;
pub mod daily;
pub mod export;
pub mod find;
pub mod fines;
pub mod holds;
pub mod import;
pub mod information;
pub mod init;
pub mod labels;
pub mod loans;
pub mod log;
pub mod lookup;
pub mod members;
pub mod outbox;
pub mod overview;
pub mod policy;
pub mod privacy;
pub mod renew;
pub mod reports;
pub mod settings;
pub mod stocktake;
pub mod titles;
pub mod undo;
pub mod works;
pub mod write_off;

pub use circulation::KeptFor;
pub use paging::Page;
