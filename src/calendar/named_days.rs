//! The days that some words name.

use jiff::civil::{Date, Weekday};

use super::{Calendar, WEEKDAYS};
use crate::values::{DateOrder, Day, WrittenDate, numbers, text};

enum Falls {
    On(u32, u32),
    /// The nth such weekday of a month, or with -1 the last.
    Nth(u32, i8, Weekday),
    FromEaster(i64),
}

/// The first that is mentioned decides, so "Christmas Eve" is not "Christmas". They are those of the USA, where they differ.
const HOLIDAYS: [(&str, Falls); 21] = [
    ("christmas eve|xmas eve", Falls::On(12, 24)),
    ("christmas|xmas", Falls::On(12, 25)),
    ("boxing day", Falls::On(12, 26)),
    ("new years eve|nye", Falls::On(12, 31)),
    ("new years|new year", Falls::On(1, 1)),
    ("valentines", Falls::On(2, 14)),
    ("st patricks", Falls::On(3, 17)),
    ("juneteenth", Falls::On(6, 19)),
    ("independence day|fourth of july", Falls::On(7, 4)),
    ("halloween", Falls::On(10, 31)),
    ("veterans|remembrance day", Falls::On(11, 11)),
    ("mlk|martin luther king", Falls::Nth(1, 3, Weekday::Monday)),
    ("presidents day", Falls::Nth(2, 3, Weekday::Monday)),
    ("memorial day", Falls::Nth(5, -1, Weekday::Monday)),
    ("labor day", Falls::Nth(9, 1, Weekday::Monday)),
    ("columbus|indigenous peoples", Falls::Nth(10, 2, Weekday::Monday)),
    ("thanksgiving", Falls::Nth(11, 4, Weekday::Thursday)),
    ("good friday", Falls::FromEaster(-2)),
    ("easter monday", Falls::FromEaster(1)),
    ("easter", Falls::FromEaster(0)),
    ("black friday", Falls::Nth(11, 4, Weekday::Thursday)),
];
/// But for "may".
const MONTHS: &str = "january|february|march|april|june|july|august|september|october|november|december|month";
const RELATIVE: [(&str, i64); 3] = [
    ("tomorrow|tomorrows|tmrw|tmr|tmw|tmrow|2moro|2morrow|tomorow|tommorow|tommorrow|tomoz|tomoro", 1),
    ("today|todays|2day|tonight|tonite|now|rn|this evening|this afternoon|this morning", 0),
    ("yesterday", -1),
];

/// `spoken_of` is what "the day after that" counts from. Where the words say more than is understood, they name no day.
pub fn within(typed: &str, today: Day, spoken_of: Option<Day>, calendar: &Calendar) -> Vec<Day> {
    let folded = &text::fold(typed);
    let has = |phrases: &str| text::mentions(folded, phrases);
    let weekdays: Vec<u8> = (1..=7).filter(|&weekday| names_weekday(folded, weekday)).collect();
    if let Some(day) = nth_weekday(folded, &weekdays, today) {
        return vec![day];
    }
    let mut days = dates(typed, folded, today);
    if has("between now and|between today and") {
        return Vec::new();
    } else if days.is_empty() {
        days = holidays(folded, today, calendar);
    }
    let step = i64::from(has("after|next day|following day|black friday")) - i64::from(has("before"));
    let relative = RELATIVE.iter().filter(|(phrases, _)| has(phrases)).map(|(_, ahead)| today + *ahead);
    let start = days.first().copied().or(relative.clone().next()).or(spoken_of);
    if has("day after|next day|following day|day before|black friday") {
        return Vec::from_iter(start.map(|day| day + step));
    } else if has("week after|week before|following week") && weekdays.is_empty() {
        return Vec::from_iter(start.map(|day| day + if step < 0 { -7 } else { 7 }));
    } else if let Some(&day) = days.first().filter(|_| step != 0 && !weekdays.is_empty()) {
        days = (1..=7).map(|away| day + step * away).filter(|other| weekdays.contains(&other.weekday())).collect();
    } else if days.is_empty() && !has(MONTHS) && !has("last|weeks ago") {
        let ahead = days_ahead(folded);
        days.extend(relative);
        for weekday in weekdays {
            let coming = today + i64::from((weekday + 7 - today.weekday()) % 7);
            // "Next Friday" is this week's to some people, and the following one to others.
            let is_next = has("next") && weekday >= today.weekday();
            days.extend((!is_next || (coming > today && !has("next week|after next"))).then_some(coming));
            days.extend((is_next && (coming == today || ahead.is_none())).then_some(coming + 7));
        }
        days.extend(ahead.filter(|_| days.is_empty()).map(|_| today));
        days.iter_mut().for_each(|day| *day = *day + ahead.unwrap_or(0));
    }
    days.sort();
    days.dedup();
    days
}

