//! Adding copies, relabelling them, and taking them out of stock and back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::titles::{self, TitleFields};
use crate::access::{Action, Actor};
use crate::catalogue::{Copy, CopyStatus, Title, copies::GENERATED_PREFIX};
use crate::error::{Result, refuse};
use crate::lending::{CopyState, Stock, Whereabouts, rules::copy_name};
use crate::library::Library;
use crate::operations::circulation::{loans, loans::LoanView, steps, steps::KeptFor};
use crate::operations::numbering::{self, FormerNumber};
use crate::operations::resolve::{self, LookupMode};
use crate::operations::{audit::Event, edited_fields, house_rules::HouseRules, transaction::Tx};
use crate::values::{Barcode, Day, Money, TitleId, WorkId};

/// In an edit, a field that is left out stays as it is, and an empty one is cleared.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct CopyFields {
    /// The number on its label. A new copy without one gets a generated number
    #[arg(long)]
    pub barcode: Option<Barcode>,
    /// It is for reading in the library only
    #[arg(long)]
    #[serde(default)]
    pub reference: bool,
    /// It may be lent
    #[arg(long, conflicts_with = "reference")]
    #[serde(default)]
    pub lendable: bool,
    /// What loan policies know it as; by default, the title's medium
    #[arg(long, value_name = "TYPE")]
    pub item_type: Option<String>,
    /// The section or room that it stands in
    #[arg(long)]
    pub shelf: Option<String>,
    /// Its call number
    #[arg(long, value_name = "MARK")]
    pub shelf_mark: Option<String>,
    /// Which issue of a magazine it is
    #[arg(long)]
    pub issue: Option<String>,
    /// What a member who loses it is charged
    #[arg(long, value_name = "AMOUNT")]
    pub price: Option<String>,
    /// A note for staff
    #[arg(long)]
    pub note: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct AdoptLabel {
    /// The number on the label
    pub barcode: Barcode,
    /// An ISBN, a barcode, an id or a title
    pub book: String,
}

/// What anyone may know of a copy.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CopyView {
    pub barcode: Barcode,
    pub labelled: bool,
    pub status: CopyStatus,
    #[schemars(with = "String")]
    pub whereabouts: CopyState,
    pub due: Option<Day>,
    pub reference: bool,
    pub item_type: Option<String>,
    pub shelf: Option<String>,
    pub shelf_mark: Option<String>,
    /// Of a magazine.
    pub issue: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CopyRecord {
    #[serde(flatten)]
    pub copy: CopyView,
    pub id: WorkId,
    pub title: String,
    pub price: Option<Money>,
    pub note: Option<String>,
    pub loan: Option<LoanView>,
    pub hold_for: Option<Barcode>,
    pub hold: Option<KeptFor>,
}

pub async fn show(library: &Library, actor: &Actor, copy: &str) -> Result<CopyRecord> {
    actor.require(Action::ShowCopy)?;
    let mut conn = library.read().await?;
    let today = library.now().today;
    let book = resolve::book(&mut conn, today, copy, LookupMode::Desk).await?;
    record(&mut conn, &book.stock, &book.any_of(&book.copies())?, today).await
}

/// A new copy goes to the first member who is waiting.
pub async fn add(library: &Library, actor: &Actor, book: &str, request: CopyFields) -> Result<CopyRecord> {
    let mut tx = Tx::begin(library, actor, Action::AddCopy).await?;
    let book = tx.book(book).await?;
    // Of several editions, one that has no copy yet has just been catalogued for this one.
    let mut bare =
        book.stock.titles.iter().filter(|title| book.stock.copies.iter().all(|copy| copy.title_id != title.id));
    let title = book.edition().or_else(|several| bare.next().filter(|_| bare.next().is_none()).ok_or(several))?;
    add_to(tx, title, request).await
}

