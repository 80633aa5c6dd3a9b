//! Which records are one edition, and which editions are one work. The rule is cautious, since staff can join what it leaves apart.

use super::{
    Title,
    naming::{fold_title, key_of, main_title},
};
use crate::values::{WorkId, text};

/// The work among `others` that `title` is an edition of.
pub fn work_for<'a>(title: &Title, others: impl Iterator<Item = &'a Title> + Clone) -> Option<WorkId> {
    // An edition with no series must not bridge two that clash.
    let fits_all = |work| others.clone().filter(|other| other.work_id == work).all(|other| !clash(title, other));
    others.clone().filter(|other| same_work(title, other)).map(|other| other.work_id).find(|&work| fits_all(work))
}

pub fn same_work(a: &Title, b: &Title) -> bool {
    a.title_key == b.title_key
        && a.medium == b.medium
        && same_author(a, b)
        && subtitle_key(&a.title) == subtitle_key(&b.title)
        && (!a.title_key.is_empty() || a.title == b.title)
        && folded(&a.details.volume) == folded(&b.details.volume)
        && !clash(a, b)
}

/// Whether the first authors are one person, written either way round, or there are none.
pub fn same_author(a: &Title, b: &Title) -> bool {
    a.authors.first() == b.authors.first() || author_key(a) == author_key(b)
}

pub fn author_key(title: &Title) -> String {
    let name = title.authors.first().map(|name| text::fold(name)).unwrap_or_default();
    let is_name = |word: &&str| !word.starts_with(|c: char| c.is_ascii_digit());
    let mut words: Vec<&str> = text::words(&name).filter(is_name).collect();
    words.sort_unstable();
    words.concat()
}

/// Whether two records that lack a shared ISBN or id describe one edition.
pub fn same_edition(a: &Title, b: &Title) -> bool {
    let isbns_agree = a.isbns.is_empty() || b.isbns.is_empty();
    let years_agree = a.year.zip(b.year).is_none_or(|(a, b)| a == b);
    (isbns_agree || share_isbn(a, b))
        && years_agree
        && same_work(a, b)
        && !differ(&a.details.edition, &b.details.edition)
        && !differ(&a.details.publisher, &b.details.publisher)
}

pub fn share_isbn(a: &Title, b: &Title) -> bool {
    a.isbns.iter().any(|isbn| b.isbns.contains(isbn))
}

/// Whether two records with one ISBN, id or barcode can be one book. The volumes of a set often share an ISBN.
pub fn similar(a: &Title, b: &Title) -> bool {
    let numbers = |title: &Title| {
        let folded = text::fold(main_title(&title.title));
        let is_number =
            |word: &&str| word.contains(|c: char| c.is_ascii_digit()) || word.bytes().all(|b| b"ivx".contains(&b));
        text::words(&folded).filter(is_number).collect::<Vec<_>>().join(" ")
    };
    let alike = |a: &str, b: &str| a == b || strsim::normalized_damerau_levenshtein(a, b) >= 0.85;
    let subtitles =
        || Some((subtitle_key(&a.title), subtitle_key(&b.title))).filter(|(a, b)| !a.is_empty() && !b.is_empty());
    let digits = |key: &str| key.replace(|c: char| !c.is_ascii_digit(), "");
    let titles_agree = a.title == b.title
        || ((a.title_key == b.title_key || (alike(&a.title_key, &b.title_key) && numbers(a) == numbers(b)))
            && subtitles().is_none_or(|(a, b)| alike(&a, &b) && digits(&a) == digits(&b)));
    titles_agree
        && !differ(&a.details.volume, &b.details.volume)
        && !differ(&a.details.series_number, &b.details.series_number)
}

fn clash(a: &Title, b: &Title) -> bool {
    let (a, b) = (&a.details, &b.details);
    differ(&a.language, &b.language) || differ(&a.series, &b.series) || differ(&a.series_number, &b.series_number)
}

fn differ(a: &Option<String>, b: &Option<String>) -> bool {
    a.is_some() && b.is_some() && a != b && folded(a) != folded(b)
}

fn folded(value: &Option<String>) -> Option<String> {
    value.as_deref().map(|value| key_of(&fold_title(value)))
}

/// "A novel" tells no two books apart.
fn subtitle_key(title: &str) -> String {
    let key = key_of(&text::fold(&title[main_title(title).len()..]));
    if matches!(key.as_str(), "novel" | "roman" | "romanzo" | "novela") { String::new() } else { key }
}
