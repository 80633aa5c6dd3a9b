//! Reversing a staff member's last action, by putting back the rows that it changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor, Undo};
use crate::catalogue::{Title, copies};
use crate::db::{self, Conn, Row};
use crate::error::{Error, Refusal, Remedy, Result, refuse};
use crate::lending::{Hold, ledger::Entry, notices::Notice};
use crate::library::Library;
use crate::members;
use crate::operations::{audit, audit::Change, audit::LoggedAction, reversal::reverse, transaction::Tx};
use crate::values::Day;

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct UndoAction {
    /// Undo only if this, which a dry run gave, is still the last action
    pub action: Option<i64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Undone {
    /// Give this back to undo exactly the action that a dry run described.
    pub action: i64,
    pub name: String,
    pub day: Day,
    /// What the action had done.
    pub undone: Vec<String>,
}

pub async fn undo(library: &Library, actor: &Actor, request: UndoAction) -> Result<Undone> {
    let mut tx = Tx::begin(library, actor, Action::Undo).await?;
    let Some(last) = audit::last_of(&mut tx.conn, actor).await? else {
        refuse!(not_found, "nothing_to_undo", "You have done nothing that could be undone.");
    };
    let action: LoggedAction = db::require(&mut tx.conn, last).await?;
    // Their role may have been lowered since.
    actor.require(action.name)?;
    if request.action.is_some_and(|id| id != action.id) {
        refuse!(conflict, "undo_overtaken", "Something else has been done under your name since; nothing was undone.");
    }
    let Some(changes) = action.changes.clone() else {
        let message =
            format!("Your last action, {} on {}, can't be undone.", action.name, action.day.without_weekday());
        let remedy = (action.name.undo() == Undo::LeavesToImportUndo).then_some(Remedy::UndoImport);
        return Err(Refusal { remedy, ..Refusal::conflict("cannot_undo", message) }.into());
    };
    let events = audit::events_of(&mut tx.conn, action.id).await?;
    let depended_on = |why: &str| -> Error {
        let what = events.first().map_or(action.name.word(), |event| &event.text);
        Refusal::conflict("undo_depended_on", format!("Your last action ({what}) can't be undone: {why}.")).into()
    };
    if let Some(later) = later_dependant(&mut tx.conn, &action, &changes).await? {
        return Err(depended_on(&format!("a later one rests on it ({later})")));
    }
    for change in changes.iter().rev() {
        match reverse(&mut tx, change).await {
            Ok(true) => {}
            Ok(false) if change.table == Notice::TABLE => {
                return Err(depended_on("the member has been told of their hold"));
            }
            Err(Error::Failed(failure)) if !db::is_constraint(&failure) => return Err(failure.into()),
            _ => return Err(depended_on("what it touched has changed since")),
        }
    }
    let numbers = changes.iter().filter_map(|change| {
        let row = change.before.as_ref()?;
        Some(row.get("barcode_key").or(row.get("card_key"))?.as_str()?.to_owned())
    });
    for number in members::cards_among(&mut tx.conn, &numbers.collect::<Vec<_>>()).await? {
        if copies::by_barcode(&mut tx.conn, &number).await?.is_some() {
            return Err(depended_on(&format!("the number {number} has been given out again")));
        }
    }
    events.iter().for_each(|event| tx.record(event.undoing()));
    let undone = Undone {
        action: action.id,
        name: action.name.to_string(),
        day: action.day,
        undone: events.into_iter().map(|e| e.text).collect(),
    };
    audit::mark_undone(&mut tx.conn, action).await?;
    tx.commit().await?;
    Ok(undone)
}

/// A later event on the same copy; on the same queue, if the action moved it; or on the same ledger, if it charged.
async fn later_dependant(conn: &mut Conn, action: &LoggedAction, changes: &[Change]) -> Result<Option<String>> {
    let touched = |table: &str| changes.iter().any(|change| change.table == table);
    let sql = "SELECT later.text FROM events AS own \
        CROSS JOIN events AS later ON later.action_id > own.action_id JOIN actions ON actions.id = later.action_id \
        WHERE own.action_id = ?1 AND NOT undone AND name != ?5 AND (later.copy_id = own.copy_id \
            OR (?2 AND later.work_id = own.work_id AND later.hold_id IS NOT NULL AND later.copy_id IS NOT NULL) \
            OR (?3 AND later.member_id = own.member_id AND name IN (SELECT value FROM json_each(?6))) \
            OR (?4 AND later.work_id = own.work_id)) LIMIT 1";
    let query = sqlx::query_scalar(sql).bind(action.id).bind(touched(Hold::TABLE)).bind(touched(Entry::TABLE));
    let query = query.bind(touched(Title::TABLE)).bind(Action::Undo);
    Ok(query.bind(db::json(Action::OF_THE_LEDGER.map(Action::word))).fetch_optional(conn).await?)
}
