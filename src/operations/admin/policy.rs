//! LookupMode the terms of loans. Loans that have begun keep theirs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor};
use crate::error::{Result, refuse};
use crate::lending::{Policies, Terms, policies::Policy, policies::name_key};
use crate::library::Library;
use crate::operations::{audit::Event, edited_fields::amount, edited_fields::bounded, transaction::Tx};
use crate::values::Money;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Scope {
    /// The members that it is for; by default, all
    #[arg(long)]
    pub category: Option<String>,
    /// The item type or medium that it is for; by default, all
    #[arg(long, value_name = "TYPE")]
    pub item_type: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct SetPolicy {
    #[command(flatten)]
    #[serde(flatten)]
    pub scope: Scope,
    /// How long a loan or a renewal lasts
    #[arg(long, value_name = "DAYS")]
    pub loan_days: Option<i64>,
    /// How often a loan can be renewed
    #[arg(long, value_name = "N")]
    pub renewals: Option<i64>,
    /// How many loans a member can have; with an item type, of that type
    #[arg(long, value_name = "N")]
    pub max_loans: Option<i64>,
    /// How many holds a member can have
    #[arg(long, value_name = "N", conflicts_with = "item_type")]
    pub max_holds: Option<i64>,
    /// The fine for each open day late; 0 for none
    #[arg(long, value_name = "AMOUNT")]
    pub fine_per_day: Option<Money>,
    /// A copy that is at most this late costs nothing
    #[arg(long, value_name = "DAYS")]
    pub grace_days: Option<i64>,
    /// The most that one loan can be fined; 0 for no cap
    #[arg(long, value_name = "AMOUNT")]
    pub fine_cap: Option<Money>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PolicyList {
    /// The general policy first. Each has all the terms that apply to it, inherited ones too.
    pub policies: Vec<PolicyView>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PolicyView {
    pub category: Option<String>,
    pub item_type: Option<String>,
    #[serde(flatten)]
    pub terms: Terms,
}

pub async fn list(library: &Library) -> Result<PolicyList> {
    Ok(PolicyList::of(&Policies::load(&mut *library.read().await?).await?))
}

pub async fn set(library: &Library, actor: &Actor, request: SetPolicy) -> Result<PolicyList> {
    let mut tx = Tx::begin(library, actor, Action::SetPolicy).await?;
    let old = request.scope.policy(&mut tx).await?;
    if request.max_holds.is_some() && old.item_type.is_some() {
        refuse!(invalid, "invalid_field", "The limit on holds is for all item types together.");
    }
    let policy = Policy {
        loan_days: bounded("loan period", request.loan_days, 1..=730)?.or(old.loan_days),
        renewals: bounded("number of renewals", request.renewals, 0..=100)?.or(old.renewals),
        max_loans: bounded("limit on loans", request.max_loans, 0..=10_000)?.or(old.max_loans),
        max_holds: bounded("limit on holds", request.max_holds, 0..=10_000)?.or(old.max_holds),
        grace_days: bounded("number of grace days", request.grace_days, 0..=365)?.or(old.grace_days),
        fine_per_day: amount("fine", request.fine_per_day)?.or(old.fine_per_day),
        fine_cap: amount("cap on fines", request.fine_cap)?.or(old.fine_cap),
        ..old.clone()
    };
    if policy != old {
        match policy.id {
            0 => drop(tx.add(policy).await?),
            _ => tx.save(&policy).await?,
        }
        tx.record(Event::plain(format!("Set the policy for {}", request.scope)));
    }
    finish(tx).await
}

pub async fn remove(library: &Library, actor: &Actor, scope: Scope) -> Result<PolicyList> {
    let mut tx = Tx::begin(library, actor, Action::RemovePolicy).await?;
    let policy = scope.policy(&mut tx).await?;
    if policy.id == 0 {
        refuse!(not_found, "no_such_policy", "No policy has been set for {scope}.");
    }
    tx.remove(&policy).await?;
    tx.record(Event::plain(format!("Removed the policy for {scope}")));
    finish(tx).await
}

async fn finish(mut tx: Tx) -> Result<PolicyList> {
    let policies = Policies::load(&mut tx.conn).await?;
    tx.commit().await?;
    Ok(PolicyList::of(&policies))
}

impl Scope {
    /// The stored policy, or one that sets nothing and is not stored yet.
    async fn policy(&self, tx: &mut Tx) -> Result<Policy> {
        let key = |name: &Option<String>| name.as_deref().map(name_key).filter(|key| !key.is_empty());
        let blank = Policy { category: key(&self.category), item_type: key(&self.item_type), ..Policy::default() };
        let is_same = |policy: &Policy| policy.category == blank.category && policy.item_type == blank.item_type;
        Ok(Policies::load(&mut tx.conn).await?.0.into_iter().find(is_same).unwrap_or(blank))
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (category, item_type) = (self.category.as_deref(), self.item_type.as_deref());
        write!(f, "{} members and {} items", category.unwrap_or("all"), item_type.unwrap_or("all"))
    }
}

impl PolicyList {
    pub(crate) fn of(policies: &Policies) -> Self {
        let view = |policy: &Policy| PolicyView {
            category: policy.category.clone(),
            item_type: policy.item_type.clone(),
            terms: policies.terms(policy.category.as_deref(), policy.item_type.as_deref()),
        };
        let particular = policies.0.iter().filter(|policy| policy.category.is_some() || policy.item_type.is_some());
        Self { policies: [&Policy::default()].into_iter().chain(particular).map(view).collect() }
    }
}
