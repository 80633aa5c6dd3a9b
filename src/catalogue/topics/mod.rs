//! Finding titles by what they are about: by their words, and by their meaning too once that is enabled.
//!
//! Both indexes follow the titles through a `backlog`, so that no import or loan waits for them. `ranking` puts what
//! `words` and `vectors` find in one order.

pub mod backlog;
pub mod encoder;
pub mod encoder_files;
pub mod ranking;
pub mod reader;
pub mod terms;
pub mod vectors;
pub mod words;

use super::{Title, summaries, titles};
use crate::db::Conn;
use crate::error::Result;
use crate::values::TitleId;

/// What a title's record says that it is about.
#[derive(Debug, Clone, PartialEq)]
pub struct Content {
    pub id: TitleId,
    pub title: String,
    pub subjects: String,
    pub summary: String,
    pub youngest_reader: Option<u8>,
}

impl Content {
    /// Of those of the titles that exist, in the order given.
    pub async fn of_titles(conn: &mut Conn, ids: &[TitleId]) -> Result<Vec<Self>> {
        let mut summaries = summaries::of_titles(conn, ids.iter().copied()).await?;
        let content = |title: Title| Self {
            id: title.id,
            subjects: title.details.subjects.join(", "),
            summary: summaries.remove(&title.id).unwrap_or_default(),
            youngest_reader: title.youngest_reader(),
            title: title.title,
        };
        Ok(titles::with_ids(conn, ids).await?.into_iter().map(content).collect())
    }

    pub fn as_prose(&self) -> String {
        let parts = [&self.title, &self.subjects, &self.summary].into_iter().filter(|part| !part.is_empty());
        parts.map(String::as_str).collect::<Vec<_>>().join(". ")
    }
}
