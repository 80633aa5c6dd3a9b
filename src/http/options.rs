//! How the server was started.

use reqwest::Url;

use crate::agent::{Budget, Endpoint};
use crate::exchange::lookup::Sources;

pub struct Options {
    /// Set when a proxy stands in front.
    pub public_url: Option<Url>,
    pub model: Option<(Endpoint, Budget)>,
    pub model_per_client: u32,
    pub model_per_day: u32,
    pub sources: Sources,
    /// Where the encoder's files come from.
    pub hub_url: String,
    pub smtp_password: Option<String>,
    /// False in a trial on a real library.
    pub runs_daily: bool,
}

impl Options {
    pub fn is_https(&self) -> bool {
        self.public_url.as_ref().is_some_and(|url| url.scheme() == "https")
    }

    /// With the prefix, a browser lets no other host set it.
    pub fn cookie_name(&self) -> &'static str {
        if self.is_https() { "__Host-bookdesk" } else { "bookdesk" }
    }
}
