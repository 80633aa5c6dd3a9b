//! How this library's members really behave, learnt from its recent loans and holds on top of a prior.

use fastrand::Rng;

use crate::db::Conn;
use crate::error::Result;

/// Days before the due date are counted as if every loan were this long, so that all periods teach each other.
const STANDARD_LOAN: i64 = 21;
/// A copy that is later than this is taken not to come back.
const LATEST: i64 = 120;
const DAYS: usize = (STANDARD_LOAN + LATEST + 1) as usize;
const LONGEST_PICKUP: usize = 30;
/// How many records weigh as much as what was believed without them.
const PRIOR_WEIGHT: f64 = 10.0;
const RECENT: i64 = 1000;

pub struct Habits {
    first_term: Curve,
    renewed: Curve,
    pickup: Curve,
    /// The chance, each day, that a waiting member gives up.
    giving_up: f64,
}

/// A returned loan, in days from its last due date: when it came under watch, when it came back, and more.
#[derive(serde::Deserialize)]
struct Returned {
    from: i64,
    back: i64,
    loan_days: i64,
    renewed: u8,
}

/// An ended hold: days in the queue, days on the hold shelf if it got there, and whether it was filled.
type EndedHold = (i64, Option<i64>, u8);

impl Habits {
    pub async fn learn(conn: &mut Conn) -> Result<Self> {
        let loans = "SELECT json_group_array(json_array( \
                (unixepoch(max(coalesce(wanted_since, ''), coalesce(renewals ->> '$[#-1].on', lent_on))) - unixepoch(due_on)) / 86400, \
                (unixepoch(ended_on) - unixepoch(due_on)) / 86400, loan_days, renewals != '[]')) \
            FROM (SELECT * FROM loans WHERE outcome = 'returned' AND NOT carried_over AND due_on IS NOT NULL \
                AND (wanted_since IS NULL) = ? ORDER BY ended_on DESC LIMIT ?)";
        let holds = "SELECT json_group_array(json_array( \
                (unixepoch(coalesce(ready_on, ended_on)) - unixepoch(placed_on)) / 86400, \
                (unixepoch(ended_on) - unixepoch(ready_on)) / 86400, state = 'filled')) \
            FROM (SELECT * FROM holds WHERE ended_on IS NOT NULL ORDER BY ended_on DESC LIMIT ?)";
        let wanted: String = sqlx::query_scalar(loans).bind(false).bind(RECENT).fetch_one(&mut *conn).await?;
        let others: String = sqlx::query_scalar(loans).bind(true).bind(RECENT / 4).fetch_one(&mut *conn).await?;
        let holds: String = sqlx::query_scalar(holds).bind(RECENT / 2).fetch_one(conn).await?;
        let loans = |json: &str| serde_json::from_str::<Vec<Returned>>(json);
        Ok(Self::from_history(&loans(&wanted)?, &loans(&others)?, &serde_json::from_str::<Vec<_>>(&holds)?))
    }

    /// Loans that somebody was waiting for teach most, since those could not be renewed.
    fn from_history(wanted: &[Returned], others: &[Returned], holds: &[EndedHold]) -> Self {
        let spells = |loans: &[Returned], renewed: Option<bool>| -> Vec<Spell> {
            let alike = loans.iter().filter(|loan| renewed.is_none_or(|renewed| (loan.renewed != 0) == renewed));
            alike.map(Returned::spell).collect()
        };
        let general = updated(&prior_returns(), &spells(others, None));
        let first_term = updated(&general, &spells(wanted, Some(false)));
        let renewed = updated(&general, &[spells(others, Some(true)), spells(wanted, Some(true))].concat());
        let pickups = holds.iter().filter_map(|&(_, shelved, filled)| {
            let last = if filled == 0 { LONGEST_PICKUP } else { (shelved?.max(0) as usize).min(LONGEST_PICKUP) };
            shelved.map(|_| Spell { first: 0, last, happened: filled != 0 })
        });
        let gave_up = holds.iter().filter(|&&(_, shelved, filled)| shelved.is_none() && filled == 0).count();
        let waited: i64 = holds.iter().map(|&(days, ..)| days.max(0)).sum();
        Self {
            first_term: Curve::of(&first_term),
            renewed: Curve::of(&renewed),
            pickup: Curve::of(&updated(&prior_pickups(), &pickups.collect::<Vec<_>>())),
            giving_up: (gave_up as f64 + 1.0) / (waited as f64 + 1000.0),
        }
    }

