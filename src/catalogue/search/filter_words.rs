//! Words that an author, subject or series must have, and the titles that could have them.

use super::{posting, query::is_small, rank::run_together, spelling};
use crate::catalogue::main_heading;
use crate::db::{self, Conn, select};
use crate::error::Result;
use crate::values::text;

/// Only the longest few words are looked up, which bounds the work for a long filter.
const LOOKED_UP: usize = 6;
const LONGEST_PART: usize = 40;
/// In bytes, as is `SHORTEST_WITH_A_SLIP`. "JRR" may be one record's word and another's three.
const LONGEST_INITIALS: usize = 3;
const SHORTEST_WITH_A_SLIP: usize = 6;

#[derive(Debug, Clone, Copy)]
pub enum WordField {
    Author,
    Subject,
    Series,
}

pub struct Wanted {
    /// Longest first.
    words: Vec<Word>,
    /// The single letters that it begins with, run together.
    initials: String,
    /// What was typed between quotation marks, which must be the whole heading.
    heading: Option<String>,
}

struct Word {
    text: String,
    is_initial: bool,
    /// It may have a slip, or be two words. One that the catalogue has in this field is meant as it is.
    is_doubted: bool,
}

/// Whether `value` has each of the typed words, but for a plural, its spacing, or a slip in a long one.
pub fn has_words(value: &str, typed: &str) -> bool {
    Wanted::new(typed).is_in(value)
}

impl Wanted {
    pub fn new(typed: &str) -> Self {
        let folded = text::fold(typed);
        let initials: String = text::words(&folded).take_while(|word| word.len() == 1).collect();
        let only_small = text::words(&folded).all(is_small);
        let word = |(at, text): (usize, &str)| Word {
            text: text.to_owned(),
            is_initial: at < initials.len(),
            is_doubted: true,
        };
        let mut words: Vec<Word> =
            text::words(&folded).enumerate().filter(|(_, text)| only_small || !is_small(text)).map(word).collect();
        words.sort_by(|a, b| (b.text.len(), &a.text, a.is_initial).cmp(&(a.text.len(), &b.text, b.is_initial)));
        words.dedup_by(|a, b| a.text == b.text);
        let is_quoted = typed.trim().strip_prefix('"').is_some_and(|rest| rest.ends_with('"'));
        Self { words, initials, heading: is_quoted.then_some(folded) }
    }

    pub fn is_in(&self, value: &str) -> bool {
        if let Some(heading) = &self.heading {
            return text::fold(main_heading(value)) == *heading;
        }
        let value = text::fold(value);
        let held: Vec<&str> = text::words(&value).collect();
        // "J.R.R." is typed where the record has "JRR".
        let has_initials = held.contains(&self.initials.as_str());
        let has = |word: &Word| (word.is_initial && has_initials) || (0..held.len()).any(|at| word.begins(&held[at..]));
        !self.words.is_empty() && self.words.iter().all(has)
    }

    /// Stops doubting the words that the catalogue has in this field. Gives the ids, in order, of all titles that could
    /// have the words there; or nothing, if the index can't tell.
    pub async fn look_up(&mut self, conn: &mut Conn, field: WordField) -> Result<Option<Vec<u32>>> {
        let place = match field {
            WordField::Author => posting::AUTHOR,
            WordField::Subject => posting::SUBJECT,
            WordField::Series => posting::SERIES,
        };
        let mut titles = self.words.is_empty().then(Vec::new);
        for word in self.words.iter_mut().take(LOOKED_UP) {
            let plurals = word.plurals();
            let mut found = postings(conn, &plurals).await?;
            word.is_doubted =
                word.text.len() <= LONGEST_INITIALS || !found.iter().any(|one| posting::place(one) == place);
            let mut others = Vec::from_iter(word.is_initial.then(|| self.initials.clone()));
            if word.is_doubted {
                others.extend(first_parts(&word.text));
                others.extend(
                    spelling::near(conn, &[&word.text], 1)
                        .await?
                        .into_iter()
                        .flatten()
                        .filter(|_| word.may_slip())
                        .map(|near| near.0),
                );
            }
            // Small words are not in the index.
            if plurals.iter().chain(&others).any(|reading| reading.is_empty() || is_small(reading)) {
                continue;
            }
            found.extend(postings(conn, &others).await?);
            let mut ids: Vec<u32> = found.iter().map(posting::id).collect();
            ids.sort();
            ids.dedup();
            ids.retain(|id| titles.as_ref().is_none_or(|earlier| earlier.binary_search(id).is_ok()));
            titles = Some(ids);
        }
        Ok(titles)
    }
}

impl Word {
    fn begins(&self, held: &[&str]) -> bool {
        self.text.trim_end_matches('s') == held[0].trim_end_matches('s')
            || self.irregular_plural().is_some_and(|plural| plural == held[0])
            || (self.is_doubted && run_together(&self.text, held.iter().copied()).is_some())
            || (self.may_slip() && spelling::slips(&self.text, held[0], 1).is_some())
    }

    fn may_slip(&self) -> bool {
        self.is_doubted && self.text.len() >= SHORTEST_WITH_A_SLIP && spelling::slips_allowed(&self.text) > 0
    }

    /// "Mystery" and "mysteries" give each other.
    fn irregular_plural(&self) -> Option<String> {
        let swap =
            |ending, other| Some(format!("{}{other}", self.text.strip_suffix(ending).filter(|stem| stem.len() > 2)?));
        swap("ies", "y").or_else(|| swap("y", "ies"))
    }

    fn plurals(&self) -> Vec<String> {
        let stem = self.text.trim_end_matches('s');
        (usize::from(stem.is_empty())..=3)
            .map(|count| format!("{stem}{}", "s".repeat(count)))
            .chain([self.text.clone()])
            .chain(self.irregular_plural())
            .collect()
    }
}

/// What the first word that is not small could be, if this is several run together; and "", if they could all be small.
fn first_parts(word: &str) -> Vec<String> {
    let mut starts = vec![0];
    let mut parts = Vec::new();
    for start in 0..word.len().min(LONGEST_PART) {
        let rest = word.get(start..).filter(|_| starts.contains(&start)).unwrap_or_default();
        for part in (1..=rest.len().min(LONGEST_PART)).filter_map(|end| rest.get(..end)) {
            if is_small(part) { starts.push(start + part.len()) } else { parts.push(part.to_owned()) }
        }
    }
    parts.extend(starts.contains(&word.len()).then(String::new));
    parts
}

async fn postings(conn: &mut Conn, words: &[String]) -> Result<Vec<posting::Posting>> {
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let sql = "SELECT entries FROM postings WHERE word IN (SELECT value FROM json_each(?))";
    let rows: Vec<(Vec<u8>,)> = select!(conn, sql, db::json(words.iter().map(String::as_str)))?;
    Ok(rows.iter().flat_map(|(entries,)| posting::list(entries)).copied().collect())
}
