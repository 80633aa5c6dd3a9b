//! The library that a command works on, and who is at the keyboard.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempDir;

use super::output::Output;
use crate::access::Actor;
use crate::clock::Clock;
use crate::error::Result;
use crate::exchange::{sample, sample::SAMPLE_DAY, upgrade};
use crate::library::Library;
use crate::operations::{admin::init, admin::init::Init, members::sign_in};
use crate::values::{Day, text};

pub struct Session {
    pub library: Library,
    pub staff: Actor,
    pub out: Output,
    trial_day: Option<Day>,
    demo: Option<TempDir>,
}

impl Globals {
    fn staff_name(&self) -> String {
        let names = [self.staff_name.clone(), std::env::var("USER").ok(), std::env::var("USERNAME").ok()];
        names.into_iter().flatten().find_map(|name| text::cleaned(&name)).unwrap_or("staff".to_owned())
    }

    /// For the commands that must work on a library that is damaged, or gone.
    pub async fn staff_of(&self, path: &Path) -> Actor {
        let name = self.staff_name();
        let Ok(library) = Library::open(path, Clock::Real).await else { return Actor::manager(name) };
        let staff = sign_in::at_keyboard(&library, &name).await;
        library.close().await;
        staff.unwrap_or_else(|_| Actor::manager(name))
    }

    pub fn path(&self) -> Result<PathBuf> {
        let default = || dirs::data_dir().map(|folder| folder.join("bookdesk").join("library.db"));
        Ok(self.db.clone().or_else(default).context("there is no data folder; name the library's file with --db")?)
    }
}

impl Session {
    pub async fn open(globals: &Globals, out: Output) -> Result<Self> {
        let demo = globals.demo.then(|| tempfile::Builder::new().prefix("bookdesk-demo-").tempdir()).transpose()?;
        let day = globals.today.or(globals.demo.then_some(SAMPLE_DAY));
        let path = match (&demo, day) {
            (Some(folder), Some(day)) => {
                out.warn(&format!("This is a throwaway sample library, on {}.", day.in_words()));
                let path = folder.path().join("library.db");
                init::init(&path, Init { sample: true, name: None, timezone: Some("UTC".to_owned()) }, sample::fill)
                    .await?;
                path
            }
            _ => globals.path()?,
        };
        let library = Library::open(&path, day.map_or(Clock::Real, Clock::OnDay)).await?;
        upgrade::finish(&library).await?;
        let staff = sign_in::at_keyboard(&library, &globals.staff_name()).await?;
        Ok(Self { library, staff, out, trial_day: globals.today, demo })
    }

    /// The library, for a command that will change it.
    pub fn writing(&self) -> &Library {
        if let Some(day) = self.trial_day {
            self.out.warn(&format!(
                "Acting as if today were {} (--today {day}); the log keeps the real time.",
                day.in_words()
            ));
        }
        &self.library
    }

    /// Whether this is a real library, on a day that is not.
    pub fn is_trial_on_real_library(&self) -> bool {
        self.trial_day.is_some() && self.demo.is_none()
    }

    pub fn is_demo(&self) -> bool {
        self.demo.is_some()
    }

    pub async fn close(self) {
        self.library.close().await;
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub struct Globals {
    /// The library's file [default: bookdesk/library.db in your data folder]
    #[arg(long, global = true, env = "BOOKDESK_DB", value_name = "PATH")]
    pub db: Option<PathBuf>,
    /// Use a throwaway sample library, on Monday 12 October 2026
    #[arg(long, global = true)]
    pub demo: bool,
    /// Act as if on this day, for trials
    #[arg(long, global = true, value_name = "DATE")]
    pub today: Option<Day>,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Your name, for the log, for undo, and for your role if you have a sign-in [default: your login name]
    #[arg(long = "as", global = true, env = "BOOKDESK_STAFF", value_name = "NAME")]
    pub staff_name: Option<String>,
}
