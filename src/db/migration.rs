//! Bringing a file's schema up to date. refinery has no sqlx driver, so it gets a connection of its own.

use std::path::Path;

use anyhow::Context;
use refinery::Runner;
use rusqlite::Connection;

use super::{APPLICATION_ID, BUSY_TIMEOUT, files};
use crate::error::Result;

/// The `user_version` that the last migration sets.
pub const SCHEMA_VERSION: i32 = 1;

refinery::embed_migrations!("migrations");

/// Makes the file at `path` a library of the current version.
pub fn migrate(path: &Path) -> Result<()> {
    run(path, migrations::runner())
}

/// A file that has a schema is copied first, and all the steps are one transaction.
fn run(path: &Path, runner: Runner) -> Result<()> {
    let failed = || format!("could not bring {} up to date", path.display());
    let connect = || -> rusqlite::Result<(Connection, i32)> {
        let conn = Connection::open(path)?;
        conn.busy_timeout(BUSY_TIMEOUT)?;
        conn.pragma_update(None, "journal_mode", "wal")?;
        version(&conn).map(|version| (conn, version))
    };
    let (mut conn, found) = connect().with_context(failed)?;
    let latest = runner.get_migrations().iter().map(|migration| migration.version()).max().unwrap_or(0);
    match found {
        0 => conn.pragma_update(None, "application_id", APPLICATION_ID).with_context(failed)?,
        _ if found == latest => return Ok(()),
        _ => {
            let backup = files::unused_name(path, &format!("before-upgrade-from-{found}"));
            files::publish(files::verified_copy(path, &backup)?, &backup)?;
        }
    }
    match runner.set_grouped(true).run(&mut conn) {
        // Another process got there first.
        Err(_) if version(&conn).is_ok_and(|now| now == latest) => Ok(()),
        ran => Ok(ran.map(drop).with_context(failed)?),
    }
}

fn version(conn: &Connection) -> rusqlite::Result<i32> {
    conn.pragma_query_value(None, "user_version", |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schema_version_is_the_last_migration() {
        let last = migrations::runner().get_migrations().iter().map(|m| m.version()).max();
        assert_eq!(last, Some(SCHEMA_VERSION));
    }

    #[test]
    fn an_upgrade_takes_a_backup_first_and_happens_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let (path, next) = (folder.path().join("library.db"), SCHEMA_VERSION + 1);
        let upgrade = |sql: &str| {
            let step = refinery::Migration::unapplied(
                &format!("V{next}__next"),
                &format!("PRAGMA user_version = {next}; {sql}"),
            );
            run(&path, Runner::new(&[migrations::runner().get_migrations().clone(), vec![step.unwrap()]].concat()))
        };
        let state = |path: &Path| {
            let conn = Connection::open(path).unwrap();
            (version(&conn).unwrap(), conn.prepare("SELECT * FROM closures").is_ok())
        };
        migrate(&path).unwrap();
        assert!(upgrade("DROP TABLE closures; DROP TABLE nothing_of_the_kind;").is_err());
        assert_eq!(state(&path), (SCHEMA_VERSION, true));
        upgrade("DROP TABLE closures;").unwrap();
        assert_eq!(state(&path), (next, false));
        let backup = folder.path().join(format!("library.before-upgrade-from-{SCHEMA_VERSION}-2.db"));
        assert_eq!(state(&backup), (SCHEMA_VERSION, true));
    }
}
