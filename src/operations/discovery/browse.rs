//! Browsing the catalogue by its headings.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::find::MAX_LIMIT;
use crate::catalogue::headings::{self, Facet, Heading};
use crate::catalogue::topics::backlog::Index;
use crate::error::Result;
use crate::library::Library;
use crate::operations::edited_fields;
use crate::values::text;

pub const DEFAULT_LIMIT: usize = 60;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Browse {
    /// subject, author, audience or medium
    #[arg(default_value_t)]
    #[serde(default)]
    pub by: Facet,
    /// Only headings with a word that begins so
    #[arg(long, value_name = "LETTERS")]
    pub starting: Option<String>,
    /// How many headings to give [default: 60]
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
    /// How many headings to skip
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    pub offset: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Browsed {
    /// Commonest first.
    pub headings: Vec<Heading>,
    pub more: bool,
}

/// The last count of each facet.
#[derive(Default)]
struct Counted([Mutex<Option<Count>>; Facet::ALL.len()]);

struct Count {
    /// Of the index of words at the time, which moves on whenever a title changes.
    revision: i64,
    headings: Arc<Vec<Heading>>,
}

/// Anyone may browse.
pub async fn browse(library: &Library, request: Browse) -> Result<Browsed> {
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
    edited_fields::bounded("limit", Some(limit.try_into().unwrap_or(i64::MAX)), 1..=MAX_LIMIT as i64)?;
    let starting = text::fold(
        &edited_fields::optional::<String>("beginning", &request.starting.unwrap_or_default())?.unwrap_or_default(),
    );
    let all = counted(library, request.by).await?;
    let fits = |heading: &&Heading| {
        starting.is_empty() || format!(" {}", text::fold(&heading.name)).contains(&format!(" {starting}"))
    };
    let mut headings: Vec<Heading> = all.iter().filter(fits).skip(request.offset).take(limit + 1).cloned().collect();
    let more = headings.len() > limit;
    headings.truncate(limit);
    Ok(Browsed { headings, more })
}

async fn counted(library: &Library, facet: Facet) -> Result<Arc<Vec<Heading>>> {
    let counted = library.in_memory::<Counted>();
    let mut last = counted.0[facet as usize].lock().await;
    let mut conn = library.read().await?;
    let index = Index::Words.state(&mut conn, 1).await?;
    if let Some(count) = last.as_ref().filter(|count| count.revision == index.revision && index.waiting == 0) {
        return Ok(count.headings.clone());
    }
    let headings = Arc::new(headings::count(&mut conn, facet).await?);
    *last = Some(Count { revision: index.revision, headings: headings.clone() });
    Ok(headings)
}
