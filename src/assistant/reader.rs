//! The built-in reader: what a message asks, as a whole and clause by clause, with the catalogue as evidence.

use std::ops::Range;

use super::MAX_QUESTION_CHARS;
use super::ask::{Ask, Name, titles};
use super::learnt::Readings;
use super::learnt::kinds::{Family, Kind};
use super::learnt::marking::{Held, LONGEST_NAME};
use crate::catalogue::{main_title, search::Matched};
use crate::error::Result;
use crate::library::Library;
use crate::operations::discovery::{find, find::Find, topic};
use crate::values::message::{Follows, Message};
use crate::values::text;

/// A reading that the words make this sure needs no second opinion from the encoder.
const BEYOND_DOUBT: f32 = 0.97;
/// A part of a message is a question of its own only if it is read this surely.
const SEPARATE: f32 = 0.55;
/// And a statement ("My son needs Holes") only if it is this surely a request.
const REQUEST: f32 = 0.7;
/// Help is offered on much less evidence than anything else is said on.
const HINT_OF_DISTRESS: f32 = 0.3;
const MOST_SEARCHED: usize = 4;
/// The examples are shorter than this many words.
const LONG: usize = 60;
const MOST_CLAUSES: usize = 8;
const MOST_ASKS: usize = 5;
const MOST_RUNS_LOOKED_UP: usize = 1500;

pub async fn read(library: &Library, typed: &str, follows: Follows) -> Result<Vec<Ask>> {
    let message = Message { follows, ..Message::read(text::clean(typed)) };
    let (whole, readings) = read_part(library, &message).await?;
    let mut asks: Vec<Ask> = Vec::new();
    let mut in_distress = readings.chance_of_kind(|kind| kind == Kind::Distress) > HINT_OF_DISTRESS;
    let marks = readings.best().1;
    let mut clauses = message.clauses(&Vec::from_iter(titles(marks)));
    // The middle of a very long message is read only as part of the whole.
    if clauses.len() > MOST_CLAUSES {
        clauses.drain(MOST_CLAUSES / 2..clauses.len() - MOST_CLAUSES / 2);
    }
    for words in clauses.iter().filter(|_| clauses.len() > 1) {
        let mut clause = message.part(words.clone());
        if titles(marks).any(|title| title.end <= words.start) {
            clause.follows = Follows::Books;
        }
        let (ask, _) = read_part(library, &clause).await?;
        // "She found Emma at school. Is it too old for her?" names the book only to ask that.
        let is_accounted_for =
            whole.kind.family() == Family::Record && whole.sureness > REQUEST && !whole.titles.is_empty();
        let is_a_request = ask.kind == Kind::Have
            && ask.sureness > REQUEST
            && !ask.titles.is_empty()
            && ask.rest.contains(' ')
            && !is_accounted_for;
        let is_named = |name: &Name| name.is_held || name.title.contains(char::is_uppercase);
        let is_plain = (ask.kind.family() == whole.kind.family() || is_a_request) && ask.titles.iter().all(is_named);
        // Out of its context, "will she manage?" may seem to name a book.
        let is_imagined = |name: &Name| name.is_everyday && whole.titles.iter().all(|known| known.title != name.title);
        let counts = (is_plain || clause.is_a_question()) && !ask.titles.iter().any(is_imagined);
        let has_our_book = whole.titles.iter().any(|name| name.is_held && clause.whole().contains(&name.title));
        in_distress |= ask.kind == Kind::Distress && ask.sureness >= SEPARATE && !has_our_book;
        if counts && ask.family_sureness >= SEPARATE && ask.kind.family() != Family::Talk {
            asks.extend(asks.iter().all(|earlier| ask.adds_to(earlier)).then_some(ask));
        }
    }
    let is_lost_in_chatter =
        message.words.len() > LONG || whole.family_sureness < SEPARATE || whole.kind.family() == Family::Talk;
    if in_distress {
        // A question that is plainly something else still gets its answer, which can't be that we lack such a book.
        let help = Ask { kind: Kind::Distress, sureness: 1.0, family_sureness: 1.0, ..whole.clone() };
        let is_other = ![Family::Distress, Family::Talk, Family::List].contains(&whole.kind.family());
        let stands = is_other && whole.family_sureness >= SEPARATE && whole.titles.iter().all(|name| name.is_held);
        return Ok([help].into_iter().chain(stands.then_some(whole)).collect());
    } else if asks.len() < 2 && (asks.is_empty() || !is_lost_in_chatter) {
        return Ok(vec![whole]);
    }
    // "I'm reading Emma for class. Who wrote it, and is it in?"
    if asks.iter().all(|ask| ask.titles.is_empty()) {
        let about_a_book = asks.iter().position(|ask| [Family::Book, Family::Record].contains(&ask.kind.family()));
        asks[about_a_book.unwrap_or(0)].titles = whole.titles;
    }
    asks.iter_mut().for_each(|ask| ask.reader = ask.reader.or(whole.reader));
    asks.truncate(MOST_ASKS);
    Ok(asks)
}

