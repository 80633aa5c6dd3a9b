//! The check of a model's words: a filter, over facts that are right by construction.
//!
//! It fails closed. On a turn about the library, every word must be a name from the facts, a date, a number or a
//! phrase in the table; every clause must then be true; and together they must say what was asked.

mod books;
mod clause;
mod hours;
mod phrases;
mod rules;
mod tokens;

use self::tokens::{Atom, starts_with};
use super::draft::Draft;
use crate::operations::discovery::information::Information;
use crate::values::{Day, text};

const MAX_CHARS: usize = 4000;

/// An error is the reason to set the words aside.
pub fn check(words: &str, draft: &Draft, information: &Information) -> Result<(), String> {
    let today = information.today;
    if words.chars().count() > MAX_CHARS {
        return Err("it is too long to check".to_owned());
    }
    if draft.answers && text::fold(words) == text::fold(&draft.lines.join(" ")) {
        return Ok(());
    }
    let (mut atoms, subjects) = (tokens::atoms(words), books::subjects(draft));
    atoms.drain(..starts_with(&atoms, "sure|certainly").filter(|_| draft.aspects.is_request).unwrap_or(0));
    let is_closed = |day| !information.calendar.is_open(day);
    let is_locked_away = is_closed(today) && draft.about.iter().any(|book| book.holding.available > 0);
    match draft.hours {
        _ if draft.wants_change && !draft.answers => Err("something was asked to be done, and nothing was".to_owned()),
        _ if !draft.answers && draft.is_doubtful => {
            Err("the question is about the library, and nothing was looked up".to_owned())
        }
        _ if is_locked_away || (!draft.about.is_empty() && draft.aspects.other_day.is_some_and(is_closed)) => {
            Err("the library is closed on the day that was asked about".to_owned())
        }
        _ if !draft.answers || draft.is_off_topic => makes_no_claim(&atoms, draft, today),
        Some(day) if draft.about.is_empty() && draft.lacking.is_empty() => {
            let reason = day.and_then(|day| information.calendar.closure_on(day)?.reason.as_deref()).map(text::fold);
            let atoms: Vec<Atom> = atoms.into_iter().filter(|atom| Some(&atom.folded) != reason.as_ref()).collect();
            hours::check(&tokens::sentences(&atoms, &[], today)?, information, day, draft)
        }
        _ if !draft.about.is_empty() || !draft.lacking.is_empty() || draft.is_list => {
            books::check(&tokens::sentences(&atoms, &books::names(&subjects), today)?, subjects, draft, information)
        }
        _ => match draft.rule {
            Some(rule) => rules::answer(&tokens::sentences(&atoms, &[], today)?, rule, information),
            None => Err("accounts, choices and changes are given only in the program's own words".to_owned()),
        },
    }
}

/// With no library facts in the turn, any claim about the library is one that can't be tied to a result.
fn makes_no_claim(atoms: &[Atom], draft: &Draft, today: Day) -> Result<(), String> {
    let names_other_day =
        |atom: &&Atom| atom.folded.ends_with("day") && tokens::weekday(atom).is_some_and(|day| day != today.weekday());
    if let Some(day) = atoms.iter().find(names_other_day) {
        return Err(format!("it speaks of {}, with nothing looked up", day.raw));
    }
    for sentence in atoms.split(|atom| matches!(atom.raw.as_str(), "." | "!" | "?" | "\n")) {
        let first_of = |phrases: &str| {
            (0..sentence.len()).find_map(|at| Some(&sentence[at..at + starts_with(&sentence[at..], phrases)?]))
        };
        let offers = (0..sentence.len().min(3)).any(|at| starts_with(&sentence[at..], phrases::OFFERS).is_some());
        let has_figure = sentence.iter().any(|atom| atom.raw.contains(|c: char| c.is_ascii_digit()));
        let money = sentence.iter().position(|atom| atom.raw.contains(['$', '£', '€'])).map(|at| &sentence[at..=at]);
        // A question that we could not read may still be about the library, so even a bare yes or no is a claim.
        let verdict = starts_with(sentence, "yes|no|yep|nope")
            .filter(|_| !draft.is_off_topic && starts_with(sentence, "no problem|no worries").is_none());
        let claim = first_of(if offers && !has_figure { phrases::DEEDS } else { phrases::CLAIMS })
            .or(money)
            .or(tokens::first_appointment(sentence, today).filter(|_| !draft.is_off_topic))
            .or(verdict.map(|length| &sentence[..length]));
        if let Some(claim) = claim {
            let claim: Vec<&str> = claim.iter().map(|atom| atom.raw.as_str()).collect();
            return Err(format!("it says \"{}\", with nothing looked up to bear that out", claim.join(" ")));
        }
    }
    Ok(())
}
