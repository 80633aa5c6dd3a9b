//! The HTTP entrance: the API and the pages. A handler only decodes, calls an operation and renders.

mod api;
mod app;
mod assistant;
mod connections;
mod dispatch;
mod fields;
mod files;
mod guard;
mod housekeeping;
mod layers;
mod options;
mod pages;
mod permission;
mod public_lane;
mod rate_limit;
mod remembered;
mod route;
mod sessions;

use std::{sync::Arc, time::Duration};

use tokio::{net::TcpListener, sync::watch};

use self::{app::App, assistant::Model, permission::Permissions, public_lane::PublicLane, sessions::Sessions};
use crate::access::SignInLimits;
use crate::error::Result;
use crate::library::Library;

pub use self::options::Options;
pub use self::{permission::Door, route::Route};

/// After this long, a client that never finishes its request no longer holds up the stop.
const GRACE: Duration = Duration::from_secs(150);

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
    let routes = routes();
    let app = Arc::new(App {
        permissions: Permissions(
            routes.iter().map(|route| (route.method.clone(), route.path, route.permission)).collect(),
        ),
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
    let server = tokio::spawn(connections::accept(listener, dispatch::router(app.clone(), routes), stopped));
    let indexing = tokio::spawn(housekeeping::keep_indexes(library.clone()));
    stop.await;
    indexing.abort();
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
