//! The JSON API. Each route is declared once, and its OpenAPI description comes from its request and receipt types.

mod admin;
mod catalogue;
mod files;
mod lending;
mod openapi;
mod route_table;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, body::Bytes};

use self::{openapi::Failure, openapi::Input, route_table::Api, route_table::Nothing};
use super::route::{Route, explained};
use crate::access::Action;
use crate::error::Error;
use crate::wording::Interface;

pub fn routes() -> Vec<Route> {
    let mut api = Api::default();
    catalogue::add_to(&mut api);
    lending::add_to(&mut api);
    admin::add_to(&mut api);
    files::add_to(&mut api);
    let document = Bytes::from(std::mem::take(&mut api.document).finish().to_string());
    api.add("GET /api/openapi.json", Action::Browse, "This document", Input::Query, None, move |_, _: Nothing| {
        std::future::ready(Ok(([(header::CONTENT_TYPE, "application/json")], document.clone()).into_response()))
    });
    api.routes
}

pub fn refusal(error: &Error) -> Response {
    let (status, error) = explained(error);
    let error = Interface::Commands.refusal(&error);
    let mut response = (status, Json(Failure { error })).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}
