//! An answer before it is shown, and what a conversation remembers of it.

use std::sync::Arc;

use super::intent::{Aspects, Rule};
use crate::operations::discovery::availability::{Availability, Holding};
use crate::values::Day;

pub const CANNOT_CHANGE: &str = "I can only look things up, so I have changed nothing. The staff at the desk can reserve, renew, lend or cancel for you.";

/// What the conversation has been about, for "and when is it back?" and "the second one".
#[derive(Debug, Clone, Default)]
pub struct Context {
    pub(super) books: Vec<Holding>,
    pub(super) choices: Vec<Holding>,
}

/// An answer, with the facts that it rests on.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub lines: Vec<String>,
    pub about: Vec<Arc<Availability>>,
    pub suggestions: Vec<Holding>,
    /// Books that only the model's words bring up.
    pub also_named: Vec<Holding>,
    /// Titles that were asked for and that we don't hold.
    pub lacking: Vec<String>,
    /// For a question about opening hours: the day asked about, if any.
    pub hours: Option<Option<Day>>,
    /// What follows "at" in a question about being open at some time.
    pub at: Option<String>,
    /// For a question about one of the lending rules.
    pub rule: Option<Rule>,
    pub aspects: Aspects,
    /// False when the lines only say what the answerer can do.
    pub answers: bool,
    /// The question asks for something to be done.
    pub wants_change: bool,
    /// The facts are not about the library, as with the weather.
    pub is_off_topic: bool,
    /// The question was not understood, but seems to be about the library.
    pub is_doubtful: bool,
    /// The suggestions are the answer, as for "anything by…?"
    pub is_list: bool,
}

impl Draft {
    pub fn text(&self) -> String {
        let advice = self.wants_change.then(|| CANNOT_CHANGE.to_owned());
        self.lines.iter().cloned().chain(advice).collect::<Vec<_>>().join("\n")
    }
}

impl Context {
    pub fn follow(&mut self, draft: &Draft) {
        if !draft.about.is_empty() || !draft.suggestions.is_empty() || !draft.lacking.is_empty() {
            self.books = draft.about.iter().map(|book| book.holding.clone()).collect();
        }
        if !draft.suggestions.is_empty() {
            self.choices.clone_from(&draft.suggestions);
            self.books.extend(
                draft.suggestions.first().filter(|_| draft.suggestions.len() == 1 && draft.about.is_empty()).cloned(),
            );
        }
    }
}
