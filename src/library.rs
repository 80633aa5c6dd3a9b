//! An open library: its file, its clock and its settings.

use std::sync::{Arc, PoisonError, RwLock};
use std::{any::Any, path::Path};

use anyhow::Context;
use jiff::tz::TimeZone;
use sqlx::{Sqlite, SqlitePool, Transaction};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::clock::{Clock, Now};
use crate::db::{self, Conn, table};
use crate::error::{Kind, Refusal, Result};
use crate::values::{Day, Money};

#[derive(Clone)]
pub struct Library {
    path: Arc<Path>,
    pool: SqlitePool,
    /// Writers queue here, so that they never hold more than one of the readers' connections.
    writer: Arc<Mutex<()>>,
    /// Where writers get their connection: `pool`, unless one is set apart for them.
    writers_pool: SqlitePool,
    clock: Clock,
    zone: Arc<RwLock<TimeZone>>,
    dry_run: bool,
    /// Where it was opened, whose threads are not lowered.
    runtime: Handle,
    in_memory: Arc<RwLock<Vec<Arc<dyn Any + Send + Sync>>>>,
}

/// One consistent view of the library. It never waits for a writer.
pub type Snapshot = Transaction<'static, Sqlite>;

table! {
    #[derive(schemars::JsonSchema)]
    Settings in "settings" {
        id: i64,
        name: String,
        timezone: String,
        pickup_days: i64,
        self_renewal_days: i64,
        debt_limit: Money,
        privacy_days: i64,
        due_soon_days: i64,
        overdue_notice_days: i64,
        smtp_url: Option<String>,
        mail_from: Option<String>,
        /// The page that staff write for members, a paragraph to a line.
        information: Option<String>,
        /// Whom a person in distress can call.
        help_line: Option<String>,
        /// Where `daily` keeps its backups. Nothing means beside the library, and an empty text that it makes none.
        backup_folder: Option<String>,
        backups_kept: i64,
        daily_ran_on: Option<Day>,
    }
}

impl Settings {
    pub fn new(name: String, timezone: String) -> Self {
        Self {
            id: 1,
            name,
            timezone,
            pickup_days: 7,
            self_renewal_days: 7,
            debt_limit: Money(1000),
            privacy_days: 30,
            due_soon_days: 3,
            overdue_notice_days: 7,
            backups_kept: 14,
            ..Self::default()
        }
    }

    pub async fn load(conn: &mut Conn) -> Result<Self> {
        db::require(conn, 1).await
    }
}

impl Library {
    pub async fn open(path: &Path, clock: Clock) -> Result<Self> {
        let pool = db::open(path).await?;
        let settings = db::on_one_connection(&pool, Settings::load).await??;
        let zone = Arc::new(RwLock::new(TimeZone::UTC));
        let library = Self {
            path: path.into(),
            writers_pool: pool.clone(),
            pool,
            writer: Arc::default(),
            clock,
            zone,
            dry_run: false,
            runtime: Handle::current(),
            in_memory: Arc::default(),
        };
        library.follow(&settings).map(|()| library)
    }

    /// Takes the time zone from settings that may have changed since the library was opened.
    pub fn follow(&self, settings: &Settings) -> Result<()> {
        let zone = TimeZone::get(&settings.timezone).context("the library's time zone is unknown here")?;
        *self.zone.write().unwrap_or_else(PoisonError::into_inner) = zone;
        Ok(())
    }

    /// Makes the empty file at `path` a library with these settings.
    pub(crate) async fn create(path: &Path, settings: Settings, clock: Clock) -> Result<Self> {
        db::migrate(path)?;
        let pool = db::open(path).await?;
        db::insert(&mut *pool.acquire().await?, settings).await?;
        pool.close().await;
        Self::open(path, clock).await
    }

    /// For a busy server, where a writer would otherwise keep the others waiting while it queued behind the readers.
    pub async fn with_own_writer(&self) -> Result<Self> {
        let options = (*self.pool.connect_options()).clone();
        let writers_pool = self.pool.options().clone().max_connections(1).connect_with(options).await?;
        Ok(Self { writers_pool, ..self.clone() })
    }

    /// The same library, read through connections that nobody else queues for.
    pub fn with_own_readers(&self) -> Self {
        let options = (*self.pool.connect_options()).clone();
        Self { pool: self.pool.options().clone().connect_lazy_with(options), ..self.clone() }
    }

    /// For a change that may take long: in a dry run it gets a private copy, so that no loan waits for it.
    pub(crate) async fn for_long_change(&self) -> Result<Self> {
        if !self.dry_run {
            return Ok(self.clone());
        }
        let pool = db::scratch::copy_of(&self.path).await?;
        Ok(Self { writers_pool: pool.clone(), pool, writer: Arc::default(), ..self.clone() })
    }

    /// The same library, seen on another day.
    pub fn with_clock(&self, clock: Clock) -> Self {
        Self { clock, ..self.clone() }
    }

    /// The same library, where every operation gives its receipt and keeps nothing.
    pub fn dry_run(&self) -> Self {
        Self { dry_run: true, ..self.clone() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    pub fn now(&self) -> Now {
        self.clock.read(&self.zone())
    }

    pub fn zone(&self) -> TimeZone {
        self.zone.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Folds the write-ahead log into the file, if nobody else has it open.
    pub async fn close(&self) {
        self.writers_pool.close().await;
        self.pool.close().await;
    }

    pub(crate) async fn read(&self) -> Result<Snapshot> {
        Ok(self.pool.begin().await?)
    }

    /// A deferred transaction that reads and then writes fails at once, so the lock is taken first.
    pub(crate) async fn write(&self) -> Result<(Transaction<'static, Sqlite>, OwnedMutexGuard<()>)> {
        let busy = || {
            let message =
                "The library is busy: an import is running, or another long change. Try again when it has finished.";
            Refusal::new(Kind::Busy, "library_busy", message)
        };
        let turn =
            tokio::time::timeout(db::BUSY_TIMEOUT, self.writer.clone().lock_owned()).await.map_err(|_| busy())?;
        match self.writers_pool.begin_with("BEGIN IMMEDIATE").await {
            Err(error) if db::is_busy(&error) => Err(busy().into()),
            transaction => Ok((transaction?, turn)),
        }
    }

    /// The one value of this type that all clones of the library share, for what is costly to work out again.
    pub(crate) fn in_memory<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut kept = self.in_memory.write().unwrap_or_else(PoisonError::into_inner);
        kept.iter().find_map(|value| value.clone().downcast().ok()).unwrap_or_else(|| {
            let value = Arc::new(T::default());
            kept.push(value.clone());
            value
        })
    }

    /// For a write that a visitor's request calls for, since a lowered thread must not hold the write lock.
    /// It runs to its end even if nobody waits for it.
    pub(crate) async fn at_full_priority(&self, work: impl Future<Output = Result<()>> + Send + 'static) -> Result<()> {
        self.runtime.spawn(work).await?
    }

    /// For a single read at the start of a command; see `db::on_one_connection`.
    pub(crate) fn pool(&self) -> &SqlitePool {
        &self.pool
    }

    /// Whatever was deleted stays in the file or its log until this succeeds, which it can't while someone still reads
    /// the library as it was. It holds nobody up. The last program to close the library does the same.
    pub async fn overwrite_deleted(&self) -> Result<bool> {
        if db::wal::is_empty(&self.path) {
            return Ok(true);
        }
        let mut conn = self.pool.acquire().await?;
        db::wal::copy_back(&mut conn).await?;
        let Ok(_turn) = self.writer.try_lock() else { return Ok(false) };
        db::wal::truncate(&mut conn).await
    }
}
