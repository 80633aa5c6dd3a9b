//! The commands for running the library: its calendar, terms and settings, the daily round, reports and the log.

use std::io::IsTerminal;

use super::{output::Status, output::cell, output::table, session::Session};
use crate::error::{Result, refuse};
use crate::operations::admin::calendar::{self, CalendarView, Close, SetHours};
use crate::operations::admin::policy::{self, PolicyView, Scope, SetPolicy};
use crate::operations::admin::settings::{self, ChangeSettings};
use crate::operations::admin::undo::{self, UndoAction};
use crate::operations::admin::{backup, daily};
use crate::operations::circulation::outbox::{self, Letter};
use crate::operations::paging::Paging;
use crate::operations::reports::{lists, lists::Report, lists::plain, log, log::LogLine, log::ReadLog};
use crate::values::{Day, text};
use crate::wording::{dates_moved, undone_text};

#[derive(clap::Subcommand)]
pub enum CalendarCommand {
    /// Show the hours, or set them for the days that are named
    #[command(after_help = "Example: bookdesk calendar hours mon-fri=9:00-17:30 sat=10-13,14-16 sun=closed")]
    Hours {
        /// Days and their hours
        hours: Vec<String>,
    },
    /// Close on a day or a run of days, and move the dates that fall on them
    #[command(after_help = "Example: bookdesk calendar close 2026-11-02 --reason Snow")]
    Close(Close),
    /// Remove the closure that covers a day
    #[command(after_help = "Example: bookdesk calendar reopen 2026-12-24")]
    Reopen {
        /// Any day of it
        day: Day,
    },
    /// Show the hours and the closures to come
    #[command(after_help = "Example: bookdesk calendar show")]
    Show,
}

#[derive(clap::Subcommand)]
pub enum PolicyCommand {
    /// Show the policies
    #[command(visible_alias = "show")]
    #[command(after_help = "Example: bookdesk policy list")]
    List,
    /// Set terms, for everyone or for a category or item type
    #[command(after_help = "Example: bookdesk policy set --category child --max-loans 10")]
    Set(SetPolicy),
    /// Remove a policy, so that a more general one applies
    #[command(after_help = "Example: bookdesk policy remove --item-type dvd")]
    Remove(Scope),
}

#[derive(clap::Args)]
pub struct UndoArguments {
    /// Only say what would be undone
    #[arg(long)]
    dry_run: bool,
    /// Don't ask first, as is otherwise done at a terminal
    #[arg(long)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct ReportArguments {
    #[command(subcommand)]
    report: Report,
    /// How to print it
    #[arg(long, global = true, default_value = "table", value_parser = ["table", "csv", "json"])]
    format: String,
    /// The most rows to list [default: 25 of most-borrowed, 1000 of never-borrowed, and all of the others]
    #[arg(long, global = true, value_name = "N")]
    limit: Option<u32>,
}

pub async fn calendar(session: &Session, command: Option<CalendarCommand>) -> Result<Status> {
    let view = match command {
        Some(CalendarCommand::Hours { hours }) if !hours.is_empty() => {
            calendar::set_hours(session.writing(), &session.staff, SetHours { hours: hours.join(" ") }).await?
        }
        Some(CalendarCommand::Close(request)) => calendar::close(session.writing(), &session.staff, request).await?,
        Some(CalendarCommand::Reopen { day }) => calendar::reopen(session.writing(), &session.staff, day).await?,
        _ => calendar::show(&session.library).await?,
    };
    session.out.show(&view, |view: &CalendarView| {
        let week = view.hours.iter().map(|day| [day.day.to_owned(), day.hours.clone().unwrap_or("closed".to_owned())]);
        let mut lines =
            vec![table(&["Day", "Hours"], week, "The hours are not recorded, so no weekday counts as closed.")];
        lines.extend(
            view.closures
                .iter()
                .map(|closed| format!("Closed {} to {}  {}", closed.from, closed.to, cell(&closed.reason))),
        );
        lines.extend(dates_moved(view));
        lines.join("\n")
    })
}

pub async fn policy(session: &Session, command: Option<PolicyCommand>) -> Result<Status> {
    let list = match command {
        Some(PolicyCommand::Set(request)) => policy::set(session.writing(), &session.staff, request).await?,
        Some(PolicyCommand::Remove(scope)) => policy::remove(session.writing(), &session.staff, scope).await?,
        Some(PolicyCommand::List) | None => policy::list(&session.library).await?,
    };
    let row = |PolicyView { category, item_type, terms }: &PolicyView| {
        let scope = [category, item_type].map(|name| name.clone().unwrap_or("all".to_owned()));
        let numbers = [terms.loan_days, terms.renewals, terms.max_loans, terms.max_holds, terms.grace_days]
            .map(|number| number.to_string());
        scope.into_iter().chain(numbers).chain([terms.fine_per_day.to_string(), cell(&terms.fine_cap)])
    };
    let headings = ["Members", "Items", "Days", "Renewals", "Loans", "Holds", "Grace", "Fine a day", "Cap"];
    session.out.show(&list, |list| table(&headings, list.policies.iter().map(row), ""))
}

