//! Searching the catalogue: one result for each work, with where its copies are today.

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::topic::{self, Topic, Understood};
use super::{availability::Holding, topic_indexing, works::Works};
use crate::catalogue::search::{Matched, WordField};
use crate::catalogue::{Medium, TitleFilter, language_code, main_title, title_key, titles};
use crate::db::Conn;
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::operations::resolve::{self, Identified, LookupMode, MAX_QUERY_CHARS};
use crate::values::text;

pub use crate::catalogue::Order;

pub const MAX_LIMIT: usize = 1000;
const DEFAULT_LIMIT: usize = 10;
const MAX_OFFSET: usize = 10_000;
/// The shares of their letters that such titles have in common with the real ones.
const MISSPELT: f64 = 0.85;
const MISREMEMBERED: f64 = 0.6;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Find {
    /// Any of title, author, series and subject; or an ISBN or a barcode
    #[arg(skip)]
    #[serde(default, rename = "q")]
    pub words: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub topic: Topic,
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

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<Understood>,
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
    request.topic.check(&request.words)?;
    if request.topic.is_given() {
        topic_indexing::catch_up(library).await;
    }
    let mut conn = library.read().await?;
    let filter = request.filters.title_filter(&mut conn).await?;
    let mut works = Works::new(&filter, request.filters.available, library.now().today, request.offset + limit + 1);
    let mut found = Found::default();
    if request.topic.is_given() {
        found.topic = Some(topic::gather(library, &mut conn, &request.topic, request.sort, &mut works).await?);
    } else if request.words.trim().is_empty() {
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
    found.results = works.page(&mut conn, request.offset, limit).await?;
    Ok(found)
}

/// For one box that takes anything: words that no title has, or nearly has, are taken as a topic.
pub async fn by_title_or_topic(library: &Library, request: Find) -> Result<Found> {
    let typed = request.words.trim();
    let by_title = find(library, request.clone()).await?;
    let has_the_words = !by_title.close && !by_title.results.is_empty();
    let is_misremembered = by_title.is_misremembered(typed) && !topic::is_asked_for(typed);
    if typed.is_empty() || by_title.matched != Matched::None || has_the_words || is_misremembered {
        return Ok(by_title);
    }
    let topic = Topic { about: Some(typed.to_owned()), ..Topic::default() };
    let by_topic = find(library, Find { words: String::new(), topic, ..request }).await?;
    // Titles that come close have not been checked against a child's age.
    let is_for_a_child = by_topic.topic.as_ref().is_some_and(|topic| topic.age.is_some());
    Ok(if by_topic.results.is_empty() && !is_for_a_child { by_title } else { by_topic })
}

impl Found {
    /// The one work that the search's words name.
    pub fn the_work(&self) -> Option<&Holding> {
        self.results.first().filter(|_| matches!(self.matched, Matched::Exact | Matched::Corrected))
    }

    /// Whether what was typed is a title that we hold, but for a slip.
    pub fn is_title(&self, typed: &str) -> bool {
        let word_count = |written: &str| text::words(&text::fold(written)).count();
        let is_as_long =
            self.results.first().is_some_and(|work| word_count(main_title(&work.title)) == word_count(typed));
        (self.matched != Matched::None && !self.unsure) || (is_as_long && self.likeness_of_first(typed) >= MISSPELT)
    }

    /// Whether the first result is near enough to what was typed to be the title that was meant.
    pub fn is_misremembered(&self, typed: &str) -> bool {
        self.likeness_of_first(typed) >= MISREMEMBERED
    }

    fn likeness_of_first(&self, typed: &str) -> f64 {
        let likeness =
            |work: &Holding| strsim::normalized_levenshtein(&text::fold(main_title(&work.title)), &text::fold(typed));
        self.results.first().map_or(0.0, likeness)
    }
}

/// Those of the folded phrases that are the main title of something in the catalogue.
pub async fn known_titles(library: &Library, phrases: &[String]) -> Result<HashSet<String>> {
    let keys: Vec<String> = phrases.iter().map(|phrase| title_key(phrase)).collect();
    let known: HashSet<String> = titles::known_keys(&mut *library.read().await?, &keys).await?.into_iter().collect();
    Ok(phrases.iter().zip(&keys).filter(|(_, key)| known.contains(*key)).map(|(phrase, _)| phrase.clone()).collect())
}

impl Filters {
    pub(super) async fn title_filter(&self, conn: &mut Conn) -> Result<TitleFilter> {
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
