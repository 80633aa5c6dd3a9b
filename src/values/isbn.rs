//! The one ISBN parser, for typed numbers and for the cells of a file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text;

/// Thirteen digits when the check digit agrees; otherwise the digits as they were written.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema, Deserialize)]
pub struct Isbn(String);

/// What one cell of a file holds.
#[derive(Debug, Default, PartialEq)]
pub struct IsbnCell {
    pub isbns: Vec<Isbn>,
    /// A spreadsheet rounded the number to something like `9.78044E+12`.
    pub rounded: bool,
}

impl Isbn {
    /// A text that is one ISBN and nothing else, whatever its check digit.
    pub fn typed(typed: &str) -> Option<Self> {
        let folded = text::fold(typed);
        let number = ["isbn 13 ", "isbn13 ", "isbn 10 ", "isbn10 ", "isbn", ""]
            .iter()
            .find_map(|label| folded.strip_prefix(label))?;
        Self::from_digits(&number.replace(' ', "").to_uppercase())
    }

    pub fn is_valid(&self) -> bool {
        is_valid_13(&self.0)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn from_digits(digits: &str) -> Option<Self> {
        let body = digits.strip_suffix('X').filter(|body| body.len() == 9).unwrap_or(digits);
        if !body.bytes().all(|byte| byte.is_ascii_digit()) || body.bytes().all(|byte| byte == b'0') {
            return None;
        }
        match digits.len() {
            10 if is_valid_10(digits) => {
                let stem = format!("978{}", &digits[..9]);
                Some(Self(format!("{stem}{}", (10 - weighted_13(&stem) % 10) % 10)))
            }
            10 => Some(Self(digits.to_owned())),
            13 if digits.starts_with("97") => Some(Self(digits.to_owned())),
            _ => None,
        }
    }

    /// As `from_digits`, and puts back leading zeros if the check digit then agrees.
    fn from_cell_digits(digits: &str) -> Option<Self> {
        match digits.len() {
            7..=9 => Self::from_digits(&format!("{digits:0>10}")).filter(Self::is_valid),
            _ => Self::from_digits(digits),
        }
    }
}

impl IsbnCell {
    pub fn read(cell: &str) -> Self {
        if let Some(isbn) = Isbn::from_digits(cell) {
            return Self { isbns: vec![isbn], rounded: false };
        }
        let cell = text::narrow(cell).to_uppercase();
        if let Some(digits) = exponent_digits(&cell) {
            // Only a number that kept every digit is one; zeros added to fill it out are not.
            let isbn = Isbn::from_cell_digits(&digits).filter(|isbn| isbn.is_valid() && !digits.contains('?'));
            return Self { rounded: isbn.is_none(), isbns: isbn.into_iter().collect() };
        }
        let cell = cell.strip_suffix(".0").unwrap_or(&cell);
        let mut isbns = Vec::new();
        for run in cell.split(|c: char| !(c.is_ascii_digit() || "X-‐‑–. ".contains(c))) {
            let digits = |part: &str| part.replace(['-', '‐', '‑', '–', '.', ' '], "");
            match Isbn::from_cell_digits(&digits(run)) {
                Some(isbn) if isbn.is_valid() || !run.trim().contains(' ') => isbns.push(isbn),
                whole => {
                    let before = isbns.len();
                    isbns.extend(run.split(' ').filter_map(|part| Isbn::from_cell_digits(&digits(part))));
                    isbns.extend(whole.filter(|_| isbns.len() == before));
                }
            }
        }
        text::dedup(&mut isbns);
        Self { isbns, rounded: false }
    }
}

impl std::fmt::Display for Isbn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// The digits of a number such as `9.78044E+12`, with `?` for each one that was lost.
fn exponent_digits(cell: &str) -> Option<String> {
    let (mantissa, exponent) = cell.trim().split_once('E')?;
    let length = exponent.parse::<u8>().ok()? as usize + 1;
    let digits = mantissa.replace(['.', ','], "");
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| format!("{digits:?<length$}"))
}

fn is_valid_10(digits: &str) -> bool {
    let value = |c: char| c.to_digit(10).unwrap_or(10);
    digits.chars().zip((1..=10).rev()).map(|(c, weight)| value(c) * weight).sum::<u32>() % 11 == 0
}

fn is_valid_13(digits: &str) -> bool {
    digits.len() == 13 && weighted_13(digits).is_multiple_of(10)
}

fn weighted_13(digits: &str) -> u32 {
    digits.chars().zip([1, 3].into_iter().cycle()).map(|(c, weight)| c.to_digit(10).unwrap_or(0) * weight).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cell: &str) -> Vec<String> {
        IsbnCell::read(cell).isbns.iter().map(Isbn::to_string).collect()
    }

    #[test]
    fn every_spelling_gives_the_thirteen_digits() {
        let cells = "9780141439518|978-0141439518|978 0 14 143951 8|0141439513|0-14-143951-3|=\"0141439513\"|\
            [0141439513]|0141439513 (pbk. : v. 2)|141439513|141439513.0|9780141439518.0|ISBN-13: 978-0141439518|\
            9.780141439518E+12|０１４１４３９５１３|0141439513, 9780141439518|0141439513 9780141439518";
        for cell in cells.split('|') {
            assert_eq!(read(cell), ["9780141439518"], "{cell}");
        }
    }

    #[test]
    fn a_cell_may_hold_several() {
        assert_eq!(read("0060291354~006029244x (lib. bdg.)"), ["9780060291358", "9780060292447"]);
    }

    #[test]
    fn zeros_are_restored_only_if_the_check_digit_agrees() {
        assert_eq!(read("2005018"), ["9780002005012"]);
        assert!(read("141439514").is_empty());
    }

    #[test]
    fn a_rounded_number_is_never_an_isbn() {
        for cell in ["9.78044E+12", "9,78856E+12", "9.78043902348e+12", "9.78055357340e+12"] {
            assert_eq!(IsbnCell::read(cell), IsbnCell { isbns: vec![], rounded: true }, "{cell}");
        }
    }

    #[test]
    fn a_wrong_check_digit_is_kept_as_written() {
        let isbn = Isbn::typed("ISBN 978-0141439519").unwrap();
        assert_eq!((isbn.as_str(), isbn.is_valid()), ("9780141439519", false));
    }

    #[test]
    fn titles_are_not_isbns() {
        for typed in ["1984", "11/22/63", "Catch-22", "Fahrenheit 0141439513"] {
            assert_eq!(Isbn::typed(typed), None);
        }
    }
}
