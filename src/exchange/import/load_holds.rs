//! Carries over holds, in the order of their positions, or else of their dates and rows.

use super::{cells::Cells, named::Named, names::Field, reading::Raw, run::Loader, run::Run};
use crate::db;
use crate::error::{Result, refuse};
use crate::lending::{Hold, HoldState, Whereabouts, holds};
use crate::operations::circulation::holds::settle;
use crate::values::Day;

pub struct Listed {
    named: Named,
    hold: Hold,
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
    let hold = Hold {
        not_needed_after: cells.day(Field::NotNeededAfter)?,
        suspended: cells.flag(Field::Suspended)?.unwrap_or(resume_on.is_some()),
        resume_on,
        pickup_by: cells.day(Field::PickupBy)?,
        ..Hold::default()
    };
    Ok(Listed {
        named: Named::read(cells)?,
        hold,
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
        let (book, today) = (listed.named.book(run).await?, run.tx.today);
        let stock = &book.stock;
        let is_this = |hold: &Hold| {
            hold.work_id == stock.work()
                && hold.as_of(today).ended_on.zip(listed.placed_on).is_none_or(|(ended, placed)| placed <= ended)
        };
        if holds::ever_of_member(&mut run.tx.conn, member.id).await?.iter().any(is_this) {
            return Ok(());
        }
        let mut hold = Hold {
            work_id: stock.work(),
            title_id: listed.this_edition.then(|| book.edition()).transpose()?.map(|title| title.id),
            member_id: Some(member.id),
            placed_on: listed.placed_on.unwrap_or(today).min(today),
            ..listed.hold
        };
        match book.copy.as_ref().filter(|copy| {
            hold.pickup_by.is_some() && copy.is_lendable() && stock.whereabouts(copy) == Whereabouts::Shelf
        }) {
            Some(kept) => {
                (hold.state, hold.copy_id, hold.ready_on) =
                    (HoldState::Ready, Some(kept.id), hold.pickup_by.map(|last| last.min(today)))
            }
            None if hold.pickup_by.take().is_some() => {
                run.report.warn(row, "no shelf copy is named for it to collect, so it waits in the queue".to_owned())
            }
            None => {}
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
                db::update(&mut run.tx.conn, &Hold { priority, ..hold.clone() }).await?;
            }
        }
        Ok(())
    }
}
