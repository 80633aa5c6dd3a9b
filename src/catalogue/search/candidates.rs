//! Picks the titles worth reading, from postings alone.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{
    posting::{self, Posting},
    query::{Query, is_small, small_word_bit},
    rank::cost,
    spelling,
};
use crate::catalogue::naming::without_article;
use crate::db::{self, Conn, select};
use crate::error::Result;
use crate::values::TitleId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effort {
    /// Trusts every word that the catalogue knows, and wants them all.
    Quick,
    /// Doubts every word, and lets any be wrong.
    Thorough,
}

/// Only the rarest few words are looked up, which bounds the work for a long query.
const MAX_GROUPS: usize = 10;
const MAX_RESPELLINGS: usize = 20;
/// Words commoner than this say too little, without the rarest, to be worth the time.
const MAX_SECOND_SEED: usize = 6000;
const SMALL_WORD_SCAN: usize = 1000;
/// Most searches read no further than this, so the rest are put in order only if they are wanted.
const SORTED_AT_ONCE: usize = 100;

/// Title ids, likeliest first.
#[derive(Default)]
pub struct Candidates {
    sorted: VecDeque<TitleId>,
    /// Each with its rough cost.
    unsorted: Vec<(i32, u32)>,
    /// Those that have been among `sorted`.
    placed: foldhash::HashSet<u32>,
}

/// A typed word, and the catalogue's words that it may stand for, each at a cost.
struct Group {
    position: usize,
    readings: Vec<(String, i32)>,
}

#[derive(Clone, Copy)]
struct Candidate {
    id: u32,
    /// What its words saved over being missing.
    saved: i32,
    found: u8,
    outside_title: u8,
    length: u8,
    small_words: u16,
}

type Lists = HashMap<String, Vec<u8>>;

/// Marks the query's unknown words on the way.
pub async fn find(conn: &mut Conn, query: &mut Query, effort: Effort) -> Result<Candidates> {
    let only_small = query.has_only_small_words();
    let mut groups: Vec<Group> = (0..query.terms.len())
        .filter(|&position| only_small || !query.terms[position].small)
        .take(MAX_GROUPS)
        .map(|position| Group { position, readings: as_typed(query, position) })
        .collect();
    if groups.is_empty() {
        return Ok(Candidates::default());
    }
    let mut lists = Lists::default();
    let (named, begun) = read_as_typed(conn, query, &groups, &mut lists).await?;
    for group in &groups {
        let term = &mut query.terms[group.position];
        term.known = term.small || lists.contains_key(&term.word);
    }
    add_doubts(conn, query, &mut groups, &mut lists, effort).await?;
    let mut ranked = by_rough_cost(query, &groups, &lists, effort);
    // Only short titles have postings for small words, and those may be too few to fill a page.
    if only_small && ranked.len() < SMALL_WORD_SCAN {
        let first: Vec<(u32,)> = select!(conn, "SELECT id FROM titles ORDER BY id LIMIT ?", SMALL_WORD_SCAN as i64)?;
        ranked.extend(first.into_iter().map(|(id,)| (i32::MAX, id)));
    }
    let mut candidates = Candidates::default();
    if ranked.len() > SORTED_AT_ONCE {
        ranked.select_nth_unstable(SORTED_AT_ONCE);
        candidates.unsorted = ranked.split_off(SORTED_AT_ONCE);
    }
    ranked.sort_unstable();
    // A title that the query is or begins gets read whatever its words say, since they may be spaced otherwise.
    let mut ranked = ranked.into_iter().map(|(_, id)| id);
    candidates.place(named.into_iter().chain(ranked.by_ref().take(12)));
    candidates.place(begun.into_iter().chain(ranked));
    Ok(candidates)
}

impl Candidates {
    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty() && self.unsorted.is_empty()
    }

    pub fn take(&mut self, count: usize) -> Vec<TitleId> {
        if count > self.sorted.len() {
            let mut rest = std::mem::take(&mut self.unsorted);
            rest.sort_unstable();
            let unplaced = rest.into_iter().map(|(_, id)| id).filter(|id| !self.placed.contains(id));
            self.sorted.extend(unplaced.map(|id| TitleId(id.into())));
        }
        self.sorted.drain(..count.min(self.sorted.len())).collect()
    }

    fn place(&mut self, ids: impl Iterator<Item = u32>) {
        self.sorted.extend(ids.filter(|&id| self.placed.insert(id)).map(|id| TitleId(id.into())));
    }
}

/// The word itself, and the word joined to each neighbour, in case a space is too many.
fn as_typed(query: &Query, position: usize) -> Vec<(String, i32)> {
    let word = |at: usize| query.terms.get(at).map(|term| term.word.as_str());
    let pairs = [position.wrapping_sub(1), position].map(|at| Some([word(at)?, word(at + 1)?].concat()));
    let joined = pairs.into_iter().flatten().map(|pair| (pair, cost::RESPACED));
    [(query.terms[position].word.clone(), 0)].into_iter().chain(joined).collect()
}

