//! Typed tools, erased once, and the dispatcher that runs a turn's calls.

use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt, join_all};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::error::{Error, Refusal, Result};

pub const NOT_CONFIRMED: &str = "That was not confirmed, so nothing was changed.";

/// What a tool gives. The caller keeps the typed value, and the model sees only `for_model`.
pub trait ToolOutput: Clone + Send + Sync + 'static {
    fn for_model(&self) -> Value;
}

pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: Map<String, Value>,
}

/// A write that has been rehearsed, and waits for a person's yes.
pub struct Proposal<T> {
    /// What would happen, as a question.
    pub sentence: String,
    /// What is said if it is not confirmed, such as that it could have been. It names no person, since a model reads it.
    pub prospect: Option<String>,
    /// What it would happen to. One tool never writes twice to the same subject for one question.
    pub subject: String,
    /// For a yes given beforehand to cover it, the request must use one of these `|`-separated phrases,
    pub deed: &'static str,
    /// and one name from each of these lists.
    pub names: Vec<Vec<String>>,
    pub write: BoxFuture<'static, Result<T>>,
}

type Erased<T> = Box<dyn Fn(Value) -> BoxFuture<'static, Result<T>> + Send + Sync>;

enum Handler<T> {
    Read(Erased<T>),
    Write(Erased<Proposal<T>>),
}

pub struct Registry<T> {
    tools: Vec<(Definition, Handler<T>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub name: String,
    /// Or why they are not JSON.
    pub arguments: Result<Value, String>,
}

#[derive(Clone)]
pub struct Outcome<T> {
    pub call: Call,
    pub result: Result<T, Arc<Error>>,
    pub is_write: bool,
}

/// The person in front of the loop.
pub trait Confirmer<T>: Send {
    fn confirm(&mut self, proposal: &Proposal<T>) -> bool;

    fn saw(&mut self, outcome: &Outcome<T>);
}

/// Runs the calls of one question, and remembers them.
pub struct Dispatcher<'a, T> {
    pub registry: &'a Registry<T>,
    pub outcomes: Vec<Outcome<T>>,
    confirmer: &'a mut dyn Confirmer<T>,
    /// For each write that was put to the person: its tool and subject, and where its outcome is.
    decided: Vec<(String, usize)>,
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self { tools: Vec::new() }
    }
}

impl<T: ToolOutput> Registry<T> {
    pub fn read<A, F>(
        &mut self,
        name: &'static str,
        description: &'static str,
        tool: impl Fn(A) -> F + Send + Sync + 'static,
    ) where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.tools.push((Definition::of::<A>(name, description), Handler::Read(erased(tool))));
    }

    pub fn write<A, F>(
        &mut self,
        name: &'static str,
        description: &'static str,
        tool: impl Fn(A) -> F + Send + Sync + 'static,
    ) where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<Proposal<T>>> + Send + 'static,
    {
        self.tools.push((Definition::of::<A>(name, description), Handler::Write(erased(tool))));
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.tools.iter().map(|(definition, _)| definition)
    }

    pub fn offers(&self, name: &str) -> bool {
        self.action(name).is_some()
    }

    pub fn read_only(mut self) -> Self {
        self.tools.retain(|(_, action)| matches!(action, Handler::Read(_)));
        self
    }

    /// Runs a tool that only reads.
    pub async fn look_up(&self, call: Call) -> Outcome<T> {
        let result = match (self.action(&call.name), arguments(&call)) {
            (Some(Handler::Read(tool)), Ok(arguments)) => tool(arguments).await,
            (Some(Handler::Read(_)), Err(error)) => Err(error),
            _ => {
                let offered: Vec<&str> = self.definitions().map(|definition| definition.name).collect();
                Err(Refusal::not_found(
                    "unknown_tool",
                    format!("Unknown tool {}; the tools are {}.", call.name, offered.join(", ")),
                )
                .into())
            }
        };
        Outcome { call, result: result.map_err(Arc::new), is_write: false }
    }

    fn action(&self, name: &str) -> Option<&Handler<T>> {
        self.tools.iter().find(|(definition, _)| definition.name == name).map(|(_, action)| action)
    }
}

