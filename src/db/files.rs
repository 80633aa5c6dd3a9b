//! A library's file as a whole: drafts that appear only when complete, verified copies, and replacing one.

use std::fs::{self, File};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::TempPath;

use super::BUSY_TIMEOUT;
use crate::error::{Kind, Refusal, Result, refuse};

const DRAFT_PREFIX: &str = ".bookdesk-";

/// What SQLite's integrity check found.
#[derive(Debug)]
pub(super) struct Damaged(String);

impl std::fmt::Display for Damaged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// An empty file beside `destination` that only its owner can read, to be renamed once it is whole.
pub fn draft_beside(destination: &Path) -> Result<TempPath> {
    let folder = folder_of(destination);
    if !folder.is_dir() {
        refuse!(not_found, "no_such_folder", "There is no folder {}.", folder.display());
    }
    remove_abandoned_drafts(folder);
    let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(folder);
    let draft = draft.map_err(|error| std::io::Error::from(error.kind()));
    Ok(draft.with_context(|| format!("could not write in {}", folder.display()))?.into_temp_path())
}

/// A file to write and then rename to `path`, so that a failure leaves what was there.
pub fn draft_for(path: &Path) -> Result<TempPath> {
    if super::is_library(path) {
        refuse!(conflict, "file_is_library", "{} is a library, and was left as it is.", path.display());
    }
    draft_beside(path)
}

pub(super) fn is_draft(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX))
}

/// A killed backup or export leaves its draft, which is as large and as private as the library.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten().filter(|entry| is_draft(&entry.path())) {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        if age > Some(Duration::from_secs(12 * 3600)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// For the work on whole files that sqlx has no way to do.
pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let conn = Connection::open(path)?;
    conn.busy_timeout(BUSY_TIMEOUT)?;
    conn.pragma_update(None, super::FULL_SYNC, true)?;
    Ok(conn)
}

/// Gives a finished draft its name, unless a file has taken that name meanwhile.
pub fn publish(draft: TempPath, destination: &Path) -> Result<()> {
    // SQLite would apply a log that a deleted file left behind to the new one.
    if !destination.exists() && log_of(destination).metadata().is_ok_and(|log| log.len() > 0) {
        let log = log_of(destination);
        refuse!(
            conflict,
            "stray_log",
            "{} holds changes to an earlier file of that name; move it away first.",
            log.display()
        );
    }
    let publish = || -> anyhow::Result<()> {
        File::options().write(true).open(&draft)?.sync_all()?;
        draft.persist_noclobber(destination)?;
        sync_folder(destination)
    };
    Ok(publish().with_context(|| format!("could not write {}", destination.display()))?)
}

/// One snapshot of the library at `source`, which may be busy, as a draft for `destination` that SQLite has checked.
pub fn verified_copy(source: &Path, destination: &Path) -> Result<TempPath> {
    let draft = draft_beside(destination)?;
    let copy = || -> anyhow::Result<()> {
        let name = draft.to_str().context("the path is not Unicode")?;
        open_to_read(source)?.execute("VACUUM INTO ?", [name])?;
        let copy = connect(&draft)?;
        let verdict: String = copy.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            bail!(Damaged(verdict));
        }
        Ok(copy.pragma_update(None, "journal_mode", "wal")?)
    };
    copy().with_context(|| format!("could not copy {} to {}", source.display(), destination.display()))?;
    Ok(draft)
}

/// Puts a draft in the place of a library that nobody has open, and gives the name that the old file now has.
pub fn replace(path: &Path, draft: TempPath, label: &str) -> Result<Option<PathBuf>> {
    replace_on(cfg!(unix), path, draft, label)
}

/// On Windows, SQLite opens a file in such a way that nobody can move it. There the lock is given up first, and the
/// move itself fails if anyone has opened the file since.
fn replace_on(can_move_open_files: bool, path: &Path, draft: TempPath, label: &str) -> Result<Option<PathBuf>> {
    let kept = unused_name(path, label);
    if is_log_in_use(path) {
        return Err(in_use());
    }
    let existed = path.exists();
    let lock = if existed { lock_out_others(path)? } else { None };
    let _lock = lock.filter(|_| can_move_open_files);
    let swap = || -> anyhow::Result<()> {
        File::options().write(true).open(&draft)?.sync_all()?;
        // Restored by root, the library must still be the service's.
        #[cfg(unix)]
        if let Ok(old) = path.metadata().or_else(|_| folder_of(path).metadata()).map(|old| (old.uid(), old.gid())) {
            std::os::unix::fs::chown(&draft, Some(old.0).filter(|&owner| owner != 0), Some(old.1)).ok();
        }
        if log_of(path).exists() {
            fs::rename(log_of(path), log_of(&kept))?;
        }
        // With a link, there is no moment without a library. Some file systems have none.
        if existed && !(can_move_open_files && fs::hard_link(path, &kept).is_ok()) {
            fs::rename(path, &kept)?;
        }
        draft.persist(path)?;
        sync_folder(path)
    };
    swap().with_context(|| format!("could not replace {}", path.display()))?;
    Ok(existed.then_some(kept))
}

