//! A tool-calling loop over the chat-completions format. Knows nothing of libraries.

mod client;
mod registry;
mod run;
pub mod turn;

pub use client::{Client, Endpoint, ModelError, Usage};
pub use registry::{Call, Confirmer, Definition, Dispatcher, NOT_CONFIRMED, Outcome, Proposal, Registry, ToolOutput};
pub use run::{Budget, Conversation, Ending, run};
