//! Finding the titles that a person's words mean.
//!
//! `candidates` picks likely titles from the word index, `rank` reads each one against the query,
//! and `verdict` says whether the words name one work. What is typed is never query syntax.

mod candidates;
mod document;
mod filter_words;
mod fingerprint;
mod index;
mod posting;
mod query;
mod rank;
mod spelling;
mod verdict;

pub use filter_words::{Wanted, WordField, has_words};
pub use fingerprint::Fingerprint;
pub use index::Indexer;
pub use verdict::{Matched, Naming, Verdict};

use self::{
    candidates::{Candidates, Effort},
    document::Document,
    query::Query,
    rank::Fit,
};
use super::{Medium, Title, titles};
use crate::db::Conn;
use crate::error::Result;
use crate::values::{TitleId, numbers, text};

/// The first batch settles the best hit and the verdict. Later ones only fill pages.
const FIRST_BATCH: usize = 20;
const THOROUGH_BATCH: usize = 36;
const LATER_BATCH: usize = 40;

#[derive(Debug, Clone)]
pub struct Hit {
    pub title: Title,
    pub naming: Naming,
    /// The words as the title spells them, if that is not how they were typed.
    pub corrected: Option<String>,
    fit: Fit,
}

/// The hits of one query, best first, read from the database as they are needed.
pub struct Search {
    query: Query,
    best: Vec<Hit>,
    unread: Candidates,
    /// Nothing has all the words, so titles that have most of them count.
    settle_for_close: bool,
}

impl Search {
    pub async fn start(conn: &mut Conn, typed: &str) -> Result<Self> {
        let mut search = Self::attempt(conn, typed, Effort::Quick).await?;
        let mut respelt = Vec::new();
        for spelling in numbers::respellings(&search.query.folded) {
            respelt.extend(Self::hits_as_respelt(conn, &spelling).await?);
        }
        let is_poor = |hit: &Hit| hit.fit.is_poor() && !hit.naming.is_exact();
        if search.query.terms.is_empty() {
            search.best = search.titles_of_punctuation(conn, typed).await?;
        } else if search.best.first().into_iter().chain(&respelt).all(is_poor) {
            search = Self::attempt(conn, typed, Effort::Thorough).await?;
        }
        search.add_hits(respelt);
        search.settle_for_close = !search.best.iter().any(|hit| hit.fit.has_all());
        let best = search.take_best();
        let read = best.len();
        search.best = search.kept(best);
        // Candidates that have all the words come first, so once most fail there are no more to find.
        if search.best.len() * 4 < read && !search.query.has_only_small_words() {
            search.unread = Candidates::default();
        }
        Ok(search)
    }

    pub fn best(&self) -> &[Hit] {
        &self.best
    }

    pub fn take_best(&mut self) -> Vec<Hit> {
        std::mem::take(&mut self.best)
    }

    /// Whether the hits lack some of the words.
    pub fn is_only_close(&self) -> bool {
        self.settle_for_close
    }

    /// Whether the words name one work. `medium` is the one that was asked for, if any.
    pub fn verdict(&self, medium: Option<Medium>) -> Verdict {
        verdict::of(&self.best, medium)
    }

    /// The hits after `best` and any earlier batch, or `None` at the end.
    pub async fn next_batch(&mut self, conn: &mut Conn) -> Result<Option<Vec<Hit>>> {
        let hits = self.read(conn, LATER_BATCH).await?;
        Ok(Some(self.kept(hits)).filter(|hits| !hits.is_empty()))
    }

    /// Every title that may yet be a hit, likeliest first, for a caller that filters or sorts them before it reads any.
    pub fn take_unread(&mut self) -> Vec<TitleId> {
        self.unread.take(usize::MAX)
    }

    /// Whether any other title could be a hit too, since the index has small words only for short titles.
    pub fn outruns_the_index(&self) -> bool {
        !self.query.terms.is_empty() && self.query.has_only_small_words()
    }

    /// Those of the titles that are hits, best first.
    pub fn hits_among(&self, titles: Vec<Title>) -> Vec<Title> {
        self.kept(self.ranked(titles)).into_iter().map(|hit| hit.title).collect()
    }

    /// With its numbers written the other way, a title is as good as named, but never exactly so.
    async fn hits_as_respelt(conn: &mut Conn, spelling: &str) -> Result<Vec<Hit>> {
        let mut hits = Self::attempt(conn, spelling, Effort::Quick).await?.best;
        hits.retain(|hit| hit.fit.has_all() && !hit.fit.is_poor());
        for hit in &mut hits {
            hit.naming = hit.naming.max(Naming::Respaced);
            hit.fit.cost += rank::cost::RESPELT_NUMBER;
            hit.corrected.get_or_insert_with(|| spelling.to_owned());
        }
        Ok(hits)
    }

    fn add_hits(&mut self, hits: Vec<Hit>) {
        if !hits.is_empty() {
            self.best.extend(hits);
            self.best.sort_by_key(|hit| hit.fit.cost);
            let mut seen = foldhash::HashSet::default();
            self.best.retain(|hit| seen.insert(hit.title.id));
        }
    }

    /// A title such as "?" has no words, and so an empty key.
    async fn titles_of_punctuation(&self, conn: &mut Conn, typed: &str) -> Result<Vec<Hit>> {
        let marks = |written: &str| text::narrow(written).split_whitespace().collect::<String>();
        let mut titles = titles::with_keys(conn, &[""]).await?;
        titles.retain(|title| marks(&title.title) == marks(typed));
        Ok(self.ranked(titles))
    }

    async fn attempt(conn: &mut Conn, typed: &str, effort: Effort) -> Result<Self> {
        let mut query = Query::parse(typed);
        let unread = candidates::find(conn, &mut query, effort).await?;
        let mut search = Self { query, best: Vec::new(), unread, settle_for_close: false };
        search.best = search.read(conn, if effort == Effort::Quick { FIRST_BATCH } else { THOROUGH_BATCH }).await?;
        // Every namesake must be seen before one of them can be called the book.
        while search.best.iter().all(|hit| hit.naming.is_sure()) && !search.unread.is_empty() {
            let more = search.read(conn, LATER_BATCH).await?;
            search.best.extend(more);
        }
        Ok(search)
    }

    async fn read(&mut self, conn: &mut Conn, count: usize) -> Result<Vec<Hit>> {
        let ids = self.unread.take(count);
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.ranked(titles::with_ids(conn, &ids).await?))
    }

    fn ranked(&self, titles: Vec<Title>) -> Vec<Hit> {
        let mut hits: Vec<Hit> = titles.into_iter().map(|title| self.hit(title)).collect();
        hits.sort_by_key(|hit| (hit.fit.cost, hit.title.medium, hit.title.id));
        hits
    }

    fn hit(&self, title: Title) -> Hit {
        let document = Document::of(&title);
        let naming = verdict::naming(&self.query, &title, &document);
        let (fit, corrected) = rank::fit(&self.query, &document, naming);
        Hit { title, naming, corrected, fit }
    }

    fn kept(&self, mut hits: Vec<Hit>) -> Vec<Hit> {
        hits.retain(|hit| hit.fit.has_all() || (self.settle_for_close && hit.fit.is_close()));
        hits
    }
}