/// Limits are written into the SQL, since SQLite plans a statement anew whenever one is bound.
///
/// One round trip for the typed words' postings, the titles with the query's key, and those that it begins.
async fn read_as_typed(
    conn: &mut Conn,
    query: &Query,
    groups: &[Group],
    lists: &mut Lists,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let sql = "SELECT word, entries FROM json_each(?1) CROSS JOIN postings ON word = value \
        UNION ALL SELECT '', CAST(json_array( \
            json((SELECT json_group_array(id) FROM (SELECT id FROM titles WHERE title_key = ?2 LIMIT 1000))), \
            json((SELECT json_group_array(id) FROM (SELECT id FROM (SELECT id AS begun FROM titles \
                WHERE title_key > ?2 AND title_key < ?2 || char(1114111) LIMIT 300) \
                CROSS JOIN titles ON id = begun WHERE title LIKE ?3 || '%' LIMIT 10)))) AS BLOB)";
    // Keys have no articles, so a typed one picks among the titles that the rest begins.
    let article = &query.folded[..query.folded.len() - without_article(&query.folded).len()];
    let rows = select!(conn, sql, unread_words(groups, lists), &query.key, article)?;
    gather(lists, rows);
    Ok(serde_json::from_slice(&lists.remove("").unwrap_or_default())?)
}

/// Adds respellings, splits and completions of the doubtful words.
async fn add_doubts(
    conn: &mut Conn,
    query: &Query,
    groups: &mut [Group],
    lists: &mut Lists,
    effort: Effort,
) -> Result<()> {
    let term = |group: &Group| &query.terms[group.position];
    let mut doubted: Vec<&mut Group> =
        groups.iter_mut().filter(|group| effort == Effort::Thorough || !term(group).known).collect();
    let typed: Vec<&str> = doubted.iter().map(|group| term(group).word.as_str()).collect();
    let near = match effort {
        _ if typed.is_empty() => Vec::new(),
        Effort::Quick => spelling::near(conn, &typed, 1).await?,
        Effort::Thorough => spelling::near(conn, &typed, 2).await?,
    };
    for (group, near) in doubted.iter_mut().zip(near) {
        let term = &query.terms[group.position];
        let respelt = near.into_iter().filter(|(word, slips)| !is_small(word) && (*slips == 1 || !term.known));
        group.readings.extend(respelt.take(MAX_RESPELLINGS).map(|(word, n)| (word, cost::of_slips(n, term.known))));
    }
    let halves: Vec<String> =
        doubted.iter().flat_map(|group| splits(&term(group).word)).flatten().map(str::to_owned).collect();
    let known_halves = known_words(conn, &halves).await?;
    for group in doubted {
        let is_word = |half: &&str| is_small(half) || known_halves.iter().any(|known| known == half);
        for pair in splits(&query.terms[group.position].word).filter(|pair| pair.iter().all(is_word)) {
            let longer = pair.into_iter().filter(|half| !is_small(half)).max_by_key(|half| half.len());
            group.readings.extend(longer.map(|half| (half.to_owned(), cost::HALF_A_WORD)));
        }
    }
    let words = unread_words(groups, lists);
    if words != "[]" {
        gather(
            lists,
            select!(conn, "SELECT word, entries FROM json_each(?) CROSS JOIN postings ON word = value", words)?,
        );
    }
    let last = groups.last_mut().filter(|group| group.position + 1 == query.terms.len());
    if let Some(group) = last.filter(|group| effort == Effort::Thorough || !term(group).known) {
        let sql = "SELECT word, entries FROM postings WHERE word > ?1 AND word < ?1 || char(1114111) LIMIT 30";
        let mut completions = Lists::default();
        gather(&mut completions, select!(conn, sql, &term(group).word)?);
        let cost = cost::of_completing(term(group));
        group.readings.extend(completions.keys().map(|word| (word.clone(), cost)));
        for (word, list) in completions {
            lists.entry(word).or_insert(list);
        }
    }
    Ok(())
}

fn splits(word: &str) -> impl Iterator<Item = [&str; 2]> {
    word.char_indices().skip(1).take(24).map(|(at, _)| [&word[..at], &word[at..]])
}

async fn known_words(conn: &mut Conn, words: &[String]) -> Result<Vec<String>> {
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let sql =
        "SELECT json_group_array(value) FROM json_each(?) WHERE EXISTS (SELECT 1 FROM postings WHERE word = value)";
    let known: String =
        sqlx::query_scalar(sql).bind(db::json(words.iter().map(String::as_str))).fetch_one(conn).await?;
    Ok(serde_json::from_str(&known)?)
}

fn unread_words(groups: &[Group], lists: &Lists) -> String {
    let words = groups.iter().flat_map(|group| &group.readings).map(|(word, _)| word.as_str());
    let mut words: Vec<&str> = words.filter(|word| !lists.contains_key(*word)).collect();
    words.sort_unstable();
    words.dedup();
    db::json(words)
}

