//! What a work's record says: who wrote it and when, whom it is for, and what it is about.

use crate::catalogue::{Details, Medium, ages::ADULT, ages::TEEN};
use crate::operations::cataloguing::titles::WorkView;
use crate::values::text;

const MAX_SUMMARY_CHARS: usize = 600;
const MAX_SUBJECTS: usize = 6;

/// All of it.
pub fn record(work: &WorkView) -> String {
    let holding = &work.holding;
    let mut sentences = vec![published(work)];
    sentences.extend(holding.series.as_ref().map(|_| place_in_series(work).replacen(&holding.label, "It", 1)));
    sentences.extend(audience(work).map(|audience| format!("It is catalogued {audience}.")));
    sentences.extend(detail(work, |details| &details.extent).map(|extent| format!("Extent: {extent}.")));
    let subjects = work.editions.iter().map(|edition| &edition.details.subjects).find(|subjects| !subjects.is_empty());
    sentences.extend(subjects.map(|all| format!("Subjects: {}.", all[..all.len().min(MAX_SUBJECTS)].join("; "))));
    let summary = work.summary.as_ref().map(|summary| text::excerpt(summary, MAX_SUMMARY_CHARS));
    format!("{}\n{}", sentences.join(" "), summary.as_deref().unwrap_or("The catalogue has no summary of it."))
}

pub fn authors(work: &WorkView) -> String {
    match &work.holding.authors[..] {
        [] => format!("The catalogue names no author of {}.", work.holding.label),
        [_] => format!("That is {}.", work.holding.label),
        [_, others @ ..] => format!("That is {}, with {}.", work.holding.label, text::list(others, "and")),
    }
}

/// A record has its edition's year, which may be long after the book's.
pub fn published(work: &WorkView) -> String {
    let label = &work.holding.label;
    match work.editions.iter().filter_map(|edition| edition.year).min() {
        Some(year) if work.editions.len() > 1 => format!("Our earliest edition of {label} is from {year}."),
        Some(year) => format!("Our edition of {label} is from {year}."),
        None => format!("The catalogue gives no year for {label}."),
    }
}

pub fn place_in_series(work: &WorkView) -> String {
    let label = &work.holding.label;
    match (&work.holding.series, &work.holding.series_number) {
        (Some(series), Some(number)) => format!("{label} is number {number} in {series}."),
        (Some(series), None) => format!("{label} is in the series {series}, with no number recorded."),
        (None, _) => format!("The catalogue records no series for {label}."),
    }
}

/// It gives the record's word, and leaves the judgement to the parent.
pub fn suitability(work: &WorkView, age: Option<u8>) -> String {
    let label = &work.holding.label;
    let Some(audience) = audience(work) else {
        return format!("The catalogue doesn't say what age {label} is for; the staff at the desk can advise you.");
    };
    let is_too_old = age.zip(work.holding.youngest_reader).is_some_and(|(age, youngest)| age < youngest);
    let viewer = if work.holding.medium == Medium::Dvd { "viewer" } else { "reader" };
    let caution = if is_too_old { format!(", so it is meant for an older {viewer}") } else { String::new() };
    format!("{label} is catalogued {audience}{caution}.")
}

fn audience(work: &WorkView) -> Option<String> {
    let group = match work.holding.youngest_reader? {
        ..TEEN => "for children",
        TEEN..ADULT => "for teens",
        _ => "for adults",
    };
    let stated = detail(work, |details| &details.reading_age).map(|ages| format!(" ({ages})"));
    Some(format!("{group}{}", stated.unwrap_or_default()))
}

fn detail(work: &WorkView, field: fn(&Details) -> &Option<String>) -> Option<&String> {
    work.editions.iter().find_map(|edition| field(&edition.details).as_ref())
}