/// "library.db" and "old" give "library.old.db", or "library.old-2.db" if that is taken.
pub fn unused_name(path: &Path, label: &str) -> PathBuf {
    let name = |serial: u32| {
        path.with_extension(if serial == 1 { format!("{label}.db") } else { format!("{label}-{serial}.db") })
    };
    (1..).map(name).find(|name| !name.exists() && !log_of(name).exists()).unwrap_or_default()
}

/// In WAL mode every open connection holds a shared lock, so leaving that mode succeeds only when alone.
/// A file too damaged to be locked gives no connection.
fn lock_out_others(path: &Path) -> Result<Option<Connection>> {
    let lock = || {
        let conn = connect(path)?;
        conn.busy_timeout(Duration::from_millis(300))?;
        conn.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
            .map(|()| conn)
    };
    match lock().map_err(|error| (error.sqlite_error_code(), error)) {
        Ok(conn) => Ok(Some(conn)),
        Err((Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt), _)) => Ok(None),
        Err((Some(ErrorCode::DatabaseBusy), _)) => Err(in_use()),
        Err((_, error)) => Err(anyhow::Error::new(error).context(format!("could not open {}", path.display())).into()),
    }
}

/// A server still locks the log's index after its file was moved, deleted or damaged.
#[cfg(unix)]
fn is_log_in_use(path: &Path) -> bool {
    use rustix::{fs::FlockOperation::NonBlockingLockExclusive, fs::fcntl_lock, io::Errno};
    let index = File::options().write(true).open(beside(path, "-shm"));
    index.is_ok_and(|index| matches!(fcntl_lock(index, NonBlockingLockExclusive), Err(Errno::AGAIN | Errno::ACCESS)))
}

/// Elsewhere a file that is open can't be moved.
#[cfg(not(unix))]
fn is_log_in_use(_: &Path) -> bool {
    false
}

fn in_use() -> crate::error::Error {
    let message = "The library is in use; stop the server and any other bookdesk command first.";
    Refusal::new(Kind::Busy, "library_in_use", message).into()
}

/// SQLite needs to make a log beside a file even to read it, which it can't on a disk that is read-only.
pub(super) fn open_to_read(path: &Path) -> anyhow::Result<Connection> {
    let is_at_rest = !log_of(path).exists() && tempfile::tempfile_in(folder_of(path)).is_err();
    let mut address = reqwest::Url::from_file_path(std::path::absolute(path)?).ok().context("the path is unusable")?;
    address.set_query(is_at_rest.then_some("immutable=1"));
    let conn =
        Connection::open_with_flags(address.as_str(), OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_URI)?;
    conn.busy_timeout(BUSY_TIMEOUT)?;
    Ok(conn)
}

pub(super) fn log_of(path: &Path) -> PathBuf {
    beside(path, "-wal")
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Until then, a power cut could take a rename back.
fn sync_folder(path: &Path) -> anyhow::Result<()> {
    if cfg!(unix) {
        File::open(folder_of(path))?.sync_all()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_replaced_whether_or_not_open_files_can_be_moved() {
        for can_move_open_files in [true, false] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("library.db");
            let draft = draft_beside(&path).unwrap();
            connect(&path).unwrap().pragma_update(None, "user_version", 1).unwrap();
            connect(&draft).unwrap().pragma_update(None, "user_version", 2).unwrap();
            let kept = replace_on(can_move_open_files, &path, draft, "old").unwrap().unwrap();
            let read = |path, pragma| connect(path).unwrap().pragma_query_value(None, pragma, |row| row.get(0));
            assert_eq!([read(&kept, "user_version"), read(&path, "user_version")], [Ok(1), Ok(2)]);
            assert_eq!(read(&path, "fullfsync"), Ok(1));
        }
    }
}
