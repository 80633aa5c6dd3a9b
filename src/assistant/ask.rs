//! One thing that a message asks: of which books and for whom, and how sure that is.

use std::ops::Range;

use foldhash::HashMap;

use super::learnt::kinds::{Family, KINDS, Kind};
use super::learnt::marking::{Held, Label, Mark};
use super::learnt::{Readings, features, weights::Stored};
use crate::catalogue::{Medium, is_a_language, key_of, topics::reader::Reader};
use crate::values::message::{Follows, Message, Pause, Shape, Word};
use crate::values::{numbers::Nth, text};

/// A title of ours that is this likely is offered, before another is denied.
const RIVAL: f32 = 0.05;
const MEDIA: [(Label, Medium); 3] =
    [(Label::Dvd, Medium::Dvd), (Label::Audio, Medium::Audio), (Label::LargePrint, Medium::LargePrint)];

#[derive(Debug, Clone)]
pub struct Ask {
    pub kind: Kind,
    /// The probabilities of that kind, and of any of its family.
    pub sureness: f32,
    pub family_sureness: f32,
    /// And that of each of `KINDS`.
    pub chances: Vec<f32>,
    pub titles: Vec<Name>,
    /// A title of ours that some words may name, though the best reading has it otherwise.
    pub perhaps: Option<String>,
    /// The names and formats that it rules out, as in "all but Emma". They are in no other field.
    pub unwanted: Vec<String>,
    pub author: Option<String>,
    pub subject: Option<String>,
    pub reader: Option<Reader>,
    pub medium: Option<Medium>,
    pub language: Option<String>,
    pub number: Option<Nth>,
    pub place: Option<String>,
    pub typed: String,
    /// The words outside all of those, folded.
    pub rest: String,
}

#[derive(Debug, Clone)]
pub struct Name {
    pub title: String,
    pub author: Option<String>,
    /// The probability that these words are a title; for one that we lack, that they or some near them are.
    pub sureness: f32,
    pub is_held: bool,
    /// Nothing but the reading sets it apart from the words of any question.
    pub is_everyday: bool,
}

