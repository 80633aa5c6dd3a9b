//! What anyone may know about the library itself: when it is open, how it lends, and the page that staff write.

use crate::calendar::Calendar;
use crate::error::Result;
use crate::lending::Terms;
use crate::library::Library;
use crate::operations::house_rules::HouseRules;
use crate::values::Day;

#[derive(Debug, Clone)]
pub struct Information {
    pub name: String,
    pub today: Day,
    pub calendar: Calendar,
    /// Those of the general policy.
    pub terms: Terms,
    /// Whether some members or items have other terms.
    pub terms_vary: bool,
    pub pickup_days: i64,
    pub page: Option<String>,
    pub daily_ran_on: Option<Day>,
}

pub async fn information(library: &Library) -> Result<Information> {
    let HouseRules { settings, calendar, policies } = HouseRules::load(&mut *library.read().await?).await?;
    Ok(Information {
        name: settings.name,
        today: library.now().today,
        calendar,
        terms: policies.terms(None, None),
        terms_vary: policies.0.iter().any(|policy| policy.category.is_some() || policy.item_type.is_some()),
        pickup_days: settings.pickup_days,
        page: settings.information,
        daily_ran_on: settings.daily_ran_on,
    })
}
