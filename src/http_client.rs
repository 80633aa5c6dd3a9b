//! The one way out to other HTTP servers: no redirects with a key, and no reply of unbounded size.

use std::time::Duration;

use anyhow::{Result, bail};
use reqwest::{Client, Response, Url, redirect};

const MAX_REPLY_BYTES: usize = 4 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A client for one server. Redirects are followed only within it.
pub fn client(url: &Url) -> Result<Client> {
    let origin = url.origin();
    let within = redirect::Policy::custom(move |attempt| {
        match attempt.url().origin() == origin && attempt.previous().len() < 5 {
            true => attempt.follow(),
            false => attempt.stop(),
        }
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

pub async fn body(mut response: Response) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            bail!("its reply is longer than the limit of 4 MB");
        }
    }
    Ok(body)
}

pub async fn get_json<T: serde::de::DeserializeOwned>(url: &str, timeout: Duration) -> Result<T> {
    let url = Url::parse(url)?;
    let response = client(&url)?.get(url).timeout(timeout).send().await?.error_for_status()?;
    Ok(serde_json::from_slice(&body(response).await?)?)
}
