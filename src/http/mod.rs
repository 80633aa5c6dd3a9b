//! The HTTP entrance: the API and the pages. A handler only decodes, calls an operation and renders.

mod allowance;
mod api;
mod asking;
mod fields;
mod guard;
mod housekeeping;
mod pages;
mod route;
mod sessions;
mod transfer;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::serve::ListenerExt;
use reqwest::Url;
use tokio::{net::TcpListener, sync::watch};

pub use self::route::{Role, Route};
use self::{allowance::SignInLimits, asking::Model, sessions::Sessions};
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
    library: Library,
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
    let library = library.with_own_writer();
    let app = Arc::new(App {
        library: library.clone(),
        is_loopback: listener.local_addr()?.ip().is_loopback(),
        model: Model::new(&options),
        sessions: Sessions::default(),
        sign_ins: SignInLimits::default(),
        options,
    });
    let (stopping, mut stopped) = watch::channel(());
    let housekeeping = tokio::spawn(housekeeping::keep_house(app.clone(), stopped.clone()));
    let service = route::router(app, routes()).into_make_service_with_connect_info::<SocketAddr>();
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let server = axum::serve(listener, service).with_graceful_shutdown(async move { _ = stopped.changed().await });
    let server = tokio::spawn(server.into_future());
    stop.await;
    tracing::info!("stopping, once the requests in hand are done");
    drop(stopping);
    if tokio::time::timeout(GRACE, async { _ = tokio::join!(server, housekeeping) }).await.is_err() {
        tracing::warn!("stopped with requests unfinished");
    } else {
        library.close().await;
    }
    Ok(())
}