/// For a label that the desk does not know: gives it to an unlabelled copy of the book, or else to a new copy,
/// or else to a new title with only that name.
pub async fn adopt_label(library: &Library, actor: &Actor, request: AdoptLabel) -> Result<CopyRecord> {
    let book = &request.book;
    let mut tx = Tx::begin(library, actor, Action::LabelCopy).await?;
    let request = CopyFields { barcode: Some(request.barcode), ..CopyFields::default() };
    let is_id = book.parse::<WorkId>().is_ok() || book.parse::<TitleId>().is_ok();
    // "1984" and "Catch-22" are titles, where a longer code is a barcode that was mistyped.
    let is_wordlike = book.len() <= 4 || book.contains(char::is_lowercase);
    let is_new_title = |code| !is_id && (code == "unknown_book" || (code == "unknown_barcode" && is_wordlike));
    let book = match tx.book(book).await {
        Err(error) if error.refusal().is_some_and(|refusal| is_new_title(refusal.code)) => {
            let title =
                titles::add_within(&mut tx, &TitleFields { title: Some(book.to_owned()), ..TitleFields::default() })
                    .await?;
            return add_to(tx, &title, request).await;
        }
        book => book?,
    };
    if book.copies().iter().any(|copy| !copy.labelled && copy.status.is_held()) {
        let copy = book.one_copy(|copy| !copy.labelled && copy.status.is_held())?;
        return change(tx, &book.stock, &copy, request).await;
    }
    add_to(tx, book.edition()?, request).await
}

/// A new barcode replaces a lost label, and the copy keeps its loan and its history.
pub async fn edit(library: &Library, actor: &Actor, copy: &str, request: CopyFields) -> Result<CopyRecord> {
    let mut tx = Tx::begin(library, actor, Action::EditCopy).await?;
    let book = tx.book(copy).await?;
    let suits =
        |copy: &Copy| copy.status.is_held() && if copy.reference { !request.reference } else { !request.lendable };
    let copy = book.one_copy(suits)?;
    change(tx, &book.stock, &copy, request).await
}

/// Marks a copy damaged, missing or withdrawn. A member for whom it was kept goes to the head of the queue.
pub async fn take_out_of_stock(library: &Library, actor: &Actor, copy: &str, status: CopyStatus) -> Result<CopyRecord> {
    let action = match status {
        CopyStatus::Damaged => Action::MarkDamaged,
        CopyStatus::Withdrawn => Action::Withdraw,
        _ => Action::MarkMissing,
    };
    let mut tx = Tx::begin(library, actor, action).await?;
    let book = tx.book(copy).await?;
    let stock = &book.stock;
    let before = book.one_copy(|copy| copy.status != status && copy.status != CopyStatus::Withdrawn)?;
    let name = copy_name(stock, &before);
    if stock.loan_on(&before).is_some() {
        refuse!(conflict, "copy_on_loan", "{name} is on loan; return it or mark the loan lost first.");
    }
    let copy = Copy { status, ..before.clone() };
    if copy != before {
        steps::take_off_hold_shelf(&mut tx, stock, &before).await?;
        tx.save(&copy).await?;
        tx.record(Event::of_copy(format!("Marked {name} {}", status.in_words()), stock, &copy));
    }
    finish(tx, stock.work(), &copy).await
}

/// A copy that is found, repaired or reinstated goes to the first member who is waiting.
pub async fn put_back_in_stock(library: &Library, actor: &Actor, copy: &str) -> Result<CopyRecord> {
    let mut tx = Tx::begin(library, actor, Action::RestockCopy).await?;
    let book = tx.book(copy).await?;
    let stock = &book.stock;
    let copy = book.one_copy(|copy| copy.status != CopyStatus::InStock)?;
    if copy.status == CopyStatus::InStock {
        refuse!(conflict, "already_in_stock", "{} is already in stock.", copy_name(stock, &copy));
    }
    let copy = steps::restock(&mut tx, stock, &copy).await?;
    let house = HouseRules::load(&mut tx.conn).await?;
    steps::serve_queue(&mut tx, &house, stock, &copy).await?;
    finish(tx, stock.work(), &copy).await
}

pub(super) async fn add_to(mut tx: Tx, title: &Title, request: CopyFields) -> Result<CopyRecord> {
    let mut copy = Copy { title_id: title.id, ..Copy::default() };
    copy.set_barcode(numbering::given_or_next(&mut tx.conn, request.barcode.clone(), GENERATED_PREFIX).await?);
    request.apply(&mut copy)?;
    let copy = tx.add(copy).await?;
    let stock = tx.stock(title.work_id).await?;
    let house = HouseRules::load(&mut tx.conn).await?;
    tx.record(Event::of_copy(format!("Added the copy {}", copy_name(&stock, &copy)), &stock, &copy));
    steps::serve_queue(&mut tx, &house, &stock, &copy).await?;
    finish(tx, title.work_id, &copy).await
}

