//! Dates as people and spreadsheets write them. The order of day and month is never guessed.

use super::{Day, text, word_enum};

word_enum! {
    DateOrder {
        DayFirst = "day_first",
        MonthFirst = "month_first",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WrittenDate {
    /// The spelling itself says which part is which.
    Plain(Day),
    /// All numbers, and a real date in one order only.
    Only(DateOrder, Day),
    Either {
        day_first: Day,
        month_first: Day,
    },
}

/// Folded month names in English, Spanish, Portuguese, French, German and Italian.
const MONTHS: [&str; 12] = [
    "january enero janeiro janvier januar gennaio",
    "february febrero fevereiro fevrier februar febbraio",
    "march marzo marco mars marz mrz",
    "april abril avril aprile",
    "may mayo maio mai maggio",
    "june junio junho juin juni giugno",
    "july julio julho juillet juli luglio",
    "august agosto aout",
    "september septiembre setembro septembre settembre",
    "october octubre outubro octobre oktober ottobre",
    "november noviembre novembro novembre",
    "december diciembre dezembro decembre dezember dicembre",
];
const FILLERS: &str = "st nd rd th er of de the monday tuesday wednesday thursday friday saturday sunday \
                       mon tue tues wed thu thur thurs fri sat sun";

impl WrittenDate {
    pub fn read(written: &str) -> Option<Self> {
        if let Some(day) = iso(written) {
            return Some(Self::Plain(day));
        }
        let mut numbers = Vec::new();
        let mut month = None;
        for part in parts(without_time(written)) {
            match part.parse::<u32>() {
                Ok(number) => numbers.push((number, part.len())),
                Err(_) if FILLERS.split(' ').any(|filler| filler == part) => {}
                Err(_) if month.is_none() => month = Some(month_named(&part)?),
                Err(_) => return None,
            }
        }
        let plain = match (month, numbers.as_slice()) {
            (Some(month), &[(year, 4), (day, _)]) => Day::new(year, month, day),
            (Some(month), &[(day, _), year]) => Day::new(full_year(year)?, month, day),
            (None, &[(year, 4), (month, _), (day, _)]) => Day::new(year, month, day),
            (None, &[(packed, 8)]) => Day::new(packed / 10_000, packed / 100 % 100, packed % 100),
            (None, &[(first, _), (second, _), year]) => return by_order(first, second, full_year(year)?),
            _ => None,
        };
        plain.map(Self::Plain)
    }

    /// As `read`, and also the day numbers that spreadsheets keep dates as.
    pub fn read_cell(cell: &str) -> Option<Self> {
        const SPREADSHEET_DAY_ZERO: Day = Day::constant(1899, 12, 30);
        match cell.replace(',', ".").parse::<f64>() {
            Ok(serial) if (20_000.0..80_000.0).contains(&serial) => {
                Some(Self::Plain(SPREADSHEET_DAY_ZERO + serial as i64))
            }
            _ => Self::read(cell),
        }
    }

    /// The day, unless the spelling needs an order and `order` is missing or does not fit it.
    pub fn in_order(self, order: Option<DateOrder>) -> Option<Day> {
        match (self, order) {
            (Self::Plain(day) | Self::Only(_, day), None) | (Self::Plain(day), _) => Some(day),
            (Self::Only(only, day), Some(order)) => (only == order).then_some(day),
            (Self::Either { day_first, .. }, Some(DateOrder::DayFirst)) => Some(day_first),
            (Self::Either { month_first, .. }, Some(DateOrder::MonthFirst)) => Some(month_first),
            (Self::Either { .. }, None) => None,
        }
    }
}

/// The database's own spelling, which is read far more often than any other.
fn iso(written: &str) -> Option<Day> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = written.as_bytes() else { return None };
    Day::new(written[..4].parse().ok()?, written[5..7].parse().ok()?, written[8..].parse().ok()?)
}

fn without_time(written: &str) -> &str {
    let Some((before, _)) = written.split_once(':') else { return written };
    let before = before.trim_end_matches(|c: char| c.is_ascii_digit());
    match before.strip_suffix('T') {
        Some(date) if date.ends_with(|c: char| c.is_ascii_digit()) => date,
        _ => before,
    }
}

/// Runs of digits and runs of letters.
fn parts(written: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for word in text::fold(written).split(' ') {
        let letters: Vec<char> = word.chars().collect();
        parts.extend(letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter));
    }
    parts
}

fn month_named(word: &str) -> Option<u32> {
    let mut fitting = (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(word)));
    let (month, _) = fitting.next()?;
    (word.len() >= 3 && fitting.next().is_none()).then_some(month)
}

fn full_year((year, digits): (u32, usize)) -> Option<u32> {
    match digits {
        2 if year < 70 => Some(2000 + year),
        2 => Some(1900 + year),
        4 => Some(year),
        _ => None,
    }
}

fn by_order(first: u32, second: u32, year: u32) -> Option<WrittenDate> {
    Some(match (Day::new(year, second, first), Day::new(year, first, second)) {
        (Some(day), Some(_)) if first == second => WrittenDate::Plain(day),
        (Some(day_first), Some(month_first)) => WrittenDate::Either { day_first, month_first },
        (Some(day), None) => WrittenDate::Only(DateOrder::DayFirst, day),
        (None, Some(day)) => WrittenDate::Only(DateOrder::MonthFirst, day),
        (None, None) => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unambiguous_spelling_gives_the_same_day() {
        let spellings = "2026-10-19|2026/10/19|20261019|19/10/2026|10/19/26|19.10.2026|19 Oct 2026|19-OCT-26|\
            October 19th, 2026|Monday 19 October 2026|19 de octubre de 2026|19. Okt. 2026|[2026-10-19]|\
            2026-10-19T23:59:00+02:00|10-19-2026 9:44|46314|46314.5";
        for written in spellings.split('|') {
            let day = WrittenDate::read_cell(written).and_then(|date| date.in_order(None));
            assert_eq!(day, Some(Day::constant(2026, 10, 19)), "{written}");
        }
    }

    #[test]
    fn day_and_month_are_never_guessed() {
        let date = WrittenDate::read("03/04/2027").unwrap();
        assert_eq!(date.in_order(None), None);
        assert_eq!(date.in_order(Some(DateOrder::DayFirst)), Some(Day::constant(2027, 4, 3)));
        assert_eq!(date.in_order(Some(DateOrder::MonthFirst)), Some(Day::constant(2027, 3, 4)));
    }

    #[test]
    fn what_is_not_a_day_is_not_read_as_one() {
        for written in ["", "soon", "2026", "2026-02-30", "0000-00-00", "31/31/2026", "Oct 2026", "3 jui 2026", "é-é"]
        {
            assert_eq!(WrittenDate::read_cell(written), None, "{written}");
        }
    }
}
