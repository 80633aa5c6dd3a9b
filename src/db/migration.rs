//! Bringing a file's schema up to date. refinery has no sqlx driver, so it gets a connection of its own.

use std::{collections::BTreeMap, path::Path};

use anyhow::Context;
use refinery::{Migration, Runner};
use refinery_core::traits::sync::{Migrate, Query, Transaction};
use rusqlite::{Connection, TransactionBehavior, ffi};

use super::{APPLICATION_ID, files};
use crate::error::Result;

/// The `user_version` that the last migration sets.
pub const SCHEMA_VERSION: i32 = 5;

refinery::embed_migrations!("migrations");

/// Makes the file at `path` a library of the current version.
pub fn migrate(path: &Path) -> Result<()> {
    run(path, migrations::runner())
}

/// A file that has a schema is copied first, unless it is itself a copy, and all the steps are one transaction.
fn run(path: &Path, runner: Runner) -> Result<()> {
    let failed = || format!("could not bring {} up to date", path.display());
    let connect = || -> rusqlite::Result<(Connection, i32)> {
        let conn = files::connect(path)?;
        conn.pragma_update(None, "journal_mode", "wal")?;
        // Otherwise dropping a table to rebuild it would delete the rows that refer to it.
        conn.pragma_update(None, "foreign_keys", "off")?;
        version(&conn).map(|version| (conn, version))
    };
    let (conn, found) = connect().with_context(failed)?;
    let latest = runner.get_migrations().iter().map(|migration| migration.version()).max().unwrap_or(0);
    match found {
        0 => conn.pragma_update(None, "application_id", APPLICATION_ID).with_context(failed)?,
        _ if found == latest => return Ok(()),
        _ if files::is_draft(path) => {}
        _ => {
            let backup = files::unused_name(path, &format!("before-upgrade-from-{found}"));
            files::publish(files::verified_copy(path, &backup)?, &backup)?;
        }
    }
    let mut checked = KeysChecked(conn);
    match runner.set_grouped(true).run(&mut checked) {
        // Another process got there first.
        Err(_) if version(&checked.0).is_ok_and(|now| now == latest) => Ok(()),
        ran => Ok(ran.map(drop).with_context(failed)?),
    }
}

fn version(conn: &Connection) -> rusqlite::Result<i32> {
    conn.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// refinery's own driver, but it commits only steps that break no foreign key. One that was broken before is left for
/// `check` to report, since it must not keep a library from opening.
struct KeysChecked(Connection);

impl Transaction for KeysChecked {
    type Error = rusqlite::Error;

    fn execute<'a, T: Iterator<Item = &'a str>>(&mut self, steps: T) -> rusqlite::Result<usize> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let before = broken_keys(&transaction)?;
        let count = steps.into_iter().try_fold(0, |count, step| transaction.execute_batch(step).map(|()| count + 1))?;
        let is_worse = |(table, count): &(String, i64)| *count > before.get(table).copied().unwrap_or(0);
        if let Some((table, _)) = broken_keys(&transaction)?.into_iter().find(is_worse) {
            let why = format!("rows of {table} would refer to rows that are gone");
            return Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CONSTRAINT_FOREIGNKEY), Some(why)));
        }
        transaction.commit().map(|()| count)
    }
}

impl Query<Vec<Migration>> for KeysChecked {
    fn query(&mut self, query: &str) -> rusqlite::Result<Vec<Migration>> {
        Query::query(&mut self.0, query)
    }
}

impl Migrate for KeysChecked {
    /// Making refinery's own table changes no row, and on a large library each check takes seconds.
    fn assert_migrations_table(&mut self, name: &str) -> Result<usize, refinery::Error> {
        self.0.assert_migrations_table(name)
    }
}

/// By table.
fn broken_keys(conn: &Connection) -> rusqlite::Result<BTreeMap<String, i64>> {
    let mut statement = conn.prepare("SELECT \"table\", count(*) FROM pragma_foreign_key_check GROUP BY 1")?;
    statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEXT: i32 = SCHEMA_VERSION + 1;

    /// A library with one hold, and a notice of it.
    fn library(folder: &Path) -> std::path::PathBuf {
        let path = folder.join("library.db");
        migrate(&path).unwrap();
        let rows = "INSERT INTO works VALUES (1);
            INSERT INTO members (card, card_key, name, name_key, keeps_history, edited_at_desk) VALUES ('A', 'A', 'Ada', 'ada', 0, 0);
            INSERT INTO holds (work_id, state, priority, placed_on, suspended) VALUES (1, 'waiting', 0, '2026-10-12', 0);
            INSERT INTO notices (member_id, kind, hold_id, queued_on, deadline) VALUES (1, 'hold_ready', 1, '', '')";
        Connection::open(&path).unwrap().execute_batch(rows).unwrap();
        path
    }

    fn upgrade(path: &Path, sql: &str) -> Result<()> {
        let step = Migration::unapplied(&format!("V{NEXT}__next"), &format!("PRAGMA user_version = {NEXT}; {sql}"));
        run(path, Runner::new(&[migrations::runner().get_migrations().clone(), vec![step.unwrap()]].concat()))
    }

    /// Its version, and the rows in a table if it has that.
    fn state(path: &Path, table: &str) -> (i32, Option<i64>) {
        let conn = Connection::open(path).unwrap();
        (version(&conn).unwrap(), conn.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0)).ok())
    }

    #[test]
    fn the_schema_version_is_the_last_migration() {
        let last = migrations::runner().get_migrations().iter().map(|m| m.version()).max();
        assert_eq!(last, Some(SCHEMA_VERSION));
    }

    #[test]
    fn an_upgrade_takes_a_backup_first_and_happens_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let path = library(folder.path());
        assert!(upgrade(&path, "DROP TABLE closures; DROP TABLE nothing_of_the_kind;").is_err());
        assert_eq!(state(&path, "closures"), (SCHEMA_VERSION, Some(0)));
        upgrade(&path, "DROP TABLE closures;").unwrap();
        assert_eq!(state(&path, "closures"), (NEXT, None));
        let backup = folder.path().join(format!("library.before-upgrade-from-{SCHEMA_VERSION}-2.db"));
        assert_eq!(state(&backup, "closures"), (SCHEMA_VERSION, Some(0)));
    }

    #[test]
    fn rebuilding_a_table_keeps_the_rows_that_refer_to_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = library(folder.path());
        let rebuild = "CREATE TABLE new_holds (id INTEGER PRIMARY KEY); INSERT INTO new_holds SELECT id FROM holds;
            DROP TABLE holds; ALTER TABLE new_holds RENAME TO holds;";
        upgrade(&path, rebuild).unwrap();
        assert_eq!(state(&path, "notices"), (NEXT, Some(1)));
    }

    #[test]
    fn an_upgrade_may_find_a_broken_key_but_not_break_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = library(folder.path());
        assert!(upgrade(&path, "DELETE FROM holds;").unwrap_err().to_string().contains("rows of notices would"));
        assert_eq!(state(&path, "holds"), (SCHEMA_VERSION, Some(1)));
        Connection::open(&path).unwrap().execute_batch("PRAGMA foreign_keys = off; DELETE FROM works").unwrap();
        upgrade(&path, "").unwrap();
    }
}
