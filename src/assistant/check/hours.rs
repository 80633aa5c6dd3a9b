//! Whether each clause about opening hours is true, and whether they cover the day that was asked about.

use super::clause::{Clause, clauses};
use super::phrases::Meaning::*;
use super::tokens::Token;
use crate::operations::information::Information;
use crate::values::Day;

pub fn check(sentences: &[Vec<Token>], information: &Information, asked: Option<Day>) -> Result<(), String> {
    if information.calendar.hours.is_empty() {
        return Err("the hours are not recorded".to_owned());
    }
    let today = information.today;
    let (mut days, mut covered): (Vec<Day>, Vec<Day>) = (vec![asked.unwrap_or(today)], Vec::new());
    let mut answered_yes = None;
    for sentence in sentences {
        let clauses = clauses(sentence);
        let excepted: Vec<Day> = clauses
            .iter()
            .filter(|tokens| tokens.contains(&Token::Says(Except)))
            .flat_map(|tokens| {
                let from = tokens.iter().position(|token| *token == Token::Says(Except)).unwrap_or(0);
                days_in(&tokens[from..], today)
            })
            .collect();
        // Days that are listed before their hours, as in "Monday, Tuesday and Friday 9 to 5", wait for them.
        let (mut listed, mut last) = (Vec::new(), None);
        for tokens in &clauses {
            let clause = Clause(tokens);
            if clause.says_any(&[In, Out, Due, Overdue, Waiting, Copy, Copies, Zero]) || clause.count(&[Not]) > 1 {
                return Err("it speaks of more than the hours".to_owned());
            }
            answered_yes = answered_yes.or(clause.says_any(&[Yes, No]).then(|| clause.says(Yes)));
            listed.extend(
                days_in(tokens, today).into_iter().filter(|day| clause.says(Except) || !excepted.contains(day)),
            );
            if !clause.says_any(&[Open, Close, Closed]) && times_in(clause).is_empty() {
                continue;
            }
            if !listed.is_empty() {
                days = std::mem::take(&mut listed);
            }
            days.iter().try_for_each(|&day| holds_on(clause, information, day))?;
            covered.extend(&days);
            last = Some(clause);
        }
        // And days listed after them take what was last said.
        if let Some(clause) = last {
            listed
                .iter()
                .filter(|day| !excepted.contains(day))
                .try_for_each(|&day| holds_on(clause, information, day))?;
        }
    }
    let day = asked.unwrap_or(today);
    match answered_yes {
        Some(yes) if yes != information.calendar.is_open(day) => Err("its yes or no does not fit the hours".to_owned()),
        _ if !covered.contains(&day) => Err(format!("it does not give the hours for {}", day.in_words())),
        _ => Ok(()),
    }
}

fn holds_on(clause: Clause, information: &Information, day: Day) -> Result<(), String> {
    let hours = information.calendar.hours_on(day.weekday()).filter(|_| information.calendar.is_open(day));
    let minutes = |clock: &str| Some(clock[..2].parse::<u32>().ok()? * 60 + clock[3..].parse::<u32>().ok()?);
    let bounds: Vec<u32> =
        hours.iter().flat_map(|hours| hours.split([',', '-'])).filter_map(|clock| minutes(clock.trim())).collect();
    let is =
        |&(said, may_be_later): &(u32, bool), bound: &u32| said == *bound || (may_be_later && said + 720 == *bound);
    let times = times_in(clause);
    let true_of_day = match (&times[..], bounds.first().zip(bounds.last())) {
        _ if clause.says(Now) => false,
        ([], open) => (clause.says_any(&[Closed, Close]) == clause.says(Not)) == open.is_some(),
        (_, None) => false,
        _ if clause.says_any(&[Not, Closed]) => false,
        ([time], Some((opens, closes))) => is(time, if clause.says_any(&[Close, Until]) { closes } else { opens }),
        (times, _) => times.len() == bounds.len() && times.iter().zip(&bounds).all(|(time, bound)| is(time, bound)),
    };
    if true_of_day { Ok(()) } else { Err(format!("it is wrong about the hours on {}", day.in_words())) }
}

/// Among opening hours, a bare number is an hour.
fn times_in(clause: Clause) -> Vec<(u32, bool)> {
    let time = |token: &Token| match *token {
        Token::Time(minutes, may_be_later) => Some((minutes, may_be_later)),
        Token::Number(hour) => Some((hour.min(99) as u32 * 60, true)),
        _ => None,
    };
    clause.0.iter().filter_map(time).collect()
}

/// A weekday is taken as its next date, so that a closure on it counts.
fn days_in(tokens: &[Token], today: Day) -> Vec<Day> {
    let coming = |weekdays: &mut dyn Iterator<Item = u8>| -> Vec<Day> {
        weekdays.map(|weekday| today + i64::from((weekday + 7 - today.weekday()) % 7)).collect()
    };
    let days = |at: usize| match tokens[at..] {
        [Token::Weekday(first), Token::Says(Until), Token::Weekday(last), ..] => {
            coming(&mut (0..=(last + 7 - first) % 7).map(|step| (first - 1 + step) % 7 + 1))
        }
        [Token::Weekday(weekday), ..] => coming(&mut [weekday].into_iter()),
        [Token::Says(Weekdays), ..] => coming(&mut (1..=5)),
        [Token::Says(Weekend), ..] => coming(&mut (6..=7)),
        [Token::Says(All), ..] => coming(&mut (1..=7)),
        [Token::Says(Today), ..] => vec![today],
        [Token::Says(Tomorrow), ..] => vec![today + 1],
        [Token::Date(day), ..] => vec![day],
        _ => Vec::new(),
    };
    (0..tokens.len()).flat_map(days).collect()
}
