//! Whom a request is for: "dragons for an 8-year-old" is about dragons, and for a reader of 8.

use std::ops::Range;

use crate::catalogue::{Title, ages::ADULT, ages::TEEN};
use crate::values::{numbers, text};

const OLDEST_CHILD: u8 = TEEN - 1;
/// Each names a reader of about this age.
const READERS: [(u8, &str); 5] = [
    (1, "baby|babies"),
    (3, "toddler|toddlers|preschooler|preschoolers|preschool|little one|little ones"),
    (6, "small child|small children|young child|young children|little kids|little boy|little girl|kindergartner"),
    (OLDEST_CHILD, "child|children|kid|kids|young readers|tweens|preteens"),
    (TEEN + 2, "teen|teens|teenager|teenagers"),
];
/// In the plural, these ask for a kind of book. In the singular they more often describe one that is half remembered.
const KINDS: [(u8, &str); 2] =
    [(6, "picture book|board book|toddler book|baby book"), (OLDEST_CHILD, "childrens book|kids book")];
/// These name a reader only where something else says that a reader is meant.
const STAGES: [(u8, &str); 4] = [
    (TEEN + 2, "ya|young adult|young adults|teenage|high school|high schooler|high schoolers|freshman|sophomore"),
    (3, "newborn|infant|infants|pre k|pre school|nursery|littles"),
    (6, "kindergarten|kindergartener|reception|beginning reader|early reader|early readers"),
    (
        OLDEST_CHILD,
        "childrens|kiddo|kiddos|grandkids|grandchildren|tween|preteen|elementary|primary|middle|junior|family",
    ),
];
const DETERMINERS: &str = "a an my our the your";
const RELATIVES: &str =
    "son daughter grandson granddaughter grandchild niece nephew child children kid kids boy boys girl girls";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reader {
    pub age: u8,
    /// Whether a title whose record gives no audience is left out too.
    pub needs_proof: bool,
}

impl Reader {
    /// Most records of adults' books don't say so, so a child gets only what is known to suit.
    pub fn aged(age: u8) -> Self {
        Self { age, needs_proof: age < TEEN }
    }

    /// Someone who liked this title.
    pub fn of(title: &Title) -> Option<Self> {
        title.youngest_reader().filter(|&age| age < TEEN).map(|_| Self::aged(OLDEST_CHILD))
    }

    /// The reader that a request names, if any, and the request without the words that name them.
    pub fn named_in(request: &str) -> (Option<Self>, String) {
        let folded = text::fold(request);
        let words: Vec<&str> = text::words(&folded).collect();
        let named = (0..words.len()).filter_map(|at| named_at(&words, at)).min_by_key(|(age, _)| *age);
        if let Some((age, place)) = named {
            return (Some(Self::aged(age)), [&words[..place.start], &words[place.end..]].concat().join(" "));
        }
        let described = KINDS.iter().any(|(_, kinds)| text::mentions(&folded, kinds));
        (described.then_some(Self { age: TEEN, needs_proof: false }), request.to_owned())
    }

    /// Of words that are known to describe the reader: "8", "5th grade", "my toddlers". An adult is nobody to protect.
    pub fn described(words: &str) -> Option<Self> {
        let folded = text::fold(words);
        let words: Vec<&str> = text::words(&folded).collect();
        let has = |any: &str| words.iter().any(|word| text::listed(any, word));
        let digits = |word: &&str| number(word).or(word.trim_end_matches(char::is_alphabetic).parse().ok());
        let stage = || STAGES.iter().find(|(_, stages)| text::mentions(&folded, stages)).map(|(age, _)| *age);
        let age = match words.iter().find_map(digits) {
            Some(grade) if has("grade grader graders") => grade.saturating_add(5),
            Some(months) if has("month months mo") => months / 12,
            Some(year) if words[0] == "year" => year.saturating_add(4),
            Some(age) => age,
            None => stage().or_else(|| (0..words.len()).find_map(|at| age_at(&words[at..])).map(|(age, _)| age))?,
        };
        (age < ADULT).then(|| Self::aged(age))
    }

    /// Whoever is said to be so many years old, whatever stands around that.
    pub fn aged_in(folded: &str) -> Option<Self> {
        let words: Vec<&str> = text::words(folded).collect();
        let numbered =
            (0..words.len()).filter(|&at| words[at].starts_with(char::is_numeric) || number(words[at]).is_some());
        let age = |at: usize| age_at(&words[at..]).map(|(age, _)| age).or_else(|| bare_age_at(&words, at));
        numbered.filter_map(age).min().map(Self::aged)
    }

    /// Whoever starts or goes to a school for small children.
    pub fn schooled_in(folded: &str) -> Option<Self> {
        const GOING: &str = "start starts starting started to at in of";
        let words: Vec<&str> = text::words(folded).collect();
        let age = |[before, school]: &[&str; 2]| match *school {
            _ if !text::listed(GOING, before) => None,
            "preschool" | "nursery" | "daycare" | "playgroup" => Some(3),
            "kindergarten" => Some(6),
            _ => None,
        };
        words
            .array_windows()
            .find_map(age)
            .filter(|_| !text::mentions(folded, "teach|teacher|teaching|rhymes"))
            .map(Self::aged)
    }

    pub fn may_read(self, youngest_reader: Option<u8>) -> bool {
        youngest_reader.map_or(!self.needs_proof, |youngest| youngest <= self.age)
    }
}

