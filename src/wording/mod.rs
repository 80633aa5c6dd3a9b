//! States, receipts and remedies as the sentences that people read, whichever entrance they came by.

mod answers;
mod books;
mod desk;
mod imports;
mod information;
mod members;
pub mod phrases;
mod records;
mod remedies;
mod rules;
mod states;

pub use self::{
    answers::*, books::*, desk::*, imports::*, information::*, members::*, records::*, remedies::Interface, rules::*,
    states::*,
};
