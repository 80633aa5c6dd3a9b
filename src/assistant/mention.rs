//! Which words of a question name a book.
//!
//! Every run of words is scored, in natural logs, by how much likelier the question is with a title standing there:
//! by what is left around it (`phrasing`), by how it is typed, and by whether the catalogue has such a title.

use std::ops::Range;

use super::phrasing::{self, Phrasing};
use super::question::{Pause, Question, Word};
use super::vocabulary::{self, FINAL_TAILS, LEADS, NOUNS, SMALL, TAILS, TITLE_LIKE_LEADS};
use crate::catalogue::search::Matched;
use crate::error::Result;
use crate::library::Library;
use crate::operations::discovery::find::{self, Find};
use crate::values::text;

const LONGEST: usize = 30;
/// All the runs of a question of 45 words. A longer one has only this many scored in full.
const SCORED: usize = 1000;
/// The runs that are looked up by their exact words, and of those the most that are also searched for.
const LOOKED_UP: usize = 150;
const SEARCHED: usize = 6;
/// A longer name that we lack leaves a title of ours in doubt, if it is no further behind than this.
const DOUBT: f32 = 4.0;
/// The same, when what it adds is no word of a question.
const DOUBT_OF_A_NAME: f32 = 12.0;
/// And the other way round. A denial names the title that we do have, so it misleads less.
const DOUBT_OF_A_DENIAL: f32 = 1.5;
/// Runs that stand for a book named elsewhere.
const STAND_INS: &str = "it|one|that|this|them|they|any|a copy|copy|copies|that one|this one|the book|a book|book|books|that book|\
    this book|there|there one|a|the|i|you|not|so|out|in|when|to|its|me|some|something|anything|any copies|the next one|next copy|a hold|\
    a reservation|my reservation|a loan|loans|a fine|a card|a refund|a renewal|a limit";

#[derive(Debug, Clone)]
pub struct Mention {
    pub words: Range<usize>,
    pub score: f32,
    /// The catalogue has a title of this name.
    pub held: bool,
    /// The words around it say that it is something to borrow.
    pub framed: bool,
    /// Quotation marks or capitals mark it as a name.
    pub marked: bool,
    pub is_stand_in: bool,
    /// A title of ours that these words may mean, though they are as likely to name one that we lack.
    pub perhaps: Option<Range<usize>>,
    /// What `score` gains if the words turn out to be a title.
    gain: f32,
}

/// The likeliest mentions that don't overlap, best first.
pub async fn find(library: &Library, question: &Question) -> Result<Vec<Mention>> {
    let (count, phrasing) = (question.words.len(), Phrasing::of(question));
    let runs = (0..count).flat_map(|start| (start + 1..=count.min(start + LONGEST)).map(move |end| start..end));
    let runs = most_promising(question, &phrasing, runs.collect());
    let mut all: Vec<Mention> = runs.into_iter().map(|run| Mention::unheld(question, &phrasing, run)).collect();
    all.sort_by(|a, b| (b.score + b.gain).total_cmp(&(a.score + a.gain)));
    all.truncate(LOOKED_UP);
    let names: Vec<String> = all.iter().map(|mention| name(question, mention.words.clone())).collect();
    let known = find::known_titles(library, &names).await?;
    for (mention, _) in all.iter_mut().zip(&names).filter(|(_, name)| known.contains(*name)) {
        mention.hold(question, 0.0);
    }
    search_among(library, question, &mut all).await?;
    let is_capitalised = |mention: &&Mention| mention.held && mention.marked;
    let titles: Vec<Range<usize>> = all.iter().filter(is_capitalised).map(|mention| mention.words.clone()).collect();
    all.retain(|mention| mention.held || !titles.iter().any(|title| overruns(question, &mention.words, title)));
    let overlap = |a: &Mention, b: &Mention| a.words.start < b.words.end && b.words.start < a.words.end;
    let mut chosen: Vec<Mention> = Vec::new();
    for mention in &all {
        if chosen.iter().any(|other| overlap(other, mention)) {
            continue;
        }
        let rival = all.iter().find(|rival| rival.held != mention.held && mention.is_rivalled_by(rival, question));
        let (held, unheld) = rival.map(|rival| if rival.held { (rival, mention) } else { (mention, rival) }).unzip();
        // A run with "and" in it may be a list of books, which `parts` takes apart.
        let is_list = |run: &&Mention| question.words[run.words.start..run.words.end - 1].iter().any(is_joining);
        let is_mixed = |run: &&Mention| {
            run.marked && question.words[run.words.clone()].iter().any(|word| lacks_capital(question, word))
        };
        let list = unheld.filter(is_list).filter(|run| run.score > mention.score - DOUBT / 2.0 && !is_mixed(run));
        let perhaps = held.filter(|_| list.is_none()).map(|held| held.words.clone());
        let mention = list.filter(|_| chosen.is_empty()).unwrap_or(mention);
        chosen.push(Mention { framed: is_framed(question, &mention.words), perhaps, ..mention.clone() });
    }
    Ok(chosen)
}

