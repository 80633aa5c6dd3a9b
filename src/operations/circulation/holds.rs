//! Placing holds and managing the queue.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps;
use crate::access::{Action, Actor};
use crate::db::{self, Conn, select};
use crate::error::{Result, refuse};
use crate::lending::{Hold, HoldProgress, HoldState, Stock, forecast::Expected, holds, rules};
use crate::library::Library;
use crate::members::Member;
use crate::operations::resolve::{self, Book, LookupMode};
use crate::operations::{audit::Event, discovery::availability::Outlook, house_rules::HouseRules};
use crate::operations::{paging::Paging, transaction::Tx};
use crate::values::{Barcode, Day, MemberId, WorkId, text};

const LISTED_AT_ONCE: usize = 128;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct WhichHold {
    /// A card number, or a name that only one member has
    pub card: String,
    /// An ISBN, a barcode, an id or a title
    pub book: String,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct PlaceHold {
    #[command(flatten)]
    #[serde(flatten)]
    pub which: WhichHold,
    /// Wait for the edition that BOOK names, rather than for any
    #[arg(long)]
    #[serde(default)]
    pub this_edition: bool,
    /// Drop the hold if no copy has come by this day
    #[arg(long, value_name = "DATE")]
    pub not_needed_after: Option<Day>,
    /// Go ahead in spite of the refusal with this code
    #[arg(long = "override", value_name = "CODE", value_delimiter = ',')]
    #[serde(default)]
    pub overrides: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema, clap::Args)]
pub struct SuspendHold {
    #[command(flatten)]
    #[serde(flatten)]
    pub which: WhichHold,
    /// The day on which it resumes by itself
    #[arg(long, value_name = "DATE")]
    pub until: Option<Day>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema, clap::Args)]