pub async fn settings(session: &Session, request: ChangeSettings) -> Result<Status> {
    let settings = match request == ChangeSettings::default() {
        true => settings::show(&session.library, &session.staff).await?,
        false => settings::change(session.writing(), &session.staff, request).await?,
    };
    let mut shown = serde_json::Map::from_iter(
        serde_json::to_value(&settings)?.as_object().into_iter().flatten().map(|(k, v)| (k.clone(), v.clone())),
    );
    shown.shift_remove("id");
    session.out.show(&shown, |shown| {
        let value = |name: &str, value| match name {
            "debt_limit" => settings.debt_limit.to_string(),
            "backup_folder" => backup::folder(session.library.path(), &settings)
                .map_or("none, so no backups are made".to_owned(), |folder| folder.display().to_string()),
            _ => plain(value),
        };
        shown.iter().map(|(name, given)| format!("{}: {}\n", name.replace('_', "-"), value(name, given))).collect()
    })
}

pub async fn daily(session: &Session, request: daily::RunDaily) -> Result<Status> {
    if session.is_trial_on_real_library() {
        refuse!(
            invalid,
            "trial_day",
            "daily sends mail and forgets borrowers for good, so it refuses --today outside --demo."
        );
    }
    let password = std::env::var("BOOKDESK_SMTP_PASSWORD").ok();
    let done = daily::daily(session.writing(), &session.staff, request, password.as_deref()).await?;
    let sent = &done.delivered;
    sent.mail_errors.iter().for_each(|why| session.out.warn(&format!("Mail failed: {why}")));
    done.backup_error.iter().for_each(|why| session.out.warn(&format!("The backup failed: {why}")));
    session.out.show(&done, |done| {
        let backup = cell(&done.backup.as_ref().map(|file| format!(" Backed up to {}.", file.display())));
        let unsent = if sent.unsent > 0 {
            format!(" {} in the outbox for the next run.", text::count(sent.unsent, "stays", "stay"))
        } else {
            String::new()
        };
        format!(
            "{}: {} expired, {} anonymised, {} mailed and {} to print.{unsent}{backup}\n{}",
            done.day.in_words(),
            text::count(done.holds_expired, "hold", "holds"),
            text::count(done.loans_anonymised, "loan", "loans"),
            text::count(sent.mailed, "letter", "letters"),
            sent.printed.len(),
            letters(&sent.printed),
        )
    })?;
    Ok(if sent.unsent > 0 || done.backup_error.is_some() { Status::Failed } else { Status::Done })
}

pub async fn notices(session: &Session, request: outbox::AskLetters) -> Result<Status> {
    let found = outbox::letters(&session.library, &session.staff, request).await?;
    session
        .out
        .show(&found, |found| if found.letters.is_empty() { "No notices.".to_owned() } else { letters(&found.letters) })
}

fn letters(letters: &[Letter]) -> String {
    let page = |letter: &Letter| {
        let reach: Vec<&str> =
            [&letter.address, &letter.phone, &letter.email].into_iter().flatten().map(String::as_str).collect();
        format!("\n{}\nTo: {} ({})  {}\n\n{}", "-".repeat(72), letter.name, letter.card, reach.join(", "), letter.text)
    };
    letters.iter().map(page).collect()
}

pub async fn report(session: &Session, ReportArguments { report, format, limit }: ReportArguments) -> Result<Status> {
    let found = lists::report(&session.library, &session.staff, report, Paging { limit, offset: 0 }).await?;
    if found.more && !matches!(report, Report::MostBorrowed { .. }) {
        session.out.warn(&format!("Only the first {} are listed; --limit raises that.", found.rows.len()));
    }
    let out = super::output::Output { json: session.out.json || format == "json" };
    if format == "csv" && !out.json {
        return found.write_csv(std::io::stdout()).map(|()| Status::Done);
    }
    out.show(&found, |found| {
        table(found.columns, found.rows.iter().map(|row| row.iter().map(plain)), "Nothing to list.")
    })
}

pub async fn log(session: &Session, request: ReadLog) -> Result<Status> {
    let line = |event: &LogLine| {
        let card = event.card.as_ref().map(|card| format!(" [card {card}]"));
        let undone = event.undone.then_some(" (undone)");
        format!(
            "{}  {}{}  {}{}{}\n",
            event.local_time,
            event.by.as_deref().unwrap_or("a member"),
            if event.by_token { " (token)" } else { "" },
            event.text,
            cell(&card),
            cell(&undone)
        )
    };
    let log = log::log(&session.library, &session.staff, request).await?;
    session.out.show(&log, |log| {
        if log.events.is_empty() { "Nothing is logged.".to_owned() } else { log.events.iter().map(line).collect() }
    })
}

pub async fn undo(session: &Session, arguments: UndoArguments) -> Result<Status> {
    let described = undo::undo(&session.library.dry_run(), &session.staff, UndoAction::default()).await?;
    if arguments.dry_run {
        return session.out.show(&described, |described| undone_text("Would undo", described));
    }
    let asks = !arguments.yes && std::io::stdin().is_terminal();
    if asks && !session.out.confirm(&format!("{}\nUndo it?", undone_text("Your last action was", &described))) {
        refuse!(conflict, "not_confirmed", "Nothing was undone.");
    }
    let undone = undo::undo(session.writing(), &session.staff, UndoAction { action: Some(described.action) }).await?;
    session.out.show(&undone, |undone| undone_text("Undid", undone))
}
