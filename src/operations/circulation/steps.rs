//! The steps that the desk's operations share. Each runs inside its caller's transaction.

use schemars::JsonSchema;
use serde::Serialize;

use crate::catalogue::{Copy, CopyStatus};
use crate::db::{self, Conn};
use crate::error::{Reason, Result};
use crate::lending::ledger::{self, Entry, EntryKind};
use crate::lending::notices::{Notice, NoticeKind};
use crate::lending::{Hold, Loan, Outcome, Stock, Whereabouts, loans, rules::copy_name};
use crate::members::Member;
use crate::operations::{audit::Event, house_rules::HouseRules, transaction::Tx};
use crate::values::{Barcode, Day, Money};

/// Whom a copy is to be put aside for, and how to tell them.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct KeptFor {
    pub card: Barcode,
    pub name: String,
    pub email: Option<String>,
    pub phone: Option<String>,
    pub pickup_by: Option<Day>,
}

/// Ends a loan as returned on `day`, and settles its fine, which it gives back.
pub async fn end_loan(
    tx: &mut Tx,
    house: &HouseRules,
    stock: &Stock,
    copy: &Copy,
    loan: &Loan,
    day: Day,
) -> Result<Money> {
    let waiting = stock.queue().filter(|hold| hold.accepts(copy) && stock.is_wanted(copy));
    let wanted_since = waiting.map(|hold| hold.placed_on).min();
    let ended = Loan { ended_on: Some(day), outcome: Some(Outcome::Returned), wanted_since, ..loan.clone() };
    tx.save(&ended).await?;
    let backdated = if day == tx.today { String::new() } else { format!(", as of {}", day.without_weekday()) };
    tx.record(Event::of_loan(format!("Returned {}{backdated}", copy_name(stock, copy)), stock, loan));
    let fine = loan.fine_on(day, &house.calendar, copy.price);
    charge(tx, stock, loan, EntryKind::Fine, fine).await?;
    Ok(fine)
}

/// Brings a loan's charges of one kind to `total`, so that nothing is ever charged or reversed twice.
pub async fn charge(tx: &mut Tx, stock: &Stock, loan: &Loan, kind: EntryKind, total: Money) -> Result<Money> {
    let Some(member) = loan.member_id else { return Ok(Money::ZERO) };
    let amount = ledger::adjustment(&ledger::of_member(&mut tx.conn, member).await?, loan.id, kind, total);
    if amount != Money::ZERO {
        let member_id = Some(member);
        let loan_id = Some(loan.id);
        tx.add(Entry { member_id, loan_id, kind, amount, day: tx.today, ..Entry::default() }).await?;
        let text = if amount > Money::ZERO { format!("Charged {amount}") } else { format!("Took back {}", -amount) };
        tx.record(Event::of_loan(format!("{text} ({kind})"), stock, loan));
    }
    Ok(amount)
}

/// Puts a copy back in stock, and takes back what its borrower was charged for losing it.
pub async fn restock(tx: &mut Tx, stock: &Stock, copy: &Copy) -> Result<Copy> {
    let restocked = Copy { status: CopyStatus::InStock, ..copy.clone() };
    tx.save(&restocked).await?;
    let text = format!("{} is back in stock; it was {}", copy_name(stock, copy), copy.status.in_words());
    tx.record(Event::of_copy(text, stock, copy));
    let last = loans::last_on_copy(&mut tx.conn, copy.id).await?;
    if let Some(loan) = last.filter(|loan| matches!(loan.outcome, Some(Outcome::Lost | Outcome::ClaimedReturned))) {
        tx.save(&Loan { outcome: Some(Outcome::Found), ..loan.clone() }).await?;
        charge(tx, stock, &loan, EntryKind::Lost, Money::ZERO).await?;
    }
    Ok(restocked)
}

