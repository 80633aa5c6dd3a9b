//! Whether a query names a work. Ranking may guess; this may not, because a book that we don't hold
//! must never pass for a similar one that we do.

use super::{
    Hit,
    document::Document,
    query::{Query, is_small},
    rank::run_together,
    spelling,
};
use crate::catalogue::naming::{is_article, without_article};
use crate::catalogue::{Medium, Title, main_title, same_author};
use crate::values::{text, word_enum};

word_enum! {
    #[derive(Default)]
    Matched {
        /// The words are one work's title, with or without its author.
        Exact = "exact",
        /// They are, but for a typing slip.
        Corrected = "corrected",
        /// They fit more than one work, or nearly fit one: a person must choose.
        Several = "several",
        /// They name no work. Any results only have those words, or come close.
        #[default]
        None = "none",
    }
}

/// How a query names one title, surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// The whole title, with its article.
    Literal,
    /// The whole title, or another name recorded for it.
    Whole,
    /// The title without its subtitle.
    Main,
    /// One of those, with a space more or less.
    Respaced,
    Corrected,
    /// As likely another book as a slip.
    Unsure,
    No,
}

impl Naming {
    pub fn is_exact(self) -> bool {
        self <= Self::Main
    }

    pub fn is_sure(self) -> bool {
        self <= Self::Corrected
    }
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub matched: Matched,
    /// An edition of the work that is named, or of each one to choose from.
    pub titles: Vec<Title>,
    /// The words are not any of their names, only near them.
    pub is_unsure: bool,
}

pub fn of(hits: &[Hit], medium: Option<Medium>) -> Verdict {
    let hits = hits.iter().filter(|hit| medium.is_none_or(|medium| hit.title.medium == medium));
    let naming = hits.clone().map(|hit| hit.naming).min().unwrap_or(Naming::No);
    // "the ice" is more likely the start of "The Ice Princess" than a slip for "Ice".
    let is_outdone = hits.clone().next().is_some_and(|best| best.naming == Naming::No && best.fit.is_as_typed());
    let naming = if is_outdone && !naming.is_exact() { Naming::No } else { naming };
    let mut titles: Vec<Title> = Vec::new();
    // "Emma" is the book of that name before it is "Emma: A Modern Retelling", but volumes are equals.
    for hit in hits.filter(|hit| hit.naming == naming && naming != Naming::No) {
        if !titles.iter().any(|title| title.work_id == hit.title.work_id) {
            titles.push(hit.title.clone());
        }
    }
    // Someone who names no medium means the printed book, not its audio or large-print twin.
    let books: Vec<Title> = titles.iter().filter(|title| title.medium == Medium::Book).cloned().collect();
    if !books.is_empty() && titles.iter().all(|title| title.medium == Medium::Dvd || same_author(title, &books[0])) {
        titles = books;
    }
    let matched = match (naming, titles.len()) {
        (Naming::No, _) => Matched::None,
        (Naming::Unsure, _) | (_, 2..) => Matched::Several,
        (Naming::Respaced | Naming::Corrected, _) => Matched::Corrected,
        _ => Matched::Exact,
    };
    Verdict { matched, titles, is_unsure: naming == Naming::Unsure }
}

pub fn naming(query: &Query, title: &Title, document: &Document) -> Naming {
    let typed: Vec<&str> = text::words(&query.folded).collect();
    let full = format!("{} {}", document.main, document.subtitle);
    let others = document.other_names();
    let rest = &title.title[main_title(&title.title).len()..];
    // "Star Wars - Episode I: The Phantom Menace" is less surely "Star Wars" than it is "Star Wars - Episode I".
    let after_dash = rest.trim_start().strip_prefix(['-', '–', '—']);
    let up_to_colon = after_dash
        .and_then(|rest| rest.split_once(':'))
        .map(|(part, _)| format!("{} {}", document.main, text::fold(part)));
    let main = (
        document.main.as_str(),
        match after_dash {
            Some(rest) if up_to_colon.is_some() || rest.split(' ').count() > 8 => Naming::Unsure,
            _ if document.subtitle.is_empty() => Naming::Literal,
            _ => Naming::Main,
        },
    );
    let full = (!document.subtitle.is_empty()).then_some((full.as_str(), Naming::Literal));
    let names = [main]
        .into_iter()
        .chain(full)
        .chain(others.iter().chain(&up_to_colon).map(|name| (name.as_str(), Naming::Main)));
    let readings = without_author(&typed, title, document);
    let mut best = Naming::No;
    for (name, at_best) in names {
        let name: Vec<&str> = text::words(name).collect();
        for &(typed, author) in &readings {
            best = best.min(compare(query, typed, &name, typed.len() < query.terms.len()).max(author).max(at_best));
        }
    }
    // "4" may be how someone begins "4:50 from Paddington".
    if title.title.split_once(':').is_some_and(|(start, _)| text::fold(start) == query.folded) {
        best = best.min(Naming::Unsure);
    }
    // "Star Wars: Thrawn" is not "Star Wars", though "Sapiens: A Brief History" is "Sapiens".
    let only_lacks_subtitle = query.main_key != query.key && document.subtitle.is_empty();
    if only_lacks_subtitle && query.main_key == without_article(&document.main).replace(' ', "") {
        best = best.min(Naming::Unsure);
    }
    best
}

