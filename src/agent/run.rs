//! The bounded loop: ask the model, run its calls, give it the results, until it answers.

use std::{collections::VecDeque, time::Duration};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::client::{Client, MAX_TOKENS, ModelError};
use super::{Dispatcher, ToolOutput};

/// Some servers silently cut what is over 4,096 tokens, so the history is kept well inside that.
const HISTORY_BYTES: usize = 5000;
const MAX_CALLS_PER_TURN: usize = 32;
const RAISED_CAPS: [u32; 2] = [MAX_TOKENS * 3, MAX_TOKENS * 8];

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub turns: usize,
    pub time: Duration,
}

/// Earlier questions and the answers that were shown. It gains an exchange only when that is over,
/// so an error or a cancellation can never leave it malformed, and it holds no stale tool result.
#[derive(Default)]
pub struct Conversation(VecDeque<(String, String)>);

#[derive(Debug)]
pub enum Ending {
    Answered(String),
    OutOfTurns,
    Failed(ModelError),
}

impl Conversation {
    pub fn push(&mut self, question: String, answer: String) {
        self.0.push_back((question, answer));
        while self.0.iter().map(|(question, answer)| question.len() + answer.len()).sum::<usize>() > HISTORY_BYTES {
            self.0.pop_front();
        }
    }

    fn messages(&self) -> impl Iterator<Item = Value> {
        self.0.iter().flat_map(|(question, answer)| [message("user", question), message("assistant", answer)])
    }
}

pub async fn run<T: ToolOutput>(
    client: &mut Client,
    dispatcher: &mut Dispatcher<'_, T>,
    system: &str,
    earlier: &mut Conversation,
    question: &str,
    budget: Budget,
) -> Ending {
    let tool = |tool: &super::Definition| json!({"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters}});
    let tools: Vec<Value> = dispatcher.registry.definitions().map(tool).collect();
    let mut current = vec![message("user", question)];
    let mut ids = Vec::new();
    let mut deadline = Instant::now() + budget.time;
    let mut cap = MAX_TOKENS;
    let mut raised = RAISED_CAPS.into_iter();
    for _ in 0..budget.turns {
        let messages: Vec<Value> =
            [message("system", system)].into_iter().chain(earlier.messages()).chain(current.clone()).collect();
        let mut turn = match client.complete(&messages, &tools, cap, deadline).await {
            Ok(turn) => turn,
            Err(ModelError::Server(error)) if error.is_context_overflow() && !earlier.0.is_empty() => {
                earlier.0.drain(..earlier.0.len().div_ceil(2));
                continue;
            }
            Err(ModelError::Server(error)) if error.code.as_deref() == Some("tool_use_failed") => {
                // Some servers reject a user message straight after a tool's.
                current.push(message("assistant", "(a tool call that was not valid)"));
                current.push(message("user", &format!("That tool call failed: {} Try again.", error.message)));
                continue;
            }
            Err(error) => return Ending::Failed(error),
        };
        // Half a call is never run or completed, and half an answer is never shown.
        if turn.cut_short
            && let Some(higher) = raised.next()
        {
            cap = higher;
            continue;
        }
        let no_answer = |why: &str| Ending::Failed(ModelError::NoAnswer(why.to_owned()));
        match (&turn.refusal, turn.calls.len()) {
            _ if turn.cut_short => return no_answer("its reply was cut short"),
            (Some(_), 0) => return no_answer("it refused"),
            (None, 0) if turn.text.is_empty() => return no_answer("its reply was empty"),
            (None, 0) => return Ending::Answered(turn.text),
            (_, calls) if calls > MAX_CALLS_PER_TURN => return no_answer(&format!("it made {calls} calls at once")),
            _ => {}
        }
        turn.mint_ids(&mut ids);
        current.push(turn.as_message());
        let began = Instant::now();
        let outcomes = dispatcher.dispatch(turn.calls.iter().map(|call| call.call.clone()).collect()).await;
        for (call, outcome) in turn.calls.iter().zip(outcomes) {
            current.push(json!({"role": "tool", "tool_call_id": call.id, "content": outcome.for_model().to_string()}));
        }
        // The time that a person takes to confirm is not the model's.
        if outcomes.iter().any(|outcome| outcome.is_write) {
            deadline += began.elapsed();
        }
    }
    Ending::OutOfTurns
}

fn message(role: &str, content: &str) -> Value {
    json!({"role": role, "content": content})
}
