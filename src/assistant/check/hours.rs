//! Whether each clause about opening hours is true, and whether they cover the day that was asked about.

use super::{clause::Clause, clause::clauses, phrases::Meaning::*, tokens, tokens::Token};
use crate::assistant::draft::Draft;
use crate::operations::discovery::information::Information;
use crate::values::Day;

/// Follows what an answer says of the hours, a sentence at a time.
pub struct Hours<'a> {
    information: &'a Information,
    /// The days that a clause with none of its own is about.
    days: Vec<Day>,
    covered: Vec<Day>,
}

pub fn is_about_hours(clause: Clause) -> bool {
    clause.says_any(&[Open, Close, Closed, Except]) || clause.0.iter().any(|token| matches!(token, Token::Time(..)))
}

/// For a question about the hours: the answer must cover the day that was asked about, or else some day.
pub fn check(
    sentences: &[Vec<Token>],
    information: &Information,
    asked: Option<Day>,
    draft: &Draft,
) -> Result<(), String> {
    let mut hours = Hours::new(information, asked);
    let sentences: Vec<Vec<Vec<Token>>> = sentences.iter().map(|sentence| clauses(sentence)).collect();
    sentences.iter().try_for_each(|sentence| hours.follow(sentence))?;
    let first =
        sentences.iter().flatten().next().map(|tokens| Clause(tokens)).filter(|first| first.says_any(&[Yes, No]));
    let is_open = information.calendar.is_open(asked.unwrap_or(information.today));
    // Otherwise a yes or no is kept only where the day settles it.
    let is_yes = match draft.at.as_deref().and_then(tokens::leading_time) {
        Some(time) => Some(
            bounds_on(information, asked.unwrap_or(information.today))
                .chunks(2)
                .any(|open| (open[0]..open[1]).contains(&time)),
        ),
        None => draft.aspects.yes_means_open.map_or((!is_open).then_some(false), |open| Some(open == is_open)),
    };
    if first.is_some_and(|first| Some(first.says(Yes)) != is_yes) {
        return Err("its yes or no does not fit the hours".to_owned());
    }
    match asked {
        Some(day) if !hours.covered.contains(&day) => Err(format!("it does not give the hours for {}", day.in_words())),
        None if hours.covered.is_empty() => Err("it gives no hours".to_owned()),
        _ => Ok(()),
    }
}

impl<'a> Hours<'a> {
    pub fn new(information: &'a Information, asked: Option<Day>) -> Self {
        Self { information, days: vec![asked.unwrap_or(information.today)], covered: Vec::new() }
    }

    pub fn follow(&mut self, clauses: &[Vec<Token>]) -> Result<(), String> {
        let (information, today) = (self.information, self.information.today);
        if information.calendar.hours.is_empty() && !clauses.is_empty() {
            return Err("the hours are not recorded".to_owned());
        }
        let after_except = |tokens: &Vec<Token>| {
            let from = tokens.iter().position(|token| *token == Token::Says(Except));
            from.map(|from| days_in(&tokens[from..], today)).unwrap_or_default()
        };
        let excepted: Vec<Day> = clauses.iter().flat_map(after_except).collect();
        // Days that are listed before their hours, as in "Monday, Tuesday and Friday 9 to 5", wait for them.
        let (mut listed, mut last) = (Vec::new(), None);
        for tokens in clauses {
            let clause = Clause(tokens);
            let says_more = clause.says_any(&[
                Out, Due, Overdue, Waiting, Copy, Copies, Zero, Loan, Renew, Fine, Only, Reserved, SetAside,
            ]);
            if says_more
                || clause.count(&[Not]) > 1
                || tokens.iter().any(|token| matches!(token, Token::Span(_) | Token::Period(..) | Token::Name(..)))
            {
                return Err("it speaks of more than the hours".to_owned());
            }
            listed.extend(
                days_in(tokens, today).into_iter().filter(|day| clause.says(Except) || !excepted.contains(day)),
            );
            if !clause.says_any(&[Open, Close, Closed]) && times_in(clause).is_empty() {
                // After "9 to 5 on Monday", more days share those hours.
                if let Some(timed) = last.filter(|&timed| gives_hours_first(timed, today)) {
                    listed.drain(..).try_for_each(|day| holds_on(timed, information, day))?;
                }
                continue;
            }
            let next_open = information.calendar.open_from(self.days[0] + 1);
            if clause.says(First) && clause.says(Open) && listed.iter().any(|&day| day.weekday() != next_open.weekday())
            {
                return Err("it is wrong about when the library next opens".to_owned());
            }
            if !listed.is_empty() {
                self.days = std::mem::take(&mut listed);
            }
            self.days.iter().try_for_each(|&day| holds_on(clause, information, day))?;
            self.covered.extend(&self.days);
            last = Some(clause);
        }
        // And days listed after them take what was last said.
        listed.retain(|day| !excepted.contains(day));
        match last {
            Some(clause) => listed.iter().try_for_each(|&day| holds_on(clause, information, day)),
            None if listed.is_empty() => Ok(()),
            None => Err("it names a day, and leaves unsaid what it claims".to_owned()),
        }
    }
}

fn gives_hours_first(clause: Clause, today: Day) -> bool {
    let time = clause.0.iter().position(|token| matches!(token, Token::Time(..) | Token::Number(_)));
    time.is_some_and(|at| days_in(&clause.0[..at], today).is_empty() && !days_in(&clause.0[at..], today).is_empty())
        && !clause.says(All)
}

/// The minutes at which the library opens and closes, in turn.
fn bounds_on(information: &Information, day: Day) -> Vec<u32> {
    let hours = information.calendar.hours_on(day.weekday()).filter(|_| information.calendar.is_open(day));
    let minutes = |clock: &str| Some(clock[..2].parse::<u32>().ok()? * 60 + clock[3..].parse::<u32>().ok()?);
    hours.iter().flat_map(|hours| hours.split([',', '-'])).filter_map(|clock| minutes(clock.trim())).collect()
}

fn holds_on(clause: Clause, information: &Information, day: Day) -> Result<(), String> {
    let bounds = bounds_on(information, day);
    let is =
        |&(said, may_be_later): &(u32, bool), bound: &u32| said == *bound || (may_be_later && said + 720 == *bound);
    let times = times_in(clause);
    let true_of_day = match (&times[..], bounds.first().zip(bounds.last())) {
        _ if clause.says(Now) || (clause.says(By) && times.is_empty()) => false,
        ([], open) => (clause.says_any(&[Closed, Close]) == clause.says(Not)) == open.is_some(),
        (_, None) => false,
        // "We don't open until ten."
        ([time], Some((opens, _))) if clause.says(Not) && clause.says(Open) && clause.says(Until) => is(time, opens),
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
