//! Where everyone but staff is served: on lowered threads, with their own connections to the file, a few at a time.

use std::{collections::HashMap, net::IpAddr, sync::Arc, sync::Mutex, sync::PoisonError, time::Duration};

use tokio::{runtime::Builder, runtime::Handle, runtime::Runtime, sync::OwnedSemaphorePermit, sync::Semaphore};

use crate::error::{Error, Kind, Refusal, Result};
use crate::library::Library;
use crate::thread_priority;

const FOR_ALL: Limits = Limits { running: 6, admitted: 512 };
/// Less than all, so that one client's flood leaves room for the others.
const FOR_A_CLIENT: Limits = Limits { running: 4, admitted: 128 };
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// A client that is refused at once asks again at once.
const REFUSAL_DELAY: Duration = Duration::from_millis(250);

pub struct PublicLane {
    pub library: Library,
    pub threads: Handle,
    runtime: Option<Runtime>,
    all: Share,
    clients: Mutex<HashMap<IpAddr, Share>>,
}

struct Limits {
    running: usize,
    /// Running, or waiting to.
    admitted: usize,
}

#[derive(Clone)]
struct Share {
    running: Arc<Semaphore>,
    admitted: Arc<Semaphore>,
}

/// One request's place in the lane. Staff need none, and have the default.
#[derive(Clone, Default)]
pub struct Slot(Arc<Permits>);

#[derive(Default)]
struct Permits {
    running: Mutex<Vec<OwnedSemaphorePermit>>,
    _admitted: Vec<OwnedSemaphorePermit>,
}

impl PublicLane {
    pub fn new(library: &Library) -> Result<Self> {
        let runtime = Builder::new_multi_thread()
            .thread_name("public")
            .on_thread_start(thread_priority::lower_this_thread)
            .enable_all()
            .build()?;
        Ok(Self {
            library: library.with_own_readers(),
            threads: runtime.handle().clone(),
            runtime: Some(runtime),
            all: Share::of(FOR_ALL),
            clients: Mutex::default(),
        })
    }

    pub async fn wait_for_slot(&self, client: IpAddr) -> Result<Slot> {
        let own = self.share_of(client);
        let admitted = match [&own, &self.all].map(|share| share.admitted.clone().try_acquire_owned()) {
            [Ok(own), Ok(all)] => Ok(vec![own, all]),
            [Err(_), _] => Err(Refusal::new(
                Kind::TooMany,
                "too_many_requests",
                "Too many requests are coming from this address at once.",
            )
            .into()),
            [_, Err(_)] => Err(overloaded()),
        };
        if admitted.is_err() {
            tokio::time::sleep(REFUSAL_DELAY).await;
        }
        let _admitted = admitted?;
        let running = async {
            anyhow::Ok(vec![own.running.acquire_owned().await?, self.all.running.clone().acquire_owned().await?])
        };
        let running = tokio::time::timeout(LONGEST_WAIT, running).await.map_err(|_| overloaded())??;
        Ok(Slot(Arc::new(Permits { running: running.into(), _admitted })))
    }

    fn share_of(&self, client: IpAddr) -> Share {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if clients.len() > 2 * FOR_ALL.admitted {
            clients.retain(|_, share| share.admitted.available_permits() < FOR_A_CLIENT.admitted);
        }
        clients.entry(client).or_insert_with(|| Share::of(FOR_A_CLIENT)).clone()
    }
}

impl Drop for PublicLane {
    fn drop(&mut self) {
        // One runtime can't wait for another to end.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Share {
    fn of(limits: Limits) -> Self {
        Self { running: Arc::new(Semaphore::new(limits.running)), admitted: Arc::new(Semaphore::new(limits.admitted)) }
    }
}

impl Slot {
    /// Lets the next request run, before a long wait for something that has limits of its own.
    pub fn give_way(&self) {
        self.0.running.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

pub fn overloaded() -> Error {
    Refusal::new(Kind::Busy, "overloaded", "The library's server is too busy for that now. Try again in a moment.")
        .into()
}
