//! What the assistant says when it lacks what was asked for, or isn't sure what that was.

use super::numbered;
use crate::operations::discovery::availability::Holding;
use crate::values::text;

pub const ABILITIES: &str = "I can tell you whether a book is in and when it is due back, find books by author, subject or \
    likeness, and give the opening hours, the lending rules and your own account.";
pub const ONLY_ENGLISH: &str = "I'm sorry, I can only read English. The staff at the desk will be glad to help.";
pub const WHICH_BOOK: &str = "Which book do you mean? Tell me its title, or ask the staff at the desk.";
pub const SIGN_IN_FIRST: &str = "To see your own loans, holds and fines, sign in with your card or ask at the desk.";
pub const DESK_WORK: &str =
    "I have changed nothing. That is for the staff at the desk, on the desk's page or the member's.";
pub const HOW_TO_SUSPEND: &str = "To keep your place while you are away, sign in and suspend the hold under My account, or ask the staff at the desk.";
pub const OWN_PIN: &str = "If you know your PIN, you can sign in on the library's pages and change it under My account. If \
    you have forgotten it, the staff at the desk can reset it.";

pub fn not_understood() -> String {
    format!("I didn't understand that. {ABILITIES} For anything else, please ask the staff at the desk.")
}

pub fn who_has_it(to_staff: bool) -> &'static str {
    match to_staff {
        true => "The loan list shows who has a book; members' names are kept out of this conversation.",
        false => "I can't say who has borrowed a book or is waiting for it, but I can tell you when it is due back.",
    }
}

/// `wanted` is a format or a language.
pub fn no_such_edition(wanted: &str, other: &Holding) -> String {
    format!(
        "We have no {wanted} edition of \"{}\". We do have {}, which is {}.",
        other.title,
        other.label,
        other.state()
    )
}

pub fn translations_heading(language: &str, original: &Holding) -> String {
    format!("A translation of \"{}\" may have another title. By its author in {language}, we have", original.title)
}

pub fn if_it_is_a_name(words: &str) -> String {
    format!(
        "If \"{words}\" is a title or an author, I can't find it. For anything else, please ask the staff at the desk."
    )
}

pub fn nothing_on(subject: &str, narrowed: &str, is_for_a_child: bool) -> String {
    let whom = if is_for_a_child { " whose record says that it suits that age" } else { "" };
    let subject = text::excerpt(subject, 80);
    format!("I couldn't find a book on \"{subject}\"{narrowed}{whom}. The staff at the desk may know of one.")
}

pub fn nothing_like(model: Option<&Holding>) -> String {
    match model {
        Some(model) => format!("No record comes near that of {}. What did you like about it?", model.label),
        None => {
            "I can only compare with a book that is in our catalogue. Tell me what it is about, and I'll look for that."
                .to_owned()
        }
    }
}

/// For a book that is half remembered, perhaps with a guess at its title.
pub fn recalled(guess: Option<&str>, works: &[Holding]) -> String {
    let is_held = |guess: &&str| works.iter().any(|work| text::fold(&work.title).contains(&text::fold(guess)));
    let lack = guess
        .filter(|guess| !is_held(guess))
        .map(|guess| format!("I can't find a title that is exactly \"{guess}\". "));
    let lack = lack.unwrap_or_default();
    match works {
        [] => format!("{lack}I couldn't tell which book you mean. The staff at the desk may know it."),
        _ => format!("{lack}Could it be one of these?{}", numbered(works)),
    }
}
