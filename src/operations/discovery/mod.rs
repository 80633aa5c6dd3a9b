//! What anyone may look up. Nothing here writes, or says who has a book.

pub mod availability;
pub mod find;
pub mod information;
