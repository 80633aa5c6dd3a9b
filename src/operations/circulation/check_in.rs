//! Taking copies back. A scan also traps a shelf copy for a hold, clears the hold shelf, and finds what was lost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::{self, KeptFor};
use crate::access::{Action, Actor};
use crate::catalogue::{Copy, CopyStatus};
use crate::error::{Remedy, Result, refuse};
use crate::lending::{Stock, Whereabouts, rules::copy_name};
use crate::library::Library;
use crate::members::Member;
use crate::operations::{house_rules::HouseRules, resolve, resolve::Book, transaction::Tx};
use crate::values::{Barcode, Day, Money, word_enum};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct CheckIn {
    /// A barcode; or an ISBN, id or title, if it doesn't matter which copy
    #[arg(required = true, value_name = "COPY")]
    #[serde(rename = "barcodes")]
    pub copies: Vec<String>,
    /// Who is returning it, when a title is out to several people
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
    /// The day it really came back, as for the book drop
    #[arg(long, value_name = "DATE")]
    pub on: Option<Day>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Returns {
    pub returns: Vec<Return>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Return {
    pub barcode: Barcode,
    pub title: String,
    pub was: Was,
    pub days_late: i64,
    pub fine: Money,
    /// The card of the member to put it aside for.
    pub hold_for: Option<Barcode>,
    pub hold: Option<KeptFor>,
    pub shelf: Option<String>,
    pub status: CopyStatus,
}

word_enum! {
    /// Where the records had the copy before the scan.
    Was {
        OnLoan = "on_loan",
        OnShelf = "on_shelf",
        OnHoldShelf = "on_hold_shelf",
        Missing = "missing",
    }
}

pub async fn check_in(library: &Library, actor: &Actor, request: CheckIn) -> Result<Returns> {
    let mut tx = Tx::begin(library, actor, Action::Return).await?;
    crate::operations::edited_fields::copies(&request.copies)?;
    let house = HouseRules::load(&mut tx.conn).await?;
    let member = resolve::member_if_any(&mut tx.conn, actor, request.member.as_deref()).await?;
    let day = request.on.unwrap_or(tx.today);
    if day > tx.today {
        refuse!(invalid, "future_date", "A return can't be dated {}, which has not come yet.", day.without_weekday());
    }
    let mut returns: Vec<Return> = Vec::new();
    for typed in &request.copies {
        let book = tx.book(typed).await?;
        let scanned_twice = |copy: &Copy| returns.iter().any(|earlier| earlier.barcode == copy.barcode);
        if !book.copy.as_ref().is_some_and(scanned_twice) {
            let copy = choose(&book, member.as_ref())?;
            returns.push(take_back(&mut tx, &house, &book.stock, copy, day).await?);
        }
    }
    tx.commit().await?;
    Ok(Returns { returns })
}

/// A copy on loan, or else one that a scan would do something for.
fn choose(book: &Book, member: Option<&Member>) -> Result<Copy> {
    let stock = &book.stock;
    let need = |copy: &Copy| match stock.whereabouts(copy) {
        Whereabouts::OnLoan(_) => Some(0),
        Whereabouts::ToClear(_) => Some(1),
        Whereabouts::Shelf => stock.next_hold_for(copy).map(|_| 2),
        Whereabouts::Kept(_) => Some(3),
        Whereabouts::OutOfStock => (!matches!(copy.status, CopyStatus::Withdrawn | CopyStatus::Damaged)).then_some(4),
    };
    let mut copies = book.copies();
    match (copies.iter().filter_map(|copy| need(copy)).min(), &book.copy) {
        (Some(first @ 1..), _) if member.is_none() => {
            copies.retain(|copy| need(copy) == Some(first));
            book.any_of(&copies)
        }
        (None, Some(copy)) if copy.status != CopyStatus::InStock => {
            let name = copy_name(stock, copy);
            let status = copy.status.in_words();
            refuse!(conflict, "not_on_loan" => Remedy::RestockCopy, "{name} is not on loan but {status}.")
        }
        _ => book.copy_on_loan(member),
    }
}

async fn take_back(tx: &mut Tx, house: &HouseRules, stock: &Stock, mut copy: Copy, day: Day) -> Result<Return> {
    let mut days_late = 0;
    let mut fine = Money::ZERO;
    let was = match stock.whereabouts(&copy) {
        Whereabouts::OnLoan(loan) => {
            if let Some(lent) = loan.lent_on.filter(|&lent| day < lent) {
                let name = copy_name(stock, &copy);
                let lent = lent.without_weekday();
                refuse!(invalid, "before_loan", "{name} was lent on {lent}, so it can't have come back before then.");
            }
            days_late = loan.due_on.map_or(0, |due| (day - due).max(0));
            fine = steps::end_loan(tx, house, stock, &copy, loan, day).await?;
            Was::OnLoan
        }
        Whereabouts::OutOfStock => {
            copy = steps::restock(tx, stock, &copy).await?;
            Was::Missing
        }
        Whereabouts::Kept(_) | Whereabouts::ToClear(_) => Was::OnHoldShelf,
        Whereabouts::Shelf => Was::OnShelf,
    };
    let hold = steps::serve_queue(tx, house, stock, &copy).await?;
    Ok(Return {
        title: stock.title_of(&copy).title.clone(),
        was,
        days_late,
        fine,
        hold_for: hold.as_ref().map(|hold| hold.card.clone()),
        hold,
        shelf: copy.place(),
        status: copy.status,
        barcode: copy.barcode,
    })
}
