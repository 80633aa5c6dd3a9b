//! Copying the library to a file while it is in use.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};

use crate::actor::Actor;
use crate::db;
use crate::error::{Result, refuse};
use crate::library::Library;

#[derive(Debug, Serialize)]
pub struct Backup {
    pub file: PathBuf,
    pub bytes: u64,
}

/// The file appears only once it is whole and has been checked. It is a library like any other.
pub async fn backup(library: &Library, actor: &Actor, file: &Path) -> Result<Backup> {
    actor.require_staff()?;
    if file.exists() {
        refuse!(conflict, "file_exists", "{} already exists, and a backup never replaces a file.", file.display());
    }
    let draft = db::draft_beside(file)?;
    let name = draft.to_str().context("the backup's path is not Unicode")?;
    let copied = sqlx::query("VACUUM INTO ?").bind(name).execute(library.pool()).await;
    copied.with_context(|| format!("could not write {}", file.display()))?;

    let mut copy = SqliteConnectOptions::new().filename(&draft).pragma("journal_mode", "wal").connect().await?;
    let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&mut copy).await?;
    copy.close().await?;
    if verdict != "ok" {
        return Err(anyhow::anyhow!("the copy failed its check, and was not kept: {verdict}").into());
    }
    db::publish(draft, file)?;
    Ok(Backup { file: file.to_owned(), bytes: file.metadata()?.len() })
}
