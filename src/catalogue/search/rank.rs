//! How well one title fits a query, as a cost.

use super::{
    Naming,
    document::Document,
    posting,
    query::{Query, Term, is_small},
    spelling,
};
use crate::catalogue::naming::without_article;
use crate::values::text;

/// The scale that rough and fine ranking share. A title that is named outright costs less than `UNNAMED`.
pub mod cost {
    use super::{Term, posting};

    pub const UNNAMED: i32 = 10;
    pub const RESPACED: i32 = 12;
    pub const RESPELT_NUMBER: i32 = 5;
    /// In rough ranking, which sees only one half of two words that were run together.
    pub const HALF_A_WORD: i32 = 24;
    pub const MISSING: i32 = 120;
    pub const MISSING_SMALL: i32 = 24;
    pub const UNTYPED_WORD: i32 = 4;
    pub const MAX_UNTYPED: i32 = 24;
    pub const NO_TITLE_WORD: i32 = 2;
    pub const OUT_OF_ORDER: i32 = 3;
    /// Above this, the search looks again and doubts every word.
    pub const POOR: i32 = 48;

    /// A word that the catalogue knows was probably meant.
    pub fn of_slips(slips: usize, known: bool) -> i32 {
        slips as i32 * 14 + if known { 30 } else { 0 }
    }

    pub fn of_completing(term: &Term) -> i32 {
        if term.known && term.word.chars().count() > 3 { 40 } else { 16 }
    }