async fn change(mut tx: Tx, stock: &Stock, before: &Copy, request: CopyFields) -> Result<CopyRecord> {
    let mut copy = before.clone();
    if let Some(barcode) = request.barcode.clone().filter(|barcode| *barcode != copy.barcode) {
        if barcode.key() != copy.barcode_key {
            numbering::require_unused(&mut tx.conn, &barcode).await?;
            let number_key = copy.barcode_key.clone();
            tx.add(FormerNumber { number_key, copy_id: Some(copy.id), ..FormerNumber::default() }).await?;
        }
        copy.set_barcode(barcode);
    }
    request.apply(&mut copy)?;
    if copy.reference {
        steps::take_off_hold_shelf(&mut tx, stock, before).await?;
    }
    if copy != *before {
        copy.edited_at_desk = true;
        tx.save(&copy).await?;
        let relabelled =
            if copy.barcode == before.barcode { String::new() } else { format!(", which was {}", before.barcode) };
        tx.record(Event::of_copy(format!("Edited the copy {}{relabelled}", copy_name(stock, &copy)), stock, &copy));
    }
    finish(tx, stock.work(), &copy).await
}

async fn finish(mut tx: Tx, work: WorkId, copy: &Copy) -> Result<CopyRecord> {
    let stock = tx.stock(work).await?;
    let record = record(&mut tx.conn, &stock, copy, tx.today).await?;
    tx.commit().await?;
    Ok(record)
}

async fn record(conn: &mut crate::db::Conn, stock: &Stock, copy: &Copy, today: Day) -> Result<CopyRecord> {
    let (mut loan, mut hold) = (None, None);
    match stock.whereabouts(copy) {
        Whereabouts::OnLoan(open) => loan = loans::views(conn, std::slice::from_ref(open), today).await?.pop(),
        Whereabouts::Kept(ready) => hold = steps::kept_for(conn, ready).await?,
        _ => {}
    }
    Ok(CopyRecord {
        copy: CopyView::of(stock, copy, stock.states()(copy)),
        id: stock.work(),
        title: stock.title_of(copy).title.clone(),
        price: copy.price,
        note: copy.note.clone(),
        loan,
        hold_for: hold.as_ref().map(|hold| hold.card.clone()),
        hold,
    })
}

impl CopyView {
    /// What tells it from its neighbours on the shelf: its shelf mark, and its issue.
    pub fn mark(&self) -> Option<String> {
        [&self.shelf_mark, &self.issue].into_iter().flatten().cloned().reduce(|mark, issue| format!("{mark}, {issue}"))
    }
    pub(crate) fn of(stock: &Stock, copy: &Copy, whereabouts: CopyState) -> Self {
        Self {
            barcode: copy.barcode.clone(),
            labelled: copy.labelled,
            status: copy.status,
            whereabouts,
            due: stock.loan_on(copy).and_then(|loan| loan.due_on),
            reference: copy.reference,
            item_type: copy.item_type.clone(),
            shelf: copy.shelf.clone(),
            shelf_mark: copy.shelf_mark.clone(),
            issue: copy.issue.clone(),
        }
    }
}

impl CopyFields {
    fn apply(&self, copy: &mut Copy) -> Result<()> {
        copy.reference = self.reference || (copy.reference && !self.lendable);
        edited_fields::set(&mut copy.item_type, "item type", self.item_type.as_ref())?;
        edited_fields::set(&mut copy.shelf, "shelf", self.shelf.as_ref())?;
        edited_fields::set(&mut copy.shelf_mark, "shelf mark", self.shelf_mark.as_ref())?;
        edited_fields::set(&mut copy.issue, "issue", self.issue.as_ref())?;
        edited_fields::set(&mut copy.price, "price", self.price.as_ref())?;
        edited_fields::set(&mut copy.note, "note", self.note.as_ref())
    }
}
