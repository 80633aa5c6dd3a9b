//! Everything that bears on borrowing one work, and what follows from it. Nothing here is stored.

use foldhash::HashMap;

use super::{CopyState, Hold, HoldState, Loan, holds, loans};
use crate::catalogue::{Copy, Title, copies, titles};
use crate::db::Conn;
use crate::error::{Result, refuse};
use crate::values::{CopyId, Day, MemberId, TitleId, WorkId};

#[derive(Debug, Clone, Default)]
pub struct Stock {
    /// The editions, oldest record first. There is at least one.
    pub titles: Vec<Title>,
    pub copies: Vec<Copy>,
    pub open_loans: Vec<Loan>,
    /// As they stand today, in queue order.
    pub holds: Vec<Hold>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Whereabouts<'a> {
    Shelf,
    OnLoan(&'a Loan),
    /// On the hold shelf for a member.
    Kept(&'a Hold),
    /// On the hold shelf for a hold that has ended.
    ToClear(&'a Hold),
    /// Damaged, missing, lost, claimed returned or withdrawn.
    OutOfStock,
}

impl Stock {
    pub async fn load(conn: &mut Conn, work: WorkId, today: Day) -> Result<Self> {
        match Self::load_many(conn, &[work], today).await?.pop() {
            Some(stock) => Ok(stock),
            None => refuse!(not_found, "unknown_book", "There is no {work} in the catalogue."),
        }
    }

    /// In the order asked for, in four queries however many there are.
    pub async fn load_many(conn: &mut Conn, works: &[WorkId], today: Day) -> Result<Vec<Self>> {
        if works.is_empty() {
            return Ok(Vec::new());
        }
        let titles = titles::of_works(conn, works).await?;
        let copies = copies::of_titles(conn, &titles.iter().map(|title| title.id).collect::<Vec<_>>()).await?;
        let loans = loans::open_on_copies(conn, copies.iter().map(|copy| copy.id)).await?;
        let mut holds = holds::live_on_works(conn, works.iter().copied()).await?;
        holds.sort_by_key(Hold::queue_order);

        let mut stocks = vec![Self::default(); works.len()];
        let of_work: HashMap<WorkId, usize> = works.iter().copied().zip(0..).collect();
        let of_title: HashMap<TitleId, usize> = titles.iter().map(|t| (t.id, of_work[&t.work_id])).collect();
        let of_copy: HashMap<CopyId, usize> = copies.iter().map(|c| (c.id, of_title[&c.title_id])).collect();
        titles.into_iter().for_each(|title| stocks[of_title[&title.id]].titles.push(title));
        copies.into_iter().for_each(|copy| stocks[of_copy[&copy.id]].copies.push(copy));
        loans.into_iter().for_each(|loan| stocks[of_copy[&loan.copy_id]].open_loans.push(loan));
        for hold in holds.iter().map(|hold| hold.as_of(today)).filter(|h| h.is_active() || h.copy_id.is_some()) {
            stocks[of_work[&hold.work_id]].holds.push(hold);
        }
        stocks.retain(|stock| !stock.titles.is_empty());
        Ok(stocks)
    }

    /// The edition that stands for the work.
    pub fn title(&self) -> &Title {
        &self.titles[0]
    }

    pub fn work(&self) -> WorkId {
        self.title().work_id
    }

    pub fn title_of(&self, copy: &Copy) -> &Title {
        self.titles.iter().find(|title| title.id == copy.title_id).unwrap_or(self.title())
    }

    pub fn copy(&self, id: CopyId) -> Option<&Copy> {
        self.copies.iter().find(|copy| copy.id == id)
    }

    pub fn loan_on(&self, copy: &Copy) -> Option<&Loan> {
        self.open_loans.iter().find(|loan| loan.copy_id == copy.id)
    }

    pub fn whereabouts(&self, copy: &Copy) -> Whereabouts<'_> {
        match (self.loan_on(copy), self.holds.iter().find(|hold| hold.copy_id == Some(copy.id))) {
            (Some(loan), _) => Whereabouts::OnLoan(loan),
            (_, Some(hold)) if hold.state == HoldState::Ready => Whereabouts::Kept(hold),
            (_, Some(hold)) => Whereabouts::ToClear(hold),
            _ if copy.status == crate::catalogue::CopyStatus::InStock => Whereabouts::Shelf,
            _ => Whereabouts::OutOfStock,
        }
    }

    /// Gives each copy's state, for one working of the pull list.
    pub fn states(&self) -> impl Fn(&Copy) -> CopyState {
        let pulled = self.pull_list();
        move |copy| match self.whereabouts(copy) {
            Whereabouts::Shelf if copy.reference => CopyState::Reference,
            Whereabouts::Shelf if pulled.iter().any(|(_, pulled)| pulled.id == copy.id) => CopyState::ToFetch,
            Whereabouts::Shelf => CopyState::OnShelf,
            Whereabouts::OnLoan(loan) => CopyState::OnLoan(loan.due_on),
            Whereabouts::Kept(_) => CopyState::Kept,
            Whereabouts::ToClear(_) => CopyState::ToClear,
            Whereabouts::OutOfStock => CopyState::OutOfStock(copy.status),
        }
    }

    fn lendable_on_shelf(&self) -> impl Iterator<Item = &Copy> {
        self.copies.iter().filter(|copy| copy.is_lendable() && self.whereabouts(copy) == Whereabouts::Shelf)
    }

    /// The holds that the next copies go to, in order.
    pub fn queue(&self) -> impl Iterator<Item = &Hold> + Clone {
        self.holds.iter().filter(|hold| hold.wants_a_copy())
    }

    pub fn hold_of(&self, member: MemberId) -> Option<&Hold> {
        self.holds.iter().find(|hold| hold.is_active() && hold.member_id == Some(member))
    }

    /// A hold that expired can come back, unless its member has placed another or has the book.
    pub fn can_revive(&self, hold: &Hold) -> bool {
        let has_borrowed = self.open_loans.iter().any(|loan| loan.member_id == hold.member_id);
        let active = |member| self.hold_of(member).map_or(!has_borrowed, |active| active.id == hold.id);
        hold.member_id.is_some_and(active)
    }

    /// The place in the queue, from 1. A suspended hold keeps its place; a ready one has left the queue.
    pub fn position(&self, hold: &Hold) -> Option<usize> {
        let waiting = self.holds.iter().filter(|other| other.state == HoldState::Waiting);
        (1..).zip(waiting).find(|(_, other)| other.id == hold.id).map(|(position, _)| position)
    }

    /// The hold that this copy goes to when it is scanned.
    pub fn next_hold_for(&self, copy: &Copy) -> Option<&Hold> {
        self.queue().find(|hold| copy.is_lendable() && hold.accepts(copy))
    }

    /// The shelf copies that staff should fetch, each for a hold.
    pub fn pull_list(&self) -> Vec<(&Hold, &Copy)> {
        if self.holds.is_empty() {
            return Vec::new();
        }
        let mut shelf: Vec<&Copy> = self.lendable_on_shelf().collect();
        // A hold on any edition leaves alone the editions that other holds insist on.
        shelf.sort_by_key(|copy| self.queue().any(|hold| hold.title_id == Some(copy.title_id)));
        let pull = |hold| Some((hold, shelf.remove(shelf.iter().position(|copy| Hold::accepts(hold, copy))?)));
        self.queue().filter_map(pull).collect()
    }

    /// The copies that anyone may borrow today.
    pub fn available(&self) -> Vec<&Copy> {
        let pulled = self.pull_list();
        self.lendable_on_shelf().filter(|copy| !pulled.iter().any(|(_, pulled)| pulled.id == copy.id)).collect()
    }

    /// Whether a hold waits that this copy could serve, and that no copy on the shelves will.
    pub fn is_wanted(&self, copy: &Copy) -> bool {
        let pulled = self.pull_list();
        let served = |hold: &Hold| pulled.iter().any(|(served, _)| served.id == hold.id);
        copy.is_lendable() && self.queue().any(|hold| hold.accepts(copy) && !served(hold))
    }

    /// A priority that puts a hold ahead of all the others.
    pub fn head_priority(&self) -> i64 {
        self.holds.iter().map(|hold| hold.priority).max().unwrap_or(0) + 1
    }
}
