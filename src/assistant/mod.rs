//! Answers a question. The program speaks, and a model only looks things up.
//!
//! `reader` turns a message into asks, and `answerer` turns those into tool calls and sentences. With a model, what they
//! found goes along with the question, and `model_turn` takes in what the model's own calls add.

mod answerer;
mod ask;
mod draft;
pub mod learnt;
mod model_turn;
mod reader;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use self::draft::Context;
use crate::agent::{
    self, Budget, Client, Confirmer, Conversation, Dispatcher, Ending, Endpoint, Outcome, Registry, Usage,
};
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::operations::discovery::{availability::Availability, availability::Holding};
use crate::tools::Fact;
use crate::values::word_enum;

pub use self::reader::reads_as_question;

pub const MAX_QUESTION_CHARS: usize = 1000;

pub struct Assistant {
    library: Library,
    tools: Registry<Fact>,
    pub model: Option<(Client, Budget)>,
    pub memory: Memory,
}

/// What a conversation carries from one question to the next.
#[derive(Default)]
pub struct Memory {
    conversation: Conversation,
    context: Context,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Answer {
    pub answer: String,
    /// The works whose state it gives as the thing asked for.
    pub about: Vec<Availability>,
    /// The works that it lists or offers, in the order shown.
    pub suggestions: Vec<Holding>,
    pub source: Source,
    pub model_requests: usize,
    /// The model's calls; or, if it made none, the built-in reader's.
    pub tool_calls: Vec<ToolCall>,
    /// The built-in reader's calls, when `tool_calls` has the model's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<ToolCall>,
    pub usage: Usage,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The model's last message. It is for `--model-words`, and never for members.
    #[serde(skip)]
    pub model_words: Option<String>,
    /// How many of `tool_calls` are the model's.
    #[serde(skip)]
    pub model_calls: usize,
}

word_enum! {
    /// Whose look-ups made an answer.
    #[derive(Default)]
    Source {
        Model = "model",
        #[default]
        BuiltIn = "built-in",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
    pub result: Value,
}

impl Assistant {
    pub fn new(library: Library, tools: Registry<Fact>, model: Option<(Endpoint, Budget)>) -> Self {
        let model = model.map(|(endpoint, budget)| (Client::new(endpoint), budget));
        Self { library, tools, model, memory: Memory::default() }
    }

    /// Dropping the future cancels the turn, and leaves the conversation as it was.
    pub async fn ask(&mut self, question: &str, confirmer: &mut dyn Confirmer<Fact>) -> Result<Answer> {
        require_fit(question)?;
        let today = self.library.now().today;
        let mut tools = Dispatcher::new(&self.tools, confirmer);
        let asks = reader::read(&self.library, question, self.memory.context.follows()).await?;
        let mut draft = answerer::answer(&mut tools, &asks, self.memory.context.clone(), today).await?;
        let own_calls = tools.outcomes.len();
        let mut answer = Answer::default();
        // What a person in distress has written stays on this machine.
        if let Some((client, budget)) = self.model.as_mut().filter(|_| !draft.is_for_distress) {
            (client.requests, client.usage) = Default::default();
            let (system, prompt) = (model_turn::system(today), model_turn::with_facts(question, &draft));
            let ending = agent::run(client, &mut tools, &system, &mut self.memory.conversation, &prompt, *budget).await;
            if model_turn::absorb(&mut draft, question, &tools.outcomes[own_calls..]) {
                answer.source = Source::Model;
            }
            match ending {
                Ending::Answered(words) => answer.model_words = Some(words),
                ending => answer.warnings.extend(model_turn::without_an_ending(ending, &mut draft, answer.source)),
            }
            (answer.model_requests, answer.usage) = (client.requests, client.usage);
        }
        answer.model_calls = tools.outcomes.len() - own_calls;
        // The built-in reader's changes wait for the model, so that nobody is asked twice.
        let changes = tools.dispatch(std::mem::take(&mut draft.changes)).await;
        draft.tell_of(changes, |_| true);

        let mut calls: Vec<ToolCall> = tools.outcomes.iter().map(ToolCall::of).collect();
        answer.tool_calls = calls.drain(own_calls..own_calls + answer.model_calls).collect();
        *if answer.model_calls == 0 { &mut answer.tool_calls } else { &mut answer.lookups } = calls;
        answer.answer = draft.lines.join("\n");
        answer.about = draft.about.iter().map(|book| (**book).clone()).collect();
        answer.suggestions = draft.suggestions;
        self.memory.context = draft.context;
        if !draft.is_for_distress {
            self.memory.conversation.push(question.to_owned(), answer.answer.clone());
        }
        Ok(answer)
    }
}

pub fn require_fit(question: &str) -> Result<()> {
    match question.trim().chars().count() {
        0 => refuse!(invalid, "empty_question", "Ask a question, such as \"Is The Hobbit in?\""),
        1..=MAX_QUESTION_CHARS => Ok(()),
        _ => refuse!(invalid, "too_long", "A question can have at most {MAX_QUESTION_CHARS} characters."),
    }
}

impl ToolCall {
    pub fn of(outcome: &Outcome<Fact>) -> Self {
        Self {
            name: outcome.call.name.clone(),
            arguments: outcome.call.arguments.clone().unwrap_or_default(),
            result: outcome.for_model(),
        }
    }
}
