//! Which words of a question name a book.
//!
//! Every run of words that could be a title is scored on what stands before and after it, on how it is typed,
//! and on whether the catalogue has such a title. A run is never cut out of the middle of a longer name, so a
//! book that we hold is not heard inside one that we don't.

use std::ops::Range;

use super::question::{Pause, Question, Word};
use super::vocabulary::{
    ASIDES, FINAL_TAILS, MODIFIERS, NOUNS, SMALL, STRONG_LEADS, STRONG_TAILS, TITLE_LIKE_LEADS, WEAK_LEADS,
};
use crate::catalogue::main_title;
use crate::error::Result;
use crate::library::Library;
use crate::operations::{availability::Holding, find};
use crate::values::text;

const LONGEST: usize = 30;
/// Runs that stand for a book named elsewhere.
const STAND_INS: &str = "it|one|that|this|them|they|any|a copy|copy|copies|that one|this one|the book|a book|book|books|that book|\
    this book|there|there one|a|the|i|you|not|so|out|in|when|to|its|me|some|something|anything|any copies|the next one|next copy|a hold";

#[derive(Debug, Clone)]
pub struct Mention {
    pub words: Range<usize>,
    pub score: i32,
    /// The catalogue has a title of this name.
    pub held: bool,
    /// The words around it say that it is something to borrow.
    pub framed: bool,
    /// Quotation marks or capitals mark it as a name.
    pub marked: bool,
    pub is_stand_in: bool,
}

/// The likeliest mentions that don't overlap, best first.
pub async fn find(library: &Library, question: &Question) -> Result<Vec<Mention>> {
    let count = question.words.len();
    let leads: Vec<Option<i32>> = (0..count).map(|start| lead(question, start)).collect();
    let tails: Vec<Option<i32>> = (0..=count).map(|end| tail(question, end)).collect();
    let runs = (0..count).flat_map(|start| (start + 1..=count.min(start + LONGEST)).map(move |end| start..end));
    let runs: Vec<(Range<usize>, i32, i32)> =
        runs.filter_map(|run| Some((run.clone(), leads[run.start]?, tails[run.end]?))).collect();
    let names: Vec<Vec<String>> = runs.iter().map(|(run, ..)| names(question, run.clone())).collect();
    let known = find::known_titles(library, &names.concat()).await?;
    let score = |((run, lead, tail), names): ((Range<usize>, i32, i32), &Vec<String>)| {
        scored(question, run, lead, tail, names.iter().position(|name| known.contains(name)))
    };
    let mut all: Vec<Mention> = runs.into_iter().zip(&names).map(score).collect();
    all.sort_by_key(|mention| (-mention.score, mention.words.start, mention.words.len()));
    let mut chosen: Vec<Mention> = Vec::new();
    for mention in all {
        if chosen.iter().all(|other| other.words.end <= mention.words.start || mention.words.end <= other.words.start) {
            chosen.push(mention);
        }
    }
    Ok(chosen)
}

/// The titles that a run could be: all of it; or its part before an author or a subtitle, or after an author.
fn names(question: &Question, run: Range<usize>) -> Vec<String> {
    let words = &question.words[run.clone()];
    let joined = |words: &[Word]| words.iter().map(|word| word.folded.as_str()).collect::<Vec<_>>().join(" ");
    let is_name = |words: &[Word]| {
        words.len() <= 6
            && words.last().is_some_and(|last| last.content || last.capital)
            && words[..words.len() - 1]
                .iter()
                .all(|word| word.after != Pause::Stop && (word.content || word.capital || word.folded.len() <= 3))
    };
    let mut names = vec![joined(words)];
    for (at, word) in words.iter().enumerate() {
        let typed = &question.text[word.bytes.clone()];
        if at > 0 && word.folded == "by" && is_name(&words[at + 1..]) {
            names.push(joined(&words[..at]));
        } else if at + 1 < words.len()
            && (typed.ends_with("'s") || typed.ends_with("’s"))
            && is_name(&words[..=at])
            && words[0].content
        {
            names.push(joined(&words[at + 1..]));
        }
    }
    names
}

