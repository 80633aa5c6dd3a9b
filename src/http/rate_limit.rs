//! Limits on how often something may be done.

use std::{collections::HashMap, hash::Hash, sync::Mutex, sync::PoisonError, time::Duration, time::Instant};

/// Bounds the memory. Past it, newcomers wait until older counts run out.
const MAX_KEYS: usize = 100_000;
pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(24 * 3600);

/// So many for each key, in a period that begins with its first.
pub struct RateLimit<K> {
    most: u32,
    period: Duration,
    used: Mutex<HashMap<K, (Instant, u32)>>,
}

impl<K: Hash + Eq> RateLimit<K> {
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_for_each_key_and_comes_back_with_the_next_period() {
        let (hourly, instant) = (RateLimit::new(2, HOUR), RateLimit::new(1, Duration::ZERO));
        assert_eq!(["a", "a", "b", "a"].map(|key| hourly.take(key)), [true, true, true, false]);
        assert_eq!(["a", "a"].map(|key| instant.take(key)), [true, true]);
    }
}
