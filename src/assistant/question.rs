//! A question as words, with the clues that typing leaves: capitals, quotation marks and pauses.

use std::ops::Range;

use super::vocabulary;
use crate::values::text;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Pause {
    None,
    Comma,
    Stop,
}

#[derive(Debug, Clone)]
pub struct Word {
    /// Folded, with any spaces inside it kept: "J.K." is "j k".
    pub folded: String,
    pub bytes: Range<usize>,
    /// It has a capital that the start of a sentence does not explain.
    pub capital: bool,
    /// It is none of the words that questions are made of.
    pub content: bool,
    pub after: Pause,
    pub opens_quote: bool,
    pub closes_quote: bool,
}

#[derive(Debug, Clone)]
pub struct Question {
    pub text: String,
    pub words: Vec<Word>,
}

const OPENING_QUOTES: [char; 7] = ['"', '“', '‘', '\'', '«', '*', '„'];
const CLOSING_QUOTES: [char; 7] = ['"', '”', '’', '\'', '»', '*', '“'];

impl Question {
    pub fn read(typed: &str) -> Self {
        let text = text::clean(typed);
        let shouted = !text.contains(char::is_lowercase);
        let mut words: Vec<Word> = Vec::new();
        for piece in pieces(&text) {
            let (raw, folded) = (&text[piece.clone()], vocabulary::mended(text::fold(&text[piece.clone()])));
            let core = raw.trim_matches(|c: char| !c.is_alphanumeric() && !"&+#".contains(c));
            let start = piece.start + raw.find(core).unwrap_or(0);
            let (before, after) = (&text[piece.start..start], &text[start + core.len()..piece.end]);
            let is_initial = after == "."
                && (text::words(&folded)
                    .all(|part| part.len() == 1 && part != "i" && part.starts_with(char::is_alphabetic))
                    || text::listed("mr mrs ms dr st jr vs vol", &folded));
            let pause = match after.contains(['?', '!', '.', '…']) && !is_initial {
                true => Pause::Stop,
                false if after.contains([',', ';', ':', '-', '–', '—', '(', ')', '/']) => Pause::Comma,
                false => Pause::None,
            };
            let previous = words.last_mut();
            let begins_sentence = previous.as_ref().is_none_or(|word| word.after == Pause::Stop);
            if let Some(previous) = previous.filter(|word| word.after == Pause::None || folded.is_empty()) {
                let pause = if folded.is_empty() {
                    pause
                } else if before.contains('(') {
                    Pause::Comma
                } else {
                    Pause::None
                };
                previous.after = if pause > previous.after { pause } else { previous.after };
            }
            if !folded.is_empty() {
                let content = !text::words(&folded).all(vocabulary::is_common);
                let is_stress = !content && core.len() > 1 && !core.contains(char::is_lowercase);
                let is_pronoun = folded == "i" || core.starts_with("I'") || core.starts_with("I’");
                words.push(Word {
                    capital: core.starts_with(char::is_uppercase)
                        && !shouted
                        && !is_stress
                        && !begins_sentence
                        && !is_pronoun
                        && !vocabulary::is_always_capital(&folded),
                    content,
                    bytes: start..start + core.len(),
                    after: pause,
                    opens_quote: before.contains(OPENING_QUOTES),
                    closes_quote: after.contains(CLOSING_QUOTES),
                    folded,
                });
            }
        }
        // In "Lord of Light, is it in?", the first capital is the title's, since a question hardly begins so.
        for at in 0..words.len() {
            let mut joined =
                words[at..].windows(2).take_while(|pair| pair[0].after == Pause::None).map(|pair| &pair[1]);
            let goes_on = joined
                .find(|next| next.capital || !text::listed("of the", &next.folded))
                .is_some_and(|next| next.capital);
            let is_upper = text[words[at].bytes.clone()].starts_with(char::is_uppercase);
            words[at].capital |=
                is_upper && goes_on && words[at].content && !super::phrasing::is_usual(&words[at].folded);
        }
        // In 'The Magicians' Guild', the first mark that could close the quotation is an apostrophe.
        for at in 0..words.len() {
            let mut in_same_quote = words[at + 1..].iter().take_while(|later| !later.opens_quote);
            let is_apostrophe = words[at].folded.ends_with('s') && in_same_quote.any(|later| later.closes_quote);
            words[at].closes_quote &= !is_apostrophe;
        }
        words.last_mut().into_iter().for_each(|last| last.after = Pause::Stop);
        Self { text, words }
    }

