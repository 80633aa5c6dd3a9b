//! Searching by what a book is about, or by another book. It reads the records alone, and never who borrowed what.

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::works::Works;
use crate::catalogue::search::Matched;
use crate::catalogue::topics::ranking::{self, ByMeaning, Meanings, Wanted};
use crate::catalogue::topics::{Content, backlog::Index, encoder::Vector, reader::Reader, words};
use crate::catalogue::{
    Order, Selection, Title, ages::ADULT, ages::TEEN, main_heading, same_author, title_key, titles,
};
use crate::db::Conn;
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::operations::edited_fields;
use crate::operations::resolve::{self, LookupMode, MAX_QUERY_CHARS};
use crate::values::{TitleId, text};

const BATCH: usize = 40;
/// A list of books like one has no more than this by its author, since many records name no series.
const MOST_BY_ITS_AUTHOR: usize = 2;
const REORDERED: usize = 80;
/// Beside 1 for the first place, and 0.5 for the tenth.
const SAME_READERS: f32 = 0.45;
const LIKENINGS: [&str; 4] = ["like ", "similar to ", "in the style of ", "liked "];
/// What may stand before one of those: "any more books like…".
const LEAD_INS: &str = "a any anything are book books do else have i if im is looking for me more novel novels other please \
    read recommend some something stories there things to want you";

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Topic {
    /// What the books are about, in your own words
    #[arg(long, value_name = "TEXT")]
    pub about: Option<String>,
    /// Books like this one: an ISBN, a barcode, an id or a title
    #[arg(long, value_name = "BOOK")]
    pub like: Option<String>,
    /// With either of those: only books for a reader of this age
    #[arg(long, value_name = "YEARS")]
    pub age: Option<u8>,
}

/// How a search by topic was understood.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Understood {
    /// Without the words that named the reader.
    pub about: Option<String>,
    /// The title and author of the book that the results are like.
    pub like: Option<String>,
    /// The results are known to suit a reader of this age.
    pub age: Option<u8>,
    /// False if they were ranked by their words alone.
    pub by_meaning: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Topic {
    pub fn is_given(&self) -> bool {
        self.about.is_some() || self.like.is_some()
    }

    pub(super) fn check(&self, words: &str) -> Result<()> {
        let ways = [!words.trim().is_empty(), self.about.is_some(), self.like.is_some()];
        if ways.into_iter().filter(|&is_given| is_given).count() > 1 {
            refuse!(invalid, "mixed_search", "Search by words, by a topic or by a like book, but not by two at once.");
        }
        if self.age.is_some() && !self.is_given() {
            refuse!(
                invalid,
                "mixed_search",
                "An age goes with a topic or a like book; other searches take an audience."
            );
        }
        edited_fields::within("topic", self.about.as_deref().unwrap_or_default(), MAX_QUERY_CHARS)
    }
}

