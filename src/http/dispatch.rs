//! From a request to its route's handler: who sent it, and so which lane it runs in.

use std::{sync::Arc, time::Duration, time::Instant};

use anyhow::Context;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::{Method, StatusCode, header, request::Parts};
use axum::routing::{MethodFilter, on};
use axum::{Router, response::Response};
use tokio::{runtime::Handle, task::JoinSet};

use super::public_lane::{Slot, overloaded};
use super::route::{Incoming, Route, log_failure};
use super::{api, app::App, connections::Connection, guard, layers, pages, permission::Door, sessions};
use crate::access::{Action, Actor};
use crate::error::{Error, Refusal, Result};
use crate::operations::members::sign_in;

/// Of a visitor's request that changes nothing.
const LONGEST_READ: Duration = Duration::from_secs(10);

pub fn router(app: Arc<App>, routes: Vec<Route>) -> Router {
    let handler = |route: Route| {
        let app = app.clone();
        let route = Arc::new(route);
        move |request: Request| answer(app, route, request)
    };
    let add = |router: Router, route: Route| {
        let filter = MethodFilter::try_from(route.method.clone()).unwrap_or(MethodFilter::GET);
        router.route(route.path, on(filter, handler(route)))
    };
    let wrong_method = refusing(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", "That address takes another method.");
    let unknown = refusing(StatusCode::NOT_FOUND, "unknown_route", "There is nothing at that address.");
    let router = routes.into_iter().fold(Router::new(), add);
    layers::around(router.method_not_allowed_fallback(handler(wrong_method)).fallback(handler(unknown)), &app.options)
}

/// A route like any other, so that a flood of such requests also waits its slot.
fn refusing(status: StatusCode, code: &'static str, message: &'static str) -> Route {
    Route::new(Method::GET, code, Action::Browse, move |incoming| {
        let mut response = shown(is_api(&incoming.parts), &Refusal::not_found(code, message).into());
        *response.status_mut() = status;
        std::future::ready(Ok(response))
    })
}

async fn answer(app: Arc<App>, route: Arc<Route>, request: Request) -> Response {
    let began = Instant::now();
    let (parts, body) = request.into_parts();
    let is_api = is_api(&parts);
    let has_cookie = !is_api && sessions::cookie(&app.options, &parts.headers).is_some();
    let mut response = handle(app, &route, parts, body).await.unwrap_or_else(|error| {
        log_failure(route.path, &error);
        shown(is_api, &error)
    });
    // The route and not the address, which may hold a search or a card number.
    tracing::debug!(method = %route.method, route = route.path, status = response.status().as_u16(), time = ?began.elapsed());
    if has_cookie && !response.headers().contains_key(header::CACHE_CONTROL) {
        response.extensions_mut().insert(layers::Personal);
    }
    response
}

async fn handle(app: Arc<App>, route: &Arc<Route>, parts: Parts, body: axum::body::Body) -> Result<Response> {
    let connection = parts.extensions.get::<Connection>().cloned().context("the request has no connection")?;
    let (bearer, session) = match is_api(&parts) {
        true => (bearer(&app, &parts).await, None),
        false => (
            Ok(Actor::Public),
            sessions::cookie(&app.options, &parts.headers).and_then(|cookie| app.sessions.resume(&cookie)),
        ),
    };
    let is_staff =
        bearer.as_ref().is_ok_and(Actor::is_staff) || session.as_ref().is_some_and(|session| session.is_staff());
    let mut incoming = Incoming {
        library: app.library.clone(),
        client: guard::client(&app, connection.peer, &parts.headers),
        subject: String::new(),
        permission: route.permission,
        slot: Slot::default(),
        read_ahead: None,
        app: app.clone(),
        bearer,
        session,
        parts,
        body,
    };
    let changes = !route.method.is_safe();
    // A slow body must not hold a slot. The API knows its caller before it reads any.
    if !is_staff && changes && !(is_api(&incoming.parts) && route.permission.door == Door::Staff) {
        incoming.read_ahead = Some(incoming.small_body().await);
    }
    let _serving = connection.begin_serving(is_staff);
    let mut threads = Handle::current();
    if !is_staff {
        incoming.slot = app.public.wait_for_slot(incoming.client).await?;
        // A member's change takes the write lock, which a lowered thread must not hold.
        if !(changes && route.permission.door == Door::Member) {
            threads = app.public.threads.clone();
            incoming.library = app.public.library.clone();
        }
    }
    let handling = run(route.clone(), incoming);
    // A change runs to its end even if the client goes away.
    if changes {
        return threads.spawn(handling).await?;
    }
    let mut aborted_when_dropped = JoinSet::new();
    aborted_when_dropped.spawn_on(handling, &threads);
    let longest = if is_staff { Duration::MAX } else { LONGEST_READ };
    let joined = tokio::time::timeout(longest, aborted_when_dropped.join_next()).await;
    joined.ok().flatten().ok_or_else(overloaded)??
}

async fn run(route: Arc<Route>, mut incoming: Incoming) -> Result<Response> {
    let _slot = incoming.slot.clone();
    guard::admit(&incoming.app, &incoming.parts)?;
    if route.path.contains('{') {
        let parameters = RawPathParams::from_request_parts(&mut incoming.parts, &()).await;
        let parameters = parameters.map_err(|_| Refusal::invalid("invalid_request", "The address is not Unicode."))?;
        incoming.subject = parameters.iter().next().map(|(_, value)| value.to_owned()).unwrap_or_default();
    }
    (route.handler)(incoming).await
}

async fn bearer(app: &App, request: &Parts) -> Result<Actor> {
    let sent = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        Some((_, token)) => sign_in::bearer(&app.library, token.trim()).await,
        None => Ok(Actor::Public),
    }
}

fn is_api(request: &Parts) -> bool {
    request.uri.path().starts_with("/api/") || request.uri.path() == "/healthz"
}

fn shown(is_api: bool, error: &Error) -> Response {
    if is_api { api::refusal(error) } else { pages::refusal(error) }
}
