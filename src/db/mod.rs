//! The SQLite file: recognising it and connecting to it. Knows no table.

mod errors;
pub mod files;
mod migration;
mod row;
pub mod scratch;
pub mod wal;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    time::Duration,
};

use anyhow::Context;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool, SqlitePoolOptions, SqliteSynchronous};

use self::migration::SCHEMA_VERSION;
pub use errors::{advice, damage, is_busy, is_constraint};
pub use migration::migrate;
pub use row::{
    Row, SuspendedIndex, delete, delete_run, get, insert, insert_many, json, next_id, packed, require, update,
};
pub(crate) use row::{select, table};

use crate::error::{Result, refuse};

pub type Conn = sqlx::SqliteConnection;

/// "BKDK", in the header of every file that we make.
const APPLICATION_ID: i32 = 0x424b_444b;
/// Each is a thread, and more of them than this only take the processor from the writer.
const CONNECTIONS: u32 = 6;
/// The pragma without which macOS leaves a commit in the drive's cache. Other systems ignore it.
const FULL_SYNC: &str = "fullfsync";
/// Long enough to outlast an import of half a million titles.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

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
    let is_in_wal_mode = recognise(path)?;
    let options = SqliteConnectOptions::new()
        .filename(path)
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(BUSY_TIMEOUT)
        .pragma(FULL_SYNC, "on")
        // An erased member must not linger in free pages.
        .pragma("secure_delete", "on");
    let pool = SqlitePoolOptions::new()
        .max_connections(CONNECTIONS)
        .test_before_acquire(false)
        // An open connection is also how `restore` sees that the library is in use.
        .idle_timeout(None)
        .max_lifetime(None)
        .acquire_timeout(BUSY_TIMEOUT * 2)
        .connect_lazy_with(options);
    let version =
        on_one_connection(&pool, async |conn| sqlx::query_scalar("PRAGMA user_version").fetch_one(conn).await).await;
    let version = version.flatten().with_context(|| format!("could not open {}", path.display()))?;
    refuse_newer(path, version)?;
    if version < SCHEMA_VERSION || !is_in_wal_mode {
        migrate(path)?;
    }
    // The connection may know the tables as they were before an upgrade, and only running a query makes it look again.
    on_one_connection(&pool, async |conn| sqlx::query("SELECT 1 FROM sqlite_schema LIMIT 1").execute(conn).await)
        .await??;
    Ok(pool)
}

/// A dropped connection goes back to the pool a moment later, too late to save a short command from opening another.
pub async fn on_one_connection<T>(pool: &SqlitePool, work: impl AsyncFnOnce(&mut Conn) -> T) -> sqlx::Result<T> {
    let mut conn = pool.acquire().await?;
    let result = work(&mut conn).await;
    conn.return_to_pool().await;
    Ok(result)
}

/// Whether writing to `path` would destroy a library.
fn is_library(path: &Path) -> bool {
    path.is_file()
        && recognise(path).err().is_none_or(|error| error.refusal().is_some_and(|r| r.code == "newer_library"))
}

/// Reads the header without SQLite, which may write to any database that it opens. Gives whether it is in WAL mode.
pub fn recognise(path: &Path) -> Result<bool> {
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
        refuse!(
            invalid,
            "not_a_library",
            "{} is not a bookdesk library, or is badly damaged. It was left as it is.",
            path.display()
        );
    }
    refuse_newer(path, i32::from_be_bytes([header[60], header[61], header[62], header[63]])).map(|()| header[18] == 2)
}

fn refuse_newer(path: &Path, version: i32) -> Result<()> {
    if version > SCHEMA_VERSION {
        refuse!(invalid, "newer_library", "A newer bookdesk wrote {}; upgrade to open it.", path.display());
    }
    Ok(())
}
