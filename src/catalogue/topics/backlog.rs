//! Which titles each topic index has yet to take in. Triggers add those that are edited or removed.

use crate::db::{self, Conn};
use crate::error::Result;
use crate::values::{TitleId, word_enum};

word_enum! {
    Index {
        Words = "words",
        Meaning = "meaning",
    }
}

#[derive(Debug, Clone, Copy, sqlx::FromRow)]
pub struct State {
    pub is_enabled: bool,
    /// Goes up whenever the index takes titles in.
    pub revision: i64,
    /// Counted no further than was asked for. It includes titles that were removed.
    pub waiting: i64,
}

/// For a change that no trigger sees.
pub async fn add(conn: &mut Conn, title: TitleId) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO topic_backlog SELECT name, ?1 FROM topic_indexes WHERE up_to >= ?1";
    sqlx::query(sql).bind(title).execute(conn).await?;
    Ok(())
}

impl Index {
    pub async fn state(self, conn: &mut Conn, count_to: i64) -> Result<State> {
        let sql = "SELECT is_enabled, revision, is_enabled * (SELECT count(*) FROM ( \
                SELECT 1 FROM topic_backlog WHERE name = ?1 UNION ALL SELECT 1 FROM titles WHERE id > up_to LIMIT ?2 \
            )) AS waiting FROM topic_indexes WHERE name = ?1";
        Ok(sqlx::query_as(sql).bind(self).bind(count_to).fetch_one(conn).await?)
    }

    /// How many of the catalogue's titles it has as they now are.
    pub async fn titles_done(self, conn: &mut Conn) -> Result<i64> {
        let sql = "SELECT (SELECT count(*) FROM titles) - (SELECT count(*) FROM titles WHERE id > up_to) \
                - (SELECT count(*) FROM topic_backlog AS waiting CROSS JOIN titles USING (id) WHERE waiting.name = ?1) \
            FROM topic_indexes WHERE name = ?1";
        Ok(sqlx::query_scalar(sql).bind(self).fetch_one(conn).await?)
    }

    /// Changed titles come before new ones, and new ones in the order of their ids.
    pub async fn next(self, conn: &mut Conn, count: i64) -> Result<Vec<TitleId>> {
        let sql = "SELECT json_group_array(id) FROM (SELECT id FROM topic_backlog WHERE name = ?1 UNION ALL \
            SELECT id FROM (SELECT id FROM titles \
                WHERE id > (SELECT up_to FROM topic_indexes WHERE name = ?1 AND is_enabled) ORDER BY id LIMIT ?2) LIMIT ?2)";
        let ids: String = sqlx::query_scalar(sql).bind(self).bind(count).fetch_one(conn).await?;
        Ok(serde_json::from_str::<Vec<i64>>(&ids)?.into_iter().map(TitleId).collect())
    }

    /// Records that it has taken in what `next` gave. Gives its new revision.
    pub async fn advance(self, conn: &mut Conn, done: &[TitleId]) -> Result<i64> {
        let sql = "DELETE FROM topic_backlog WHERE name = ? AND id IN (SELECT value FROM json_each(?))";
        sqlx::query(sql).bind(self).bind(db::json(done.iter().map(|id| id.0))).execute(&mut *conn).await?;
        let sql =
            "UPDATE topic_indexes SET up_to = max(up_to, ?), revision = revision + 1 WHERE name = ? RETURNING revision";
        let last = done.iter().max().copied().unwrap_or_default();
        Ok(sqlx::query_scalar(sql).bind(last).bind(self).fetch_one(conn).await?)
    }

    pub async fn enable(self, conn: &mut Conn) -> Result<()> {
        sqlx::query("UPDATE topic_indexes SET is_enabled = 1 WHERE name = ?").bind(self).execute(conn).await?;
        Ok(())
    }

    pub async fn disable(self, conn: &mut Conn) -> Result<()> {
        sqlx::query("UPDATE topic_indexes SET is_enabled = 0 WHERE name = ?").bind(self).execute(&mut *conn).await?;
        self.clear(conn).await
    }

    /// Empties it, so that every title waits again.
    pub async fn clear(self, conn: &mut Conn) -> Result<()> {
        let empty = match self {
            Self::Words => "INSERT INTO topic_words (topic_words) VALUES ('delete-all'); DELETE FROM topic_ages",
            Self::Meaning => "DELETE FROM topic_vectors; DELETE FROM topic_word_signs",
        };
        sqlx::raw_sql(empty).execute(&mut *conn).await?;
        let sql = "DELETE FROM topic_backlog WHERE name = ?; UPDATE topic_indexes SET up_to = 0 WHERE name = ?";
        sqlx::query(sql).bind(self).bind(self).execute(conn).await?;
        Ok(())
    }
}
