//! Files in and out, by way of temporary ones, so that neither their size nor a slow client holds the library up.

use std::{io::BufWriter, io::Read, io::Seek, sync::Arc, sync::PoisonError};

use axum::body::{Body, Bytes};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use tokio::{io::AsyncWriteExt, sync::Semaphore, sync::oneshot};
use tokio_util::io::ReaderStream;

use crate::access::{Action, Actor};
use crate::catalogue::covers::MAX_COVER_BYTES;
use crate::error::{Kind, Refusal, Result};
use crate::exchange::export::{self, Export};
use crate::exchange::import::{self, Import, Report, undo, undo::ImportUndone, undo::UndoImport};
use crate::formats::{Encoding, SharedFile, Source};
use crate::library::Library;
use crate::thread_priority;
use crate::values::text;

pub const MAX_UPLOAD_BYTES: usize = 1 << 30;

/// Each trial has a copy of the library, so they take turns.
static TRIALS: Semaphore = Semaphore::const_new(1);

pub struct Upload {
    /// Tells it from another file of the same name.
    id: String,
    name: String,
    /// It has no name, so that not even a kill leaves it behind.
    file: SharedFile,
}

impl Upload {
    pub async fn receive<E>(
        name: &str,
        chunks: impl Stream<Item = Result<Bytes, E>>,
        most_bytes: usize,
    ) -> Result<Self> {
        let mut file = tokio::fs::File::from_std(tempfile::tempfile()?);
        let mut chunks = std::pin::pin!(chunks);
        let mut size = 0;
        while let Some(chunk) = chunks.next().await.map(Result::ok) {
            let chunk = chunk.ok_or_else(|| Refusal::invalid("upload_broken", "The file did not arrive whole."))?;
            size += chunk.len();
            require_small_enough(size, most_bytes)?;
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(Self {
            id: crate::members::secrets::token()?,
            name: text::excerpt(name, 100),
            file: Arc::new(file.into_std().await.into()),
        })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn source(&self, encoding: Option<Encoding>) -> Result<Source> {
        Source::from_file(&self.name, self.file.clone(), encoding)
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub async fn import(&self, library: Library, actor: Actor, request: Import) -> Result<Report> {
        let source = self.source(request.encoding);
        let is_trial = library.is_dry_run();
        long_change(is_trial, async move { import::import(&library, &actor, || source, request, &|_| ()).await }).await
    }
}

pub fn largest_upload(action: Action) -> usize {
    if action == Action::SetCover { MAX_COVER_BYTES } else { MAX_UPLOAD_BYTES }
}

pub fn require_small_enough(bytes: usize, most_bytes: usize) -> Result<()> {
    let message = match most_bytes {
        _ if bytes <= most_bytes => return Ok(()),
        MAX_UPLOAD_BYTES => "An upload can have at most 1 GB; the command line can import a larger file.".to_owned(),
        _ => format!("That file can have at most {} MB.", most_bytes >> 20),
    };
    Err(Refusal::new(Kind::TooLarge, "too_large", message).into())
}

pub async fn undo_import(library: Library, actor: Actor, request: UndoImport) -> Result<ImportUndone> {
    long_change(library.is_dry_run(), async move { undo::undo(&library, &actor, request).await }).await
}

/// Runs long work on a thread of its own, away from those that answer searches.
pub async fn apart<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(|| tokio::runtime::Handle::current().block_on(work)).await?
}

/// A trial gives way to the desk, and stops when nobody waits for it any more.
async fn long_change<T: Send + 'static>(
    is_trial: bool,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    if !is_trial {
        return apart(work).await;
    }
    let turn = TRIALS.acquire().await?;
    let (_waiting, abandoned) = oneshot::channel::<()>();
    let trial = async move {
        let _turn = turn;
        tokio::select! {
            done = work => done,
            _ = abandoned => Err(anyhow::anyhow!("the trial was abandoned").into()),
        }
    };
    let runtime = tokio::runtime::Handle::current();
    thread_priority::in_background(move || runtime.block_on(trial)).await?
}

pub async fn export(library: Library, actor: Actor, request: Export) -> Result<Response> {
    let mut file = tempfile::tempfile()?;
    let out = BufWriter::new(file.try_clone()?);
    apart(async move { export::export(&library, &actor, request, out).await }).await?;
    file.rewind()?;
    let name = format!("{}.{}", request.kind, request.format.unwrap_or_default().ending());
    Ok(download(&name, Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 16))))
}

/// `name` is the program's own, never a person's text.
pub fn download(name: &str, body: Body) -> Response {
    let kind = if name.ends_with(".csv") { "text/csv; charset=utf-8" } else { "application/octet-stream" };
    ([(CONTENT_TYPE, kind.to_owned()), (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], body)
        .into_response()
}