    pub fn of_place(place: u8) -> i32 {
        match place {
            posting::SUBTITLE | posting::SERIES => 5,
            posting::SUBJECT => 8,
            posting::AUTHOR => 1,
            _ => 0,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Fit {
    pub cost: i32,
    /// How many typed words, small ones aside, the title has and lacks.
    found: usize,
    missing: usize,
    /// How many of those found are another word than the real one that was typed.
    doubtful: usize,
}

impl Fit {
    pub fn has_all(&self) -> bool {
        self.missing == 0
    }

    pub fn is_close(&self) -> bool {
        self.found >= self.missing + 2 * self.doubtful
    }

    /// Whether the title begins with the very words, or has them and hardly more.
    pub fn is_as_typed(&self) -> bool {
        self.cost <= cost::UNNAMED + 6
    }

    pub fn is_poor(&self) -> bool {
        self.cost > cost::POOR
    }
}

/// The fit, and the query as the title spells it if that differs.
pub fn fit(query: &Query, document: &Document, naming: Naming) -> (Fit, Option<String>) {
    let whole = |cost| (Fit { cost, found: query.terms.len(), missing: 0, doubtful: 0 }, None);
    // Of two titles that are named, the one with the article as it was typed comes first.
    let as_typed = query.folded.starts_with(&document.main) || query.folded.ends_with(&document.main);
    match naming {
        Naming::Literal => return whole(0),
        Naming::Whole => {
            return whole(if query.folded == document.main {
                0
            } else if as_typed {
                1
            } else {
                2
            });
        }
        Naming::Main => return whole(if as_typed { 3 } else { 4 }),
        Naming::Respaced => {
            let cost = if query.terms.iter().all(|term| term.known) { cost::UNNAMED + 4 } else { 6 };
            return (whole(cost).0, by_words(query, &document.main, document).1);
        }
        _ => {}
    }
    let names = [&document.main].into_iter().chain(&document.variants);
    let fits = names.map(|name| match begins(query, name) {
        Some(cost) => [whole(cost), by_words(query, name, document)].into_iter().min_by_key(|(fit, _)| fit.cost),
        None => Some(by_words(query, name, document)),
    });
    fits.flatten().min_by_key(|(fit, _)| fit.cost).unwrap_or(whole(cost::MISSING))
}

/// The cost of reading the query as the start of the title, still being typed.
fn begins(query: &Query, name: &str) -> Option<i32> {
    let (rest, dropped_article) = match name.strip_prefix(&query.folded) {
        Some(rest) => (rest, 0),
        None => (without_article(name).strip_prefix(&query.folded)?, 2),
    };
    let last = query.terms.last()?;
    let cut_short = !rest.starts_with(' ') && last.known && (last.word.chars().count() > 3 || query.terms.len() == 1);
    let untyped = rest.matches(' ').count().min(3) as i32;
    Some(cost::UNNAMED + dropped_article + untyped + if cut_short { 36 } else { 0 })
}

struct Word<'a> {
    text: &'a str,
    place: u8,
    taken: bool,
}

/// Pairs each typed word with its cheapest word in the record.
fn by_words(query: &Query, name: &str, document: &Document) -> (Fit, Option<String>) {
    let fields = [
        (name, 0),
        (&document.subtitle, posting::SUBTITLE),
        (&document.authors, posting::AUTHOR),
        (&document.series, posting::SERIES),
        (&document.numbers, posting::SERIES),
        (&document.subjects, posting::SUBJECT),
    ];
    let word = |place| move |text| Word { text, place, taken: false };
    let mut words: Vec<Word> =
        fields.into_iter().flat_map(|(field, place)| text::words(field).map(word(place))).collect();
    let mut fit = Fit { cost: cost::UNNAMED, found: 0, missing: 0, doubtful: 0 };
    let mut spelt = Vec::new();
    let mut respelt = false;
    let mut previous = None;
    let only_small = query.has_only_small_words();
    let mut at = 0;
    while let Some(term) = query.terms.get(at) {
        let counts = usize::from(only_small || !term.small);
        match cheapest(&query.terms[at..], &words, previous) {
            Some(pairing) => {
                let paired = &mut words[pairing.word..pairing.word + pairing.words];
                paired.iter_mut().for_each(|word| word.taken = true);
                spelt.extend(paired.iter().map(|word| word.text));
                respelt |= pairing.respelt;
                fit.doubtful += usize::from(pairing.respelt && term.known);
                previous = (paired[0].place == 0).then_some(pairing.word + pairing.words - 1).or(previous);
                fit.cost += pairing.cost;
                fit.found += counts;
                at += pairing.terms;
            }
            None => {
                fit.cost += match term.word.as_str() {
                    "by" if at + 1 < query.terms.len() => 1,
                    _ if counts == 0 => cost::MISSING_SMALL,
                    _ => cost::MISSING,
                };
                fit.missing += counts;
                spelt.push(&term.word);
                at += 1;
            }
        }
    }
    let untyped = words.iter().filter(|word| word.place == 0 && !word.taken);
    let untyped: i32 = untyped.map(|word| if is_small(word.text) { 1 } else { cost::UNTYPED_WORD }).sum();
    fit.cost += if previous.is_some() { untyped.min(cost::MAX_UNTYPED) } else { cost::NO_TITLE_WORD };
    (fit, respelt.then(|| spelt.join(" ")))
}

struct Pairing {
    cost: i32,
    word: usize,
    /// How many of the record's words and of the typed ones it takes: two on one side if spacing differs.
    words: usize,
    terms: usize,
    respelt: bool,
}

fn cheapest(terms: &[Term], words: &[Word], previous: Option<usize>) -> Option<Pairing> {
    let term = &terms[0];
    let typed = terms[0].word.as_str();
    let reach = if term.small { 0 } else { spelling::slips_allowed(typed).min(if term.known { 1 } else { 2 }) };
    let pairings = words.iter().enumerate().filter(|(_, word)| !word.taken).filter_map(|(at, word)| {
        let pairing = |cost, words, terms, respelt| Pairing { cost, word: at, words, terms, respelt };
        let mut pairing = if word.text == typed {
            pairing(0, 1, 1, false)
        } else if let Some(count) = run_together(typed, words[at..].iter().map(|word| word.text)) {
            pairing(cost::RESPACED, count, 1, true)
        } else if let Some(count) = run_together(word.text, terms.iter().map(|term| term.word.as_str())) {
            pairing(cost::RESPACED, 1, count, true)
        } else {
            let slips = (reach > 0).then(|| spelling::slips(typed, word.text, reach)).flatten();
            let slipped = slips.map(|slips| (cost::of_slips(slips, term.known), true));
            let begun = (terms.len() == 1 && word.text.starts_with(typed)).then(|| (cost::of_completing(term), false));
            let (cost, respelt) = slipped.into_iter().chain(begun).min()?;
            pairing(cost, 1, 1, respelt)
        };
        let out_of_order = word.place == 0 && previous.is_some_and(|previous| at < previous);
        pairing.cost += cost::of_place(word.place) + if out_of_order { cost::OUT_OF_ORDER } else { 0 };
        Some(pairing)
    });
    pairings.min_by_key(|pairing| pairing.cost)
}

/// How many of `parts` make up `whole` when run together.
pub fn run_together<'a>(mut whole: &str, parts: impl Iterator<Item = &'a str>) -> Option<usize> {
    for (count, part) in (1..).zip(parts) {
        whole = whole.strip_prefix(part)?;
        if whole.is_empty() {
            return Some(count);
        }
    }
    None
}