/// The typed words as they stand, and without each way of reading an author at either end.
fn without_author<'a>(typed: &'a [&'a str], title: &Title, document: &Document) -> Vec<(&'a [&'a str], Naming)> {
    let authors: Vec<&str> = text::words(&document.authors).collect();
    // "After Anna" is not "After" by Anna Todd, so without "by" a first name is not enough.
    let with_surname = |name: &[&str]| {
        let is_surname = |word: &&str| {
            let mut surnames = title.authors.iter().map(|name| text::fold(surname(name)));
            surnames.any(|surname| text::words(&surname).any(|part| spelling::slips(word, part, 1).is_some()))
        };
        match author_naming(name, &authors, false) {
            naming if naming != Naming::No && name.iter().any(is_surname) => naming.max(Naming::Whole),
            _ => Naming::No,
        }
    };
    let mut readings = vec![(typed, Naming::Literal)];
    for cut in 1..typed.len() {
        let (front, back) = typed.split_at(cut);
        let after_title = match back {
            ["by", name @ ..] | ["written", "by", name @ ..] => author_naming(name, &authors, true),
            name => with_surname(name),
        };
        readings.extend([(front, after_title), (back, with_surname(front))]);
    }
    readings.retain(|&(_, naming)| naming != Naming::No);
    readings
}

/// After "by", a first name may be spelt out where the record has only its initial.
fn author_naming(typed: &[&str], authors: &[&str], after_by: bool) -> Naming {
    let mut naming = Naming::Literal;
    let mut has_name = false;
    for (at, &word) in typed.iter().enumerate() {
        let is_initial = |short: &str, long: &str| short.chars().count() == 1 && long.starts_with(short);
        let is_name = |name: &&str| *name == word || (at + 1 == typed.len() && word.strip_suffix('s') == Some(name));
        if authors.iter().any(is_name)
            || (0..authors.len()).any(|n| run_together(word, authors[n..].iter().copied()).is_some())
        {
            has_name |= word.len() > 1 && !is_small(word);
        } else if word.len() >= 5 && authors.iter().any(|name| spelling::slips(word, name, 1).is_some()) {
            (naming, has_name) = (Naming::Corrected, has_name || after_by || typed.len() > 1 || word.len() > 5);
        } else if !(after_by && (word == "and" || word.len() == 1 || authors.iter().any(|name| is_initial(name, word))))
        {
            return Naming::No;
        }
    }
    if has_name { naming } else { Naming::No }
}

fn compare(query: &Query, typed: &[&str], name: &[&str], with_author: bool) -> Naming {
    let ((typed_article, typed), (article, name)) = (split_article(typed), split_article(name));
    let by_article = match (typed_article, article) {
        (Some(typed), Some(article)) if typed == article => Naming::Literal,
        (None, _) => Naming::Whole,
        _ if with_author => Naming::Whole,
        // "The Invisible Man" is not "Invisible Man", but catalogues drop articles too.
        (Some(_), None) => Naming::Corrected,
        (Some(_), Some(_)) => Naming::Unsure,
    };
    if typed.iter().flat_map(|word| word.bytes()).eq(name.iter().flat_map(|word| word.bytes())) {
        // "Henry I I" could be typed for "Henry II", but "1 2" is not "12".
        let numbers =
            |words: &[&str]| words.iter().filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count();
        return by_article.max(match () {
            () if typed == name => Naming::Literal,
            () if numbers(typed) > numbers(name).max(1) => Naming::Unsure,
            () => Naming::Respaced,
        });
    }
    let droppable = |word: &&&str| is_article(word) || **word == "and";
    let context = name.iter().filter(|word| !is_small(word)).count() + usize::from(with_author) * 2;
    let by_words = if typed.len() == name.len() {
        by_slips(query, typed, name, context)
    } else if context >= 2
        && typed.iter().filter(|word| !droppable(word)).eq(name.iter().filter(|word| !droppable(word)))
    {
        Naming::Corrected
    } else {
        let differs_in_small_words =
            typed.iter().filter(|word| !is_small(word)).eq(name.iter().filter(|word| !is_small(word)));
        let one_slip = typed.len().abs_diff(name.len()) == 1
            && typed.len().min(name.len()) >= 2
            && !name.starts_with(typed)
            && !typed.starts_with(name)
            && spelling::slips(&typed.concat(), &name.concat(), 1).is_some();
        if context >= 2 && (differs_in_small_words || one_slip) { Naming::Unsure } else { Naming::No }
    };
    by_article.max(by_words)
}

fn split_article<'a>(words: &'a [&'a str]) -> (Option<&'a str>, &'a [&'a str]) {
    match words {
        [first, rest @ ..] if is_article(first) && !rest.is_empty() => (Some(first), rest),
        _ => (None, words),
    }
}