fn scored(question: &Question, run: Range<usize>, lead: i32, tail: i32, known_name: Option<usize>) -> Mention {
    let words = &question.words[run.clone()];
    let (first, last, inner) = (&words[0], &words[words.len() - 1], &words[..words.len() - 1]);
    let closed_inside = inner.iter().position(|word| word.closes_quote).filter(|_| first.opens_quote);
    let by_follows = closed_inside.is_some_and(|at| words[at + 1].folded == "by");
    let quoted = first.opens_quote && (by_follows || (last.closes_quote && closed_inside.is_none()));
    let count = |test: &dyn Fn(&Word) -> bool| words.iter().filter(|word| test(word)).count() as i32;
    let (content, capitals) = (count(&|word| word.content), count(&|word| word.capital));
    let is_stand_in = question.phrase_at(run.start, STAND_INS) == Some(run.len()) && capitals == 0 && !quoted;
    let framed = lead >= STRONG || tail >= STRONG;
    // Everyday words are only a title where the question leaves room for one.
    let stands_alone = run.len() == question.words.len() || (lead > 0 && tail > 0 && words.len() >= 3);
    let held =
        known_name.is_some() && (content + capitals > 0 || quoted || stands_alone || (framed && lead > 0 && tail > 0));

    let is_small = |word: &Word| text::listed(SMALL, &word.folded);
    let mut score =
        lead + tail + if quoted { 30 } else { 0 } + 3 * content.min(3) + 3 * capitals.min(4) + (content + capitals) / 3;
    if held && !is_stand_in {
        score += 6 + words.len().min(6) as i32 * 2 + if known_name == Some(0) { 0 } else { -2 };
    }
    if known_name != Some(0) || !held {
        let idle = count(&|word| !word.content && !word.capital && !is_small(word));
        let pauses: i32 = inner.iter().map(|word| [0, 4, 12][word.after as usize]).sum();
        let dangles = i32::from(is_small(last) && !last.capital)
            + i32::from(is_small(first) && !first.capital && !text::listed("a an the", &first.folded));
        let stray_quotes = count(&|word| word.opens_quote) - i32::from(quoted);
        if !held {
            score -= pauses + idle * if capitals > 0 { 4 } else { 1 } + dangles * 2 + stray_quotes * 5;
        }
    }
    score -= match () {
        () if !is_stand_in => 0,
        // "Do you have it in?" may be asked of "It", though any other name in the question comes first.
        () if held && lead >= STRONG && tail >= STRONG => 6,
        () => 12,
    };
    Mention { words: run, score, held, framed, marked: quoted || capitals > 0, is_stand_in }
}

const STRONG: i32 = 7;

/// How well what comes before suits the start of a title; nothing, if a title can't start here.
fn lead(question: &Question, start: usize) -> Option<i32> {
    let words = &question.words;
    let ends_here =
        |phrases: &str| (start.saturating_sub(3)..start).any(|at| question.phrase_at(at, phrases) == Some(start - at));
    let Some(previous) = start.checked_sub(1).map(|at| &words[at]) else { return Some(2) };
    // "and the" before a name joins it to whatever came before that.
    let named_before = words[..start]
        .iter()
        .rev()
        .take_while(|word| word.after == Pause::None)
        .find(|word| !text::listed(SMALL, &word.folded));
    let could_be_in_title = |word: &Word| {
        word.content
            || (text::listed(NOUNS, &word.folded) && words[..start].iter().rev().take(3).any(|word| word.content))
    };
    let continues_a_name =
        named_before.is_some_and(|word| word.capital || (could_be_in_title(word) && !words[start].capital));
    // In "do you have looking for alaska", the second lead is the start of the title.
    let within_title = (start.saturating_sub(2)..start).any(|at| {
        let after_lead =
            (at.saturating_sub(3)..at).any(|lead| question.phrase_at(lead, STRONG_LEADS) == Some(at - lead));
        let after_is = at == 1 && words[0].folded == "is";
        question.phrase_at(at, TITLE_LIKE_LEADS) == Some(start - at)
            && (after_lead || after_is)
            && !words[start].capital
    });
    match previous.after {
        _ if within_title || (ends_here("book of") && !words[start].capital) => None,
        Pause::None if previous.folded == "book" && words[start].folded == "of" && !words[start].capital => Some(-3),
        _ if ends_here(STRONG_LEADS) && previous.after != Pause::Stop && !previous.capital => Some(STRONG),
        _ if words[start].opens_quote => Some(2),
        Pause::Comma if previous.capital && words[start].capital && previous.content => None,
        Pause::Comma | Pause::Stop => Some(2),
        Pause::None if continues_a_name || (!words[start].capital && text::listed(MODIFIERS, &previous.folded)) => None,
        Pause::None if ends_here(WEAK_LEADS) => Some(3),
        // A stray article: "the Dune book".
        Pause::None if previous.folded == "the" => lead(question, start - 1).map(|score| score - 4),
        Pause::None => Some(-3),
    }
}

