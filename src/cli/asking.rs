//! `ask`, `chat` and `mcp`: who is asking, which tools they get, and which model answers.

use std::{io::IsTerminal, time::Duration};

use indicatif::ProgressBar;
use reqwest::Url;
use rustyline::{DefaultEditor, error::ReadlineError};

use super::output::{Output, is_yes, printable};
use super::{Status, session::Session};
use crate::actor::Actor;
use crate::agent::{Budget, Endpoint, Outcome, Proposal, Registry, Witness};
use crate::assistant::{self, Assistant, ToolCall};
use crate::error::Result;
use crate::operations::members;
use crate::tools::{self, Fact, weather};

const SYNTIC_URL: &str = "https://app.syntic.ai/v1";
const SYNTIC_MODEL: &str = "Amara S1.2";

#[derive(clap::Args)]
pub struct ToolArguments {
    /// Ask as this member, who can then see their own loans and holds
    #[arg(long, value_name = "CARD")]
    member: Option<String>,
    /// Offer an optional tool
    #[arg(long, value_name = "TOOL", value_parser = ["weather"])]
    with: Vec<String>,
    #[arg(long, hide = true, env = "BOOKDESK_GEOCODING_URL", default_value = weather::GEOCODING_URL)]
    geocoding_url: Url,
    #[arg(long, hide = true, env = "BOOKDESK_WEATHER_URL", default_value = weather::WEATHER_URL)]
    weather_url: Url,
}

#[derive(clap::Args)]
pub struct AskArguments {
    #[command(flatten)]
    tools: ToolArguments,
    /// Ask as staff, who can lend, return and renew
    #[arg(long, conflicts_with = "member")]
    staff: bool,
    /// Say yes beforehand to a change whose book and member the question itself names
    #[arg(long)]
    yes: bool,
    /// Show each tool call and result, and any words of the model's that were set aside
    #[arg(long, short)]
    verbose: bool,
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

/// The person at the terminal, during one question.
struct Terminal<'a> {
    session: &'a Session,
    arguments: &'a AskArguments,
    question: &'a str,
    /// In a chat, replies are read through its editor, which may have read ahead.
    editor: Option<&'a mut DefaultEditor>,
    spinner: ProgressBar,
}

pub async fn ask(session: &Session, question: &str, arguments: AskArguments) -> Result<Status> {
    let mut assistant = arguments.assistant(session).await?;
    turn(&mut assistant, Terminal::new(session, &arguments, question, None)).await
}

pub async fn chat(session: &Session, arguments: AskArguments) -> Result<Status> {
    let (mut assistant, mut editor) = (arguments.assistant(session).await?, DefaultEditor::new()?);
    let is_terminal = std::io::stdin().is_terminal();
    if is_terminal {
        session.out.warn("Ask about a book. Ctrl-C cancels a question, and Ctrl-D leaves.");
    }
    loop {
        let question = match editor.readline(if is_terminal { "> " } else { "" }) {
            Ok(line) if line.trim().is_empty() => continue,
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(Status::Done),
            Err(error) => return Err(error.into()),
        };
        editor.add_history_entry(&question)?;
        tokio::select! {
            biased;
            _ = tokio::signal::ctrl_c() => session.out.warn("Cancelled."),
            answered = turn(&mut assistant, Terminal::new(session, &arguments, &question, Some(&mut editor))) => match answered {
                Err(error) if error.refusal().is_some() => _ = session.out.error(&error),
                answered => _ = answered?,
            },
        }
    }
}

pub async fn mcp(session: &Session, arguments: ToolArguments) -> Result<Status> {
    crate::mcp::serve(arguments.registry(session, false).await?).await.map(|()| Status::Done)
}

