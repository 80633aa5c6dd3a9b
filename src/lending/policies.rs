//! The terms of a loan, by member category and item type.

use schemars::JsonSchema;
use serde::Serialize;

use crate::catalogue::{Copy, Title};
use crate::db::{Conn, select, table};
use crate::error::Result;
use crate::values::{Money, text};

table! {
    /// No category or item type means any. A term that is not set comes from a more general policy.
    Policy in "policies" {
        id: i64,
        category: Option<String>,
        item_type: Option<String>,
        loan_days: Option<i64>,
        renewals: Option<i64>,
        max_loans: Option<i64>,
        max_holds: Option<i64>,
        fine_per_day: Option<Money>,
        grace_days: Option<i64>,
        fine_cap: Option<Money>,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Terms {
    pub loan_days: i64,
    pub renewals: i64,
    pub max_loans: i64,
    pub max_holds: i64,
    pub fine_per_day: Money,
    pub grace_days: i64,
    pub fine_cap: Option<Money>,
}

#[derive(Debug, Clone, Default)]
pub struct Policies(pub Vec<Policy>);

/// How categories and item types are written in policies, so that "Large print" is "large_print".
pub fn name_key(name: &str) -> String {
    text::fold(name).replace(' ', "_")
}

/// A copy with no item type of its own goes by its title's medium.
pub fn item_type(copy: &Copy, title: &Title) -> String {
    copy.item_type.as_deref().map_or(title.medium.word().to_owned(), name_key)
}

impl Policies {
    pub async fn load(conn: &mut Conn) -> Result<Self> {
        Ok(Self(select!(conn, "SELECT * FROM policies ORDER BY category, item_type")?))
    }

    pub fn terms(&self, category: Option<&str>, item_type: Option<&str>) -> Terms {
        let fitting = self.fitting(category, item_type);
        let first = |term: fn(&Policy) -> Option<i64>, default| fitting.iter().find_map(|p| term(p)).unwrap_or(default);
        Terms {
            loan_days: first(|policy| policy.loan_days, 21),
            renewals: first(|policy| policy.renewals, 2),
            max_loans: first(|policy| policy.max_loans, 20),
            max_holds: first(|policy| policy.max_holds, 10),
            fine_per_day: fitting.iter().find_map(|policy| policy.fine_per_day).unwrap_or_default(),
            grace_days: first(|policy| policy.grace_days, 0),
            fine_cap: fitting.iter().find_map(|policy| policy.fine_cap).filter(|&cap| cap > Money::ZERO),
        }
    }

    pub fn for_copy(&self, category: Option<&str>, copy: &Copy, title: &Title) -> Terms {
        self.terms(category, Some(&item_type(copy, title)))
    }

    /// The limit on loans of this type alone, which holds beside the limit on all of a member's loans.
    pub fn limit_for_type(&self, category: Option<&str>, item_type: &str) -> Option<i64> {
        let fitting = self.fitting(category, Some(item_type));
        fitting.iter().filter(|policy| policy.item_type.is_some()).find_map(|policy| policy.max_loans)
    }

    /// Most specific first: both named, then the item type, then the category, then neither.
    fn fitting(&self, category: Option<&str>, item_type: Option<&str>) -> Vec<&Policy> {
        let fits = |own: &Option<String>, given: Option<&str>| own.is_none() || *own == given.map(name_key);
        let mut fitting: Vec<&Policy> = self
            .0
            .iter()
            .filter(|policy| fits(&policy.category, category) && fits(&policy.item_type, item_type))
            .collect();
        fitting.sort_by_key(|policy| (policy.item_type.is_none(), policy.category.is_none()));
        fitting
    }
}
