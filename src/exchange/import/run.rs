//! One import under way, and what it needs of the loader for each kind of file.

use super::{batches::Batches, batches::Item, batches::Raw, rejects::Rejects, report::Report};
use crate::access::Actor;
use crate::error::{Error, Result};
use crate::operations::{house_rules::HouseRules, transaction::Tx};

/// Loads the items of one kind of file.
pub trait Loader {
    type Record: Send;

    /// Looks up what the library has of a batch, before its records are loaded one by one.
    async fn prepare(&mut self, _: &mut Run, _: &[&Self::Record]) -> Result<()> {
        Ok(())
    }

    /// A refusal rejects the row, and must come before anything is changed for it.
    async fn load(&mut self, run: &mut Run, row: usize, record: Self::Record, raw: &Raw) -> Result<()>;

    /// Writes whatever the batch left in memory.
    async fn flush(&mut self, _: &mut Run) -> Result<()> {
        Ok(())
    }

    async fn finish(&mut self, _: &mut Run) -> Result<()> {
        Ok(())
    }
}

/// One import under way.
pub struct Run {
    pub tx: Tx,
    pub actor: Actor,
    pub house: HouseRules,
    pub report: Report,
    pub rejects: Option<Rejects>,
    /// The actions that hold its edits to rows that were there before.
    pub edits: Vec<i64>,
}

impl Run {
    pub async fn load<L: Loader>(
        &mut self,
        mut loader: L,
        mut batches: Batches<L::Record>,
        progress: &(dyn Fn() + Sync),
    ) -> Result<()> {
        while let Some(batch) = batches.recv().await {
            let batch = batch?;
            let records: Vec<&L::Record> = batch.iter().filter_map(|item| item.read.as_ref().ok()?.as_ref()).collect();
            loader.prepare(self, &records).await?;
            for item in batch {
                self.load_item(&mut loader, item).await?;
            }
            loader.flush(self).await?;
            self.edits.extend(self.tx.set_changes_aside().await?);
            progress();
        }
        loader.finish(self).await?;
        self.edits.extend(self.tx.set_changes_aside().await?);
        Ok(())
    }

    async fn load_item<L: Loader>(&mut self, loader: &mut L, item: Item<L::Record>) -> Result<()> {
        let before = self.report.counts;
        let is_row = !matches!(item.read, Ok(None));
        let rejection = match item.read {
            Ok(None) => None,
            Ok(Some(record)) => match loader.load(self, item.number, record, &item.raw).await {
                Err(Error::Refused(refusal)) => {
                    let choices = refusal.choices.iter().take(3).map(|choice| format!(" ({choice})"));
                    Some(format!("{}{}", refusal.message.trim_end_matches('.'), String::from_iter(choices)))
                }
                loaded => loaded.map(|()| None)?,
            },
            Err(reason) => Some(reason),
        };
        self.report.rows += usize::from(is_row);
        if let Some(reason) = rejection {
            self.rejects.as_mut().map(|rejects| rejects.write(item.raw, &reason)).transpose()?;
            self.report.reject(item.number, reason);
        } else {
            self.report.unchanged += usize::from(is_row && self.report.counts == before);
            item.warnings.into_iter().for_each(|warning| self.report.warn(item.number, warning));
        }
        Ok(())
    }
}
