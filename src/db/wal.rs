//! The write-ahead log, which keeps pages as they once were until it is emptied.

use std::path::Path;

use sqlx::AssertSqlSafe;

use super::{BUSY_TIMEOUT, Conn, files};
use crate::error::Result;

pub fn is_empty(library: &Path) -> bool {
    !files::log_of(library).metadata().is_ok_and(|log| log.len() > 0)
}

/// Copies into the file what no reader still needs as it was. It takes no lock that a writer wants.
pub async fn copy_back(conn: &mut Conn) -> Result<()> {
    sqlx::query("PRAGMA wal_checkpoint(PASSIVE)").execute(conn).await?;
    Ok(())
}

/// False if someone is reading from the log or writing to it. It waits for nobody, since writers would wait with it.
pub async fn truncate(conn: &mut Conn) -> Result<bool> {
    let wait = |milliseconds: u128| sqlx::query(AssertSqlSafe(format!("PRAGMA busy_timeout = {milliseconds}")));
    wait(0).execute(&mut *conn).await?;
    let was_busy = sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *conn).await;
    wait(BUSY_TIMEOUT.as_millis()).execute(conn).await?;
    Ok(!was_busy?)
}
