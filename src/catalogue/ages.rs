//! How old a title's youngest readers are, as far as its record tells.

use super::Title;
use crate::values::text;

pub const TEEN: u8 = 13;
pub const ADULT: u8 = 18;
/// A child's age in the school grade numbered 0.
const KINDERGARTEN: u8 = 5;

/// The first of these that a text has decides, so "young adult" is not "adult".
const AUDIENCES: [(u8, &str); 3] = [
    (TEEN, "young adult|young adults|ya|teen|teens|teenage|teenager|teenagers|adolescent|jugend|ados"),
    (
        0,
        "children|childrens|child|kids|juvenile|junior|picture book|picture books|board book|board books|preschool|\
         middle grade|infantil|enfants|jeunesse|kinder|bambini",
    ),
    (ADULT, "adult|adults|mature|adulto|adultos|adultes|erwachsene"),
];
/// A subject such as "Children" or "Juvenile delinquency" says what a book is about, and not whom it is for.
const GENRES: [(u8, &str); 2] = [
    (TEEN, "young adult|ya fiction|teen fiction"),
    (
        0,
        "juvenile fiction|juvenile nonfiction|juvenile literature|juvenile poetry|juvenile films|childrens stories|\
         childrens fiction|childrens poetry|picture books|board books",
    ),
];

impl Title {
    pub fn youngest_reader(&self) -> Option<u8> {
        let details = &self.details;
        let stated =
            [&details.reading_age, &details.audience].into_iter().flatten().filter_map(|text| stated_age(text));
        let by_genre = || details.subjects.iter().filter_map(|subject| first_mentioned(&GENRES, subject)).max();
        // Where the record disagrees with itself, the older age is the safe one.
        stated.max().or_else(by_genre)
    }
}

/// From "Ages 4-8", "8+", "Grades 3-5" or "teen". A reading level or a Lexile says how hard it is, and not for whom.
fn stated_age(written: &str) -> Option<u8> {
    let folded = text::fold(written);
    let words: Vec<&str> = text::words(&folded).collect();
    let has = |any: &str| words.iter().any(|word| text::listed(any, word));
    let number = |word: &&str| if text::listed("k prek", word) { Some(0) } else { word.parse::<u8>().ok() };
    let age = match words.iter().find_map(number) {
        _ if has("level lexile reader reading") && !has("age ages") => None,
        Some(grade) if has("grade grades gr") && !has("age ages") => Some(grade.saturating_add(KINDERGARTEN)),
        Some(_) if has("months") => Some(0),
        age if has("age ages aged years yrs up ans anos jahre jahren anni") => age,
        age => age.filter(|_| words.iter().all(|word| number(word).is_some() || *word == "to")),
    };
    age.map(|age| age.min(ADULT)).or_else(|| first_mentioned(&AUDIENCES, written))
}

fn first_mentioned(table: &[(u8, &str)], written: &str) -> Option<u8> {
    let folded = text::fold(written);
    table.iter().find(|(_, phrases)| text::mentions(&folded, phrases)).map(|&(age, _)| age)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_read_from_ages_grades_and_audiences_but_never_from_a_reading_level() {
        let ages = [("Ages 4-8", 4), ("8+", 8), ("Grades 3-5", 8), ("Grades K-2", 5), ("12 and up", 12)];
        for (written, age) in ages.into_iter().chain([("Young Adult", TEEN), ("adult", ADULT), ("Children's", 0)]) {
            assert_eq!(stated_age(written), Some(age), "{written}");
        }
        for written in ["Reading level 5.2", "650L Lexile", "MPAA rating: PG-13", "Accelerated Reader 4.1"] {
            assert_eq!(stated_age(written), None, "{written}");
        }
    }
}
