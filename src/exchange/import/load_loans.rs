//! Carries over open loans. One that the library knows already, from any file, counts once.

use foldhash::HashSet;

use super::{batches::Raw, cells::Cells, headings::Field, member_and_book::Named, run::Loader, run::Run};
use crate::catalogue::{Copy, CopyStatus};
use crate::db;
use crate::error::{Result, refuse};
use crate::lending::{Loan, Whereabouts, loans, loans::Renewal};
use crate::values::{Day, LoanId, MemberId};

pub struct Listed {
    named: Named,
    due: Option<Day>,
    lent_on: Option<Day>,
    renewals: usize,
}

#[derive(Default)]
pub struct Loans {
    /// The loans that rows of this file have been matched to.
    taken: HashSet<LoanId>,
}

pub fn read(cells: &mut Cells) -> Result<Listed, String> {
    let (due, lent_on) = (cells.day(Field::Due)?, cells.day(Field::LentOn)?);
    if due.zip(lent_on).is_some_and(|(due, lent_on)| due < lent_on) {
        return Err("it is due before it was lent".to_owned());
    }
    if cells.raw(Field::Returned).next().is_some_and(|cell| super::cells::flag(cell) != Some(false)) {
        return Err("it has been returned, and only open loans are carried over".to_owned());
    }
    Ok(Listed {
        named: Named::read(cells)?,
        due,
        lent_on,
        renewals: cells.count(Field::Renewals)?.unwrap_or(0).min(100),
    })
}

impl Loader for Loans {
    type Record = Listed;

    async fn load(&mut self, run: &mut Run, row: usize, listed: Listed, _: &Raw) -> Result<()> {
        let (member, book) = (listed.named.member(run).await?, listed.named.book(run).await?);
        let stock = &book.stock;
        let member_id = member.as_ref().map(|member| member.id);
        let mut copies = book.copies();
        let is_meant =
            |loan: &&Loan| !self.taken.contains(&loan.id) && copies.iter().any(|copy| copy.id == loan.copy_id);
        let open: Vec<&Loan> = stock.open_loans.iter().filter(is_meant).collect();
        let carried =
            loans::carried_over_on_copies(&mut run.tx.conn, copies.iter().map(|copy| copy.id).collect::<Vec<_>>())
                .await?;
        let is_same = |loan: &&Loan| member_id.is_none_or(|id| loan.member_id == Some(id));
        let ended = |nameless: bool| {
            carried
                .iter()
                .filter(is_meant)
                .find(|loan| loan.member_id.is_none() == nameless && listed.has_ended_as(loan, member_id))
        };
        // The loan with this due date is the one that a titles file dated, and an undated one is the next best.
        let adoptable = open.iter().copied().filter(|loan| loan.member_id.is_none() && loan.carried_over);
        let adoptable = adoptable.min_by_key(|loan| (loan.due_on != listed.due, loan.due_on.is_some()));
        let dated_return = ended(true).filter(|loan| loan.due_on.is_some() && loan.due_on == listed.due);
        let known = open
            .iter()
            .copied()
            .filter(|loan| loan.member_id.is_some())
            .find(is_same)
            .or(ended(false))
            .or(dated_return);
        if let Some(loan) = known.or(ended(true).filter(|_| adoptable.is_none())) {
            self.taken.insert(loan.id);
            return Ok(());
        }
        copies.retain(|copy| stock.whereabouts(copy) == Whereabouts::Shelf && copy.status == CopyStatus::InStock);
        copies.sort_by_key(|copy| (copy.reference, copy.labelled));
        let copy: &Copy =
            match (adoptable.and_then(|loan| stock.copy(loan.copy_id)).or(copies.first().copied()), &book.copy) {
                (Some(copy), _) => copy,
                (None, Some(copy)) => {
                    refuse!(conflict, "copy_on_loan", "the copy {} is {}", copy.barcode, stock.states()(copy))
                }
                (None, None) => {
                    refuse!(conflict, "copy_on_loan", "{} has no copy left on the shelf", stock.title().label())
                }
            };
        if adoptable.is_none() && book.copy.is_none() && copy.labelled && copies.len() > 1 {
            run.report.warn(row, format!("it gives no barcode, so the loan was put on the copy {}", copy.barcode));
        }
        let category = member.as_ref().and_then(|member| member.category.as_deref());
        let terms = run.house.policies.for_copy(category, copy, stock.title_of(copy));
        let lent_on = listed.lent_on.or(adoptable.and_then(|loan| loan.lent_on));
        let due = listed.due;
        let mut loan = Loan::from_file(copy.id, terms, member_id, lent_on, due);
        loan.renewals.0 = vec![Renewal { on: lent_on.unwrap_or(Day::FIRST), was_due: None }; listed.renewals];
        let id = match adoptable {
            Some(old) => {
                // A renewal at the desk since the file was made stands.
                let renewed = !old.renewals.is_empty();
                loan = Loan { id: old.id, due_on: if renewed { old.due_on } else { due.or(old.due_on) }, ..loan };
                loan.renewals = if renewed { old.renewals.clone() } else { loan.renewals };
                if (loan.member_id, loan.lent_on, loan.due_on) != (old.member_id, old.lent_on, old.due_on) {
                    run.tx.save(&loan).await?;
                    run.report.counts.loans_updated += 1;
                }
                old.id
            }
            None => {
                run.report.counts.loans_added += 1;
                db::insert(&mut run.tx.conn, loan).await?.id
            }
        };
        self.taken.insert(id);
        Ok(())
    }
}

impl Listed {
    /// Whether this is a loan that was carried over before, and has ended at the desk since.
    fn has_ended_as(&self, loan: &Loan, member: Option<MemberId>) -> bool {
        let Some(ended) = loan.ended_on else { return false };
        let began_in_time = match (self.lent_on, self.due.zip(loan.due_on)) {
            (Some(lent_on), _) => lent_on <= ended,
            (None, Some((listed, due))) => listed <= due.max(ended),
            (None, None) => true,
        };
        began_in_time && (loan.member_id.is_none() || member.is_none() || loan.member_id == member)
    }
}
