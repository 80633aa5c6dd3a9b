//! Reads a model's sentence as names, dates, times, numbers and the table's phrases.

use super::phrases::{Meaning, PHRASES};
use crate::calendar::WEEKDAYS;
use crate::values::{Day, WrittenDate, text};
use crate::wording::phrases::NUMBERS;

#[derive(Debug, Clone, PartialEq)]
pub enum Token {
    Says(Meaning),
    /// A name, and the books that it is true of.
    Name(NameKind, Vec<usize>),
    Date(Day),
    /// The first and last day of "late November" and the like.
    Period(Day, Day),
    /// A weekday with no date beside it, from Monday as 1.
    Weekday(u8),
    /// Minutes after midnight, and whether it might be twelve hours later.
    Time(u32, bool),
    Number(usize),
    /// A number of days, given in days or weeks.
    Span(i64),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NameKind {
    Title,
    /// Or the medium, which is as much part of a book's label.
    Author,
    Shelf,
}

/// A name that the facts contain.
pub struct Name {
    pub kind: NameKind,
    /// Folded, without spaces.
    pub key: String,
    pub book: usize,
}

/// A word, a number, or a mark that ends a clause.
#[derive(Debug, Clone)]
pub struct Atom {
    pub raw: String,
    pub folded: String,
}

/// Longer ones first, since they contain the shorter. "First" and "second" alone are rarely dates.
const SPELT_ORDINALS: [(&str, &str); 12] = [
    ("twenty-first", "21st"),
    ("twenty-second", "22nd"),
    ("twenty-third", "23rd"),
    ("twelfth", "12th"),
    ("thirteenth", "13th"),
    ("fourteenth", "14th"),
    ("fifteenth", "15th"),
    ("sixteenth", "16th"),
    ("seventeenth", "17th"),
    ("eighteenth", "18th"),
    ("nineteenth", "19th"),
    ("twentieth", "20th"),
];

pub fn atoms(text: &str) -> Vec<Atom> {
    let text = text.replace("a.m.", "am").replace("p.m.", "pm").replace("o'clock", "oclock");
    let chars: Vec<char> =
        SPELT_ORDINALS.iter().fold(text, |text, (word, figure)| text.replace(word, figure)).chars().collect();
    let (mut atoms, mut at) = (Vec::new(), 0);
    while at < chars.len() {
        let numeric = chars[at].is_ascii_digit();
        let goes_on = |at: usize| {
            let next = chars.get(at + 1).copied().unwrap_or(' ');
            chars[at].is_alphanumeric()
                || ("'’".contains(chars[at]) && next.is_alphabetic())
                || (numeric && ":./".contains(chars[at]) && next.is_ascii_digit())
        };
        let is_iso = chars
            .get(at..at + 10)
            .is_some_and(|date| date[4] == '-' && date[7] == '-' && date[..4].iter().all(char::is_ascii_digit));
        let length = if is_iso {
            10
        } else if chars[at].is_alphanumeric() {
            (at..chars.len()).take_while(|&at| goes_on(at)).count()
        } else {
            1
        };
        let raw = String::from_iter(&chars[at..at + length]);
        let is_letter = |at: usize| chars.get(at).is_some_and(|c| c.is_alphabetic());
        let is_hyphen = raw == "-"
            && is_letter(at.wrapping_sub(1))
            && is_letter(at + 1)
            && atoms.last().is_some_and(|last| !is_bound(last));
        // Spaces, hyphens, quotation marks and Markdown say nothing.
        if !is_hyphen && !raw.chars().all(|c| (c.is_whitespace() && c != '\n') || "\"'“”‘’*_`#>".contains(c)) {
            atoms.push(Atom { folded: text::fold(&raw), raw });
        }
        at += length;
    }
    atoms
}

/// The tokens of each sentence, or the first word that can't be accounted for.
pub fn sentences(atoms: &[Atom], names: &[Name], today: Day) -> Result<Vec<Vec<Token>>, String> {
    let (mut sentences, mut at) = (vec![Vec::new()], 0);
    while at < atoms.len() {
        let rest = &atoms[at..];
        let readings = [
            name(rest, names),
            date(rest, today)?,
            period(rest, today),
            time(rest),
            span(rest),
            number(rest),
            phrase(rest),
        ];
        let (tokens, length) =
            match (readings.into_iter().flatten().rev().max_by_key(|(_, length)| *length), rest[0].raw.as_str()) {
                (Some(reading), _) => reading,
                (None, "." | "!" | "?" | "\n") => {
                    sentences.push(Vec::new());
                    (Vec::new(), 1)
                }
                (None, "-" | "–") if at > 0 && is_bound(&atoms[at - 1]) && rest.get(1).is_some_and(is_bound) => {
                    (vec![Token::Says(Meaning::Until)], 1)
                }
                (None, "," | ";" | ":" | "(" | ")" | "-" | "–" | "—" | "•" | "|") => {
                    (vec![Token::Says(Meaning::Break)], 1)
                }
                (None, mark) if mark.chars().all(|c| c >= '\u{1f300}' || c == '\u{fe0f}') => (Vec::new(), 1),
                (None, word) => return Err(format!("it says \"{word}\", which no fact accounts for")),
            };
        sentences.last_mut().into_iter().for_each(|sentence| sentence.extend(tokens.iter().cloned()));
        at += length;
    }
    sentences.iter().try_for_each(|sentence| days_agree(sentence, today))?;
    Ok(sentences)
}

/// In "tomorrow, Wednesday", both must be one day.
fn days_agree(sentence: &[Token], today: Day) -> Result<(), String> {
    let is_filler = |token: &&Token| matches!(token, Token::Says(Meaning::Neutral | Meaning::Break | Meaning::Verb));
    let tokens: Vec<&Token> = sentence.iter().filter(|token| !is_filler(token)).collect();
    let differ = |relative: &Token, named: &Token| {
        let ahead = [Meaning::Today, Meaning::Tomorrow].iter().position(|&day| *relative == Token::Says(day));
        match (ahead.map(|ahead| today + ahead as i64), named) {
            (Some(day), Token::Weekday(weekday)) => day.weekday() != *weekday,
            (Some(day), Token::Date(date)) => day != *date,
            _ => false,
        }
    };
    match tokens.windows(2).any(|pair| differ(pair[0], pair[1]) || differ(pair[1], pair[0])) {
        true => Err("it is wrong about which day today or tomorrow is".to_owned()),
        false => Ok(()),
    }
}

/// The minutes after midnight that a text begins with, if it leaves no doubt of the half of the day.
pub fn leading_time(text: &str) -> Option<u32> {
    match time(Some(&atoms(&text.replace("noon", "12pm"))).filter(|atoms| !atoms.is_empty())?)?.0[..] {
        [Token::Time(minutes, false)] => Some(minutes),
        _ => None,
    }
}

/// The first time of day, or date other than today's.
pub fn first_appointment(atoms: &[Atom], today: Day) -> Option<&[Atom]> {
    (0..atoms.len()).find_map(|at| {
        let other_day = bare_date(&atoms[at..], today).filter(|&(day, _)| day != today);
        let length = other_day.map(|(_, length)| length).or(time(&atoms[at..]).map(|(_, length)| length))?;
        Some(&atoms[at..at + length])
    })
}

/// How many atoms the longest of the phrases takes at the start of `atoms`.
pub fn starts_with(atoms: &[Atom], phrases: &str) -> Option<usize> {
    let length = |phrase: &str| {
        let count = text::words(phrase).count();
        text::words(phrase).eq(atoms.iter().take(count).map(|atom| atom.folded.as_str())).then_some(count)
    };
    phrases.split('|').filter_map(length).max()
}

type Reading = Option<(Vec<Token>, usize)>;

/// One end of a range of times or days.
fn is_bound(atom: &Atom) -> bool {
    atom.raw.starts_with(|c: char| c.is_ascii_digit())
        || matches!(atom.folded.as_str(), "am" | "pm")
        || weekday(atom).is_some()
}

fn phrase(atoms: &[Atom]) -> Reading {
    let fitting = PHRASES.iter().filter_map(|(meanings, phrases)| Some((meanings, starts_with(atoms, phrases)?)));
    let (meanings, length) = fitting.max_by_key(|&(_, length)| length)?;
    let ends_clause = atoms.get(length).is_none_or(|next| next.folded.is_empty());
    let meanings: &[Meaning] = match (atoms[length - 1].folded.as_str(), *meanings) {
        ("no", _) if ends_clause => &[Meaning::No],
        ("in", [Meaning::Neutral])
            if length == 1
                && (ends_clause || starts_with(&atoms[1..], "today|now|right now|at the moment|and|but").is_some()) =>
        {
            &[Meaning::In]
        }
        // "is in" says where only at the end of a clause; otherwise what follows does.
        ("in", [Meaning::In]) if !ends_clause => return Some((vec![Token::Says(Meaning::Verb)], 1)),
        ("and", _) if atoms.get(1).is_some_and(|next| next.raw.contains(':')) => &[Meaning::Until],
        ("to", _) if length == 1 && atoms.get(1).is_some_and(is_bound) => &[Meaning::Until],
        (_, meanings) => meanings,
    };
    Some((meanings.iter().map(|&meaning| Token::Says(meaning)).collect(), length))
}

fn name(atoms: &[Atom], names: &[Name]) -> Reading {
    let length = |name: &Name| {
        let mut rest = name.key.as_str();
        for (count, atom) in (1..).zip(atoms) {
            let word = atom.folded.replace(' ', "");
            // An author's name may be followed by "'s".
            rest = rest
                .strip_prefix(&word)
                .or_else(|| (word.strip_suffix('s') == Some(rest) && atom.raw.contains(['\'', '’'])).then_some(""))?;
            if rest.is_empty() {
                return Some(count);
            }
        }
        None
    };
    // A title that is also one of the table's words, such as "Out", is only the title when it has a capital.
    let is_plain_word = |count: usize| {
        !atoms[0].raw.starts_with(char::is_uppercase) && phrase(atoms).is_some_and(|(_, length)| length >= count)
    };
    let fitting: Vec<(&Name, usize)> =
        names.iter().filter(|_| !atoms[0].folded.is_empty()).filter_map(|name| Some((name, length(name)?))).collect();
    let &(longest, count) =
        fitting.iter().rev().max_by_key(|(_, count)| *count).filter(|(_, count)| !is_plain_word(*count))?;
    let books =
        fitting.iter().filter(|(name, other)| *other == count && name.kind == longest.kind).map(|(name, _)| name.book);
    Some((vec![Token::Name(longest.kind, books.collect())], count))
}

pub fn weekday(atom: &Atom) -> Option<u8> {
    let word = atom.folded.strip_suffix("days").map_or(atom.folded.clone(), |stem| format!("{stem}day"));
    (1..)
        .zip(WEEKDAYS)
        .find(|(_, name)| word.len() >= 3 && name.to_lowercase().starts_with(&word))
        .map(|(number, _)| number)
}

/// A weekday that does not fit the date beside it is an error.
fn date(atoms: &[Atom], today: Day) -> Result<Reading, String> {
    let said_weekday = weekday(&atoms[0]);
    let skipped = said_weekday.map_or(0, |_| {
        1 + atoms[1..].iter().take(2).take_while(|atom| matches!(atom.raw.as_str(), "," | "the" | "." | "(")).count()
    });
    let Some((day, length)) = bare_date(&atoms[skipped..], today) else {
        return Ok(said_weekday.map(|number| (vec![Token::Weekday(number)], 1)));
    };
    match said_weekday {
        Some(number) if number != day.weekday() => {
            Err(format!("{} is not a {}", day.without_weekday(), WEEKDAYS[usize::from(number) - 1]))
        }
        _ => Ok(Some((vec![Token::Date(day)], skipped + length))),
    }
}

fn bare_date(atoms: &[Atom], today: Day) -> Option<(Day, usize)> {
    let written = |count: usize| {
        let atoms = atoms.get(..count).filter(|atoms| {
            [&atoms[0], &atoms[count - 1]]
                .iter()
                .all(|atom| !atom.folded.is_empty() && !text::listed("the of", &atom.folded))
        })?;
        let plain = atoms
            .iter()
            .all(|atom| (!atom.folded.is_empty() || atom.raw == "," || atom.raw == ".") && weekday(atom).is_none());
        plain.then(|| atoms.iter().map(|atom| atom.raw.as_str()).collect::<Vec<_>>().join(" "))
    };
    let read = |text: &str| WrittenDate::read(text)?.in_order(None);
    let has_year = |text: &String| text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4);
    let with_year = (1..=5).rev().find_map(|count| Some((read(&written(count).filter(has_year)?)?, count)));
    let nearest = |text: String| {
        let years = (-1..=1).filter_map(|ahead| read(&format!("{text} {}", today.civil().year() + ahead)));
        years.min_by_key(|&day| (day - today).abs())
    };
    let has_month =
        |text: &String| text.split(' ').any(|word| word.len() >= 3 && word.chars().all(char::is_alphabetic));
    let without_year = || (2..=3).rev().find_map(|count| Some((nearest(written(count).filter(has_month)?)?, count)));
    let ordinal = || {
        let number = atoms
            .first()?
            .folded
            .strip_suffix(['t', 'd', 'h'])?
            .strip_suffix(['s', 'n', 'r', 't'])?
            .parse::<i8>()
            .ok()?;
        Some(((0..62).map(|ahead| today + ahead).find(|day| day.civil().day() == number)?, 1))
    };
    with_year.or_else(without_year).or_else(ordinal)
}

