//! Registering members, finding them, and keeping their records.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor};
use crate::catalogue::Copy;
use crate::db::{self, Conn};
use crate::error::{Kind, Refusal, Result, refuse};
use crate::lending::{Outcome, ledger, ledger::EntryKind, loans};
use crate::library::Library;
use crate::members::{self, GENERATED_PREFIX, Member};
use crate::operations::circulation::{holds as hold_views, holds::HoldView, loans as loan_views, loans::LoanView};
use crate::operations::numbering::{self, FormerNumber};
use crate::operations::{audit::Event, edited_fields, house_rules::HouseRules};
use crate::operations::{paging::Paging, resolve, transaction::Tx};
use crate::values::{Barcode, Day, Money, text};

const USUAL_PAGE: u32 = 200;
/// For someone who may not list the members.
const MOST_TO_CHOOSE_FROM: u32 = 10;

#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct FindMembers {
    /// Part of a name, card, email or phone
    #[arg(skip)]
    #[serde(default, rename = "q")]
    pub words: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub page: Paging,
}

/// In an edit, a field that is left out stays as it is, and an empty one is cleared.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct MemberFields {
    /// The member's full name
    #[arg(long)]
    pub name: Option<String>,
    /// The number on the card, which replaces a lost one. A new member without one gets a generated number
    #[arg(long = "card", id = "new_card", value_name = "NUMBER")]
    pub card: Option<Barcode>,
    /// Where notices are mailed
    #[arg(long)]
    pub email: Option<String>,
    /// Shown when a hold is ready
    #[arg(long)]
    pub phone: Option<String>,
    /// For printed notices
    #[arg(long)]
    pub address: Option<String>,
    /// What loan policies know them as, such as child
    #[arg(long)]
    pub category: Option<String>,
    /// The last day on which the card is good
    #[arg(long, value_name = "DATE")]
    pub expires: Option<String>,
    /// Stop the card from borrowing, renewing and placing holds
    #[arg(long, value_name = "REASON")]
    pub block: Option<String>,
    /// Lift the block
    #[arg(long, conflicts_with = "block")]
    #[serde(default)]
    pub unblock: bool,
    /// The member who is reached on their behalf
    #[arg(long, value_name = "CARD")]
    pub guardian: Option<String>,
    /// Shown to staff when the card is scanned
    #[arg(long, alias = "note")]
    pub notes: Option<String>,
    /// Whether returned loans stay on the record, at the member's wish
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
    pub keep_history: Option<bool>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct MemberView {
    pub card: Barcode,
    pub name: String,
    pub category: Option<String>,
    pub email: Option<String>,
    pub phone: Option<String>,
    pub address: Option<String>,
    pub expires: Option<Day>,
    pub blocked: Option<String>,
    pub keeps_history: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Account {
    #[serde(flatten)]
    pub member: MemberView,
    pub guardian: Option<String>,
    pub guardian_card: Option<Barcode>,
    /// For staff only.
    pub notes: Option<String>,
    /// Why the card can't borrow today.
    pub problems: Vec<String>,
    pub loans: Vec<LoanView>,
    pub holds: Vec<HoldView>,
    /// Lost, or claimed returned.
    pub unresolved: Vec<LoanView>,
    /// Returned loans that still carry the member's name.
    pub history: Vec<LoanView>,
    pub balance: Money,
    /// The fines that would be added if everything came back today.
    pub accruing: Money,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Members {
    pub members: Vec<MemberView>,
    pub more: bool,
}

pub async fn add(library: &Library, actor: &Actor, request: MemberFields) -> Result<MemberView> {
    let mut tx = Tx::begin(library, actor, Action::AddMember).await?;
    let mut member = Member::default();
    member.set_name(edited_fields::required("name", request.name.as_deref().unwrap_or_default())?);
    member.set_card(numbering::given_or_next(&mut tx.conn, request.card.clone(), GENERATED_PREFIX).await?);
    request.apply(&mut tx.conn, actor, &mut member).await?;
    let member = tx.add(member).await?;
    tx.record(Event::of_member("Registered a member", member.id));
    tx.commit().await?;
    Ok(member.into())
}

pub async fn edit(library: &Library, actor: &Actor, card: &str, request: MemberFields) -> Result<MemberView> {
    let mut tx = Tx::begin(library, actor, Action::EditMember).await?;
    let before = resolve::member(&mut tx.conn, actor, card).await?;
    let mut member = before.clone();
    if let Some(card) = request.card.clone() {
        if card.key() != member.card_key {
            numbering::require_unused(&mut tx.conn, &card).await?;
            let number_key = member.card_key.clone();
            tx.add(FormerNumber { number_key, member_id: Some(member.id), ..FormerNumber::default() }).await?;
        }
        member.set_card(card);
    }
    request.apply(&mut tx.conn, actor, &mut member).await?;
    if member != before {
        member.edited_at_desk = true;
        tx.save(&member).await?;
        let text = match (before.blocked.is_some(), member.blocked.is_some()) {
            _ if before.card != member.card => "Replaced a card",
            (false, true) => "Blocked a card",
            (true, false) => "Unblocked a card",
            _ => "Edited a member",
        };
        tx.record(Event::of_member(text, member.id));
    }
    tx.commit().await?;
    Ok(member.into())
}

pub async fn find(library: &Library, actor: &Actor, request: FindMembers) -> Result<Members> {
    actor.require(Action::FindMember)?;
    let conn = &mut *library.read().await?;
    let words = text::excerpt(&request.words, 200);
    if !actor.may(Action::ListMembers) {
        return choices(conn, &words).await;
    }
    let page = request.page.or(USUAL_PAGE);
    let mut found = members::matching(conn, &words, true, page.reach()).await?;
    Ok(Members { more: page.cut(&mut found), members: found.into_iter().map(MemberView::from).collect() })
}

/// Only enough to pick one member by: a few names and cards.
async fn choices(conn: &mut Conn, typed: &str) -> Result<Members> {
    let page = Paging::first(MOST_TO_CHOOSE_FROM);
    let mut found = match members::by_card(conn, typed).await? {
        Some(member) => vec![member],
        None if resolve::is_narrow(typed) => members::matching(conn, typed, false, page.reach()).await?,
        None => {
            let message =
                "Give a whole card number, or three letters or more of a name. Listing members takes a librarian.";
            return Err(Refusal::new(Kind::Forbidden, "wrong_role", message).into());
        }
    };
    let named = |Member { card, name, .. }| Member { card, name, ..Member::default() }.into();
    Ok(Members { more: page.cut(&mut found), members: found.into_iter().map(named).collect() })
}

/// The actor that signs in with this card or name. The caller has made sure that it is they.
pub async fn vouch_for(library: &Library, vouching: &Actor, card: &str) -> Result<Actor> {
    vouching.require(Action::FindMember)?;
    Ok(Actor::Member(resolve::member(&mut *library.read().await?, vouching, card).await?.id))
}

/// Whether a scan is a card rather than a book.
pub async fn is_card(library: &Library, actor: &Actor, scanned: &str) -> Result<bool> {
    actor.require(Action::FindMember)?;
    Ok(members::by_card(&mut *library.read().await?, scanned).await?.is_some())
}

/// With no card, the account of the member who is signed in.
pub async fn show(library: &Library, actor: &Actor, card: Option<&str>) -> Result<Account> {
    actor.require(Action::ShowMember)?;
    let mut conn = library.read().await?;
    let today = library.now().today;
    let Some(member) = resolve::member_if_any(&mut conn, actor, card).await? else {
        refuse!(invalid, "no_member", "Nobody is signed in, so there is no account to show.");
    };
    let house = HouseRules::load(&mut conn).await?;
    let out = loans::open_to_member(&mut conn, member.id).await?;
    let entries = ledger::of_member(&mut conn, member.id).await?;
    let mut accruing = Vec::new();
    for loan in out.iter().filter(|loan| loan.is_overdue(today)) {
        let price = db::require::<Copy>(&mut conn, loan.copy_id).await?.price;
        accruing.push(ledger::adjustment(
            &entries,
            loan.id,
            EntryKind::Fine,
            loan.fine_on(today, &house.calendar, price),
        ));
    }
    let ended = loans::ended_of_member(&mut conn, member.id).await?;
    let is_unresolved = |loan: &LoanView| matches!(loan.outcome, Some(Outcome::Lost | Outcome::ClaimedReturned));
    let (unresolved, history) = loan_views::views(&mut conn, &ended, today).await?.into_iter().partition(is_unresolved);
    let guardian = match member.guardian_id.filter(|_| actor.is_staff()) {
        Some(id) => Some(db::require::<Member>(&mut conn, id).await?),
        None => None,
    };
    Ok(Account {
        guardian: guardian.as_ref().map(Member::label),
        guardian_card: guardian.map(|guardian| guardian.card),
        notes: member.notes.clone().filter(|_| actor.is_staff()),
        problems: house.problems(&mut conn, &member, today).await?.into_iter().map(|reason| reason.message).collect(),
        loans: loan_views::views(&mut conn, &out, today).await?,
        holds: hold_views::of_member(&mut conn, member.id, today).await?,
        unresolved,
        history,
        balance: entries.iter().map(|entry| entry.amount).sum(),
        accruing: accruing.into_iter().sum(),
        member: member.into(),
    })
}

impl MemberFields {
    async fn apply(&self, conn: &mut Conn, actor: &Actor, member: &mut Member) -> Result<()> {
        if let Some(name) = &self.name {
            member.set_name(edited_fields::required("name", name)?);
        }
        edited_fields::set(&mut member.email, "email address", self.email.as_ref())?;
        if let Some(email) =
            member.email.as_ref().filter(|email| self.email.is_some() && !members::is_plausible_email(email))
        {
            refuse!(invalid, "invalid_email", "\"{}\" is not an email address.", text::excerpt(email, 80));
        }
        edited_fields::set(&mut member.phone, "phone number", self.phone.as_ref())?;
        edited_fields::set(&mut member.address, "address", self.address.as_ref())?;
        edited_fields::set(&mut member.category, "category", self.category.as_ref())?;
        edited_fields::set(&mut member.expires_on, "expiry date", self.expires.as_ref())?;
        edited_fields::set(&mut member.notes, "notes", self.notes.as_ref())?;
        edited_fields::set(&mut member.blocked, "reason", self.block.as_ref())?;
        member.blocked.take_if(|_| self.unblock);
        member.keeps_history = self.keep_history.unwrap_or(member.keeps_history);
        if let Some(guardian) = &self.guardian {
            let typed = Some(guardian.as_str()).filter(|typed| !typed.trim().is_empty());
            member.guardian_id = resolve::member_if_any(conn, actor, typed).await?.map(|guardian| guardian.id);
        }
        if member.guardian_id == Some(member.id) {
            refuse!(invalid, "own_guardian", "A member can't be their own guardian.");
        }
        Ok(())
    }
}

impl From<Member> for MemberView {
    fn from(member: Member) -> Self {
        let Member { card, name, category, email, phone, address, expires_on, blocked, keeps_history, .. } = member;
        Self { card, name, category, email, phone, address, expires: expires_on, blocked, keeps_history }
    }
}
