//! What each title means, as it is stored and scanned.
//!
//! Only the signs of each vector stay in memory, 48 bytes a title. They pick a shortlist, whose vectors are then read.

use super::encoder::{Encoded, Vector, WIDTH};
use crate::db::{self, Conn};
use crate::error::Result;
use crate::values::TitleId;

/// Parts of a unit vector hardly pass ±0.3, so this fills a byte.
const SCALE: f32 = 400.0;
/// Keeping more of a title's words favours long summaries, and finds fewer books.
const WORDS_KEPT: usize = 32;
/// Each revision is a few dozen titles.
const REVISIONS_AT_ONCE: i64 = 500;

/// One bit for each part of a vector.
#[derive(Debug, Clone, Copy)]
pub struct Signs([u64; WIDTH / 64]);

/// A vector of unit length, with a byte for each part.
#[derive(Debug, Clone, Copy)]
pub struct Compact([u8; WIDTH]);

/// The signs of every title that has a vector, and of some that were since removed.
#[derive(Default)]
pub struct AllSigns {
    pub revision: i64,
    /// In order.
    ids: Vec<u32>,
    signs: Vec<Signs>,
}

impl Compact {
    pub fn of(vector: &Vector) -> Self {
        Self(vector.map(|part| (part * SCALE).round() as i8 as u8))
    }

    pub fn expanded(&self) -> Vector {
        self.0.map(|byte| f32::from(byte as i8) / SCALE)
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let products = self.0.iter().zip(&other.0).map(|(&a, &b)| i32::from(a as i8) * i32::from(b as i8));
        products.sum::<i32>() as f32 / (SCALE * SCALE)
    }
}

impl Signs {
    const BYTES: usize = WIDTH / 8;

    pub fn of(vector: &Vector) -> Self {
        let bits = |parts: &[f32]| parts.iter().fold(0, |bits, part| bits << 1 | u64::from(*part > 0.0));
        Self(std::array::from_fn(|at| bits(&vector[at * 64..][..64])))
    }

    /// From -1 to 1, as a cosine is.
    pub fn likeness(&self, other: &Self) -> f32 {
        1.0 - 2.0 * f32::from(self.distance(other)) / WIDTH as f32
    }

    fn distance(&self, other: &Self) -> u16 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>() as u16
    }

    fn to_bytes(self) -> impl Iterator<Item = u8> {
        self.0.into_iter().flat_map(u64::to_le_bytes)
    }

    fn list(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let one =
            |bytes: &[u8; Self::BYTES]| Self(std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at])));
        bytes.as_chunks().0.iter().map(one)
    }
}

impl AllSigns {
    /// Reads only what was written since it last did.
    pub async fn refresh(&mut self, conn: &mut Conn, revision: i64) -> Result<()> {
        let sql = "SELECT json_group_array(id), CAST(group_concat(signs, '') AS BLOB) \
            FROM topic_vectors INDEXED BY topic_signs WHERE revision > ? AND revision <= ?";
        while self.revision < revision {
            let reached = revision.min(self.revision + REVISIONS_AT_ONCE);
            let query = sqlx::query_as(sql).bind(self.revision).bind(reached);
            let (ids, signs): (String, Option<Vec<u8>>) = query.fetch_one(&mut *conn).await?;
            let signs = signs.unwrap_or_default();
            let mut rows: Vec<(u32, Signs)> =
                serde_json::from_str::<Vec<u32>>(&ids)?.into_iter().zip(Signs::list(&signs)).collect();
            rows.sort_unstable_by_key(|(id, _)| *id);
            rows.into_iter().for_each(|(id, signs)| self.set(id, signs));
            self.revision = reached;
        }
        Ok(())
    }

