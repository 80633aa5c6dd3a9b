//! Records in and out as files. It builds on the operations, and is the last module to name sqlx.

pub mod export;
pub mod import;
pub mod sample;
