//! The only place that reads the wall clock.

use jiff::{Timestamp, tz::TimeZone};

use crate::values::Day;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Clock {
    #[default]
    Real,
    /// For trials: the day is fixed, while instants stay real.
    OnDay(Day),
}

#[derive(Debug, Clone, Copy)]
pub struct Now {
    pub instant: Timestamp,
    pub today: Day,
}

impl Clock {
    pub fn read(self, zone: &TimeZone) -> Now {
        let instant = Timestamp::now();
        let today = match self {
            Self::Real => zone.to_datetime(instant).date().into(),
            Self::OnDay(day) => day,
        };
        Now { instant, today }
    }
}