fn period(atoms: &[Atom], today: Day) -> Reading {
    const PARTS: [(&str, i64, i64); 3] =
        [("early|start of|beginning of", 0, 9), ("mid|middle of", 9, 19), ("late|end of", 19, 30)];
    if let Some(length) = starts_with(atoms, "day after tomorrow") {
        return Some((vec![Token::Date(today + 2)], length));
    }
    let (length, from, to) =
        PARTS.iter().find_map(|&(words, from, to)| Some((starts_with(atoms, words)?, from, to)))?;
    let length = length + usize::from(atoms.get(length)?.raw == "-");
    let month =
        &atoms.get(length).filter(|month| month.raw.len() >= 3 && month.raw.chars().all(char::is_alphabetic))?.raw;
    let first_in = |year: i16| WrittenDate::read(&format!("1 {month} {year}"))?.in_order(None);
    let first = (0..2).filter_map(|ahead| first_in(today.civil().year() + ahead)).find(|&first| first + to >= today)?;
    Some((vec![Token::Period(first + from, first + to)], length + 1))
}

fn time(atoms: &[Atom]) -> Reading {
    if let Some(hour) = starts_with(atoms, "half past").and_then(|length| count_in(atoms.get(length)?)) {
        return Some((vec![Token::Time(hour.min(99) as u32 * 60 + 30, true)], 3));
    }
    let own = count_in(&atoms[0]).map_or(atoms[0].raw.to_lowercase(), |number| number.to_string());
    let clock = own.trim_end_matches("am").trim_end_matches("pm");
    let next = atoms
        .get(1)
        .map(|atom| atom.folded.as_str())
        .filter(|word| clock == own && matches!(*word, "am" | "pm" | "oclock"));
    let half = next.unwrap_or(&own[clock.len()..]);
    let (hour, minute) = clock.split_once([':', '.']).or((!half.is_empty()).then_some((clock, "0")))?;
    let (hour, minute): (u32, u32) = (hour.parse::<u8>().ok()?.into(), minute.parse::<u8>().ok()?.into());
    let hour = match half {
        "pm" => hour % 12 + 12,
        "am" => hour % 12,
        _ => hour,
    };
    Some((
        vec![Token::Time(hour * 60 + minute, !matches!(half, "am" | "pm") && !clock.starts_with('0'))],
        1 + usize::from(next.is_some()),
    ))
}

fn span(atoms: &[Atom]) -> Reading {
    if let Some(length) = starts_with(atoms, "a week today|a week|a weeks|a fortnight|a couple of days") {
        let days = match atoms[1].folded.as_str() {
            "fortnight" => 14,
            "couple" => 2,
            _ => 7,
        };
        return Some((vec![Token::Span(days)], length));
    }
    let unit = 1 + usize::from(atoms.get(1)?.raw == "-");
    let days = match atoms.get(unit)?.folded.as_str() {
        "day" | "days" => 1,
        "week" | "weeks" => 7,
        _ => return None,
    };
    Some((vec![Token::Span(count_in(&atoms[0])?.min(9999) as i64 * days)], unit + 1))
}

fn number(atoms: &[Atom]) -> Reading {
    match starts_with(atoms, "a couple of|twice") {
        Some(length) => Some((vec![Token::Number(2)], length)),
        None => Some((vec![Token::Number(count_in(&atoms[0])?)], 1)),
    }
}

fn count_in(atom: &Atom) -> Option<usize> {
    atom.raw.parse().ok().or(NUMBERS.iter().position(|word| *word == atom.folded))
}
