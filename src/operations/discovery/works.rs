//! Gathering a search's results: each work once, and only as many as its page needs.

use foldhash::HashSet;

use super::availability::Holding;
use crate::catalogue::{Order, Selection, Title, TitleFilter, search::Search};
use crate::db::Conn;
use crate::error::Result;
use crate::lending::Stock;
use crate::values::{Day, TitleId, WorkId};

/// Hits are ranked within a batch, so it is the same whatever the page.
const HIT_BATCH: usize = 40;
const LARGEST_BATCH: usize = 1000;
/// A search gives up after reading this many titles that pass its filters and lack its words.
const MAX_MISSES: usize = 20_000;

/// The works found so far, each by its best edition.
pub struct Works<'a> {
    pub filter: &'a TitleFilter,
    only_available: bool,
    today: Day,
    wanted: usize,
    seen: HashSet<WorkId>,
    pub titles: Vec<Title>,
}

impl<'a> Works<'a> {
    pub fn new(filter: &'a TitleFilter, only_available: bool, today: Day, wanted: usize) -> Self {
        Self { filter, only_available, today, wanted, seen: HashSet::default(), titles: Vec::new() }
    }

    /// Some of them, with where their copies are.
    pub async fn page(self, conn: &mut Conn, offset: usize, limit: usize) -> Result<Vec<Holding>> {
        let page: Vec<Title> = self.titles.into_iter().skip(offset).take(limit).collect();
        let stocks = Stock::load_many(conn, &work_ids(&page), self.today).await?;
        Ok(stocks.iter().zip(&page).map(|(stock, edition)| Holding::of(stock, edition, self.today)).collect())
    }

    pub fn is_full(&self) -> bool {
        self.titles.len() >= self.wanted
    }

    pub async fn browse(&mut self, conn: &mut Conn, order: Order) -> Result<()> {
        let mut selection = Selection::new(conn, self.filter, None, order).await?;
        let mut count = self.wanted;
        while !self.is_full()
            && let Some(titles) = selection.next(conn, count.min(LARGEST_BATCH)).await?
        {
            self.admit(conn, titles).await?;
            count = count.saturating_mul(2);
        }
        Ok(())
    }

    pub async fn best_hits(&mut self, conn: &mut Conn, mut search: Search) -> Result<()> {
        self.admit_passing(conn, search.take_best().into_iter().map(|hit| hit.title).collect()).await?;
        if self.filter.admits_all() {
            while !self.is_full()
                && let Some(hits) = search.next_batch(conn).await?
            {
                self.admit(conn, hits.into_iter().map(|hit| hit.title).collect()).await?;
            }
        } else if !self.is_full() {
            let selection = Selection::new(conn, self.filter, Some(search.take_unread()), Order::Best).await?;
            self.admit_hits(conn, selection, |titles| search.hits_among(titles)).await?;
        }
        if !self.is_full() && search.outruns_the_index() {
            let selection = Selection::new(conn, self.filter, None, Order::Best).await?;
            self.admit_hits(conn, selection, |titles| search.hits_among(titles)).await?;
        }
        Ok(())
    }

    /// The works that are named take their places among the others.
    pub async fn sorted_hits(&mut self, conn: &mut Conn, mut search: Search, order: Order) -> Result<()> {
        let best = search.take_best().into_iter().map(|hit| hit.title);
        let known: Vec<TitleId> = self.titles.drain(..).chain(best).map(|title| title.id).collect();
        self.seen.clear();
        let among = (!search.outruns_the_index()).then(|| [&known[..], &search.take_unread()].concat());
        let selection = Selection::new(conn, self.filter, among, order).await?;
        let known: HashSet<TitleId> = known.into_iter().collect();
        let is_hit = |title: &Title| known.contains(&title.id) || !search.hits_among(vec![title.clone()]).is_empty();
        self.admit_hits(conn, selection, |titles| titles.into_iter().filter(is_hit).collect()).await
    }

    async fn admit_hits(
        &mut self,
        conn: &mut Conn,
        mut selection: Selection<'_>,
        hits_among: impl Fn(Vec<Title>) -> Vec<Title>,
    ) -> Result<()> {
        let mut misses = 0;
        while !self.is_full()
            && misses < MAX_MISSES
            && let Some(titles) = selection.next(conn, HIT_BATCH).await?
        {
            let read = titles.len();
            let hits = hits_among(titles);
            misses += read - hits.len();
            self.admit(conn, hits).await?;
        }
        Ok(())
    }

    pub async fn admit_passing(&mut self, conn: &mut Conn, mut titles: Vec<Title>) -> Result<()> {
        self.filter.retain(conn, &mut titles).await?;
        self.admit(conn, titles).await
    }

    pub async fn admit(&mut self, conn: &mut Conn, mut titles: Vec<Title>) -> Result<()> {
        titles.retain(|title| self.seen.insert(title.work_id));
        if self.only_available {
            let stocks = Stock::load_many(conn, &work_ids(&titles), self.today).await?;
            let mut free = stocks.iter().map(|stock| !stock.available().is_empty());
            titles.retain(|_| free.next() == Some(true));
        }
        self.titles.extend(titles);
        Ok(())
    }
}

fn work_ids(titles: &[Title]) -> Vec<WorkId> {
    titles.iter().map(|title| title.work_id).collect()
}
