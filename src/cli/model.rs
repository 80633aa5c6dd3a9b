//! Which model answers, from the flags and the environment.

use std::time::Duration;

use reqwest::Url;

use crate::agent::{Budget, Endpoint};

const SYNTIC_URL: &str = "https://app.syntic.ai/v1";
const SYNTIC_MODEL: &str = "Amara S1.2";

#[derive(clap::Args)]
pub struct ModelArguments {
    /// An OpenAI-compatible server. Its key, if it needs one, is BOOKDESK_API_KEY
    #[arg(long, env = "BOOKDESK_BASE_URL", hide_env_values = true, value_name = "URL", value_parser = web_address)]
    base_url: Option<String>,
    /// The model's name on that server
    #[arg(long, env = "BOOKDESK_MODEL", value_name = "NAME")]
    model: Option<String>,
    /// The most turns that the model gets for one question
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..))]
    max_turns: u8,
    /// The most time that the model gets for one question
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
}

impl ModelArguments {
    /// Exits as wrong usage if the flags don't go together.
    pub fn chosen(&self) -> Option<(Endpoint, Budget)> {
        let endpoint = self.endpoint(|name| std::env::var(name).ok()).unwrap_or_else(|message| {
            clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, format!("{message}\n")).exit()
        });
        Some((endpoint?, Budget { turns: self.max_turns.into(), time: self.timeout }))
    }

    fn endpoint(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Endpoint>, &'static str> {
        let given =
            |value: Option<String>| value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let model = given(self.model.clone());
        let syntic_key = given(variable("SYNTIC_API_KEY"));
        let address = given(self.base_url.clone()).or(syntic_key.as_ref().map(|_| SYNTIC_URL.to_owned()));
        let Some(base_url) = address.and_then(|address| Url::parse(&address).ok()) else {
            return if model.is_some() { Err("--model needs --base-url, or SYNTIC_API_KEY") } else { Ok(None) };
        };
        // Syntic's key goes to that host only.
        let is_syntic = Url::parse(SYNTIC_URL).is_ok_and(|syntic| syntic.origin() == base_url.origin());
        let model = model.or(is_syntic.then(|| SYNTIC_MODEL.to_owned())).ok_or("--base-url needs --model")?;
        Ok(Some(Endpoint {
            base_url,
            model,
            key: syntic_key.filter(|_| is_syntic).or(given(variable("BOOKDESK_API_KEY"))),
        }))
    }
}

/// An empty value is the same as none, so that a variable can be unset that way.
fn web_address(typed: &str) -> Result<String, &'static str> {
    let is_web = typed.is_empty() || Url::parse(typed).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    is_web.then(|| typed.to_owned()).ok_or("expected an address such as http://127.0.0.1:11434/v1")
}

fn seconds(typed: &str) -> Result<Duration, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|seconds| (0.001..=86_400.0).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("expected seconds, up to 86400")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        model: ModelArguments,
    }

    fn endpoint(flags: &[&str]) -> Endpoint {
        let mut arguments = Flags::parse_from([&["bookdesk"], flags].concat()).model;
        if flags.is_empty() {
            (arguments.base_url, arguments.model) = (None, None);
        }
        arguments.endpoint(|name| (name == "SYNTIC_API_KEY").then(|| "secret".to_owned())).unwrap().unwrap()
    }

    #[test]
    fn the_syntic_key_chooses_syntic_and_goes_nowhere_else() {
        let own = endpoint(&[]);
        assert_eq!(
            (own.base_url.as_str(), own.model.as_str(), own.key.as_deref()),
            ("https://app.syntic.ai/v1", "Amara S1.2", Some("secret"))
        );
        for other in ["http://app.syntic.ai/v1", "https://app.syntic.ai.example.org/v1", "http://127.0.0.1:9/v1"] {
            assert_eq!(endpoint(&["--base-url", other, "--model", "m"]).key, None, "{other}");
        }
    }
}
