//! A person's words, folded.

use crate::catalogue::naming::{fold_title, key_of, title_key};
use crate::values::text;

/// Further words would hardly change the ranking, and would make it slow.
const MAX_TERMS: usize = 32;

/// Words too common to find anything by. A posting says which of them its title has, one bit each.
const SMALL_WORDS: [&str; 16] =
    ["the", "of", "and", "a", "in", "to", "for", "on", "with", "from", "an", "at", "by", "my", "is", "or"];

pub fn small_word_bit(word: &str) -> u16 {
    SMALL_WORDS.iter().position(|&small| small == word).map_or(0, |at| 1 << at)
}

pub fn is_small(word: &str) -> bool {
    word.len() <= 4 && small_word_bit(word) != 0
}

pub struct Query {
    pub folded: String,
    pub key: String,
    /// The key of the part before any subtitle that was typed.
    pub main_key: String,
    pub terms: Vec<Term>,
}

pub struct Term {
    pub word: String,
    pub small: bool,
    /// Whether any title has the word. One that none has is probably a slip.
    pub known: bool,
}

impl Query {
    pub fn parse(typed: &str) -> Self {
        let folded = fold_title(typed.trim());
        let term = |word: &str| Term { word: word.to_owned(), small: is_small(word), known: true };
        let terms = text::words(&folded).take(MAX_TERMS).map(term).collect();
        Self { key: key_of(&folded), main_key: title_key(typed.trim()), folded, terms }
    }

    pub fn has_only_small_words(&self) -> bool {
        self.terms.iter().all(|term| term.small)
    }

    pub fn is_unknown(&self, word: &str) -> bool {
        self.terms.iter().any(|term| !term.known && term.word == word)
    }
}
