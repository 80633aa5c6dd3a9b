//! What stands between a stranger and an account, whatever the entrance.

mod sign_in_limits;

pub use sign_in_limits::{Attempt, Secret, SignInLimits};
