//! The HTTP entrance: the API and the pages. A handler only decodes, calls an operation and renders.

mod allowance;
mod api;
mod asking;
mod connections;
mod dispatch;
mod fields;
mod guard;
mod housekeeping;
mod pages;
mod public_lane;
mod route;
mod sessions;
mod transfer;

use reqwest::Url;
use std::{sync::Arc, time::Duration};
use tokio::{net::TcpListener, sync::watch};

pub use self::route::{Role, Route};
use self::{asking::Model, public_lane::PublicLane, sessions::Sessions};
use crate::access::SignInLimits;
use crate::agent::{Budget, Endpoint};
use crate::error::Result;
use crate::library::Library;

/// After this long, a client that never finishes its request no longer holds up the stop.
const GRACE: Duration = Duration::from_secs(150);

pub struct Options {
    /// Set when a proxy stands in front.
    pub public_url: Option<Url>,
    pub model: Option<(Endpoint, Budget)>,
    pub model_per_client: u32,
    pub model_per_day: u32,
    pub open_library_url: String,
    pub smtp_password: Option<String>,
    /// False in a trial on a real library.
    pub runs_daily: bool,
}

/// What every request shares.
struct App {
    /// With the connections that staff have to themselves.
    library: Library,
    public: PublicLane,
    options: Options,
    is_loopback: bool,
    model: Model,
    sessions: Sessions,
    sign_ins: SignInLimits,
}

pub fn routes() -> Vec<Route> {
    api::routes().into_iter().chain(pages::routes()).collect()
}

/// Serves until `stop`, and then finishes the requests in hand.
pub async fn serve(
    library: Library,
    listener: TcpListener,
    options: Options,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let library = library.with_own_writer().await?;
    let app = Arc::new(App {
        library: library.clone(),
        public: PublicLane::new(&library)?,
        is_loopback: listener.local_addr()?.ip().is_loopback(),
        model: Model::new(&options),
        sessions: Sessions::default(),
        sign_ins: SignInLimits::default(),
        options,
    });
    let (stopping, stopped) = watch::channel(());
    let housekeeping = tokio::spawn(housekeeping::keep_house(app.clone(), stopped.clone()));
    let server = tokio::spawn(connections::accept(listener, dispatch::router(app.clone(), routes()), stopped));
    stop.await;
    tracing::info!("stopping, once the requests in hand are done");
    drop(stopping);
    if tokio::time::timeout(GRACE, async { _ = tokio::join!(server, housekeeping) }).await.is_err() {
        tracing::warn!("stopped with requests unfinished");
    } else {
        app.public.library.close().await;
        library.close().await;
    }
    Ok(())
}