impl Ask {
    pub fn of(message: &Message, readings: &Readings, held: &Held) -> Self {
        let (kind, marks) = readings.best();
        let (unwanted, marks): (Vec<Mark>, Vec<Mark>) = marks
            .iter()
            .filter(|mark| !is_aside(message, mark, marks))
            .cloned()
            .partition(|mark| mark.label != Label::Age && message.rules_out(mark.words.start));
        let marks = &marks[..];
        let typed = |label: Label| {
            marks.iter().filter(move |mark| mark.label == label).map(|mark| message.typed(mark.words.clone()))
        };
        let first = |label: Label| typed(label).next().map(str::to_owned);
        let author = |typed: &str| typed.trim_end_matches("'s").trim_end_matches("’s").to_owned();
        let named = readings.markings.iter().flat_map(|marking| titles(&marking.marks)).chain(held.iter().cloned());
        let keys: HashMap<_, _> = named.map(|run| (run.clone(), key_of(&message.folded(run)))).collect();
        // With no book spoken of before, a question about one must name it.
        let must_name = kind.family() == Family::Book && message.follows != Follows::Books;
        let nameless =
            readings.chance(|kind| must_name && kind.family() == Family::Book, |marks| titles(marks).count() == 0);
        let sureness = |run: &Range<usize>| {
            let is_alike = |other: Range<usize>| match held.contains(run) {
                true => keys[&other] == keys[run] || (run.start <= other.start && other.end <= run.end),
                false => !held.contains(&other) && other.start < run.end && run.start < other.end,
            };
            readings.chance(|_| true, |marks| titles(marks).any(is_alike)) / (1.0 - nameless).max(0.5)
        };
        let is_outside = |at: &usize| marks.iter().all(|mark| !mark.words.contains(at));
        let rest = message.folded((0..message.words.len()).filter(is_outside));
        let is_a_list = titles(marks).count() > 1 && text::mentions(&rest, "and|or|also|both|plus");
        let is_plural = text::mentions(&rest, "are|both|either|them|they|two|also|or");
        let is_usual = |at: usize| features::how_usual(&Stored, &message.words[at]) >= 2;
        // A word that questions don't use, next to a title of ours, is as likely to be more of one that we lack.
        let is_odd = |word: &str, at: usize| word.parse::<u8>().is_ok() || (word.len() > 3 && !is_usual(at));
        let is_stray = |at: usize| is_outside(&at) && is_odd(&message.words[at].folded, at);
        let is_joined = |at: usize| message.words[at].after == Pause::None && at + 1 < message.words.len();
        let is_link = |at: usize| is_joined(at) && text::listed("of and", &message.words[at].folded);
        let runs_on = |run: &Range<usize>| {
            let next = is_joined(run.end - 1).then(|| run.end + usize::from(is_link(run.end)));
            run.len() <= 2 && held.contains(run) && next.is_some_and(is_stray)
        };
        let name = |run: Range<usize>| {
            let is_beside =
                |mark: &&Mark| (run.end..run.end + 2).contains(&mark.words.start) || mark.words.end == run.start;
            let own =
                marks.iter().filter(|mark| mark.label == Label::Author).find(|mark| !is_a_list || is_beside(mark));
            // "Beloved and Damned" may be one title that we lack.
            let is_other_half = |other: Range<usize>| {
                !held.contains(&other)
                    && (run.len() == 1 || other.len() == 1)
                    && ((run.end..=run.end + 1).contains(&other.start)
                        || (other.end..=other.end + 1).contains(&run.start))
            };
            let is_half = !is_plural && titles(marks).any(is_other_half);
            let (title, is_held) = (message.typed(run.clone()).to_owned(), held.contains(&run));
            let words = &message.words[run.clone()];
            let is_guesswork =
                !is_held && !words[0].opens_quote && words.iter().rev().skip(1).any(|word| word.after >= Pause::Stop);
            let is_pronoun = own.is_none() && !rest.is_empty() && text::listed("it she he they them we you", &title);
            let sureness = if is_half || is_guesswork || is_pronoun || runs_on(&run) { 0.0 } else { sureness(&run) };
            let author = own.map(|mark| author(message.typed(mark.words.clone())));
            let is_everyday = own.is_none() && is_everyday(message, &run);
            Name { title, author, sureness, is_held, is_everyday }
        };
        // What a name that we lack has beyond one of ours may be only words of the question.
        let rivals_a_lack = |run: &Range<usize>| {
            let adds_nothing = |name: Range<usize>| {
                name.filter(|at| !run.contains(at)).all(|at| is_usual(at) && message.words[at].shape != Shape::Capital)
            };
            run.clone().any(|at| !is_usual(at))
                && titles(marks)
                    .any(|name| !held.contains(&name) && name.clone().any(|at| run.contains(&at)) && adds_nothing(name))
        };
        let is_a_rival = |run: &&Range<usize>| {
            let is_chatter = run.len() == 1 && is_everyday(message, run) && !rest.is_empty();
            titles(marks).all(|title| keys[&title] != keys[*run] && !is_chatter)
                && (sureness(run) > RIVAL || rivals_a_lack(run))
        };
        let rival =
            held.iter().filter(is_a_rival).filter(|_| unwanted.is_empty()).max_by_key(|run| (run.len(), run.start));
        let place = marks.iter().find(|mark| mark.label == Label::Place).map(|mark| mark.words.clone());
        let with_region = |town: Range<usize>| {
            town.start
                ..message.words.len().min(town.end + usize::from(message.words[town.end - 1].after == Pause::Comma))
        };
        let is_outside_titles = |at: &usize| titles(marks).all(|title| !title.contains(at));
        // A child is too important to leave to the marks alone.
        let around = message.folded((0..message.words.len()).filter(is_outside_titles));
        let implied = Reader::aged_in(&rest).or_else(|| Reader::schooled_in(&around)).filter(|_| kind != Kind::Recall);
        let by_rule = Reader::named_in(&around).0.or(implied);
        let readers =
            typed(Label::Age).filter_map(Reader::described).chain(by_rule.filter(|reader| reader.needs_proof));
        Self {
            kind,
            sureness: readings.chance_of_kind(|other| other == kind),
            family_sureness: readings.chance_of_kind(|other| other.family() == kind.family()),
            chances: readings.of_kinds(),
            titles: titles(marks).map(name).collect(),
            perhaps: rival.map(|run| message.typed(run.clone()).to_owned()),
            unwanted: unwanted.iter().map(|mark| message.typed(mark.words.clone()).to_owned()).collect(),
            author: typed(Label::Author).next().map(author),
            subject: text::cleaned(&typed(Label::Subject).collect::<Vec<_>>().join(" ")),
            reader: readers.min_by_key(|reader| reader.age),
            medium: MEDIA.into_iter().find(|(label, _)| first(*label).is_some()).map(|(_, medium)| medium),
            language: first(Label::Language).filter(|language| is_a_language(language)),
            number: typed(Label::Number).find_map(Nth::read),
            place: place.map(|town| message.typed(with_region(town)).to_owned()),
            typed: message.whole().to_owned(),
            rest: rest.clone(),
        }
    }

