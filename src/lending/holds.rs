//! A hold, from the queue to the hold shelf to its end.

use std::cmp::Reverse;

use crate::catalogue::Copy;
use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::values::{CopyId, Day, HoldId, MemberId, TitleId, WorkId, word_enum};

table! {
    Hold in "holds" {
        id: HoldId,
        work_id: WorkId,
        /// Set when only this edition will do.
        title_id: Option<TitleId>,
        member_id: Option<MemberId>,
        state: HoldState,
        priority: i64,
        placed_on: Day,
        not_needed_after: Option<Day>,
        suspended: bool,
        resume_on: Option<Day>,
        /// The copy on the hold shelf. It stays there after the hold ends, until staff scan it.
        copy_id: Option<CopyId>,
        ready_on: Option<Day>,
        pickup_by: Option<Day>,
        ended_on: Option<Day>,
    }
}

word_enum! {
    #[derive(Default)]
    HoldState {
        #[default]
        Waiting = "waiting",
        Ready = "ready",
        Filled = "filled",
        Cancelled = "cancelled",
        Expired = "expired",
    }
}

impl Hold {
    /// With an `edition`, no other will do.
    pub fn placed(work_id: WorkId, edition: Option<TitleId>, member_id: Option<MemberId>, placed_on: Day) -> Self {
        Self { work_id, title_id: edition, member_id, placed_on, ..Self::default() }
    }

    pub fn needed_until(self, not_needed_after: Option<Day>) -> Self {
        Self { not_needed_after, ..self }
    }
    /// The hold as it stands on `today`, whether or not `daily` has recorded that.
    pub fn as_of(&self, today: Day) -> Self {
        let last_day = match self.state {
            HoldState::Waiting => self.not_needed_after,
            HoldState::Ready => self.pickup_by,
            _ => None,
        };
        match last_day.filter(|&last| last < today) {
            Some(last) => self.ended(HoldState::Expired, last + 1),
            None if self.resume_on.is_some_and(|day| day <= today) => self.resumed(),
            None => self.clone(),
        }
    }

    pub fn ended(&self, state: HoldState, day: Day) -> Self {
        Self { state, ended_on: Some(day), ..self.clone() }
    }

    pub fn made_ready(&self, copy: CopyId, day: Day, pickup_by: Day) -> Self {
        Self { copy_id: Some(copy), ready_on: Some(day), ..self.clone() }.kept_until(pickup_by)
    }

    /// Of a hold whose copy is on the hold shelf. One that expired there comes back.
    pub fn kept_until(&self, last: Day) -> Self {
        Self { pickup_by: Some(last), ..self.revived() }
    }

    /// A hold that expired, active again. If its copy has been cleared from the hold shelf, it waits for another.
    pub fn revived(&self) -> Self {
        match self.copy_id {
            Some(_) => Self { state: HoldState::Ready, ended_on: None, ..self.clone() },
            None => self.waiting_again(),
        }
    }

    pub fn waiting_again(&self) -> Self {
        Self { state: HoldState::Waiting, ended_on: None, ready_on: None, pickup_by: None, ..self.cleared() }
    }

    /// Any other copy that was kept for it stays on the hold shelf.
    pub fn filled_by(&self, lent: CopyId, day: Day) -> Self {
        Self { copy_id: self.copy_id.filter(|&kept| kept != lent), ..self.ended(HoldState::Filled, day) }
    }

    /// With its copy taken off the hold shelf.
    pub fn cleared(&self) -> Self {
        Self { copy_id: None, ..self.clone() }
    }

    pub fn suspended_until(&self, resume_on: Option<Day>) -> Self {
        Self { suspended: true, resume_on, ..self.clone() }
    }

    pub fn resumed(&self) -> Self {
        Self { suspended: false, resume_on: None, ..self.clone() }
    }

    pub fn with_priority(&self, priority: i64) -> Self {
        Self { priority, ..self.clone() }
    }

    pub fn moved_to(&self, work_id: WorkId) -> Self {
        Self { work_id, ..self.clone() }
    }

    pub fn on_any_edition(self) -> Self {
        Self { title_id: None, ..self }
    }

    pub fn is_active(&self) -> bool {
        self.ended_on.is_none()
    }

    /// Whether the next copy may go to it.
    pub fn wants_a_copy(&self) -> bool {
        self.state == HoldState::Waiting && !self.suspended
    }

    pub fn accepts(&self, copy: &Copy) -> bool {
        self.title_id.is_none_or(|title| title == copy.title_id)
    }

    pub fn queue_order(&self) -> impl Ord + use<> {
        (Reverse(self.priority), self.placed_on, self.id)
    }
}

/// Holds that are active, or that still have a copy on the hold shelf.
pub async fn live_on_works(conn: &mut Conn, works: impl IntoIterator<Item = WorkId>) -> Result<Vec<Hold>> {
    let sql = "SELECT holds.* FROM json_each(?) CROSS JOIN holds ON work_id = value \
               WHERE ended_on IS NULL OR copy_id IS NOT NULL";
    select!(conn, sql, db::json(works.into_iter().map(|work| work.0)))
}

pub async fn works_with_live_holds(conn: &mut Conn) -> Result<Vec<WorkId>> {
    let sql = "SELECT DISTINCT work_id FROM holds WHERE ended_on IS NULL OR copy_id IS NOT NULL";
    Ok(sqlx::query_scalar(sql).fetch_all(conn).await?)
}