/// A word's rows come in the order of their blocks.
fn gather(lists: &mut Lists, rows: Vec<(String, Vec<u8>)>) {
    for (word, entries) in rows {
        lists.entry(word).and_modify(|list| list.extend(&entries)).or_insert(entries);
    }
}

fn by_rough_cost(query: &Query, groups: &[Group], lists: &Lists, effort: Effort) -> Vec<(i32, u32)> {
    let lists_of = |group: &Group| -> Vec<(&[Posting], i32)> {
        group.readings.iter().filter_map(|(word, cost)| Some((posting::list(lists.get(word)?), *cost))).collect()
    };
    let mut groups: Vec<_> = groups.iter().map(|group| (group.position, lists_of(group))).collect();
    groups.retain(|(_, lists)| !lists.is_empty());
    groups.sort_by_key(|(_, lists)| lists.iter().map(|(list, _)| list.len()).sum::<usize>());
    // A title that has all the words has the rarest, and one that lacks just one has one of the two rarest.
    let (seeds, may_lack) = if effort == Effort::Quick { (1, 0) } else { (2, groups.len() / 2) };
    let seed_lists = groups.iter().enumerate().take(seeds).filter(|(at, (_, lists))| {
        *at == 0 || lists.iter().map(|(list, _)| list.len()).sum::<usize>() <= MAX_SECOND_SEED
    });
    let seed_postings = seed_lists.flat_map(|(_, (_, lists))| lists).flat_map(|(list, _)| *list);
    let mut candidates: Vec<Candidate> = seed_postings.map(Candidate::from).collect();
    candidates.sort_by_key(|candidate| candidate.id);
    candidates.dedup_by_key(|candidate| candidate.id);
    for (seen, (position, lists)) in (1..).zip(&groups) {
        credit(&mut candidates, *position, lists);
        candidates.retain(|candidate| usize::from(candidate.found) + may_lack >= seen);
    }
    let small_words =
        query.terms.iter().fold(0, |bits, term| bits | small_word_bit(&term.word)) & !small_word_bit("by");
    let length = query.terms.iter().filter(|term| term.word != "by").count() as i32;
    candidates.iter().map(|candidate| (candidate.rough_cost(length, small_words), candidate.id)).collect()
}

/// Credits each candidate with its cheapest reading of one typed word.
fn credit(candidates: &mut [Candidate], position: usize, lists: &[(&[Posting], i32)]) {
    let mut best = vec![(cost::MISSING, 0); candidates.len()];
    for &(list, reading_cost) in lists {
        let mut note = |at: usize, posting: &Posting| {
            let place = posting::place(posting);
            let misplaced = (place <= posting::LAST_POSITION).then(|| usize::from(place).abs_diff(position).min(3));
            best[at] = best[at].min((reading_cost + cost::of_place(place) + misplaced.unwrap_or(0) as i32, place));
        };
        // Walk the shorter side, and search the longer.
        if list.len() < candidates.len() {
            let mut from = 0;
            for posting in list {
                from += gallop(&candidates[from..], |candidate| candidate.id < posting::id(posting));
                if candidates.get(from).is_some_and(|candidate| candidate.id == posting::id(posting)) {
                    note(from, posting);
                }
            }
        } else {
            let mut rest = list;
            for (at, candidate) in candidates.iter().enumerate() {
                rest = &rest[gallop(rest, |posting| posting::id(posting) < candidate.id)..];
                if let Some(posting) = rest.first().filter(|posting| posting::id(posting) == candidate.id) {
                    note(at, posting);
                }
            }
        }
    }
    for (candidate, (cost, place)) in candidates.iter_mut().zip(best).filter(|(_, (cost, _))| *cost < cost::MISSING) {
        candidate.saved += cost::MISSING - cost;
        candidate.found += 1;
        candidate.outside_title += u8::from(place > posting::LAST_POSITION);
    }
}

/// `partition_point`, for a point that is probably near the start.
fn gallop<T>(items: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    let mut end = 1;
    while end < items.len() && is_before(&items[end - 1]) {
        end *= 4;
    }
    items[..end.min(items.len())].partition_point(is_before)
}

impl From<&Posting> for Candidate {
    fn from(posting: &Posting) -> Self {
        let (length, small_words) = (posting::length(posting), posting::small_words(posting));
        Self { id: posting::id(posting), saved: 0, found: 0, outside_title: 0, length, small_words }
    }
}

impl Candidate {
    fn rough_cost(&self, typed_length: i32, typed_small_words: u16) -> i32 {
        let surplus = i32::from(self.length) - (typed_length - i32::from(self.outside_title));
        let length = match surplus {
            _ if self.outside_title == self.found => cost::NO_TITLE_WORD,
            ..0 => -surplus * cost::UNTYPED_WORD,
            _ => (surplus * cost::UNTYPED_WORD).min(cost::MAX_UNTYPED),
        };
        length + (typed_small_words & !self.small_words).count_ones() as i32 * cost::MISSING_SMALL - self.saved
    }
}
