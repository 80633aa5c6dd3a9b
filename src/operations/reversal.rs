//! Putting back the rows that an action changed, from its snapshots of them.

use serde_json::Value;

use super::audit::Change;
use super::numbering::FormerNumber;
use super::transaction::Tx;
use crate::calendar::{Closure, OpeningHours};
use crate::catalogue::provenance::{FormerTitle, Original};
use crate::catalogue::{Copy, Title, summaries::Summary};
use crate::db::{self, Row};
use crate::error::Result;
use crate::lending::ledger::Entry;
use crate::lending::notices::Notice;
use crate::lending::{Hold, Loan, policies::Policy, tallies::TallyMove};
use crate::library::Settings;
use crate::members::Member;

/// False if the row is no longer as the action left it.
pub async fn reverse(tx: &mut Tx, change: &Change) -> Result<bool> {
    match change.table.as_str() {
        Entry::TABLE if change.before.is_some() => put_back::<Entry>(tx, change).await,
        Entry::TABLE => {
            let Some((None, Some(entry))) = unchanged::<Entry>(tx, change).await? else { return Ok(false) };
            tx.add(Entry { id: 0, amount: -entry.amount, day: tx.today, note: Some("undone".to_owned()), ..entry })
                .await?;
            Ok(true)
        }
        Title::TABLE => {
            let change = with_later_details(tx, change).await?;
            let Some((before, after)) = unchanged::<Title>(tx, &change).await? else { return Ok(false) };
            tx.write_title(after.as_ref(), before.as_ref()).await.map(|()| true)
        }
        Summary::TABLE => {
            let Some((before, after)) = unchanged::<Summary>(tx, change).await? else { return Ok(false) };
            let id = before.as_ref().or(after.as_ref()).map(|row| row.id).unwrap_or_default();
            tx.write_summary(id, before.map(|row| row.summary)).await
        }
        TallyMove::TABLE => {
            let moved: TallyMove = serde_json::from_value(change.after.clone().unwrap_or_default())?;
            moved.reversed().apply(&mut tx.conn).await.map(|()| true)
        }
        // Each setting stands alone, and `daily` keeps its day among them.
        Settings::TABLE => put_back::<Settings>(tx, &changed_fields(change)).await,
        FormerTitle::TABLE => put_back::<FormerTitle>(tx, change).await,
        FormerNumber::TABLE => put_back::<FormerNumber>(tx, change).await,
        Original::TABLE => put_back::<Original>(tx, change).await,
        Loan::TABLE => put_back::<Loan>(tx, change).await,
        Hold::TABLE => put_back::<Hold>(tx, change).await,
        Copy::TABLE => put_back::<Copy>(tx, change).await,
        Member::TABLE => put_back::<Member>(tx, change).await,
        Notice::TABLE => put_back::<Notice>(tx, change).await,
        Policy::TABLE => put_back::<Policy>(tx, change).await,
        Closure::TABLE => put_back::<Closure>(tx, change).await,
        OpeningHours::TABLE => put_back::<OpeningHours>(tx, change).await,
        other => Err(anyhow::anyhow!("the audit trail names an unknown table, {other}").into()),
    }
}

async fn put_back<R: Row>(tx: &mut Tx, change: &Change) -> Result<bool> {
    match unchanged::<R>(tx, change).await? {
        Some((Some(before), Some(_))) => tx.save(&before).await?,
        Some((Some(before), None)) => drop(tx.add(before).await?),
        Some((None, Some(after))) => tx.remove(&after).await?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// The row before and after the change, if it still stands as the change left it.
async fn unchanged<R: Row>(tx: &mut Tx, change: &Change) -> Result<Option<(Option<R>, Option<R>)>> {
    let Some(snapshot) = change.before.as_ref().or(change.after.as_ref()) else { return Ok(None) };
    let present = db::get::<R>(&mut tx.conn, laid_over::<R>(None, snapshot)?.id()).await?;
    let row =
        |snapshot: &Option<Value>| snapshot.as_ref().map(|fields| laid_over(present.as_ref(), fields)).transpose();
    let (before, after) = (row(&change.before)?, row(&change.after)?);
    Ok((present == after).then_some((before, after)))
}

/// A snapshot speaks only for the fields that it has, since an upgrade may have added others.
fn laid_over<R: Row>(present: Option<&R>, snapshot: &Value) -> Result<R> {
    let mut row = present.map_or(Ok(Value::Null), serde_json::to_value)?;
    for (name, value) in snapshot.as_object().into_iter().flatten() {
        row[name] = value.clone();
    }
    Ok(serde_json::from_value(row)?)
}

/// The edit of a title, as if the details that it has gained since, as in an upgrade, had been there all along.
async fn with_later_details(tx: &mut Tx, change: &Change) -> Result<Change> {
    let mut change = change.clone();
    if let (Some(before), Some(after)) = (&mut change.before, &mut change.after)
        && let Some(present) = db::get::<Title>(&mut tx.conn, laid_over::<Title>(None, after)?.id).await?
        && let Value::Object(details) = serde_json::to_value(present.details)?
    {
        for (name, value) in details {
            if before["details"][&name].is_null() && after["details"][&name].is_null() {
                before["details"][&name] = value.clone();
                after["details"][&name] = value;
            }
        }
    }
    Ok(change)
}

/// The change, without the fields that it left as they were.
fn changed_fields(change: &Change) -> Change {
    let differing = |snapshot: &Option<Value>, other: &Option<Value>| {
        let mut fields = snapshot.as_ref()?.as_object()?.clone();
        fields.retain(|name, value| name == "id" || other.as_ref().is_none_or(|other| other[name] != *value));
        Some(fields.into())
    };
    let (before, after) = (&change.before, &change.after);
    Change { table: change.table.clone(), before: differing(before, after), after: differing(after, before) }
}
