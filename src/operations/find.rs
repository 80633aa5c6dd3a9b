//! Searching the catalogue: one result for each work, with where its copies are today.

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::availability::Holding;
use super::resolve::{self, Setting};
use crate::catalogue::search::Matched;
use crate::catalogue::{Medium, Title, language_code, series_place, title_key, titles};
use crate::db::Conn;
use crate::error::{Result, refuse};
use crate::lending::Stock;
use crate::library::Library;
use crate::values::{Day, TitleId, WorkId, text, word_enum};

pub const MAX_LIMIT: usize = 1000;
const DEFAULT_LIMIT: usize = 10;
const MAX_OFFSET: usize = 10_000;
const BROWSE_BATCH: usize = 500;
/// A search with no words may read every title, so such searches get only some of the connections.
static BROWSERS: tokio::sync::Semaphore = tokio::sync::Semaphore::const_new(3);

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

word_enum! {
    #[derive(Default)]
    Order {
        #[default]
        Best = "best",
        Newest = "newest",
        Series = "series",
    }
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
    let filters = &request.filters;
    let words = if request.words.trim().is_empty() { filters.as_words() } else { request.words.clone() };
    let _turn = if words.is_empty() { BROWSERS.acquire().await.ok() } else { None };
    let mut conn = library.read().await?;
    let wanted = request.offset.saturating_add(limit + 1);
    let mut works = Works { filters, today: library.now().today, seen: HashSet::default(), titles: Vec::new() };
    let mut found = Found {
        matched: Matched::None,
        corrected: None,
        results: Vec::new(),
        named: 0,
        unsure: false,
        close: false,
        more: false,
    };
    if words.is_empty() && request.sort != Order::Best {
        browse_in_order(&mut conn, &mut works, wanted, request.sort).await?;
    } else if words.is_empty() {
        browse(&mut conn, &mut works, wanted).await?;
    } else {
        let identified = resolve::identify(&mut conn, &words, Setting::Question, filters.medium).await?;
        if !request.words.trim().is_empty() {
            works.admit(&mut conn, identified.titles).await?;
            found.named = works.titles.len();
        }
        found.matched = if found.named == 0 { Matched::None } else { identified.matched };
        found.unsure = identified.is_unsure;
        if let Some(mut search) = identified.search {
            found.corrected = search.best().first().and_then(|hit| hit.corrected.clone());
            found.close = search.is_only_close();
            let mut batch = Some(search.take_best());
            while let Some(hits) = batch {
                works.admit(&mut conn, hits.into_iter().map(|hit| hit.title).collect()).await?;
                let enough = request.sort == Order::Best && works.titles.len() >= wanted;
                batch = if enough { None } else { search.next_batch(&mut conn).await? };
            }
        }
    }
    let Works { mut titles, today, .. } = works;
    sort(&mut titles, request.sort);
    if request.sort != Order::Best || request.offset > 0 {
        found.named = 0;
    }
    found.more = titles.len() >= wanted;
    let page: Vec<Title> = titles.into_iter().skip(request.offset).take(limit).collect();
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
    filters: &'a Filters,
    today: Day,
    seen: HashSet<WorkId>,
    titles: Vec<Title>,
}

impl Works<'_> {
    async fn admit(&mut self, conn: &mut Conn, mut titles: Vec<Title>) -> Result<()> {
        titles.retain(|title| self.filters.admit(title) && self.seen.insert(title.work_id));
        if self.filters.available {
            let stocks = Stock::load_many(conn, &work_ids(&titles), self.today).await?;
            let mut free = stocks.iter().map(|stock| !stock.available().is_empty());
            titles.retain(|_| free.next() == Some(true));
        }
        self.titles.extend(titles);
        Ok(())
    }
}

/// With no words, the latest additions to the catalogue that pass the filters.
async fn browse(conn: &mut Conn, works: &mut Works<'_>, wanted: usize) -> Result<()> {
    let mut before = TitleId(i64::MAX);
    let Filters { medium, year, language, audience, .. } = works.filters;
    // The first letters only, since a slip or an accent may follow.
    let stem = |audience: &str| text::fold(audience).chars().take(2).collect();
    let sieve = titles::Sieve {
        medium: *medium,
        years: year.map(|Years(first, last)| (first, last)),
        language: language.as_deref().and_then(language_code),
        audience: audience.as_deref().map(stem),
    };
    while works.titles.len() < wanted {
        let batch = titles::latest(conn, before, &sieve, BROWSE_BATCH.min(wanted * 2)).await?;
        let Some(last) = batch.last() else { break };
        before = last.id;
        works.admit(conn, batch).await?;
    }
    Ok(())
}

async fn browse_in_order(conn: &mut Conn, works: &mut Works<'_>, wanted: usize, order: Order) -> Result<()> {
    for ids in titles::ids_in_order(conn, order == Order::Series).await?.chunks(BROWSE_BATCH) {
        let batch = titles::with_ids(conn, ids).await?;
        works.admit(conn, batch).await?;
        // A series is in order only once all of it is read.
        if order == Order::Newest && works.titles.len() >= wanted {
            break;
        }
    }
    Ok(())
}

fn sort(titles: &mut [Title], order: Order) {
    match order {
        Order::Best => {}
        Order::Newest => titles.sort_by_key(|title| std::cmp::Reverse(title.year)),
        Order::Series => titles.sort_by_cached_key(|title| {
            let place = title
                .details
                .series_number
                .as_deref()
                .and_then(series_place)
                .map_or(i64::MAX, |place| (place * 100.0) as i64);
            (title.details.series.is_none(), title.details.series.as_deref().map(text::fold), place, title.year)
        }),
    }
}

fn work_ids(titles: &[Title]) -> Vec<WorkId> {
    titles.iter().map(|title| title.work_id).collect()
}

impl Filters {
    /// What to look for when there are only filters.
    fn as_words(&self) -> String {
        [&self.author, &self.subject, &self.series].into_iter().flatten().cloned().collect::<Vec<_>>().join(" ")
    }

    fn admit(&self, title: &Title) -> bool {
        let details = &title.details;
        let has = |wanted: &Option<String>, values: &[String]| {
            wanted
                .as_ref()
                .is_none_or(|wanted| values.iter().any(|value| crate::catalogue::search::has_words(value, wanted)))
        };
        has(&self.author, &title.authors)
            && has(&self.subject, &details.subjects)
            && has(&self.series, details.series.as_slice())
            && has(&self.audience, details.audience.as_slice())
            && self.medium.is_none_or(|medium| medium == title.medium)
            && self.language.as_deref().is_none_or(|language| language_code(language) == details.language)
            && self.year.is_none_or(|Years(first, last)| title.year.is_some_and(|year| (first..=last).contains(&year)))
    }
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