/// By the parts of the score that are quick to work out.
fn most_promising(question: &Question, phrasing: &Phrasing, mut runs: Vec<Range<usize>>) -> Vec<Range<usize>> {
    if runs.len() > SCORED {
        let each_word: Vec<f32> = question.words.iter().map(as_title_word).collect();
        runs.sort_by_cached_key(|run| {
            let is_quoted = question.words[run.start].opens_quote && question.words[run.end - 1].closes_quote;
            let score = phrasing.gain_with_title_at(run.clone()) + each_word[run.clone()].iter().sum::<f32>();
            // A long run is seldom a title, whatever its words.
            (!is_quoted, (run.len() as f32 - score) as i32)
        });
        runs.truncate(SCORED);
    }
    runs
}

/// A title with a slip in it, or with its author, is only found by a search. Leaves the mentions best first.
async fn search_among(library: &Library, question: &Question, all: &mut [Mention]) -> Result<()> {
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut best = all.first().map_or(0.0, |best| best.score);
    let has_name = |run: &Range<usize>| question.words[run.clone()].iter().any(|word| word.content || word.capital);
    let mut searched = 0;
    for mention in all.iter_mut().filter(|mention| !mention.held && has_name(&mention.words)) {
        if searched == SEARCHED || mention.score + mention.gain < (best - DOUBT).max(0.0) {
            continue;
        }
        searched += 1;
        let words = question.typed(mention.words.clone()).to_owned();
        let found = find::find(library, Find { words, limit: Some(1), ..Find::default() }).await?;
        match found.matched {
            Matched::None => {}
            Matched::Several if found.unsure => mention.score += mention.gain / 3.0,
            Matched::Corrected => mention.hold(question, -2.0),
            Matched::Exact | Matched::Several => mention.hold(question, 0.0),
        }
        best = best.max(mention.score);
    }
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(())
}

impl Mention {
    /// The run as the name of a book that we don't hold.
    fn unheld(question: &Question, phrasing: &Phrasing, run: Range<usize>) -> Self {
        let words = &question.words[run.clone()];
        let (first, last, inner) = (&words[0], &words[words.len() - 1], &words[..words.len() - 1]);
        let closed_inside = inner.iter().position(|word| word.closes_quote).filter(|_| first.opens_quote);
        let by_follows = closed_inside.is_some_and(|at| words[at + 1].folded == "by");
        // In `A Child Called "It"`, the marks are the title's own.
        let ends_a_name = run.start >= 2 && question.words[run.start - 2..run.start].iter().all(is_within_name);
        let quoted =
            first.opens_quote && !ends_a_name && (by_follows || (last.closes_quote && closed_inside.is_none()));
        let count = |test: &dyn Fn(&Word) -> bool| words.iter().filter(|word| test(word)).count() as f32;
        let marked = quoted || words.iter().any(|word| word.capital);
        let is_stand_in = !marked && question.phrase_at(run.start, STAND_INS) == Some(run.len());
        let as_typed = if quoted { 25.0 } else { -8.0 * count(&|word| word.opens_quote) };
        let score = phrasing.gain_with_title_at(run.clone())
            + words.iter().map(as_title_word).sum::<f32>()
            + as_typed
            + cut_from_name(question, &run);

        // What is odd in a title counts for little once the catalogue vouches for it.
        let pauses: f32 = inner.iter().map(|word| [0.0, 7.0, 12.0][word.after as usize]).sum();
        let mixed_case = 2.0 * count(&|word| word.capital).min(2.0) * count(&|word| lacks_capital(question, word));
        let dangles = |word: &Word| f32::from(u8::from(is_small(word) && is_lower(question, word))) * 4.0;
        let dangling = dangles(last) + if text::listed("a an the", &first.folded) { 0.0 } else { dangles(first) };
        let oddness = if quoted { 0.0 } else { pauses + mixed_case + dangling };
        let is_idle = !marked && words.iter().all(|word| phrasing::is_usual(&word.folded));
        let vouched = 5.0 + 2.0 * words.len().min(5) as f32 - if is_idle { 4.0 } else { 0.0 };
        let gain = if is_stand_in { 0.0 } else { vouched + oddness - if quoted { 0.0 } else { 0.3 * pauses } };
        Self {
            words: run,
            score: score - oddness,
            held: false,
            framed: false,
            marked,
            is_stand_in,
            perhaps: None,
            gain,
        }
    }

