//! Weekly opening hours, and how staff write them.

use crate::db::table;
use crate::values::text;

pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

table! {
    OpeningHours in "opening_hours" {
        id: i64,
        /// Monday is 1.
        weekday: u8,
        /// "09:00-13:00, 14:00-17:30".
        hours: String,
    }
}

/// Reads "mon-fri=9-17 sat=10:00-13:00,14:00-16:00 sun=closed" as each named weekday and its hours, if it has any.
pub fn parse_hours(written: &str) -> Result<Vec<(u8, Option<String>)>, String> {
    let written = written.to_lowercase().replace('–', "-");
    let mut week = Vec::new();
    let mut days = Vec::new();
    let mut spans = Vec::new();
    let mut closed = false;
    let parts = written.split([' ', '=', ',', ';']).filter(|part| !part.is_empty());
    for part in parts.map(Some).chain([None]) {
        let named = part.and_then(weekdays);
        if (named.is_some() || part.is_none()) && (closed || !spans.is_empty()) {
            let hours = describe(std::mem::take(&mut spans))?.filter(|_| !closed);
            week.extend(days.drain(..).map(|day| (day, hours.clone())));
            closed = false;
        }
        match (part, named) {
            (_, Some(named)) => days.extend(named),
            (Some(part), _) if days.is_empty() => return Err(format!("\"{part}\" is not a weekday")),
            (Some("closed"), _) => closed = true,
            (Some(part), _) => spans.push(span(part).ok_or(format!("\"{part}\" is not a span such as 9:00-17:30"))?),
            (None, _) => {}
        }
    }
    match days.first() {
        Some(&day) => Err(format!("{} has no hours", WEEKDAYS[usize::from(day) - 1])),
        None => Ok(week),
    }
}

fn weekdays(written: &str) -> Option<Vec<u8>> {
    let number = |name: &str| {
        let name = text::fold(name);
        (1..).zip(WEEKDAYS).find(|(_, day)| name.len() >= 2 && day.to_lowercase().starts_with(&name)).map(|(n, _)| n)
    };
    let (first, last) = written.split_once('-').unwrap_or((written, written));
    let (first, last): (u8, u8) = (number(first)?, number(last)?);
    Some((0..=(last + 7 - first) % 7).map(|step| (first - 1 + step) % 7 + 1).collect())
}

/// Opening and closing, in minutes after midnight.
fn span(written: &str) -> Option<(u32, u32)> {
    let (opens, closes) = written.split_once('-')?;
    Some((minutes(opens)?, minutes(closes)?)).filter(|(opens, closes)| opens < closes)
}

fn minutes(written: &str) -> Option<u32> {
    let clock = written.trim_end_matches("am").trim_end_matches("pm");
    let (hour, minute) = clock.split_once([':', '.']).unwrap_or((clock, "0"));
    let (hour, minute) = (u32::from(hour.parse::<u8>().ok()?), u32::from(minute.parse::<u8>().ok()?));
    let hour = match &written[clock.len()..] {
        "pm" => hour % 12 + 12,
        "am" => hour % 12,
        _ => hour,
    };
    Some(hour * 60 + minute).filter(|&total| minute < 60 && total <= 24 * 60)
}

fn describe(mut spans: Vec<(u32, u32)>) -> Result<Option<String>, String> {
    spans.sort_unstable();
    if spans.array_windows().any(|[(_, closes), (opens, _)]| closes > opens) {
        return Err("two spans of one day overlap".into());
    }
    let clock = |minutes: u32| format!("{:02}:{:02}", minutes / 60, minutes % 60);
    let spans: Vec<String> =
        spans.iter().map(|&(opens, closes)| format!("{}-{}", clock(opens), clock(closes))).collect();
    Ok(text::cleaned(&spans.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_are_read_as_staff_write_them() {
        let week = parse_hours("Mon-Tue=9-17:30 thursday, sat 2pm-4pm,10am-12pm; sun closed").unwrap();
        let (long, split) = (Some("09:00-17:30".to_owned()), Some("10:00-12:00, 14:00-16:00".to_owned()));
        assert_eq!(week, [(1, long.clone()), (2, long), (4, split.clone()), (6, split), (7, None)]);
    }

    #[test]
    fn hours_that_make_no_sense_are_refused() {
        for written in ["9-17", "mon", "mon=9-5", "mon=9-25", "mon=9-13,12-17", "funday=9-17"] {
            assert!(parse_hours(written).is_err(), "{written}");
        }
    }
}
