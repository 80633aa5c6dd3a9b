//! Files in and out, by way of temporary ones, so that neither their size nor a slow client holds the library up.

use std::io::{BufWriter, Seek};

use axum::body::{Body, Bytes};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use tempfile::TempPath;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::actor::Actor;
use crate::error::{Kind, Refusal, Result};
use crate::formats::{Encoding, Source};
use crate::library::Library;
use crate::operations::export::{self, ExportFormat};
use crate::operations::import::{self, Import, Report};
use crate::values::text;

pub const MAX_UPLOAD_BYTES: usize = 1 << 30;

pub struct Upload {
    /// Tells it from another file of the same name.
    id: String,
    name: String,
    file: TempPath,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Export {
    /// By default, titles
    kind: Option<import::Kind>,
    /// By default, csv
    format: Option<ExportFormat>,
}

impl Upload {
    pub async fn receive<E>(name: &str, chunks: impl Stream<Item = Result<Bytes, E>>) -> Result<Self> {
        let (file, path) = tempfile::NamedTempFile::new()?.into_parts();
        let (mut file, mut chunks, mut size) = (tokio::fs::File::from_std(file), std::pin::pin!(chunks), 0);
        while let Some(chunk) = chunks.next().await.map(Result::ok) {
            let chunk = chunk.ok_or_else(|| Refusal::invalid("upload_broken", "The file did not arrive whole."))?;
            size += chunk.len();
            require_small_enough(size)?;
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(Self { id: crate::members::secrets::token()?, name: text::excerpt(name, 100), file: path })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn source(&self, encoding: Option<Encoding>) -> Result<Source> {
        Source::called(&self.name, &self.file, encoding)
    }

    pub async fn import(&self, library: Library, actor: Actor, request: Import) -> Result<Report> {
        let source = self.source(request.encoding)?;
        apart(async move { import::import(&library, &actor, source, request, &|_| ()).await }).await
    }
}

pub fn require_small_enough(bytes: usize) -> Result<()> {
    let message = "An upload can have at most 1 GB; `bookdesk import` takes larger files.";
    if bytes > MAX_UPLOAD_BYTES { Err(Refusal::new(Kind::TooLarge, "too_large", message).into()) } else { Ok(()) }
}

/// Runs long work on a thread of its own, away from those that answer searches.
pub async fn apart<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(|| tokio::runtime::Handle::current().block_on(work)).await?
}

pub async fn export(library: Library, actor: Actor, request: Export) -> Result<Response> {
    let (kind, format) = (request.kind.unwrap_or(import::Kind::Titles), request.format.unwrap_or(ExportFormat::Csv));
    let mut file = tempfile::tempfile()?;
    let out = BufWriter::new(file.try_clone()?);
    apart(async move { export::export(&library, &actor, kind, format, out).await }).await?;
    file.rewind()?;
    let chunks = futures_util::stream::try_unfold(tokio::fs::File::from_std(file), async |mut file| {
        let mut chunk = Vec::with_capacity(1 << 16);
        std::io::Result::Ok((file.read_buf(&mut chunk).await? > 0).then_some((chunk, file)))
    });
    Ok(download(&format!("{kind}.{}", format.ending()), Body::from_stream(chunks)))
}

/// `name` is the program's own, never a person's text.
pub fn download(name: &str, body: Body) -> Response {
    let kind = if name.ends_with(".csv") { "text/csv; charset=utf-8" } else { "application/octet-stream" };
    ([(CONTENT_TYPE, kind.to_owned()), (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], body)
        .into_response()
}
