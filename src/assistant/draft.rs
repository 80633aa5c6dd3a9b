//! An answer before it is shown, and what a conversation remembers of it.

use std::sync::Arc;

use super::learnt::kinds::Kind;
use crate::agent::{Call, Outcome};
use crate::catalogue::topics::reader::Reader;
use crate::operations::discovery::availability::{Availability, Holding};
use crate::tools::Fact;
use crate::values::{message::Follows, text};

/// What the conversation has been about, for "and when is it back?" and "show me more".
#[derive(Debug, Clone, Default)]
pub struct Context {
    pub books: Vec<Holding>,
    pub choices: Vec<Holding>,
    pub list: Option<Listing>,
    pub kind: Option<Kind>,
    /// Those whose hours were given.
    pub days: Vec<crate::values::Day>,
    /// The child for whom books were last wanted.
    pub reader: Option<Reader>,
}

/// A list that was shown, and how to go on with it.
#[derive(Debug, Clone)]
pub struct Listing {
    pub tool: &'static str,
    pub arguments: serde_json::Value,
    pub seen: usize,
}

/// How far the built-in reading can be relied on, least first.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Grasp {
    /// The lines only say what the assistant can do, or whom to ask.
    #[default]
    NotUnderstood,
    Unsure,
    Sure,
}

#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub lines: Vec<String>,
    pub about: Vec<Arc<Availability>>,
    pub suggestions: Vec<Holding>,
    pub grasp: Grasp,
    /// As it stands after this answer.
    pub context: Context,
    /// Writes that are still to be put to the person.
    pub changes: Vec<Call>,
    /// The child, if any, whom every book that is offered must suit.
    pub reader: Option<Reader>,
    /// Books to choose from were asked for, and not the state of one.
    pub wants_a_list: bool,
    /// Some of the words were taken for a title, or are in another language.
    pub may_name_a_title: bool,
    pub is_for_distress: bool,
}

impl Context {
    pub fn follows(&self) -> Follows {
        match self.kind {
            None => Follows::Nothing,
            Some(Kind::Hours) => Follows::Hours,
            _ if self.books.is_empty() && self.choices.is_empty() => Follows::Other,
            _ => Follows::Books,
        }
    }
}

impl Draft {
    pub fn answer_for(&mut self, book: Arc<Availability>) {
        self.context.books.retain(|_| !self.about.is_empty());
        self.context.books.push(book.holding.clone());
        self.about.push(book);
    }

    /// One that is offered alone is what "it" then means.
    pub fn offer(&mut self, works: &[Holding]) {
        self.suggestions.extend_from_slice(works);
        self.context.choices.clone_from(&self.suggestions);
        if self.about.is_empty() {
            self.context.books = works.iter().filter(|_| works.len() == 1).cloned().collect();
        }
    }

    /// Says how each write ended. A refusal may quote its call's arguments, so it is given only if it `may_be_quoted`.
    pub fn tell_of(&mut self, writes: &[Outcome<Fact>], may_be_quoted: impl Fn(&Outcome<Fact>) -> bool) {
        for write in writes {
            self.lines.push(match (&write.result, write.for_model()["error"].as_str()) {
                (Ok(fact), _) => fact.sentence(),
                (_, Some(refusal)) if may_be_quoted(write) => refusal.to_owned(),
                _ => "I couldn't tell which book or member is meant, so nothing was changed.".to_owned(),
            });
        }
        if !writes.is_empty() {
            text::dedup(&mut self.lines);
        }
    }
}