async fn turn(assistant: &mut Assistant, mut terminal: Terminal<'_>) -> Result<Status> {
    let (out, verbose) = (terminal.session.out, terminal.arguments.verbose);
    let answer = assistant.ask(terminal.question, &mut terminal).await;
    drop(terminal);
    let answer = answer?;
    out.warn_all(&answer.warnings);
    if let Some((words, why)) = answer.set_aside.as_ref().filter(|_| verbose) {
        out.warn(&format!("Set aside, because {why}: {words}"));
    }
    out.show(&answer, |answer| answer.answer.clone())
}

impl ToolArguments {
    async fn registry(&self, session: &Session, as_staff: bool) -> Result<Registry<Fact>> {
        let actor = match &self.member {
            Some(card) => members::sign_in(&session.library, &session.staff, card).await?,
            None if as_staff => session.staff.clone(),
            None => Actor::Public,
        };
        let mut tools = tools::registry(&session.library, &actor);
        if !self.with.is_empty() {
            weather::add_to(
                &mut tools,
                weather::Servers { geocoding: self.geocoding_url.clone(), weather: self.weather_url.clone() },
            );
        }
        Ok(tools)
    }
}

impl AskArguments {
    async fn assistant(&self, session: &Session) -> Result<Assistant> {
        let budget = Budget { turns: self.max_turns.into(), time: self.timeout };
        let endpoint = self.endpoint(|name| std::env::var(name).ok()).unwrap_or_else(|message| {
            super::command().error(clap::error::ErrorKind::MissingRequiredArgument, message).print().ok();
            std::process::exit(2)
        });
        Ok(Assistant::new(
            session.library.clone(),
            self.tools.registry(session, self.staff).await?,
            endpoint.map(|endpoint| (endpoint, budget)),
        ))
    }

    fn endpoint(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Endpoint>, &'static str> {
        let given =
            |value: Option<String>| value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let (model, syntic_key) = (given(self.model.clone()), given(variable("SYNTIC_API_KEY")));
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

impl<'a> Terminal<'a> {
    fn new(
        session: &'a Session,
        arguments: &'a AskArguments,
        question: &'a str,
        editor: Option<&'a mut DefaultEditor>,
    ) -> Self {
        let has_model = arguments.endpoint(|name| std::env::var(name).ok()).is_ok_and(|endpoint| endpoint.is_some());
        let spinner = if has_model {
            ProgressBar::new_spinner().with_message("Asking the model…")
        } else {
            ProgressBar::hidden()
        };
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(120));
        }
        Self { session, arguments, question, editor, spinner }
    }
}

impl Witness<Fact> for Terminal<'_> {
    fn confirm(&mut self, proposal: &Proposal<Fact>) -> bool {
        let out: Output = self.session.out;
        let agreed = self.spinner.suspend(|| match &mut self.editor {
            _ if self.arguments.yes && assistant::is_asked_for(self.question, proposal) => {
                out.warn(&format!("{} Yes (--yes).", proposal.sentence));
                true
            }
            Some(editor) => {
                out.warn(&format!("{} [y/N]", printable(&proposal.sentence)));
                editor.readline("").is_ok_and(|reply| is_yes(&reply))
            }
            None => out.confirm(&proposal.sentence),
        });
        if agreed {
            self.session.writing();
        }
        agreed
    }

    fn saw(&mut self, outcome: &Outcome<Fact>) {
        let ToolCall { name, arguments, result } = ToolCall::of(outcome);
        if self.arguments.verbose {
            self.spinner.suspend(|| self.session.out.warn(&format!("→ {name} {arguments}\n← {result}")));
        }
        if let Some(error) = outcome.result.as_ref().err().filter(|error| error.refusal().is_none()) {
            self.spinner.suspend(|| self.session.out.warn(&format!("{name} failed: {error}")));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.spinner.finish_and_clear();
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
    use crate::cli::commands::{Cli, Command};

    fn endpoint(flags: &[&str]) -> Endpoint {
        let Command::Chat(mut arguments) = Cli::parse_from([&["bookdesk", "chat"], flags].concat()).command else {
            unreachable!()
        };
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
