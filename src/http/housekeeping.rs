//! What the server does by itself: `daily`, indexing topics, forgetting idle sessions, and overwriting what was erased.

use std::{sync::Arc, time::Duration, time::Instant};

use tokio::sync::watch;

use super::{app::App, rate_limit::HOUR};
use crate::access::Actor;
use crate::error::Result;
use crate::library::Library;
use crate::operations::admin::{daily, settings};
use crate::operations::discovery::topic_indexing;

const ROUND: Duration = Duration::from_secs(10);
const INDEXING_ROUND: Duration = Duration::from_secs(2);

/// Each step is a short transaction, so it can be dropped at any time.
pub async fn keep_indexes(library: Library) {
    let mut last_failure = None;
    loop {
        let indexing = async {
            topic_indexing::index_words(&library).await?;
            topic_indexing::encode_some(&library).await
        };
        let done = indexing.await.map_err(|error| error.to_string());
        if let Some(cause) = done.as_ref().err().filter(|&cause| Some(cause) != last_failure.as_ref()) {
            tracing::warn!(?cause, "the topic indexes are waiting");
        }
        if !matches!(done, Ok(1..)) {
            tokio::time::sleep(if done.is_ok() { INDEXING_ROUND } else { ROUND }).await;
        }
        last_failure = done.err();
    }
}

pub async fn keep_house(app: Arc<App>, mut stopped: watch::Receiver<()>) {
    let mut last_run = None;
    loop {
        app.sessions.forget_idle();
        if let Err(error) = round(&app, &mut last_run).await {
            tracing::error!(cause = ?error.to_string(), "the daily round failed");
        }
        if tokio::time::timeout(ROUND, stopped.changed()).await.is_ok() {
            return;
        }
    }
}

/// `daily` is safe to repeat, and doing so each hour mails a ready hold on the day, and retries mail that failed.
async fn round(app: &App, last_run: &mut Option<Instant>) -> Result<()> {
    let library = &app.library;
    let server = &Actor::manager("server");
    let settings = settings::show(library, server).await?;
    library.follow(&settings)?;
    library.overwrite_deleted().await?;
    if !app.options.runs_daily || last_run.is_some_and(|at| at.elapsed() < HOUR) {
        return Ok(());
    }
    *last_run = Some(Instant::now());
    let done = daily::daily(library, server, Default::default(), app.options.smtp_password.as_deref()).await?;
    let mailed = done.delivered.mailed;
    let to_print = done.delivered.printed.len();
    let unsent = done.delivered.unsent;
    if let Some(cause) = &done.backup_error {
        tracing::error!(?cause, "the backup failed");
    }
    if unsent > 0 {
        tracing::warn!(unsent, "mail failed; `bookdesk daily` shows why");
    }
    if settings.daily_ran_on != Some(done.day) || mailed + to_print > 0 {
        tracing::info!(done.holds_expired, done.loans_anonymised, mailed, to_print, "ran daily");
    }
    Ok(())
}
