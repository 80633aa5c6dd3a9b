//! A private copy of a library, on which a long change can be tried without holding up anyone.

use std::path::Path;

use anyhow::{Context, ensure};
use rusqlite::backup::{Backup, StepResult};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool, SqlitePoolOptions, SqliteSynchronous};

use super::files;
use crate::error::Result;

/// The copy is a temporary file with no name, so that not even a kill leaves it behind. It lasts as long as the pool's
/// one connection. Copying blocks the calling thread.
pub async fn copy_of(path: &Path) -> Result<SqlitePool> {
    let options = SqliteConnectOptions::new().filename("").create_if_missing(true).synchronous(SqliteSynchronous::Off);
    let pool = SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
    let pool = pool.connect_with(options).await?;
    let mut conn = pool.acquire().await?;
    let mut locked = conn.lock_handle().await?;
    let mut copy = || -> anyhow::Result<()> {
        // SAFETY: sqlx leaves the connection alone while it is locked, and rusqlite does not close one that it borrows.
        let mut scratch = unsafe { rusqlite::Connection::from_handle(locked.as_raw_handle().as_ptr()) }?;
        let copied = Backup::new(&files::open_to_read(path)?, &mut scratch)?.step(-1)?;
        ensure!(copied == StepResult::Done, "the library is locked");
        Ok(())
    };
    copy().context("could not copy the library to the temporary folder, for the trial")?;
    Ok(pool)
}
