//! Declaring the API's routes, and decoding a request for one.

use std::{net::IpAddr, sync::Arc};

use axum::{Json, body::Body, http::Method, http::header, response::IntoResponse, response::Response};
use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::openapi::{Described, Document, Input, can_rehearse};
use crate::access::{Action, Actor};
use crate::error::{Kind, Refusal, Result};
use crate::http::fields::{Fields, Shape, invalid};
use crate::http::route::{Incoming, Route};
use crate::http::{app::App, files, public_lane::Slot};
use crate::library::Library;

/// How many items a list gives when no `limit` is asked for.
pub const PAGE: u32 = 100;

/// What a handler gets beside its request.
pub struct ApiRequest {
    pub app: Arc<App>,
    /// In a dry run, one that keeps nothing.
    pub library: Library,
    pub actor: Actor,
    /// The path's parameter.
    pub subject: String,
    pub client: IpAddr,
    pub slot: Slot,
    /// Unread, for a route that takes a file.
    pub body: Body,
}

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Default)]
pub struct Api {
    pub routes: Vec<Route>,
    pub document: Document,
}

/// A method and a path, as "GET /api/search".
pub type Address = &'static str;

/// An operation that takes its request and nothing else. It names the future, so that it can be required to be `Send`.
pub trait Operation<'a, Q, R>: Fn(&'a Library, &'a Actor, Q) -> Self::Run + Copy + Send + Sync + 'static {
    type Run: Future<Output = Result<R>> + Send;
}

impl<'a, Q, R, O, F> Operation<'a, Q, R> for O
where
    O: Fn(&'a Library, &'a Actor, Q) -> F + Copy + Send + Sync + 'static,
    F: Future<Output = Result<R>> + Send,
{
    type Run = F;
}

impl Api {
    pub fn operation<Q, R>(
        &mut self,
        address: Address,
        action: Action,
        summary: &str,
        run: impl for<'a> Operation<'a, Q, R>,
    ) where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
    {
        self.json(address, action, summary, move |call, request| async move {
            run(&call.library, &call.actor, request).await
        });
    }
    /// A route whose receipt is JSON. A `GET` or `DELETE` takes its request from the query, and any other from the body.
    pub fn json<Q, R, F>(
        &mut self,
        address: Address,
        action: Action,
        summary: &str,
        handler: impl Fn(ApiRequest, Q) -> F + Send + Sync + 'static,
    ) where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let input = if address.starts_with(['G', 'D']) { Input::Query } else { Input::Json };
        self.json_from(address, action, summary, input, handler);
    }

    pub fn json_from<Q, R, F>(
        &mut self,
        address: Address,
        action: Action,
        summary: &str,
        input: Input,
        handler: impl Fn(ApiRequest, Q) -> F + Send + Sync + 'static,
    ) where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let receipt = Some(self.document.schema_of::<R>());
        self.add(address, action, summary, input, receipt, move |call, request| {
            handler(call, request).map(|receipt| Ok(Json(receipt?).into_response()))
        });
    }

    /// With no schema for its receipt, a route gives a file.
    pub fn add<Q, F>(
        &mut self,
        address: Address,
        action: Action,
        summary: &str,
        input: Input,
        receipt: Option<serde_json::Value>,
        handler: impl Fn(ApiRequest, Q) -> F + Send + Sync + 'static,
    ) where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        let (method, path) = address.split_once(' ').unwrap_or_default();
        let method = Method::from_bytes(method.as_bytes()).unwrap_or_default();
        let shape = Shape::of::<Q>();
        self.document.add(Described { method: &method, path, action, summary, input, request: &shape.0, receipt });
        let parts = Arc::new((shape, handler));
        self.routes.push(Route::new(method, path, action, move |incoming| {
            let parts = parts.clone();
            async move {
                let (call, request) = receive(incoming, input, &parts.0).await?;
                parts.1(call, parts.0.read(request)?).await
            }
        }));
    }
}

/// The caller is known before any of the body is read.
pub async fn receive(mut incoming: Incoming, input: Input, shape: &Shape) -> Result<(ApiRequest, serde_json::Value)> {
    let mut library = incoming.library.clone();
    let actor = std::mem::replace(&mut incoming.bearer, Ok(Actor::Public))?;
    if !incoming.permission.is_door_of(&actor) {
        let message = "This needs a token, as `Authorization: Bearer TOKEN`; `bookdesk token add` makes one.";
        return Err(Refusal::new(Kind::NotSignedIn, "not_signed_in", message).into());
    }
    actor.require(incoming.permission.action)?;
    let mut query = Fields::of_query(incoming.query());
    if can_rehearse(&incoming.parts.method, incoming.permission.action) {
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
    files::require_small_enough(length.unwrap_or(0), files::largest_upload(incoming.permission.action))?;
    let Incoming { app, subject, client, slot, body, .. } = incoming;
    Ok((ApiRequest { app, library, actor, subject, client, slot, body }, request))
}
