//! The number on a copy's label or a member's card. It is text: `00123` is not `123`.

use std::{fmt, str::FromStr};

use super::text;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Barcode(String);

impl Barcode {
    pub const MAX_CHARS: usize = 64;

    /// What two spellings of one barcode share: outer spaces and letter case don't matter.
    pub fn key_of(typed: &str) -> String {
        text::clean(typed).to_uppercase()
    }

    pub fn key(&self) -> String {
        self.0.to_uppercase()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A number of our own making, for a copy with no label or a member with no card.
    pub fn generated(prefix: &str, serial: i64) -> Self {
        Self(format!("{prefix}{serial:07}"))
    }

    /// The serial that `generated` made this from.
    pub fn serial(&self, prefix: &str) -> Option<i64> {
        let (start, digits) = self.0.split_at_checked(prefix.len())?;
        digits.parse().ok().filter(|_| digits.len() == 7 && start.eq_ignore_ascii_case(prefix))
    }
}

impl FromStr for Barcode {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let barcode = text::clean(typed);
        match barcode.chars().count() {
            1..=Self::MAX_CHARS => Ok(Self(barcode)),
            _ => Err(format!("a barcode or card number has 1 to {} characters", Self::MAX_CHARS)),
        }
    }
}

impl fmt::Display for Barcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

super::stored_as_text!(Barcode);
super::described_as!(Barcode, {"type": "string", "format": "barcode"});
