//! "Can I borrow this today? If not, when?" Nothing here says who has a book.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::Actor;
use crate::calendar::Calendar;
use crate::catalogue::{Copy, CopyStatus, Medium, Title, search::has_words};
use crate::db::{self, Conn, select};
use crate::error::Result;
use crate::lending::forecast::{Expected, Forecaster, Habits};
use crate::lending::{Hold, HoldState, Loan, Stock, Whereabouts, WorkState};
use crate::library::Library;
use crate::members::Member;
use crate::operations::{house_rules::HouseRules, resolve, resolve::LookupMode};
use crate::values::{Day, Isbn, MemberId, WorkId, text};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct AskAvailability {
    /// An ISBN, a barcode, an id or a title
    #[serde(skip)]
    pub book: String,
    /// Answer for this member, counting their own hold or loan
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
}

/// A work and where its copies are today.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Holding {
    pub id: WorkId,
    pub title: String,
    pub authors: Vec<String>,
    pub isbns: Vec<Isbn>,
    pub year: Option<i32>,
    pub medium: Medium,
    pub series: Option<String>,
    pub series_number: Option<String>,
    /// Its picture is at `/covers/NUMBER`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cover: Option<i64>,
    /// The title and author, for a sentence.
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    pub youngest_reader: Option<u8>,
    /// All that the library has: not the lost, missing or withdrawn.
    pub copies: usize,
    pub available: usize,
    pub on_loan: usize,
    pub overdue: usize,
    /// On loan with no due date recorded.
    pub undated: usize,
    /// On the hold shelf, or to be fetched for it.
    pub set_aside: usize,
    pub reference: usize,
    pub in_repair: usize,
    pub holds_waiting: usize,
    /// Nothing when a copy is free, and never a day in the past.
    pub next_due_back: Option<Day>,
    pub shelves: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Availability {
    #[serde(flatten)]
    pub holding: Holding,
    /// When a copy should be ready for someone who joins the queue now, or for the member's own hold.
    pub expected: Option<Expected>,
    pub expected_because: Option<String>,
    /// The holds that would be served first.
    pub ahead: usize,
    /// The next day on which the library opens, if a copy is free but the library is closed today.
    pub opens_on: Option<Day>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yours: Option<Yours>,
}

/// The asking member's own stake in the work.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Yours {
    OnLoan { due: Option<Day> },
    Ready { pickup_by: Option<Day> },
    Waiting { position: usize, suspended: bool },
}

pub async fn availability(library: &Library, actor: &Actor, request: AskAvailability) -> Result<Availability> {
    let mut conn = library.read().await?;
    let today = library.now().today;
    let member = resolve::member_if_any(&mut conn, actor, request.member.as_deref()).await?;
    let book = resolve::book(&mut conn, today, &request.book, LookupMode::Question).await?;
    let edition = book.edition().unwrap_or(book.stock.title());
    Outlook::new(today).availability(&mut conn, &book.stock, edition, member.as_ref()).await
}

impl AskAvailability {
    pub fn of(book: &impl ToString) -> Self {
        Self { book: book.to_string(), member: None }
    }
}

impl Availability {
    pub fn without_forecast(holding: Holding) -> Self {
        Self {
            ahead: holding.holds_waiting,
            holding,
            expected: None,
            expected_because: None,
            opens_on: None,
            yours: None,
        }
    }
}

impl Holding {
    pub fn is_by(&self, name: &str) -> bool {
        self.authors.iter().any(|author| has_words(author, name))
    }

