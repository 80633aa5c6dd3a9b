//! Which of the catalogue's words a misspelt one could be.
//!
//! A slip leaves a word's first two letters or its last two alone. So words are kept in buckets by
//! length and by each end, and a handful of buckets hold every word near a given one.

use std::collections::BTreeMap;

use crate::db::{self, Conn, select};
use crate::error::Result;
use crate::values::text;

const LENGTHS: std::ops::RangeInclusive<usize> = 3..=40;

/// Adds words to their buckets. A word that leaves the catalogue may stay: it finds nothing.
pub async fn learn(conn: &mut Conn, words: &[String]) -> Result<()> {
    let mut additions: BTreeMap<String, String> = BTreeMap::new();
    for word in words {
        for bucket in homes(word) {
            additions.entry(bucket).or_default().extend([word, " "]);
        }
    }
    let sql = "INSERT INTO spellings (bucket, words) SELECT key, value FROM json_each(?) WHERE true \
               ON CONFLICT DO UPDATE SET words = words || excluded.words";
    sqlx::query(sql).bind(serde_json::to_string(&additions)?).execute(conn).await?;
    Ok(())
}

/// The buckets that a word of the catalogue's is kept in.
pub fn homes(word: &str) -> impl Iterator<Item = String> {
    can_slip(word).then(|| buckets(word, word.chars().count())).into_iter().flatten()
}

/// For each typed word, the words within `reach` slips of it, with how many slips, nearest first.
pub async fn near(conn: &mut Conn, typed: &[&str], reach: usize) -> Result<Vec<Vec<(String, usize)>>> {
    let buckets_near = |word: &str| -> Vec<String> {
        let length = word.chars().count();
        let reach = reach.min(slips_allowed(word));
        (length.saturating_sub(reach)..=length + reach).filter(|_| reach > 0).flat_map(|n| buckets(word, n)).collect()
    };
    let sql = "SELECT bucket, words FROM spellings WHERE bucket IN (SELECT value FROM json_each(?))";
    let stored: Vec<(String, String)> = select!(conn, sql, db::json(typed.iter().flat_map(|word| buckets_near(word))))?;
    let near_one = |word: &str| {
        let wanted = buckets_near(word);
        let reach = reach.min(slips_allowed(word));
        let words = stored.iter().filter(|(bucket, _)| wanted.contains(bucket)).flat_map(|(_, all)| text::words(all));
        let mut near: Vec<_> = words.filter_map(|other| Some((other.to_owned(), slips(word, other, reach)?))).collect();
        // The one slip that changes both ends: the middle of a four-letter word swapped.
        if let [a, b, c, d] = word.chars().collect::<Vec<_>>()[..] {
            near.push((String::from_iter([a, c, b, d]), 1));
        }
        near.retain(|(other, _)| other != word);
        near.sort_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)));
        near.dedup();
        near
    };
    Ok(typed.iter().map(|word| near_one(word)).collect())
}

pub fn slips_allowed(typed: &str) -> usize {
    match typed.chars().count() {
        _ if !can_slip(typed) => 0,
        ..5 => 1,
        _ => 2,
    }
}

/// The letters dropped, added, changed or swapped between two words, if no more than `reach`.
pub fn slips(a: &str, b: &str, reach: usize) -> Option<usize> {
    let letters = |word: &str| word.chars().fold(0u64, |set, c| set | 1 << (u32::from(c) % 64));
    let width = if a.is_ascii() { 1 } else { 4 };
    if a.len().abs_diff(b.len()) > reach * width || (letters(a) ^ letters(b)).count_ones() as usize > 2 * reach {
        return None;
    }
    let (a, b) = differing_parts(a, b);
    let slips = match (a.chars().count(), b.chars().count()) {
        (0, length) | (length, 0) => length,
        (1, 1) => 1,
        (2, 2) if a.chars().rev().eq(b.chars()) => 1,
        _ if reach < 2 => return None,
        _ => strsim::osa_distance(a, b),
    };
    (slips <= reach).then_some(slips)
}

/// What is left of two words without the start and the end that they share.
pub fn differing_parts<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let shared = |(x, y): (char, char)| (x == y).then_some(x.len_utf8());
    let start: usize = a.chars().zip(b.chars()).map_while(shared).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a.chars().rev().zip(b.chars().rev()).map_while(shared).sum();
    (&a[..a.len() - end], &b[..b.len() - end])
}

/// A number that is nearly right is another number.
fn can_slip(word: &str) -> bool {
    LENGTHS.contains(&word.chars().count()) && !word.starts_with(|c: char| c.is_ascii_digit())
}

fn buckets(word: &str, length: usize) -> [String; 2] {
    let (start, end): (String, String) = (word.chars().take(2).collect(), word.chars().rev().take(2).collect());
    [format!("<{start}{length}"), format!(">{end}{length}")]
}
