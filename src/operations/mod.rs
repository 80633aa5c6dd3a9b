//! What a person can do. An operation is a function of (library, actor, request) that gives a receipt.
//!
//! It authorises the actor, owns the transaction, and composes the modules before this one.
//! Entrances only decode a request, call an operation, and render its receipt.

pub mod admin;
pub mod cataloguing;
pub mod circulation;
pub mod discovery;
pub mod members;
pub mod reports;

pub(crate) mod audit;
pub(crate) mod edited_fields;
pub(crate) mod house_rules;
pub(crate) mod named_book;
pub(crate) mod numbering;
pub mod paging;
pub(crate) mod past_imports;
pub(crate) mod resolve;
pub(crate) mod reversal;
pub(crate) mod transaction;
