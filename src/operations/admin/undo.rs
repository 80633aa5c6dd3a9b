//! Reversing a staff member's last action, by putting back the rows that it changed.

use schemars::JsonSchema;
use serde::Serialize;

use crate::access::Actor;
use crate::catalogue::{Title, copies};
use crate::db::{self, Conn, Row, select};
use crate::error::{Error, Refusal, Result, refuse};
use crate::lending::{Hold, ledger::Entry, notices::Notice};
use crate::library::Library;
use crate::members;
use crate::operations::{audit, audit::Change, audit::LoggedAction, reversal::reverse, transaction::Tx};
use crate::values::Day;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Undone {
    /// Give this back to undo exactly the action that a dry run described.
    pub action: i64,
    pub name: String,
    pub day: Day,
    /// What the action had done.
    pub undone: Vec<String>,
}

pub async fn undo(library: &Library, actor: &Actor, expected: Option<i64>) -> Result<Undone> {
    let mut tx = Tx::staff(library, actor, "undo").await?.without_undo();
    let sql = "SELECT * FROM actions WHERE staff = ? AND token_id IS ? AND NOT undone \
               AND name NOT IN ('undo', 'daily') ORDER BY id DESC LIMIT 1";
    let Some(action): Option<LoggedAction> = select!(tx.conn, sql, actor.staff_name(), actor.token_id())?.pop() else {
        refuse!(not_found, "nothing_to_undo", "You have done nothing that could be undone.");
    };
    if expected.is_some_and(|id| id != action.id) {
        refuse!(conflict, "undo_overtaken", "Something else has been done under your name since; nothing was undone.");
    }
    let Some(changes) = action.changes.clone() else {
        let way = if action.name == "import" { "; `import undo` takes back an import" } else { "" };
        refuse!(
            conflict,
            "cannot_undo",
            "Your last action, {} on {}, can't be undone{way}.",
            action.name,
            action.day.without_weekday()
        );
    };
    let events = audit::events_of(&mut tx.conn, action.id).await?;
    let depended_on = |why: &str| -> Error {
        let what = events.first().map_or(action.name.as_str(), |event| &event.text);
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
        name: action.name.clone(),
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
        WHERE own.action_id = ?1 AND NOT undone AND name != 'undo' AND (later.copy_id = own.copy_id \
            OR (?2 AND later.work_id = own.work_id AND later.hold_id IS NOT NULL AND later.copy_id IS NOT NULL) \
            OR (?3 AND later.member_id = own.member_id AND name LIKE 'fine %') \
            OR (?4 AND later.work_id = own.work_id)) LIMIT 1";
    let query = sqlx::query_scalar(sql).bind(action.id).bind(touched(Hold::TABLE)).bind(touched(Entry::TABLE));
    Ok(query.bind(touched(Title::TABLE)).fetch_optional(conn).await?)
}
