//! Lists and counts for staff. Nothing here writes.

pub mod lists;
pub mod log;
pub mod overview;
pub mod stocktake;
pub mod table;
