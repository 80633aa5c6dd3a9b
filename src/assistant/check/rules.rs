//! Whether a clause about the lending rules is true.

use super::{clause::Clause, clause::clauses, phrases::Meaning::*, tokens::Token};
use crate::assistant::intent::Rule;
use crate::operations::discovery::information::Information;
use crate::values::Money;

/// A span of days is a loan's length, unless the clause is about when a copy comes back.
pub fn is_about_rules(clause: Clause) -> bool {
    let has_span = clause.0.iter().any(|token| matches!(token, Token::Span(_)));
    clause.says_any(&[Loan, Renew, Fine])
        || (has_span && clause.says(In) && !clause.says_any(&[Due, Will, Hedge, Not, Until]))
}

/// For a question about one rule: the answer must give it, and say nothing that is not a rule.
pub fn answer(sentences: &[Vec<Token>], asked: Rule, information: &Information) -> Result<(), String> {
    let (mut gives_it, terms) = (false, information.terms);
    match asked {
        Rule::MostLoans => return gives_figure(sentences, Token::Number(terms.max_loans as usize), false),
        Rule::MostHolds => return gives_figure(sentences, Token::Number(terms.max_holds as usize), true),
        Rule::Pickup => return gives_figure(sentences, Token::Span(information.pickup_days), true),
        Rule::Length | Rule::Renewals | Rule::Fines => {}
    }
    for tokens in sentences.iter().flat_map(|sentence| clauses(sentence)) {
        let clause = Clause(&tokens);
        let is_idle = |token: &Token| match (token, asked) {
            (Token::Says(Yes), Rule::Renewals) => terms.renewals > 0,
            (Token::Says(No), Rule::Fines) => terms.fine_per_day == Money::ZERO,
            _ => false,
        };
        if is_about_rules(clause) {
            check(clause, information)?;
            let about = if clause.says(Fine) {
                Rule::Fines
            } else if clause.says(Renew) {
                Rule::Renewals
            } else {
                Rule::Length
            };
            gives_it |= about == asked && (about != Rule::Renewals || !clause.numbers().is_empty());
        } else if !tokens.iter().all(is_idle) {
            return Err("it speaks of more than the lending rules".to_owned());
        }
    }
    if gives_it { Ok(()) } else { Err("it does not give the rule that was asked about".to_owned()) }
}

/// A limit is one figure, said as a rule ("you can have") and not of the asker ("you have").
fn gives_figure(sentences: &[Vec<Token>], figure: Token, is_of_holds: bool) -> Result<(), String> {
    let tokens = sentences.concat();
    let is_plain = |token: &Token| match token {
        Token::Says(meaning) => {
            matches!(meaning, Neutral | Break | Verb | Hedge | Held | In | Out | Loan | Waiting | SetAside | Yes)
        }
        other => *other == figure,
    };
    let clause = Clause(&tokens);
    let is_of_them = clause.says_any(&[Waiting, SetAside]) || matches!(figure, Token::Span(_));
    let is_right = tokens.contains(&figure) && clause.says_any(&[Verb, Hedge]) && is_of_them == is_of_holds;
    if is_right && tokens.iter().all(is_plain) { Ok(()) } else { Err("it is wrong about the lending rules".to_owned()) }
}

pub fn check(clause: Clause, information: &Information) -> Result<(), String> {
    let (terms, denied) = (information.terms, clause.count(&[Not, Zero]));
    let spans: Vec<i64> =
        clause.0.iter().filter_map(|token| if let Token::Span(days) = token { Some(*days) } else { None }).collect();
    let counts = clause.numbers();
    let has_date = clause
        .0
        .iter()
        .any(|token| matches!(token, Token::Date(_) | Token::Period(..) | Token::Weekday(_) | Token::Says(Tomorrow)));
    let says_more = has_date
        || clause.says_any(&[Out, Waiting, Reserved, SetAside, Open, Close, Closed, All])
        || (clause.says(Due) && !clause.says(Fine))
        || (clause.says(Renew) && clause.says_any(&[Will, Now, Today]));
    let holds = match (clause.says(Fine), clause.says(Renew)) {
        _ if says_more || denied > 1 => false,
        (true, _) => denied == 1 && terms.fine_per_day == Money::ZERO && counts.is_empty() && spans.is_empty(),
        (_, true) => {
            denied == 0
                && terms.renewals > 0
                && spans.is_empty()
                && counts.iter().all(|&count| count as i64 == terms.renewals)
        }
        _ => denied == 0 && spans == [terms.loan_days] && counts.iter().all(|&count| count == 1),
    };
    if holds { Ok(()) } else { Err("it is wrong about the lending rules".to_owned()) }
}
