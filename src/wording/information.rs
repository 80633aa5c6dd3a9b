//! Opening hours, closures and what else is said of the library itself.

use super::phrases::{bracketed, on_day};
use crate::calendar::WEEKDAYS;
use crate::operations::admin::calendar::{CalendarView, ClosureView};
use crate::operations::admin::meaning::MeaningStatus;
use crate::operations::discovery::{information::Information, staff_page::Paragraph};
use crate::values::{Day, text};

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

/// The paragraph, or where to turn instead.
pub fn paragraph(paragraph: Option<&Paragraph>) -> String {
    match paragraph {
        Some(Paragraph { text, is_sure: true }) => text.clone(),
        Some(Paragraph { text, .. }) => format!("{text}\nIf that doesn't answer it, please ask the staff at the desk."),
        None => "I have nothing recorded about that; please ask the staff at the desk.".to_owned(),
    }
}

pub fn help_in_distress(help_line: Option<&str>) -> String {
    let call = help_line
        .map_or("a crisis help line".to_owned(), |line| format!("this help line: {}", line.trim_end_matches('.')));
    format!(
        "I'm sorry that you are going through this. I am only a program, and you deserve a person. Please talk to someone \
         you trust, or call {call}. If anyone is in danger now, call the emergency number. Our staff will help you to \
         reach someone, too."
    )
}

pub fn dates_moved(view: &CalendarView) -> Option<String> {
    let loans = text::count(view.loans_moved, "due date", "due dates");
    let holds = text::count(view.holds_moved, "pickup deadline", "pickup deadlines");
    (view.loans_moved + view.holds_moved > 0).then(|| format!("Moved {loans} and {holds} to the next open day."))
}

pub fn closure_text(closure: &ClosureView) -> String {
    let until = if closure.to == closure.from { String::new() } else { format!(" to {}", closure.to.in_words()) };
    let reason = closure.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("Closed {}{until}{reason}.", closure.from.in_words())
}

pub fn meaning_status(status: &MeaningStatus) -> String {
    let MeaningStatus { titles_done, titles, .. } = status;
    match &status.problem {
        _ if !status.enabled => "Search by meaning is off: topics are found by their words alone.".to_owned(),
        Some(problem) => format!(
            "Search by meaning needs mending, by enabling it again: {problem} Topics are still found by their words."
        ),
        None if titles_done < titles => {
            format!("Search by meaning is on, for {titles_done} of {titles} titles so far.")
        }
        None => format!("Search by meaning is on, for all {titles} titles."),
    }
}
