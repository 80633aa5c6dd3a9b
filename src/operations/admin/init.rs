//! Making a new library, empty or with the sample town in it.

use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::settings::known_zone;
use crate::clock::Clock;
use crate::db;
use crate::error::{Result, refuse};
use crate::library::{Library, Settings};
use crate::operations::edited_fields;

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Init {
    /// Fill it with a sample town's books, members and loans
    #[arg(long)]
    pub sample: bool,
    /// The library's name
    #[arg(long)]
    pub name: Option<String>,
    /// Such as Europe/London; by default, this computer's
    #[arg(long, value_name = "ZONE")]
    pub timezone: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Created {
    pub file: PathBuf,
    pub name: String,
    pub timezone: String,
    pub sample: bool,
}

/// The file appears only once it is whole.
pub async fn init(
    file: &Path,
    request: Init,
    fill_sample: impl AsyncFnOnce(&Library) -> Result<()>,
) -> Result<Created> {
    if file.exists() {
        refuse!(conflict, "file_exists", "{} already exists, and was left as it is.", file.display());
    }
    let default_name = if request.sample { "Sample Town Library" } else { "Town Library" };
    let name = edited_fields::required("name", request.name.as_deref().unwrap_or(default_name))?;
    let timezone = match &request.timezone {
        Some(zone) => known_zone(zone)?,
        None => TimeZone::system().iana_name().unwrap_or("UTC").to_owned(),
    };
    make_folder_for(file)?;
    let draft = db::files::draft_beside(file)?;
    let library = Library::create(&draft, Settings::new(name.clone(), timezone.clone()), Clock::Real).await?;
    let filled = if request.sample { fill_sample(&library).await } else { Ok(()) };
    library.close().await;
    filled?;
    db::files::publish(draft, file)?;
    Ok(Created { file: file.to_owned(), name, timezone, sample: request.sample })
}

pub(crate) fn make_folder_for(file: &Path) -> Result<()> {
    let Some(folder) = file.parent() else { return Ok(()) };
    Ok(std::fs::create_dir_all(folder).with_context(|| format!("could not make the folder {}", folder.display()))?)
}