/// Fills `works` with the titles that are near, and with no others.
pub(super) async fn gather(
    library: &Library,
    conn: &mut Conn,
    topic: &Topic,
    order: Order,
    works: &mut Works<'_>,
) -> Result<Understood> {
    let (named_reader, about) = Reader::named_in(topic.about.as_deref().unwrap_or_default());
    let model = match &topic.like {
        Some(book) => {
            let book = resolve::book(conn, library.now().today, book, LookupMode::Question).await?;
            Some(book.stock.titles)
        }
        None => likened_to(conn, &about).await?,
    };
    let readers = [topic.age.map(Reader::aged), named_reader].into_iter().flatten();
    let reader = readers.min_by_key(|reader| reader.age).or_else(|| model.iter().flatten().find_map(Reader::of));
    let readers_are_teens = topic.age.is_some_and(|age| (TEEN..ADULT).contains(&age))
        || named_reader.is_some_and(|reader| reader.age > TEEN);
    let mut among = works.filter.could_pass(conn).await?;
    if let Some(reader) = reader.filter(|reader| reader.needs_proof) {
        let mut suiting = words::suiting(conn, reader.age).await?;
        suiting.retain(|id| among.as_ref().is_none_or(|among| among.binary_search(id).is_ok()));
        among = Some(suiting);
    }
    let mut understood = Understood {
        about: model.is_none().then(|| text::clean(&about)),
        like: model.iter().flatten().next().map(Title::label),
        age: reader.filter(|reader| reader.needs_proof).map(|reader| reader.age),
        ..Understood::default()
    };
    let content = match &model {
        Some(editions) => fullest_content(conn, editions).await?,
        None => None,
    };
    let ids = match among {
        // "Something for my toddler" has a reader and no topic.
        Some(suiting) if model.is_none() && understood.age.is_some() && !words::has_terms(&about) => {
            understood.about = None;
            suiting.into_iter().rev().collect()
        }
        among => {
            let wanted = content.as_ref().map_or(Wanted::Described(&about), Wanted::Like);
            nearest(library, conn, wanted, among.as_deref(), &mut understood).await?
        }
    };
    let ids = match (model.iter().flatten().next(), reader) {
        (None, None | Some(Reader { needs_proof: true, .. })) => ids,
        (model, _) => kindred_first(conn, ids, model, readers_are_teens).await?,
    };
    let mut variety = Variety::beside(model.unwrap_or_default());
    let mut selection = Selection::new(conn, works.filter, Some(ids), order).await?;
    while !works.is_full()
        && let Some(mut titles) = selection.next(conn, BATCH).await?
    {
        titles.retain(|title| {
            reader.is_none_or(|reader| reader.may_read(title.youngest_reader())) && variety.admits(title)
        });
        works.admit(conn, titles).await?;
    }
    Ok(understood)
}

async fn nearest(
    library: &Library,
    conn: &mut Conn,
    wanted: Wanted<'_>,
    among: Option<&[TitleId]>,
    understood: &mut Understood,
) -> Result<Vec<TitleId>> {
    let meanings = library.in_memory::<Meanings>();
    let index = Index::Meaning.state(conn, 1).await?;
    let loaded = if index.is_enabled { meanings.load(library.path()).await.ok() } else { None };
    understood.by_meaning = loaded.is_some();
    let warnings = [
        (
            Index::Words.state(conn, 1).await?.waiting > 0,
            "The latest titles are still being indexed, and may be missing.",
        ),
        (
            index.is_enabled && loaded.is_none(),
            "The encoder's files are missing or damaged, so this search is by words alone.",
        ),
        (index.waiting > 0 && loaded.is_some(), "Some titles have no vector yet, and are found by their words alone."),
    ];
    understood.warnings =
        warnings.into_iter().filter(|(is_so, _)| *is_so).map(|(_, warning)| warning.to_owned()).collect();
    let by_meaning = loaded.map(|loaded| ByMeaning { meanings: &meanings, loaded, revision: index.revision });
    ranking::nearest(conn, wanted, among, by_meaning).await
}

