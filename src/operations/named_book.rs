//! A work as someone named it, and which of its editions or copies they mean.

use crate::catalogue::{Copy, Title};
use crate::error::{Refusal, Result, refuse};
use crate::lending::{Stock, Whereabouts};
use crate::members::Member;
use crate::values::{Day, Isbn, TitleId};

/// One work, and how narrowly it was named.
pub struct Book {
    pub stock: Stock,
    pub editions: Vec<TitleId>,
    pub copy: Option<Copy>,
}

impl Book {
    /// The copies that the typed text could mean.
    pub fn copies(&self) -> Vec<&Copy> {
        let in_edition = |copy: &&Copy| self.editions.is_empty() || self.editions.contains(&copy.title_id);
        let is_named = |copy: &&Copy| self.copy.as_ref().is_none_or(|named| named.id == copy.id);
        self.stock.copies.iter().filter(in_edition).filter(is_named).collect()
    }

    /// The one edition that is meant.
    pub fn edition(&self) -> Result<&Title> {
        let is_meant = |title: &&Title| self.editions.is_empty() || self.editions.contains(&title.id);
        let editions: Vec<&Title> = self.stock.titles.iter().filter(is_meant).collect();
        if let [only] = editions[..] {
            return Ok(only);
        }
        let describe = |title: &&Title| {
            let facts = [title.year.map(|year| year.to_string()), title.details.publisher.clone()];
            let facts = facts.into_iter().flatten().chain(title.isbns.first().map(Isbn::to_string));
            format!("{}  {}", title.id, [title.label()].into_iter().chain(facts).collect::<Vec<_>>().join(", "))
        };
        let message = format!("{} has several editions; name one by its id.", self.stock.title().label());
        Err(Refusal::ambiguous("ambiguous_edition", message, editions.iter().map(describe).collect()).into())
    }

    /// The first of `candidates`, if it doesn't matter which is meant: nothing tells unlabelled copies apart,
    /// unless they are out to different people.
    pub fn any_of(&self, candidates: &[&Copy]) -> Result<Copy> {
        let borrower = |copy: &Copy| self.stock.loan_on(copy).map(|loan| loan.member_id);
        let label = self.stock.title().label();
        let Some(&first) = candidates.first() else {
            refuse!(not_found, "no_copies", "The library has no copy of {label}.")
        };
        let one_borrower = candidates.iter().all(|copy| borrower(copy) == borrower(first));
        if candidates.len() == 1 || (one_borrower && candidates.iter().all(|copy| !copy.labelled)) {
            return Ok(first.clone());
        }
        let state = self.stock.states();
        let describe = |copy: &&Copy| format!("{}  {}", copy.barcode, state(copy));
        let or_member = if candidates.iter().all(|copy| borrower(copy).is_some()) { ", or the member" } else { "" };
        let message = format!("{label} could be {} copies; give the barcode{or_member}.", candidates.len());
        Err(Refusal::ambiguous("ambiguous_copy", message, candidates.iter().map(describe).collect()).into())
    }

    /// The copy on loan that is meant, and soonest due among equals.
    pub fn copy_on_loan(&self, borrower: Option<&Member>) -> Result<Copy> {
        let mut out = self.copies();
        out.retain(|copy| {
            self.stock.loan_on(copy).is_some_and(|loan| borrower.is_none_or(|m| loan.member_id == Some(m.id)))
        });
        out.sort_by_key(|copy| self.stock.loan_on(copy).map(|loan| loan.due_on.unwrap_or(Day::LAST)));
        if out.is_empty() {
            let to = borrower.map(|member| format!(" to card {}", member.card)).unwrap_or_default();
            refuse!(conflict, "not_on_loan", "{} is not on loan{to}.", self.name());
        }
        self.any_of(&out)
    }

    /// The one copy that is meant, for changing it. Of unlabelled ones, that is one on the shelf.
    pub fn one_copy(&self, suits: impl Fn(&Copy) -> bool) -> Result<Copy> {
        let all = self.copies();
        let suitable: Vec<&Copy> = all.iter().copied().filter(|copy| suits(copy)).collect();
        let at_hand = |copy: &&Copy| !copy.labelled && self.stock.whereabouts(copy) == Whereabouts::Shelf;
        let unlabelled: Vec<&Copy> = suitable.iter().copied().filter(at_hand).collect();
        self.any_of([&unlabelled, &suitable].into_iter().find(|copies| !copies.is_empty()).unwrap_or(&all))
    }

    fn name(&self) -> String {
        match &self.copy {
            Some(copy) => crate::lending::rules::copy_name(&self.stock, copy),
            None => self.stock.title().label(),
        }
    }
}
