//! The commands for the library's own file: `init`, `backup`, `restore` and `check`.

use std::path::Path;

use super::{output::Output, output::Status, session::Globals, session::Session};
use crate::error::{Result, refuse};
use crate::exchange::sample;
use crate::operations::admin::{backup, check, init};

pub async fn init(globals: &Globals, out: Output, request: init::Init) -> Result<Status> {
    if globals.demo {
        refuse!(invalid, "demo_init", "The demo library needs no init; `bookdesk init --sample` makes one that lasts.");
    }
    out.show(&init::init(&globals.path()?, request, sample::fill).await?, |made| {
        let next = if made.sample { "" } else { "\nNext, load its books with `bookdesk import FILE`." };
        let backups = "`bookdesk serve`, or `bookdesk daily` run each day, keeps daily backups beside it.";
        format!("Made {} at {}, in the time zone {}.\n{backups}{next}", made.name, made.file.display(), made.timezone)
    })
}

pub async fn backup(session: &Session, file: &Path) -> Result<Status> {
    let backup = backup::backup(&session.library, &session.staff, file).await?;
    session
        .out
        .show(&backup, |backup| format!("Copied the library to {}, and checked the copy.", backup.file.display()))
}

pub async fn restore(globals: &Globals, out: Output, file: &Path, despite_problems: bool) -> Result<Status> {
    if globals.demo {
        refuse!(invalid, "demo_restore", "The demo library is thrown away, so nothing can be restored into it.");
    }
    let path = globals.path()?;
    out.show(&backup::restore(&path, &globals.staff_of(&path).await, file, despite_problems).await?, |restored| {
        let kept = restored.kept.as_ref().map(|kept| format!("\nThe file that it replaced is now {}.", kept.display()));
        format!(
            "Checked {}, and restored it as {}.{}",
            file.display(),
            restored.file.display(),
            kept.unwrap_or_default()
        )
    })
}

pub async fn check(path: &Path, globals: &Globals, out: Output, rebuild_index: bool) -> Result<Status> {
    let checked = check::check(path, &globals.staff_of(path).await, rebuild_index).await?;
    out.show(&checked, |checked| {
        let rebuilt = if checked.index_rebuilt { "Rebuilt the search index.\n" } else { "" };
        let sound = if checked.ok { "The file, the lending records and the search index are sound." } else { "" };
        format!("{rebuilt}{sound}{}", checked.problems.join("\n"))
    })?;
    Ok(if checked.ok { Status::Done } else { Status::Refused })
}
