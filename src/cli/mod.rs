//! The command line. A command only decodes its arguments, names the actor, calls an operation and renders.

mod access;
mod admin;
mod assistant;
mod catalogue;
mod commands;
mod consent;
mod desk;
mod files;
mod lending;
mod meaning;
mod members;
mod model;
mod new_books;
mod output;
mod safekeeping;
mod serving;
mod session;

use std::process::ExitCode;

use clap::Parser;

use self::{commands::Cli, commands::Command, output::Output, output::Status, session::Globals, session::Session};
use crate::error::Result;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let out = Output { json: cli.globals.json };
    // Starting worker threads would take a good part of a one-shot command's time.
    let mut runtime = match cli.command {
        Command::Serve(_) => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let status = runtime.enable_all().build().map_err(Into::into).and_then(|runtime| {
        let status = runtime.block_on(run(cli, out));
        // A thread that is still waiting for a line of input must not keep the process alive.
        runtime.shutdown_background();
        status
    });
    ExitCode::from(status.unwrap_or_else(|error| out.error(&error)) as u8)
}

async fn run(cli: Cli, out: Output) -> Result<Status> {
    let globals = &cli.globals;
    // These have no library to open yet, or one that may be too damaged for that.
    match cli.command {
        Command::Init(request) => safekeeping::init(globals, out, request).await,
        Command::Restore { file, despite_problems } => {
            safekeeping::restore(globals, out, &file, despite_problems).await
        }
        Command::Check { rebuild_index } if !globals.demo => {
            safekeeping::check(&globals.path()?, globals, out, rebuild_index).await
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "bookdesk", &mut script);
            Ok(std::io::Write::write_all(&mut std::io::stdout(), &script).map(|()| Status::Done)?)
        }
        command => {
            let session = Session::open(globals, out).await?;
            let status = dispatch(&session, globals, command).await;
            session.close().await;
            status
        }
    }
}

async fn dispatch(session: &Session, globals: &Globals, command: Command) -> Result<Status> {
    match command {
        Command::Init(_) | Command::Restore { .. } | Command::Completions { .. } => unreachable!("`run` takes these"),
        Command::Check { rebuild_index } => {
            safekeeping::check(session.library.path(), globals, session.out, rebuild_index).await
        }
        Command::Import(arguments) => files::import(session, arguments).await,
        Command::Export(arguments) => files::export(session, arguments).await,
        Command::Backup { file } => safekeeping::backup(session, &file).await,
        Command::Search { words, request } => catalogue::search(session, words, request).await,
        Command::Browse(request) => catalogue::browse(session, request).await,
        Command::Meaning(command) => meaning::meaning(session, command).await,
        Command::Availability(request) => catalogue::availability(session, request).await,
        Command::Title(command) => catalogue::title(session, *command).await,
        Command::Copy(command) => catalogue::copy(session, command).await,
        Command::Ask { question, arguments } => assistant::ask(session, &question.join(" "), arguments).await,
        Command::Chat(arguments) => assistant::chat(session, arguments).await,
        Command::Mcp(arguments) => assistant::mcp(session, arguments).await,
        Command::Member(command) => members::member(session, command).await,
        Command::Fine(command) => members::fine(session, command).await,
        Command::Checkout(request) => lending::check_out(session, request).await,
        Command::Return(request) => lending::check_in(session, request).await,
        Command::Renew(request) => lending::renew(session, request).await,
        Command::Loan(command) => lending::loan(session, command).await,
        Command::Hold(command) => lending::hold(session, command).await,
        Command::Desk { idle } => desk::desk(session, idle).await,
        Command::Undo(arguments) => admin::undo(session, arguments).await,
        Command::Log(request) => admin::log(session, request).await,
        Command::Calendar { command } => admin::calendar(session, command).await,
        Command::Policy { command } => admin::policy(session, command).await,
        Command::Settings(request) => admin::settings(session, request).await,
        Command::Daily(request) => admin::daily(session, request).await,
        Command::Notices(request) => admin::notices(session, request).await,
        Command::Report(arguments) => admin::report(session, arguments).await,
        Command::Stocktake(arguments) => files::stocktake(session, arguments).await,
        Command::Serve(arguments) => serving::serve(session, arguments).await,
        Command::Staff(command) => access::staff(session, command).await,
        Command::Token(command) => access::token(session, command).await,
    }
}

/// The command tree, for tests that hold the docs against it.
pub fn command() -> clap::Command {
    <Cli as clap::CommandFactory>::command()
}
