//! What holds for every request: whose site it came from, and who the client is.

use std::net::{IpAddr, Ipv6Addr};

use axum::http::{header::HeaderMap, request::Parts, uri::Authority};
use reqwest::Url;

use super::app::App;
use crate::error::{Kind, Refusal, Result};
use crate::http_client;

pub fn admit(app: &App, request: &Parts) -> Result<()> {
    let text = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let forbid = |code, message| Err(Refusal::new(Kind::Forbidden, code, message).into());
    let host = text("host");
    let public = app.options.public_url.as_ref();
    // Otherwise any web page could read a loopback server, by pointing a name of its own at this machine.
    let is_ours = |host: Authority| {
        let name = host.host().to_ascii_lowercase();
        http_client::is_local(&name) || public.and_then(Url::host_str) == Some(&name)
    };
    if app.is_loopback && host.is_some_and(|host| !host.parse().is_ok_and(is_ours)) {
        return forbid("foreign_host", "This server answers only to a loopback address, or to its --public-url.");
    }
    let is_our_origin = |origin: &str| {
        origin.split_once("://").map(|(_, authority)| authority) == host
            || public.is_some_and(|url| url.origin().ascii_serialization() == origin)
    };
    let is_foreign = || {
        text("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"))
            || text("origin").is_some_and(|origin| !is_our_origin(origin))
    };
    if !request.method.is_safe() && is_foreign() {
        return forbid("foreign_origin", "That request came from another site's page.");
    }
    Ok(())
}

/// Whom the limits count against. Only a proxy on this machine is believed, and only for the address that it added.
pub fn client(app: &App, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    let forwarded = || {
        headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
    };
    let is_proxy = app.options.public_url.is_some() && peer.to_canonical().is_loopback();
    match is_proxy.then(forwarded).flatten().unwrap_or(peer).to_canonical() {
        // One household has a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
