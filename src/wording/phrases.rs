//! Small parts of sentences.

use crate::values::Day;

pub fn on_day(before: &str, day: Option<Day>) -> String {
    day.map(|day| format!("{before} {}", day.in_words())).unwrap_or_default()
}

pub fn bracketed(remark: Option<&str>) -> String {
    remark.map(|remark| format!(" ({remark})")).unwrap_or_default()
}

pub const NUMBERS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

pub fn number(count: usize) -> String {
    NUMBERS.get(count).map_or(count.to_string(), |&word| word.to_owned())
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", number(count), if count == 1 { one } else { many })
}

pub fn all_of(copies: usize) -> String {
    if copies == 2 { "both copies".to_owned() } else { format!("all {} copies", number(copies)) }
}

pub fn verb(count: usize) -> &'static str {
    if count == 1 { "is" } else { "are" }
}