    /// Everyday words are only a title where the question leaves room for one.
    fn hold(&mut self, question: &Question, penalty: f32) {
        self.score += self.gain + penalty;
        let has_content = question.words[self.words.clone()].iter().any(|word| word.content);
        let stands_alone = self.words.len() == question.words.len() || (self.words.len() >= 3 && self.score > 0.0);
        let has_room = self.score > if is_framed(question, &self.words) { -6.0 } else { 5.0 };
        self.held = has_content || self.marked || stands_alone || has_room;
    }

    /// Whether a close reading takes a name that we hold for part of one that we don't, or the other way round.
    fn is_rivalled_by(&self, rival: &Self, question: &Question) -> bool {
        let (held, unheld) = if self.held { (self, rival) } else { (rival, self) };
        let adds_to_it = |at: usize| !held.words.contains(&at) && !is_small(&question.words[at]);
        let contains = unheld.words.start <= held.words.start && held.words.end <= unheld.words.end;
        let adds_a_name =
            |at: usize| adds_to_it(at) && (question.words[at].content || question.words[at].folded == "one");
        let adds_in_lower_case = |at: usize| adds_to_it(at) && is_lower(question, &question.words[at]);
        let adds_a_rare_word = |at: usize| adds_a_name(at) && !phrasing::is_usual(&question.words[at].folded);
        let doubt = match (self.held, unheld.words.clone().any(adds_a_name)) {
            (true, true) if unheld.words.clone().any(adds_a_rare_word) => DOUBT_OF_A_NAME,
            (true, true) => (DOUBT + DOUBT_OF_A_NAME) / 2.0,
            (false, _) if held.marked && unheld.words.clone().any(adds_in_lower_case) => DOUBT_OF_A_NAME,
            (false, true) if !held.marked => DOUBT_OF_A_DENIAL,
            _ => DOUBT,
        };
        rival.score > self.score - doubt && !held.is_stand_in && contains && unheld.words.clone().any(adds_to_it)
    }
}

/// How likely a word is in a title. One that questions seldom use is as likely there as anywhere.
fn as_title_word(word: &Word) -> f32 {
    let usual = match word.folded.as_str() {
        folded if phrasing::is_usual(folded) => {
            vocabulary::share_of_titles(folded).unwrap_or(if word.content { -7.0 } else { -10.0 })
        }
        _ if is_small(word) => -3.0,
        _ if !word.content || is_adverb(word) => -1.0,
        _ => 0.5,
    };
    usual + if word.capital { 3.5 } else { 0.0 }
}

/// What counts against a run that has more of a name beside it, so that a book that we hold is not heard inside one
/// that we don't.
fn cut_from_name(question: &Question, run: &Range<usize>) -> f32 {
    let words = &question.words;
    let is_strange = |word: &Word| word.content && !phrasing::is_usual(&word.folded) && !is_adverb(word);
    let mut before = words[..run.start].iter().rev().take_while(|word| word.after == Pause::None);
    let mut after =
        words[run.end - 1..].windows(2).take_while(|pair| pair[0].after == Pause::None).map(|pair| &pair[1]);
    let next = after.clone().next();
    let neighbours = [before.find(|word| !is_small(word)), after.find(|word| !is_small(word) || word.capital)];
    let strangers = neighbours.iter().flatten().filter(|word| is_strange(word)).count() as f32;
    let has_author = next.is_some_and(|next| next.folded == "by")
        && neighbours[1].is_some_and(|name| name.content)
        && !has_deadline(question, run);
    // "Persepolis 2" is not "Persepolis".
    let is_numbered = next.is_some_and(|next| next.folded.parse::<u16>().is_ok())
        || question.phrase_at(run.end, "ii|iii|volume|vol").is_some();
    // In "do you have looking for alaska", the second lead is the start of the title.
    let has_two_leads = question
        .phrase_before(run.start, TITLE_LIKE_LEADS)
        .is_some_and(|at| question.phrase_before(at, LEADS).is_some() || (at == 1 && words[0].folded == "is"));
    // "My Life" may begin a sentence, and its capital still be the title's.
    let is_owned =
        question.phrase_before(run.start, "my|our|your|his|her").is_some_and(|at| !is_lower(question, &words[at]));
    let goes_on = is_owned
        || has_author
        || is_numbered
        || has_two_leads
        || next.is_some_and(|next| text::listed(NOUNS, &next.folded));
    let capitals: f32 = neighbours
        .iter()
        .zip([if run.start > 0 && words[run.start - 1].capital { 7.0 } else { 3.0 }, 7.0])
        .filter(|(word, _)| word.is_some_and(|word| word.capital))
        .map(|(_, cost)| cost)
        .sum();
    -2.0 * strangers - capitals - if goes_on { 15.0 } else { 0.0 }
}

