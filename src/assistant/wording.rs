//! Facts as sentences. One that says whether a book is in names its title and author.

use crate::calendar::WEEKDAYS;
use crate::catalogue::search::Matched;
use crate::lending::HoldState;
use crate::operations::discovery::availability::{Availability, Holding, Yours};
use crate::operations::discovery::{find::Found, information::Information};
use crate::operations::members::accounts::Account;
use crate::tools::{Fact, Listed};
use crate::values::{Day, Money, text, text::capitalised};

const MAX_LINES: usize = 20;
const MAX_SUGGESTIONS: usize = 3;

pub fn fact(fact: &Fact) -> String {
    match fact {
        Fact::Search { query, found } if query.is_empty() => {
            list("The catalogue has", "I found nothing like that in the catalogue.", found)
        }
        Fact::Search { query, found } => search(query, found),
        Fact::Book(book) => availability(book),
        Fact::Information(information) => [week(information), rules(information)]
            .into_iter()
            .chain(information.page.clone())
            .collect::<Vec<_>>()
            .join("\n"),
        Fact::Account { account: held, own } => account(held, *own),
        Fact::Overdue(copies) => staff_list(copies, "overdue", "overdue"),
        Fact::PullList(copies) => staff_list(copies, "to fetch for holds", "pull-list"),
        Fact::Done(sentence) => sentence.clone(),
        Fact::Weather(weather) => {
            let conditions = weather.conditions.map(|conditions| format!(" ({conditions})")).unwrap_or_default();
            format!(
                "It is {} °C in {}{conditions}. Weather data by Open-Meteo.com.",
                weather.temperature_c, weather.location
            )
        }
    }
}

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
            sentences.push(format!(
                "Your hold is number {position} in the queue{}.",
                if suspended { ", and is suspended" } else { "" }
            ));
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
    let (label, lendable) = (&work.label, work.available + work.on_loan + work.set_aside);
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
                (work.set_aside, "set aside for a hold"),
                (work.in_repair, "being repaired"),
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
    let (out, overdue, undated) = (work.on_loan, work.overdue, work.undated);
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
    format!("{}: {}", work.label, state(work))
}

pub fn state(work: &Holding) -> String {
    match work.next_due_back {
        _ if work.available > 0 => "on the shelf".to_owned(),
        _ if work.copies == 0 => "not in stock at present".to_owned(),
        _ if work.copies == work.reference => "for reading in the library only".to_owned(),
        Some(due) if work.holds_waiting > 0 => {
            format!("out, due back on {}, with {} waiting", due.without_weekday(), number(work.holds_waiting))
        }
        Some(due) => format!("out, due back on {}", due.without_weekday()),
        None if work.overdue > 0 => "out, and overdue".to_owned(),
        None if work.on_loan > 0 => "out, no date recorded".to_owned(),
        None => "not free today".to_owned(),
    }
}

/// The results that a search for a named book offers: those to choose from, or those that come close.
pub fn offered(found: &Found) -> &[Holding] {
    let most = if found.matched == Matched::None { MAX_SUGGESTIONS } else { found.named.max(1) };
    &found.results[..found.results.len().min(most)]
}

/// A near miss is never an answer about the other book.
pub fn search(query: &str, found: &Found) -> String {
    let (query, works) = (text::excerpt(query, 200), offered(found));
    match (found.matched, works) {
        (Matched::Exact | Matched::Corrected, [work, ..]) => holding(work),
        (Matched::Several, [work]) if found.unsure => {
            format!("Nothing is called exactly \"{query}\". Did you mean {}? That is {}.", work.label, state(work))
        }
        (Matched::Several, _) if found.unsure => {
            format!("Nothing is called exactly \"{query}\". Did you mean one of these?{}", numbered(works))
        }
        (Matched::Several, _) => format!("Several books could be \"{query}\". Which do you mean?{}", numbered(works)),
        (_, []) => format!("We don't have a book called \"{query}\"."),
        (_, [work]) => {
            format!("We don't have a book called \"{query}\". We do have {}, which is {}.", work.label, state(work))
        }
        _ => format!("We don't have a book called \"{query}\". The closest that we do have:{}", numbered(works)),
    }
}

/// For a question in which it is unclear where the title ends.
pub fn perhaps(found: &Found) -> String {
    let offer = match offered(found) {
        [work] => format!("Do you mean {}? That is {}.", work.label, state(work)),
        works => format!("Do you mean one of these?{}", numbered(works)),
    };
    format!("{offer}\nIf you mean another book, put its title in quotation marks.")
}

pub fn list(heading: &str, if_empty: &str, found: &Found) -> String {
    let more = if found.more { "\nThere are more in the catalogue." } else { "" };
    if found.results.is_empty() { if_empty.to_owned() } else { format!("{heading}:{}{more}", numbered(&found.results)) }
}

fn numbered(works: &[Holding]) -> String {
    (1..).zip(works).map(|(number, work)| format!("\n{number}. {}", brief(work))).collect()
}

pub fn day_hours(information: &Information, day: Day) -> String {
    let Information { calendar, today, .. } = information;
    let when = match day - *today {
        0 => format!("today, {}", day.in_words()),
        1 => format!("tomorrow, {}", day.in_words()),
        _ => format!("on {}", day.in_words()),
    };
    let next = calendar.open_from(day);
    let reopening = calendar
        .hours_on(next.weekday())
        .map(|hours| format!(" It next opens on {}, {hours}.", next.in_words()))
        .unwrap_or_default();
    match (calendar.closure_on(day), calendar.hours_on(day.weekday())) {
        (Some(closure), _) => {
            format!("The library is closed {when}{}.{reopening}", bracketed(closure.reason.as_deref()))
        }
        (None, Some(hours)) => format!("The library is open {when}, {hours}."),
        (None, None) if calendar.hours.is_empty() => {
            "The opening hours are not recorded; please ask the library's staff.".to_owned()
        }
        (None, None) => format!("The library is closed {when}.{reopening}"),
    }
}

