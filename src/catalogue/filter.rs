//! What a title must have to be listed. Each condition stands once: words are tested here, and all else in SQL.

use sqlx::{QueryBuilder, Sqlite};

use super::search::{Wanted, WordField};
use super::{Medium, Title};
use crate::db::{self, Conn};
use crate::error::Result;
use crate::values::TitleId;

/// In the terms of the index `titles_by_audience`.
const AUDIENCE: &str = "instr(details, '\"audience\":') AND details ->> 'audience'";

const SAMPLE: i64 = 100;

#[derive(Default)]
pub struct TitleFilter {
    words: Vec<(WordField, Wanted)>,
    /// The ids, in order, of all titles that could have the words, if the index can tell.
    could_have_words: Option<Vec<u32>>,
    pub medium: Option<Medium>,
    pub years: Option<(i32, i32)>,
    /// As a MARC code.
    pub language: Option<String>,
    /// As the catalogue writes them.
    audiences: Option<Vec<String>>,
}

impl TitleFilter {
    pub async fn require_words(&mut self, conn: &mut Conn, field: WordField, typed: &str) -> Result<()> {
        let mut wanted = Wanted::new(typed);
        if let Some(mut ids) = wanted.look_up(conn, field).await? {
            ids.retain(|&id| self.could_admit(TitleId(id.into())));
            self.could_have_words = Some(ids);
        }
        self.words.push((field, wanted));
        Ok(())
    }

    pub async fn require_audience(&mut self, conn: &mut Conn, typed: &str) -> Result<()> {
        // Each step jumps to the next audience in the index, so the titles that share one are never read.
        let mut sql = QueryBuilder::new(format!(
            "WITH RECURSIVE known (audience) AS (SELECT '' UNION ALL \
             SELECT (SELECT details ->> 'audience' FROM titles WHERE {AUDIENCE} > audience ORDER BY 1 LIMIT 1) \
             FROM known WHERE audience IS NOT NULL) SELECT json_group_array(audience) FROM known WHERE audience != ''"
        ));
        let known: String = sql.build_query_scalar().fetch_one(conn).await?;
        let mut audiences: Vec<String> = serde_json::from_str(&known)?;
        let wanted = Wanted::new(typed);
        audiences.retain(|audience| wanted.is_in(audience));
        self.audiences = Some(audiences);
        Ok(())
    }

    pub fn admits_all(&self) -> bool {
        self.words.is_empty() && !self.has_sql_conditions()
    }

    /// In order, the ids of all titles that could pass; or nothing, if so many do that a list would not help.
    /// `retain` has the last word.
    pub async fn could_pass(&self, conn: &mut Conn) -> Result<Option<Vec<TitleId>>> {
        let mut ids = match self.narrow(None) {
            Some(ids) => self.passing_in_sql(conn, ids).await?,
            None if self.has_sql_conditions() && self.is_narrow(conn).await? => {
                ids_from(conn, self.select("json_group_array(titles.id)", None)).await?
            }
            None => return Ok(None),
        };
        ids.sort_unstable();
        Ok(Some(ids))
    }

    /// Leaves those of the titles that pass.
    pub async fn retain(&self, conn: &mut Conn, titles: &mut Vec<Title>) -> Result<()> {
        let passing = self.passing_in_sql(conn, titles.iter().map(|title| title.id).collect()).await?;
        let passing: foldhash::HashSet<TitleId> = passing.into_iter().collect();
        titles.retain(|title| passing.contains(&title.id) && self.has_words(title));
        Ok(())
    }

    pub(super) fn has_words(&self, title: &Title) -> bool {
        self.words.iter().all(|(field, wanted)| {
            let values = match field {
                WordField::Author => &title.authors[..],
                WordField::Subject => &title.details.subjects,
                WordField::Series => title.details.series.as_slice(),
            };
            values.iter().any(|value| wanted.is_in(value))
        })
    }

    /// Of `among`, or else of all titles with the latest first, those that are worth reading. Nothing means all.
    pub(super) fn narrow(&self, among: Option<Vec<TitleId>>) -> Option<Vec<TitleId>> {
        match among {
            Some(ids) => Some(ids.into_iter().filter(|&id| self.could_admit(id)).collect()),
            None => Some(self.could_have_words.as_ref()?.iter().rev().map(|&id| TitleId(id.into())).collect()),
        }
    }

    /// In the order given.
    pub(super) async fn passing_in_sql(&self, conn: &mut Conn, ids: Vec<TitleId>) -> Result<Vec<TitleId>> {
        if ids.is_empty() || !self.has_sql_conditions() {
            return Ok(ids);
        }
        ids_from(conn, self.select("json_group_array(titles.id)", Some(&ids))).await
    }

    /// A query of the titles that pass all but the words. It ends in its conditions, and `key` is the place in `among`.
    pub(super) fn select(&self, columns: &str, among: Option<&[TitleId]>) -> QueryBuilder<Sqlite> {
        let mut sql = QueryBuilder::new("");
        self.push_select(&mut sql, columns, among);
        sql
    }

    pub(super) fn push_select(&self, sql: &mut QueryBuilder<Sqlite>, columns: &str, among: Option<&[TitleId]>) {
        sql.push(format!("SELECT {columns} FROM "));
        match among {
            Some(ids) => {
                sql.push("json_each(").push_bind(db::json(ids.iter().map(|id| id.0)));
                sql.push(") CROSS JOIN titles NOT INDEXED WHERE titles.id = value")
            }
            None => sql.push("titles NOT INDEXED WHERE true"),
        };
        if let Some(medium) = self.medium {
            sql.push(" AND medium = ").push_bind(medium);
        }
        if let Some((first, last)) = self.years {
            sql.push(" AND year BETWEEN ").push_bind(first).push(" AND ").push_bind(last);
        }
        // Looking for the text is several times faster than parsing it.
        if let Some(language) = &self.language {
            sql.push(" AND instr(details, '\"language\":' || json_quote(").push_bind(language).push("))");
        }
        if let Some(audiences) = &self.audiences {
            sql.push(" AND ").push_bind(!audiences.is_empty());
            sql.push(format!(" AND {AUDIENCE} IN (SELECT value FROM json_each("));
            sql.push_bind(db::json(audiences.iter().map(String::as_str))).push("))");
        }
    }

    /// Whether fewer than a third of the titles pass in SQL, going by a sample.
    async fn is_narrow(&self, conn: &mut Conn) -> Result<bool> {
        let last = db::next_id(conn, "titles").await? - 1;
        let sample = (1..=SAMPLE).map(|step| TitleId(last * step / SAMPLE)).collect();
        Ok(last < SAMPLE * SAMPLE || self.passing_in_sql(conn, sample).await?.len() * 3 < SAMPLE as usize)
    }

    fn has_sql_conditions(&self) -> bool {
        self.medium.is_some() || self.years.is_some() || self.language.is_some() || self.audiences.is_some()
    }

    fn could_admit(&self, title: TitleId) -> bool {
        self.could_have_words.as_ref().is_none_or(|ids| ids.binary_search(&(title.0 as u32)).is_ok())
    }
}

/// Of a query that gives them as one JSON array.
pub(super) async fn ids_from(conn: &mut Conn, mut sql: QueryBuilder<Sqlite>) -> Result<Vec<TitleId>> {
    let ids: String = sql.build_query_scalar().fetch_one(conn).await?;
    Ok(serde_json::from_str::<Vec<i64>>(&ids)?.into_iter().map(TitleId).collect())
}