    /// Some of the words, as they were typed.
    pub fn typed(&self, words: Range<usize>) -> &str {
        let typed = &self.text[self.words[words.start].bytes.start..];
        let length = self.words[words.end - 1].bytes.end - self.words[words.start].bytes.start;
        let closes_bracket = typed[..length].contains('(') && typed[length..].starts_with(')');
        &typed[..length + usize::from(closes_bracket)]
    }

    /// How many words the longest of the `|`-separated phrases takes that begins at `at`.
    pub fn phrase_at(&self, at: usize, phrases: &str) -> Option<usize> {
        let length = |phrase: &str| {
            let (mut rest, mut count) = (phrase, 0);
            while !rest.is_empty() {
                let after = rest.strip_prefix(self.words.get(at + count)?.folded.as_str())?;
                rest = if after.is_empty() { after } else { after.strip_prefix(' ')? };
                count += 1;
            }
            Some(count)
        };
        phrases.split('|').filter_map(length).max()
    }

    /// Where one of the phrases begins that ends just before `end`.
    pub fn phrase_before(&self, end: usize, phrases: &str) -> Option<usize> {
        (end.saturating_sub(3)..end).find(|&at| self.phrase_at(at, phrases) == Some(end - at))
    }

    /// Where the first of the phrases stands.
    pub fn find(&self, phrases: &str) -> Option<Range<usize>> {
        (0..self.words.len()).find_map(|at| Some(at..at + self.phrase_at(at, phrases)?))
    }

    pub fn has(&self, phrases: &str) -> bool {
        self.find(phrases).is_some()
    }

    /// Whether one of the phrases is something asked for, unlike "back" in "When is it back?"
    pub fn requests(&self, phrases: &str) -> bool {
        const ENQUIRES: &str = "is|are|was|were|has|have|had|did|does|do i|do you|should|will it";
        const WITHHOLDS: &str = "when|whens|whether|how|what|whats|who|whos|where|why|which|tell me|dont|do not|never";
        let ends_sentence = |at: &usize| self.words[*at].after == Pause::Stop && self.words[at + 1].folded != "_";
        (0..self.words.len()).filter(|&at| self.phrase_at(at, phrases).is_some()).any(|deed| {
            let start = (0..deed).rfind(ends_sentence).map_or(0, |last| last + 1);
            self.phrase_at(start, ENQUIRES).is_none() && (start..deed).all(|at| self.phrase_at(at, WITHHOLDS).is_none())
        })
    }

    /// The question with some words made into ones that no phrase matches.
    pub fn masking(&self, words: Range<usize>) -> Self {
        let mut masked = self.clone();
        masked.words[words]
            .iter_mut()
            .for_each(|word| (word.folded, word.content, word.capital) = ("_".to_owned(), false, false));
        masked
    }

    /// The words from `at` to the end of their clause, less the polite or idle ones at the end.
    pub fn rest_of_clause(&self, at: usize) -> Option<Range<usize>> {
        let mut end = (at..self.words.len()).find(|&last| self.words[last].after != Pause::None)? + 1;
        while let Some(start) =
            (at + 1..end).find(|&start| self.phrase_at(start, vocabulary::IDLE_ENDINGS) == Some(end - start))
        {
            end = start;
        }
        Some(at..end)
    }
}

/// The runs between spaces. A dash, or a question mark with no space after it, ends one too.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let runs_on =
            ("?—…".contains(c) || text[..end].ends_with("..")) && text[end..].starts_with(char::is_alphanumeric);
        if c == ' ' || runs_on {
            pieces.push(start..if runs_on { end } else { at });
            start = end;
        }
    }
    pieces.push(start..text.len());
    pieces
}
