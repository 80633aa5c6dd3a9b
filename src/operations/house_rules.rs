//! The library's own settings that the lending rules read.

use crate::calendar::Calendar;
use crate::db::Conn;
use crate::error::{Reason, Result};
use crate::lending::{Policies, ledger, rules::Standing};
use crate::library::Settings;
use crate::members::Member;
use crate::values::Day;

/// The library's own settings that the lending rules read.
pub struct HouseRules {
    pub settings: Settings,
    pub calendar: Calendar,
    pub policies: Policies,
}

impl HouseRules {
    pub async fn load(conn: &mut Conn) -> Result<Self> {
        let settings = Settings::load(conn).await?;
        Ok(Self { settings, calendar: Calendar::load(conn).await?, policies: Policies::load(conn).await? })
    }

    /// What stands against any new loan or hold for this member.
    pub async fn problems(&self, conn: &mut Conn, member: &Member, today: Day) -> Result<Vec<Reason>> {
        let balance = ledger::balance(conn, member.id).await?;
        Ok(Standing { member, balance, debt_limit: self.settings.debt_limit, today }.problems())
    }

    /// A date that staff typed is kept, with a word of warning if it looks wrong.
    pub fn warnings_on(&self, due: Day, today: Day) -> Vec<String> {
        let shut = (!self.calendar.is_open(due)).then(|| format!("The library is closed on {}.", due.in_words()));
        let past = (due < today).then(|| format!("{} has already passed.", due.in_words()));
        shut.into_iter().chain(past).collect()
    }
}
