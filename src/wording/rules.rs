//! The lending rules, for one person and one kind of item.

use crate::catalogue::Medium;
use crate::lending::Terms;
use crate::operations::discovery::information::Rules;
use crate::values::{Money, text};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    Length,
    Renewals,
    MostLoans,
    MostHolds,
    Pickup,
    Fines,
}

pub fn rules(rules: &Rules) -> String {
    use Rule::*;
    some_rules(rules, &[Length, Renewals, MostLoans, MostHolds, Pickup, Fines])
}

pub fn some_rules(rules: &Rules, asked: &[Rule]) -> String {
    let item = rules.item_type.as_ref().map(|item_type| format!("{}:", text::capitalised(&type_name(item_type))));
    let caveat = rules.may_differ_by_member.then(|| "Some kinds of member have other terms.".to_owned());
    item.into_iter().chain(asked.iter().map(|rule| rule.sentence(rules))).chain(caveat).collect::<Vec<_>>().join(" ")
}

impl Rule {
    fn sentence(self, rules: &Rules) -> String {
        let usual = self.amount(&rules.terms);
        let differing = rules.exceptions.iter().filter(|(_, terms)| self.amount(terms) != usual);
        let others: Vec<String> =
            differing.map(|(item_type, terms)| format!("{}: {}", type_name(item_type), self.amount(terms))).collect();
        let others = if others.is_empty() { String::new() } else { format!(" ({})", others.join("; ")) };
        match self {
            Self::Length => format!("A loan lasts {usual}{others}."),
            Self::Renewals if rules.terms.renewals == 0 => format!("It can't be renewed{others}."),
            Self::Renewals => format!("A loan can be renewed {usual}{others} if nobody is waiting."),
            Self::MostLoans | Self::MostHolds => format!("You can have {usual} at a time{others}."),
            Self::Pickup => {
                format!("A hold that is ready is kept for {}.", text::count(rules.pickup_days, "day", "days"))
            }
            Self::Fines if rules.terms.fine_per_day == Money::ZERO => {
                format!("There are no fines for late returns{others}.")
            }
            Self::Fines => format!("A late return costs {usual}{others}."),
        }
    }

    fn amount(self, terms: &Terms) -> String {
        match self {
            Self::Length => text::count(terms.loan_days, "day", "days"),
            Self::Renewals => text::count(terms.renewals, "time", "times"),
            Self::MostLoans => text::count(terms.max_loans, "loan", "loans"),
            Self::MostHolds => text::count(terms.max_holds, "hold", "holds"),
            Self::Pickup => String::new(),
            Self::Fines if terms.fine_per_day == Money::ZERO => "nothing".to_owned(),
            Self::Fines => {
                let cap = terms.fine_cap.map(|cap| format!(", up to {cap}"));
                let grace = format!(", once it is over {} late", text::count(terms.grace_days, "day", "days"));
                let grace = if terms.grace_days > 0 { &grace } else { "" };
                format!("{} for each open day{}{grace}", terms.fine_per_day, cap.unwrap_or_default())
            }
        }
    }
}

fn type_name(item_type: &str) -> String {
    item_type.parse().ok().and_then(Medium::mark).map_or(item_type.replace('_', " "), str::to_owned)
}
