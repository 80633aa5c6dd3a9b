//! The titles that are near a description or another title, nearest first.

use std::{path::Path, sync::Arc};

use foldhash::HashMap;
use tokio::sync::{OnceCell, RwLock};

use super::encoder::{self, Encoder, Vector};
use super::vectors::{self, AllSigns, Compact, Signs};
use super::words::{self, Budget, Matches};
use super::{Content, encoder_files};
use crate::db::Conn;
use crate::error::Result;
use crate::values::TitleId;

const WORDS_ALONE: Budget = Budget { matches: 40_000.0, terms: 2 };
/// The meaning stands in for common words.
const WORDS_WITH_MEANING: Budget = Budget { matches: 2500.0, terms: 0 };
/// The most titles that a search gives; with meaning, those with the best words may come on top of that.
const SHORTLIST: usize = 1000;
const SHORTLIST_BY_WORDS: usize = 200;
/// These many are compared with the description word by word.
const CLOSELY_READ: usize = 100;

// The weights beside a cosine. docs/performance.md says how they were chosen.
const BM25_WEIGHT: f32 = 0.045;
const WORD_LIKENESS_WEIGHT: f32 = 2.5;
const COMMONPLACE_WEIGHT: f32 = 0.7;
const USUAL_RARITY: f32 = 5.0;
/// Below this cosine, or for a short topic this share of the best one, a title is near only if its words are.
const NEAR_COSINE: f32 = 0.32;
const NEAR_SHARE_OF_BEST: f32 = 0.7;

/// What any request for a book means, whatever the book. It is taken away from what is asked.
const COMMONPLACES: [&str; 10] = [
    "I am looking for a book that I read as a child",
    "A novel about a girl",
    "A book about a boy",
    "A children's book from years ago",
    "Young adult fiction series",
    "Help me find the title of this story",
    "I can't remember the name of the book or the author",
    "The main character goes somewhere and something happens",
    "A fantasy book that I read in school",
    "A story about a family",
];

/// What a process keeps in memory of one library's meanings.
#[derive(Default)]
pub struct Meanings {
    loaded: OnceCell<Arc<Loaded>>,
    signs: RwLock<AllSigns>,
}

pub struct Loaded {
    pub encoder: Encoder,
    commonplace: Vector,
}

/// The means to search by meaning, as of one revision of its index.
pub struct ByMeaning<'a> {
    pub meanings: &'a Meanings,
    pub loaded: Arc<Loaded>,
    pub revision: i64,
}

