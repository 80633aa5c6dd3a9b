//! Whether a book is in, and what a search found. A sentence that says whether a book is in names its title and author.

use super::phrases::{all_of, counted, number, on_day, verb};
use crate::catalogue::search::Matched;
use crate::lending::{HoldProgress, WorkState};
use crate::operations::discovery::availability::{Availability, Holding, Yours};
use crate::operations::discovery::{find::Found, topic::Understood};
use crate::values::{Day, text, text::capitalised};

const MAX_SUGGESTIONS: usize = 3;

/// The facts first, and then one rough estimate, only if anyone is waiting: members hear any date as a promise.
pub fn availability(book: &Availability) -> String {
    let (work, label) = (&book.holding, &book.holding.label);
    let mut sentences = match &book.yours {
        Some(Yours::Ready { pickup_by }) => {
            return format!("Yes: {label} is on the hold shelf for you{}.", on_day(" until", *pickup_by));
        }
        Some(Yours::OnLoan { due }) => vec![format!("You have {label} on loan{}.", on_day(", due", *due))],
        _ => Vec::new(),
    };
    sentences.push(holding_from(work, book.opens_on));
    match book.yours {
        Some(Yours::Waiting { position, suspended }) => {
            let progress = match suspended {
                true => HoldProgress::Suspended { place: position, until: None },
                false => HoldProgress::Waiting { place: position, likely: None },
            };
            sentences.push(format!("Your hold is {progress}."));
        }
        _ if work.available == 0 && work.holds_waiting > 0 => {
            sentences.push(capitalised(&format!(
                "{} waiting for it.",
                counted(work.holds_waiting, "person is", "people are")
            )));
        }
        _ => {}
    }
    if let Some(expected) = book.expected.filter(|_| book.ahead > 0 || work.set_aside > 0) {
        let whose =
            if matches!(book.yours, Some(Yours::Waiting { .. })) { "Yours" } else { "With a hold placed today, yours" };
        sentences.push(format!(
            "{whose} would probably be ready around {}; that is an estimate.",
            expected.likely.without_weekday()
        ));
    }
    sentences.join(" ")
}

/// Where a work's copies are, without its queue.
pub fn holding(work: &Holding) -> String {
    holding_from(work, None)
}

fn holding_from(work: &Holding, opens_on: Option<Day>) -> String {
    let label = &work.label;
    let lendable = work.available + work.on_loan + work.set_aside;
    let place = if work.shelves.is_empty() {
        String::new()
    } else {
        format!(" ({})", work.shelves[..work.shelves.len().min(3)].join("; "))
    };
    if work.available > 0 {
        let how_many = match (work.available, work.copies) {
            (1, 1) => "Our only copy is".to_owned(),
            (free, all) if free == all => capitalised(&format!("{} are", all_of(all))),
            (free, all) => capitalised(&format!("{} of our {} copies {}", number(free), number(all), verb(free))),
        };
        let verdict = opens_on.map_or(format!("Yes, you can borrow {label} today"), |day| {
            format!("The library is closed today; you can borrow {label} when it opens on {}", day.in_words())
        });
        return format!("{verdict}. {how_many} on the shelf{place}.");
    }
    let mut sentences = vec![match (work.copies, work.on_loan) {
        (0, _) => format!("{label} is in the catalogue, but the library has no copy of it at present."),
        (all, _) if all == work.reference => {
            return format!("{label} can't be borrowed, but you can read it here in the library{place}.");
        }
        (1, 1) => format!("Not today: our only copy of {label} is out on loan."),
        (all, out) if all == out => format!("Not today: {} of {label} are out on loan.", all_of(all)),
        _ => {
            let states = [
                (work.on_loan, "out on loan"),
                (work.set_aside, &WorkState::SetAside.to_string()),
                (work.in_repair, &WorkState::InRepair.to_string()),
            ];
            let states = states.into_iter().filter(|(count, _)| *count > 0);
            let states: Vec<String> =
                states.map(|(count, state)| format!("{} {state}", counted(count, "copy is", "copies are"))).collect();
            format!("Not today: no copy of {label} is free. {}.", capitalised(&text::list(&states, "and")))
        }
    }];
    sentences.extend(when_back(work));
    if work.reference > 0 && lendable + work.in_repair > 0 {
        sentences.push(format!("A reference copy can be read here in the library{place}."));
    }
    sentences.join(" ")
}

