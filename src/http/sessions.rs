//! Browsers' sessions. They live in memory only, so no conversation is ever stored, and a restart signs everyone out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, header};
use cookie::Cookie;

use super::{options::Options, remembered::Remembered};
use crate::error::Result;
use crate::members::secrets;
use crate::operations::members::sign_in::SignedIn;

const MAX_SESSIONS: usize = 5000;
/// Members often use a computer that the next person will.
const IDLE: Duration = Duration::from_secs(20 * 60);
const STAFF_IDLE: Duration = Duration::from_secs(10 * 3600);

pub struct Session {
    pub who: Option<SignedIn>,
    /// Every form carries it, and another site can't know it.
    pub form_token: String,
    pub remembered: Remembered,
}

/// By the digest of the cookie, with when each was last used.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, (Instant, Arc<Session>)>>);

impl Session {
    pub fn is_staff(&self) -> bool {
        self.who.as_ref().is_some_and(|who| who.actor.is_staff())
    }
}

/// The value of ours, among those that a request carries.
pub fn cookie(options: &Options, headers: &HeaderMap) -> Option<String> {
    let sent = String::from_utf8_lossy(headers.get(header::COOKIE)?.as_bytes());
    let ours = Cookie::split_parse(sent).flatten().find(|cookie| cookie.name() == options.cookie_name())?;
    Some(ours.value().to_owned())
}

impl Sessions {
    /// The cookie's value, and its session.
    pub fn begin(&self, who: Option<SignedIn>, remembered: Remembered) -> Result<(String, Arc<Session>)> {
        let session = Arc::new(Session { who, form_token: secrets::token()?, remembered });
        let cookie = secrets::token()?;
        let mut all = self.all();
        if all.len() >= MAX_SESSIONS {
            // A flood of strangers must not sign anyone out.
            let first_to_go = all.iter().min_by_key(|(_, (used, session))| (session.who.is_some(), *used));
            first_to_go.map(|(key, _)| key.clone()).and_then(|key| all.remove(&key));
        }
        all.insert(secrets::digest(&cookie), (Instant::now(), session.clone()));
        Ok((cookie, session))
    }

    pub fn resume(&self, cookie: &str) -> Option<Arc<Session>> {
        let mut all = self.all();
        let (used, session) = all.get_mut(&secrets::digest(cookie)).filter(|entry| is_fresh(entry))?;
        *used = Instant::now();
        Some(session.clone())
    }

    pub fn end(&self, session: &Arc<Session>) {
        self.all().retain(|_, (_, other)| !Arc::ptr_eq(other, session));
    }

    pub fn forget_idle(&self) {
        self.all().retain(|_, entry| is_fresh(entry));
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, (Instant, Arc<Session>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_fresh((used, session): &(Instant, Arc<Session>)) -> bool {
    used.elapsed() < if session.is_staff() { STAFF_IDLE } else { IDLE }
}
