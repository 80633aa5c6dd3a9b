//! A server's reply, read leniently into one type. Outgoing messages are built afresh from it.

use serde_json::{Map, Value, json};

use super::{Call, Usage};
use crate::values::text;

/// Fields that some servers need sent back untouched, and others reject.
pub const ECHOED: [&str; 4] = ["reasoning_content", "reasoning_details", "extra_content", "thought_signature"];
/// What models wrap a call in when they write it as text.
const CALL_MARKS: [&str; 6] =
    ["<tool_call>", "<tool_calls>", "[TOOL_CALLS]", "<|python_tag|>", "<function", "<|tool_call"];

#[derive(Debug, Default, PartialEq)]
pub struct Turn {
    /// What a person may see: no reasoning, and no markup of calls.
    pub text: String,
    pub calls: Vec<IdentifiedCall>,
    /// The reply stopped at the cap on tokens, or in the middle of a call's arguments.
    pub cut_short: bool,
    pub refusal: Option<String>,
    pub usage: Usage,
    echo: Map<String, Value>,
}

#[derive(Debug, PartialEq)]
pub struct IdentifiedCall {
    pub id: String,
    pub call: Call,
    echo: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ServerError {
    pub status: u16,
    pub code: Option<String>,
    pub message: String,
    /// The parameter that the server objects to.
    pub param: Option<String>,
}

/// `is_offered` says which tools a call that was written as text may name.
pub fn decode(status: u16, body: &[u8], is_offered: &dyn Fn(&str) -> bool) -> Result<Turn, ServerError> {
    let body = String::from_utf8_lossy(body);
    let reply: Value = serde_json::from_str(&body).unwrap_or_default();
    let choice = &reply["choices"][0];
    let failed = [&reply, &reply[0], choice].into_iter().find(|part| !part["error"].is_null());
    if failed.is_some() || !(200..300).contains(&status) || !choice["message"].is_object() {
        return Err(error(status, failed.unwrap_or(&reply), &body));
    }
    let message = &choice["message"];
    let mut turn = Turn { cut_short: choice["finish_reason"] == "length", echo: echoed(message), ..Turn::default() };
    for call in message["tool_calls"].as_array().into_iter().flatten() {
        let (parsed, cut_short) = call_in(call.get("function").unwrap_or(call));
        turn.cut_short |= cut_short;
        turn.calls.push(IdentifiedCall {
            id: call["id"].as_str().unwrap_or_default().to_owned(),
            call: parsed,
            echo: echoed(call),
        });
    }
    let (text, written) = without_calls(&visible(&message["content"]));
    if turn.calls.is_empty() {
        let offered = written.into_iter().filter(|call| is_offered(&call.name));
        turn.calls = offered.map(|call| IdentifiedCall { id: String::new(), call, echo: Map::new() }).collect();
    }
    turn.text = text;
    turn.refusal = message["refusal"].as_str().and_then(text::cleaned);
    let count = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
    turn.usage =
        Usage { prompt_tokens: count("prompt_tokens"), completion_tokens: count("completion_tokens"), total_tokens: 0 };
    turn.usage.total_tokens =
        count("total_tokens").max(turn.usage.prompt_tokens.saturating_add(turn.usage.completion_tokens));
    Ok(turn)
}

impl Turn {
    /// Gives a new id to each call whose own is empty or in `used`. Some servers want nine letters and digits.
    pub fn mint_ids(&mut self, used: &mut Vec<String>) {
        for call in &mut self.calls {
            if call.id.is_empty() || used.contains(&call.id) {
                call.id = (used.len()..)
                    .map(|number| format!("call{number:05}"))
                    .find(|id| !used.contains(id))
                    .unwrap_or_default();
            }
            used.push(call.id.clone());
        }
    }

    /// The assistant message for the history. Arguments that were not JSON go back as `{}`, which every server takes.
    pub fn as_message(&self) -> Value {
        let as_sent = |call: &IdentifiedCall| {
            let arguments = call
                .call
                .arguments
                .as_ref()
                .ok()
                .filter(|value| value.is_object())
                .map_or("{}".to_owned(), Value::to_string);
            let sent = json!({"id": call.id, "type": "function", "function": {"name": call.call.name, "arguments": arguments}});
            with_echo(sent, &call.echo)
        };
        let calls: Vec<Value> = self.calls.iter().map(as_sent).collect();
        with_echo(json!({"role": "assistant", "content": self.text, "tool_calls": calls}), &self.echo)
    }
}

impl std::fmt::Display for ServerError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let code = self.code.as_ref().map(|code| format!(" ({code})")).unwrap_or_default();
        write!(f, "HTTP {}{code}: {}", self.status, self.message)
    }
}

