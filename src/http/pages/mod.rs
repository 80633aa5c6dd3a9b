//! The pages: HTML made on the server, which works without script. A form is posted to an action, which sends the browser on.

mod addresses;
mod assets;
mod components;
mod public;
mod request;
mod route_table;
mod staff;

use axum::response::{IntoResponse, Response};

use self::{components::layout, route_table::Site};
use super::route::{Route, explained};
use crate::error::Error;

pub fn routes() -> Vec<Route> {
    let mut site = Site::default();
    site.asset("/site.css", "text/css; charset=utf-8", assets::STYLES);
    site.asset("/suggest.js", "text/javascript; charset=utf-8", assets::SCRIPT);
    site.asset("/icon.svg", "image/svg+xml", assets::ICON);
    // Every filter makes another address, so a crawler would never finish.
    site.asset("/robots.txt", "text/plain", "User-agent: *\nDisallow: /search\nDisallow: /browse\nDisallow: /api/\n");
    public::add_to(&mut site);
    staff::add_to(&mut site);
    site.0
}

/// For a request that got no further than its address, or whose visitor is unknown.
pub fn refusal(error: &Error) -> Response {
    let (status, refusal) = explained(error);
    (status, layout::bare(&layout::refusal(status, &refusal))).into_response()
}
