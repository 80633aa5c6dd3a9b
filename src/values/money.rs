//! An amount in minor units, of a currency that has a hundred of them to the unit.

use std::{fmt, iter::Sum, ops, str::FromStr};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct Money(pub i64);

super::described_as!(Money, {"type": "integer", "format": "minor-units"});

impl Money {
    pub const ZERO: Self = Self(0);
    pub const MAX: Self = Self(99_999_999_999);
}

impl FromStr for Money {
    type Err = String;

    /// "3", "3.5", "3,50" or "£3.50". "1,234" could be two amounts, so it is refused.
    fn from_str(text: &str) -> Result<Self, String> {
        let amount = text.trim_matches(|c: char| c.is_whitespace() || "$£€¥₹".contains(c));
        let (units, fraction) = amount.split_once(['.', ',']).unwrap_or((amount, ""));
        let minor = format!("{units}{fraction:0<2}");
        let plain = minor.bytes().all(|byte| byte.is_ascii_digit()) && units.len() + fraction.len() > 0;
        match minor.parse() {
            Ok(minor) if plain && units.len() <= 9 && fraction.len() <= 2 => Ok(Self(minor)),
            _ => Err(format!("\"{text}\" is not an amount such as 3.50")),
        }
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        write!(f, "{sign}{}.{:02}", self.0.abs() / 100, self.0.abs() % 100)
    }
}

impl ops::Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl ops::Neg for Money {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.map(|amount| amount.0).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_read_exactly_or_not_at_all() {
        for (text, minor) in [("3", 300), ("3.5", 350), ("3,05", 305), ("£0.10", 10), (".2", 20), ("12 €", 1200)] {
            assert_eq!(text.parse(), Ok(Money(minor)), "{text}");
        }
        for text in ["", ".", "-1", "1,234", "1.2.3", "ten", "1e3", "9999999999"] {
            assert!(text.parse::<Money>().is_err(), "{text}");
        }
    }
}
