//! A route: its address, the role that it needs, and its handler. There is no other way onto the router.

use std::{net::IpAddr, net::SocketAddr, sync::Arc, time::Duration, time::Instant};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, FromRequestParts, RawPathParams, Request};
use axum::http::{HeaderName, Method, StatusCode, request::Parts};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use futures_util::future::{BoxFuture, FutureExt};

use super::{App, api, guard, pages};
use crate::actor::Actor;
use crate::error::{Error, Kind, Refusal, Result};

/// Of any request but an upload.
const MAX_BODY_BYTES: usize = 64 << 10;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Anyone,
    Member,
    Staff,
}

pub struct Route {
    pub method: Method,
    /// With at most one `{parameter}`.
    pub path: &'static str,
    pub role: Role,
    pub(super) handler: Handler,
}

pub(super) type Handler = Arc<dyn Fn(Incoming) -> BoxFuture<'static, Result<Response>> + Send + Sync>;

pub(super) struct Incoming {
    pub app: Arc<App>,
    pub parts: Parts,
    pub body: Body,
    /// The path's parameter.
    pub subject: String,
    pub client: IpAddr,
    /// What the route needs.
    pub role: Role,
}

impl Role {
    pub(super) fn admits(self, actor: &Actor) -> bool {
        matches!((self, actor), (Self::Anyone, _) | (Self::Member, Actor::Member(_)) | (Self::Staff, Actor::Staff(_)))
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
        let reading = axum::body::to_bytes(std::mem::take(&mut self.body), MAX_BODY_BYTES);
        let message = format!("A request must come whole, and can have at most {} kB.", MAX_BODY_BYTES >> 10);
        let read = tokio::time::timeout(BODY_TIMEOUT, reading).await.ok().and_then(Result::ok);
        Ok(read.ok_or_else(|| Refusal::new(Kind::TooLarge, "too_large", message))?)
    }
}

pub(super) fn router(app: Arc<App>, routes: Vec<Route>) -> Router {
    let refusing = |status: StatusCode, code: &'static str, message: &'static str| {
        let app = app.clone();
        move |request: Request| async move {
            let mut response = shown(request.uri().path(), &Refusal::not_found(code, message).into());
            *response.status_mut() = status;
            guard::with_protections(&app, response)
        }
    };
    let add = |router: Router, route: Route| {
        let (app, route) = (app.clone(), Arc::new(route));
        let (path, filter) = (route.path, MethodFilter::try_from(route.method.clone()).unwrap_or(MethodFilter::GET));
        router.route(path, on(filter, move |request: Request| answer(app, route, request)))
    };
    let router = routes.into_iter().fold(Router::new(), add);
    router
        .method_not_allowed_fallback(refusing(
            StatusCode::METHOD_NOT_ALLOWED,
            "wrong_method",
            "That address takes another method.",
        ))
        .fallback(refusing(StatusCode::NOT_FOUND, "unknown_route", "There is nothing at that address."))
}

async fn answer(app: Arc<App>, route: Arc<Route>, request: Request) -> Response {
    let (began, (mut parts, body)) = (Instant::now(), request.into_parts());
    let handled = async {
        guard::admit(&app, &parts)?;
        let parameters = RawPathParams::from_request_parts(&mut parts, &()).await;
        let parameters = parameters.map_err(|_| Refusal::invalid("invalid_request", "The address is not Unicode."))?;
        let subject = parameters.iter().next().map(|(_, value)| value.to_owned()).unwrap_or_default();
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().map_or([0; 4].into(), |peer| peer.ip());
        let client = guard::client(&app, peer, &parts.headers);
        let handling = (route.handler)(Incoming { app: app.clone(), parts, body, subject, client, role: route.role });
        // A change runs to its end even if the client goes away, and a panic is one request's failure.
        match route.method {
            Method::GET => {
                std::panic::AssertUnwindSafe(handling).catch_unwind().await.map_err(|_| anyhow::anyhow!("a panic"))?
            }
            _ => tokio::spawn(handling).await?,
        }
    };
    let response = handled.await.unwrap_or_else(|error| {
        log_failure(route.path, &error);
        shown(route.path, &error)
    });
    // The route and not the address, which may hold a search or a card number.
    tracing::debug!(method = %route.method, route = route.path, status = response.status().as_u16(), time = ?began.elapsed());
    guard::with_protections(&app, response)
}

fn shown(path: &str, error: &Error) -> Response {
    if path.starts_with("/api/") || path == "/healthz" { api::refusal(error) } else { pages::refusal(error) }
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
