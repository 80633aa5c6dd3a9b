//! One operation's transaction: the write lock, one reading of the clock, and the audit record.

use sqlx::{Sqlite, Transaction, types::Json};
use tokio::sync::OwnedMutexGuard;

use super::{audit::Change, audit::Event, audit::LoggedAction, resolve, resolve::Book, resolve::LookupMode};
use crate::access::{Action, Actor, Undo};
use crate::catalogue::{Title, summaries::Summary, titles, topics::backlog};
use crate::clock::Now;
use crate::db::{self, Row};
use crate::error::Result;
use crate::lending::{Stock, tallies::TallyMove};
use crate::library::Library;
use crate::values::{Day, TitleId, WorkId};

/// Dropping it without `commit` leaves the library as it was.
pub struct Tx {
    pub conn: Transaction<'static, Sqlite>,
    pub today: Day,
    pub now: Now,
    action: LoggedAction,
    events: Vec<Event>,
    dry_run: bool,
    _turn: OwnedMutexGuard<()>,
}

impl Tx {
    pub async fn begin(library: &Library, actor: &Actor, action: Action) -> Result<Self> {
        actor.require(action)?;
        let (conn, _turn) = library.write().await?;
        let now = library.now();
        let staff = actor.staff();
        let action = LoggedAction {
            at: now.instant.as_second(),
            day: now.today,
            staff: staff.map(|staff| staff.name.clone()),
            staff_id: staff.and_then(|staff| staff.id),
            by_token: staff.is_some_and(|staff| staff.is_token),
            name: action,
            changes: matches!(action.undo(), Undo::Reverses | Undo::LeavesToImportUndo).then(Json::default),
            ..LoggedAction::default()
        };
        Ok(Self { conn, today: now.today, now, action, events: Vec::new(), dry_run: library.is_dry_run(), _turn })
    }

    /// For a bulk change, whose random inserts into indexes would otherwise keep spilling to the log.
    pub async fn widen_cache(&mut self) -> Result<()> {
        sqlx::query("PRAGMA cache_size = -8000").execute(&mut *self.conn).await?;
        Ok(())
    }

    /// What a typed BOOK or COPY means at the desk.
    pub async fn book(&mut self, typed: &str) -> Result<Book> {
        resolve::book(&mut self.conn, self.today, typed, LookupMode::Desk).await
    }

    pub async fn stock(&mut self, work: WorkId) -> Result<Stock> {
        Stock::load(&mut self.conn, work, self.today).await
    }

    pub async fn add<R: Row>(&mut self, row: R) -> Result<R> {
        let row = db::insert(&mut self.conn, row).await?;
        self.remember(None, Some(&row))?;
        Ok(row)
    }

    pub async fn save<R: Row>(&mut self, row: &R) -> Result<()> {
        let before: R = db::require(&mut self.conn, row.id()).await?;
        if before != *row {
            db::update(&mut self.conn, row).await?;
            self.remember(Some(&before), Some(row))?;
        }
        Ok(())
    }

    pub async fn remove<R: Row>(&mut self, row: &R) -> Result<()> {
        db::delete(&mut self.conn, row).await?;
        self.remember(Some(row), None)
    }

    /// Titles are written apart from other rows, since indexes and tallies follow them.
    pub async fn write_title(&mut self, before: Option<&Title>, after: Option<&Title>) -> Result<()> {
        titles::write(&mut self.conn, before, after).await?;
        if let Some((before, after)) = before.zip(after).filter(|(before, after)| before.work_id != after.work_id) {
            let loans = TallyMove::of_title(&mut self.conn, after.id, before.work_id, after.work_id).await?;
            loans.apply(&mut self.conn).await?;
        }
        self.remember(before, after)
    }

    /// Gives whether that changed it.
    pub async fn write_summary(&mut self, id: TitleId, summary: Option<String>) -> Result<bool> {
        match (db::get::<Summary>(&mut self.conn, id).await?, summary.map(|summary| Summary { id, summary })) {
            (before, after) if before == after => return Ok(false),
            (Some(_), Some(after)) => self.save(&after).await?,
            (None, Some(after)) => drop(self.add(after).await?),
            (Some(before), None) => self.remove(&before).await?,
            (None, None) => {}
        }
        backlog::add(&mut self.conn, id).await.map(|()| true)
    }

    /// For a work whose last edition has left it: the loans of editions that it lost earlier follow.
    pub async fn move_tallies(&mut self, from: WorkId, to: WorkId) -> Result<()> {
        let moved = TallyMove::of_work(&mut self.conn, from, to).await?;
        moved.apply(&mut self.conn).await?;
        if let Some(changes) = &mut self.action.changes {
            let after = Some(serde_json::to_value(moved)?);
            changes.push(Change { table: TallyMove::TABLE.to_owned(), before: None, after });
        }
        Ok(())
    }

    pub fn record(&mut self, event: Event) {
        self.events.push(event);
    }

    /// Stores the changes so far as an action of their own, for an operation too long to keep them in memory.
    pub async fn set_changes_aside(&mut self) -> Result<Option<i64>> {
        let Some(changes) = self.action.changes.as_mut().filter(|changes| !changes.is_empty()) else { return Ok(None) };
        let changes = Some(Json(std::mem::take(&mut changes.0)));
        Ok(Some(db::insert(&mut self.conn, LoggedAction { staff: None, changes, ..self.action.clone() }).await?.id))
    }

    /// An operation that recorded no event changed nothing worth a line in the log.
    pub async fn commit(mut self) -> Result<()> {
        if self.dry_run {
            return Ok(self.conn.rollback().await?);
        }
        if !self.events.is_empty() {
            self.action.changes.take_if(|_| self.action.name.undo() != Undo::Reverses);
            let action = db::insert(&mut self.conn, self.action).await?;
            self.events.iter_mut().for_each(|event| event.action_id = action.id);
            db::insert_many(&mut self.conn, &self.events).await?;
        }
        Ok(self.conn.commit().await?)
    }

    /// For a change that was written some faster way.
    pub fn remember<R: Row>(&mut self, before: Option<&R>, after: Option<&R>) -> Result<()> {
        if let Some(changes) = &mut self.action.changes {
            let json = |row: Option<&R>| row.map(serde_json::to_value).transpose();
            changes.push(Change { table: R::TABLE.to_owned(), before: json(before)?, after: json(after)? });
        }
        Ok(())
    }
}
