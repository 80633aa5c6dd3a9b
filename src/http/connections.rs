//! Accepting connections, and keeping room for more however many are left hanging.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::{sync::watch, task::JoinHandle};

/// For a request's line and headers, counted from the end of the reply before.
const HEADER_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_HEADER_BYTES: usize = 128 << 10;
const MAX_CONNECTIONS: u64 = 1536;

/// What each request knows of the connection that it came on.
#[derive(Clone)]
pub struct Connection {
    pub peer: IpAddr,
    standing: Arc<Mutex<Standing>>,
}

/// When there is no room, the least goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    is_being_served: bool,
    is_staff: bool,
    since: Instant,
}

/// While it lasts, the connection waits for us and not we for it.
pub struct Serving(Connection);

/// Accepts until `stopped`, and then waits for the requests in hand.
pub async fn accept(listener: TcpListener, router: Router, mut stopped: watch::Receiver<()>) {
    let room = room();
    let mut open: Vec<(Connection, JoinHandle<()>)> = Vec::new();
    let for_each = stopped.clone();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = stopped.changed() => break,
        };
        let Ok((stream, peer)) = accepted else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        if open.len() >= room {
            open.retain(|(_, task)| !task.is_finished());
        }
        if open.len() >= room
            && let Some(least) = (0..open.len()).min_by_key(|&at| *open[at].0.standing())
        {
            let (_, task) = open.swap_remove(least);
            task.abort();
            task.await.ok();
        }
        let connection = Connection::from(peer);
        open.push((connection.clone(), tokio::spawn(serve(stream, connection, router.clone(), for_each.clone()))));
    }
    drop(listener);
    for (_, task) in open {
        task.await.ok();
    }
}

async fn serve(stream: TcpStream, connection: Connection, router: Router, mut stopped: watch::Receiver<()>) {
    stream.set_nodelay(true).ok();
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(connection.clone());
        router.call(request)
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(MAX_HEADER_BYTES);
    let mut served = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = served.as_mut() => return,
        _ = stopped.changed() => served.as_mut().graceful_shutdown(),
    }
    served.await.ok();
}

/// A quarter of the files that the process may have open is left for the library, uploads and mail.
#[cfg(unix)]
fn room() -> usize {
    use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(2 * MAX_CONNECTIONS);
    if limit.current.is_some_and(|current| current < wanted) {
        setrlimit(Nofile, Rlimit { current: Some(wanted), ..limit }).ok();
    }
    getrlimit(Nofile).current.map_or(MAX_CONNECTIONS, |files| (files / 4 * 3).min(MAX_CONNECTIONS)) as usize
}

#[cfg(not(unix))]
fn room() -> usize {
    MAX_CONNECTIONS as usize
}

impl From<SocketAddr> for Connection {
    fn from(peer: SocketAddr) -> Self {
        let standing = Standing { is_being_served: false, is_staff: false, since: Instant::now() };
        Self { peer: peer.ip(), standing: Arc::new(standing.into()) }
    }
}

impl Connection {
    pub fn begin_serving(&self, is_staff: bool) -> Serving {
        *self.standing() = Standing { is_being_served: true, is_staff, since: Instant::now() };
        Serving(self.clone())
    }

    fn standing(&self) -> MutexGuard<'_, Standing> {
        self.standing.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let mut standing = self.0.standing();
        *standing = Standing { is_being_served: false, since: Instant::now(), ..*standing };
    }
}
