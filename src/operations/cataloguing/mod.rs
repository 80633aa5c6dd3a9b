//! Adding and correcting titles and copies, one at a time.

pub mod copies;
pub mod labels;
pub mod lookup;
pub mod titles;
pub mod works;
