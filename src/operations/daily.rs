//! The day's housekeeping: expiries, forgetting who borrowed what, notices and a backup. Safe to run twice, or late.

use std::path::PathBuf;

use foldhash::HashMap;
use serde::Serialize;

use super::outbox::{self, Delivered};
use super::{audit, audit::Event, backup, transaction::Tx};
use crate::actor::Actor;
use crate::db;
use crate::error::{Result, refuse};
use crate::lending::notices::{self, Notice};
use crate::lending::{Loan, Stock, holds, loans};
use crate::library::{Library, Settings};
use crate::values::{Day, LoanId, text};

/// Less than a year, which is the commonest way for a clock to be wrong.
const LONGEST_BELIEVED_GAP_DAYS: i64 = 300;

#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct RunDaily {
    /// Go ahead although the date is more than 300 days from the last run
    #[arg(long)]
    pub trust_clock: bool,
}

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

pub async fn daily(library: &Library, actor: &Actor, request: RunDaily, smtp_password: Option<&str>) -> Result<Daily> {
    let mut tx = Tx::staff(library, actor, "daily").await?.without_undo();
    let (settings, day) = (Settings::load(&mut tx.conn).await?, tx.today);
    if !request.trust_clock {
        require_believable_day(&mut tx, &settings).await?;
    }
    rewind(&mut tx).await?;
    // First, so that a hold keeps its member through the run that expires it, in case that run's day is wrong.
    let loans_anonymised = super::privacy::anonymise(&mut tx, day - settings.privacy_days).await?;
    let (mut holds_expired, mut holds_resumed) = (0, 0);
    for hold in holds::lapsed(&mut tx.conn, day).await? {
        let hold = hold.as_of(day);
        tx.save(&hold).await?;
        *if hold.is_active() { &mut holds_resumed } else { &mut holds_expired } += 1;
        tx.record(Event::of_hold(if hold.is_active() { "A suspended hold resumed" } else { "A hold expired" }, &hold));
    }
    let notices_queued = queue_notices(&mut tx, &settings).await?;
    if settings.daily_ran_on != Some(day) || loans_anonymised + notices_queued > 0 {
        let (loans, notices) =
            (text::count(loans_anonymised, "loan", "loans"), text::count(notices_queued, "notice", "notices"));
        tx.record(Event::plain(format!("Anonymised {loans} and queued {notices}")));
    }
    tx.save(&Settings { daily_ran_on: Some(day), ..settings.clone() }).await?;
    tx.commit().await?;
    library.overwrite_deleted().await?;
    let delivered = outbox::deliver(library, actor, smtp_password).await;
    // The letters to print are in the receipt, so a backup that fails must not take its place.
    let copied = backup::rotate(library, actor, &settings).await;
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

/// Mail that is sent and borrowers who are forgotten can't be had back.
async fn require_believable_day(tx: &mut Tx, settings: &Settings) -> Result<()> {
    let today = tx.today;
    let last = match settings.daily_ran_on {
        Some(ran_on) if ran_on <= today => Some(ran_on),
        // The clock has gone back, which is right if it is back among the library's other records.
        ran_on => audit::last_day(&mut tx.conn, today).await?.or(ran_on),
    };
    if let Some(last) = last.filter(|&last| (today - last).abs() > LONGEST_BELIEVED_GAP_DAYS) {
        refuse!(
            conflict,
            "clock_jumped",
            "This computer's date, {}, is far from the library's last day, {}, so nothing was done. \
             Correct the clock or, if it is right, run `bookdesk daily --trust-clock` once.",
            today.without_weekday(),
            last.without_weekday()
        );
    }
    Ok(())
}

/// Takes back what was recorded while the clock was ahead.
async fn rewind(tx: &mut Tx) -> Result<()> {
    for hold in holds::expired_after(&mut tx.conn, tx.today).await? {
        let stock = Stock::load_many(&mut tx.conn, &[hold.work_id], tx.today).await?.pop();
        if stock.is_some_and(|stock| stock.can_revive(&hold)) {
            super::holds::settle(tx, hold.work_id).await?;
            tx.save(&hold.revived()).await?;
            tx.record(Event::of_hold("Restored a hold that expired while the clock was ahead", &hold));
        }
    }
    notices::rewind_to(&mut tx.conn, tx.today).await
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
