//! A civil date in the library's time zone.

use std::{fmt, ops, str::FromStr};

use jiff::{SignedDuration, civil};

use super::WrittenDate;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Day(civil::Date);

impl Day {
    pub const FIRST: Self = Self::constant(1900, 1, 1);
    pub const LAST: Self = Self::constant(2999, 12, 31);

    /// For dates written in the source; panics on one that does not exist.
    pub const fn constant(year: i16, month: i8, day: i8) -> Self {
        Self(civil::date(year, month, day))
    }

    /// Years outside 1900 to 2999 are typing slips in a library's records.
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        let year = (1900..3000).contains(&year).then_some(year as i16)?;
        civil::Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok().map(Self)
    }

    /// Monday is 1 and Sunday is 7.
    pub fn weekday(self) -> u8 {
        self.0.weekday().to_monday_one_offset() as u8
    }

    /// "Monday 19 October 2026".
    pub fn in_words(self) -> String {
        self.0.strftime("%A %-d %B %Y").to_string()
    }

    /// "19 October 2026".
    pub fn without_weekday(self) -> String {
        self.0.strftime("%-d %B %Y").to_string()
    }

    pub fn civil(self) -> civil::Date {
        self.0
    }
}

fn whole_days(days: i64) -> SignedDuration {
    SignedDuration::from_hours(days * 24)
}

fn days_in(duration: SignedDuration) -> i64 {
    duration.as_hours() / 24
}

impl From<civil::Date> for Day {
    fn from(date: civil::Date) -> Self {
        Self(date)
    }
}

impl ops::Add<i64> for Day {
    type Output = Self;

    fn add(self, days: i64) -> Self {
        Self(self.0.saturating_add(whole_days(days)))
    }
}

impl ops::Sub<i64> for Day {
    type Output = Self;

    fn sub(self, days: i64) -> Self {
        self + -days
    }
}

/// The number of days from `earlier` to this one.
impl ops::Sub for Day {
    type Output = i64;

    fn sub(self, earlier: Self) -> i64 {
        days_in(self.0.duration_since(earlier.0))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Takes any spelling that can mean only one day.
impl FromStr for Day {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match WrittenDate::read(text) {
            Some(WrittenDate::Either { day_first, month_first }) => Err(format!(
                "{text} could be {} or {}; write {day_first} or {month_first}",
                day_first.without_weekday(),
                month_first.without_weekday()
            )),
            Some(WrittenDate::Plain(day) | WrittenDate::Only(_, day)) => Ok(day),
            None => Err(format!("\"{text}\" is not a date; write one as 2026-10-19")),
        }
    }
}

super::stored_as_text!(Day);
super::described_as!(Day, {"type": "string", "format": "date"});
