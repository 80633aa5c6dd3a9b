//! Searching the catalogue: one result for each work, with where its copies are today.

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::availability::Holding;
use crate::catalogue::search::{Matched, Search, WordField};
use crate::catalogue::{Medium, Selection, Title, TitleFilter, language_code, title_key, titles};
use crate::db::Conn;
use crate::error::{Result, refuse};
use crate::lending::Stock;
use crate::library::Library;
use crate::operations::resolve::{self, Identified, LookupMode, MAX_QUERY_CHARS};
use crate::values::{Day, TitleId, WorkId};

pub use crate::catalogue::Order;

pub const MAX_LIMIT: usize = 1000;
const DEFAULT_LIMIT: usize = 10;
const MAX_OFFSET: usize = 10_000;
/// Hits are ranked within a batch, so it is the same whatever the page.
const HIT_BATCH: usize = 40;
const LARGEST_BATCH: usize = 1000;
/// A search gives up after reading this many titles that pass its filters and lack its words.
const MAX_MISSES: usize = 20_000;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Find {
    /// Any of title, author, series and subject; or an ISBN or a barcode
    #[arg(skip)]
    #[serde(default, rename = "q")]
    pub words: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub filters: Filters,
    /// best, newest or series
    #[arg(long, default_value_t)]
    #[serde(default)]
    pub sort: Order,
    /// How many results to give [default: 10]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// How many results to skip
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    pub offset: usize,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Filters {
    /// Only works by this author
    #[arg(long)]
    pub author: Option<String>,
    /// Only works on this subject
    #[arg(long)]
    pub subject: Option<String>,
    /// Only works in this series
    #[arg(long)]
    pub series: Option<String>,
    /// Only works that can be borrowed today
    #[arg(long)]
    #[serde(default)]
    pub available: bool,
    /// book, large_print, audio, dvd, music, ebook, magazine or other
    #[arg(long)]
    pub medium: Option<Medium>,
    /// Only works for this audience, such as children
    #[arg(long)]
    pub audience: Option<String>,
    /// Only works in this language, by name or code
    #[arg(long)]
    pub language: Option<String>,
    /// A year, or a span such as 1990-1999
    #[arg(long)]
    pub year: Option<Years>,
}

#[derive(Debug, Clone, Copy)]
pub struct Years(i32, i32);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Found {
    #[serde(rename = "match")]
    pub matched: Matched,
    /// The words as the best result spells them, if that is not how they were typed.
    pub corrected: Option<String>,
    pub results: Vec<Holding>,
    /// How many of the first results the words name, or could.
    pub named: usize,
    /// Whether the words are only near the names of those.
    pub unsure: bool,
    /// Whether the results only come close, having not all of the words.
    pub close: bool,
    /// Whether another page follows.
    pub more: bool,
}

/// Anyone may search.
pub async fn find(library: &Library, request: Find) -> Result<Found> {
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    if !(1..=MAX_LIMIT).contains(&limit) {
        refuse!(invalid, "invalid_limit", "A page can have from 1 to {MAX_LIMIT} results.");
    }
    if request.offset > MAX_OFFSET {
        refuse!(invalid, "invalid_offset", "Paging ends at {MAX_OFFSET} results; add words or filters.");
    }
    let mut conn = library.read().await?;
    let filter = request.filters.title_filter(&mut conn).await?;
    let today = library.now().today;
    let mut works = Works {
        filter: &filter,
        only_available: request.filters.available,
        today,
        wanted: request.offset + limit + 1,
        seen: HashSet::default(),
        titles: Vec::new(),
    };
    let mut found = Found {
        matched: Matched::None,
        corrected: None,
        results: Vec::new(),
        named: 0,
        unsure: false,
        close: false,
        more: false,
    };
    if request.words.trim().is_empty() {
        works.browse(&mut conn, request.sort).await?;
    } else {
        let identified = resolve::identify(&mut conn, &request.words, LookupMode::Question, filter.medium).await?;
        let Identified { matched, titles, is_unsure, search, .. } = identified;
        works.admit_passing(&mut conn, titles).await?;
        found.matched = if works.titles.is_empty() { Matched::None } else { matched };
        found.named = if request.sort == Order::Best && request.offset == 0 { works.titles.len() } else { 0 };
        found.unsure = is_unsure;
        if let Some(search) = search {
            found.corrected = search.best().first().and_then(|hit| hit.corrected.clone());
            found.close = search.is_only_close();
            match request.sort {
                Order::Best => works.best_hits(&mut conn, search).await?,
                order => works.sorted_hits(&mut conn, search, order).await?,
            }
        }
    }
    found.more = works.is_full();
    let page: Vec<Title> = works.titles.into_iter().skip(request.offset).take(limit).collect();
    let stocks = Stock::load_many(&mut conn, &work_ids(&page), today).await?;
    found.results = stocks.iter().zip(&page).map(|(stock, edition)| Holding::of(stock, edition, today)).collect();
    Ok(found)
}

/// Those of the folded phrases that are the main title of something in the catalogue.
pub async fn known_titles(library: &Library, phrases: &[String]) -> Result<HashSet<String>> {
    let keys: Vec<String> = phrases.iter().map(|phrase| title_key(phrase)).collect();
    let known: HashSet<String> = titles::known_keys(&mut *library.read().await?, &keys).await?.into_iter().collect();
    Ok(phrases.iter().zip(&keys).filter(|(_, key)| known.contains(*key)).map(|(phrase, _)| phrase.clone()).collect())
}

/// The works found so far, each by its best edition.
struct Works<'a> {
    filter: &'a TitleFilter,
    only_available: bool,
    today: Day,
    wanted: usize,
    seen: HashSet<WorkId>,
    titles: Vec<Title>,
}

