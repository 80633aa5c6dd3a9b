//! A year of borrowing, and as much longer as it takes to serve the year's holds.

use std::collections::HashMap;

use bookdesk::access::Actor;
use bookdesk::clock::Clock;
use bookdesk::formats::Source;
use bookdesk::library::Library;
use bookdesk::operations::circulation::check_in::{CheckIn, check_in};
use bookdesk::operations::circulation::check_out::{CheckOut, check_out};
use bookdesk::operations::circulation::holds::{self, PlaceHold, WhichHold};
use bookdesk::operations::circulation::renew::{Renew, renew};
use bookdesk::values::Day;
use bookdesk::{exchange::import, operations::admin::calendar, operations::admin::daily, operations::admin::init};
use fastrand::Rng;

use super::population::{Plan, Population};
use super::{Placed, oracle};

const WORKS: usize = 150;
const MEMBERS: usize = 2000;
const FIRST_DAY: Day = Day::constant(2026, 1, 5);
/// Nobody joins a queue with more than this many holds for each copy.
const LONGEST_QUEUE: usize = 4;

#[derive(Clone, Copy)]
pub enum State {
    Shelf,
    Out { member: usize, due: Day, plan: Plan },
    Kept { member: usize, since: Day, collects_on: Option<Day> },
}

struct Work {
    copies: Vec<State>,
    /// How many members a day come for it.
    demand: f64,
    /// The waiting members, each with the place of their hold among those that are scored.
    queue: HashMap<usize, Option<usize>>,
}

struct Town<'a> {
    population: &'a Population,
    library: Library,
    staff: Actor,
    today: Day,
    rng: Rng,
    works: Vec<Work>,
    placed: Vec<Placed>,
}

/// The town's library is closed on Sundays.
pub fn open_from(day: Day) -> Day {
    day + i64::from(day.weekday() == 7)
}

pub async fn simulate(population: &Population, seed: u64) -> Vec<Placed> {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
    let work = |_| {
        let copies = [1, 1, 1, 2, 2, 3, 4, 6][rng.usize(..8)];
        // From half of what its copies can serve to half as much again.
        Work {
            copies: vec![State::Shelf; copies],
            demand: copies as f64 / 22.0 * (0.5 + rng.f64()),
            queue: HashMap::new(),
        }
    };
    let works: Vec<Work> = (0..WORKS).map(work).collect();
    let (library, staff) = (stocked(&folder.path().join("library.db"), &works).await, Actor::manager("simulation"));
    let mut town = Town { population, library, staff, today: FIRST_DAY, rng, works, placed: Vec::new() };
    while town.today - FIRST_DAY < 365 || town.placed.iter().any(|hold| hold.ready_on.is_none()) {
        town.pass_day().await;
        town.today = open_from(town.today + 1);
    }
    town.library.close().await;
    town.placed
}

async fn stocked(path: &std::path::Path, works: &[Work]) -> Library {
    init::init(path, init::Init::default(), async |_| Ok(())).await.unwrap();
    let (library, staff) = (Library::open(path, Clock::OnDay(FIRST_DAY)).await.unwrap(), Actor::manager("simulation"));
    let copies = works
        .iter()
        .enumerate()
        .flat_map(|(at, work)| (0..work.copies.len()).map(move |copy| format!("Book {at},{}\n", barcode(at, copy))));
    let members = (0..MEMBERS).map(|member| format!("M{member},Member {member}\n"));
    for file in [
        format!("title,barcode\n{}", copies.collect::<String>()),
        format!("card,name\n{}", members.collect::<String>()),
    ] {
        let source = || Source::from_reader("the town", file.as_bytes(), None);
        import::import(&library, &staff, source, Default::default(), &|_| ()).await.unwrap();
    }
    calendar::set_hours(&library, &staff, calendar::SetHours { hours: "mon-sat=9-17".into() }).await.unwrap();
    library
}

fn barcode(work: usize, copy: usize) -> String {
    format!("B{work}-{copy}")
}

