//! What one row or record says of a title and its copies, whatever the format.

use super::known_titles::Marks;
use crate::catalogue::{Copy, Title, summaries::MAX_SUMMARY_CHARS};
use crate::formats::UNREADABLE;
use crate::values::{Day, IsbnCell, text};

/// More than any library has of one title, and few enough to catch a year or an ISBN in the wrong column.
pub const MAX_COPIES: usize = 1000;

#[derive(Default)]
pub struct Listing {
    pub title: Title,
    pub summary: Option<String>,
    pub copies: Vec<ListedCopy>,
    /// A count beside barcodes is the title's total, which its other rows may go on to list.
    pub at_least: usize,
    /// The file has one record for each edition, so two records are never one title.
    pub is_whole_record: bool,
    /// In our own exports: a name shared by the editions of one work, or empty for a work's only edition.
    pub work: Option<String>,
    pub marks: Marks,
}

#[derive(Debug, Clone, Default)]
pub struct ListedCopy {
    /// Its barcode is empty if it has no label.
    pub copy: Copy,
    pub out: Option<Out>,
}

#[derive(Debug, Clone, Default)]
pub struct Out {
    pub due: Option<Day>,
    pub lent_on: Option<Day>,
    /// A card or a name.
    pub borrower: Option<String>,
}

impl Listing {
    /// No fault in a summary costs the row.
    pub fn set_summary(&mut self, written: &str, warnings: &mut Vec<String>) {
        if written.contains(UNREADABLE) {
            warnings.push("its summary is not valid text in the file's encoding, and was left out".to_owned());
        } else if written.len() > MAX_SUMMARY_CHARS && written.chars().count() > MAX_SUMMARY_CHARS {
            warnings.push(format!("its summary was cut at the limit of {MAX_SUMMARY_CHARS} characters"));
            self.summary = Some(text::excerpt(written, MAX_SUMMARY_CHARS - 1));
        } else {
            self.summary = text::cleaned(written);
        }
    }
    /// Completes the title. No fault in an ISBN costs the row.
    pub fn set_isbns(&mut self, read: IsbnCell, warnings: &mut Vec<String>) {
        let doubtful = read.isbns.iter().filter(|isbn| !isbn.is_valid());
        warnings
            .extend(doubtful.map(|isbn| format!("the ISBN {isbn} has a wrong check digit, and is kept as written")));
        if read.rounded && read.isbns.is_empty() {
            warnings.push("a spreadsheet rounded its ISBN, so it has none".to_owned());
        }
        self.title.isbns.0 = read.isbns;
        self.marks = Marks::of(&self.title);
    }
}
