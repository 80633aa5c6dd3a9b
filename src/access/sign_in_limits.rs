//! Slowing whoever guesses PINs and passwords, without shutting out the person whose they are.
//!
//! Wrong tries are counted three ways: for a client on one account, for a client on all, and for an account from all.
//! Past a few, each count spaces its tries out. The last two don't hold for a client that has signed in to the account
//! before. An account is counted whether or not it exists.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Kind, Refusal, Result};

const QUARTER_HOUR: Duration = Duration::from_secs(900);
const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
/// A try whose turn comes within this time waits for it, and any other is refused.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// The same where the gaps stay short, so that a long wait means a queue, in which the owner may stand too.
const LONGEST_QUEUE: Duration = Duration::from_secs(90);
/// Bounds the memory.
const MAX_COUNTS: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Secret {
    /// It may have only four digits, so guesses must be few.
    Pin,
    /// It is too long to be found at a guess every few seconds, so nobody need wait longer than that.
    Password,
}

#[derive(Debug, Clone)]
pub struct Attempt {
    pub secret: Secret,
    pub client: IpAddr,
    pub account: String,
}

#[derive(Default)]
pub struct SignInLimits(Mutex<HashMap<Key, Count>>);

#[derive(PartialEq, Eq, Hash)]
enum Key {
    ClientOnAccount(IpAddr, String),
    Client(IpAddr, Secret),
    Account(String),
}

struct Count {
    wrong: u32,
    /// When `wrong` starts again from nothing.
    until: Instant,
    next_turn: Instant,
    has_signed_in: bool,
}

struct Rule {
    key: Key,
    free: u32,
    period: Duration,
    /// The gap between tries doubles from a second up to this.
    longest_gap: Duration,
}

impl SignInLimits {
    /// A try is counted before it is made, so that many at once gain nothing.
    pub async fn attempt<T>(&self, attempt: &Attempt, verify: impl Future<Output = Result<T>>) -> Result<T> {
        let (wait, rules) = self.book(attempt, Instant::now()).map_err(|wait| {
            let minutes = crate::values::text::count(wait.as_secs().div_ceil(60), "minute", "minutes");
            let message = format!("There have been too many wrong tries. Try again in {minutes}, or ask at the desk.");
            Refusal::new(Kind::TooMany, "too_many_attempts", message)
        })?;
        tokio::time::sleep(wait).await;
        let signed_in = verify.await?;
        self.acquit(rules, Instant::now());
        Ok(signed_in)
    }

    /// How long the try must wait, and what it was counted under; or how long it is until one will be taken.
    fn book(&self, attempt: &Attempt, now: Instant) -> Result<(Duration, Vec<Rule>), Duration> {
        let mut counts = self.counts();
        let mut rules = attempt.rules();
        if counts.get(&rules[0].key).is_some_and(|count| count.has_signed_in) {
            rules.truncate(1);
        }
        let turn_under = |rule: &Rule| counts.get(&rule.key).map_or(now, |count| count.next_turn.max(now));
        let turn = rules.iter().map(turn_under).fold(now, Instant::max);
        let patience = |rule: &Rule| if rule.longest_gap < LONGEST_WAIT { LONGEST_QUEUE } else { LONGEST_WAIT };
        if rules.iter().any(|rule| turn_under(rule) - now > patience(rule)) {
            return Err(turn - now);
        }
        make_room(&mut counts, now);
        for (rule, Rule { key, .. }) in rules.iter().zip(attempt.rules()) {
            let count =
                counts.entry(key).or_insert(Count { wrong: 0, until: now, next_turn: now, has_signed_in: false });
            if count.until <= now {
                (count.wrong, count.until) = (0, now + rule.period);
            }
            count.wrong += 1;
            if count.wrong == rule.free + 1 {
                tracing::warn!(client = %attempt.client, "many wrong sign-ins, so further tries are slowed");
            }
            if count.wrong >= rule.free {
                count.next_turn = turn + rule.gap_after(count.wrong);
            }
        }
        Ok((turn - now, rules))
    }