/// How well what comes after suits the end of a title; nothing, if a title can't end here.
fn tail(question: &Question, end: usize) -> Option<i32> {
    let words = &question.words;
    let last = &words[end.checked_sub(1)?];
    let Some(next) = words.get(end) else { return Some(3) };
    let clause = &words[end..=(end..words.len()).find(|&at| words[at].after != Pause::None)?];
    let name_goes_on =
        clause.iter().find(|word| word.capital || !text::listed(SMALL, &word.folded)).is_some_and(|word| word.capital);
    // "Persepolis 2" is not "Persepolis".
    let is_numbered = next.folded.starts_with(|c: char| c.is_ascii_digit())
        || question.phrase_at(end, "two|three|ii|iii|volume|vol|part").is_some();
    let framed = question.phrase_at(end, STRONG_TAILS).is_some() && !next.capital;
    let is_final = question.phrase_at(end, FINAL_TAILS).is_some()
        && !next.capital
        && (clause.len() == 1 || question.phrase_at(end + 1, ASIDES).is_some());
    match last.after {
        _ if last.closes_quote && next.folded != "by" => Some(if framed || is_final { STRONG } else { 3 }),
        Pause::Comma if last.capital && next.capital && clause.iter().any(|word| word.content) => None,
        Pause::Comma if !last.capital && next.content && !next.capital => Some(-2),
        Pause::Comma | Pause::Stop => Some(3),
        Pause::None if framed || is_final => Some(STRONG),
        Pause::None if name_goes_on || is_numbered || (!last.capital && text::listed(NOUNS, &next.folded)) => None,
        Pause::None
            if question.phrase_at(end, ASIDES).is_some()
                && (last.capital || !clause.iter().take(2).any(|word| word.content)) =>
        {
            Some(3)
        }
        Pause::None if clause.iter().any(|word| word.content) && !(last.capital && next.folded != "by") => None,
        Pause::None => Some(if last.capital { 2 } else { 0 }),
    }
}

/// A run of words cut at "and", "or" and commas, keeping whole any title that we hold; and how many parts we hold.
pub async fn parts(library: &Library, question: &Question, run: Range<usize>) -> Result<(Vec<Range<usize>>, usize)> {
    let joins = |at: usize| text::listed("and or", &question.words[at].folded);
    let (mut pieces, mut start) = (Vec::new(), run.start);
    for at in run.clone() {
        if joins(at) || question.words[at].after != Pause::None || at + 1 == run.end {
            pieces.extend(Some(start..at + usize::from(!joins(at))).filter(|piece| !piece.is_empty()));
            start = at + 1;
        }
    }
    let spans =
        |from: usize| pieces[from..].iter().map(|last: &Range<usize>| pieces[from].start..last.end).collect::<Vec<_>>();
    let all: Vec<String> = (0..pieces.len()).flat_map(spans).flat_map(|span| names(question, span)).collect();
    let known = find::known_titles(library, &all).await?;
    let (mut parts, mut held, mut from) = (Vec::new(), 0, 0);
    while from < pieces.len() {
        let spans = spans(from);
        let longest =
            spans.iter().rposition(|span| names(question, span.clone()).iter().any(|name| known.contains(name)));
        held += usize::from(longest.is_some());
        parts.push(spans[longest.unwrap_or(0)].clone());
        from += longest.unwrap_or(0) + 1;
    }
    Ok((parts, held))
}

/// Other cuts of a run that named no book, which would make it the title of `near`, the closest that we hold.
/// A cut may take in any neighbouring words, but drops only lower-case ones of the question's own, from a long title.
pub fn recut(question: &Question, run: Range<usize>, near: &Holding) -> Vec<Range<usize>> {
    const DROPPABLE: &str = "is it will be was if you have had do can i we would might there please when that this";
    let name = text::fold(main_title(&near.title));
    let (words, length) = (&question.words, text::words(&name).count());
    let is_droppable = |at: usize| !words[at].capital && text::listed(DROPPABLE, &words[at].folded);
    let fits = |cut: &Range<usize>| {
        let mut dropped = run.clone().filter(|at| !cut.contains(at)).peekable();
        let is_long = || words[cut.clone()].iter().filter(|word| word.content).count() >= 2;
        let count: usize = words[cut.clone()].iter().map(|word| text::words(&word.folded).count()).sum();
        count == length && *cut != run && (dropped.peek().is_none() || (is_long() && dropped.all(is_droppable)))
    };
    let starts = run.start.saturating_sub(3)..run.end;
    let cuts =
        starts.flat_map(|start| (start.max(run.start) + 1..=words.len().min(run.end + 3)).map(move |end| start..end));
    cuts.filter(fits).take(4).collect()
}
