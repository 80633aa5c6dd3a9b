//! Who is acting, what they may do, and the limits on wrong sign-ins. Knows no table and no entrance.

mod action;
mod actor;
mod sign_in_limits;

pub use action::{Action, Needs, Role, Undo};
pub use actor::{Actor, Staff};
pub use sign_in_limits::{Attempt, Secret, SignInLimits};