    /// The `count` titles that are most like `wanted`, in no order.
    pub fn shortlist(&self, wanted: &Signs, among: Option<&[TitleId]>, count: usize) -> Vec<TitleId> {
        // A distance and a place in one number, which is quick to select by.
        let key = |at: usize| u64::from(self.signs[at].distance(wanted)) << 32 | at as u64;
        let mut keys: Vec<u64> = match among {
            Some(ids) => ids.iter().filter_map(|id| self.ids.binary_search(&(id.0 as u32)).ok()).map(key).collect(),
            None => (0..self.signs.len()).map(key).collect(),
        };
        if keys.len() > count {
            keys.select_nth_unstable(count);
        }
        keys.iter().take(count).map(|&key| TitleId(self.ids[key as u32 as usize].into())).collect()
    }

    fn set(&mut self, id: u32, signs: Signs) {
        match self.ids.binary_search(&id) {
            Ok(at) => self.signs[at] = signs,
            Err(at) => {
                self.ids.insert(at, id);
                self.signs.insert(at, signs);
            }
        }
    }
}

/// `encoded` are those of the `changed` titles that still exist.
pub async fn write(conn: &mut Conn, revision: i64, changed: &[TitleId], encoded: &[(TitleId, Encoded)]) -> Result<()> {
    let changed = db::json(changed.iter().map(|id| id.0));
    let sql = "DELETE FROM topic_vectors WHERE id IN (SELECT value FROM json_each(?)); \
        DELETE FROM topic_word_signs WHERE id IN (SELECT value FROM json_each(?))";
    sqlx::query(sql).bind(&changed).bind(&changed).execute(&mut *conn).await?;
    for (id, Encoded { whole, words }) in encoded {
        let signs: Vec<u8> = Signs::of(whole).to_bytes().collect();
        let words: Vec<u8> = words.iter().take(WORDS_KEPT).flat_map(|(_, word)| Signs::of(word).to_bytes()).collect();
        let sql = "INSERT INTO topic_vectors (id, revision, signs, vector) VALUES (?, ?, ?, ?); \
            INSERT INTO topic_word_signs (id, signs) VALUES (?, ?)";
        let insert = sqlx::query(sql).bind(id).bind(revision).bind(signs).bind(Compact::of(whole).0.to_vec());
        insert.bind(id).bind(words).execute(&mut *conn).await?;
    }
    Ok(())
}

/// Of those of the titles that have one.
pub async fn of_titles(conn: &mut Conn, ids: &[TitleId]) -> Result<Vec<(TitleId, Compact)>> {
    let sql = "SELECT json_group_array(json_array(stored.id, length(vector))), CAST(group_concat(vector, '') AS BLOB) \
        FROM json_each(?) CROSS JOIN topic_vectors AS stored ON stored.id = value";
    blobs(conn, sql, ids, |bytes| Compact(bytes.try_into().unwrap_or([0; WIDTH]))).await
}

/// As `of_titles`, for the words in each.
pub async fn words_of_titles(conn: &mut Conn, ids: &[TitleId]) -> Result<Vec<(TitleId, Vec<Signs>)>> {
    let sql = "SELECT json_group_array(json_array(stored.id, length(signs))), CAST(group_concat(signs, '') AS BLOB) \
        FROM json_each(?) CROSS JOIN topic_word_signs AS stored ON stored.id = value";
    blobs(conn, sql, ids, |bytes| Signs::list(bytes).collect()).await
}

/// The rows cross from SQLite as one, as in `db::packed`.
async fn blobs<T>(
    conn: &mut Conn,
    sql: &'static str,
    ids: &[TitleId],
    read: fn(&[u8]) -> T,
) -> Result<Vec<(TitleId, T)>> {
    let query = sqlx::query_as(sql).bind(db::json(ids.iter().map(|id| id.0)));
    let (lengths, bytes): (String, Option<Vec<u8>>) = query.fetch_one(conn).await?;
    let mut rest = bytes.as_deref().unwrap_or_default();
    let row = |(id, length): (i64, usize)| Some((TitleId(id), read(rest.split_off(..length)?)));
    Ok(serde_json::from_str::<Vec<(i64, usize)>>(&lengths)?.into_iter().filter_map(row).collect())
}
