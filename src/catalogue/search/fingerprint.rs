//! A sum over the word index that is the same in any order, so that titles can be held against it in little memory.

use std::hash::BuildHasher;

use foldhash::{HashSet, quality::FixedState};
use futures_util::TryStreamExt;

use super::{index::each_posting, posting, spelling};
use crate::catalogue::Title;
use crate::db::Conn;
use crate::error::Result;
use crate::values::text;

#[derive(Default)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn add(&mut self, title: &Title) {
        // Of a word that stands twice, the index keeps the later posting.
        let mut words: Vec<(u64, u64)> = Vec::new();
        each_posting(title, |word, posting| words.push((hash(word), hash((word, posting::block(&posting), posting)))));
        words.reverse();
        words.sort_by_key(|&(word, _)| word);
        words.dedup_by_key(|&mut (word, _)| word);
        self.0 = words.iter().fold(self.0, |sum, (_, entry)| sum.wrapping_add(*entry));
    }

    /// Also whether a slip would find each word.
    pub async fn fits_the_stored(&self, conn: &mut Conn) -> Result<bool> {
        let buckets: Vec<(String, String)> =
            sqlx::query_as("SELECT bucket, words FROM spellings").fetch_all(&mut *conn).await?;
        let spelt: HashSet<u64> = buckets
            .iter()
            .flat_map(|(bucket, words)| text::words(words).map(move |word| hash((bucket.as_str(), word))))
            .collect();
        let mut sum = 0u64;
        let mut fits = true;
        let mut rows =
            sqlx::query_as::<_, (String, i64, Vec<u8>)>("SELECT word, block, entries FROM postings").fetch(conn);
        while let Some((word, block, entries)) = rows.try_next().await? {
            let word = word.as_str();
            let postings = posting::list(&entries);
            sum = postings.iter().fold(sum, |sum, &posting| sum.wrapping_add(hash((word, block, posting))));
            fits &= postings.is_sorted_by_key(posting::id);
            fits &= spelling::homes(word).all(|bucket| spelt.contains(&hash((bucket.as_str(), word))));
        }
        Ok(fits && sum == self.0)
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}