/// Whether something typed in a search box reads as a question or a request, and not as words to look for.
pub fn reads_as_question(typed: &str) -> bool {
    let message = Message::read(text::clean(&text::excerpt(typed, MAX_QUESTION_CHARS)));
    let is_no_search =
        |kind: Kind| !matches!(kind.family(), Family::Book | Family::List | Family::Talk | Family::Foreign);
    typed.contains('?')
        || (message.words.len() >= 3 && message.is_a_question())
        || text::mentions(&text::fold(typed), "borrow|available|due back|i want|i need|id like|i would|hello")
        || (message.words.len() > 1
            && Readings::of(&message, &Held::default(), None).chance_of_kind(is_no_search) > BEYOND_DOUBT)
}

async fn read_part(library: &Library, message: &Message) -> Result<(Ask, Readings)> {
    let mut runs: Vec<Range<usize>> = message.runs(LONGEST_NAME).collect();
    runs.sort_by_key(ExactSizeIterator::len);
    runs.truncate(MOST_RUNS_LOOKED_UP);
    let names: Vec<String> = runs.iter().map(|run| message.folded(run.clone())).collect();
    let known = find::known_titles(library, &names).await?;
    let mut held: Held =
        runs.into_iter().zip(&names).filter(|(_, name)| known.contains(*name)).map(|(run, _)| run).collect();
    let mut readings = Readings::of(message, &held, None);
    let also_held = found_by_search(library, message, &readings, &held).await?;
    let kind = readings.best().0;
    let meaning = match readings.chance_of_kind(|other| other == kind) < BEYOND_DOUBT {
        true if !message.words.is_empty() => topic::meanings_of(library, vec![message.whole().to_owned()]).await?,
        _ => None,
    };
    if meaning.is_some() || !also_held.is_empty() {
        held.extend(also_held);
        readings = Readings::of(message, &held, meaning.iter().flatten().next());
    }
    Ok((Ask::of(message, &readings, &held), readings))
}

/// A title with a slip in it, or under another of its names, is only found by a search.
async fn found_by_search(library: &Library, message: &Message, readings: &Readings, held: &Held) -> Result<Held> {
    let is_likely = |run: &Range<usize>| readings.chance(|_| true, |marks| titles(marks).any(|it| it == *run)) > 0.005;
    let marks = readings.best().1;
    let all_marked = marks.first().zip(marks.last()).map(|(first, last)| first.words.start..last.words.end);
    let mut runs: Vec<Range<usize>> = readings.markings.iter().flat_map(|marking| titles(&marking.marks)).collect();
    text::dedup(&mut runs);
    runs.retain(is_likely);
    runs.splice(..0, all_marked.filter(|run| !runs.contains(run) && titles(marks).count() > 0));
    runs.retain(|run| !held.contains(run));
    runs.truncate(MOST_SEARCHED);
    let (mut found, mut at) = (Held::default(), 0);
    while let Some(run) = runs.get(at).filter(|_| at < 2 * MOST_SEARCHED).cloned() {
        let request = Find { words: message.typed(run.clone()).to_owned(), limit: Some(3), ..Find::default() };
        let search = find::find(library, request).await?;
        found.extend((search.matched != Matched::None && !search.unsure).then_some(run));
        // The marks may have cut a title short that the message has whole.
        for title in search.results.iter().flat_map(|work| [main_title(&work.title), &work.title]) {
            runs.extend(run_like(message, title).filter(|run| !runs.contains(run) && !held.contains(run)));
        }
        at += 1;
    }
    Ok(found)
}

/// Where a message has a title of several words, give or take a slip.
fn run_like(message: &Message, title: &str) -> Option<Range<usize>> {
    let title = text::fold(title);
    let is_like = |run: &Range<usize>| {
        let words = message.folded(run.clone());
        run.len() > 1 && words.len().abs_diff(title.len()) <= 1 && strsim::osa_distance(&words, &title) <= 1
    };
    message.runs(text::words(&title).count().min(LONGEST_NAME)).find(is_like)
}
