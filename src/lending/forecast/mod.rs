//! When a copy will be ready for someone: the queue played forward over the copies, many times.

mod habits;

use fastrand::Rng;
use schemars::JsonSchema;
use serde::Serialize;

pub use habits::Habits;

use super::{Hold, Stock, Whereabouts};
use crate::calendar::Calendar;
use crate::catalogue::Copy;
use crate::values::Day;

const RUNS: usize = 600;
/// Fixed, so that the same data always gives the same answer.
const SEED: u64 = 0x626f_6f6b;
/// The share of runs that `earliest` to `latest` spans.
const COVERAGE: f64 = 0.8;
/// Days from today. A copy that is not back by then is taken never to come back.
const NEVER: i64 = 20 * 365;
/// Closed days are looked up this far ahead.
const CALENDAR_DAYS: i64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Expected {
    pub earliest: Day,
    pub likely: Day,
    pub latest: Day,
}

pub struct Forecaster<'a> {
    pub habits: &'a Habits,
    pub calendar: &'a Calendar,
    pub pickup_days: i64,
    pub today: Day,
    /// The loan period that a hold's member would get on a copy.
    pub loan_days: &'a (dyn Fn(&Hold, &Copy) -> i64 + Sync),
}

impl Forecaster<'_> {
    /// When a copy will be put aside for `target`, which is one of the stock's holds or joins the end of its queue.
    /// There is no answer if no copy can be counted on: each is overdue, or out with no due date.
    pub fn expect(&self, stock: &Stock, target: &Hold) -> Option<Expected> {
        let dependable =
            |copy: &Copy| stock.loan_on(copy).is_none_or(|loan| loan.due_on.is_some_and(|due| due >= self.today));
        let copies: Vec<&Copy> = stock.copies.iter().filter(|copy| copy.is_lendable()).collect();
        if !copies.iter().any(|copy| target.accepts(copy) && dependable(copy)) {
            return None;
        }
        let mut queue: Vec<&Hold> = stock.holds.iter().filter(|hold| hold.state == super::HoldState::Waiting).collect();
        if !queue.iter().any(|hold| hold.id == target.id) {
            queue.push(target);
        }
        let mut game = Game::new(self, stock, &copies, &queue, target);
        let mut days: Vec<i64> = (0..RUNS).map(|_| game.play()).collect();
        days.sort_unstable();
        let (earliest, latest) = range(&days);
        let likely = Some(days[RUNS / 2]).filter(|&day| day < NEVER)?;
        let [earliest, likely, latest] = [earliest.min(likely), likely, latest.max(likely)].map(|day| self.today + day);
        Some(Expected { earliest, likely, latest })
    }
}

/// The 10th and 90th percentiles, each moved to the edge of its day that leaves nearer a tenth outside.
fn range(sorted: &[i64]) -> (i64, i64) {
    let tail = (sorted.len() as f64 * (1.0 - COVERAGE) / 2.0) as usize;
    let finite = &sorted[..sorted.partition_point(|&day| day < NEVER).max(1)];
    let before = |day: i64| sorted.partition_point(|&other| other < day);
    let earliest = finite.iter().min_by_key(|&&day| before(day).abs_diff(tail));
    let latest = finite.iter().min_by_key(|&&day| (sorted.len() - before(day + 1)).abs_diff(tail));
    (*earliest.unwrap_or(&NEVER), *latest.unwrap_or(&NEVER))
}

/// One work's queue, in days from today.
struct Game<'a> {
    forecaster: &'a Forecaster<'a>,
    rng: Rng,
    /// For each coming day, the first open one from it.
    open_from: Vec<i64>,
    copies: Vec<Start>,
    waiters: Vec<Waiter>,
    target: usize,
}

enum Start {
    Free,
    Unknown,
    Out { due: i64, loan_days: i64, renewed: bool },
    Kept { since: i64, until: i64, loan_days: i64 },
}

struct Waiter {
    from: i64,
    until: i64,
    /// For each copy, the loan period, if the hold takes that copy.
    loan_days: Vec<Option<i64>>,
}

