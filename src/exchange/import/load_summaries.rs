//! The summaries of one batch of titles: those that the library has, and those that the file brings.

use foldhash::HashMap;

use super::merging::update;
use crate::catalogue::summaries::{self, Summary};
use crate::db::{self, Conn};
use crate::error::Result;
use crate::operations::transaction::Tx;
use crate::values::TitleId;

#[derive(Default)]
pub struct Summaries {
    stored: HashMap<TitleId, String>,
    changed: HashMap<TitleId, String>,
}

impl Summaries {
    pub async fn of_titles(conn: &mut Conn, ids: impl Iterator<Item = TitleId>) -> Result<Self> {
        Ok(Self { stored: summaries::of_titles(conn, ids).await?, changed: HashMap::default() })
    }

    /// Gives whether the summary told us anything new.
    pub fn offer(&mut self, id: TitleId, summary: Option<String>, corrects: bool) -> bool {
        let present = self.changed.get(&id).or(self.stored.get(&id)).cloned();
        let mut merged = present.clone();
        update(&mut merged, &summary, corrects);
        let is_new = merged != present;
        self.changed.extend(merged.filter(|_| is_new).map(|summary| (id, summary)));
        is_new
    }

    /// Titles from `first_added` on are the import's own, so undo needs no record of their summaries.
    pub async fn write(self, tx: &mut Tx, first_added: TitleId) -> Result<()> {
        let mut added = Vec::new();
        for (id, summary) in self.changed {
            match (id >= first_added, self.stored.contains_key(&id)) {
                (true, false) => added.push(Summary { id, summary }),
                (true, true) => db::update(&mut tx.conn, &Summary { id, summary }).await?,
                (false, _) => drop(tx.write_summary(id, Some(summary)).await?),
            }
        }
        added.sort_by_key(|row| row.id);
        db::insert_many(&mut tx.conn, &added).await
    }
}
