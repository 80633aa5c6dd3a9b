//! What stands between a stranger and an account, whatever the entrance.

mod actor;
mod sign_in_limits;

pub use actor::Actor;
pub use sign_in_limits::{Attempt, Secret, SignInLimits};
