//! One request for a turn, retried and reshaped until this server accepts it.

use std::time::Duration;

use reqwest::{Url, header::RETRY_AFTER};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::turn::{self, ECHOED, ServerError, Turn};
use crate::http_client;

pub const MAX_TOKENS: u32 = 800;
const REASONING: &str = "reasoning_content";
const BACKOFF: [Duration; 2] = [Duration::from_millis(400), Duration::from_millis(1200)];

/// It has no `Debug`, so that the key can't be printed.
#[derive(Clone)]
pub struct Endpoint {
    pub base_url: Url,
    pub model: String,
    pub key: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    pub total_tokens: u64,
}

#[derive(Debug)]
pub enum ModelError {
    Server(ServerError),
    Unreachable(String),
    TimedOut,
    NoAnswer(String),
}

#[derive(Clone)]
pub struct Client {
    endpoint: Endpoint,
    http: Option<reqwest::Client>,
    quirks: Quirks,
    pub requests: usize,
    pub usage: Usage,
}

/// What this server has objected to, remembered for later requests.
#[derive(Default, Clone, PartialEq)]
struct Quirks {
    completion_tokens: bool,
    no_reasoning: bool,
    no_temperature: bool,
    short_ids: bool,
    /// Every message of the assistant's must have `reasoning_content`, even one that the program wrote.
    needs_reasoning: bool,
    not_echoed: Vec<&'static str>,
}

impl Client {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, http: None, quirks: Quirks::default(), requests: 0, usage: Usage::default() }
    }

    pub async fn complete(
        &mut self,
        messages: &[Value],
        tools: &[Value],
        max_tokens: u32,
        deadline: Instant,
    ) -> Result<Turn, ModelError> {
        let mut backoff = BACKOFF.into_iter();
        let mut tried = vec![self.quirks.clone()];
        let is_offered = |name: &str| tools.iter().any(|tool| tool["function"]["name"] == name);
        loop {
            let body = self.body(messages, tools, max_tokens);
            let sent = timeout_at(deadline, self.post(&body)).await.map_err(|_| ModelError::TimedOut)?;
            let (status, retry_after, reply) = sent.map_err(|error| self.unreachable(&error))?;
            let mut error = match turn::decode(status, &reply, &is_offered) {
                Ok(turn) => {
                    self.usage.add(turn.usage);
                    return Ok(turn);
                }
                Err(error) => error,
            };
            if let Some(key) = &self.endpoint.key {
                error.message = error.message.replace(key, "[key]");
            }
            error.message = crate::values::text::excerpt(&error.message, 400);
            if let Some(quirks) = self.quirks.learnt_from(&error, &body).filter(|quirks| !tried.contains(quirks)) {
                tried.push(quirks.clone());
                self.quirks = quirks;
                continue;
            }
            match backoff.next().filter(|_| error.may_pass()).map(|pause| retry_after.unwrap_or(pause)) {
                Some(pause) if pause < deadline.saturating_duration_since(Instant::now()) => sleep(pause).await,
                _ => return Err(ModelError::Server(error)),
            }
        }
    }

    fn body(&self, messages: &[Value], tools: &[Value], max_tokens: u32) -> Value {
        let messages: Vec<Value> = messages.iter().map(|message| self.quirks.shaped(message.clone())).collect();
        let mut body = json!({"model": self.endpoint.model, "messages": messages, "tools": tools, "stream": false});
        body[if self.quirks.completion_tokens { "max_completion_tokens" } else { "max_tokens" }] = max_tokens.into();
        // Servers default to a temperature at which small models invent arguments.
        if !self.quirks.no_temperature {
            body["temperature"] = 0.into();
        }
        if self.quirks.no_reasoning {
            body["reasoning_effort"] = "none".into();
        }
        body
    }

    async fn post(&mut self, body: &Value) -> anyhow::Result<(u16, Option<Duration>, Vec<u8>)> {
        let mut url = self.endpoint.base_url.clone();
        url.set_path(&format!(
            "{}/chat/completions",
            url.path().trim_end_matches('/').trim_end_matches("/chat/completions")
        ));
        let http = match &mut self.http {
            Some(http) => http,
            empty => empty.insert(http_client::client(&url)?),
        };
        let request = self.endpoint.key.iter().fold(http.post(url).json(body), |request, key| request.bearer_auth(key));
        self.requests += 1;
        let response = request.send().await?;
        let retry_after = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| Duration::try_from_secs_f64(value.to_str().ok()?.parse().ok()?).ok());
        Ok((response.status().as_u16(), retry_after, http_client::body(response).await?))
    }

    /// Only the server's origin is named, since a key may be part of its address.
    fn unreachable(&self, error: &anyhow::Error) -> ModelError {
        ModelError::Unreachable(format!(
            "{}: {}",
            self.endpoint.base_url.origin().ascii_serialization(),
            error.root_cause()
        ))
    }
}

