//! A route: its address, its permission and its handler; and what a handler is given.

use std::{net::IpAddr, sync::Arc, time::Duration};

use axum::body::{Body, Bytes};
use axum::http::{HeaderName, Method, StatusCode, request::Parts};
use axum::response::Response;
use futures_util::future::BoxFuture;

use super::{app::App, permission::Permission, public_lane::Slot, sessions::Session};
use crate::access::{Action, Actor};
use crate::error::{Error, Kind, Refusal, Result};
use crate::library::Library;

/// Of any request but an upload.
const MAX_BODY_BYTES: usize = 64 << 10;
const BODY_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Route {
    pub method: Method,
    /// With at most one `{parameter}`.
    pub path: &'static str,
    pub permission: Permission,
    pub(super) handler: Handler,
}

type Handler = Box<dyn Fn(Incoming) -> BoxFuture<'static, Result<Response>> + Send + Sync>;

pub(super) struct Incoming {
    pub app: Arc<App>,
    /// With the connections of the request's lane.
    pub library: Library,
    pub slot: Slot,
    /// Whose token it carries, if it is for the API.
    pub bearer: Result<Actor>,
    pub session: Option<Arc<Session>>,
    pub parts: Parts,
    pub body: Body,
    pub read_ahead: Option<Result<Bytes>>,
    /// The path's parameter.
    pub subject: String,
    pub client: IpAddr,
    pub permission: Permission,
}

impl Route {
    pub(super) fn new<F>(
        method: Method,
        path: &'static str,
        action: Action,
        handler: impl Fn(Incoming) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        let handler = Box::new(move |incoming| Box::pin(handler(incoming)) as BoxFuture<_>);
        Self { method, path, permission: Permission::new(action, path), handler }
    }
}

impl Incoming {
    pub fn header(&self, name: HeaderName) -> Option<&str> {
        self.parts.headers.get(name)?.to_str().ok()
    }

    pub fn query(&self) -> &str {
        self.parts.uri.query().unwrap_or_default()
    }

    pub async fn small_body(&mut self) -> Result<Bytes> {
        if let Some(read) = self.read_ahead.take() {
            return read;
        }
        let reading = axum::body::to_bytes(std::mem::take(&mut self.body), MAX_BODY_BYTES);
        let message = format!("A request must come whole, and can have at most {} kB.", MAX_BODY_BYTES >> 10);
        let read = tokio::time::timeout(BODY_TIMEOUT, reading).await.ok().and_then(Result::ok);
        Ok(read.ok_or_else(|| Refusal::new(Kind::TooLarge, "too_large", message))?)
    }
}

pub(super) fn log_failure(route: &str, error: &Error) {
    if let Error::Failed(_) = error {
        tracing::error!(route, cause = ?error.to_string(), advice = crate::db::advice(error), "a request failed");
    }
}

/// The status and the refusal that a client gets. A failure's cause may name files, so it stays in the log.
pub(super) fn explained(error: &Error) -> (StatusCode, Refusal) {
    let Error::Refused(refusal) = error else {
        let refusal = Refusal::new(Kind::Failed, "failed", "The server failed; its log says why.");
        return (StatusCode::INTERNAL_SERVER_ERROR, refusal);
    };
    let status = match refusal.kind {
        Kind::Invalid => StatusCode::BAD_REQUEST,
        Kind::NotSignedIn => StatusCode::UNAUTHORIZED,
        Kind::Forbidden => StatusCode::FORBIDDEN,
        Kind::NotFound => StatusCode::NOT_FOUND,
        Kind::Ambiguous | Kind::Conflict => StatusCode::CONFLICT,
        Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Kind::TooMany => StatusCode::TOO_MANY_REQUESTS,
        Kind::Busy => StatusCode::SERVICE_UNAVAILABLE,
        Kind::Failed => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, (**refusal).clone())
}
