//! Scores the forecast over a simulated year of a busy library: `cargo bench --bench forecast [-- SEED]`.
//!
//! Members act through the real operations. Each hold's forecast is compared with the day on which a copy was
//! really put aside for it, beside two common formulas and a forecast that knows the population's true habits.

mod oracle;
mod population;
mod town;

use bookdesk::lending::forecast::Expected;
use bookdesk::values::Day;

use self::population::POPULATIONS;

/// A hold, and what could be known as it was placed.
pub struct Placed {
    pub on: Day,
    pub expected: Option<Expected>,
    pub oracle: Day,
    pub earliest_due: Day,
    /// Its place in the queue, for each copy.
    pub turns: f64,
    pub ready_on: Option<Day>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let seed = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1);
    println!(
        "| Population | Holds | No forecast | Mean wait | Earliest due date | Evergreen | bookdesk | True habits | Ratio | 80% range covers |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for population in &POPULATIONS {
        let placed = town::simulate(population, seed).await;
        let unforecast = placed.iter().filter(|hold| hold.expected.is_none()).count();
        let scored: Vec<(&Placed, Expected, Day)> =
            placed.iter().filter_map(|hold| Some((hold, hold.expected?, hold.ready_on?))).collect();
        let mean =
            |of: &dyn Fn(&(&Placed, Expected, Day)) -> f64| scored.iter().map(of).sum::<f64>() / scored.len() as f64;
        let error = |guess: &dyn Fn(&Placed, Expected) -> Day| {
            mean(&|&(hold, expected, ready)| (guess(hold, expected) - ready).abs() as f64)
        };
        let by_due = error(&|hold, _| hold.earliest_due);
        let evergreen = |average: f64| error(&|hold, _| hold.on + (average * hold.turns).round() as i64);
        let evergreen = (1..=240).map(|quarters| evergreen(f64::from(quarters) / 4.0)).fold(f64::MAX, f64::min);
        let ours = error(&|_, expected| expected.likely);
        println!(
            "| {} | {} | {unforecast} | {:.0} | {by_due:.1} | {evergreen:.1} | {ours:.1} | {:.1} | {:.2} | {:.0}% |",
            population.name,
            placed.len(),
            mean(&|&(hold, _, ready)| (ready - hold.on) as f64),
            error(&|hold, _| hold.oracle),
            ours / by_due.min(evergreen),
            100.0
                * mean(&|&(_, expected, ready)| f64::from(u8::from(
                    (expected.earliest..=expected.latest).contains(&ready)
                ))),
        );
    }
}
