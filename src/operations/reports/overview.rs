//! How the library stands today, in a few counts.

use schemars::JsonSchema;
use serde::Serialize;

use crate::access::{Action, Actor};
use crate::db::select;
use crate::error::Result;
use crate::library::Library;
use crate::values::{Day, WorkId};

const WEEKS: i64 = 12;
const QUEUES: i64 = 8;
/// The most days late of each band but the last.
const LATENESS: [(&str, i64); 3] = [("Up to a week", 7), ("Up to a month", 30), ("Up to three months", 91)];

#[derive(Debug, Serialize, JsonSchema)]
pub struct Overview {
    pub on_loan: i64,
    pub holds_waiting: i64,
    pub holds_ready: i64,
    /// Oldest first. The last is the week so far.
    pub loans_per_week: Vec<Week>,
    pub overdue: Vec<Lateness>,
    pub longest_queues: Vec<Queue>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Week {
    pub monday: Day,
    pub loans: i64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Lateness {
    pub how_late: &'static str,
    pub loans: i64,
}

#[derive(Debug, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Queue {
    pub id: WorkId,
    pub title: String,
    pub holds: i64,
}

/// Each work's holds, less those that have lapsed, which stay in the table until `daily` has run.
macro_rules! live_holds {
    () => {
        "WITH live AS (SELECT work_id, sum(state = 'waiting') AS waiting, sum(state = 'ready') AS ready \
            FROM holds INDEXED BY one_active_hold_per_member WHERE ended_on IS NULL \
            AND coalesce(iif(state = 'ready', pickup_by, not_needed_after) >= ?, true) GROUP BY work_id) "
    };
}

pub async fn overview(library: &Library, actor: &Actor) -> Result<Overview> {
    actor.require(Action::ReadReports)?;
    let mut conn = library.read().await?;
    let today = library.now().today;
    let first = today - (i64::from(today.weekday()) - 1) - (WEEKS - 1) * 7;
    let lent: Vec<(Day, i64)> = select!(conn, "SELECT day, loans FROM day_tallies WHERE day >= ?", first)?;
    let week = |monday: Day| Week {
        monday,
        loans: lent.iter().filter(|(day, _)| (0..7).contains(&(*day - monday))).map(|(_, loans)| loans).sum(),
    };

    let sql = "SELECT due_on, count(*) FROM loans INDEXED BY open_loans_by_due WHERE ended_on IS NULL GROUP BY due_on";
    let due: Vec<(Option<Day>, i64)> = select!(conn, sql)?;
    let mut least = 1;
    let overdue = LATENESS.into_iter().chain([("Longer", i64::MAX - 1)]).map(|(how_late, most)| {
        let band = std::mem::replace(&mut least, most + 1)..=most;
        let within = due.iter().filter(|(due, _)| due.is_some_and(|due| band.contains(&(today - due))));
        Lateness { how_late, loans: within.map(|(_, loans)| loans).sum() }
    });

    let sql = concat!(live_holds!(), "SELECT coalesce(sum(waiting), 0), coalesce(sum(ready), 0) FROM live");
    let (holds_waiting, holds_ready) = sqlx::query_as(sql).bind(today).fetch_one(&mut *conn).await?;
    let sql = concat!(
        live_holds!(),
        "SELECT work_id AS id, waiting AS holds, (SELECT title FROM titles WHERE work_id = top.work_id) AS title \
         FROM (SELECT * FROM live WHERE waiting > 0 ORDER BY waiting DESC, work_id LIMIT ?) AS top"
    );
    Ok(Overview {
        on_loan: due.iter().map(|(_, loans)| loans).sum(),
        holds_waiting,
        holds_ready,
        loans_per_week: (0..WEEKS).map(|weeks| week(first + weeks * 7)).collect(),
        overdue: overdue.collect(),
        longest_queues: select!(conn, sql, today, QUEUES)?,
    })
}
