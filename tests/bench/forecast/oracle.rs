//! A forecast that knows the population's true habits, though not what any one member will do.

use bookdesk::values::Day;
use fastrand::Rng;

use super::population::Population;
use super::town::{State, open_from};

const RUNS: usize = 401;

/// The median day on which a copy comes free for the hold with `ahead` others before it.
pub fn expect(population: &Population, copies: &[State], ahead: usize, today: Day) -> Day {
    let mut rng = Rng::with_seed(0);
    let mut days: Vec<Day> = (0..RUNS).map(|_| play(population, &mut rng, copies, ahead, today)).collect();
    days.sort_unstable();
    days[RUNS / 2]
}

fn play(population: &Population, rng: &mut Rng, copies: &[State], ahead: usize, today: Day) -> Day {
    // Today's returns and collections are over by the time holds are placed.
    let back = |rng: &mut Rng, due: Day| {
        (0..1000)
            .map(|_| open_from(due + population.plan(rng).back))
            .find(|&day| day > today)
            .unwrap_or(open_from(today + 1))
    };
    let after_shelf = |rng: &mut Rng, since: Day| {
        let collected = std::iter::repeat_with(|| population.collects_after(rng).map(|days| open_from(since + days)));
        match collected.into_iter().find(|day| day.is_none_or(|day| day > today)).flatten() {
            Some(lent) => back(rng, open_from(lent + 21)),
            None => open_from(open_from(since + 7) + 1),
        }
    };
    let first_free = |state: &State| match *state {
        State::Shelf => open_from(today + 1),
        State::Out { due, .. } => back(rng, due),
        State::Kept { since, .. } => after_shelf(rng, since),
    };
    let mut free: Vec<Day> = copies.iter().map(first_free).collect();
    for _ in 0..ahead {
        free.sort_unstable();
        free[0] = after_shelf(rng, free[0]);
    }
    free.into_iter().min().unwrap_or(today)
}
