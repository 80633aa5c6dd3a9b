//! The tools that change something. Each rehearses its operation, and proposes exactly what the rehearsal did.

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Fact, ToolContext};
use crate::agent::Proposal;
use crate::catalogue::{main_title, without_article};
use crate::error::{Refusal, Result};
use crate::operations::circulation::check_in::{self, CheckIn};
use crate::operations::circulation::check_out::{self, CheckOut};
use crate::operations::circulation::holds::{self, HoldView, PlaceHold, WhichHold};
use crate::operations::circulation::loans::{self, EditLoan, LoanView, Loans};
use crate::operations::circulation::renew::{self, Renew};
use crate::operations::{cataloguing::titles, members::accounts};
use crate::values::{Barcode, Day, text};

const RENEW: &str = "renew|renewal|renewed|extend|longer";
const LEND: &str = "lend|loan|issue|check out|check _ out|check the _ out|checkout|to borrow|borrows|borrowing|give|out to|take out|taking";
const RETURN: &str = "return|returned|returning|returns|back|check in|check _ in|check the _ in|checkin";
const REDATE: &str = "due|date|extend|until";
const HOLD: &str = "hold|reserve|reservation|request|queue|list|aside|save";
const CANCEL: &str = "cancel|remove|drop|delete|off|no longer";

