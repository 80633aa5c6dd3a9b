//! Works, titles and copies, and the search over them. Knows nothing of loans or members.
//!
//! A work is what a member asks for, a title is one edition of it, and a copy is a barcode on a shelf.

pub mod ages;
pub mod copies;
pub mod covers;
mod filter;
mod grouping;
pub mod headings;
pub mod index_check;
mod naming;
pub mod provenance;
pub mod search;
mod selection;
pub mod summaries;
mod title;
pub mod titles;
pub mod topics;

pub use copies::{Copy, CopyStatus};
pub use filter::TitleFilter;
pub use grouping::{author_key, same_author, same_edition, same_work, share_isbn, similar, work_for};
pub use naming::{key_of, main_heading, main_title, title_key, without_article};
pub use selection::{Order, Selection};
pub use title::{Details, Medium, Title, is_a_language, is_web_address, language_code, series_place};