    pub fn state(&self) -> WorkState {
        match self.next_due_back {
            _ if self.available > 0 => WorkState::OnShelf,
            _ if self.copies == 0 => WorkState::NoCopies,
            _ if self.copies == self.reference => WorkState::ReferenceOnly,
            Some(due) => WorkState::Due(due),
            None if self.overdue > 0 => WorkState::Overdue,
            None if self.on_loan > 0 => WorkState::Undated,
            None if self.set_aside > 0 => WorkState::SetAside,
            None => WorkState::InRepair,
        }
    }
    /// `edition` is the one to describe the work by.
    pub fn of(stock: &Stock, edition: &Title, today: Day) -> Self {
        let held: Vec<&Copy> = stock.copies.iter().filter(|copy| copy.status.is_held()).collect();
        let lendable = || held.iter().filter(|copy| copy.is_lendable());
        let loans: Vec<&Loan> = lendable().filter_map(|copy| stock.loan_on(copy)).collect();
        let available = stock.available();
        let at_hand = |copy: &&&Copy| copy.reference && stock.whereabouts(copy) == Whereabouts::Shelf;
        let to_find =
            if available.is_empty() { held.iter().filter(at_hand).copied().collect() } else { available.clone() };
        let mut shelves: Vec<String> = to_find.iter().filter_map(|copy| copy.place()).collect();
        let mut isbns: Vec<Isbn> = [edition].into_iter().chain(&stock.titles).flat_map(|t| t.isbns.to_vec()).collect();
        text::dedup(&mut shelves);
        text::dedup(&mut isbns);
        let in_repair = held.iter().filter(|copy| copy.status == CopyStatus::Damaged).count();
        let reference_out = held
            .iter()
            .filter(|c| c.reference && c.status == CopyStatus::InStock && stock.loan_on(c).is_some())
            .count();
        Self {
            id: stock.work(),
            title: edition.title.clone(),
            authors: edition.authors.to_vec(),
            isbns,
            year: edition.year,
            medium: edition.medium,
            series: edition.details.series.clone(),
            series_number: edition.details.series_number.clone(),
            cover: edition.details.cover.or_else(|| stock.titles.iter().find_map(|title| title.details.cover)),
            label: edition.label(),
            youngest_reader: edition.youngest_reader(),
            copies: held.len() - reference_out,
            available: available.len(),
            on_loan: loans.len(),
            overdue: loans.iter().filter(|loan| loan.is_overdue(today)).count(),
            undated: loans.iter().filter(|loan| loan.due_on.is_none()).count(),
            set_aside: lendable().count() - loans.len() - available.len(),
            reference: held.len() - lendable().count() - in_repair - reference_out,
            in_repair,
            holds_waiting: stock.queue().count(),
            next_due_back: loans
                .iter()
                .filter(|loan| available.is_empty() && !loan.is_overdue(today))
                .filter_map(|loan| loan.due_on)
                .min(),
            shelves,
        }
    }
}

/// Makes forecasts, reading what they need from the database at most once.
pub(crate) struct Outlook {
    today: Day,
    learnt: Option<(HouseRules, Habits)>,
}

impl Outlook {
    pub fn new(today: Day) -> Self {
        Self { today, learnt: None }
    }

    pub async fn availability(
        &mut self,
        conn: &mut Conn,
        stock: &Stock,
        edition: &Title,
        member: Option<&Member>,
    ) -> Result<Availability> {
        let holding = Holding::of(stock, edition, self.today);
        let own_hold = member.and_then(|member| stock.hold_of(member.id));
        let own_loan = member.and_then(|member| stock.open_loans.iter().find(|loan| loan.member_id == Some(member.id)));
        let yours = match (own_hold, own_loan) {
            (Some(hold), _) => Some(match stock.position(hold) {
                Some(position) => Yours::Waiting { position, suspended: hold.suspended },
                None => Yours::Ready { pickup_by: hold.pickup_by },
            }),
            (None, Some(loan)) => Some(Yours::OnLoan { due: loan.due_on }),
            (None, None) => None,
        };
        let newcomer = Hold::placed(stock.work(), None, member.map(|member| member.id), self.today);
        let target = own_hold.unwrap_or(&newcomer);
        let ahead =
            stock.queue().filter(|hold| own_hold.is_none_or(|own| hold.queue_order() < own.queue_order())).count();
        let expected = if holding.available == 0 { self.expect(conn, stock, target).await? } else { None };
        let expected_because = expected.map(|_| because(&holding, ahead));
        let opens_on = match holding.available {
            0 => None,
            _ => Some(Calendar::load(conn).await?.open_from(self.today)).filter(|&day| day != self.today),
        };
        Ok(Availability { holding, expected, expected_because, ahead, opens_on, yours })
    }

    pub async fn expect(&mut self, conn: &mut Conn, stock: &Stock, target: &Hold) -> Result<Option<Expected>> {
        if target.state != HoldState::Waiting || !stock.copies.iter().any(Copy::is_lendable) {
            return Ok(None);
        }
        let (house, habits) = match &mut self.learnt {
            Some(learnt) => learnt,
            empty => empty.insert((HouseRules::load(conn).await?, Habits::learn(conn).await?)),
        };
        let sql =
            "SELECT id, category FROM members WHERE category IS NOT NULL AND id IN (SELECT value FROM json_each(?))";
        let waiting = db::json(stock.holds.iter().filter_map(|hold| Some(hold.member_id?.0)));
        let categories: HashMap<MemberId, String> = select!(conn, sql, waiting)?.into_iter().collect();
        let loan_days = |hold: &Hold, copy: &Copy| {
            let category = hold.member_id.and_then(|member| categories.get(&member)).map(String::as_str);
            house.policies.for_copy(category, copy, stock.title_of(copy)).loan_days
        };
        let calendar = &house.calendar;
        let pickup_days = house.settings.pickup_days;
        Ok(Forecaster { habits, calendar, pickup_days, today: self.today, loan_days: &loan_days }.expect(stock, target))
    }
}

fn because(holding: &Holding, ahead: usize) -> String {
    let copies = text::count(holding.on_loan + holding.set_aside, "copy", "copies");
    let next =
        holding.next_due_back.map(|due| format!(", the next due on {}", due.without_weekday())).unwrap_or_default();
    format!("{} ahead for {copies}{next}", text::count(ahead, "hold", "holds"))
}