fn with_echo(mut message: Value, echo: &Map<String, Value>) -> Value {
    echo.iter().for_each(|(name, value)| message[name] = value.clone());
    message
}

fn echoed(object: &Value) -> Map<String, Value> {
    ECHOED.iter().filter(|name| !object[name].is_null()).map(|&name| (name.to_owned(), object[name].clone())).collect()
}

/// The call, and whether its arguments stop in the middle.
fn call_in(function: &Value) -> (Call, bool) {
    let parsed = match function.get("arguments").or(function.get("parameters")) {
        Some(Value::String(text)) if !text.trim().is_empty() => serde_json::from_str(text),
        Some(Value::String(_)) | None => Ok(Value::Null),
        Some(other) => Ok(other.clone()),
    };
    let cut_short = parsed.as_ref().is_err_and(serde_json::Error::is_eof);
    let arguments =
        parsed.map(|value| if value.is_null() { json!({}) } else { value }).map_err(|error| error.to_string());
    (Call { name: function["name"].as_str().unwrap_or("unnamed").to_owned(), arguments }, cut_short)
}

fn visible(content: &Value) -> String {
    let text = match content {
        Value::Array(parts) => {
            parts.iter().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str()).collect()
        }
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    let text = text.replace("<thought>", "<think>").replace("</thought>", "</think>");
    let after_thinking = text.rsplit("</think>").next().unwrap_or_default();
    after_thinking.split("<think>").next().unwrap_or_default().to_owned()
}

/// The text before any call that was written into it, and those calls.
fn without_calls(text: &str) -> (String, Vec<Call>) {
    let is_call = |value: &Value| value["name"].is_string() || value["function"]["name"].is_string();
    let mut calls = Vec::new();
    let mut start = CALL_MARKS.iter().filter_map(|mark| text.find(mark)).min();
    let mut from = 0;
    // A bound on attempts keeps a reply of nothing but brackets from taking quadratic time.
    for _ in 0..64 {
        let Some(at) = text[from..].find('{').map(|at| from + at) else { break };
        let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>();
        from = at + 1;
        if let Some(Ok(value)) = values.next() {
            from = at + values.byte_offset();
            // Llama's form keeps the name outside the object: <function=find_book>{…}
            let named_before = text[..at].trim_end().strip_suffix('>').and_then(|rest| rest.rsplit_once("<function="));
            match named_before {
                Some((_, name)) => calls.push(Call { name: name.to_owned(), arguments: Ok(value) }),
                None if is_call(&value) => calls.push(call_in(value.get("function").unwrap_or(&value)).0),
                None => continue,
            }
        } else if !text[at + 1..].trim_start().starts_with("\"name\"") {
            continue;
        }
        start = Some(start.map_or(at, |start| start.min(at)));
    }
    let before = &text[..start.unwrap_or(text.len())];
    let before = if start.is_some() {
        before.trim_end().trim_end_matches('[').trim_end().trim_end_matches("json").trim_end_matches('`')
    } else {
        before
    };
    (before.trim().to_owned(), calls)
}

/// Errors come as an object, a string, a list or `detail`, or as a page of HTML.
fn error(status: u16, reply: &Value, body: &str) -> ServerError {
    let error = [&reply["error"], &reply["detail"], reply].into_iter().find(|part| !part.is_null()).unwrap_or(reply);
    let error = error.get(0).unwrap_or(error);
    let word = |value: &Value| value.as_str().map(str::to_owned).or(value.as_i64().map(|number| number.to_string()));
    let stated = [error, &error["message"], &error["msg"]].into_iter().find_map(Value::as_str);
    let message = match (stated, error["metadata"]["raw"].as_str()) {
        (Some(message), Some(cause)) => format!("{message}: {cause}"),
        (Some(message), None) => message.to_owned(),
        _ if (200..300).contains(&status) && reply.is_object() && reply["error"].is_null() => {
            "the reply holds no message".to_owned()
        }
        _ if reply.is_null() => body
            .split('<')
            .map(|part| part.split_once('>').map_or(part, |(_, text)| text))
            .collect::<Vec<_>>()
            .join(" "),
        _ => error.to_string(),
    };
    let message = text::cleaned(&message).unwrap_or("an empty reply".to_owned());
    ServerError { status, code: word(&error["code"]), message, param: word(&error["param"]) }
}
