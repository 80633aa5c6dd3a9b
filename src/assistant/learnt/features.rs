//! What the models look at. Any change here needs the reader to be trained again.

use std::ops::Range;

use super::marking::{Held, Label, Mark};
use super::weights::{Feature, Weights};
use crate::values::message::{Follows, Message, Pause, Shape, Word};
use crate::{catalogue::topics::encoder::Vector, values::text};

const EDGE: u32 = 1;
/// Brings the parts of a unit vector near to the strength of a word.
const MEANING_STRENGTH: f32 = 6.0;
const LETTERS_STRENGTH: f32 = 0.35;
const VOUCHING: f32 = 1.6;
const CUT: f32 = 5.0;
const WITHIN_NAMES: &str = "in of the a with from";
const ALWAYS_CAPITAL: &str = "monday tuesday wednesday thursday friday saturday sunday dvd cd large audio audiobook asap english \
    spanish french german italian portuguese chinese polish";

/// The hash of what a feature is about, and of its values.
macro_rules! hash {
    ($name:literal $(, $part:expr)*) => { mixed(const { of_text($name) }, &[$($part as u32),*]) };
}

/// For the marking of one message.
pub struct OfWords<'a> {
    pub each: Vec<Vec<Feature>>,
    words: &'a [Word],
    held: &'a Held,
    follows: Follows,
    /// From 0, for a word that the examples have only within names, to 4.
    usual: Vec<u32>,
}

/// Its weight is how usual the word is outside names.
pub fn usualness(folded: &str) -> u32 {
    hash!("usual", of_text(folded))
}

pub fn how_usual(weights: &impl Weights, word: &Word) -> u32 {
    weights.scores(&[(usualness(&word.folded), 1.0)], 1)[0].round() as u32
}

/// Its weights come from the word's likeness to those of the examples, so a word that they lack has them too.
pub fn sense(folded: &str) -> u32 {
    hash!("sense", of_text(folded))
}

impl<'a> OfWords<'a> {
    pub fn new(weights: &impl Weights, message: &'a Message, held: &'a Held) -> Self {
        let words = &message.words[..];
        let usual: Vec<u32> = words.iter().map(|word| how_usual(weights, word)).collect();
        let names: Vec<u32> = words.iter().map(name_of).collect();
        let has_capitals = words.iter().any(|word| word.shape == Shape::Capital);
        let of_word = |at: usize| {
            let near = |step: isize| at.checked_add_signed(step).filter(|&other| other < words.len());
            let name = |step| near(step).map_or(EDGE, |other| names[other]);
            let shape = |step| near(step).map_or(9, |other| words[other].shape as u32);
            let pause = |step| near(step).map_or(9, |other| words[other].after as u32);
            let usual = |step| near(step).map_or(9, |other| usual[other]);
            let word = &words[at];
            let hashes = [
                hash!("word"),
                hash!("is", name(0)),
                hash!("stem", stem(word)),
                hash!("ends", of_letters(word.folded.bytes().rev().take(3))),
                hash!("looks", shape(0), usual(0), has_capitals),
                hash!("is shaped", name(0), shape(0), has_capitals),
                hash!("shapes", shape(-1), shape(0), shape(1)),
                hash!("quoted", word.opens_quote, word.closes_quote),
                hash!("pause before", pause(-1)),
                hash!("pause after", pause(0), near(1).is_none()),
                hash!("before", name(-1), pause(-1) != 0),
                hash!("after", name(1), pause(0) != 0),
                hash!("second before", name(-2)),
                hash!("second after", name(2)),
                hash!("with before", name(-1), name(0)),
                hash!("with after", name(0), name(1)),
                hash!("two before", name(-2), name(-1)),
                hash!("two after", name(1), name(2)),
                hash!("three before", name(-3), name(-2), name(-1)),
                hash!("three after", name(1), name(2), name(3)),
                hash!("looks before", usual(-1), shape(-1), pause(-1) != 0, usual(0)),
                hash!("looks after", usual(0), pause(0) != 0, usual(1), shape(1)),
                hash!("looks around", usual(-2), usual(-1), usual(1), usual(2)),
                hash!("before one like", name(-1), usual(0), shape(0)),
                hash!("after one like", name(1), usual(0), shape(0)),
                hash!("leads to", name(0), usual(1), shape(1), pause(0) != 0),
                hash!("follows", name(0), usual(-1), shape(-1), pause(-1) != 0),
            ];
            hashes.map(|hash| (hash, 1.0)).to_vec()
        };
        Self { each: (0..words.len()).map(of_word).collect(), words, held, usual, follows: message.follows }
    }

