//! Answers a question, with a model or without one, and never shows a person a claim that the facts don't bear out.
//!
//! The built-in answerer always runs first. With a model, what it found goes along with the question, and the
//! model's words are shown only if they pass the check.

mod built_in;
mod check;
mod draft;
mod intent;
mod mention;
mod model_turn;
mod phrasing;
mod question;
mod vocabulary;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use self::draft::Context;
use self::model_turn::{PROMPT, absorb, settle, with_facts};
use crate::agent::{
    self, Budget, Client, Confirmer, Conversation, Dispatcher, Ending, Endpoint, Outcome, Proposal, Registry, Usage,
};
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::operations::discovery::{availability::Availability, availability::Holding, information};
use crate::tools::Fact;
use crate::values::{text, word_enum};

pub use self::draft::CANNOT_CHANGE;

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

#[derive(Debug, Serialize, JsonSchema)]
pub struct Answer {
    pub answer: String,
    /// The works that it answers for.
    pub about: Vec<Availability>,
    /// Works only offered instead, or to choose from.
    pub suggestions: Vec<Holding>,
    pub source: Source,
    pub model_requests: usize,
    /// The model's calls; or, if it made none, the built-in answerer's.
    pub tool_calls: Vec<ToolCall>,
    /// The built-in answerer's calls, when `tool_calls` has the model's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<ToolCall>,
    pub usage: Usage,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The model's words, if the check set them aside, and why. They are for `--verbose`, never for members.
    #[serde(skip)]
    pub set_aside: Option<(String, String)>,
}

word_enum! {
    Source {
        Model = "model",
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
        let (mut dispatcher, today) = (Dispatcher::new(&self.tools, confirmer), self.library.now().today);
        let mut draft = built_in::answer(&self.library, &mut dispatcher, &self.memory.context, question).await?;
        let looked_up = dispatcher.outcomes.len();
        let mut answer = Answer::of(draft.text());
        if let Some((client, budget)) = &mut self.model {
            (client.requests, client.usage) = Default::default();
            let system = format!("{PROMPT} Today is {} ({today}).", today.in_words());
            let ending = agent::run(
                client,
                &mut dispatcher,
                &system,
                &mut self.memory.conversation,
                &with_facts(question, &draft),
                *budget,
            )
            .await;
            let understood = draft.answers;
            let wrote = absorb(&mut draft, &dispatcher.outcomes[looked_up..]);
            if let Ending::Answered(words) = &ending {
                draft.also_named = built_in::books_named_in(&self.library, &self.tools, words).await?;
            }
            let information = information::information(&self.library).await?;
            answer = settle(ending, &draft, understood || wrote || draft.wants_change, &information);
            (answer.model_requests, answer.usage) = (client.requests, client.usage);
        }
        let calls = |outcomes: &[Outcome<Fact>]| outcomes.iter().map(ToolCall::of).collect::<Vec<_>>();
        (answer.tool_calls, answer.lookups) = match dispatcher.outcomes.split_at(looked_up) {
            (own, []) => (calls(own), Vec::new()),
            (own, models) => (calls(models), calls(own)),
        };
        self.memory.context.follow(&draft);
        self.memory.conversation.push(question.to_owned(), answer.answer.clone());
        answer.about = draft.about.iter().map(|book| (**book).clone()).collect();
        answer.suggestions = draft.suggestions;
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

/// Whether something typed in a search box reads as a question or a request, and not as words to look for.
pub fn reads_as_question(typed: &str) -> bool {
    const OPENINGS: &str = "can|could|may|is|are|do|does|did|have|has|will|would|when|whens|where|wheres|what|whats|which|\
        how many|how long|how do|how can|who has|any|anything|please|hi|hello|i want|i need|id like|i would|renew|reserve|cancel";
    let question = question::Question::read(&text::excerpt(typed, MAX_QUESTION_CHARS));
    let opens = question.words.len() >= 3 && question.phrase_at(0, OPENINGS).is_some();
    typed.contains('?')
        || opens
        || question.has("borrow|available|opening hours|opening times|due back|my loans|my holds")
}

/// Whether the question itself asks for this write, to this book and for this member.
pub fn is_asked_for(typed: &str, proposal: &Proposal<Fact>) -> bool {
    let (asked, unbroken) = (format!(" {} ", text::fold(typed)), format!(" {} ", text::fold(&typed.replace('-', ""))));
    let says = |name: &String| [&asked, &unbroken].iter().any(|text| text.contains(&format!(" {} ", text::fold(name))));
    let mut question = question::Question::read(typed);
    for name in proposal.names.iter().flatten() {
        question = question.find(&text::fold(name)).map_or(question.clone(), |words| question.masking(words));
    }
    proposal.names.iter().all(|ways| ways.iter().any(says)) && question.requests(proposal.deed)
}

impl Answer {
    fn of(answer: String) -> Self {
        Self {
            answer,
            about: Vec::new(),
            suggestions: Vec::new(),
            source: Source::BuiltIn,
            model_requests: 0,
            tool_calls: Vec::new(),
            lookups: Vec::new(),
            usage: Usage::default(),
            warnings: Vec::new(),
            set_aside: None,
        }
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
