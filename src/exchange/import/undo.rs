//! Listing imports, and taking one back as long as nothing has come to rest on it.

use futures_util::TryStreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor};
use crate::catalogue::{Copy, Title, provenance, search::Indexer, titles};
use crate::db::{self, Conn, Row};
use crate::error::{Error, Refusal, Result, refuse};
use crate::lending::{Hold, Loan, holds, ledger, notices};
use crate::library::Library;
use crate::members::Member;
use crate::operations::audit::{self, Event, LoggedAction, UNDO_DAYS};
use crate::operations::past_imports::{self, Added, Imported};
use crate::operations::{reversal::reverse, transaction::Tx};
use crate::values::{Day, MemberId, TitleId, text};

const MAX_CHOICES: usize = 10;
const TITLES_AT_ONCE: usize = 2048;

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema, clap::Args)]
pub struct UndoImport {
    /// Its number in `import list`. Without one: the last import tried, if it is yours and at most a week old
    pub id: Option<i64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PastImports {
    /// Latest first. One that changed nothing, or was taken back, is left out.
    pub imports: Vec<PastImport>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PastImport {
    pub id: i64,
    pub file: String,
    pub day: Day,
    pub by: Option<String>,
    pub added: Records,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Records {
    pub titles: u64,
    pub copies: u64,
    pub members: u64,
    pub loans: u64,
    pub holds: u64,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ImportUndone {
    pub id: i64,
    pub file: String,
    pub day: Day,
    pub titles_removed: u64,
    pub copies_removed: u64,
    pub members_removed: u64,
    pub loans_removed: u64,
    pub holds_removed: u64,
    /// Its changes to records that were there before.
    pub corrections_reversed: usize,
}

pub async fn list(library: &Library, actor: &Actor) -> Result<PastImports> {
    actor.require(Action::ListImports)?;
    let imports = past_imports::all(&mut *library.read().await?).await?;
    Ok(PastImports { imports: imports.iter().map(PastImport::of).collect() })
}

pub async fn undo(library: &Library, actor: &Actor, request: UndoImport) -> Result<ImportUndone> {
    actor.require(Action::UndoImport)?;
    let mut tx = Tx::begin(&library.for_long_change().await?, actor, Action::UndoImport).await?;
    tx.widen_cache().await?;
    let all = past_imports::all(&mut tx.conn).await?;
    let import = chosen(&all, actor, request, tx.today)?;
    if let Some(why) = obstacle(&mut tx.conn, import, &all).await? {
        return Err(in_use(import, &why));
    }
    let undone = match take_back(&mut tx, import).await {
        Err(Error::Failed(failure)) if db::is_constraint(&failure) => return Err(in_use(import, RESTED_ON)),
        undone => undone?,
    };
    db::delete(&mut tx.conn, import).await?;
    tx.record(Event::plain(format!("Took back the import of {}", import.file)));
    tx.commit().await?;
    Ok(undone)
}

const RESTED_ON: &str = "other records rest on what it added";

fn in_use(import: &Imported, why: &str) -> Error {
    Refusal::conflict("import_in_use", format!("The import of {} can't be taken back: {why}.", import.file)).into()
}

/// Without a number, it is only ever the import that the person has just made.
fn chosen<'a>(all: &'a [Imported], actor: &Actor, request: UndoImport, today: Day) -> Result<&'a Imported> {
    let why = match (request.id, all.first()) {
        (Some(id), _) => match all.iter().find(|import| import.id == id) {
            Some(import) => return Ok(import),
            None => refuse!(not_found, "unknown_import", "There is no import number {id} to take back."),
        },
        (None, None) => refuse!(not_found, "nothing_to_undo", "There is no import to take back."),
        (None, Some(last)) if !last.is_latest => "loaded nothing, or has been taken back",
        (None, Some(last)) if !actor.is_logged_as(last.staff.as_deref(), last.staff_id) => "was someone else's",
        (None, Some(last)) if today - last.day > UNDO_DAYS => "was more than a week ago",
        (None, Some(last)) => return Ok(last),
    };
    let message = format!("The last import {why}, so nothing was removed. To take one of these back, give its number.");
    let choices = all.iter().take(MAX_CHOICES).map(|import| format!("{}  {}, {}", import.id, import.file, import.day));
    Err(Refusal::ambiguous("which_import", message, choices.collect()).into())
}

/// A loan, return, hold or payment that involves something the import added, or a later import that changed it.
async fn obstacle(conn: &mut Conn, import: &Imported, all: &[Imported]) -> Result<Option<String>> {
    const USED: &str = "what it added has been used since";
    if import.was_used {
        return Ok(Some(USED.to_owned()));
    }
    let mut dealings = audit::dealings(conn);
    while let Some(event) = dealings.try_next().await? {
        if import.added.is_involved_in(&event) {
            return Ok(Some(format!("{USED} ({})", event.text)));
        }
    }
    drop(dealings);
    for later in all.iter().filter(|other| other.id > import.id) {
        for &edits in later.edits.iter() {
            let changes = db::require::<LoggedAction>(conn, edits).await?.changes.unwrap_or_default();
            if changes
                .iter()
                .any(|change| change.row_id().is_some_and(|id| import.added.to(&change.table).contains(&id)))
            {
                return Ok(Some(format!("the import of {} changed what it added", later.file)));
            }
        }
    }
    Ok(None)
}

async fn take_back(tx: &mut Tx, import: &Imported) -> Result<ImportUndone> {
    let mut corrections_reversed = 0;
    for &id in import.edits.iter().rev() {
        let action: LoggedAction = db::require(&mut tx.conn, id).await?;
        let changed_again = || in_use(import, "what it changed has changed again, or was too long ago");
        for change in action.changes.as_ref().ok_or_else(changed_again)?.iter().rev() {
            if !reverse(tx, change).await? {
                return Err(changed_again());
            }
            corrections_reversed += 1;
        }
        audit::mark_undone(&mut tx.conn, action).await?;
    }
    let stranded = holds::count_without_titles(&mut tx.conn).await?;
    let removed = remove(&mut tx.conn, &import.added).await?;
    if holds::count_without_titles(&mut tx.conn).await? > stranded {
        return Err(in_use(import, RESTED_ON));
    }
    Ok(ImportUndone { id: import.id, file: import.file.clone(), day: import.day, corrections_reversed, ..removed })
}

async fn remove(conn: &mut Conn, added: &Added) -> Result<ImportUndone> {
    let mut undone = ImportUndone {
        holds_removed: db::delete_run::<Hold>(conn, &added.to(Hold::TABLE)).await?,
        loans_removed: db::delete_run::<Loan>(conn, &added.to(Loan::TABLE)).await?,
        copies_removed: db::delete_run::<Copy>(conn, &added.to(Copy::TABLE)).await?,
        ..ImportUndone::default()
    };
    for member in added.to(Member::TABLE).map(MemberId) {
        ledger::forget_member(conn, member).await?;
        notices::forget_member(conn, member).await?;
    }
    undone.members_removed = db::delete_run::<Member>(conn, &added.to(Member::TABLE)).await?;
    let mut indexer = Indexer::default();
    let run = added.to(Title::TABLE);
    for start in run.clone().step_by(TITLES_AT_ONCE) {
        let ids: Vec<TitleId> = (start..run.end).take(TITLES_AT_ONCE).map(TitleId).collect();
        let batch = titles::with_ids(conn, &ids).await?;
        titles::remove_many(conn, &mut indexer, &batch).await?;
        undone.titles_removed += batch.len() as u64;
    }
    indexer.flush(conn).await?;
    provenance::forget_former(conn, &run).await.map(|()| undone)
}

impl PastImport {
    fn of(import: &Imported) -> Self {
        let [titles, copies, members, loans, holds] =
            [Title::TABLE, Copy::TABLE, Member::TABLE, Loan::TABLE, Hold::TABLE]
                .map(|table| import.added.to(table).count() as u64);
        let added = Records { titles, copies, members, loans, holds };
        Self { id: import.id, file: import.file.clone(), day: import.day, by: import.staff.clone(), added }
    }
}

impl ImportUndone {
    pub fn removed(&self) -> Records {
        Records {
            titles: self.titles_removed,
            copies: self.copies_removed,
            members: self.members_removed,
            loans: self.loans_removed,
            holds: self.holds_removed,
        }
    }
}

impl Records {
    /// "3 titles", for each count that is not nothing.
    pub fn in_words(&self) -> Vec<String> {
        let counts = [
            (self.titles, "title", "titles"),
            (self.copies, "copy", "copies"),
            (self.members, "member", "members"),
            (self.loans, "loan", "loans"),
            (self.holds, "hold", "holds"),
        ];
        counts
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, one, many)| text::count(count, one, many))
            .collect()
    }
}
