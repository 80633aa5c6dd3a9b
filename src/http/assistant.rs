//! Putting a client's question to the assistant, within the limits on the model.

use std::{net::IpAddr, sync::Mutex, sync::PoisonError};

use super::{options::Options, public_lane::Slot, rate_limit::DAY, rate_limit::HOUR, rate_limit::RateLimit};
use crate::access::Actor;
use crate::agent::{Budget, Call, Client, Confirmer, Outcome, Proposal};
use crate::assistant::{self, Answer, Assistant, Memory};
use crate::error::Result;
use crate::library::Library;
use crate::tools::{self, Fact};

pub struct Model {
    /// Each question takes a copy and gives it back, with its connections and what it has learnt of the server.
    client: Mutex<Option<(Client, Budget)>>,
    by_client: RateLimit<IpAddr>,
    by_day: RateLimit<()>,
}

/// A change that was proposed, kept until the person presses its button.
#[derive(Debug, Clone)]
pub struct Pending {
    pub sentence: String,
    pub call: Call,
}

/// Says yes only to the very sentence that the person has already agreed to, and notes any other.
#[derive(Default)]
pub struct Button {
    agreed_to: Option<String>,
    pub pending: Vec<Pending>,
    declined: Option<String>,
}

impl Model {
    pub fn new(options: &Options) -> Self {
        Self {
            client: Mutex::new(options.model.clone().map(|(endpoint, budget)| (Client::new(endpoint), budget))),
            by_client: RateLimit::new(options.model_per_client, HOUR),
            by_day: RateLimit::new(options.model_per_day, DAY),
        }
    }

    pub fn is_set(&self) -> bool {
        self.client.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

pub struct Asker<'a> {
    pub library: &'a Library,
    pub actor: &'a Actor,
    pub client: IpAddr,
    pub slot: &'a Slot,
}

pub async fn ask(
    model: &Model,
    asker: Asker<'_>,
    memory: &mut Memory,
    question: &str,
) -> Result<(Answer, Vec<Pending>)> {
    assistant::require_fit(question)?;
    let Asker { library, actor, client, slot } = asker;
    let mut button = Button::default();
    let shared = || model.client.lock().unwrap_or_else(PoisonError::into_inner);
    let mut assistant = Assistant::new(library.clone(), tools::registry(library, actor), None);
    let has_model = model.is_set();
    if has_model && model.by_client.take(client) && model.by_day.take(()) {
        assistant.model.clone_from(&shared());
        slot.give_way();
    }
    std::mem::swap(&mut assistant.memory, memory);
    let answer = assistant.ask(question, &mut button).await;
    *memory = assistant.memory;
    let mut answer = answer?;
    // The arguments of a call are a model's words too, and an error quotes them.
    if answer.model_calls > 0 {
        answer.tool_calls.retain(|call| call.result.get("error").is_none());
        answer.tool_calls.iter_mut().for_each(|call| call.arguments = serde_json::json!({}));
    }
    // A warning may quote the model's server, which may quote the question or name the operator's account.
    if !std::mem::take(&mut answer.warnings).is_empty() {
        tracing::warn!("the model gave no answer; `bookdesk ask` with the same flags shows why");
        answer.warnings.push("The model gave no answer, so this is the built-in one.".to_owned());
    }
    match assistant.model {
        Some(used) => *shared() = Some(used),
        None if has_model => {
            answer.warnings.push("The model's limit is reached, so this is the built-in answer.".to_owned())
        }
        None => {}
    }
    Ok((answer, button.pending))
}

impl Button {
    pub fn agreeing_to(sentence: String) -> Self {
        Self { agreed_to: Some(sentence), ..Self::default() }
    }
}

impl Confirmer<Fact> for Button {
    fn confirm(&mut self, proposal: &Proposal<Fact>) -> bool {
        let agreed = self.agreed_to.take_if(|sentence| *sentence == proposal.sentence).is_some();
        self.declined = (!agreed).then(|| proposal.sentence.clone());
        agreed
    }

    fn saw(&mut self, outcome: &Outcome<Fact>) {
        self.pending.extend(self.declined.take().map(|sentence| Pending { sentence, call: outcome.call.clone() }));
    }
}