impl<'a> Game<'a> {
    fn new(forecaster: &'a Forecaster, stock: &Stock, copies: &[&Copy], queue: &[&Hold], target: &Hold) -> Self {
        let Forecaster { today, calendar, loan_days, .. } = *forecaster;
        let days = |day: Option<Day>| day.map(|day| day - today);
        let start = |copy: &&Copy| match stock.whereabouts(copy) {
            Whereabouts::OnLoan(loan) => days(loan.due_on).map_or(Start::Unknown, |due| Start::Out {
                due,
                loan_days: loan.loan_days,
                renewed: !loan.renewals.is_empty(),
            }),
            Whereabouts::Kept(hold) => Start::Kept {
                since: days(hold.ready_on).unwrap_or(0),
                until: days(hold.pickup_by).unwrap_or(0),
                loan_days: loan_days(hold, copy),
            },
            _ => Start::Free,
        };
        let waiter = |hold: &&Hold| Waiter {
            from: if hold.suspended { days(hold.resume_on).unwrap_or(NEVER) } else { 0 },
            until: days(hold.not_needed_after).filter(|_| hold.id != target.id).unwrap_or(NEVER),
            loan_days: copies.iter().map(|copy| hold.accepts(copy).then(|| loan_days(hold, copy))).collect(),
        };
        Self {
            forecaster,
            rng: Rng::with_seed(SEED),
            open_from: (0..CALENDAR_DAYS).map(|day| calendar.open_from(today + day) - today).collect(),
            copies: copies.iter().map(start).collect(),
            waiters: queue.iter().map(waiter).collect(),
            target: queue.iter().position(|hold| hold.id == target.id).unwrap_or(0),
        }
    }

    /// The day on which the target is served, in one possible future.
    fn play(&mut self) -> i64 {
        let habits = self.forecaster.habits;
        let mut free_on: Vec<i64> = (0..self.copies.len()).map(|copy| self.first_free(copy)).collect();
        // The last day on which each hold still waits; -1 once it is served.
        let mut until: Vec<i64> = self.waiters.iter().map(|w| w.until.min(habits.patience(&mut self.rng))).collect();
        until[self.target] = NEVER;
        loop {
            let Some((copy, &day)) = free_on.iter().enumerate().min_by_key(|&(_, day)| day) else { return NEVER };
            if day >= NEVER {
                return NEVER;
            }
            let takers = self.waiters.iter().enumerate().filter(|&(at, _)| until[at] >= day);
            let takers = takers.filter_map(|(at, waiter)| Some((waiter.from.max(day), at, waiter.loan_days[copy]?)));
            free_on[copy] = match takers.min() {
                None => NEVER,
                Some((from, ..)) if from > day => self.open(from),
                Some((_, at, _)) if at == self.target => return day,
                Some((_, at, loan_days)) => {
                    until[at] = -1;
                    self.after_pickup(day, self.open(day + self.forecaster.pickup_days), loan_days)
                }
            };
        }
    }

    fn first_free(&mut self, copy: usize) -> i64 {
        match self.copies[copy] {
            Start::Free => self.open(0),
            Start::Unknown => NEVER,
            Start::Out { due, loan_days, renewed } => self.back_on(0, due, loan_days, renewed),
            Start::Kept { since, until, loan_days } => self.after_pickup(since, until, loan_days),
        }
    }

    /// When a copy is next free that is on the hold shelf from `since` to `until`.
    fn after_pickup(&mut self, since: i64, until: i64, loan_days: i64) -> i64 {
        let delay = self.forecaster.habits.pickup_delay(&mut self.rng, (-since).max(0));
        match delay.map(|delay| self.open((since + delay).min(until))) {
            Some(lent) => self.back_on(lent + 1, self.open(lent + loan_days), loan_days, false),
            None => self.open(until + 1),
        }
    }

    /// When a loan comes back, given that it has not before the day `from`. While anyone waits, nobody can renew.
    fn back_on(&mut self, from: i64, due: i64, loan_days: i64, renewed: bool) -> i64 {
        let lateness = self.forecaster.habits.lateness(&mut self.rng, from - due, loan_days, renewed);
        lateness.map_or(NEVER, |lateness| self.open((due + lateness).max(from)))
    }

    fn open(&self, day: i64) -> i64 {
        self.open_from.get(day.max(0) as usize).copied().unwrap_or(day)
    }
}
