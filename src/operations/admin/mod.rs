//! Running the library: its file, its rules, its staff's sign-ins, and the daily round.

pub mod backup;
pub mod calendar;
pub mod check;
pub mod credentials;
pub mod daily;
pub mod init;
pub mod meaning;
pub mod policy;
pub mod settings;
pub mod undo;
