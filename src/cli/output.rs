//! Results to standard output, and everything else to standard error. No control character gets through.

use std::io::{self, BufRead, ErrorKind, Write};

use comfy_table::{Table, presets::NOTHING};
use serde::Serialize;
use serde_json::json;

use crate::error::{Error, Kind, Refusal, Result};
use crate::wording::Interface;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a receipt as JSON, or as the text that `render` makes of it.
    pub fn show<T: Serialize>(self, receipt: &T, render: impl FnOnce(&T) -> String) -> Result<Status> {
        let text =
            if self.json { escaped(&serde_json::to_string_pretty(receipt)?) } else { printable(&render(receipt)) };
        writeln!(io::stdout().lock(), "{}", text.trim_end())?;
        Ok(Status::Done)
    }

    pub fn warn(self, message: &str) {
        let _ = writeln!(io::stderr().lock(), "{}", printable(message));
    }

    pub fn warn_all(self, messages: &[String]) {
        messages.iter().for_each(|message| self.warn(message));
    }

    /// Asks on standard error. Anything but a yes, and the end of input, is a no.
    pub fn confirm(self, question: &str) -> bool {
        let _ = write!(io::stderr().lock(), "{} [y/N] ", printable(question));
        let mut reply = String::new();
        if !io::stdin().lock().read_line(&mut reply).is_ok_and(|read| read > 0) {
            self.warn("");
        }
        is_yes(&reply)
    }

    pub fn error(self, error: &Error) -> Status {
        let (status, body, text) = match error {
            // The reader has all it wants, as with `| head`.
            Error::Failed(failure) if failure.chain().any(is_closed_pipe) => return Status::Done,
            Error::Failed(_) => {
                let message =
                    crate::db::advice(error).map_or(error.to_string(), |advice| format!("{advice} ({error})"));
                (
                    Status::Failed,
                    json!({"code": "failed", "kind": "failed", "message": message}),
                    format!("Failed: {message}"),
                )
            }
            Error::Refused(refusal) => {
                let refusal = Interface::Commands.refusal(refusal);
                let status = if refusal.kind == Kind::Failed { Status::Failed } else { Status::Refused };
                (status, json!(refusal), refusal_text(&refusal))
            }
        };
        if self.json {
            let _ = self.show(&json!({"error": body}), |_| String::new());
        } else {
            self.warn(&text);
        }
        status
    }
}

pub fn is_yes(reply: &str) -> bool {
    matches!(reply.trim().to_lowercase().as_str(), "y" | "yes")
}

fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let from_csv = cause
        .downcast_ref::<csv::Error>()
        .and_then(|error| if let csv::ErrorKind::Io(error) = error.kind() { Some(error) } else { None });
    cause.downcast_ref::<io::Error>().or(from_csv).is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

fn refusal_text(refusal: &Refusal) -> String {
    let reason = |reason: &crate::error::Reason| match reason.overridable {
        true => format!("{} (--override {})", reason.message, reason.code),
        false => reason.message.clone(),
    };
    let lines = if refusal.reasons.is_empty() {
        vec![refusal.message.clone()]
    } else {
        refusal.reasons.iter().map(reason).collect()
    };
    lines.into_iter().chain(refusal.choices.iter().map(|choice| format!("  {choice}"))).collect::<Vec<_>>().join("\n")
}

pub fn printable(text: &str) -> String {
    text.replace(steers_a_terminal, "")
}

/// JSON itself escapes only the first 32 control characters.
fn escaped(json: &str) -> String {
    let escape = |piece: &str| match piece.chars().next_back().filter(|&last| steers_a_terminal(last)) {
        Some(last) => format!("{}\\u{:04x}", &piece[..piece.len() - last.len_utf8()], u32::from(last)),
        None => piece.to_owned(),
    };
    json.split_inclusive(steers_a_terminal).map(escape).collect()
}

fn steers_a_terminal(c: char) -> bool {
    (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Columns under their headings, or `if_empty`.
pub fn table<R: IntoIterator<Item = String>>(
    headings: &[&str],
    rows: impl IntoIterator<Item = R>,
    if_empty: &str,
) -> String {
    let mut table = Table::new();
    table.load_style(NOTHING).set_header(headings.to_vec());
    rows.into_iter().for_each(|row| {
        _ = table.add_row(row.into_iter().map(|cell| crate::values::text::excerpt(&cell, 70)).collect::<Vec<_>>())
    });
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    if table.is_empty() { if_empty.to_owned() } else { table.trim_fmt() }
}

/// "Name: value" on a line each, for the values that there are.
pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let lines = fields
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}\n", value.filter(|value| !value.is_empty())?)));
    lines.collect()
}

pub fn cell(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}

/// How a command ended that gave a result.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Done = 0,
    Refused = 1,
    Failed = 3,
}
