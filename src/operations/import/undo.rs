//! Taking back the last import, as long as nothing has come to rest on it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::actor::Actor;
use crate::catalogue::{Copy, Title, provenance, search::Indexer, titles};
use crate::db::{self, Conn, Row, select, table};
use crate::error::{Error, Refusal, Result, refuse};
use crate::lending::{Hold, Loan, ledger};
use crate::library::Library;
use crate::members::Member;
use crate::operations::audit::{self, Action, Event};
use crate::operations::{transaction::Tx, undo::reverse};
use crate::values::{Day, MemberId, TitleId};

table! {
    Imported in "imports" {
        id: i64,
        file: String,
        day: Day,
        added: Json<Added>,
        /// The actions that hold its edits.
        edits: Json<Vec<i64>>,
    }
}

/// An import is one transaction, so its new rows have one run of ids in each table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Added {
    works: Range<i64>,
    titles: Range<i64>,
    copies: Range<i64>,
    members: Range<i64>,
    loans: Range<i64>,
    holds: Range<i64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportUndone {
    pub file: String,
    pub day: Day,
    pub titles_removed: u64,
    pub copies_removed: u64,
    pub members_removed: u64,
    pub loans_removed: u64,
    pub holds_removed: u64,
}

pub(super) type NextIds = [i64; 6];

pub(super) async fn next_ids(conn: &mut Conn) -> Result<NextIds> {
    let mut ids = NextIds::default();
    for (id, table) in ids.iter_mut().zip(["works", Title::TABLE, Copy::TABLE, Member::TABLE, Loan::TABLE, Hold::TABLE])
    {
        *id = db::next_id(conn, table).await?;
    }
    Ok(ids)
}

pub(super) async fn remember(tx: &mut Tx, file: &str, start: NextIds, edits: Vec<i64>) -> Result<()> {
    let end = next_ids(&mut tx.conn).await?;
    let [works, titles, copies, members, loans, holds] = std::array::from_fn(|at| start[at]..end[at]);
    let added = Json(Added { works, titles, copies, members, loans, holds });
    db::insert(&mut tx.conn, Imported { id: 0, file: file.to_owned(), day: tx.today, added, edits: Json(edits) })
        .await
        .map(drop)
}

pub async fn undo(library: &Library, actor: &Actor) -> Result<ImportUndone> {
    let mut tx = Tx::staff(library, actor, "import undo").await?.without_undo();
    tx.widen_cache().await?;
    let Some(import): Option<Imported> = select!(tx.conn, "SELECT * FROM imports ORDER BY id DESC LIMIT 1")?.pop()
    else {
        refuse!(not_found, "nothing_to_undo", "There is no import to take back.");
    };
    let in_use = |why: &str| -> Error {
        Refusal::conflict("import_in_use", format!("The import of {} can't be taken back: {why}.", import.file)).into()
    };
    if let Some(text) = first_use(&mut tx.conn, &import.added).await? {
        return Err(in_use(&format!("what it added has been used since ({text})")));
    }
    let undone = match take_back(&mut tx, &import).await {
        Ok(Some(undone)) => undone,
        Ok(None) => return Err(in_use("what it changed has changed again, or was too long ago")),
        Err(Error::Failed(failure)) if db::is_constraint(&failure) => {
            return Err(in_use("other records rest on what it added"));
        }
        Err(error) => return Err(error),
    };
    db::delete(&mut tx.conn, &import).await?;
    tx.record(Event::plain(format!("Took back the import of {}", import.file)));
    tx.commit().await?;
    Ok(undone)
}

/// A loan, return, hold or payment at the desk that involves something the import added.
async fn first_use(conn: &mut Conn, added: &Added) -> Result<Option<String>> {
    let sql = "SELECT text FROM events JOIN actions ON actions.id = action_id WHERE NOT undone \
        AND (loan_id IS NOT NULL OR hold_id IS NOT NULL OR name LIKE 'fine %') \
        AND (work_id BETWEEN ? AND ? OR copy_id BETWEEN ? AND ? OR member_id BETWEEN ? AND ? \
            OR loan_id BETWEEN ? AND ? OR hold_id BETWEEN ? AND ?) LIMIT 1";
    let runs = [&added.works, &added.copies, &added.members, &added.loans, &added.holds];
    let query = runs.into_iter().fold(sqlx::query_scalar(sql), |query, run| query.bind(run.start).bind(run.end - 1));
    Ok(query.fetch_optional(conn).await?)
}

async fn take_back(tx: &mut Tx, import: &Imported) -> Result<Option<ImportUndone>> {
    for &id in import.edits.iter().rev() {
        let action: Action = db::require(&mut tx.conn, id).await?;
        let Some(changes) = action.changes.clone() else { return Ok(None) };
        for change in changes.iter().rev() {
            if !reverse(tx, change).await? {
                return Ok(None);
            }
        }
        audit::mark_undone(&mut tx.conn, action).await?;
    }
    let (conn, added) = (&mut *tx.conn, &import.added);
    let holds_removed = db::delete_run::<Hold>(conn, &added.holds).await?;
    let loans_removed = db::delete_run::<Loan>(conn, &added.loans).await?;
    let copies_removed = db::delete_run::<Copy>(conn, &added.copies).await?;
    for member in added.members.clone().map(MemberId) {
        ledger::forget_member(conn, member).await?;
        crate::lending::notices::forget_member(conn, member).await?;
    }
    let members_removed = db::delete_run::<Member>(conn, &added.members).await?;
    let (mut indexer, mut titles_removed) = (Indexer::default(), 0);
    for start in added.titles.clone().step_by(2048) {
        let ids: Vec<TitleId> = (start..added.titles.end).take(2048).map(TitleId).collect();
        let batch = titles::with_ids(conn, &ids).await?;
        titles::remove_many(conn, &mut indexer, &batch).await?;
        titles_removed += batch.len() as u64;
    }
    indexer.flush(conn).await?;
    provenance::forget_former(conn, &added.titles).await?;
    let (file, day) = (import.file.clone(), import.day);
    Ok(Some(ImportUndone { file, day, titles_removed, copies_removed, members_removed, loans_removed, holds_removed }))
}
