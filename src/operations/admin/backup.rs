//! Copying the library while it is in use, keeping a set of such copies, and going back to one.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;

use super::check;
use crate::access::{Action, Actor};
use crate::clock::Clock;
use crate::db::{self, files};
use crate::error::{Error, Refusal, Result, refuse};
use crate::library::{Library, Settings};
use crate::thread_priority;
use crate::values::Day;

#[derive(Debug, Serialize)]
pub struct Backup {
    pub file: PathBuf,
    pub bytes: u64,
}

#[derive(Debug, Serialize)]
pub struct Restored {
    pub file: PathBuf,
    pub from: PathBuf,
    /// Where the file that was replaced now is.
    pub kept: Option<PathBuf>,
}

/// The file appears only once it is whole and has been checked. It is a library like any other.
pub async fn backup(library: &Library, actor: &Actor, file: &Path) -> Result<Backup> {
    actor.require(Action::Backup)?;
    if file.exists() {
        refuse!(conflict, "file_exists", "{} already exists, and a backup never replaces a file.", file.display());
    }
    let source = library.path().to_owned();
    let destination = file.to_owned();
    thread_priority::in_background(move || files::publish(files::verified_copy(&source, &destination)?, &destination))
        .await??;
    Ok(Backup { file: file.to_owned(), bytes: file.metadata()?.len() })
}

/// Where the daily copies of the library at `file` go, unless they are switched off.
pub fn folder<'a>(file: &'a Path, settings: &'a Settings) -> Option<&'a Path> {
    match settings.backup_folder.as_deref() {
        None => Some(files::folder_of(file)),
        Some("") => None,
        Some(chosen) => Some(Path::new(chosen)),
    }
}

/// Makes today's copy, unless it is there, and only then removes the oldest beyond the number kept.
pub(crate) async fn rotate(library: &Library, actor: &Actor, settings: &Settings) -> Result<Option<PathBuf>> {
    let Some(folder) = folder(library.path(), settings) else { return Ok(None) };
    let prefix = format!("{}-daily-", library.path().file_stem().unwrap_or_default().display());
    let name = |day: Day| folder.join(format!("{prefix}{day}.db"));
    let todays = name(library.now().today);
    if todays.exists() {
        return Ok(None);
    }
    backup(library, actor, &todays).await?;
    // The older copies may be the last that `restore` takes.
    if let Some(problem) = check::of_records(library).await?.first() {
        refuse!(
            conflict,
            "library_unsound",
            "today's copy was made, but no older one removed, since `check` finds: {problem}"
        );
    }
    let is_ours = |path: &PathBuf| {
        let day = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(&prefix)?.parse().ok());
        day.is_some_and(|day| name(day) == *path)
    };
    let mut older: Vec<PathBuf> = folder.read_dir()?.flatten().map(|entry| entry.path()).filter(is_ours).collect();
    // One from a day on which the clock was ahead must not take a place for years.
    older.retain(|path| *path < todays);
    older.sort_unstable();
    for path in older.iter().rev().skip((settings.backups_kept as usize).saturating_sub(1)) {
        std::fs::remove_file(path).with_context(|| format!("could not remove {}", path.display()))?;
    }
    Ok(Some(todays))
}

/// Nothing at `path` is touched until a copy of the backup has passed every check.
pub async fn restore(path: &Path, actor: &Actor, backup: &Path, despite_problems: bool) -> Result<Restored> {
    actor.require(Action::Restore)?;
    if !backup.exists() {
        refuse!(not_found, "no_such_file", "There is no file {}.", backup.display());
    }
    if path.is_dir() {
        refuse!(invalid, "not_a_file", "{} is a folder, not a library's file.", path.display());
    }
    db::recognise(backup)?;
    super::init::make_folder_for(path)?;
    // A link to the library must still lead to it afterwards.
    let path = &path.canonicalize().unwrap_or(path.to_owned());
    let unfit = |why: String| {
        let message = format!("{} fails its check, so nothing was replaced: {why}", backup.display());
        Error::from(Refusal::invalid("backup_damaged", message))
    };
    let if_damaged = |error: Error| db::damage(&error).map_or(error, unfit);
    let draft = files::verified_copy(backup, path).map_err(if_damaged)?;
    let copy = Library::open(&draft, Clock::Real).await.map_err(if_damaged)?;
    let problems = check::of_records(&copy).await;
    copy.close().await;
    if let Some(problem) = problems?.into_iter().next().filter(|_| !despite_problems) {
        return Err(unfit(format!("{problem} --despite-problems restores it all the same.")));
    }
    let kept = files::replace(path, draft, &format!("before-restore-{}", copy.now().today))?;
    Ok(Restored { file: path.to_owned(), from: backup.to_owned(), kept })
}