    pub fn of_kind(&self, kind: Kind) -> Self {
        Self { kind, ..self.clone() }
    }

    /// Without what narrows a list, which is not about the book that the list starts from.
    pub fn plainly(&self) -> Self {
        Self { medium: None, language: None, ..self.clone() }
    }

    /// The probability that it is of one of these families.
    pub fn chance(&self, families: &[Family]) -> f32 {
        KINDS
            .iter()
            .zip(&self.chances)
            .filter(|(kind, _)| families.contains(&kind.family()))
            .map(|(_, chance)| chance)
            .sum()
    }

    /// "Is Emma in? If not, when is it back?" asks one thing.
    pub fn adds_to(&self, earlier: &Self) -> bool {
        let names_another = !self.titles.is_empty() && !earlier.titles.is_empty();
        match (earlier.kind.family(), self.kind.family()) {
            (Family::Book, Family::Book) => names_another,
            (Family::Account | Family::Holding | Family::Renewing, Family::Book) => !self.titles.is_empty(),
            (Family::List, Family::List | Family::Book) | (Family::Book, Family::List) => {
                let names_something =
                    |ask: &Self| !ask.titles.is_empty() || ask.subject.is_some() || ask.author.is_some();
                earlier.kind.family() != self.kind.family() && names_something(self) && names_something(earlier)
            }
            _ => self.kind != earlier.kind || names_another,
        }
    }
}

impl Name {
    pub fn of_ours(title: &str, author: Option<&String>) -> Self {
        Self { title: title.to_owned(), author: author.cloned(), sureness: 1.0, is_held: true, is_everyday: false }
    }
}

fn is_everyday(message: &Message, run: &Range<usize>) -> bool {
    let is_plain = |word: &Word| word.shape != Shape::Capital && !word.opens_quote && !word.closes_quote;
    message.words[run.clone()].iter().all(|word| is_plain(word) && features::how_usual(&Stored, word) >= 3)
}

/// "Better", in "is Emma in, or is Friday better?". In a list, it would stand next to the other names.
fn is_aside(message: &Message, mark: &Mark, marks: &[Mark]) -> bool {
    let is_beside = |other: &Mark| other.words.start <= mark.words.end + 2 && mark.words.start <= other.words.end + 2;
    mark.label == Label::Title
        && is_everyday(message, &mark.words)
        && titles(marks).any(|other| !is_everyday(message, &other))
        && !marks.iter().any(|other| other != mark && is_beside(other))
}

pub fn titles(marks: &[Mark]) -> impl Iterator<Item = Range<usize>> {
    marks.iter().filter(|mark| mark.label == Label::Title).map(|mark| mark.words.clone())
}
