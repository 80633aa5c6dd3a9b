//! The words of a description that tell what it is about.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::values::text;

/// What people say around a topic: "I think I remember a book about…".
static FILLER: LazyLock<HashSet<&str>> = LazyLock::new(|| text::words(include_str!("filler.txt")).collect());
/// These more often tell what kind of book it was, or when it was read, than what it is about. So do numbers.
static VAGUE: LazyLock<HashSet<&str>> = LazyLock::new(|| text::words(include_str!("vague.txt")).collect());
const VAGUE_WEIGHT: f32 = 0.5;
/// Each line has what readers and catalogues call one thing. What stands before a `>` is typed, but not searched for.
const SYNONYMS: &str = include_str!("synonyms.txt");
/// A word that is said more often than this is no more important.
const MOST_REPEATS: u8 = 2;
const MAX_TERMS: usize = 100;

pub struct Term {
    /// Folded phrases, any of which will do, separated by `|`.
    pub phrases: String,
    pub repeats: u8,
}

pub fn is_telling(folded_word: &str) -> bool {
    folded_word.len() > 1 && !FILLER.contains(folded_word)
}

/// Those of its words, or all of them if it has none.
pub fn telling_words(name: &str) -> String {
    let folded = text::fold(name);
    text::cleaned(&Vec::from_iter(text::words(&folded).filter(|word| is_telling(word))).join(" ")).unwrap_or(folded)
}

pub fn of(description: &str) -> Vec<Term> {
    let folded = text::fold(description);
    let mut rest = format!(" {folded} ");
    let mut terms = Vec::new();
    let sides = SYNONYMS.lines().map(|line| line.split_once('>').unwrap_or((line, line)));
    for (typed, searched) in sides.filter(|(typed, _)| text::mentions(&folded, typed)) {
        rest = typed.split('|').fold(rest, |rest, phrase| rest.replace(&format!(" {phrase} "), " "));
        terms.push(Term { phrases: searched.to_owned(), repeats: 1 });
    }
    for word in text::words(&rest).filter(|word| is_telling(word)) {
        match terms.iter_mut().find(|term| term.phrases == word) {
            Some(term) => term.repeats = MOST_REPEATS.min(term.repeats + 1),
            None => terms.push(Term { phrases: word.to_owned(), repeats: 1 }),
        }
    }
    // "Reading" is filler in a description, but may be all that is asked for.
    if terms.is_empty() && text::words(&folded).count() == 1 && folded.len() > 3 {
        terms.push(Term { phrases: folded, repeats: 1 });
    }
    terms.truncate(MAX_TERMS);
    terms
}

impl Term {
    pub fn weight(&self) -> f32 {
        let is_vague = VAGUE.contains(self.phrases.as_str()) || self.phrases.starts_with(|c: char| c.is_ascii_digit());
        if is_vague { VAGUE_WEIGHT } else { 1.0 }
    }
    /// Folded text has no quotation marks, so nothing that was typed is syntax.
    pub fn as_query(&self) -> String {
        format!("\"{}\"", self.phrases.replace('|', "\" OR \""))
    }
}