fn is_framed(question: &Question, run: &Range<usize>) -> bool {
    let (words, start, end) = (&question.words, run.start, run.end);
    let leads = question.phrase_before(start, LEADS).is_some();
    let ends_clause = words.get(end).is_some_and(|next| next.after != Pause::None);
    let tails =
        question.phrase_at(end, TAILS).is_some() || (ends_clause && question.phrase_at(end, FINAL_TAILS).is_some());
    (leads && words[start - 1].after != Pause::Stop) || (tails && words[end - 1].after == Pause::None)
}

/// "Actually" and "lendable" are likelier to be the question's than a title's.
fn is_adverb(word: &Word) -> bool {
    !word.capital && word.folded.len() >= 7 && ["ly", "able"].iter().any(|ending| word.folded.ends_with(ending))
}

fn is_lower(question: &Question, word: &Word) -> bool {
    question.text[word.bytes.clone()].starts_with(char::is_lowercase)
}

/// In a title that is typed with capitals, this word would have one.
fn lacks_capital(question: &Question, word: &Word) -> bool {
    is_lower(question, word) && !is_small(word)
}

/// Whether a run adds words to a title of ours that its capitals rule out. Any title begins with one,
/// and someone who gives its later words theirs would have given one to a further word too.
fn overruns(question: &Question, run: &Range<usize>, title: &Range<usize>) -> bool {
    let words = &question.words;
    let is_idle = |at: usize| lacks_capital(question, &words[at]);
    let is_in_title_case = title.len() > 1 && words[title.end - 1].capital;
    let (before, after) = ((run.start..title.start).any(is_idle), (title.end..run.end).any(is_idle));
    run.start <= title.start + usize::from(is_small(&words[title.start]))
        && title.end <= run.end
        && ((before && words[title.start].capital) || (after && (is_in_title_case || has_deadline(question, title))))
}

fn has_deadline(question: &Question, run: &Range<usize>) -> bool {
    question.phrase_at(run.end, "by").is_some() && question.phrase_at(run.end + 1, vocabulary::DEADLINES).is_some()
}

fn is_within_name(word: &Word) -> bool {
    word.capital && word.after == Pause::None && !word.folded.ends_with('s')
}

fn is_joining(word: &Word) -> bool {
    text::listed("and or", &word.folded)
}

fn is_small(word: &Word) -> bool {
    text::listed(SMALL, &word.folded)
}

fn name(question: &Question, run: Range<usize>) -> String {
    question.words[run].iter().map(|word| word.folded.as_str()).collect::<Vec<_>>().join(" ")
}

/// The titles of ours that a statement writes with a capital, longest first.
pub async fn capitalised_titles(library: &Library, text: &Question) -> Result<Vec<Range<usize>>> {
    let count = text.words.len();
    let starts = (0..count).filter(|&at| text.text[text.words[at].bytes.clone()].starts_with(char::is_uppercase));
    let runs = starts.flat_map(|start| (start + 1..=count.min(start + LONGEST / 2)).map(move |end| start..end));
    let mut runs: Vec<_> = runs.filter(|run| text.words[run.clone()].iter().any(|word| word.content)).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let names: Vec<String> = runs.iter().map(|run| name(text, run.clone())).collect();
    let (known, mut titles) = (find::known_titles(library, &names).await?, Vec::<Range<usize>>::new());
    for (run, _) in runs.into_iter().zip(&names).filter(|(_, name)| known.contains(*name)) {
        if titles.iter().all(|other| other.end <= run.start || run.end <= other.start) {
            titles.push(run);
        }
    }
    Ok(titles)
}

/// A run of words cut at "and", "or" and commas, keeping whole any title that we hold; and how many parts we hold.
pub async fn parts(library: &Library, question: &Question, run: Range<usize>) -> Result<(Vec<Range<usize>>, usize)> {
    let joins = |at: usize| is_joining(&question.words[at]);
    let (mut pieces, mut start) = (Vec::new(), run.start);
    for at in run.clone() {
        if joins(at) || question.words[at].after != Pause::None || at + 1 == run.end {
            pieces.extend(Some(start..at + usize::from(!joins(at))).filter(|piece| !piece.is_empty()));
            start = at + 1;
        }
    }
    let spans =
        |from: usize| pieces[from..].iter().map(|last: &Range<usize>| pieces[from].start..last.end).collect::<Vec<_>>();
    let all: Vec<String> = (0..pieces.len()).flat_map(spans).map(|span| name(question, span)).collect();
    let known = find::known_titles(library, &all).await?;
    let (mut parts, mut held, mut from) = (Vec::new(), 0, 0);
    while from < pieces.len() {
        let spans = spans(from);
        let longest = spans.iter().rposition(|span| known.contains(&name(question, span.clone())));
        held += usize::from(longest.is_some());
        parts.push(spans[longest.unwrap_or(0)].clone());
        from += longest.unwrap_or(0) + 1;
    }
    Ok((parts, held))
}
