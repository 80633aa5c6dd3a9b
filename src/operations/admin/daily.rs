//! The day's housekeeping: expiries, forgetting who borrowed what, notices and a backup. Safe to run twice, or late.

use std::path::PathBuf;

use foldhash::HashMap;
use serde::Serialize;

use super::backup;
use crate::access::{Action, Actor};
use crate::db;
use crate::error::{Result, refuse};
use crate::lending::{Loan, Stock, holds, loans, notices, notices::Notice};
use crate::library::{Library, Settings};
use crate::operations::{audit, audit::Event, circulation::outbox, circulation::outbox::Delivered, transaction::Tx};
use crate::values::{Day, LoanId, text};

/// Less than a year, which is the commonest way for a clock to be wrong.
const LONGEST_BELIEVED_GAP_DAYS: i64 = 300;

#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct RunDaily {
    /// Go ahead although the date has gone back, or more than 300 days on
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
    let mut tx = Tx::begin(library, actor, Action::Daily).await?;
    let settings = Settings::load(&mut tx.conn).await?;
    let day = tx.today;
    if !request.trust_clock {
        require_believable_day(&mut tx, &settings).await?;
    }
    rewind(&mut tx).await?;
    let loans_anonymised = crate::operations::members::privacy::anonymise(&mut tx, day - settings.privacy_days).await?;
    let (mut holds_expired, mut holds_resumed) = (0, 0);
    for hold in holds::lapsed(&mut tx.conn, day).await? {
        let hold = hold.as_of(day);
        tx.save(&hold).await?;
        *if hold.is_active() { &mut holds_resumed } else { &mut holds_expired } += 1;
        tx.record(Event::of_hold(if hold.is_active() { "A suspended hold resumed" } else { "A hold expired" }, &hold));
    }
    let notices_queued = queue_notices(&mut tx, &settings).await?;
    if settings.daily_ran_on != Some(day) || loans_anonymised + notices_queued > 0 {
        let loans = text::count(loans_anonymised, "loan", "loans");
        let notices = text::count(notices_queued, "notice", "notices");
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
    let is_far = |last: &Day| (today - *last).abs() > LONGEST_BELIEVED_GAP_DAYS;
    let doubted = match settings.daily_ran_on {
        // A change of time zone can take a day back.
        Some(ran_on) if ran_on <= today + 1 => Some(ran_on).filter(is_far),
        // It is the earlier date that was wrong only if the library has done no business after this one.
        Some(_) => audit::last_business(&mut tx.conn).await?.filter(|last| *last > today || is_far(last)),
        None => match audit::before_gap(&mut tx.conn, LONGEST_BELIEVED_GAP_DAYS).await? {
            None => audit::last_business(&mut tx.conn).await?.filter(is_far),
            before_gap => before_gap,
        },
    };
    if let Some(last) = doubted {
        refuse!(
            conflict,
            "clock_jumped",
            "This computer's date, {}, does not follow on from the library's records of {}, so nothing was done. \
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
            crate::operations::circulation::holds::settle(tx, hold.work_id).await?;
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
