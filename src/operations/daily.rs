//! The day's housekeeping: expiries, forgetting who borrowed what, notices and a backup. Safe to run twice, or late.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Serialize;

use super::outbox::{self, Delivered};
use super::{audit::Event, backup, transaction::Tx};
use crate::actor::Actor;
use crate::db;
use crate::error::Result;
use crate::lending::notices::{self, Notice};
use crate::lending::{Loan, holds, loans};
use crate::library::{Library, Settings};
use crate::values::{Day, LoanId, text};

#[derive(Debug, Serialize)]
pub struct Daily {
    pub day: Day,
    pub holds_expired: usize,
    pub holds_resumed: usize,
    pub loans_anonymised: usize,
    pub notices_queued: usize,
    /// The backup that this run made.
    pub backup: Option<PathBuf>,
    pub backup_error: Option<String>,
    #[serde(flatten)]
    pub delivered: Delivered,
}

pub async fn daily(library: &Library, actor: &Actor, smtp_password: Option<&str>) -> Result<Daily> {
    let mut tx = Tx::staff(library, actor, "daily").await?.without_undo();
    let (settings, day) = (Settings::load(&mut tx.conn).await?, tx.today);
    let (mut holds_expired, mut holds_resumed) = (0, 0);
    for hold in holds::lapsed(&mut tx.conn, day).await? {
        let hold = hold.as_of(day);
        tx.save(&hold).await?;
        *if hold.is_active() { &mut holds_resumed } else { &mut holds_expired } += 1;
        tx.record(Event::of_hold(if hold.is_active() { "A suspended hold resumed" } else { "A hold expired" }, &hold));
    }
    let loans_anonymised = super::privacy::anonymise(&mut tx, day - settings.privacy_days).await?;
    let notices_queued = queue_notices(&mut tx, &settings).await?;
    if settings.daily_ran_on != Some(day) || loans_anonymised + notices_queued > 0 {
        let (loans, notices) =
            (text::count(loans_anonymised, "loan", "loans"), text::count(notices_queued, "notice", "notices"));
        tx.record(Event::plain(format!("Anonymised {loans} and queued {notices}")));
    }
    tx.save(&Settings { daily_ran_on: Some(day), ..settings.clone() }).await?;
    tx.commit().await?;
    let delivered = outbox::deliver(library, actor, smtp_password).await;
    // The letters to print are in the receipt, so a backup that fails must not take its place.
    let copied = match &settings.backup_folder {
        Some(folder) => backup::rotate(library, actor, Path::new(folder), settings.backups_kept as usize).await,
        None => Ok(None),
    };
    let backup_error = copied.as_ref().err().map(ToString::to_string);
    Ok(Daily {
        day,
        holds_expired,
        holds_resumed,
        loans_anonymised,
        notices_queued,
        backup: copied.unwrap_or_default(),
        backup_error,
        delivered: delivered?,
    })
}

async fn queue_notices(tx: &mut Tx, settings: &Settings) -> Result<usize> {
    let due = loans::open_due_between(&mut tx.conn, Day::FIRST, tx.today + settings.due_soon_days).await?;
    let earlier = notices::about_loans(&mut tx.conn, &due.iter().map(|loan| loan.id).collect::<Vec<_>>()).await?;
    let mut by_loan: HashMap<Option<LoanId>, Vec<&Notice>> = HashMap::default();
    earlier.iter().for_each(|notice| by_loan.entry(notice.loan_id).or_default().push(notice));
    let called_for = |loan: &Loan| {
        notices::called_for(
            loan,
            by_loan.get(&Some(loan.id)).map(Vec::as_slice).unwrap_or_default(),
            settings,
            tx.today,
        )
    };
    let queued: Vec<Notice> = due.iter().filter_map(called_for).collect();
    db::insert_many(&mut tx.conn, &queued).await?;
    Ok(queued.len())
}