/// "The first Tuesday in November", "the last Saturday of the month".
fn nth_weekday(folded: &str, weekdays: &[u8], today: Day) -> Option<Day> {
    let (&[weekday], words) = (weekdays, Vec::from_iter(text::words(folded))) else { return None };
    let at =
        words.array_windows().position(|[_, day, link]| names_weekday(day, weekday) && text::listed("in of", link))?;
    let nth = ["last", "", "first|1st", "second|2nd", "third|3rd", "fourth|4th"]
        .iter()
        .position(|nth| text::mentions(words[at], nth))?;
    let named = words.get(at + 3).and_then(|month| WrittenDate::read(&format!("1 {month} 2000"))?.in_order(None));
    let this = today.civil().first_of_month();
    let months =
        this.series(jiff::Span::new().months(1)).skip(usize::from(text::mentions(folded, "next month"))).take(13);
    let is_meant =
        |first: &Date| named.map_or(text::mentions(folded, "month"), |named| named.civil().month() == first.month());
    let falls = |first: Date| {
        let weekday = Weekday::from_monday_one_offset(weekday.cast_signed()).ok()?;
        Falls::Nth(first.month().cast_unsigned().into(), nth as i8 - 1, weekday)
            .in_year(first.year().cast_unsigned().into())
    };
    months.filter(is_meant).filter_map(falls).find(|&day| day >= today)
}

fn names_weekday(folded: &str, weekday: u8) -> bool {
    let name = WEEKDAYS[usize::from(weekday) - 1].to_lowercase();
    let is_it = |word: &str| {
        let is_slip = word.len() > 5 && strsim::damerau_levenshtein(word, &name) == 1;
        let word = word.strip_suffix('s').unwrap_or(word);
        is_slip || (word.len() >= 3 && name.starts_with(word)) || (weekday >= 6 && word == "weekend")
    };
    text::words(folded).any(is_it)
}

/// Each on its next occurrence. "11/12" is both days.
fn dates(typed: &str, folded: &str, today: Day) -> Vec<Day> {
    let read = |written: &str| {
        let in_order = |order| {
            let of = |written: &str| WrittenDate::read(written)?.in_order(Some(order));
            let in_year =
                |ahead| of(&format!("{written} {}", today.civil().year() + ahead)).filter(|&day| day >= today);
            of(written).or_else(|| (0..2).find_map(in_year))
        };
        Vec::from_iter([DateOrder::MonthFirst, DateOrder::DayFirst].into_iter().filter_map(in_order))
    };
    let in_numbers =
        typed.split([' ', '?', ',']).filter(|piece| piece.contains('/') || piece.matches('-').count() == 2);
    let mut days: Vec<Day> = in_numbers.flat_map(|piece| read(piece.trim_end_matches('.'))).collect();
    let words: Vec<&str> = text::words(folded).filter(|word| !text::listed("the of", word)).collect();
    let is_year = |word: &&&str| word.len() == 4 && word.parse::<u16>().is_ok();
    for at in (1..words.len()).filter(|&at| words[at - 1..=at].iter().any(|word| word.parse::<u16>().is_err())) {
        let end = at + 1 + usize::from(words.get(at + 1).filter(is_year).is_some());
        days.extend(read(&words[at - 1..end].join(" ")).first());
    }
    let of_month =
        |word: &str| word.strip_suffix(['h', 't', 'd'])?.strip_suffix(['t', 's', 'n', 'r'])?.parse::<i8>().ok();
    let next_such = |number| (0..62).map(|ahead| today + ahead).find(|day| day.civil().day() == number);
    if days.is_empty() {
        days.extend(words.iter().filter_map(|word| of_month(word)).filter_map(next_such));
    }
    days
}

/// "Christmas Eve and New Year's Day" is two.
fn holidays(folded: &str, today: Day, calendar: &Calendar) -> Vec<Day> {
    folded
        .split(" and ")
        .flat_map(|part| part.split(" or "))
        .filter_map(|part| holiday(part, today, calendar))
        .collect()
}

