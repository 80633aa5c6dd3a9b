//! The settings that hold for the whole library.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::access::{Action, Actor};
use crate::error::{Result, refuse};
use crate::library::{Library, Settings};
use crate::operations::{audit::Event, circulation::mail, edited_fields, edited_fields::bounded, transaction::Tx};
use crate::values::{Money, text};

const MAX_PAGE_CHARS: usize = 10_000;

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema, clap::Args)]
pub struct ChangeSettings {
    /// The library's name
    #[arg(long)]
    pub name: Option<String>,
    /// Such as Europe/London
    #[arg(long, value_name = "ZONE")]
    pub timezone: Option<String>,
    /// How long a copy waits on the hold shelf
    #[arg(long, value_name = "DAYS")]
    pub pickup_days: Option<i64>,
    /// Members can renew for themselves in this many last days of a loan
    #[arg(long, value_name = "DAYS")]
    pub self_renewal_days: Option<i64>,
    /// A member who owes more than this can't borrow
    #[arg(long, value_name = "AMOUNT")]
    pub debt_limit: Option<Money>,
    /// How long a returned loan keeps its borrower
    #[arg(long, value_name = "DAYS")]
    pub privacy_days: Option<i64>,
    /// How long before the due date a reminder goes out; 0 for none
    #[arg(long, value_name = "DAYS")]
    pub due_soon_days: Option<i64>,
    /// The gap between overdue notices
    #[arg(long, value_name = "DAYS")]
    pub overdue_notice_days: Option<i64>,
    /// The mail server, as smtps://USER@HOST or smtp://USER@HOST:587; its password is BOOKDESK_SMTP_PASSWORD
    #[arg(long, value_name = "URL")]
    // Whoever sets it is sent the mail password, so it can't be set over HTTP.
    #[serde(skip)]
    pub smtp_url: Option<String>,
    /// The address that notices come from
    #[arg(long, value_name = "ADDRESS")]
    pub mail_from: Option<String>,
    /// What the assistant tells members about joining, printing and the like; a paragraph to a line
    #[arg(long, value_name = "TEXT")]
    pub information: Option<String>,
    /// Whom the assistant tells a person in distress to call, such as "the 988 Lifeline, on 988"
    #[arg(long, value_name = "TEXT")]
    pub help_line: Option<String>,
    /// Where `daily` keeps a backup of each day; empty for none [default: beside the library]
    #[arg(long, value_name = "FOLDER")]
    #[serde(skip)]
    pub backup_folder: Option<String>,
    /// How many of those to keep
    #[arg(long, value_name = "N")]
    #[serde(skip)]
    pub backups_kept: Option<i64>,
}

pub async fn show(library: &Library, actor: &Actor) -> Result<Settings> {
    actor.require(Action::ShowSettings)?;
    Settings::load(&mut *library.read().await?).await
}

pub async fn change(library: &Library, actor: &Actor, request: ChangeSettings) -> Result<Settings> {
    let mut tx = Tx::begin(library, actor, Action::ChangeSettings).await?;
    let old = Settings::load(&mut tx.conn).await?;
    let days = |name, given, least, old| bounded(name, given, least..=3650).map(|days| days.unwrap_or(old));
    let mut settings = Settings {
        name: edited_fields::required("name", request.name.as_ref().unwrap_or(&old.name))?,
        timezone: known_zone(request.timezone.as_ref().unwrap_or(&old.timezone))?,
        pickup_days: days("number of pickup days", request.pickup_days, 1, old.pickup_days)?,
        self_renewal_days: days("number of self-renewal days", request.self_renewal_days, 1, old.self_renewal_days)?,
        privacy_days: days("number of privacy days", request.privacy_days, 0, old.privacy_days)?,
        due_soon_days: days("number of due-soon days", request.due_soon_days, 0, old.due_soon_days)?,
        overdue_notice_days: days("gap between notices", request.overdue_notice_days, 1, old.overdue_notice_days)?,
        backups_kept: days("number of backups", request.backups_kept, 1, old.backups_kept)?,
        debt_limit: edited_fields::amount("debt limit", request.debt_limit)?.unwrap_or(old.debt_limit),
        ..old.clone()
    };
    edited_fields::set(&mut settings.smtp_url, "mail server", request.smtp_url.as_ref())?;
    edited_fields::set(&mut settings.mail_from, "sender's address", request.mail_from.as_ref())?;
    edited_fields::set(&mut settings.help_line, "help line", request.help_line.as_ref())?;
    if let Some(folder) = &request.backup_folder {
        settings.backup_folder = Some(if folder.is_empty() { String::new() } else { whole_path(folder)? });
    }
    if let Some(page) = &request.information {
        if page.chars().count() > MAX_PAGE_CHARS {
            refuse!(invalid, "too_long", "The information can have at most {MAX_PAGE_CHARS} characters.");
        }
        let paragraphs: Vec<String> = page.lines().filter_map(text::cleaned).collect();
        settings.information = (!paragraphs.is_empty()).then(|| paragraphs.join("\n"));
    }
    mail::Mailer::of(&settings)?;
    if settings != old {
        tx.save(&settings).await?;
        tx.record(Event::plain("Changed the settings"));
    }
    tx.commit().await?;
    if !library.is_dry_run() {
        library.follow(&settings)?;
    }
    Ok(settings)
}

/// `daily` may be run from any folder.
fn whole_path(folder: &str) -> Result<String> {
    match std::path::absolute(folder).ok().filter(|path| path.is_dir()) {
        Some(path) => Ok(path.display().to_string()),
        None => refuse!(not_found, "no_such_folder", "There is no folder {folder}."),
    }
}

/// The zone's name as the time zone database writes it.
pub(crate) fn known_zone(name: &str) -> Result<String> {
    match TimeZone::get(name.trim()).ok().as_ref().and_then(TimeZone::iana_name) {
        Some(name) => Ok(name.to_owned()),
        None => refuse!(
            invalid,
            "unknown_timezone",
            "\"{}\" is not a time zone such as Europe/London.",
            text::excerpt(name, 60)
        ),
    }
}
