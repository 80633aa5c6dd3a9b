//! Adding and correcting titles and copies, one at a time.

pub mod copies;
pub mod covers;
pub mod labels;
pub mod new_books;
mod title_fields;
pub mod titles;
pub mod works;