/// One of `HOLIDAYS`, or else a closure by its reason.
fn holiday(folded: &str, today: Day, calendar: &Calendar) -> Option<Day> {
    let year = today.civil().year().cast_unsigned().into();
    let known = HOLIDAYS.iter().find(|(names, _)| text::mentions(folded, names));
    let by_reason = calendar.closures.iter().filter(|closure| closure.last_day >= today).find(|closure| {
        closure
            .reason
            .as_ref()
            .is_some_and(|reason| text::mentions(folded, text::fold(reason).trim_end_matches(" day")))
    });
    let next =
        known.and_then(|(_, falls)| (year..year + 2).filter_map(|year| falls.in_year(year)).find(|&day| day >= today));
    // The library's own word is better, as for Thanksgiving in Canada.
    let elsewhere = by_reason.filter(|closure| next.is_none_or(|day| (closure.first_day - day).abs() > 7));
    elsewhere.map(|closure| closure.first_day.max(today)).or(next)
}

/// "In three days", "a week from…", "a week on…".
fn days_ahead(folded: &str) -> Option<i64> {
    let words: Vec<&str> = [""].into_iter().chain(text::words(folded)).chain([""]).collect();
    words.array_windows().find_map(|&[before, count, unit, after]| {
        let count = count.parse().ok().or(numbers::value_of(count)).or((count == "a").then_some(1))?;
        let units = [("day days", 1), ("week weeks", 7), ("fortnight", 14)];
        let unit = units.into_iter().find(|(names, _)| text::listed(names, unit))?.1;
        let is_ahead = before == "in" || after == "from" || (unit > 1 && text::listed("on today tomorrow", after));
        (is_ahead && count < 100).then(|| count.cast_signed() * unit)
    })
}

impl Falls {
    fn in_year(&self, year: u32) -> Option<Day> {
        match *self {
            Self::On(month, day) => Day::new(year, month, day),
            Self::Nth(month, nth, weekday) => {
                let first = Day::new(year, month, 1)?;
                Some(first + i64::from(first.civil().nth_weekday_of_month(nth, weekday).ok()?.day() - 1))
            }
            // The Sunday after the church's full moon, by Gauss's rule.
            Self::FromEaster(offset) => {
                let (golden, century) = (year % 19, year / 100);
                let moon = (19 * golden + 15 + century - century / 4 - (8 * century + 13) / 25) % 30;
                let full =
                    Day::new(year, 3, 21)? + i64::from(moon - u32::from(moon == 29 || (moon == 28 && golden > 10)));
                Some(full + i64::from(7 - full.weekday() % 7) + offset)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_named_in_many_ways() {
        let monday = Day::constant(2026, 10, 12);
        for (typed, days) in [
            ("open tmrw?", "2026-10-13"),
            ("the day after tomorrow", "2026-10-14"),
            ("thurs", "2026-10-15"),
            ("wednsday", "2026-10-14"),
            ("next Monday", "2026-10-19"),
            ("next Friday", "2026-10-16 2026-10-23"),
            ("this weekend", "2026-10-17 2026-10-18"),
            ("on October 23rd at 5", "2026-10-23"),
            ("the 4th of July", "2027-07-04"),
            ("the 3rd", "2026-11-03"),
            ("11/26", "2026-11-26"),
            ("11/12", "2026-11-12 2026-12-11"),
            ("in three days", "2026-10-15"),
            ("the Saturday after Thanksgiving", "2026-11-28"),
            ("Good Friday", "2027-03-26"),
            ("Memorial Day", "2027-05-31"),
            ("a week from Wednesday", "2026-10-21"),
            ("two weeks from tomorrow", "2026-10-27"),
            ("the first Tuesday in November", "2026-11-03"),
            ("the last Saturday of the month", "2026-10-31"),
            ("the weekend before Christmas", "2026-12-19 2026-12-20"),
            ("New Year's Eve and New Year's Day", "2026-12-31 2027-01-01"),
            ("and the week after?", "2026-10-24"),
            ("Saturdays in December", ""),
            ("may I come at 5 this month", ""),
        ] {
            let named = within(typed, monday, Some(monday + 5), &Calendar::default());
            assert_eq!(named.iter().map(Day::to_string).collect::<Vec<_>>().join(" "), days, "{typed}");
        }
    }
}
