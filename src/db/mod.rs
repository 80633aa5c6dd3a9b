//! The SQLite file: recognising it, migrating it and connecting to it. Knows no table.

mod row;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    time::Duration,
};

use anyhow::Context;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool, SqlitePoolOptions, SqliteSynchronous};
use tempfile::TempPath;

pub use row::{Row, delete, get, insert, insert_many, json, next_id, packed, require, update};
pub(crate) use row::{select, table};

use crate::error::{Result, refuse};

pub type Conn = sqlx::SqliteConnection;

/// "BKDK", in the header of every file that we make.
const APPLICATION_ID: i32 = 0x424b_444b;
/// The `user_version` that the last migration sets.
const SCHEMA_VERSION: i32 = 1;
/// Long enough to outlast an import of half a million titles.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

refinery::embed_migrations!("migrations");

/// Stops SQLite from counting its memory, which puts every allocation of every connection behind one lock.
///
/// # Safety
/// No other thread may be using SQLite.
pub unsafe fn stop_counting_memory() {
    // SAFETY: this option takes one int, and SQLite ignores the call once it is in use.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
}

/// Connects to an existing library, and brings it up to date.
pub async fn open(path: &Path) -> Result<SqlitePool> {
    recognise(path)?;
    let options = SqliteConnectOptions::new()
        .filename(path)
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(BUSY_TIMEOUT)
        // An erased member must not linger in free pages.
        .pragma("secure_delete", "on");
    let pool = SqlitePoolOptions::new()
        .max_connections(8)
        .test_before_acquire(false)
        .acquire_timeout(BUSY_TIMEOUT * 2)
        .connect_lazy_with(options);
    let version =
        on_one_connection(&pool, async |conn| sqlx::query_scalar("PRAGMA user_version").fetch_one(conn).await).await;
    let version = version.flatten().with_context(|| format!("could not open {}", path.display()))?;
    refuse_newer(path, version)?;
    if version < SCHEMA_VERSION {
        migrate(path)?;
    }
    Ok(pool)
}

/// A dropped connection goes back to the pool a moment later, too late to save a short command from opening another.
pub async fn on_one_connection<T>(pool: &SqlitePool, work: impl AsyncFnOnce(&mut Conn) -> T) -> sqlx::Result<T> {
    let mut conn = pool.acquire().await?;
    let result = work(&mut conn).await;
    conn.return_to_pool().await;
    Ok(result)
}

/// An empty file beside `destination` that only its owner can read, to be renamed once it is whole.
pub fn draft_beside(destination: &Path) -> Result<TempPath> {
    let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        refuse!(not_found, "no_such_folder", "There is no folder {}.", folder.display());
    }
    let draft = tempfile::Builder::new().prefix(".bookdesk-").tempfile_in(folder);
    Ok(draft.with_context(|| format!("could not write in {}", folder.display()))?.into_temp_path())
}

/// Gives a finished draft its name, unless a file has taken that name meanwhile.
pub fn publish(draft: TempPath, destination: &Path) -> Result<()> {
    let publish = || -> anyhow::Result<()> {
        File::options().write(true).open(&draft)?.sync_all()?;
        Ok(draft.persist_noclobber(destination)?)
    };
    Ok(publish().with_context(|| format!("could not write {}", destination.display()))?)
}

/// Makes the file at `path` a library of the current version. refinery has no sqlx driver.
pub fn migrate(path: &Path) -> Result<()> {
    let run = || -> anyhow::Result<()> {
        let mut conn = rusqlite::Connection::open(path)?;
        conn.busy_timeout(BUSY_TIMEOUT)?;
        conn.pragma_update(None, "application_id", APPLICATION_ID)?;
        conn.pragma_update(None, "journal_mode", "wal")?;
        migrations::runner().set_grouped(true).run(&mut conn)?;
        Ok(())
    };
    Ok(run().with_context(|| format!("could not set up {}", path.display()))?)
}

/// Whether SQLite gave up waiting for another writer.
pub fn is_busy(error: &sqlx::Error) -> bool {
    primary_code(error) == Some(rusqlite::ffi::SQLITE_BUSY)
}

/// Whether a write would have broken a key or another constraint.
pub fn is_constraint(failure: &anyhow::Error) -> bool {
    failure.downcast_ref().and_then(primary_code) == Some(rusqlite::ffi::SQLITE_CONSTRAINT)
}

fn primary_code(error: &sqlx::Error) -> Option<i32> {
    Some(error.as_database_error()?.code()?.parse::<i32>().ok()? & 0xff)
}

/// Whether writing to `path` would destroy a library.
pub fn is_library(path: &Path) -> bool {
    path.is_file()
        && recognise(path).err().is_none_or(|error| error.refusal().is_some_and(|r| r.code == "newer_library"))
}

/// Reads the header without SQLite, which may write to any database that it opens.
fn recognise(path: &Path) -> Result<()> {
    let mut header = [0; 100];
    let ours = match File::open(path).and_then(|mut file| file.read_exact(&mut header)) {
        Ok(()) => header.starts_with(b"SQLite format 3\0") && header[68..72] == APPLICATION_ID.to_be_bytes(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            refuse!(not_found, "no_library", "There is no library at {}; `bookdesk init` makes one.", path.display())
        }
        Err(error) if matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::IsADirectory) => false,
        Err(error) => {
            return Err(anyhow::Error::new(error).context(format!("could not read {}", path.display())).into());
        }
    };
    if !ours {
        refuse!(invalid, "not_a_library", "{} is not a bookdesk library, so it was left as it is.", path.display());
    }
    refuse_newer(path, i32::from_be_bytes([header[60], header[61], header[62], header[63]]))
}

fn refuse_newer(path: &Path, version: i32) -> Result<()> {
    if version > SCHEMA_VERSION {
        refuse!(invalid, "newer_library", "A newer bookdesk wrote {}; upgrade to open it.", path.display());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schema_version_is_the_last_migration() {
        let last = super::migrations::runner().get_migrations().iter().map(|m| m.version()).max();
        assert_eq!(last, Some(super::SCHEMA_VERSION));
    }
}