pub async fn works_on_hold_shelf(conn: &mut Conn) -> Result<Vec<WorkId>> {
    let sql =
        "SELECT DISTINCT work_id FROM holds INDEXED BY one_hold_per_kept_copy WHERE copy_id IS NOT NULL ORDER BY 1";
    Ok(sqlx::query_scalar(sql).fetch_all(conn).await?)
}

/// Those that may have a copy to fetch: they have a hold, and a copy that is not on loan.
pub async fn works_to_look_for(conn: &mut Conn) -> Result<Vec<WorkId>> {
    let sql = "SELECT work_id FROM (SELECT DISTINCT work_id FROM holds WHERE ended_on IS NULL) AS wanted WHERE EXISTS \
        (SELECT 1 FROM titles CROSS JOIN copies ON title_id = titles.id WHERE work_id = wanted.work_id AND NOT EXISTS \
            (SELECT 1 FROM loans INDEXED BY one_open_loan_per_copy WHERE copy_id = copies.id AND ended_on IS NULL))";
    Ok(sqlx::query_scalar(sql).fetch_all(conn).await?)
}

/// Works with the most holds that each can have for a copy, greatest first. Some of those may be suspended or lapsed.
pub async fn works_by_demand(conn: &mut Conn) -> Result<Vec<(WorkId, f64)>> {
    let sql = "SELECT json_group_array(json_array('work:' || work_id, demand) ORDER BY demand DESC, work_id) FROM \
        (SELECT work_id, coalesce(1.0 * count(*) / (SELECT count(*) FROM titles CROSS JOIN copies ON title_id = titles.id \
            WHERE work_id = holds.work_id AND status = 'in_stock' AND NOT reference), 1e300) AS demand \
        FROM holds WHERE ended_on IS NULL GROUP BY work_id)";
    Ok(serde_json::from_str(&sqlx::query_scalar::<_, String>(sql).fetch_one(conn).await?)?)
}

pub async fn active_of_member(conn: &mut Conn, member: MemberId, today: Day) -> Result<Vec<Hold>> {
    let holds: Vec<Hold> = select!(conn, "SELECT * FROM holds WHERE member_id = ? AND ended_on IS NULL", member)?;
    Ok(holds.iter().map(|hold| hold.as_of(today)).filter(Hold::is_active).collect())
}

/// Holds that `as_of` would change. Every write asks, so SQL picks them; `tests/it/invariants.rs` binds the two.
pub async fn lapsed(conn: &mut Conn, today: Day) -> Result<Vec<Hold>> {
    let sql = "SELECT * FROM holds WHERE ended_on IS NULL AND (resume_on <= ?1 \
               OR (state = 'ready' AND pickup_by < ?1) OR (state = 'waiting' AND not_needed_after < ?1))";
    select!(conn, sql, today)
}

/// Holds whose copy stands on the hold shelf for a deadline in this span, passed or not.
pub async fn kept_until_between(conn: &mut Conn, first: Day, last: Day) -> Result<Vec<Hold>> {
    let sql = "SELECT * FROM holds WHERE copy_id IS NOT NULL AND state IN ('ready', 'expired') \
               AND pickup_by BETWEEN ? AND ?";
    select!(conn, sql, first, last)
}

/// Holds that are recorded as having expired on a day that has not come, as a clock that was ahead leaves them.
pub async fn expired_after(conn: &mut Conn, today: Day) -> Result<Vec<Hold>> {
    select!(conn, "SELECT * FROM holds WHERE ended_on > ? AND state = 'expired' AND member_id IS NOT NULL", today)
}

/// Active holds on works that have no edition left.
pub async fn count_without_titles(conn: &mut Conn) -> Result<i64> {
    let sql = "SELECT count(*) FROM holds WHERE ended_on IS NULL \
               AND NOT EXISTS (SELECT 1 FROM titles WHERE titles.work_id = holds.work_id)";
    Ok(sqlx::query_scalar(sql).fetch_one(conn).await?)
}

pub async fn ever_of_member(conn: &mut Conn, member: MemberId) -> Result<Vec<Hold>> {
    select!(conn, "SELECT * FROM holds WHERE member_id = ?", member)
}

pub async fn ever_on_title(conn: &mut Conn, title: TitleId) -> Result<Vec<Hold>> {
    select!(conn, "SELECT * FROM holds WHERE title_id = ?", title)
}

/// Takes the member off holds that ended by `day`, except those of `spared` members, and the expired ones of `not_yet`.
pub async fn anonymise_ended(
    conn: &mut Conn,
    day: Day,
    spared: &[MemberId],
    not_yet: &[HoldId],
) -> Result<Vec<HoldId>> {
    let sql = "UPDATE holds INDEXED BY holds_by_member SET member_id = NULL WHERE member_id IS NOT NULL \
               AND ended_on <= ? AND member_id NOT IN (SELECT value FROM json_each(?)) \
               AND NOT (state = 'expired' AND id IN (SELECT value FROM json_each(?))) RETURNING id";
    let query = sqlx::query_scalar(sql).bind(day).bind(db::json(spared.iter().map(|id| id.0)));
    Ok(query.bind(db::json(not_yet.iter().map(|id| id.0))).fetch_all(conn).await?)
}

pub async fn forget_member(conn: &mut Conn, member: MemberId) -> Result<()> {
    sqlx::query("UPDATE holds SET member_id = NULL WHERE member_id = ?").bind(member).execute(conn).await?;
    Ok(())
}