pub enum Wanted<'a> {
    Described(&'a str),
    Like(&'a Content),
}

struct Candidate {
    id: TitleId,
    score: f32,
    is_near: bool,
}

impl Meanings {
    /// After a failure it tries again, so that mended files need no restart.
    pub async fn load(&self, library: &Path) -> Result<Arc<Loaded>> {
        let folder = encoder_files::folder_beside(library);
        let load = move || -> Result<Arc<Loaded>> {
            let encoder = Encoder::load(&folder)?;
            let each = COMMONPLACES.iter().map(|prose| Ok(encoder.encode(prose)?.whole));
            let each = each.collect::<Result<Vec<Vector>>>()?;
            Ok(Arc::new(Loaded { encoder, commonplace: encoder::sum(&each).map(|part| part / each.len() as f32) }))
        };
        self.loaded.get_or_try_init(async || tokio::task::spawn_blocking(load).await?).await.cloned()
    }
}

/// `among` is in the order of the ids.
pub async fn nearest(
    conn: &mut Conn,
    wanted: Wanted<'_>,
    among: Option<&[TitleId]>,
    by_meaning: Option<ByMeaning<'_>>,
) -> Result<Vec<TitleId>> {
    let description = match wanted {
        Wanted::Described(description) => description.to_owned(),
        // The words of a title say little that its summary does not say better.
        Wanted::Like(content) if !content.summary.is_empty() => {
            format!("{0}. {0}. {1}", content.subjects, content.summary)
        }
        Wanted::Like(content) => content.as_prose(),
    };
    let Some(by_meaning) = by_meaning else {
        let matches = words::search(conn, &description, WORDS_ALONE).await?;
        return Ok(best_by_words(&matches, among, SHORTLIST, |id| matches.is_near(id)));
    };
    let stored = match wanted {
        Wanted::Like(content) => vectors::of_titles(conn, &[content.id]).await?.pop(),
        Wanted::Described(_) => None,
    };
    let (loaded, prose) = (by_meaning.loaded.clone(), description.clone());
    let encoding = tokio::task::spawn_blocking(move || match stored {
        Some((_, vector)) => Ok(encoder::Encoded { whole: vector.expanded(), words: Vec::new() }),
        None => loaded.encoder.encode_description(&prose),
    });
    let matches = words::search(conn, &description, WORDS_WITH_MEANING).await?;
    let asked = encoding.await??;
    let mut candidates = by_meaning.candidates(conn, &asked.whole, stored.map(|(id, _)| id), &matches, among).await?;
    let closely_read = candidates.len().min(CLOSELY_READ);
    compare_words(conn, &asked.words, &matches, &mut candidates[..closely_read]).await?;
    Ok(candidates.into_iter().filter(|candidate| candidate.is_near).map(|candidate| candidate.id).collect())
}

fn best_by_words(
    matches: &Matches,
    among: Option<&[TitleId]>,
    count: usize,
    keep: impl Fn(TitleId) -> bool,
) -> Vec<TitleId> {
    let passes = |id: TitleId| keep(id) && among.is_none_or(|among| among.binary_search(&id).is_ok());
    let mut scored: Vec<(f32, TitleId)> =
        matches.of_title.iter().filter(|(id, _)| passes(**id)).map(|(id, found)| (found.bm25, *id)).collect();
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    scored.into_iter().take(count).map(|(_, id)| id).collect()
}

impl ByMeaning<'_> {
    /// Best first, by their vectors and their BM25.
    async fn candidates(
        &self,
        conn: &mut Conn,
        asked: &Vector,
        itself: Option<TitleId>,
        matches: &Matches,
        among: Option<&[TitleId]>,
    ) -> Result<Vec<Candidate>> {
        let commonplace = &self.loaded.commonplace;
        let particular = encoder::unit(std::array::from_fn(|at| asked[at] - COMMONPLACE_WEIGHT * commonplace[at]));
        let signs = &self.meanings.signs;
        if signs.read().await.revision < self.revision {
            signs.write().await.refresh(conn, self.revision).await?;
        }
        let shortlist = signs.read().await.shortlist(&Signs::of(&particular), among, SHORTLIST);
        let by_words = best_by_words(matches, among, SHORTLIST_BY_WORDS, |_| true);
        let bm25 = |id: TitleId| matches.of_title.get(&id).map_or(0.0, |found| found.bm25);
        // A paragraph scores far more than a line, and should count only somewhat more.
        let bm25_weight = BM25_WEIGHT / by_words.first().map_or(1.0, |&best| bm25(best).max(1.0).sqrt());
        let mut ids = [&shortlist[..], &by_words].concat();
        ids.sort_unstable();
        ids.dedup();
        let both = [&particular, asked].map(Compact::of);
        let cosines = |(id, vector): (TitleId, Compact)| (id, (vector.cosine(&both[0]), vector.cosine(&both[1])));
        let cosines: HashMap<TitleId, (f32, f32)> =
            vectors::of_titles(conn, &ids).await?.into_iter().map(cosines).collect();
        if shortlist.iter().filter(|id| cosines.contains_key(id)).count() * 2 < shortlist.len() {
            // Most of what is in memory has been removed from the catalogue.
            *signs.write().await = AllSigns::default();
        }
        let others =
            cosines.iter().filter(|(id, _)| Some(**id) != itself && (itself.is_some() || matches.is_of_few_words()));
        let near = others.map(|(_, (_, plain))| NEAR_SHARE_OF_BEST * plain).fold(NEAR_COSINE, f32::max);
        let candidate = |id: TitleId| {
            // One that has no vector yet stands on its words.
            let (particular, plain) = cosines.get(&id).copied().unwrap_or((bm25_weight * bm25(id), 0.0));
            Candidate { id, score: particular + bm25_weight * bm25(id), is_near: plain >= near || matches.is_near(id) }
        };
        let mut candidates: Vec<Candidate> = ids.into_iter().map(candidate).collect();
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(candidates)
    }
}

/// Credits each candidate with how like each of the asked words its own likest word is, rare words counting most.
async fn compare_words(
    conn: &mut Conn,
    asked: &[(String, Vector)],
    matches: &Matches,
    candidates: &mut [Candidate],
) -> Result<()> {
    if asked.is_empty() {
        return Ok(());
    }
    let weighed =
        |(word, vector): &(String, Vector)| (Signs::of(vector), *matches.rarities.get(word).unwrap_or(&USUAL_RARITY));
    let asked: Vec<(Signs, f32)> = asked.iter().map(weighed).collect();
    let total: f32 = asked.iter().map(|(_, rarity)| rarity).sum();
    let likeness = |own: &[Signs]| {
        let best =
            |(word, rarity): &(Signs, f32)| rarity * own.iter().map(|own| own.likeness(word)).fold(0.0, f32::max);
        asked.iter().map(best).sum::<f32>() / total
    };
    let ids: Vec<TitleId> = candidates.iter().map(|candidate| candidate.id).collect();
    let stored = vectors::words_of_titles(conn, &ids).await?;
    let likenesses: HashMap<TitleId, f32> = stored.iter().map(|(id, own)| (*id, likeness(own))).collect();
    let usual = likenesses.values().sum::<f32>() / likenesses.len().max(1) as f32;
    for candidate in &mut *candidates {
        candidate.score += WORD_LIKENESS_WEIGHT * likenesses.get(&candidate.id).unwrap_or(&usual);
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(())
}
