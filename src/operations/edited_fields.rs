//! Reading the fields of an edit: one that is absent stays as it is, and an empty one is cleared.

use std::{fmt::Display, str::FromStr};

use crate::error::{Result, refuse};
use crate::values::{Money, text};

pub const MAX_FIELD_CHARS: usize = 2000;
const MAX_COPIES: usize = 1000;

pub fn set<T: FromStr<Err: Display>>(field: &mut Option<T>, name: &str, given: Option<&String>) -> Result<()> {
    if let Some(given) = given {
        *field = optional(name, given)?;
    }
    Ok(())
}

pub fn set_list(field: &mut Vec<String>, name: &str, given: &[String]) -> Result<()> {
    if !given.is_empty() {
        *field = given.iter().filter_map(|one| optional(name, one).transpose()).collect::<Result<_>>()?;
    }
    Ok(())
}

pub fn required(name: &str, given: &str) -> Result<String> {
    match optional(name, given)? {
        Some(value) => Ok(value),
        None => refuse!(invalid, "missing_field", "The {name} can't be empty."),
    }
}

pub fn within(name: &str, given: &str, most_chars: usize) -> Result<()> {
    if given.chars().count() > most_chars {
        refuse!(invalid, "too_long", "The {name} can have at most {most_chars} characters.");
    }
    Ok(())
}

pub fn optional<T: FromStr<Err: Display>>(name: &str, given: &str) -> Result<Option<T>> {
    within(name, given, MAX_FIELD_CHARS)?;
    match text::cleaned(given).map(|given| given.parse()).transpose() {
        Ok(value) => Ok(value),
        Err(why) => refuse!(invalid, "invalid_field", "The {name} can't be read: {why}."),
    }
}

/// A whole number of days or things, as a setting.
pub fn bounded(name: &str, given: Option<i64>, range: std::ops::RangeInclusive<i64>) -> Result<Option<i64>> {
    if given.is_some_and(|number| !range.contains(&number)) {
        refuse!(invalid, "invalid_field", "The {name} must be from {} to {}.", range.start(), range.end());
    }
    Ok(given)
}

pub fn amount(name: &str, given: Option<Money>) -> Result<Option<Money>> {
    if given.is_some_and(|amount| !(Money::ZERO..=Money::MAX).contains(&amount)) {
        refuse!(invalid, "invalid_amount", "The {name} must be from {} to {}.", Money::ZERO, Money::MAX);
    }
    Ok(given)
}

/// The copies of one loan, return or renewal.
pub fn copies(typed: &[String]) -> Result<()> {
    if !(1..=MAX_COPIES).contains(&typed.len()) {
        refuse!(invalid, "invalid_copies", "Name from 1 to {MAX_COPIES} copies.");
    }
    Ok(())
}
