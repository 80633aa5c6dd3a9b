//! Which editions are one work. The rule is cautious, since staff can join what it leaves apart.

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
    let key = |title: &Title| {
        let name = title.authors.first().map(|name| text::fold(name)).unwrap_or_default();
        let is_name = |word: &&str| !word.starts_with(|c: char| c.is_ascii_digit());
        let mut words: Vec<&str> = text::words(&name).filter(is_name).collect();
        words.sort_unstable();
        words.concat()
    };
    a.authors.first() == b.authors.first() || key(a) == key(b)
}

fn clash(a: &Title, b: &Title) -> bool {
    let differ = |a, b| matches!((folded(a), folded(b)), (Some(a), Some(b)) if a != b);
    let (a, b) = (&a.details, &b.details);
    differ(&a.language, &b.language) || differ(&a.series, &b.series) || differ(&a.series_number, &b.series_number)
}

fn folded(value: &Option<String>) -> Option<String> {
    value.as_deref().map(|value| key_of(&fold_title(value)))
}

/// "A novel" tells no two books apart.
fn subtitle_key(title: &str) -> String {
    let key = key_of(&text::fold(&title[main_title(title).len()..]));
    if matches!(key.as_str(), "novel" | "roman" | "romanzo" | "novela") { String::new() } else { key }
}
