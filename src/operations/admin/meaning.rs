//! Turning search by meaning on and off, and how far it has got.

use schemars::JsonSchema;
use serde::Serialize;

use crate::access::{Action, Actor};
use crate::catalogue::topics::backlog::Index;
use crate::catalogue::topics::encoder_files::{self, MODEL, Origin, TOKENIZER};
use crate::error::Result;
use crate::library::Library;
use crate::operations::{audit::Event, transaction::Tx};

#[derive(Debug, Serialize, JsonSchema)]
pub struct MeaningStatus {
    pub enabled: bool,
    /// Those that have their vectors. The rest are found by their words alone.
    pub titles_done: i64,
    pub titles: i64,
    /// What is wrong with the encoder's files. Enabling it again mends them.
    pub problem: Option<String>,
}

pub async fn status(library: &Library, actor: &Actor) -> Result<MeaningStatus> {
    let mut status = progress(library, actor).await?;
    if status.enabled {
        let folder = encoder_files::folder_beside(library.path());
        let read = tokio::task::spawn_blocking(move || TOKENIZER.read(&folder).and_then(|_| MODEL.read(&folder)).err());
        status.problem = read.await?.map(|problem| problem.to_string());
    }
    Ok(status)
}

/// As `status`, without reading the encoder's files.
pub async fn progress(library: &Library, actor: &Actor) -> Result<MeaningStatus> {
    actor.require(Action::ShowMeaning)?;
    let mut conn = library.read().await?;
    Ok(MeaningStatus {
        enabled: Index::Meaning.state(&mut conn, 0).await?.is_enabled,
        titles_done: Index::Meaning.titles_done(&mut conn).await?,
        titles: sqlx::query_scalar("SELECT count(*) FROM titles").fetch_one(&mut *conn).await?,
        problem: None,
    })
}

/// Gets the encoder's files, and keeps any vectors that were made before. `topic_indexing` makes the rest.
pub async fn enable(library: &Library, actor: &Actor, origin: &Origin) -> Result<MeaningStatus> {
    actor.require(Action::SetMeaning)?;
    if !library.is_dry_run() {
        encoder_files::install(origin, &encoder_files::folder_beside(library.path())).await?;
    }
    let mut tx = Tx::begin(library, actor, Action::SetMeaning).await?;
    Index::Meaning.enable(&mut tx.conn).await?;
    tx.record(Event::plain("Enabled search by meaning"));
    tx.commit().await?;
    progress(library, actor).await
}

/// The vectors go, and the encoder's files stay.
pub async fn disable(library: &Library, actor: &Actor) -> Result<MeaningStatus> {
    let mut tx = Tx::begin(library, actor, Action::SetMeaning).await?;
    Index::Meaning.disable(&mut tx.conn).await?;
    tx.record(Event::plain("Disabled search by meaning"));
    tx.commit().await?;
    progress(library, actor).await
}