pub fn week(information: &Information) -> String {
    let Information { calendar, today, .. } = information;
    let days: Vec<(&str, &str)> =
        (1..).zip(WEEKDAYS).map(|(number, name)| (name, calendar.hours_on(number).unwrap_or("closed"))).collect();
    let run = |days: &[(&str, &str)]| match days {
        [(first, hours), .., (last, _)] => format!("{first} to {last} {hours}"),
        _ => format!("{} {}", days[0].0, days[0].1),
    };
    let mut sentences = vec![day_hours(information, *today)];
    if !calendar.hours.is_empty() {
        sentences.push(format!(
            "The usual hours are: {}.",
            days.chunk_by(|a, b| a.1 == b.1).map(run).collect::<Vec<_>>().join("; ")
        ));
    }
    for closure in calendar.closures.iter().filter(|closure| (1..=60).contains(&(closure.first_day - *today))) {
        let until = on_day(" until", Some(closure.last_day).filter(|&last| last != closure.first_day));
        sentences.push(format!(
            "It will be closed on {}{until}{}.",
            closure.first_day.in_words(),
            bracketed(closure.reason.as_deref())
        ));
    }
    sentences.join(" ")
}

pub fn rules(information: &Information) -> String {
    let terms = information.terms;
    let fines = match terms.fine_per_day {
        Money::ZERO => "There are no fines for late returns.".to_owned(),
        rate => format!(
            "A late return costs {rate} for each open day{}.",
            terms.fine_cap.map(|cap| format!(", up to {cap}")).unwrap_or_default()
        ),
    };
    format!(
        "A loan lasts {}, and can be renewed {} if nobody is waiting. You can have {} and {} at a time, and a hold is kept for {}. {fines}{}",
        text::count(terms.loan_days, "day", "days"),
        text::count(terms.renewals, "time", "times"),
        text::count(terms.max_loans, "loan", "loans"),
        text::count(terms.max_holds, "hold", "holds"),
        text::count(information.pickup_days, "day", "days"),
        if information.terms_vary { " Some kinds of item or member have other terms." } else { "" },
    )
}

fn account(account: &Account, own: bool) -> String {
    let (have, owe) = if own { ("You have", "You owe") } else { ("That member has", "That member owes") };
    let mut lines = vec![match account.loans.len() {
        0 => format!("{have} nothing on loan."),
        count => format!("{have} {}:", counted(count, "loan", "loans")),
    }];
    for loan in &account.loans {
        let due = loan.due.map_or(", no date recorded".to_owned(), |due| format!(", due {}", due.in_words()));
        lines.push(format!("- \"{}\"{due}{}", loan.title, if loan.overdue { " (overdue)" } else { "" }));
    }
    lines.push(if account.holds.is_empty() {
        format!("{have} no holds.")
    } else {
        format!("{have} {}:", counted(account.holds.len(), "hold", "holds"))
    });
    for hold in &account.holds {
        let state = match (hold.state, hold.position, hold.expected) {
            (HoldState::Ready, ..) => format!("ready to collect{}", on_day(" until", hold.pickup_by)),
            (_, Some(position), _) if hold.suspended => format!("number {position} in the queue, and suspended"),
            (_, Some(position), Some(expected)) => {
                format!("number {position} in the queue, probably ready around {}", expected.likely.without_weekday())
            }
            (_, position, _) => format!("number {} in the queue", position.unwrap_or(1)),
        };
        lines.push(format!("- \"{}\", {state}", hold.title));
    }
    lines.push(if account.balance > Money::ZERO {
        format!("{owe} {}.", account.balance)
    } else {
        format!("{owe} nothing.")
    });
    if account.accruing > Money::ZERO {
        lines.push(format!("Returning the overdue loans today would add {} in fines.", account.accruing));
    }
    lines.join("\n")
}

fn staff_list(copies: &[Listed], what: &str, report: &str) -> String {
    let line = |copy: &Listed| {
        format!(
            "\n- \"{}\" ({}){}{}",
            copy.title,
            copy.barcode,
            on_day(", due", copy.due),
            bracketed(copy.shelf.as_deref())
        )
    };
    match copies.len() {
        0 => format!("No copy is {what}."),
        count => format!(
            "{} {what}:{}\n`bookdesk report {report}` lists them all, with the members.",
            capitalised(&counted(count, "copy is", "copies are")),
            copies.iter().take(MAX_LINES).map(line).collect::<String>()
        ),
    }
}

fn on_day(before: &str, day: Option<Day>) -> String {
    day.map(|day| format!("{before} {}", day.in_words())).unwrap_or_default()
}

fn bracketed(remark: Option<&str>) -> String {
    remark.map(|remark| format!(" ({remark})")).unwrap_or_default()
}

pub const NUMBERS: [&str; 13] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

fn number(count: usize) -> String {
    NUMBERS.get(count).map_or(count.to_string(), |&word| word.to_owned())
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", number(count), if count == 1 { one } else { many })
}

fn all_of(copies: usize) -> String {
    if copies == 2 { "both copies".to_owned() } else { format!("all {} copies", number(copies)) }
}

fn verb(count: usize) -> &'static str {
    if count == 1 { "is" } else { "are" }
}