    /// Days after its due date that a loan comes back, given that this is at least `at_least`.
    pub fn lateness(&self, rng: &mut Rng, at_least: i64, loan_days: i64, renewed: bool) -> Option<i64> {
        let curve = if renewed { &self.renewed } else { &self.first_term };
        let late = curve.draw(rng, day_index(at_least, loan_days))? as i64 - STANDARD_LOAN;
        Some(if late < 0 { late * loan_days / STANDARD_LOAN } else { late })
    }

    /// Days on the hold shelf before a member collects, if they do, given that this is at least `at_least`.
    pub fn pickup_delay(&self, rng: &mut Rng, at_least: i64) -> Option<i64> {
        self.pickup.draw(rng, at_least as usize).map(|days| days as i64)
    }

    /// Days until a waiting member gives up.
    pub fn patience(&self, rng: &mut Rng) -> i64 {
        (-(1.0 - rng.f64()).ln() / self.giving_up) as i64
    }
}

impl Returned {
    fn spell(&self) -> Spell {
        let last = day_index(self.back, self.loan_days);
        Spell { first: day_index(self.from, self.loan_days).min(last), last: last.min(DAYS - 1), happened: last < DAYS }
    }
}

fn day_index(lateness: i64, loan_days: i64) -> usize {
    let standard = if lateness < 0 { lateness * STANDARD_LOAN / loan_days.max(1) } else { lateness };
    (standard + STANDARD_LOAN).max(0) as usize
}

/// The days on which something could have happened, and whether it did on the last of them.
#[derive(Clone, Copy)]
struct Spell {
    first: usize,
    last: usize,
    happened: bool,
}

/// For each day, the chance that it happens then if it has not yet: `believed`, moved towards what was seen.
fn updated(believed: &[f64], spells: &[Spell]) -> Vec<f64> {
    let (mut entering, mut happened) = (vec![0.0; DAYS + 1], vec![0.0; DAYS]);
    for spell in spells.iter().filter(|spell| spell.first <= spell.last) {
        entering[spell.first] += 1.0;
        entering[spell.last + 1] -= 1.0;
        happened[spell.last] += f64::from(u8::from(spell.happened));
    }
    let mut watched = 0.0;
    let chance = |(day, believed): (usize, &f64)| {
        watched += entering[day];
        (happened[day] + PRIOR_WEIGHT * believed) / (watched + PRIOR_WEIGHT)
    };
    believed.iter().enumerate().map(chance).collect()
}

/// About a third come back early, four in ten in the last three days, a quarter late, and 1 in 200 never.
fn prior_returns() -> Vec<f64> {
    let chance = |lateness: i64| match lateness {
        ..-17 => 0.003,
        -17..-2 => 0.028,
        -2..0 => 0.12,
        0 => 0.48,
        1..8 => 0.16,
        8..22 => 0.08,
        _ => 0.015,
    };
    (-STANDARD_LOAN..=LATEST).map(chance).collect()
}

/// Half are collected within three days, and one in eight never.
fn prior_pickups() -> Vec<f64> {
    let chance = |day: usize| match day {
        0 => 0.05,
        1..=7 => 0.25,
        _ => 0.0,
    };
    (0..=LONGEST_PICKUP).map(chance).collect()
}

/// For each day, the chance that something has still not happened before it.
struct Curve(Vec<f64>);

impl Curve {
    fn of(chances: &[f64]) -> Self {
        let after = chances.iter().scan(1.0, |left, chance| {
            *left *= 1.0 - chance;
            Some(*left)
        });
        Self([1.0].into_iter().chain(after).collect())
    }

    /// The day on which it happens, if ever, given that this is not before `from`.
    fn draw(&self, rng: &mut Rng, from: usize) -> Option<usize> {
        let threshold = self.0.get(from)? * rng.f64();
        let after = self.0.partition_point(|&left| left > threshold);
        (after < self.0.len()).then(|| after.saturating_sub(1).max(from))
    }
}