impl Quirks {
    /// The change that an error asks for, if it names a parameter.
    fn learnt_from(&self, error: &ServerError, sent: &Value) -> Option<Self> {
        let lacks_reasoning = |message: &Value| message["role"] == "assistant" && message[REASONING].is_null();
        let could_be_added = sent["messages"].as_array().is_some_and(|messages| messages.iter().any(lacks_reasoning));
        let said = format!("{} {}", error.param.as_deref().unwrap_or_default(), error.message).to_lowercase();
        let mut quirks = self.clone();
        let cap = if self.completion_tokens { "max_completion_tokens" } else { "max_tokens" };
        if !matches!(error.status, 400 | 422) || error.is_context_overflow() {
            return None;
        } else if said.contains("temperature") && !self.no_temperature {
            quirks.no_temperature = true;
        } else if said.contains("reasoning_effort") {
            quirks.no_reasoning = !self.no_reasoning;
        } else if said.contains(cap) {
            quirks.completion_tokens = !self.completion_tokens;
        } else if said.contains("call id") || said.contains("tool_call_id") {
            quirks.short_ids = true;
        } else if said.contains(REASONING) && could_be_added && !self.not_echoed.contains(&REASONING) {
            // The error may mean "send it" or "drop it". If this is not enough, it meant the other.
            quirks.needs_reasoning = true;
        } else {
            quirks
                .not_echoed
                .push(ECHOED.into_iter().find(|name| said.contains(name) && !self.not_echoed.contains(name))?);
        }
        Some(quirks)
    }

    fn shaped(&self, mut message: Value) -> Value {
        if self.needs_reasoning && message["role"] == "assistant" && message[REASONING].is_null() {
            message[REASONING] = "".into();
        }
        let shape = |object: &mut Value, id: &str| {
            self.not_echoed
                .iter()
                .for_each(|name| drop(object.as_object_mut().map(|object| object.shift_remove(*name))));
            if let Some(long) = object[id].as_str().filter(|_| self.short_ids) {
                object[id] = format!("c{:08x}", crc32fast::hash(long.as_bytes())).into();
            }
        };
        message
            .get_mut("tool_calls")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .for_each(|call| shape(call, "id"));
        shape(&mut message, "tool_call_id");
        message
    }
}

impl ServerError {
    /// Servers share no code for this.
    pub fn is_context_overflow(&self) -> bool {
        let said =
            format!("{} {}", self.code.as_deref().unwrap_or_default(), self.message).to_lowercase().replace('_', " ");
        ["context length", "context size", "context window", "prompt too long", "prompt is too long"]
            .iter()
            .any(|sign| said.contains(sign))
    }

    /// Whether the same request might succeed a little later.
    fn may_pass(&self) -> bool {
        let status =
            self.code.as_ref().and_then(|code| code.parse().ok()).filter(|_| self.status == 200).unwrap_or(self.status);
        let is_lasting = self.code.as_deref() == Some("insufficient_quota")
            || ["requires", "does not support tools"].iter().any(|sign| self.message.contains(sign))
            || self.is_context_overflow();
        matches!(status, 408 | 429 | 500 | 502..=599) && !is_lasting
    }
}

impl Usage {
    fn add(&mut self, other: Self) {
        self.prompt_tokens = self.prompt_tokens.saturating_add(other.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(other.completion_tokens);
        self.total_tokens = self.total_tokens.saturating_add(other.total_tokens);
    }
}

impl std::fmt::Display for ModelError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Server(error) if error.message.contains("does not support tools") => {
                f.write_str("This model does not support tools, so it can look nothing up; choose one that does")
            }
            Self::Server(error) => write!(f, "The model server answered {error}"),
            Self::Unreachable(cause) => write!(f, "Could not reach the model server at {cause}"),
            Self::TimedOut => f.write_str("The model server timed out before it answered"),
            Self::NoAnswer(why) => write!(f, "The model gave no answer: {why}"),
        }
    }
}
