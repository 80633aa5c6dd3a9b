//! When the library is open. Knows nothing of loans.

mod hours;
pub mod named_days;

pub use hours::{OpeningHours, WEEKDAYS, parse_hours};

use crate::db::{Conn, select, table};
use crate::error::Result;
use crate::values::Day;

table! {
    Closure in "closures" {
        id: i64,
        first_day: Day,
        last_day: Day,
        reason: Option<String>,
    }
}

#[derive(Debug, Clone, Default)]
pub struct Calendar {
    /// One row for each weekday that is open. With none, hours are not recorded and every weekday counts as open.
    pub hours: Vec<OpeningHours>,
    pub closures: Vec<Closure>,
}

impl Calendar {
    pub async fn load(conn: &mut Conn) -> Result<Self> {
        let hours = select!(conn, "SELECT * FROM opening_hours ORDER BY weekday")?;
        let closures = select!(conn, "SELECT * FROM closures ORDER BY first_day")?;
        Ok(Self { hours, closures })
    }

    pub fn hours_on(&self, weekday: u8) -> Option<&str> {
        self.hours.iter().find(|row| row.weekday == weekday).map(|row| row.hours.as_str())
    }

    pub fn closure_on(&self, day: Day) -> Option<&Closure> {
        self.closures.iter().find(|closure| (closure.first_day..=closure.last_day).contains(&day))
    }

    pub fn is_open(&self, day: Day) -> bool {
        (self.hours.is_empty() || self.hours_on(day.weekday()).is_some()) && self.closure_on(day).is_none()
    }

    /// `day` itself if it is open, and otherwise the next day that is.
    pub fn open_from(&self, mut day: Day) -> Day {
        while !self.is_open(day) {
            day = self.closure_on(day).map_or(day, |closure| closure.last_day) + 1;
        }
        day.min(Day::LAST)
    }

    /// The open days after `first`, up to and including `last`.
    pub fn open_days_after(&self, first: Day, last: Day) -> i64 {
        (1..=last - first).filter(|&days| self.is_open(first + days)).count() as i64
    }
}