impl Definition {
    /// The schema is flat and plain, since some servers reject `$ref`, `format` and lists of types.
    fn of<A: JsonSchema>(name: &'static str, description: &'static str) -> Self {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<A>().to_value();
        let plain = |(name, property): (&String, &Value)| {
            let kind = property["type"].get(0).unwrap_or(&property["type"]);
            (name.clone(), json!({"type": kind, "description": property["description"]}))
        };
        let properties: Map<_, _> = schema["properties"].as_object().into_iter().flatten().map(plain).collect();
        let mut parameters =
            Map::from_iter([("type".to_owned(), json!("object")), ("properties".to_owned(), properties.into())]);
        parameters.extend(schema.get("required").map(|required| ("required".to_owned(), required.clone())));
        Self { name, description, parameters }
    }
}

impl<T: ToolOutput> Outcome<T> {
    pub fn for_model(&self) -> Value {
        match &self.result {
            Ok(output) => output.for_model(),
            // A failure may name files on this machine.
            Err(error) => json!({"error": error.refusal().map_or("The tool failed.", |refusal| &refusal.message)}),
        }
    }
}

impl<'a, T: ToolOutput> Dispatcher<'a, T> {
    pub fn new(registry: &'a Registry<T>, confirmer: &'a mut dyn Confirmer<T>) -> Self {
        Self { registry, outcomes: Vec::new(), confirmer, decided: Vec::new() }
    }

    /// Gives an outcome for every call, in order. Reads between two writes run together.
    pub async fn dispatch(&mut self, calls: Vec<Call>) -> &[Outcome<T>] {
        let registry = self.registry;
        let first = self.outcomes.len();
        let reads = |call: &Call| !matches!(registry.action(&call.name), Some(Handler::Write(_)));
        for group in calls.chunk_by(|a, b| reads(a) && reads(b)) {
            let outcomes = match registry.action(&group[0].name) {
                Some(Handler::Write(tool)) => vec![self.write(tool, group[0].clone()).await],
                _ => join_all(group.iter().map(|call| registry.look_up(call.clone()))).await,
            };
            outcomes.iter().for_each(|outcome| self.confirmer.saw(outcome));
            self.outcomes.extend(outcomes);
        }
        &self.outcomes[first..]
    }

    async fn write(&mut self, tool: &Erased<Proposal<T>>, call: Call) -> Outcome<T> {
        if let Some(&(_, at)) = self.decided.iter().find(|&&(_, at)| self.outcomes[at].call == call) {
            return self.outcomes[at].clone();
        }
        let proposal = match arguments(&call) {
            Ok(arguments) => tool(arguments).await,
            Err(error) => Err(error),
        };
        let result = match proposal {
            Ok(proposal) => {
                let subject = format!("{} {}", call.name, proposal.subject);
                if let Some(&(_, at)) = self.decided.iter().find(|(earlier, _)| *earlier == subject) {
                    return Outcome { call, ..self.outcomes[at].clone() };
                }
                self.decided.push((subject, self.outcomes.len()));
                match self.confirmer.confirm(&proposal) {
                    true => proposal.write.await,
                    false => {
                        let prospect = proposal.prospect.map(|prospect| prospect + " ").unwrap_or_default();
                        Err(Refusal::conflict("not_confirmed", prospect + NOT_CONFIRMED).into())
                    }
                }
            }
            Err(error) => Err(error),
        };
        Outcome { call, result: result.map_err(Arc::new), is_write: true }
    }
}

fn arguments(call: &Call) -> Result<Value> {
    call.arguments.clone().map_err(|why| bad_arguments(format!("they are not valid JSON ({why})")))
}

fn bad_arguments(why: String) -> Error {
    Refusal::invalid("bad_arguments", format!("Bad arguments: {why}.")).into()
}

fn erased<A, T, F>(tool: impl Fn(A) -> F + Send + Sync + 'static) -> Erased<T>
where
    A: DeserializeOwned,
    T: Send + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    Box::new(move |mut arguments| {
        // Every parameter is text, and models write an ISBN or "1984" as a number.
        for value in arguments.as_object_mut().into_iter().flat_map(Map::values_mut).filter(|value| value.is_number()) {
            *value = value.to_string().into();
        }
        let parsed = match arguments.is_object() {
            true => serde_path_to_error::deserialize(arguments).map_err(|error| error.to_string()),
            false => Err("they must be an object".to_owned()),
        };
        match parsed {
            Ok(arguments) => tool(arguments).boxed(),
            Err(why) => std::future::ready(Err(bad_arguments(why))).boxed(),
        }
    })
}
