//! One clause's tokens, and the questions that the rules ask of them.

use super::phrases::Meaning;
use super::tokens::{NameKind, Token};
use crate::values::Day;

#[derive(Debug, Clone, Copy)]
pub struct Clause<'a>(pub &'a [Token]);

/// A list of titles stays in one clause, since what is said is said of them all.
pub fn clauses(sentence: &[Token]) -> Vec<Vec<Token>> {
    let tokens: Vec<&Token> = sentence.iter().filter(|token| **token != Token::Says(Meaning::Neutral)).collect();
    let mut clauses = vec![Vec::new()];
    for (at, &token) in tokens.iter().enumerate() {
        let is_list = || {
            let mut later = tokens[at..].iter().filter(|token| ***token != Token::Says(Meaning::Break));
            let current = clauses.last().map(Vec::as_slice).unwrap_or_default();
            let only_names = |tokens: &[Token]| {
                tokens.iter().all(|token| matches!(token, Token::Name(..) | Token::Says(Meaning::By | Meaning::Both)))
            };
            let after_name = matches!(current.last(), Some(Token::Name(NameKind::Title | NameKind::Author, _)));
            let is_title = matches!(later.next(), Some(Token::Name(NameKind::Title, _)));
            let has_own_verb = later.any(|token| **token == Token::Says(Meaning::Verb));
            after_name && is_title && (only_names(current) || !has_own_verb)
        };
        match token {
            Token::Says(Meaning::Break) if is_list() => {}
            Token::Says(Meaning::Break) => clauses.push(Vec::new()),
            Token::Says(Meaning::When) => clauses.push(vec![token.clone()]),
            _ => clauses.last_mut().into_iter().for_each(|clause| clause.push(token.clone())),
        }
    }
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

impl<'a> Clause<'a> {
    pub fn says(self, meaning: Meaning) -> bool {
        self.0.contains(&Token::Says(meaning))
    }

    pub fn says_any(self, meanings: &[Meaning]) -> bool {
        meanings.iter().any(|&meaning| self.says(meaning))
    }

    pub fn count(self, meanings: &[Meaning]) -> usize {
        self.0.iter().filter(|token| matches!(token, Token::Says(meaning) if meanings.contains(meaning))).count()
    }

    pub fn names(self, kind: NameKind) -> impl Iterator<Item = &'a Vec<usize>> {
        self.0.iter().filter_map(move |token| match token {
            Token::Name(of, books) if *of == kind => Some(books),
            _ => None,
        })
    }

    /// Its dates, with "tomorrow" and "in a week" as such.
    pub fn dates(self, today: Day) -> Vec<Day> {
        let date = |token: &Token| match token {
            Token::Date(day) => Some(*day),
            Token::Says(Meaning::Tomorrow) => Some(today + 1),
            Token::Span(days) if !self.says(Meaning::Loan) => Some(today + *days),
            _ => None,
        };
        self.0.iter().filter_map(date).collect()
    }

    pub fn periods(self) -> impl Iterator<Item = (Day, Day)> {
        self.0
            .iter()
            .filter_map(|token| if let Token::Period(first, last) = token { Some((*first, *last)) } else { None })
    }

    pub fn weekdays(self) -> Vec<u8> {
        self.0
            .iter()
            .filter_map(|token| if let Token::Weekday(number) = token { Some(*number) } else { None })
            .collect()
    }

    /// Whether it has a date, a time, a count or a name: anything that could be wrong by itself.
    pub fn has_particulars(self) -> bool {
        self.0.iter().any(|token| !matches!(token, Token::Says(_) | Token::Name(NameKind::Title, _)))
            || self.says_any(&[Meaning::Today, Meaning::Tomorrow])
    }

    pub fn numbers(self) -> Vec<usize> {
        self.0.iter().filter_map(|token| if let Token::Number(number) = token { Some(*number) } else { None }).collect()
    }
}
