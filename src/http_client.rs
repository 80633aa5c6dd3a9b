//! The one way out to other HTTP servers: no redirects with a key, and no reply of unbounded size.

use std::time::Duration;

use anyhow::{Result, bail};
use reqwest::{Client, Response, Url, redirect};

const MAX_REPLY_BYTES: usize = 4 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for one server. Redirects are followed only within it.
pub fn client(url: &Url) -> Result<Client> {
    client_following(url, |_| false)
}

/// As `client`, for a request with no key, whose file may be kept on one of the hosts that `is_trusted` accepts.
pub fn client_following(url: &Url, is_trusted: fn(&str) -> bool) -> Result<Client> {
    let origin = url.origin();
    let within = redirect::Policy::custom(move |attempt| {
        let next = attempt.url();
        let is_allowed = next.origin() == origin || (next.scheme() == "https" && next.domain().is_some_and(is_trusted));
        if is_allowed && attempt.previous().len() < 5 { attempt.follow() } else { attempt.stop() }
    });
    let agent = concat!("bookdesk/", env!("CARGO_PKG_VERSION"));
    let mut builder = Client::builder().user_agent(agent).connect_timeout(CONNECT_TIMEOUT).redirect(within);
    if url.scheme() == "http" {
        // Loading the system's certificates takes longer than a whole built-in answer.
        builder = builder.tls_certs_only([]);
    }
    if url.host_str().is_some_and(is_local) {
        builder = builder.no_proxy();
    }
    Ok(builder.build()?)
}

pub fn is_local(host: &str) -> bool {
    host == "localhost"
        || host.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}

pub async fn body(response: Response) -> Result<Vec<u8>> {
    body_within(response, MAX_REPLY_BYTES).await
}

pub async fn body_within(mut response: Response, most_bytes: usize) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > most_bytes {
            bail!("its reply is longer than the limit of {} MB", most_bytes >> 20);
        }
    }
    Ok(body)
}

pub async fn get_json<T: serde::de::DeserializeOwned>(url: &str, timeout: Duration) -> Result<T> {
    let url = Url::parse(url)?;
    let response = client(&url)?.get(url).timeout(timeout).send().await?.error_for_status()?;
    Ok(serde_json::from_slice(&body(response).await?)?)
}