/// For a copy in staff's hands: traps it for the next hold, or says again whom it is kept for.
pub async fn serve_queue(tx: &mut Tx, house: &HouseRules, stock: &Stock, copy: &Copy) -> Result<Option<KeptFor>> {
    let stock = tx.stock(stock.work()).await?;
    match stock.whereabouts(copy) {
        Whereabouts::OnLoan(_) | Whereabouts::OutOfStock => return Ok(None),
        Whereabouts::Kept(hold) => return kept_for(&mut tx.conn, hold).await,
        Whereabouts::ToClear(_) => take_off_hold_shelf(tx, &stock, copy).await?,
        Whereabouts::Shelf => {}
    }
    let Some(hold) = stock.next_hold_for(copy) else { return Ok(None) };
    let pickup_by = house.calendar.open_from(tx.today + house.settings.pickup_days);
    let hold = hold.made_ready(copy.id, tx.today, pickup_by);
    tx.save(&hold).await?;
    let text = format!("Put {} on the hold shelf until {}", copy_name(&stock, copy), pickup_by.without_weekday());
    tx.record(Event::of_hold(text, &hold));
    if let Some(member_id) = hold.member_id {
        let notice = Notice { member_id, kind: NoticeKind::HoldReady, hold_id: Some(hold.id), ..Notice::default() };
        tx.add(Notice { queued_on: tx.today, deadline: pickup_by, ..notice }).await?;
    }
    kept_for(&mut tx.conn, &hold).await
}

/// If the copy is on the hold shelf, takes it off. A member who was to collect it goes to the head of the queue.
pub async fn take_off_hold_shelf(tx: &mut Tx, stock: &Stock, copy: &Copy) -> Result<()> {
    let name = copy_name(stock, copy);
    match stock.whereabouts(copy) {
        Whereabouts::Kept(hold) => {
            tx.save(&hold.waiting_again().with_priority(stock.head_priority())).await?;
            tx.record(Event::of_hold(
                format!("Put the hold that {name} was kept for back at the head of the queue"),
                hold,
            ));
        }
        Whereabouts::ToClear(hold) => {
            tx.save(&hold.cleared()).await?;
            tx.record(Event::of_copy(format!("Cleared {name} from the hold shelf"), stock, copy));
        }
        _ => {}
    }
    Ok(())
}

/// Any copy lent to a member fills their hold on the work. Gives the barcode of another copy that was kept for it.
pub async fn fill_hold(tx: &mut Tx, stock: &Stock, member: &Member, lent: &Copy) -> Result<Option<Barcode>> {
    let Some(hold) = stock.hold_of(member.id) else { return Ok(None) };
    let filled = hold.filled_by(lent.id, tx.today);
    tx.save(&filled).await?;
    tx.record(Event::of_hold(format!("Filled the hold on {}", stock.title().label()), hold));
    Ok(filled.copy_id.and_then(|kept| stock.copy(kept)).map(|kept| kept.barcode.clone()))
}

/// A member with no email or phone of their own is reached through their guardian.
pub async fn contact_of(conn: &mut Conn, member: &Member) -> Result<(Option<String>, Option<String>)> {
    let guardian: Member = match member.guardian_id {
        Some(id) => db::require(conn, id).await?,
        None => Member::default(),
    };
    Ok((member.email.clone().or(guardian.email), member.phone.clone().or(guardian.phone)))
}

pub fn record_overrides(tx: &mut Tx, overridden: &[Reason], about: &Event) {
    for reason in overridden {
        tx.record(Event { text: format!("Overrode {}", reason.code), ..about.clone() });
    }
}

pub async fn kept_for(conn: &mut Conn, hold: &Hold) -> Result<Option<KeptFor>> {
    let Some(id) = hold.member_id else { return Ok(None) };
    let member: Member = db::require(conn, id).await?;
    let (email, phone) = contact_of(conn, &member).await?;
    Ok(Some(KeptFor { card: member.card, name: member.name, email, phone, pickup_by: hold.pickup_by }))
}
