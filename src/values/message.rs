//! A message as words, with the clues that typing leaves: capitals, quotation marks and pauses.

use std::ops::Range;

use super::text;

const QUOTES: [char; 10] = ['"', '“', '”', '‘', '’', '\'', '«', '»', '*', '„'];
const OPENINGS: &str = "can could may is are do does did have has will would when whens where wheres what whats which who \
    whos how any anything please renew reserve cancel";
const JOINS: &str = "and also plus or but oh btw so ok";
const RULING_OUT: &str = "not|except|except for|besides|without|hate|hates|dislike|all but|everything but|anything but|other than|apart from";

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Pause {
    None,
    Comma,
    Stop,
    Query,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Lower,
    Capital,
    /// The start of a sentence, or shouting, explains its capital.
    Explained,
    Number,
}

#[derive(Debug, Clone)]
pub struct Word {
    /// With any spaces inside it kept: "J.K." is "j k".
    pub folded: String,
    pub bytes: Range<usize>,
    pub shape: Shape,
    pub after: Pause,
    pub opens_quote: bool,
    pub closes_quote: bool,
}

/// What the answer before a message was about.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Follows {
    #[default]
    Nothing,
    Books,
    Hours,
    Other,
}

#[derive(Debug, Clone)]
pub struct Message {
    pub text: String,
    pub follows: Follows,
    pub words: Vec<Word>,
}

impl Message {
    /// Of a text that `text::clean` has seen.
    pub fn read(text: String) -> Self {
        let is_shouted = !text.contains(char::is_lowercase);
        let mut words: Vec<Word> = Vec::new();
        for piece in pieces(&text) {
            let raw = &text[piece.clone()];
            let (folded, core) =
                (text::fold(raw), raw.trim_matches(|c: char| !c.is_alphanumeric() && !"&+#".contains(c)));
            let start = piece.start + raw.find(core).unwrap_or(0);
            let (before, after) = (&text[piece.start..start], &text[start + core.len()..piece.end]);
            let pause = pause_in(after, &folded);
            if let Some(previous) = words.last_mut().filter(|word| word.after == Pause::None) {
                previous.after = if folded.is_empty() { pause } else { pause_in(&before.replace(QUOTES, ""), "") };
            }
            let begins_sentence = words.last().is_none_or(|word| word.after >= Pause::Stop);
            let shape = match core.chars().next().unwrap_or_default() {
                first if first.is_numeric() => Shape::Number,
                first if !first.is_uppercase() => Shape::Lower,
                _ if is_shouted || begins_sentence || text::listed("i im ive id ill", &folded) => Shape::Explained,
                _ => Shape::Capital,
            };
            let (opens_quote, closes_quote) = (before.contains(QUOTES), after.contains(QUOTES));
            let word =
                Word { bytes: start..start + core.len(), shape, after: pause, opens_quote, closes_quote, folded };
            words.extend(Some(word).filter(|word| !word.folded.is_empty()));
        }
        Self { text, words, follows: Follows::Nothing }
    }

    /// Some of the words, as they were typed.
    pub fn typed(&self, words: Range<usize>) -> &str {
        let typed = &self.text[self.words[words.start].bytes.start..];
        let length = self.words[words.end - 1].bytes.end - self.words[words.start].bytes.start;
        let closes_bracket = typed[..length].contains('(') && typed[length..].starts_with(')');
        &typed[..length + usize::from(closes_bracket)]
    }

    pub fn whole(&self) -> &str {
        if self.words.is_empty() { "" } else { self.typed(0..self.words.len()) }
    }

    pub fn folded(&self, words: impl IntoIterator<Item = usize>) -> String {
        words.into_iter().map(|at| self.words[at].folded.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Some of the words, as a message of their own.
    pub fn part(&self, words: Range<usize>) -> Self {
        Self { text: self.text.clone(), words: self.words[words].to_vec(), follows: self.follows }
    }

    /// Whether the words before this one rule out what it begins, as in "all but Emma".
    pub fn rules_out(&self, start: usize) -> bool {
        let joined = self.words[..start].iter().rev().take_while(|word| word.after == Pause::None).count();
        let is_small = |at: &usize| text::listed("the a on by", &self.words[*at].folded);
        let before = format!(" {}", self.folded((start - joined..start).filter(|at| !is_small(at))));
        RULING_OUT.split('|').any(|phrase| before.ends_with(&format!(" {phrase}"))) && !before.ends_with(" if not")
    }

    /// Cut after each sentence, and where another question begins within one; but never within one of the `names`.
    pub fn clauses(&self, names: &[Range<usize>]) -> Vec<Range<usize>> {
        let words = &self.words;
        let is = |at: usize, any: &str| words.get(at).is_some_and(|word| text::listed(any, &word.folded));
        let begins = |&at: &usize| {
            let opens =
                is(at, OPENINGS) || is(at, "also") || (is(at, JOINS) && (is(at + 1, OPENINGS) || is(at + 1, "also")));
            let is_parted = words[at - 1].after == Pause::Comma || (is(at, JOINS) && !is(at - 1, JOINS));
            let is_within_a_name = names.iter().any(|name| name.start < at && at < name.end);
            (words[at - 1].after >= Pause::Stop || (opens && is_parted)) && !is_within_a_name
        };
        let cuts: Vec<usize> = [0].into_iter().chain((1..words.len()).filter(begins)).chain([words.len()]).collect();
        cuts.array_windows().map(|&[start, end]| start..end).collect()
    }

    pub fn is_a_question(&self) -> bool {
        let opening = self.words.iter().find(|word| !text::listed(JOINS, &word.folded));
        opening.is_some_and(|word| text::listed(OPENINGS, &word.folded))
            || self.words.last().is_some_and(|word| word.after == Pause::Query)
    }

    /// Every run of up to `longest` words.
    pub fn runs(&self, longest: usize) -> impl Iterator<Item = Range<usize>> {
        let count = self.words.len();
        (0..count).flat_map(move |start| (start + 1..=count.min(start + longest)).map(move |end| start..end))
    }
}

fn pause_in(punctuation: &str, folded: &str) -> Pause {
    let is_initial = |part: &str| part.len() == 1 && part != "i" && part.starts_with(char::is_alphabetic);
    let is_shortened = || text::words(folded).all(is_initial) || text::listed("mr mrs ms dr st jr vs vol", folded);
    match punctuation {
        "." if !folded.is_empty() && is_shortened() => Pause::None,
        _ if punctuation.contains('?') => Pause::Query,
        _ if punctuation.contains(['!', '.', '…']) => Pause::Stop,
        _ if punctuation.contains([',', ';', ':', '-', '–', '—', '(', ')', '/']) => Pause::Comma,
        _ => Pause::None,
    }
}

/// The runs between spaces. A dash, or a comma or question mark with no space after it, ends one too.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let runs_on =
            ("?—…,".contains(c) || text[..end].ends_with("..")) && text[end..].starts_with(char::is_alphabetic);
        if c == ' ' || runs_on {
            pieces.push(start..if runs_on { end } else { at });
            start = end;
        }
    }
    pieces.push(start..text.len());
    pieces
}
