//! Numbers in English words, and the other way to write a text that has one.

use super::text;

const UNITS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(&str, u64); 3] = [("million", 1_000_000), ("thousand", 1000), ("hundred", 100)];
const IRREGULAR_ORDINALS: [(&str, &str); 7] = [
    ("one", "first"),
    ("two", "second"),
    ("three", "third"),
    ("five", "fifth"),
    ("eight", "eighth"),
    ("nine", "ninth"),
    ("twelve", "twelfth"),
];
const MAX_DIGITS: usize = 7;

/// Of one word, such as "eight" or "eighth".
pub fn value_of(word: &str) -> Option<u64> {
    cardinal(word).or_else(|| cardinal(&from_ordinal(word)?))
}

/// A folded text with its numbers in words, and with them in digits: whichever ways differ from it.
pub fn respellings(folded: &str) -> Vec<String> {
    let words: Vec<&str> = text::words(folded).collect();
    if !words.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()) || value_of(word).is_some()) {
        return Vec::new();
    }
    let mut ways = vec![in_digits(&words), in_words(&words, as_quantity), in_words(&words, as_year)];
    // "A Thousand Splendid Suns", as well as "One Hundred Years of Solitude".
    let with_article =
        SCALES.map(|(scale, _)| ways[1].strip_prefix(&format!("one {scale}")).map(|rest| format!("a {scale}{rest}")));
    ways.extend(with_article.into_iter().flatten());
    ways.retain(|way| way != folded);
    text::dedup(&mut ways);
    ways
}

fn cardinal(word: &str) -> Option<u64> {
    let unit = UNITS.iter().position(|unit| *unit == word).map(|at| at as u64);
    let tens = || TENS.iter().position(|tens| *tens == word).map(|at| at as u64 * 10 + 20);
    unit.or_else(tens).or_else(|| SCALES.iter().find(|(scale, _)| *scale == word).map(|(_, value)| *value))
}

fn from_ordinal(word: &str) -> Option<String> {
    match IRREGULAR_ORDINALS.iter().find(|(_, ordinal)| *ordinal == word) {
        Some((cardinal, _)) => Some((*cardinal).to_owned()),
        None => word.strip_suffix("ieth").map(|stem| format!("{stem}y")).or(word.strip_suffix("th").map(str::to_owned)),
    }
}

fn to_ordinal(words: &str) -> String {
    match (IRREGULAR_ORDINALS.iter().find(|(cardinal, _)| words.ends_with(cardinal)), words.strip_suffix('y')) {
        (Some((cardinal, ordinal)), _) => format!("{}{ordinal}", &words[..words.len() - cardinal.len()]),
        (None, Some(stem)) => format!("{stem}ieth"),
        (None, None) => format!("{words}th"),
    }
}

/// Numbers that follow each other run together, as in "nineteen eighty four" and "four fifty one".
fn in_digits(mut words: &[&str]) -> String {
    let mut written = String::new();
    let mut follows_number = false;
    while let Some(word) = words.first() {
        let number = leading_number(words);
        let (part, length) = number.clone().unwrap_or(((*word).to_owned(), 1));
        written.extend([if follows_number && number.is_some() { "" } else { " " }, &part]);
        follows_number = number.is_some() && part.ends_with(|c: char| c.is_ascii_digit());
        words = &words[length..];
    }
    written.trim_start().to_owned()
}

/// In digits, with how many words it takes.
fn leading_number(words: &[&str]) -> Option<(String, usize)> {
    let (mut thousands, mut rest, mut length) = (0, 0, 0);
    let mut room = u64::MAX;
    for (at, word) in words.iter().enumerate().take(12) {
        let next = words.get(at + 1).and_then(|word| value_of(word));
        match value_of(word) {
            None if *word == "a" && at == 0 && next >= Some(100) => continue,
            None if *word == "and" && at > 0 && room >= 100 && next.is_some() => continue,
            Some(100) if rest < 100 => (rest, room) = (rest.max(1) * 100, 100),
            Some(scale @ 1000..) => (thousands, rest, room) = (thousands + rest.max(1) * scale, 0, 1000),
            Some(value) if value < room => (rest, room) = (rest + value, if value >= 20 { 10 } else { 0 }),
            _ => break,
        }
        length = at + 1;
        if cardinal(word).is_none() {
            return Some((format!("{}{}", thousands + rest, &word[word.len() - 2..]), length));
        }
    }
    (length > 0).then(|| ((thousands + rest).to_string(), length))
}

fn in_words(words: &[&str], spell: fn(u64) -> String) -> String {
    // "20,000" is folded to two words.
    let is_digits = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let grouped =
        words.chunk_by(|a, b| is_digits(a) && is_digits(b) && a.len() <= 3 && b.len() == 3).map(<[&str]>::concat);
    let spelt = |word: String| {
        let (digits, ending) = word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
        match digits.parse().ok().filter(|_| digits.len() <= MAX_DIGITS && (digits == "0" || !digits.starts_with('0')))
        {
            Some(number) if ending.is_empty() => spell(number),
            Some(number) if text::listed("st nd rd th", ending) => to_ordinal(&as_quantity(number)),
            _ => word,
        }
    };
    grouped.map(spelt).collect::<Vec<_>>().join(" ")
}

fn as_quantity(number: u64) -> String {
    let (most, rest) = match SCALES.iter().find(|(_, value)| number >= *value) {
        Some((scale, value)) => (format!("{} {scale}", as_quantity(number / value)), number % value),
        None if number < 20 => (UNITS[number as usize].to_owned(), 0),
        None => (TENS[number as usize / 10 - 2].to_owned(), number % 10),
    };
    if rest == 0 { most } else { format!("{most} {}", as_quantity(rest)) }
}

fn as_year(number: u64) -> String {
    match (number / 100, number % 100) {
        (century @ 1..100, year @ 10..) => format!("{} {}", as_quantity(century), as_quantity(year)),
        _ => as_quantity(number),
    }
}

/// A place in a series or a list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Nth {
    At(usize),
    Last,
}

impl Nth {
    pub fn read(typed: &str) -> Option<Self> {
        text::words(&text::fold(typed)).find_map(|word| match word {
            "last" | "final" | "latest" | "newest" | "bottom" => Some(Self::Last),
            "top" | "beginning" | "begins" | "start" | "starts" | "opener" => Some(Self::At(1)),
            _ => value_of(word)
                .or(word.trim_end_matches(char::is_alphabetic).parse().ok())
                .map(|at| Self::At(at as usize)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_respelt_both_ways() {
        for (digits, words) in [
            ("12 chairs", "twelve chairs"),
            ("1984", "nineteen eighty four"),
            ("fahrenheit 451", "fahrenheit four fifty one"),
            ("catch 22", "catch twenty two"),
            ("1000 splendid suns", "a thousand splendid suns"),
            ("20000 leagues", "twenty thousand leagues"),
            ("the 21st century", "the twenty first century"),
            ("the 13th tale", "the thirteenth tale"),
        ] {
            assert!(respellings(digits).contains(&words.to_owned()), "{digits}: {:?}", respellings(digits));
            assert_eq!(respellings(words), [digits]);
        }
        assert_eq!(respellings("one hundred and one dalmatians")[0], "101 dalmatians");
        assert_eq!(respellings("20 000 leagues"), ["twenty thousand leagues"]);
        assert!(respellings("the hobbit").is_empty() && respellings("9780141439587").is_empty());
    }
}
