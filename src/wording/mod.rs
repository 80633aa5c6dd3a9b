//! States, receipts and remedies as the sentences that people read, whichever entrance they came by.

mod books;
mod desk;
mod imports;
mod information;
mod members;
pub mod phrases;
mod remedies;
mod states;

pub use self::{books::*, desk::*, imports::*, information::*, members::*, remedies::Interface, states::*};