    /// What the examples are too few to teach about a title. So many words are hardly ever one of ours by chance, quotation
    /// marks are meant, and a name goes on as long as its capitals do.
    pub fn as_a_title(&self, run: Range<usize>) -> f32 {
        let rare = self.usual[run.clone()].iter().filter(|&&usual| usual <= 2).count();
        let length = if self.held.contains(&run) { (run.len() + rare).saturating_sub(3) } else { 0 };
        let (before, after) = (&self.words[..run.start], &self.words[run.end - 1..]);
        let is_small = |word: &Word| word.shape == Shape::Lower && text::listed(WITHIN_NAMES, &word.folded);
        let is_of_a_name = |word: &Word| word.shape == Shape::Capital && !text::listed(ALWAYS_CAPITAL, &word.folded);
        let mut onwards = after.array_windows().map_while(|[word, next]| (word.after == Pause::None).then_some(next));
        let mut back = before.iter().rev().take_while(|word| word.after == Pause::None && !word.folded.ends_with('s'));
        let neighbours = [onwards.find(|word| !is_small(word)), back.find(|word| !is_small(word))];
        let cuts = neighbours.into_iter().flatten().filter(|word| is_of_a_name(word)).count();
        let quotes = |words: &[Word]| {
            words.iter().rev().find(|word| word.opens_quote || word.closes_quote).is_some_and(|word| !word.closes_quote)
        };
        let cuts_a_quote =
            quotes(before) || (quotes(&self.words[..run.end]) && after.iter().any(|word| word.closes_quote));
        VOUCHING * (length as f32).powf(1.25) - CUT * (cuts + usize::from(cuts_a_quote)) as f32
    }

    pub fn of_run(&self, run: Range<usize>) -> [u32; 5] {
        let (words, is_held) = (&self.words[run.clone()], self.held.contains(&run));
        let length = if run.len() < 5 { run.len() } else { 5 + run.len() / 8 };
        let rarest = self.usual[run.clone()].iter().min().copied().unwrap_or_default();
        let (first, last) = (&words[0], &words[words.len() - 1]);
        let is_quoted = first.opens_quote && last.closes_quote;
        let is_broken = words[..words.len() - 1].iter().any(|word| word.after != Pause::None);
        [
            hash!("length", length, is_held),
            hash!("held", is_held, length.min(4), rarest),
            hash!("in a talk", self.follows, length.min(2), rarest),
            hash!("alone", is_held, length.min(3), run.start == 0, run.end == self.words.len()),
            hash!("typed", is_held, is_quoted, is_broken, first.shape, last.shape),
        ]
    }
}

/// For a mark that begins at `start`.
pub fn after(previous: Option<&Mark>, start: usize) -> u32 {
    previous.map_or(hash!("first mark"), |mark| hash!("next mark", mark.label, (start - mark.words.end).min(2)))
}

/// The message with a token in the place of each mark. A subject's own words count too, apart from the others.
pub fn of_kind(message: &Message, marks: &[Mark], held: &Held) -> Vec<Feature> {
    let (mut features, mut tokens) = (Vec::new(), vec![EDGE]);
    for (at, word) in message.words.iter().enumerate() {
        match marks.iter().find(|mark| mark.words.contains(&at)) {
            Some(mark) if mark.words.start == at => {
                let is_held = held.contains(&mark.words);
                tokens.push(hash!("mark", mark.label));
                features.push((hash!("has", mark.label, is_held, mark.words.len().min(4)), 1.0));
                let own = message.words[mark.words.clone()].iter().filter(|_| mark.label == Label::Subject);
                features.extend(own.map(|word| (hash!("subject", stem(word)), 0.5)));
            }
            Some(_) => {}
            None => {
                tokens.push(name_of(word));
                features.extend([(hash!("has stem", stem(word)), 1.0), (sense(&word.folded), 1.0)]);
                let padded = format!(" {} ", word.folded);
                let letters = padded.as_bytes().windows(4).take(12).map(|letters| of_letters(letters.iter().copied()));
                features.extend(letters.map(|letters| (hash!("letters", letters), LETTERS_STRENGTH)));
            }
        }
    }
    tokens.push(EDGE);
    features.extend(tokens.iter().map(|&token| (hash!("token", token), 1.0)));
    features.extend(tokens.array_windows().map(|&[a, b]| (hash!("pair", a, b), 0.8)));
    features.extend(tokens.array_windows().map(|&[a, _, c]| (hash!("apart", a, c), 0.5)));
    features.extend(tokens.array_windows().map(|&[a, b, c]| (hash!("three", a, b, c), 0.5)));
    features.push((hash!("size", tokens.len().min(8), marks.len().min(2)), 1.0));
    features.push((hash!("answers", message.follows, marks.iter().any(|mark| mark.label == Label::Title)), 1.0));
    features.push((hash!("asks", message.words.iter().any(|word| word.after == Pause::Query)), 1.0));
    features.sort_by_key(|feature| feature.0);
    features.dedup_by_key(|feature| feature.0);
    features
}

pub fn of_meaning(meaning: &Vector) -> Vec<Feature> {
    (0..).zip(meaning).map(|(at, part)| (hash!("meaning", at), MEANING_STRENGTH * part)).collect()
}

/// Numbers of the same length are alike.
fn name_of(word: &Word) -> u32 {
    of_letters(word.folded.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }))
}

fn stem(word: &Word) -> u32 {
    of_letters(word.folded.trim_end_matches('s').bytes().take(5))
}

fn of_letters(letters: impl Iterator<Item = u8>) -> u32 {
    letters.fold(0, |hash, letter| mixed(hash, &[letter.into()]))
}

const fn of_text(text: &str) -> u32 {
    let (mut hash, mut at) = (0, 0);
    while at < text.len() {
        hash = mixed(hash, &[text.as_bytes()[at] as u32]);
        at += 1;
    }
    hash
}

/// Our own, since the weights depend on its never changing.
const fn mixed(hash: u32, parts: &[u32]) -> u32 {
    match parts {
        [] => hash,
        [part, rest @ ..] => {
            let wide = ((hash as u64) << 32 | *part as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed(((wide ^ wide >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32, rest)
        }
    }
}