fn when_back(work: &Holding) -> Option<String> {
    let out = work.on_loan;
    let overdue = work.overdue;
    let undated = work.undated;
    let subject = |count: usize| match (count, out) {
        (1, 1) => "It is".to_owned(),
        (count, out) if count == out => if out == 2 { "Both are" } else { "They are all" }.to_owned(),
        (count, _) => capitalised(&format!("{} {}", number(count), verb(count))),
    };
    let late = (overdue > 0).then(|| format!("{} overdue", subject(overdue)));
    Some(match (work.next_due_back, late) {
        (Some(due), None) if out == 1 => format!("It is due back on {}.", due.in_words()),
        (Some(due), None) if undated == 0 => format!("The first is due back on {}.", due.in_words()),
        (Some(due), None) => format!("The next is due back on {}.", due.in_words()),
        (Some(due), Some(late)) => format!("{late}, and the next is due back on {}.", due.in_words()),
        (None, Some(late)) if undated == 0 => format!("{late}, so I can't say when a copy will be back."),
        (None, Some(late)) => {
            format!("{late}, and the rest out, no date recorded, so I can't say when a copy will be back.")
        }
        (None, None) if undated > 0 => {
            format!("{} out, no date recorded, so I can't say when a copy will be back.", subject(undated))
        }
        (None, None) => return None,
    })
}

/// A work in a list: `"Emma" by Jane Austen: on the shelf`.
pub fn brief(work: &Holding) -> String {
    format!("{}: {}", work.label, standing(work))
}

/// Its state, and its queue where that puts the due date in doubt.
pub fn standing(work: &Holding) -> String {
    match work.state() {
        state @ WorkState::Due(_) if work.holds_waiting > 0 => {
            format!("{state}, with {} waiting", number(work.holds_waiting))
        }
        state => state.to_string(),
    }
}

/// The results that a search for a named book offers: those to choose from, or those that come close.
pub fn offered(found: &Found) -> &[Holding] {
    let most = if found.matched == Matched::None { MAX_SUGGESTIONS } else { found.named.max(1) };
    &found.results[..found.results.len().min(most)]
}

/// A near miss is never an answer about the other book.
pub fn search(query: &str, found: &Found) -> String {
    let query = text::excerpt(query, 200);
    let works = offered(found);
    match (found.matched, works) {
        (Matched::Exact | Matched::Corrected, [work, ..]) => holding(work),
        (Matched::Several, [work]) if found.unsure => {
            format!("Nothing is called exactly \"{query}\". Did you mean {}? That is {}.", work.label, standing(work))
        }
        (Matched::Several, _) if found.unsure => {
            format!("Nothing is called exactly \"{query}\". Did you mean one of these?{}", numbered(works))
        }
        (Matched::Several, _) => format!("Several books could be \"{query}\". Which do you mean?{}", numbered(works)),
        (_, []) => format!("We don't have a book called \"{query}\"."),
        (_, [work]) => {
            format!("We don't have a book called \"{query}\". We do have {}, which is {}.", work.label, standing(work))
        }
        _ => format!("We don't have a book called \"{query}\". The closest that we do have:{}", numbered(works)),
    }
}

/// For a question in which it is unclear where the title ends.
pub fn perhaps(found: &Found) -> String {
    let offer = match offered(found) {
        [work] => format!("Do you mean {}? That is {}.", work.label, standing(work)),
        works => format!("Do you mean one of these?{}", numbered(works)),
    };
    format!("{offer}\nIf you mean another book, put its title in quotation marks.")
}

pub fn list(heading: &str, if_empty: &str, found: &Found) -> String {
    let more = if found.more { "\nThere are more in the catalogue." } else { "" };
    if found.results.is_empty() { if_empty.to_owned() } else { format!("{heading}:{}{more}", numbered(&found.results)) }
}

/// What a search by topic lists.
pub fn topic_heading(topic: &Understood) -> String {
    format!("Books{}", topic_in_words(topic))
}

pub fn nothing_near(topic: &Understood) -> String {
    let why =
        if topic.age.is_some() { " Only books whose records say that they suit that age were looked at." } else { "" };
    format!("I found no books{} in the catalogue.{why}", topic_in_words(topic))
}

fn topic_in_words(topic: &Understood) -> String {
    let about = topic.about.as_ref().map(|about| format!(" to fit \"{}\"", text::excerpt(about, 80)));
    let like = topic.like.as_ref().map(|book| format!(" like {book}"));
    let age = topic.age.map(|age| format!(" for a reader aged {age}"));
    [about, like, age].into_iter().flatten().collect()
}

pub fn numbered(works: &[Holding]) -> String {
    numbered_from(1, works)
}

pub fn numbered_from(first: usize, works: &[Holding]) -> String {
    (first..).zip(works).map(|(number, work)| format!("\n{number}. {}", brief(work))).collect()
}
