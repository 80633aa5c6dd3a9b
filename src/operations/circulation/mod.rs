//! Lending, returning and renewing; holds, fines, and the letters about them.

pub mod check_in;
pub mod check_out;
pub mod fines;
pub mod holds;
pub mod loans;
pub(crate) mod mail;
pub mod outbox;
pub mod renew;
pub mod steps;
pub mod write_off;
