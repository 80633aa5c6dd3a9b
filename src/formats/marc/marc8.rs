//! MARC-8, the ISO 2022 encoding of older records. A combining mark comes before its letter.

use std::sync::LazyLock;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

const ESCAPE: u8 = 0x1b;
const BASIC_LATIN: u8 = b'B';
const EXTENDED_LATIN: u8 = b'E';
/// The only set with three bytes to a character.
const EAST_ASIAN: u8 = b'1';

/// By set and code: the character, and whether it combines.
static TABLE: LazyLock<HashMap<(u8, u32), (char, bool)>> = LazyLock::new(|| {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok();
    let entries = include_str!("marc8.txt").lines().filter_map(|line| line.split_once(' ')).flat_map(|(set, pairs)| {
        pairs.split(' ').filter_map(move |pair| {
            let (code, character) = pair.split_once(['=', '+'])?;
            Some(((hex(set)? as u8, hex(code)?), (char::from_u32(hex(character)?)?, pair.contains('+'))))
        })
    });
    entries.collect()
});

/// One field as composed Unicode, or nothing if it is not MARC-8.
pub fn decode(mut bytes: &[u8]) -> Option<String> {
    let mut sets = [BASIC_LATIN, EXTENDED_LATIN];
    let mut text = String::with_capacity(bytes.len());
    let mut marks = String::new();
    while let [first, rest @ ..] = bytes {
        let set = sets[usize::from(*first >= 0x80)];
        let (character, combines, length) = match *first {
            ESCAPE => {
                bytes = designate(rest, &mut sets)?;
                continue;
            }
            0x1f => {
                // A subfield's code is a plain letter, whichever set is in use.
                text.extend(marks.drain(..).chain(bytes.iter().take(2).map(|&byte| char::from(byte & 0x7f))));
                bytes = rest.get(1..).unwrap_or_default();
                continue;
            }
            ..=b' ' => (char::from(*first), false, 1),
            0x80..=0xa0 => (TABLE.get(&(EXTENDED_LATIN, (*first).into()))?.0, false, 1),
            _ if set == BASIC_LATIN => (char::from(first & 0x7f), false, 1),
            _ => {
                let length = if set == EAST_ASIAN { 3 } else { 1 };
                let code = bytes.get(..length)?.iter().fold(0, |code, byte| code << 8 | u32::from(byte & 0x7f));
                let (character, combines) = *TABLE.get(&(set, code))?;
                (character, combines, length)
            }
        };
        bytes = &bytes[length..];
        if combines {
            marks.push(character);
        } else {
            text.push(character);
            text.extend(marks.drain(..));
        }
    }
    text.push_str(&marks);
    Some(with_references(text).nfc().collect())
}

/// A mark that `decode` could not compose with its letter, other than those that romanisation leaves so.
pub fn is_stray_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}') && !"\u{310}\u{325}\u{332}\u{333}".contains(c)
}

/// Reads the escape sequence that puts a set in use, and gives what follows it.
fn designate<'a>(sequence: &'a [u8], sets: &mut [u8; 2]) -> Option<&'a [u8]> {
    let length = sequence.iter().position(|byte| !b"$(,)-!".contains(byte))?;
    let (middle, last) = (&sequence[..length], sequence[length]);
    let upper = middle.iter().any(|byte| b")-".contains(byte));
    sets[usize::from(upper)] = if middle.is_empty() && last == b's' { BASIC_LATIN } else { last };
    Some(&sequence[length + 1..])
}

/// A character that MARC-8 lacks is written as `&#x2019;`.
fn with_references(text: String) -> String {
    let mut parts = text.split("&#x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let reference = part
            .split_once(';')
            .and_then(|(hex, rest)| Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, rest)));
        match reference.filter(|(character, _)| !character.is_control()) {
            Some((character, rest)) => format!("{text}{character}{rest}"),
            None => format!("{text}&#x{part}"),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_joins_the_letter_after_it() {
        assert_eq!(decode(b"Les mis\xe2erables, \xa1\xe2od\xe2z").unwrap(), "Les misérables, Łódź");
    }

    #[test]
    fn escapes_switch_scripts_and_back() {
        assert_eq!(
            decode(b"\x1b(NmIR\x1fbMIR\x1b(B, H\x1bb2\x1bsO \x1b$1!0!\x1b(B&#x2019;").unwrap(),
            "Мир\x1fbмир, H₂O 一’"
        );
    }

    #[test]
    fn bytes_outside_the_tables_are_not_passed_off_as_text() {
        assert_eq!(decode(b"\xff\xfc"), None);
    }
}