/// "About a 9-year-old" and "when I was 9 years old" name no reader; "for a" and "my" do.
fn named_at(words: &[&str], start: usize) -> Option<(u8, Range<usize>)> {
    let is = |at: usize, any: &str| words.get(at).is_some_and(|word| text::listed(any, word));
    let mut at = start + 1;
    let found = match words[start] {
        "for" | "to" | "my" | "our" => {
            at += usize::from(is(at, DETERMINERS));
            let is_addressed = words[start] != "to" || (start > 0 && is(start - 1, "read reading aloud"));
            age_at(&words[at.min(words.len())..]).filter(|_| is_addressed)
        }
        "age" | "ages" if start == 0 || is(start - 1, "for") || at + 1 == words.len() => words
            .get(at)
            .and_then(|word| number(word))
            .map(|age| (age, 1 + usize::from(words.get(at + 1).is_some_and(|word| number(word).is_some())))),
        _ => {
            at = start;
            let plural = words.get(start..start + 2)?.join(" ");
            let singular = plural.strip_suffix('s')?;
            KINDS.iter().find(|(_, kinds)| text::mentions(singular, kinds)).map(|(age, _)| (*age, 2))
        }
    };
    found.filter(|(age, _)| *age < ADULT).map(|(age, length)| (age, start..at + length))
}

/// The age, and how many words give it: "8 year old son", "8yo", "daughter who is 8", "3rd grader", "toddler".
fn age_at(words: &[&str]) -> Option<(u8, usize)> {
    let is = |at: usize, any: &str| words.get(at).is_some_and(|word| text::listed(any, word));
    let first = *words.first()?;
    let digits = first.find(|c: char| !c.is_ascii_digit()).unwrap_or(first.len());
    let stated = match number(first).or(first[..digits].parse().ok()) {
        Some(age) if text::listed("yo yr yrs y", &first[digits..]) => Some((age, 1 + usize::from(is(1, "old olds")))),
        Some(age) if is(1, "yo") => Some((age, 2)),
        Some(age) if is(1, "year years yr yrs y") && is(2, "old olds o") => Some((age, 3)),
        Some(age) if is(2, "year years") && is(3, "old olds") => Some((age, 4)),
        Some(age) if is(1, "to or and") && is(3, "year years") && is(4, "old olds") => Some((age, 5)),
        Some(months) if is(1, "month months") && is(2, "old olds") => Some((months / 12, 3)),
        Some(grade) if is(1, "grader graders") => Some((grade.saturating_add(5), 2)),
        _ => None,
    };
    if let Some((age, length)) = stated {
        return Some((age, length + usize::from(is(length, RELATIVES))));
    }
    let linking =
        words.iter().skip(1).take_while(|word| text::listed("who is whos age aged ages he she hes shes", word)).count();
    if let Some(age) = words.get(1 + linking).and_then(|word| number(word)).filter(|_| is(0, RELATIVES)) {
        return Some((age, 2 + linking));
    }
    let named = |length: usize| {
        let phrase = words.get(..length)?.join(" ");
        READERS.iter().find(|(_, names)| names.split('|').any(|name| name == phrase)).map(|(age, _)| (*age, length))
    };
    named(2).or_else(|| named(1))
}

/// "My little guy is 2", "she just turned six".
fn bare_age_at(words: &[&str], at: usize) -> Option<u8> {
    const LINKS: &str = "is are hes shes whos just only nearly almost now turned turns turning";
    const UNITS: &str = "of day days week weeks month months page pages chapter chapters book books hour hours minutes";
    let linking = words[..at].iter().rev().take_while(|word| text::listed(LINKS, word)).count();
    let is_a_person = |word: &&str| text::listed("my our he she hes shes", word);
    let is_of_a_person = words[(at - linking).saturating_sub(3)..at].iter().any(is_a_person);
    let is_a_count = words.get(at + 1).is_some_and(|word| text::listed(UNITS, word));
    number(words[at]).filter(|&age| linking > 0 && is_of_a_person && !is_a_count && age < ADULT && words[at] != "one")
}

fn number(word: &str) -> Option<u8> {
    word.parse().ok().or_else(|| numbers::value_of(word)?.try_into().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_names_its_reader_in_many_ways() {
        for (request, age, topic) in [
            ("dragons for an 8-year-old", 8, "dragons"),
            ("my six year old daughter loves horses", 6, "loves horses"),
            ("trucks for a toddler", 3, "trucks"),
            ("space for my son who is 7", 7, "space"),
            ("pirates for 5-7 year olds", 5, "pirates"),
            ("sharks, age 9", 9, "sharks"),
            ("ghosts for my 4yo", 4, "ghosts"),
            ("robots for a third grader", 8, "robots"),
            ("bears to read to my 18 month old", 1, "bears to read"),
            ("children's books about death", 12, "about death"),
        ] {
            assert_eq!(Reader::named_in(request), (Some(Reader::aged(age)), topic.to_owned()), "{request}");
        }
    }

    #[test]
    fn a_person_who_is_a_number_is_that_old() {
        for (folded, age) in [
            ("my little guy is 2 and only cares about trucks", Some(2)),
            ("horses shes just turned six", Some(6)),
            ("our twins are nearly 4", Some(4)),
            ("my book is 3 days late", None),
            ("my father is 70", None),
            ("is 5 too many", None),
        ] {
            assert_eq!(Reader::aged_in(folded), age.map(Reader::aged), "{folded}");
        }
    }

    #[test]
    fn a_character_or_a_memory_is_not_the_reader() {
        for request in
            ["about a 9-year-old spy", "I read it when I was 8 years old", "a gift for my 70 year old father"]
        {
            assert_eq!(Reader::named_in(request), (None, request.to_owned()));
        }
    }
}
