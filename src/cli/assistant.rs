//! `ask`, `chat` and `mcp`: who is asking, and which tools they get.

use std::{io::IsTerminal, time::Duration};

use indicatif::ProgressBar;
use reqwest::Url;
use rustyline::{DefaultEditor, error::ReadlineError};

use super::output::{Output, Status, is_yes, printable};
use super::{consent, model::ModelArguments, session::Session};
use crate::access::Actor;
use crate::agent::{Confirmer, Outcome, Proposal, Registry};
use crate::assistant::{Assistant, ToolCall};
use crate::error::Result;
use crate::operations::members::accounts;
use crate::tools::{self, Fact, weather};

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
    /// Show each tool call and result
    #[arg(long, short)]
    verbose: bool,
    /// Also print the model's last message, which nothing has verified
    #[arg(long)]
    model_words: bool,
    #[command(flatten)]
    model: ModelArguments,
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
    let mut assistant = arguments.assistant(session).await?;
    let mut editor = DefaultEditor::new()?;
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
    let out = terminal.session.out;
    let shows_model_words = terminal.arguments.model_words;
    let answer = assistant.ask(terminal.question, &mut terminal).await;
    drop(terminal);
    let mut answer = answer?;
    out.warn_all(&answer.warnings);
    if let Some(words) = answer.model_words.take().filter(|_| shows_model_words) {
        answer.answer += &format!("\n\nThe model's own words, unverified: {words}");
    }
    out.show(&answer, |answer| answer.answer.clone())
}

impl ToolArguments {
    async fn registry(&self, session: &Session, as_staff: bool) -> Result<Registry<Fact>> {
        let actor = match &self.member {
            Some(card) => accounts::vouch_for(&session.library, &session.staff, card).await?,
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
        let model = self.model.chosen();
        Ok(Assistant::new(session.library.clone(), self.tools.registry(session, self.staff).await?, model))
    }
}

impl<'a> Terminal<'a> {
    fn new(
        session: &'a Session,
        arguments: &'a AskArguments,
        question: &'a str,
        editor: Option<&'a mut DefaultEditor>,
    ) -> Self {
        let has_model = arguments.model.chosen().is_some();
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

impl Confirmer<Fact> for Terminal<'_> {
    fn confirm(&mut self, proposal: &Proposal<Fact>) -> bool {
        let out: Output = self.session.out;
        let agreed = self.spinner.suspend(|| match &mut self.editor {
            _ if self.arguments.yes && consent::is_asked_for(self.question, proposal) => {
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