    /// The try was right, so it delays nobody.
    fn acquit(&self, rules: Vec<Rule>, now: Instant) {
        let mut counts = self.counts();
        for rule in rules {
            let Some(count) = counts.get_mut(&rule.key) else { continue };
            count.next_turn = count.next_turn.checked_sub(rule.gap_after(count.wrong)).unwrap_or(now);
            count.wrong = count.wrong.saturating_sub(1);
            if let Key::ClientOnAccount(..) = rule.key {
                *count = Count { wrong: 0, until: now, next_turn: now, has_signed_in: true };
            }
        }
    }

    fn counts(&self) -> MutexGuard<'_, HashMap<Key, Count>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Attempt {
    fn rules(&self) -> Vec<Rule> {
        let gap = |for_password| if self.secret == Secret::Pin { HOUR } else { Duration::from_secs(for_password) };
        vec![
            Rule {
                key: Key::ClientOnAccount(self.client, self.account.clone()),
                free: 5,
                period: DAY,
                longest_gap: gap(5),
            },
            // A library's own computers share one address.
            Rule {
                key: Key::Client(self.client, self.secret),
                free: 30,
                period: QUARTER_HOUR,
                longest_gap: Duration::from_secs(2),
            },
            Rule { key: Key::Account(self.account.clone()), free: 100, period: DAY, longest_gap: gap(1) },
        ]
    }
}

impl Rule {
    fn gap_after(&self, wrong: u32) -> Duration {
        wrong
            .checked_sub(self.free)
            .map_or(Duration::ZERO, |over| Duration::from_secs(1 << over.min(20)).min(self.longest_gap))
    }
}

/// The least telling counts go first, so that a flood neither wipes a guesser's slate nor turns newcomers away.
fn make_room(counts: &mut HashMap<Key, Count>, now: Instant) {
    if counts.len() < MAX_COUNTS {
        return;
    }
    let worth = |count: &Count| (if count.until > now { count.wrong } else { 0 }) + 2 * u32::from(count.has_signed_in);
    let mut worths: Vec<u32> = counts.values().map(worth).collect();
    let median = *worths.select_nth_unstable(MAX_COUNTS / 2).1;
    counts.retain(|_, count| worth(count) > median);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pin(client: u32, account: &str) -> Attempt {
        Attempt { secret: Secret::Pin, client: std::net::Ipv4Addr::from(client).into(), account: account.to_owned() }
    }

    /// How many wrong tries are taken in a day, of one offered each second.
    fn guesses(limits: &SignInLimits, start: Instant, attempt: impl Fn(u32) -> Attempt) -> usize {
        (0..86_399)
            .filter(|&second| limits.book(&attempt(second), start + Duration::from_secs(second.into())).is_ok())
            .count()
    }

    #[test]
    fn a_guesser_gets_few_tries_at_a_pin_and_its_owner_waits_for_none_of_them() {
        let limits = SignInLimits::default();
        let start = Instant::now();
        assert_eq!(guesses(&limits, start, |_| pin(1, "ada")), 39);
        assert_eq!(limits.book(&pin(2, "ada"), start + DAY - HOUR).map(|(wait, _)| wait), Ok(Duration::ZERO));
    }

    #[test]
    fn guessers_at_many_addresses_get_few_more_and_leave_the_owners_own_alone() {
        let limits = SignInLimits::default();
        let start = Instant::now();
        limits.acquit(limits.book(&pin(0, "ada"), start).unwrap().1, start);
        assert_eq!(guesses(&limits, start, |second| pin(second + 1, "ada")), 134);
        assert_eq!(limits.book(&pin(0, "ada"), start + DAY - HOUR).map(|(wait, _)| wait), Ok(Duration::ZERO));
    }

    #[test]
    fn a_member_queues_with_a_guesser_at_their_own_address_and_is_not_refused() {
        let limits = SignInLimits::default();
        let start = Instant::now();
        (0..60).for_each(|card| _ = limits.book(&pin(1, &card.to_string()), start));
        assert_eq!(limits.book(&pin(1, "ada"), start).map(|(wait, _)| wait.as_secs()), Ok(61));
    }

    #[test]
    fn a_flood_of_unknown_cards_turns_no_newcomer_away() {
        let limits = SignInLimits::default();
        let start = Instant::now();
        assert_eq!(guesses(&limits, start, |second| pin(second, &second.to_string())), 86_399);
        assert!(limits.counts().len() <= MAX_COUNTS + 3);
    }
}
