//! Carries over holds, in the order of their positions, or else of their dates and rows.

use super::{batches::Raw, cells::Cells, headings::Field, member_and_book::Named, run::Loader, run::Run};
use crate::db;
use crate::error::{Result, refuse};
use crate::lending::{Hold, Whereabouts, holds};
use crate::operations::circulation::holds::settle;
use crate::values::Day;

pub struct Listed {
    named: Named,
    not_needed_after: Option<Day>,
    /// If it is suspended: until when, if the file says.
    suspended_until: Option<Option<Day>>,
    pickup_by: Option<Day>,
    placed_on: Option<Day>,
    this_edition: bool,
    position: Option<usize>,
}

#[derive(Default)]
pub struct Holds {
    /// New holds that the file gave a position.
    positioned: Vec<(usize, Hold)>,
}

pub fn read(cells: &mut Cells) -> Result<Listed, String> {
    let resume_on = cells.day(Field::ResumeOn)?;
    Ok(Listed {
        not_needed_after: cells.day(Field::NotNeededAfter)?,
        suspended_until: cells.flag(Field::Suspended)?.unwrap_or(resume_on.is_some()).then_some(resume_on),
        pickup_by: cells.day(Field::PickupBy)?,
        named: Named::read(cells)?,
        placed_on: cells.day(Field::PlacedOn)?,
        this_edition: cells.flag(Field::ThisEdition)?.unwrap_or_default(),
        position: cells.count(Field::Position)?,
    })
}

impl Loader for Holds {
    type Record = Listed;

    async fn load(&mut self, run: &mut Run, row: usize, listed: Listed, _: &Raw) -> Result<()> {
        let Some(member) = listed.named.member(run).await? else {
            refuse!(invalid, "no_member", "it has no card or name")
        };
        let book = listed.named.book(run).await?;
        let today = run.tx.today;
        let stock = &book.stock;
        let is_this = |hold: &Hold| {
            hold.work_id == stock.work()
                && hold.as_of(today).ended_on.zip(listed.placed_on).is_none_or(|(ended, placed)| placed <= ended)
        };
        if holds::ever_of_member(&mut run.tx.conn, member.id).await?.iter().any(is_this) {
            return Ok(());
        }
        let edition = listed.this_edition.then(|| book.edition()).transpose()?.map(|title| title.id);
        let placed_on = listed.placed_on.unwrap_or(today).min(today);
        let mut hold =
            Hold::placed(stock.work(), edition, Some(member.id), placed_on).needed_until(listed.not_needed_after);
        if let Some(until) = listed.suspended_until {
            hold = hold.suspended_until(until);
        }
        let kept =
            book.copy.as_ref().filter(|copy| copy.is_lendable() && stock.whereabouts(copy) == Whereabouts::Shelf);
        match (listed.pickup_by, kept) {
            (Some(last), Some(kept)) => hold = hold.made_ready(kept.id, last.min(today), last),
            (Some(_), None) => {
                run.report.warn(row, "no shelf copy is named for it to collect, so it waits in the queue".to_owned())
            }
            (None, _) => {}
        }
        settle(&mut run.tx, stock.work()).await?;
        let hold = db::insert(&mut run.tx.conn, hold).await?;
        self.positioned.extend(listed.position.map(|position| (position, hold)));
        run.report.counts.holds_added += 1;
        Ok(())
    }

    /// Priorities are set only on queues whose positions differ from the order of their dates.
    async fn finish(&mut self, run: &mut Run) -> Result<()> {
        self.positioned.sort_by_key(|(position, hold)| (hold.work_id, *position, hold.id));
        let queues = self.positioned.chunk_by(|a, b| a.1.work_id == b.1.work_id);
        for queue in queues.filter(|queue| !queue.is_sorted_by_key(|(_, hold)| hold.queue_order())) {
            for (priority, (_, hold)) in (1..).zip(queue.iter().rev()) {
                db::update(&mut run.tx.conn, &hold.with_priority(priority)).await?;
            }
        }
        Ok(())
    }
}
