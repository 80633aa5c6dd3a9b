//! What anyone may look up. Nothing here says who has a book, or writes to anything but an index.

pub mod availability;
pub mod browse;
pub mod find;
pub mod information;
pub mod popular;
pub mod related;
pub mod staff_page;
pub mod topic;
pub mod topic_indexing;
mod works;
