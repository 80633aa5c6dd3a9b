//! The index of the stemmed words in titles, subjects and summaries, and BM25 over it. Both are SQLite's FTS5.

use foldhash::HashMap;

use super::{Content, terms, terms::Term};
use crate::db::{self, Conn};
use crate::error::Result;
use crate::values::{TitleId, text};

/// How common a word is, is judged from how far apart this many of its titles are.
const SAMPLE: i64 = 50;
/// A title is near if its matches weigh a share of what the description's few rarest words weigh: this one, or for a
/// description of fewer words than those, the larger one.
const NEAR_SHARES: [f32; 2] = [0.3, 0.4];
const RAREST: usize = 3;

#[derive(Debug, Clone, Copy, Default)]
pub struct Match {
    pub bm25: f32,
    rarity: f32,
}

#[derive(Default)]
pub struct Matches {
    pub of_title: HashMap<TitleId, Match>,
    /// The inverse document frequency of each term, times its weight.
    pub rarities: HashMap<String, f32>,
    near_rarity: f32,
}

/// How many matches of a word in a title a search may score, which is what its time goes with.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub matches: f32,
    /// The rarest terms that are scored whatever they cost.
    pub terms: usize,
}

/// `present` are those of the `changed` titles that still exist.
pub async fn write(conn: &mut Conn, changed: &[TitleId], present: &[Content]) -> Result<()> {
    let row = |content: &Content| {
        let [title, subjects, summary] =
            [&content.title, &content.subjects, &content.summary].map(|part| text::fold(part));
        serde_json::json!([content.id.0, title, subjects, summary])
    };
    let age = |content: &Content| Some(vec![content.id.0, content.youngest_reader?.into()]);
    let changed = db::json(changed.iter().map(|id| id.0));
    let sql = "DELETE FROM topic_words WHERE rowid IN (SELECT value FROM json_each(?)); \
        DELETE FROM topic_ages WHERE id IN (SELECT value FROM json_each(?)); \
        INSERT INTO topic_words (rowid, title, subjects, summary) \
            SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?); \
        INSERT INTO topic_ages SELECT value ->> 0, value ->> 1 FROM json_each(?)";
    let (rows, ages) = (db::json(present.iter().map(row)), db::json(present.iter().filter_map(age)));
    sqlx::query(sql).bind(&changed).bind(&changed).bind(rows).bind(ages).execute(conn).await?;
    Ok(())
}

/// The titles that are known to suit a reader of this age, in the order of their ids.
pub async fn suiting(conn: &mut Conn, age: u8) -> Result<Vec<TitleId>> {
    let sql = "SELECT json_group_array(id) FROM topic_ages WHERE youngest <= ?";
    let ids: String = sqlx::query_scalar(sql).bind(age).fetch_one(conn).await?;
    let mut ids: Vec<TitleId> = serde_json::from_str::<Vec<i64>>(&ids)?.into_iter().map(TitleId).collect();
    ids.sort_unstable();
    Ok(ids)
}

/// Whether a description has more than filler in it.
pub fn has_terms(description: &str) -> bool {
    text::words(&text::fold(description)).any(terms::is_telling)
}

/// BM25 is a sum over terms, so each is asked for alone, and the commonest are left out if time is short.
pub async fn search(conn: &mut Conn, description: &str, budget: Budget) -> Result<Matches> {
    let (titles, mut counted) = count_titles(conn, terms::of(description)).await?;
    counted.sort_by(|a, b| a.1.total_cmp(&b.1));
    let rarity = |count: f32| ((titles + 1.0) / (count + 1.0)).ln().max(0.1);
    let rarities = counted.iter().map(|(term, count)| (term.phrases.clone(), term.weight() * rarity(*count))).collect();
    let rarest: f32 = counted.iter().take(RAREST).map(|(term, count)| term.weight() * rarity(*count)).sum();
    let near_rarity = NEAR_SHARES[usize::from(counted.len() < RAREST)] * rarest;
    let mut spent = 0.0;
    let affordable = counted.iter().take_while(|(_, count)| {
        spent += count;
        spent <= budget.matches
    });
    let affordable = affordable.count().max(counted.iter().filter(|(_, count)| *count == 0.0).count() + budget.terms);
    counted.truncate(affordable);

    let sql = "SELECT group_concat((SELECT json_group_array(json_array(rowid, CAST(-1e9 * rank AS INTEGER))) \
        FROM topic_words WHERE topic_words MATCH value AND rank MATCH 'bm25(2, 1, 1)')) FROM json_each(?)";
    let queries = db::json(counted.iter().map(|(term, _)| term.as_query()));
    let lists: Option<String> = sqlx::query_scalar(sql).bind(queries).fetch_one(conn).await?;
    let lists: Vec<Vec<(i64, f32)>> = serde_json::from_str(&format!("[{}]", lists.unwrap_or_default()))?;

    let mut matches = Matches { rarities, near_rarity, ..Matches::default() };
    for ((term, count), list) in counted.iter().zip(lists) {
        let (weight, rarity) = (term.weight(), rarity(*count));
        for (id, billionths) in list {
            let found = matches.of_title.entry(TitleId(id)).or_default();
            found.bm25 += weight * f32::from(term.repeats) * billionths / 1e9;
            found.rarity += weight * rarity;
        }
    }
    Ok(matches)
}

impl Matches {
    /// Whether a topic was asked for, and not a story told.
    pub fn is_of_few_words(&self) -> bool {
        self.rarities.len() <= RAREST
    }
    pub fn is_near(&self, title: TitleId) -> bool {
        self.of_title.get(&title).is_some_and(|found| found.rarity >= self.near_rarity)
    }
}

/// Roughly how many titles there are, and how many of them have each term.
async fn count_titles(conn: &mut Conn, terms: Vec<Term>) -> Result<(f32, Vec<(Term, f32)>)> {
    let sql = "SELECT coalesce((SELECT min(id) FROM titles), 0), coalesce((SELECT max(id) FROM titles), 0), \
        json_group_array(json((SELECT json_array(count(*), coalesce(max(rowid), 0)) \
            FROM (SELECT rowid FROM topic_words WHERE topic_words MATCH value LIMIT ?2)))) FROM json_each(?1)";
    let queries = db::json(terms.iter().map(Term::as_query));
    let (first, last, samples): (i64, i64, String) =
        sqlx::query_as(sql).bind(queries).bind(SAMPLE).fetch_one(conn).await?;
    let span = |to: i64| (to - first + 1).max(SAMPLE) as f32;
    let count =
        |(seen, reached): (i64, i64)| seen as f32 * if seen < SAMPLE { 1.0 } else { span(last) / span(reached) };
    let samples: Vec<(i64, i64)> = serde_json::from_str(&samples)?;
    Ok((span(last), terms.into_iter().zip(samples.into_iter().map(count)).collect()))
}