#[derive(Deserialize, JsonSchema)]
pub struct Own {
    /// A title, ISBN or barcode
    #[serde(alias = "isbn", alias = "title", alias = "barcode", alias = "copy", alias = "id")]
    book: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Lent {
    /// A barcode, title or ISBN
    #[serde(alias = "isbn", alias = "title", alias = "barcode", alias = "copy", alias = "id")]
    book: String,
    /// The borrower's card number or name, if several have the book
    #[serde(alias = "member")]
    card: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Lend {
    /// A barcode, title or ISBN
    #[serde(alias = "isbn", alias = "title", alias = "barcode", alias = "copy", alias = "id")]
    book: String,
    /// The member's card number or name
    #[serde(alias = "member")]
    card: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Redate {
    #[serde(flatten)]
    loan: Lent,
    /// The new due date, as YYYY-MM-DD
    due: String,
}

type Proposed = Result<Proposal<Fact>>;

pub async fn renew_own(context: ToolContext, own: Own) -> Proposed {
    renew(context, Lent { book: own.book, card: None }).await
}

pub async fn renew(context: ToolContext, lent: Lent) -> Proposed {
    let request = Renew { copies: vec![lent.book], member: lent.card.clone(), overrides: Vec::new() };
    let loan = only(renew::renew(&context.library.dry_run(), &context.actor, request.clone()).await?)?;
    let request = Renew { copies: vec![loan.barcode.to_string()], ..request };
    let (subject, mut names) = named(&context, &loan.barcode).await?;
    names.extend(lent.card.map(|_| member_names(&loan)));
    let sentence = format!("Renew \"{}\"{} until {}?", loan.title, whose(&context, &loan), due(&loan));
    let prospect = Some(format!("\"{}\" can be renewed, and would then be due on {}.", loan.title, due(&loan)));
    let write = async move {
        let loan = only(renew::renew(&context.library, &context.actor, request).await?)?;
        Ok(Fact::Done(format!("\"{}\" is renewed, and is now due on {}.", loan.title, due(&loan))))
    };
    Ok(Proposal {
        sentence,
        prospect,
        subject: format!("{subject} {:?}", loan.card),
        deed: RENEW,
        names,
        write: write.boxed(),
    })
}

pub async fn check_out(context: ToolContext, lend: Lend) -> Proposed {
    let request = CheckOut { card: lend.card, copies: vec![lend.book], ..CheckOut::default() };
    let loan = only(check_out::check_out(&context.library.dry_run(), &context.actor, request.clone()).await?)?;
    let request = CheckOut { copies: vec![loan.barcode.to_string()], ..request };
    let (subject, mut names) = named(&context, &loan.barcode).await?;
    names.push(member_names(&loan));
    let sentence = format!(
        "Lend \"{}\" ({}){} until {}?",
        loan.title,
        loan.barcode,
        whose(&context, &loan).replacen("for", "to", 1),
        due(&loan)
    );
    let write = async move {
        let loan = only(check_out::check_out(&context.library, &context.actor, request).await?)?;
        Ok(Fact::Done(format!("\"{}\" ({}) is lent, and is due on {}.", loan.title, loan.barcode, due(&loan))))
    };
    Ok(Proposal {
        sentence,
        prospect: None,
        subject: format!("{subject} {:?}", loan.card),
        deed: LEND,
        names,
        write: write.boxed(),
    })
}

pub async fn check_in(context: ToolContext, lent: Lent) -> Proposed {
    let request = CheckIn { copies: vec![lent.book.clone()], member: lent.card.clone(), on: None };
    let taken =
        check_in::check_in(&context.library.dry_run(), &context.actor, request.clone()).await?.returns.remove(0);
    let request = CheckIn { copies: vec![taken.barcode.to_string()], ..request };
    let (work, mut names) = named(&context, &taken.barcode).await?;
    names.extend(lent.card.clone().map(|card| vec![card]));
    // Two scanned copies of one title are two returns, but the title named twice is one.
    let subject = if Barcode::key_of(&lent.book) == taken.barcode.key() {
        taken.barcode.key()
    } else {
        format!("{work} {:?}", lent.card)
    };
    let sentence = format!("Return \"{}\" ({})?", taken.title, taken.barcode);
    let write = async move {
        let taken = check_in::check_in(&context.library, &context.actor, request).await?.returns.remove(0);
        let next = taken.hold.map(|_| " Put it on the hold shelf; the hold-shelf report says for whom.");
        Ok(Fact::Done(format!("\"{}\" ({}) is returned.{}", taken.title, taken.barcode, next.unwrap_or_default())))
    };
    Ok(Proposal { sentence, prospect: None, subject, deed: RETURN, names, write: write.boxed() })
}

pub async fn change_due_date(context: ToolContext, redate: Redate) -> Proposed {
    let day: Day =
        redate.due.parse().map_err(|why| Refusal::invalid("bad_arguments", format!("Bad arguments: {why}.")))?;
    // Naming a member picks out their loan here, and never moves a loan to them.
    let listing = loans::ListLoans {
        book: Some(redate.loan.book.clone()),
        member: redate.loan.card.clone(),
        ..Default::default()
    };
    let copy = match &loans::list(&context.library, &context.actor, listing).await?.loans[..] {
        [] => return Err(Refusal::conflict("not_on_loan", "There is no such loan.").into()),
        [loan] => loan.barcode.to_string(),
        _ => redate.loan.book,
    };
    let request = EditLoan { copy, due: Some(day), ..EditLoan::default() };
    let loan = only(loans::edit(&context.library.dry_run(), &context.actor, request.clone()).await?)?;
    let (_, mut names) = named(&context, &loan.barcode).await?;
    names.extend(redate.loan.card.map(|_| member_names(&loan)));
    let sentence =
        format!("Make \"{}\" ({}){} due on {}?", loan.title, loan.barcode, whose(&context, &loan), due(&loan));
    let write = async move {
        let loan = only(loans::edit(&context.library, &context.actor, request).await?)?;
        Ok(Fact::Done(format!("\"{}\" ({}) is now due on {}.", loan.title, loan.barcode, due(&loan))))
    };
    Ok(Proposal { sentence, prospect: None, subject: loan.barcode.key(), deed: REDATE, names, write: write.boxed() })
}

pub async fn place_hold(context: ToolContext, own: Own) -> Proposed {
    let request = PlaceHold { which: own_hold(&context, own).await?, ..PlaceHold::default() };
    let hold = holds::place(&context.library.dry_run(), &context.actor, request.clone()).await?;
    let (subject, names) = named(&context, &hold.id).await?;
    let sentence = format!("Place a hold on \"{}\"? You would be {}.", hold.title, place(&hold));
    let prospect = Some(format!("With a hold on \"{}\", you would be {}.", hold.title, place(&hold)));
    let write = async move {
        let hold = holds::place(&context.library, &context.actor, request).await?;
        Ok(Fact::Done(format!("You have a hold on \"{}\", and are {}.", hold.title, place(&hold))))
    };
    Ok(Proposal { sentence, prospect, subject, deed: HOLD, names, write: write.boxed() })
}

pub async fn cancel_hold(context: ToolContext, own: Own) -> Proposed {
    let which = own_hold(&context, own).await?;
    let hold = holds::cancel(&context.library.dry_run(), &context.actor, which.clone()).await?;
    let (subject, names) = named(&context, &hold.id).await?;
    let write = async move {
        let hold = holds::cancel(&context.library, &context.actor, which).await?;
        Ok(Fact::Done(format!("Your hold on \"{}\" is cancelled.", hold.title)))
    };
    Ok(Proposal {
        sentence: format!("Cancel your hold on \"{}\"?", hold.title),
        prospect: Some(format!("You can cancel your hold on \"{}\".", hold.title)),
        subject,
        deed: CANCEL,
        names,
        write: write.boxed(),
    })
}

async fn own_hold(context: &ToolContext, own: Own) -> Result<WhichHold> {
    let card = accounts::show(&context.library, &context.actor, None).await?.member.card;
    Ok(WhichHold { card: card.to_string(), book: own.book })
}

/// The work's id, and the ways in which a request might name the book.
async fn named(context: &ToolContext, book: &impl ToString) -> Result<(String, Vec<Vec<String>>)> {
    let work = titles::show_at_desk(&context.library, &book.to_string()).await?.holding;
    let title = text::fold(main_title(&work.title));
    let ways = [without_article(&title).to_owned(), book.to_string(), work.id.to_string()]
        .into_iter()
        .chain(work.isbns.iter().map(ToString::to_string));
    Ok((work.id.to_string(), vec![ways.collect()]))
}

fn only(mut receipt: Loans) -> Result<LoanView> {
    Ok(receipt.loans.pop().ok_or_else(|| anyhow::anyhow!("the receipt has no loan"))?)
}

fn member_names(loan: &LoanView) -> Vec<String> {
    loan.card.iter().map(Barcode::to_string).chain(loan.name.clone()).collect()
}

/// For the sentence that staff confirm, which never goes to a model.
fn whose(context: &ToolContext, loan: &LoanView) -> String {
    let borrower = loan.name.as_ref().zip(loan.card.as_ref()).filter(|_| context.actor.is_staff());
    borrower.map(|(name, card)| format!(" for {name} ({card})")).unwrap_or_default()
}

fn due(loan: &LoanView) -> String {
    loan.due.map(Day::in_words).unwrap_or_default()
}

fn place(hold: &HoldView) -> String {
    hold.position.map_or("able to collect it now".to_owned(), |position| format!("number {position} in the queue"))
}
