//! The HTTP entrance. A handler only decodes, calls an operation and renders.

use axum::extract::{Query, Request, State, rejection::QueryRejection};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router, routing::get};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::catalogue::Medium;
use crate::error::{Error, Kind, Refusal, Result};
use crate::library::Library;
use crate::operations::find::{self, Filters, Find, Found, Order};

/// Serves until `stop`, and then finishes the requests in hand.
pub async fn serve(
    library: Library,
    listener: TcpListener,
    stop: impl Future<Output = ()> + Send + 'static,
) -> Result<()> {
    let unknown = || async { Error::from(Refusal::not_found("unknown_route", "There is nothing at that address.")) };
    let mut routes = Router::new().route("/healthz", get(health)).route("/api/search", get(search)).fallback(unknown);
    if listener.local_addr()?.ip().is_loopback() {
        routes = routes.layer(middleware::from_fn(require_local_host));
    }
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, routes.with_state(library)).with_graceful_shutdown(stop).await?)
}

/// Otherwise any web page could read a loopback server, by pointing a name of its own at this machine.
async fn require_local_host(request: Request, next: Next) -> Response {
    let host =
        request.headers().get(header::HOST).and_then(|host| axum::http::uri::Authority::try_from(host.as_bytes()).ok());
    match host.is_none_or(|host| crate::web::is_local(host.host())) {
        true => next.run(request).await,
        false => Error::from(Refusal::new(
            Kind::Forbidden,
            "foreign_host",
            "This server answers only to a loopback address.",
        ))
        .into_response(),
    }
}

async fn health(State(library): State<Library>) -> Result<Json<Value>> {
    let today = crate::operations::information::information(&library).await?.today;
    Ok(Json(json!({"status": "ok", "today": today, "version": env!("CARGO_PKG_VERSION")})))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SearchQuery {
    q: String,
    limit: Option<usize>,
    offset: usize,
    sort: Order,
    author: Option<String>,
    subject: Option<String>,
    series: Option<String>,
    available: bool,
    medium: Option<Medium>,
    audience: Option<String>,
    language: Option<String>,
    year: Option<String>,
}

async fn search(
    State(library): State<Library>,
    query: Result<Query<SearchQuery>, QueryRejection>,
) -> Result<Json<Found>> {
    let invalid = |why: String| Refusal::invalid("invalid_query", format!("{why}."));
    let Query(SearchQuery {
        q,
        limit,
        offset,
        sort,
        author,
        subject,
        series,
        available,
        medium,
        audience,
        language,
        year,
    }) = query.map_err(|rejection| invalid(rejection.body_text()))?;
    let year = year.map(|year| year.parse()).transpose().map_err(|why| invalid(format!("year: {why}")))?;
    let filters = Filters { author, subject, series, available, medium, audience, language, year };
    Ok(Json(find::find(&library, Find { words: q, filters, sort, limit, offset }).await?))
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let Self::Refused(refusal) = self else {
            eprintln!("A request failed: {self}");
            let body = json!({"error": {"code": "failed", "message": "The server failed; its log says why."}});
            return (StatusCode::INTERNAL_SERVER_ERROR, Json(body)).into_response();
        };
        let status = match refusal.kind {
            Kind::NotFound => StatusCode::NOT_FOUND,
            Kind::Invalid => StatusCode::BAD_REQUEST,
            Kind::Ambiguous | Kind::Conflict => StatusCode::CONFLICT,
            Kind::Forbidden => StatusCode::FORBIDDEN,
            Kind::Busy => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(json!({"error": refusal}))).into_response()
    }
}
