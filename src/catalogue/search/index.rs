//! Writes the word index, in the caller's transaction.

use foldhash::HashMap;
use sqlx::QueryBuilder;

use super::{
    document::Document,
    posting::{self, Posting},
    query::{is_small, small_word_bit},
    spelling,
};
use crate::catalogue::Title;
use crate::db::{self, Conn, select};
use crate::error::{Result, refuse};
use crate::values::text;

/// Small words are indexed only for titles this short, since only a query made of them looks them up.
const SHORT_TITLE: usize = 3;
const FULL_AT_POSTINGS: usize = 1_100_000;

/// Changes to the index, gathered so that each word's row is written once.
#[derive(Default)]
pub struct Indexer {
    /// In the order they were made: a later posting for a title replaces an earlier one.
    changes: HashMap<Box<str>, Vec<Posting>>,
    count: usize,
    highest_id: i64,
}

impl Indexer {
    pub fn add(&mut self, title: &Title) {
        self.highest_id = self.highest_id.max(title.id.0);
        each_posting(title, |word, posting| self.push(word, posting));
    }

    pub fn remove(&mut self, title: &Title) {
        each_posting(title, |word, _| self.push(word, posting::tombstone(title.id)));
    }

    /// A long import flushes when this says so, which bounds its memory.
    pub fn is_full(&self) -> bool {
        self.count >= FULL_AT_POSTINGS
    }

    pub async fn flush(&mut self, conn: &mut Conn) -> Result<()> {
        if self.highest_id > posting::MAX_TITLE_ID {
            refuse!(conflict, "catalogue_full", "A library can number at most {} titles.", posting::MAX_TITLE_ID);
        }
        let mut changes: Vec<_> = std::mem::take(self).changes.into_iter().collect();
        changes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut new_words = Vec::new();
        for chunk in changes.chunks_mut(512) {
            new_words.extend(write_words(conn, chunk).await?);
        }
        spelling::learn(conn, &new_words).await
    }

    fn push(&mut self, word: &str, posting: Posting) {
        self.count += 1;
        match self.changes.get_mut(word) {
            Some(postings) => postings.push(posting),
            None => drop(self.changes.insert(word.into(), vec![posting])),
        }
    }
}

/// A word that stands in several places is visited last at the one that counts most.
pub(super) fn each_posting(title: &Title, mut visit: impl FnMut(&str, Posting)) {
    let document = Document::of(title);
    let shape = |name: &str| text::words(name).fold((0, 0), |(n, bits), word| (n + 1, bits | small_word_bit(word)));
    let (length, small_words) = shape(&document.main);
    let small_words = small_words | shape(&document.subtitle).1;
    let fields = [
        (&document.subjects, posting::SUBJECT),
        (&document.numbers, posting::SERIES),
        (&document.series, posting::SERIES),
        (&document.subtitle, posting::SUBTITLE),
        (&document.authors, posting::AUTHOR),
    ];
    for (field, place) in fields {
        for word in text::words(field).filter(|word| !is_small(word)) {
            visit(word, posting::new(title.id, place, length, small_words));
        }
    }
    let variants = document.variants.iter().map(|variant| (variant, shape(variant)));
    for (name, (length, small_words)) in variants.chain([(&document.main, (length, small_words))]) {
        let words: Vec<&str> = text::words(name).collect();
        for (at, word) in words.into_iter().enumerate().rev() {
            if length <= SHORT_TITLE || !is_small(word) {
                let place = at.min(posting::LAST_POSITION.into()) as u8;
                visit(word, posting::new(title.id, place, length, small_words));
            }
        }
    }
}

/// Merges changes into the stored rows, and returns the words that had none.
async fn write_words(conn: &mut Conn, changes: &mut [(Box<str>, Vec<Posting>)]) -> Result<Vec<String>> {
    let first_block = changes.iter().flat_map(|(_, postings)| postings).map(posting::block).min();
    let sql = "SELECT word, block, CASE WHEN block >= ?2 THEN entries ELSE x'' END \
               FROM json_each(?1) CROSS JOIN postings ON word = value";
    let words = db::json(changes.iter().map(|(word, _)| &**word));
    let stored: Vec<(String, i64, Vec<u8>)> = select!(conn, sql, words, first_block)?;
    let mut blocks: HashMap<&str, Vec<(i64, &[Posting])>> = HashMap::default();
    for (word, block, entries) in &stored {
        blocks.entry(word).or_default().push((*block, posting::list(entries)));
    }
    let (mut rows, mut new_words) = (Vec::new(), Vec::new());
    for (word, postings) in changes.iter_mut() {
        let mut postings = std::mem::take(postings);
        postings.sort_by_key(posting::id);
        let blocks = blocks.get(&**word).map(Vec::as_slice).unwrap_or_default();
        if blocks.is_empty() {
            new_words.push(word.to_string());
        }
        for changed in postings.chunk_by(|a, b| posting::block(a) == posting::block(b)) {
            let block = posting::block(&changed[0]);
            let stored = blocks.iter().find(|(at, _)| *at == block).map(|(_, stored)| *stored);
            rows.push((&**word, block, merge(stored.unwrap_or_default(), changed)));
        }
    }
    let emptied = db::json(rows.iter().filter(|row| row.2.is_empty()).map(|row| row.0));
    let mut rows = rows.into_iter().peekable();
    while rows.peek().is_some() {
        let mut insert = QueryBuilder::new("INSERT OR REPLACE INTO postings (word, block, entries) ");
        insert.push_values(rows.by_ref().take(128), |mut row, (word, block, entries)| {
            row.push_bind(word).push_bind(block).push_bind(entries);
        });
        insert.build().execute(&mut *conn).await?;
    }
    let sql = "DELETE FROM postings WHERE word IN (SELECT value FROM json_each(?)) AND length(entries) = 0";
    sqlx::query(sql).bind(emptied).execute(conn).await?;
    Ok(new_words)
}

fn merge(stored: &[Posting], changed: &[Posting]) -> Vec<u8> {
    let mut all = [stored, changed].concat();
    all.sort_by_key(posting::id);
    let latest = all.chunk_by(|a, b| posting::id(a) == posting::id(b)).filter_map(<[Posting]>::last);
    latest.filter(|posting| posting::length(posting) > 0).copied().collect::<Vec<_>>().into_flattened()
}