/// `context` counts the words that vouch for the title, an author as two.
fn by_slips(query: &Query, typed: &[&str], name: &[&str], context: usize) -> Naming {
    let changed: Vec<(&str, &str)> = typed.iter().copied().zip(name.iter().copied()).filter(|(a, b)| a != b).collect();
    if changed.len() > context.div_ceil(2).max(1) + usize::from(context == 2) {
        return Naming::No;
    }
    let one = |&(typed, word): &(&str, &str)| {
        let is_numeral =
            |word: &str| word.contains(|c: char| c.is_ascii_digit()) || word.bytes().all(|b| b"ivx".contains(&b));
        if is_small(typed) && is_small(word) {
            return if context >= 2 { Naming::Unsure } else { Naming::No };
        }
        let reach = spelling::slips_allowed(typed).max(usize::from(is_small(word)));
        let slips = spelling::slips(typed, word, reach).filter(|_| !is_numeral(typed) && !is_numeral(word));
        let unknown = query.is_unknown(typed);
        let length = word.chars().count();
        let inflected = typed.strip_prefix(word).or(word.strip_prefix(typed)).is_some_and(|end| end == "s");
        // With one letter for another, a short word is as likely another name: "Brida" and "Bride".
        let least = if strsim::hamming(typed, word).ok() == Some(1) { 7 } else { 6 };
        match slips {
            Some(1) if context >= 4 && (unknown || is_keying_slip(typed, word)) => Naming::Corrected,
            Some(1)
                if unknown
                    && !inflected
                    && (context >= 2 && length >= 5 || is_keying_slip(typed, word) && length + context >= least) =>
            {
                Naming::Corrected
            }
            Some(1) if context >= 2 || (unknown && (inflected || is_keying_slip(typed, word))) => Naming::Unsure,
            Some(slips)
                if unknown && context >= 3 && length >= 7 && (slips == 1 || typed.get(..1) == word.get(..1)) =>
            {
                Naming::Corrected
            }
            Some(2) if unknown && context >= 2 && length >= 6 => Naming::Unsure,
            _ => Naming::No,
        }
    };
    changed.iter().map(one).max().unwrap_or(Naming::No)
}

/// Whether a single change is one that fingers or ears make, rather than one that makes another word.
fn is_keying_slip(typed: &str, word: &str) -> bool {
    const ALIKE: [&str; 7] = ["qwertyuiop", "asdfghjkl", "zxcvbnm", "aeia", "yiuoa", "sckq", "zs"];
    let at_an_end = word.get(1..) == Some(typed) || word.strip_prefix(typed).is_some();
    match spelling::differing_parts(typed, word) {
        ("", _) => !at_an_end || word.len() >= 8,
        (extra, "") => typed.contains(&extra.repeat(2)),
        (a, b) if a.chars().count() == 2 => a.chars().rev().eq(b.chars()),
        (a, b) => ALIKE.iter().any(|row| row.contains(&[a, b].concat()) || row.contains(&[b, a].concat())),
    }
}

/// What stands before the comma of "Austen, Jane", or after the first name of "Gabriel García Márquez".
fn surname(name: &str) -> &str {
    let without_suffix = name.trim_end_matches(", Jr.");
    without_suffix
        .split_once(',')
        .map(|(family, _)| family)
        .or(name.split_once(' ').map(|(_, rest)| rest))
        .unwrap_or(name)
}
