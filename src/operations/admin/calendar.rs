//! LookupMode opening hours and closures, and moving the dates that they fall on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor};
use crate::calendar::{Calendar, Closure, OpeningHours, WEEKDAYS, parse_hours};
use crate::error::{Refusal, Result, refuse};
use crate::lending::{Loan, holds, loans};
use crate::library::Library;
use crate::operations::{audit::Event, edited_fields, transaction::Tx};
use crate::values::Day;

const LONGEST_CLOSURE_DAYS: i64 = 3 * 365;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SetHours {
    /// Such as "mon-fri=9:00-17:30 sun=closed"
    pub hours: String,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Close {
    /// The first day closed
    pub from: Day,
    /// The last day closed, if there is more than one
    pub to: Option<Day>,
    /// Members are told this
    #[arg(long)]
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CalendarView {
    /// Empty until hours are set, and then one for each weekday.
    pub hours: Vec<Weekday>,
    /// Those that are not over yet.
    pub closures: Vec<ClosureView>,
    pub loans_moved: usize,
    pub holds_moved: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Weekday {
    pub day: &'static str,
    pub hours: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ClosureView {
    pub from: Day,
    pub to: Day,
    pub reason: Option<String>,
}

pub async fn show(library: &Library) -> Result<CalendarView> {
    Ok(CalendarView::of(&Calendar::load(&mut *library.read().await?).await?, library.now().today))
}

/// Weekdays that are not named stay as they are, which at first is closed.
pub async fn set_hours(library: &Library, actor: &Actor, request: SetHours) -> Result<CalendarView> {
    let mut tx = Tx::begin(library, actor, Action::SetHours).await?;
    let week = parse_hours(&request.hours).map_err(|why| {
        Refusal::invalid(
            "invalid_hours",
            format!("Those hours can't be read: {why}. Write them as mon-fri=9:00-17:30 sun=closed."),
        )
    })?;
    let before = Calendar::load(&mut tx.conn).await?;
    for (weekday, hours) in week {
        let stored = Calendar::load(&mut tx.conn).await?.hours.into_iter().find(|row| row.weekday == weekday);
        match (stored, hours) {
            (Some(row), Some(hours)) => tx.save(&OpeningHours { hours, ..row }).await?,
            (Some(row), None) => tx.remove(&row).await?,
            (None, Some(hours)) => drop(tx.add(OpeningHours { id: weekday.into(), weekday, hours }).await?),
            (None, None) => {}
        }
    }
    if Calendar::load(&mut tx.conn).await?.hours.is_empty() {
        refuse!(
            invalid,
            "never_open",
            "Those hours would leave no open day; name the days on which the library opens."
        );
    }
    tx.record(Event::plain("Set the opening hours"));
    let today = tx.today;
    move_dates(tx, &before, today, Day::LAST).await
}

/// A closure may be in the past, as after a day of snow.
pub async fn close(library: &Library, actor: &Actor, request: Close) -> Result<CalendarView> {
    let mut tx = Tx::begin(library, actor, Action::Close).await?;
    let first_day = request.from;
    let last_day = request.to.unwrap_or(request.from);
    if last_day < first_day {
        refuse!(invalid, "invalid_closure", "A closure can't end before it begins.");
    }
    if last_day - first_day > LONGEST_CLOSURE_DAYS {
        refuse!(invalid, "never_open", "A closure can last at most three years.");
    }
    let before = Calendar::load(&mut tx.conn).await?;
    if !before.closures.iter().any(|closure| (closure.first_day, closure.last_day) == (first_day, last_day)) {
        let reason = edited_fields::optional("reason", request.reason.as_deref().unwrap_or_default())?;
        tx.add(Closure { id: 0, first_day, last_day, reason }).await?;
        tx.record(Event::plain(format!("Closed the library from {first_day} to {last_day}")));
    }
    move_dates(tx, &before, first_day, last_day).await
}

/// Removes the closure that covers a day. Dates that it moved stay where members were told they are.
pub async fn reopen(library: &Library, actor: &Actor, day: Day) -> Result<CalendarView> {
    let mut tx = Tx::begin(library, actor, Action::Reopen).await?;
    let before = Calendar::load(&mut tx.conn).await?;
    let Some(closure) = before.closure_on(day) else {
        refuse!(not_found, "no_such_closure", "No closure covers {}.", day.in_words());
    };
    tx.remove(closure).await?;
    tx.record(Event::plain(format!("Removed the closure from {} to {}", closure.first_day, closure.last_day)));
    move_dates(tx, &before, day, day).await
}

/// Moves due dates and pickup deadlines off days that were open `before` and no longer are.
async fn move_dates(mut tx: Tx, before: &Calendar, first: Day, last: Day) -> Result<CalendarView> {
    let calendar = Calendar::load(&mut tx.conn).await?;
    let mut view = CalendarView::of(&calendar, tx.today);
    let newly_shut = |day: &Day| {
        !calendar.is_open(*day) && (before.is_open(*day) || before.closure_on(*day) != calendar.closure_on(*day))
    };
    let moved = |day: Option<Day>| day.filter(newly_shut).map(|day| calendar.open_from(day));
    for loan in loans::open_due_between(&mut tx.conn, first, last).await? {
        if let Some(due) = moved(loan.due_on) {
            tx.save(&Loan { due_on: Some(due), ..loan }).await?;
            view.loans_moved += 1;
        }
    }
    for hold in holds::kept_until_between(&mut tx.conn, first, last).await? {
        let Some(deadline) = moved(hold.pickup_by) else { continue };
        // It may have expired while the doors were shut.
        if tx.stock(hold.work_id).await?.can_revive(&hold) {
            crate::operations::circulation::holds::settle(&mut tx, hold.work_id).await?;
            tx.save(&hold.kept_until(deadline)).await?;
            view.holds_moved += 1;
        }
    }
    tx.commit().await?;
    Ok(view)
}

impl CalendarView {
    pub(crate) fn of(calendar: &Calendar, today: Day) -> Self {
        let weekday = |(number, day)| Weekday { day, hours: calendar.hours_on(number).map(str::to_owned) };
        let closure = |closure: &Closure| ClosureView {
            from: closure.first_day,
            to: closure.last_day,
            reason: closure.reason.clone(),
        };
        Self {
            hours: (1..).zip(WEEKDAYS).map(weekday).filter(|_| !calendar.hours.is_empty()).collect(),
            closures: calendar.closures.iter().filter(|closure| closure.last_day >= today).map(closure).collect(),
            loans_moved: 0,
            holds_moved: 0,
        }
    }
}
