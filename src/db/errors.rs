//! What SQLite's errors mean, and what a person can do about them.

use std::io;

use rusqlite::ffi::{
    SQLITE_BUSY, SQLITE_CANTOPEN, SQLITE_CONSTRAINT, SQLITE_CORRUPT, SQLITE_FULL, SQLITE_IOERR, SQLITE_NOTADB,
    SQLITE_READONLY,
};

use super::files;
use crate::error::Error;

/// Whether SQLite gave up waiting for another writer.
pub fn is_busy(error: &sqlx::Error) -> bool {
    primary_code(error) == Some(SQLITE_BUSY)
}

/// Whether a write would have broken a key or another constraint.
pub fn is_constraint(failure: &anyhow::Error) -> bool {
    code_in(failure) == Some(SQLITE_CONSTRAINT)
}

/// What SQLite said, if the error means that a file is damaged.
pub fn damage(error: &Error) -> Option<String> {
    let Error::Failed(failure) = error else { return None };
    let is_damage = matches!(code_in(failure), Some(SQLITE_CORRUPT | SQLITE_NOTADB)) || failure.is::<files::Damaged>();
    is_damage.then(|| failure.root_cause().to_string())
}

/// What a person can do about a failure of the disk or the file.
pub fn advice(error: &Error) -> Option<&'static str> {
    use io::ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    let Error::Failed(failure) = error else { return None };
    let kind = failure.chain().find_map(|cause| Some(cause.downcast_ref::<io::Error>()?.kind()));
    Some(match (code_in(failure), kind) {
        _ if damage(error).is_some() => {
            "The library's file is damaged. `bookdesk check` says how, and `bookdesk restore FILE` goes back to a backup."
        }
        (Some(SQLITE_FULL | SQLITE_IOERR), _) | (_, Some(StorageFull | QuotaExceeded | FileTooLarge)) => {
            "The disk is full, or could not be written to. Nothing is half done: make room, and try again."
        }
        (Some(SQLITE_READONLY | SQLITE_CANTOPEN), _) | (_, Some(ReadOnlyFilesystem | PermissionDenied)) => {
            "A file or folder is read-only, or is another user's. Even to read a library, its folder must be writable."
        }
        _ => return None,
    })
}

fn code_in(failure: &anyhow::Error) -> Option<i32> {
    failure.chain().find_map(|cause| match cause.downcast_ref::<rusqlite::Error>() {
        Some(error) => Some(error.sqlite_error()?.extended_code & 0xff),
        None => primary_code(cause.downcast_ref()?),
    })
}

fn primary_code(error: &sqlx::Error) -> Option<i32> {
    Some(error.as_database_error()?.code()?.parse::<i32>().ok()? & 0xff)
}
