//! Records in and out: as files, and from other catalogues. It builds on the operations, and is the last to name sqlx.

pub mod export;
pub mod import;
pub mod lookup;
pub mod sample;
pub mod upgrade;
