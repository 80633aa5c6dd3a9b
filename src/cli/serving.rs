//! `serve`.

use anyhow::Context;
use reqwest::Url;
use tokio::net::TcpListener;
use tracing::Level;

use super::{meaning::Hub, model::ModelArguments, output::Status, session::Session};
use crate::access::Role;
use crate::error::Result;
use crate::exchange::lookup::Sources;
use crate::http::{self, Options};
use crate::members::credentials::Holder;
use crate::operations::admin::credentials::{self, NewSignIn};

use crate::operations::members::sign_in::{self, SetPin};

#[derive(clap::Args)]
pub struct ServeArguments {
    /// The address and port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where people reach it through a proxy, such as https://library.example.org
    #[arg(long, env = "BOOKDESK_PUBLIC_URL", value_name = "URL", value_parser = site_address)]
    public_url: Option<Url>,
    /// Log every request's route, status and time
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    model: ModelArguments,
    /// The questions that one client can put to the model in an hour; the built-in reader takes the rest
    #[arg(long, value_name = "N", default_value_t = 30)]
    model_per_client: u32,
    /// The same, for all clients together in a day
    #[arg(long, value_name = "N", default_value_t = 1000)]
    model_per_day: u32,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    hub: Hub,
}

pub async fn serve(session: &Session, arguments: ServeArguments) -> Result<Status> {
    let ServeArguments { listen, public_url, model_per_client, model_per_day, sources, .. } = arguments;
    let model = arguments.model.chosen();
    let out = session.out;
    let listener = TcpListener::bind(&listen).await.with_context(|| format!("could not listen on {listen}"))?;
    let address = listener.local_addr()?;
    let stop = stopped()?;
    let sign_ins = sign_ins(session).await?;
    out.warn(&format!("Listening on http://{address}"));
    out.warn_all(&sign_ins);
    if !address.ip().is_loopback() && public_url.as_ref().is_none_or(|url| url.scheme() != "https") {
        out.warn("Passwords and PINs will cross the network unencrypted; docs/service.md shows how to add TLS.");
    }
    let level = if arguments.verbose { Level::DEBUG } else { Level::INFO };
    log_to_standard_error(level);
    let options = Options {
        public_url,
        model,
        model_per_client,
        model_per_day,
        sources,
        hub_url: arguments.hub.hub_url,
        smtp_password: std::env::var("BOOKDESK_SMTP_PASSWORD").ok(),
        runs_daily: !session.is_trial_on_real_library(),
    };
    let told_twice = async {
        stopped()?.await;
        stopped()?.await;
        Ok(())
    };
    let served = tokio::select! {
        served = http::serve(session.writing().clone(), listener, options, stop) => served,
        told = told_twice => told,
    };
    served.map(|()| Status::Done)
}

/// Only our own events: those of sqlx and the HTTP client may quote what people typed.
fn log_to_standard_error(level: Level) {
    use tracing_subscriber::{filter::Targets, prelude::*};
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    tracing_subscriber::registry().with(Targets::new().with_target("bookdesk", level)).with(lines).init();
}

/// The demo gets new ones on each run, so that no password is ever a default.
async fn sign_ins(session: &Session) -> Result<Vec<String>> {
    let (library, staff) = (&session.library, &session.staff);
    if !session.is_demo() {
        let is_locked_out = credentials::list(library, staff, Holder::Staff).await?.names.is_empty();
        let hint = "No staff can sign in yet; `bookdesk staff add NAME` gives someone a password.";
        return Ok(is_locked_out.then(|| hint.to_owned()).into_iter().collect());
    }
    let manager = |name: &str| NewSignIn { name: name.to_owned(), role: Role::Manager };
    let password =
        credentials::add_staff(library, staff, manager("librarian"), None).await?.password.unwrap_or_default();
    let mut lines = vec!["Sample sign-ins:".to_owned(), format!("  Staff   name librarian, password {password}")];
    for card in ["M001", "M004"] {
        let pin = sign_in::set_pin(library, staff, card, SetPin::default()).await?.pin.unwrap_or_default();
        lines.push(format!("  Member  card {card}, PIN {pin}"));
    }
    lines.push(format!("  API     token {}", credentials::add_token(library, staff, manager("demo")).await?.token));
    Ok(lines)
}

fn site_address(typed: &str) -> Result<Url, &'static str> {
    let is_site = |url: &Url| matches!(url.scheme(), "http" | "https") && url.path() == "/";
    Url::parse(typed)
        .ok()
        .filter(is_site)
        .ok_or("expected an address with no path, such as https://library.example.org")
}

fn stopped() -> Result<impl Future<Output = ()>> {
    cfg_select! {
        unix => {
            use tokio::signal::unix::{SignalKind, signal};
            let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
            Ok(async move {
                tokio::select! {
                    _ = terminate.recv() => {}
                    _ = interrupt.recv() => {}
                }
            })
        }
        _ => Ok(async { _ = tokio::signal::ctrl_c().await }),
    }
}
