//! One word's place in one title, in six bytes: enough to rank titles roughly without reading them.

use crate::values::TitleId;

/// A word's postings are stored in one row for each run of this many title ids, so an edit rewrites little.
const BLOCK_BITS: u32 = 18;
/// Ids have three bytes.
pub const MAX_TITLE_ID: i64 = (1 << 24) - 1;

/// Positions in the main title run from 0 up to this. The values above it name the other fields.
pub const LAST_POSITION: u8 = 11;
pub const SUBTITLE: u8 = 12;
pub const SERIES: u8 = 13;
pub const SUBJECT: u8 = 14;
pub const AUTHOR: u8 = 15;

pub type Posting = [u8; 6];

/// `length` counts the main title's words, and `small_words` says which of those it has.
pub fn new(title: TitleId, place: u8, length: usize, small_words: u16) -> Posting {
    let ([a, b, c, ..], [d, e]) = (title.0.to_le_bytes(), small_words.to_le_bytes());
    [a, b, c, place << 4 | length.clamp(1, 15) as u8, d, e]
}

/// Stands for a posting's removal until the index is flushed. No real posting has a length of 0.
pub fn tombstone(title: TitleId) -> Posting {
    let [a, b, c, ..] = title.0.to_le_bytes();
    [a, b, c, 0, 0, 0]
}

pub fn id(posting: &Posting) -> u32 {
    u32::from_le_bytes([posting[0], posting[1], posting[2], 0])
}

pub fn block(posting: &Posting) -> i64 {
    (id(posting) >> BLOCK_BITS).into()
}

pub fn place(posting: &Posting) -> u8 {
    posting[3] >> 4
}

pub fn length(posting: &Posting) -> u8 {
    posting[3] & 15
}

pub fn small_words(posting: &Posting) -> u16 {
    u16::from_le_bytes([posting[4], posting[5]])
}

pub fn list(bytes: &[u8]) -> &[Posting] {
    bytes.as_chunks().0
}
