//! What pages are made of. A page uses these and `addresses`, and never another page.

pub mod accounts;
pub mod books;
pub mod copies;
pub mod drawings;
pub mod finder;
pub mod forms;
pub mod layout;
pub mod tables;
pub mod title_form;