impl Town<'_> {
    async fn pass_day(&mut self) {
        self.library = self.library.with_clock(Clock::OnDay(self.today));
        daily::daily(&self.library, &self.staff, Default::default(), None).await.unwrap();
        for work in 0..WORKS {
            for copy in 0..self.works[work].copies.len() {
                self.move_copy(work, copy).await;
            }
            if self.rng.f64() < self.works[work].demand * 7.0 / 6.0 {
                self.ask_for(work).await;
            }
        }
    }

    async fn move_copy(&mut self, work: usize, copy: usize) {
        match self.works[work].copies[copy] {
            State::Out { member, due, plan } if plan.tries_to_renew && self.today >= due => {
                let renewed =
                    renew(&self.library, &self.staff, Renew { copies: vec![barcode(work, copy)], ..Renew::default() })
                        .await;
                self.works[work].copies[copy] = match renewed {
                    Ok(receipt) => State::Out {
                        member,
                        due: receipt.loans[0].due.unwrap(),
                        plan: self.population.plan(&mut self.rng),
                    },
                    Err(_) => State::Out { member, due, plan: Plan { tries_to_renew: false, ..plan } },
                };
                Box::pin(self.move_copy(work, copy)).await;
            }
            State::Out { due, plan, .. } if !plan.tries_to_renew && self.today >= due + plan.back => {
                self.scan(work, copy).await
            }
            State::Kept { member, collects_on: Some(day), .. } if self.today >= day => {
                self.lend(work, copy, member).await
            }
            State::Kept { since, .. } if self.today > open_from(since + 7) => self.scan(work, copy).await,
            _ => {}
        }
    }

    async fn scan(&mut self, work: usize, copy: usize) {
        let taken =
            check_in(&self.library, &self.staff, CheckIn { copies: vec![barcode(work, copy)], ..CheckIn::default() })
                .await
                .unwrap();
        self.works[work].copies[copy] = match &taken.returns[0].hold_for {
            None => State::Shelf,
            Some(card) => {
                let member = card.as_str()[1..].parse().unwrap();
                if let Some(at) = self.works[work].queue.remove(&member).flatten() {
                    self.placed[at].ready_on = Some(self.today);
                }
                let collects_on =
                    self.population.collects_after(&mut self.rng).map(|days| open_from(self.today + days));
                State::Kept { member, since: self.today, collects_on }
            }
        };
    }

    async fn lend(&mut self, work: usize, copy: usize, member: usize) {
        let request = CheckOut { card: format!("M{member}"), copies: vec![barcode(work, copy)], ..CheckOut::default() };
        let due = check_out(&self.library, &self.staff, request).await.unwrap().loans[0].due.unwrap();
        self.works[work].copies[copy] = State::Out { member, due, plan: self.population.plan(&mut self.rng) };
    }

    async fn ask_for(&mut self, work: usize) {
        let (member, Work { copies, queue, .. }) = (self.rng.usize(..MEMBERS), &self.works[work]);
        let has_it = |state: &State| matches!(*state, State::Out { member: other, .. } | State::Kept { member: other, .. } if other == member);
        if copies.iter().any(has_it) || queue.contains_key(&member) || queue.len() >= LONGEST_QUEUE * copies.len() {
            return;
        }
        if let Some(copy) = copies.iter().position(|state| matches!(state, State::Shelf)) {
            return self.lend(work, copy, member).await;
        }
        let which = WhichHold { card: format!("M{member}"), book: barcode(work, 0) };
        let hold = holds::place(&self.library, &self.staff, PlaceHold { which, ..PlaceHold::default() }).await.unwrap();
        let is_scored = self.today - FIRST_DAY < 365;
        if is_scored {
            // A copy on the hold shelf is given the due date that it would have if it were collected today.
            let due =
                |state: &State| if let State::Out { due, .. } = *state { due.max(self.today) } else { self.today + 21 };
            self.placed.push(Placed {
                on: self.today,
                expected: hold.expected,
                oracle: oracle::expect(self.population, copies, queue.len(), self.today),
                earliest_due: copies.iter().map(due).min().unwrap(),
                turns: (queue.len() + 1) as f64 / copies.len() as f64,
                ready_on: None,
            });
        }
        self.works[work].queue.insert(member, is_scored.then(|| self.placed.len() - 1));
    }
}
