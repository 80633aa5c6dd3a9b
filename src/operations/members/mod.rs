//! Members' records, signing in, and being forgotten.

pub mod accounts;
pub mod privacy;
pub mod sign_in;
