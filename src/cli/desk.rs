//! The desk at a terminal.

use std::{io::BufRead, io::IsTerminal, io::Write, time::Duration};

use tokio::sync::mpsc;

use super::{output::Status, output::printable, session::Session};
use crate::desk::{Desk, HELP};
use crate::error::{Result, refuse};
use crate::operations::discovery::information;

pub async fn desk(session: &Session, idle: u64) -> Result<Status> {
    if session.out.json {
        refuse!(invalid, "no_json", "The desk is for people; programs use checkout and return with --json.");
    }
    let mut desk = Desk::new(session.writing().clone(), session.staff.clone());
    say(&format!("{HELP}, quit."))?;
    let mut lines = typed_lines();
    let mut warned_on = None;
    loop {
        let today = session.library.now().today;
        if warned_on.replace(today) != Some(today) {
            remind_of_daily(session).await?;
        }
        let lending = desk.member().map(|member| format!("LENDING to {} ({})", member.name, member.card));
        write!(std::io::stdout(), "\n{}> ", printable(lending.as_deref().unwrap_or("RETURNS")))?;
        std::io::stdout().flush()?;
        let line = match lending {
            Some(_) => match tokio::time::timeout(Duration::from_secs(idle), lines.recv()).await {
                Ok(line) => line,
                Err(_) => say("").map(|()| Some(String::new()))?,
            },
            None => lines.recv().await,
        };
        let Some(line) = line.filter(|line| !matches!(line.trim(), "quit" | "exit")) else {
            return say("").map(|()| Status::Done);
        };
        for shown in desk.take(&line).await? {
            if shown.is_alert { alert(&shown.text)? } else { say(&shown.text)? }
        }
        desk.offer().map(|offer| say(&format!("Type y to {offer}."))).transpose()?;
    }
}

fn typed_lines() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lock().split(b'\n').map_while(std::io::Result::ok);
        lines.try_for_each(|line| sender.blocking_send(String::from_utf8_lossy(&line).into_owned()))
    });
    receiver
}

async fn remind_of_daily(session: &Session) -> Result<()> {
    match information::information(&session.library).await?.daily_ran_on {
        Some(day) if session.library.now().today - day <= 1 => Ok(()),
        Some(day) => alert(&format!("`bookdesk daily` is overdue: it last ran on {}.", day.in_words())),
        None => alert("`bookdesk daily` has never run, so there are no notices and no backups."),
    }
}

fn say(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(text))?)
}

/// With a bell, and in reverse video.
fn alert(text: &str) -> Result<()> {
    let (on, off) = if std::io::stdout().is_terminal() { ("\x07\x1b[1;7m", "\x1b[0m") } else { ("", "") };
    Ok(writeln!(std::io::stdout(), "{on} !!! {} {off}", printable(text))?)
}
