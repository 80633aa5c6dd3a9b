//! What every request shares.

use super::{assistant::Model, options::Options, permission::Permissions, public_lane::PublicLane, sessions::Sessions};
use crate::access::SignInLimits;
use crate::library::Library;

/// What every request shares.
pub struct App {
    /// With the connections that staff have to themselves.
    pub library: Library,
    pub public: PublicLane,
    pub options: Options,
    pub permissions: Permissions,
    pub is_loopback: bool,
    pub model: Model,
    pub sessions: Sessions,
    pub sign_ins: SignInLimits,
}