/// Moves up those of the nearest that are for the same readers, and that share the model's rarer subject headings.
async fn kindred_first(
    conn: &mut Conn,
    mut ids: Vec<TitleId>,
    model: Option<&Title>,
    for_teens: bool,
) -> Result<Vec<TitleId>> {
    let rest = ids.split_off(ids.len().min(REORDERED));
    let nearest = titles::with_ids(conn, &ids).await?;
    let headings =
        |title: &Title| Vec::from_iter(title.details.subjects.iter().map(|subject| text::fold(main_heading(subject))));
    let all: Vec<Vec<String>> = nearest.iter().map(headings).collect();
    let weighed = |heading: String| {
        (1.0 / (all.iter().filter(|own| own.contains(&heading)).count().max(4) as f32).sqrt(), heading)
    };
    let wanted: Vec<(f32, String)> = model.map(headings).unwrap_or_default().into_iter().map(weighed).collect();
    let stage = |title: &Title| title.youngest_reader().map(|age| [TEEN, ADULT].partition_point(|&next| next <= age));
    let wanted_stage = if for_teens { Some(1) } else { model.and_then(stage) };
    let score = |at: usize| {
        let shared: f32 =
            wanted.iter().filter(|(_, heading)| all[at].contains(heading)).map(|(weight, _)| weight).sum();
        let suits = wanted_stage.is_some() && stage(&nearest[at]) == wanted_stage;
        10.0 / (10 + at) as f32 + shared + if suits { SAME_READERS } else { 0.0 }
    };
    let mut scored: Vec<(f32, TitleId)> = nearest.iter().enumerate().map(|(at, title)| (score(at), title.id)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(scored.into_iter().map(|(_, id)| id).chain(rest).collect())
}

/// What each text means, if the encoder is enabled and its files are sound.
pub async fn meanings_of(library: &Library, texts: Vec<String>) -> Result<Option<Vec<Vector>>> {
    if !Index::Meaning.state(&mut *library.read().await?, 1).await?.is_enabled {
        return Ok(None);
    }
    let Ok(loaded) = library.in_memory::<Meanings>().load(library.path()).await else { return Ok(None) };
    let encode = move || texts.iter().map(|prose| Ok(Some(loaded.encoder.encode(prose)?.whole))).collect();
    tokio::task::spawn_blocking(encode).await?
}

/// Whether a question is for books about something, or like something.
pub fn is_asked_for(question: &str) -> bool {
    const ABOUT: &str = "books about|book about|books on|stories about|novels about|something about|anything about";
    text::mentions(&text::fold(question), ABOUT) || likened_title(question).is_some()
}

/// What "something like Gone Girl" names, if it is of that form.
fn likened_title(about: &str) -> Option<String> {
    let folded = format!(" {}", text::fold(about));
    let (before, title) = LIKENINGS.iter().find_map(|likening| folded.split_once(&format!(" {likening}")))?;
    text::words(before).all(|word| text::listed(LEAD_INS, word)).then(|| title.to_owned())
}

/// The editions of the work that the description is only a likening to.
async fn likened_to(conn: &mut Conn, about: &str) -> Result<Option<Vec<Title>>> {
    let Some(title) = likened_title(about) else { return Ok(None) };
    let found = resolve::identify(conn, &title, LookupMode::Question, None).await?;
    match found.titles.first().filter(|_| matches!(found.matched, Matched::Exact | Matched::Corrected)) {
        Some(title) => Ok(Some(titles::of_work(conn, title.work_id).await?)),
        None => Ok(None),
    }
}

async fn fullest_content(conn: &mut Conn, editions: &[Title]) -> Result<Option<Content>> {
    let contents = Content::of_titles(conn, &editions.iter().map(|title| title.id).collect::<Vec<_>>()).await?;
    Ok(contents.into_iter().max_by_key(|content| content.summary.len() + content.subjects.len()))
}

/// Keeps a list of like books from being the book itself in any format, its sequels, or any one series.
struct Variety {
    editions: Vec<Title>,
    /// The keys of the titles and the series that have had their turn.
    taken: HashSet<String>,
    by_its_author: usize,
}

impl Variety {
    fn beside(editions: Vec<Title>) -> Self {
        Self { taken: editions.iter().flat_map(names).collect(), editions, by_its_author: 0 }
    }

    fn admits(&mut self, title: &Title) -> bool {
        let Some(model) = self.editions.first() else { return true };
        if names(title).any(|name| self.taken.contains(&name)) {
            return false;
        }
        self.taken.extend(names(title));
        let is_by_its_author = !model.authors.is_empty() && same_author(title, model);
        self.by_its_author += usize::from(is_by_its_author);
        !is_by_its_author || self.by_its_author <= MOST_BY_ITS_AUTHOR
    }
}

fn names(title: &Title) -> impl Iterator<Item = String> {
    [title.title_key.clone()].into_iter().chain(title.details.series.as_deref().map(title_key))
}
