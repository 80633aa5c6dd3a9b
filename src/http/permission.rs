//! Who may use a route. There is no way onto the router without one of these.

use axum::http::Method;

use crate::access::{Action, Actor, Needs};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Permission {
    /// The least that the route does. Its operation may require more, as for an override.
    pub action: Action,
    pub door: Door,
}

/// Whose sign-in a route is behind, since members and staff have different pages for one action.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Door {
    Open,
    Member,
    Staff,
}

/// Of every route, so that a page can leave out the links and forms that its user may not use.
pub struct Permissions(pub Vec<(Method, &'static str, Permission)>);

impl Permission {
    pub fn new(action: Action, path: &str) -> Self {
        let door = match action.needs() {
            Needs::Nothing => Door::Open,
            _ if path.starts_with("/account") => Door::Member,
            _ => Door::Staff,
        };
        Self { action, door }
    }

    pub fn is_door_of(self, actor: &Actor) -> bool {
        matches!(
            (self.door, actor),
            (Door::Open, _) | (Door::Member, Actor::Member(_)) | (Door::Staff, Actor::Staff(_))
        )
    }

    pub fn admits(self, actor: &Actor) -> bool {
        self.is_door_of(actor) && actor.may(self.action)
    }
}

impl Permissions {
    pub fn admit(&self, actor: &Actor, method: &Method, address: &str) -> bool {
        let path = address.split('?').next().unwrap_or_default();
        let at = |path: &str| self.0.iter().find(|route| route.0 == method && route.1 == path);
        let route = at(path).or_else(|| at(&format!("{}/{{id}}", path.rsplit_once('/')?.0)));
        route.is_some_and(|(.., permission)| permission.admits(actor))
    }
}
