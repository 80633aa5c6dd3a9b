//! Limits on how often something may be done.

use std::sync::{Mutex, PoisonError};
use std::{collections::HashMap, hash::Hash, net::IpAddr, time::Duration, time::Instant};

use crate::error::{Kind, Refusal, Result};

/// Bounds the memory. Past it, newcomers wait until older counts run out.
const MAX_KEYS: usize = 100_000;
pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(24 * 3600);
const QUARTER_HOUR: Duration = Duration::from_secs(900);

/// So many for each key, in a period that begins with its first.
pub struct Allowance<K> {
    most: u32,
    period: Duration,
    used: Mutex<HashMap<K, (Instant, u32)>>,
}

impl<K: Hash + Eq> Allowance<K> {
    pub fn new(most: u32, period: Duration) -> Self {
        Self { most, period, used: Mutex::default() }
    }

    /// False if none is left.
    pub fn take(&self, key: K) -> bool {
        let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if used.len() >= MAX_KEYS.min(used.capacity()) {
            used.retain(|_, (since, count)| since.elapsed() < self.period && *count > 0);
        }
        if used.len() >= MAX_KEYS && !used.contains_key(&key) {
            return false;
        }
        let entry = used.entry(key).or_insert((Instant::now(), 0));
        if entry.0.elapsed() >= self.period {
            *entry = (Instant::now(), 0);
        }
        let is_left = entry.1 < self.most;
        entry.1 += u32::from(is_left);
        is_left
    }

    fn give_back(&self, key: &K) {
        if let Some((_, count)) = self.used.lock().unwrap_or_else(PoisonError::into_inner).get_mut(key) {
            *count = count.saturating_sub(1);
        }
    }
}

/// Wrong PINs and passwords, counted for the client and for the account, whether or not there is one.
pub struct SignInLimits {
    /// With whether it is for staff, whom members' slips on the library's own network must not lock out.
    by_client: Allowance<(IpAddr, bool)>,
    by_account: [Allowance<String>; 2],
}

impl Default for SignInLimits {
    fn default() -> Self {
        let by_account = [Allowance::new(5, QUARTER_HOUR), Allowance::new(15, DAY)];
        Self { by_client: Allowance::new(30, QUARTER_HOUR), by_account }
    }
}

impl SignInLimits {
    /// An attempt is counted before it is made, so that many at once gain nothing.
    pub async fn attempt<T>(
        &self,
        client: (IpAddr, bool),
        account: String,
        attempt: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let has_tries = self.by_client.take(client);
        if !(has_tries && self.by_account.iter().all(|limit| limit.take(account.clone()))) {
            if has_tries {
                self.by_client.give_back(&client);
            }
            tracing::warn!(client = %client.0, "too many sign-in attempts");
            let message = "There have been too many wrong tries. Try again later, or get a new PIN or password.";
            return Err(Refusal::new(Kind::TooMany, "too_many_attempts", message).into());
        }
        let signed_in = attempt.await?;
        self.by_client.give_back(&client);
        self.by_account.iter().for_each(|limit| limit.give_back(&account));
        Ok(signed_in)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_is_for_each_key_and_comes_back_with_the_next_period() {
        let (hourly, instant) = (Allowance::new(2, HOUR), Allowance::new(1, Duration::ZERO));
        assert_eq!(["a", "a", "b", "a"].map(|key| hourly.take(key)), [true, true, true, false]);
        assert_eq!(["a", "a"].map(|key| instant.take(key)), [true, true]);
    }
}
