//! The JSON API. Each route is declared once, and its OpenAPI description comes from its request and receipt types.

mod catalogue;
mod files;
mod lending;
mod openapi;
mod running;

use std::{net::IpAddr, sync::Arc};

use axum::Json;
use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use self::openapi::{Described, Document};
use super::fields::{Fields, Shape, invalid};
use super::route::{Incoming, Role, Route, explained};
use super::{App, public_lane::Turn, transfer};
use crate::actor::Actor;
use crate::error::{Error, Kind, Refusal, Result};
use crate::library::Library;

/// How many items a list gives when no `limit` is asked for.
const PAGE: u32 = 100;

/// What a handler gets beside its request.
struct Call {
    app: Arc<App>,
    /// In a dry run, one that keeps nothing.
    library: Library,
    actor: Actor,
    /// The path's parameter.
    subject: String,
    client: IpAddr,
    turn: Turn,
    /// Unread, for a route that takes a file.
    body: Body,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

/// The one shape of every error.
#[derive(Serialize, JsonSchema)]
struct Failure {
    error: Refusal,
}

/// Where a route's request is read from.
#[derive(Clone, Copy, PartialEq)]
enum Input {
    Query,
    Json,
    /// The query, with a file for the body.
    File,
}

#[derive(Default)]
struct Api {
    routes: Vec<Route>,
    document: Document,
}

/// A method and a path, as "GET /api/search".
type Address = &'static str;

pub fn routes() -> Vec<Route> {
    let mut api = Api::default();
    catalogue::add_to(&mut api);
    lending::add_to(&mut api);
    running::add_to(&mut api);
    files::add_to(&mut api);
    let document = Bytes::from(std::mem::take(&mut api.document).finish().to_string());
    api.add("GET /api/openapi.json", Role::Anyone, "This document", Input::Query, None, move |_, _: Nothing| {
        std::future::ready(Ok(([(header::CONTENT_TYPE, "application/json")], document.clone()).into_response()))
    });
    api.routes
}

pub fn refusal(error: &Error) -> Response {
    let (status, error) = explained(error);
    let mut response = (status, Json(Failure { error })).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

impl Api {
    /// A route whose receipt is JSON. A `GET` or `DELETE` takes its request from the query, and any other from the body.
    fn json<Q, R, F>(
        &mut self,
        address: Address,
        role: Role,
        summary: &str,
        handler: impl Fn(Call, Q) -> F + Send + Sync + 'static,
    ) where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let input = if address.starts_with(['G', 'D']) { Input::Query } else { Input::Json };
        self.json_from(address, role, summary, input, handler);
    }

    fn json_from<Q, R, F>(
        &mut self,
        address: Address,
        role: Role,
        summary: &str,
        input: Input,
        handler: impl Fn(Call, Q) -> F + Send + Sync + 'static,
    ) where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let receipt = Some(self.document.schema_of::<R>());
        self.add(address, role, summary, input, receipt, move |call, request| {
            handler(call, request).map(|receipt| Ok(Json(receipt?).into_response()))
        });
    }

    /// With no schema for its receipt, a route gives a file.
    fn add<Q, F>(
        &mut self,
        address: Address,
        role: Role,
        summary: &str,
        input: Input,
        receipt: Option<serde_json::Value>,
        handler: impl Fn(Call, Q) -> F + Send + Sync + 'static,
    ) where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        let (method, path) = address.split_once(' ').unwrap_or_default();
        let (method, shape) = (Method::from_bytes(method.as_bytes()).unwrap_or_default(), Shape::of::<Q>());
        self.document.add(Described { method: &method, path, role, summary, input, request: &shape.0, receipt });
        let parts = Arc::new((shape, handler));
        let handler = Arc::new(move |incoming: Incoming| {
            let parts = parts.clone();
            async move {
                let (call, request) = receive(incoming, input, &parts.0).await?;
                parts.1(call, parts.0.read(request)?).await
            }
            .boxed()
        });
        self.routes.push(Route { method, path, role, handler });
    }
}

/// Whether a route takes `?dry_run=true`.
fn can_rehearse(method: &Method, role: Role) -> bool {
    !method.is_safe() && role == Role::Staff
}

/// The caller is known before any of the body is read.
async fn receive(mut incoming: Incoming, input: Input, shape: &Shape) -> Result<(Call, serde_json::Value)> {
    let mut library = incoming.library.clone();
    let actor = std::mem::replace(&mut incoming.bearer, Ok(Actor::Public))?;
    if !incoming.role.admits(&actor) {
        let message = "This needs a token, as `Authorization: Bearer TOKEN`; `bookdesk token add` makes one.";
        return Err(Refusal::new(Kind::NotSignedIn, "not_signed_in", message).into());
    }
    let mut query = Fields::of_query(incoming.query());
    if can_rehearse(&incoming.parts.method, incoming.role) {
        let is_bare = incoming.query().split('&').any(|pair| matches!(pair, "dry_run" | "dry_run="));
        match query.take("dry_run").as_deref().or(is_bare.then_some("true")) {
            Some("true") => library = library.dry_run(),
            None | Some("false") => {}
            Some(_) => return Err(invalid("dry_run is true or false".to_owned())),
        }
    }
    if input == Input::Query
        && !incoming.parts.method.is_safe()
        && !matches!(incoming.small_body().await?.trim_ascii(), b"" | b"{}" | b"null")
    {
        return Err(invalid("this route takes its fields in the query".to_owned()));
    }
    let request = match input {
        Input::Json if !query.0.is_empty() => {
            return Err(invalid("this route takes its fields in a JSON body".to_owned()));
        }
        Input::Json => match &incoming.small_body().await?[..] {
            [] => serde_json::json!({}),
            body => serde_json::from_slice(body).map_err(|error| invalid(format!("the body is not JSON: {error}")))?,
        },
        Input::Query | Input::File => shape.typed(&query)?,
    };
    let length = incoming.header(header::CONTENT_LENGTH).and_then(|length| length.parse().ok());
    transfer::require_small_enough(length.unwrap_or(0))?;
    let Incoming { app, subject, client, turn, body, .. } = incoming;
    Ok((Call { app, library, actor, subject, client, turn, body }, request))
}