impl Works<'_> {
    fn is_full(&self) -> bool {
        self.titles.len() >= self.wanted
    }

    async fn browse(&mut self, conn: &mut Conn, order: Order) -> Result<()> {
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

    async fn best_hits(&mut self, conn: &mut Conn, mut search: Search) -> Result<()> {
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
    async fn sorted_hits(&mut self, conn: &mut Conn, mut search: Search, order: Order) -> Result<()> {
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

    async fn admit_passing(&mut self, conn: &mut Conn, mut titles: Vec<Title>) -> Result<()> {
        self.filter.retain(conn, &mut titles).await?;
        self.admit(conn, titles).await
    }

    async fn admit(&mut self, conn: &mut Conn, mut titles: Vec<Title>) -> Result<()> {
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

impl Filters {
    async fn title_filter(&self, conn: &mut Conn) -> Result<TitleFilter> {
        let mut filter = TitleFilter::default();
        filter.medium = self.medium;
        filter.years = self.year.map(|Years(first, last)| (first, last));
        filter.language = given(&self.language)?.map(|typed| language_code(typed).unwrap_or_default());
        for (field, typed) in
            [(WordField::Author, &self.author), (WordField::Subject, &self.subject), (WordField::Series, &self.series)]
        {
            if let Some(typed) = given(typed)? {
                filter.require_words(conn, field, typed).await?;
            }
        }
        if let Some(typed) = given(&self.audience)? {
            filter.require_audience(conn, typed).await?;
        }
        Ok(filter)
    }
}

fn given(filter: &Option<String>) -> Result<Option<&str>> {
    if filter.as_ref().is_some_and(|typed| typed.chars().count() > MAX_QUERY_CHARS) {
        refuse!(invalid, "too_long", "A filter can have at most {MAX_QUERY_CHARS} characters.");
    }
    Ok(filter.as_deref().filter(|typed| !typed.trim().is_empty()))
}

impl std::str::FromStr for Years {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let (first, last) = written.split_once('-').unwrap_or((written, written));
        let year = |text: &str, open_end| if text.is_empty() { Some(open_end) } else { text.trim().parse().ok() };
        let years = year(first, i32::MIN).zip(year(last, i32::MAX));
        years.map(|(first, last)| Self(first, last)).ok_or("expected a year, or a span such as 1990-1999")
    }
}

impl std::fmt::Display for Years {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.0, self.1)
    }
}

crate::values::serialised_as_text!(Years);
crate::values::described_as!(Years, {"type": "string", "format": "years", "examples": ["1990-1999"]});
