//! What anyone may know about the library itself: when it is open, how it lends, and the page that staff write.

use crate::access::Actor;
use crate::calendar::Calendar;
use crate::catalogue::Medium;
use crate::error::Result;
use crate::lending::{Terms, item_type};
use crate::library::Library;
use crate::operations::{house_rules::HouseRules, resolve, resolve::LookupMode};
use crate::values::{Day, text};

#[derive(Debug, Clone)]
pub struct Information {
    pub name: String,
    pub today: Day,
    pub calendar: Calendar,
    pub rules: Rules,
    pub page: Option<String>,
    pub help_line: Option<String>,
    pub daily_ran_on: Option<Day>,
}

/// The lending rules as they bear on one person, and perhaps on one type of item.
#[derive(Debug, Clone)]
pub struct Rules {
    /// Only if it has a policy of its own.
    pub item_type: Option<String>,
    pub terms: Terms,
    /// With no item, the types that have policies of their own.
    pub exceptions: Vec<(String, Terms)>,
    /// Nobody is signed in, and some kinds of member have other terms.
    pub may_differ_by_member: bool,
    pub pickup_days: i64,
    pub self_renewal_days: i64,
}

pub async fn information(library: &Library) -> Result<Information> {
    let house = HouseRules::load(&mut *library.read().await?).await?;
    let rules = Rules::of(&house, None, None);
    let HouseRules { settings, calendar, .. } = house;
    Ok(Information {
        name: settings.name,
        today: library.now().today,
        calendar,
        rules,
        page: settings.information,
        help_line: settings.help_line,
        daily_ran_on: settings.daily_ran_on,
    })
}

/// `item` is a medium or a book. A member gets the terms of their own category.
pub async fn rules(library: &Library, actor: &Actor, item: Option<&str>) -> Result<Rules> {
    let mut conn = library.read().await?;
    let house = HouseRules::load(&mut conn).await?;
    let member = resolve::member_if_any(&mut conn, actor, None).await?;
    let category = member.as_ref().and_then(|member| member.category.as_deref());
    let item_type = match (item, item.and_then(Medium::described)) {
        (_, Some(medium)) => Some(medium.word().to_owned()),
        (Some(book), None) if !text::listed("book books", &text::fold(book)) => {
            let stock = resolve::book(&mut conn, library.now().today, book, LookupMode::Question).await?.stock;
            let copy = stock.copies.iter().find(|copy| copy.is_lendable());
            copy.map(|copy| item_type(copy, stock.title_of(copy)))
        }
        _ => None,
    };
    let rules = Rules::of(&house, category, item_type);
    Ok(Rules { may_differ_by_member: rules.may_differ_by_member && member.is_none(), ..rules })
}

impl Rules {
    fn of(house: &HouseRules, category: Option<&str>, item_type: Option<String>) -> Self {
        let policies = &house.policies;
        let mut own_types: Vec<String> = policies.0.iter().filter_map(|policy| policy.item_type.clone()).collect();
        text::dedup(&mut own_types);
        let item_type = item_type.filter(|item_type| own_types.contains(item_type));
        let with_terms = |other: String| (other.clone(), policies.terms(category, Some(&other)));
        Self {
            terms: policies.terms(category, item_type.as_deref()),
            exceptions: own_types.into_iter().filter(|_| item_type.is_none()).map(with_terms).collect(),
            item_type,
            may_differ_by_member: policies.0.iter().any(|policy| policy.category.is_some()),
            pickup_days: house.settings.pickup_days,
            self_renewal_days: house.settings.self_renewal_days,
        }
    }
}