pub struct ReorderHold {
    #[command(flatten)]
    #[serde(flatten)]
    pub which: WhichHold,
    /// Its new place, from 1
    #[arg(long, visible_alias = "position", value_name = "N", default_value_t = 1)]
    pub to: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct HoldView {
    pub id: WorkId,
    pub title: String,
    pub card: Barcode,
    pub name: String,
    pub state: HoldState,
    pub suspended: bool,
    pub resume_on: Option<Day>,
    /// In the queue, from 1. A hold that is ready or has ended has none.
    pub position: Option<usize>,
    pub expected: Option<Expected>,
    pub placed_on: Day,
    pub not_needed_after: Option<Day>,
    pub pickup_by: Option<Day>,
    /// The copy on the hold shelf.
    pub barcode: Option<Barcode>,
    /// The shelf copy that staff are to fetch for it.
    pub to_pull: Option<Barcode>,
}

impl HoldView {
    pub fn progress(&self) -> HoldProgress {
        match (self.state, self.position) {
            (HoldState::Ready, _) => HoldProgress::Ready { until: self.pickup_by },
            (_, Some(place)) if self.suspended => HoldProgress::Suspended { place, until: self.resume_on },
            (_, Some(place)) if self.to_pull.is_some() => HoldProgress::ToFetch { place },
            (_, Some(place)) => HoldProgress::Waiting { place, likely: self.expected.map(|when| when.likely) },
            (state, None) => HoldProgress::Ended(state),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Holds {
    pub holds: Vec<HoldView>,
    pub more: bool,
}

/// Placing a hold that the member has already leaves that one as it is.
pub async fn place(library: &Library, actor: &Actor, request: PlaceHold) -> Result<HoldView> {
    if !request.overrides.is_empty() {
        actor.require(Action::Override)?;
    }
    let (mut tx, member, book) = begin(library, actor, Action::PlaceHold, &request.which).await?;
    let stock = &book.stock;
    if let Some(hold) = stock.hold_of(member.id) {
        return finish(tx, &member, hold).await;
    }
    if let Some(day) = request.not_needed_after.filter(|&day| day < tx.today) {
        refuse!(invalid, "date_in_past", "{} has already passed.", day.in_words());
    }
    let edition = request.this_edition.then(|| book.edition()).transpose()?.map(|title| title.id);
    let hold = Hold::placed(stock.work(), edition, Some(member.id), tx.today).needed_until(request.not_needed_after);
    let house = HouseRules::load(&mut tx.conn).await?;
    let active = holds::active_of_member(&mut tx.conn, member.id, tx.today).await?.len();
    let mut reasons = house.problems(&mut tx.conn, &member, tx.today).await?;
    reasons.extend(rules::against_hold(
        &member,
        house.policies.terms(member.category.as_deref(), None),
        active,
        stock,
        &hold,
    ));
    let overridden = rules::unless_overridden(reasons, &request.overrides)?;
    settle(&mut tx, stock.work()).await?;
    let hold = tx.add(hold).await?;
    let event = Event::of_hold(format!("Placed a hold on {}", stock.title().label()), &hold);
    tx.record(event.clone());
    steps::record_overrides(&mut tx, &overridden, &event);
    finish(tx, &member, &hold).await
}

/// A copy that was kept for it stays on the hold shelf until staff scan it.
pub async fn cancel(library: &Library, actor: &Actor, which: WhichHold) -> Result<HoldView> {
    change(library, actor, Action::CancelHold, &which, |hold, today| {
        Ok((hold.ended(HoldState::Cancelled, today), "Cancelled".to_owned()))
    })
    .await
}

pub async fn suspend(library: &Library, actor: &Actor, SuspendHold { which, until }: SuspendHold) -> Result<HoldView> {
    change(library, actor, Action::SuspendHold, &which, |hold, today| {
        require_waiting(hold)?;
        if let Some(day) = until.filter(|&day| day <= today) {
            refuse!(
                invalid,
                "date_in_past",
                "A hold can't be suspended until {}, which has come.",
                day.without_weekday()
            );
        }
        Ok((hold.suspended_until(until), "Suspended".to_owned()))
    })
    .await
}

pub async fn resume(library: &Library, actor: &Actor, which: WhichHold) -> Result<HoldView> {
    change(library, actor, Action::ResumeHold, &which, |hold, _| Ok((hold.resumed(), "Resumed".to_owned()))).await
}

/// Moves a hold to a place in the queue. Later holds still join at the end.
pub async fn reorder(
    library: &Library,
    actor: &Actor,
    ReorderHold { which, to: position }: ReorderHold,
) -> Result<HoldView> {
    let (mut tx, member, book) = begin(library, actor, Action::ReorderHold, &which).await?;
    let hold = own_hold(&book.stock, &member)?;
    require_waiting(hold)?;
    let waiting = book.stock.holds.iter().filter(|other| other.state == HoldState::Waiting && other.id != hold.id);
    let mut queue: Vec<&Hold> = waiting.collect();
    if !(1..=queue.len() + 1).contains(&position) {
        refuse!(invalid, "invalid_position", "That queue has {}.", text::count(queue.len() + 1, "place", "places"));
    }
    queue.insert(position - 1, hold);
    for (priority, hold) in (1..).zip(queue.into_iter().rev()) {
        tx.save(&hold.with_priority(priority)).await?;
    }
    tx.record(Event::of_hold(format!("Moved a hold on {} to place {position}", book.stock.title().label()), hold));
    finish(tx, &member, hold).await
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ListHolds {
    /// Only the queue for this book, with each hold's forecast
    #[arg(long)]
    pub book: Option<String>,
    /// Only this member's holds, with their forecasts
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub page: Paging,
}

pub async fn list(library: &Library, actor: &Actor, request: ListHolds) -> Result<Holds> {
    actor.require(Action::ListHolds)?;
    let mut conn = library.read().await?;
    let today = library.now().today;
    let member = resolve::member_if_any(&mut conn, actor, request.member.as_deref()).await?.map(|member| member.id);
    let wanted = |hold: &Hold| hold.is_active() && member.is_none_or(|id| hold.member_id == Some(id));
    let mut holds = match (&request.book, member) {
        (Some(typed), _) => {
            let stock = resolve::book(&mut conn, today, typed, LookupMode::Desk).await?.stock;
            views(&mut conn, &[stock], wanted, Some(Outlook::new(today))).await?
        }
        (None, Some(member)) => of_member(&mut conn, member, today).await?,
        (None, None) => {
            let works = holds::works_with_live_holds(&mut conn).await?;
            let mut found = Vec::new();
            for works in works.chunks(LISTED_AT_ONCE) {
                let stocks = Stock::load_many(&mut conn, works, today).await?;
                found.extend(views(&mut conn, &stocks, wanted, None).await?);
                if request.page.is_filled_by(found.len()) {
                    break;
                }
            }
            found
        }
    };
    Ok(Holds { more: request.page.cut(&mut holds), holds })
}

pub(crate) async fn of_member(conn: &mut Conn, member: MemberId, today: Day) -> Result<Vec<HoldView>> {
    let works: Vec<WorkId> =
        holds::active_of_member(conn, member, today).await?.iter().map(|hold| hold.work_id).collect();
    let stocks = Stock::load_many(conn, &works, today).await?;
    views(conn, &stocks, |hold| hold.is_active() && hold.member_id == Some(member), Some(Outlook::new(today))).await
}

pub(crate) async fn stocks_with_holds(conn: &mut Conn, today: Day) -> Result<Vec<Stock>> {
    let works = holds::works_with_live_holds(conn).await?;
    Stock::load_many(conn, &works, today).await
}

/// The stocks' holds that are `wanted`, with forecasts if there is an outlook to make them.
pub(crate) async fn views(
    conn: &mut Conn,
    stocks: &[Stock],
    wanted: impl Fn(&Hold) -> bool,
    mut outlook: Option<Outlook>,
) -> Result<Vec<HoldView>> {
    let holds: Vec<(&Stock, &Hold)> = stocks
        .iter()
        .flat_map(|stock| stock.holds.iter().filter(|hold| wanted(hold)).map(move |hold| (stock, hold)))
        .collect();
    let sql = "SELECT id, card, name FROM members WHERE id IN (SELECT value FROM json_each(?))";
    let rows: Vec<(MemberId, Barcode, String)> =
        select!(conn, sql, db::json(holds.iter().filter_map(|(_, h)| Some(h.member_id?.0))))?;
    let members: HashMap<MemberId, (Barcode, String)> =
        rows.into_iter().map(|(id, card, name)| (id, (card, name))).collect();
    let mut views = Vec::new();
    for (stock, hold) in holds {
        let (card, name) = hold.member_id.and_then(|id| members.get(&id)).cloned().unwrap_or_default();
        let expected = match &mut outlook {
            Some(outlook) => outlook.expect(conn, stock, hold).await?,
            None => None,
        };
        views.push(HoldView { expected, ..view(stock, hold, card, name) });
    }
    Ok(views)
}

/// Records what time has done to a work's holds, so that one that has lapsed is no longer in a new one's way.
pub(crate) async fn settle(tx: &mut Tx, work: WorkId) -> Result<()> {
    for hold in holds::live_on_works(&mut tx.conn, [work]).await? {
        if hold.as_of(tx.today) != hold {
            tx.save(&hold.as_of(tx.today)).await?;
        }
    }
    Ok(())
}

fn view(stock: &Stock, hold: &Hold, card: Barcode, name: String) -> HoldView {
    let to_pull = stock.pull_list().into_iter().find(|(served, _)| served.id == hold.id);
    HoldView {
        id: stock.work(),
        title: stock.title().title.clone(),
        card,
        name,
        state: hold.state,
        suspended: hold.suspended,
        resume_on: hold.resume_on,
        position: stock.position(hold),
        expected: None,
        placed_on: hold.placed_on,
        not_needed_after: hold.not_needed_after,
        pickup_by: hold.pickup_by,
        barcode: hold.copy_id.and_then(|copy| stock.copy(copy)).map(|copy| copy.barcode.clone()),
        to_pull: to_pull.map(|(_, copy)| copy.barcode.clone()),
    }
}

async fn begin(library: &Library, actor: &Actor, action: Action, which: &WhichHold) -> Result<(Tx, Member, Book)> {
    let mut tx = Tx::begin(library, actor, action).await?;
    let member = resolve::member(&mut tx.conn, actor, &which.card).await?;
    let book = tx.book(&which.book).await?;
    Ok((tx, member, book))
}

async fn finish(mut tx: Tx, member: &Member, hold: &Hold) -> Result<HoldView> {
    let stock = tx.stock(hold.work_id).await?;
    let hold = stock.holds.iter().find(|stored| stored.id == hold.id).unwrap_or(hold);
    let expected = Outlook::new(tx.today).expect(&mut tx.conn, &stock, hold).await?;
    tx.commit().await?;
    Ok(HoldView { expected, ..view(&stock, hold, member.card.clone(), member.name.clone()) })
}

async fn change(
    library: &Library,
    actor: &Actor,
    action: Action,
    which: &WhichHold,
    rule: impl FnOnce(&Hold, Day) -> Result<(Hold, String)>,
) -> Result<HoldView> {
    let (mut tx, member, book) = begin(library, actor, action, which).await?;
    let (hold, verb) = rule(own_hold(&book.stock, &member)?, tx.today)?;
    tx.save(&hold).await?;
    tx.record(Event::of_hold(format!("{verb} a hold on {}", book.stock.title().label()), &hold));
    finish(tx, &member, &hold).await
}

fn own_hold<'a>(stock: &'a Stock, member: &Member) -> Result<&'a Hold> {
    match stock.hold_of(member.id) {
        Some(hold) => Ok(hold),
        None => refuse!(not_found, "no_such_hold", "Card {} has no hold on {}.", member.card, stock.title().label()),
    }
}

fn require_waiting(hold: &Hold) -> Result<()> {
    if hold.state != HoldState::Waiting {
        refuse!(
            conflict,
            "hold_ready",
            "That hold's copy is already on the hold shelf; it can be collected or cancelled."
        );
    }
    Ok(())
}
