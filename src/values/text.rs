//! Text as it is stored, as it is compared, and as it is joined into sentences.

use unicode_normalization::{IsNormalized, UnicodeNormalization, char::is_combining_mark, is_nfc_quick};

/// Text for storing: composed, on one line, with single spaces and no control characters.
pub fn clean(text: &str) -> String {
    let plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if plain && !text.contains("  ") {
        return text.trim().to_owned();
    }
    let visible = |c: &char| c.is_whitespace() || !(c.is_control() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{ad}'));
    let visible = text.chars().filter(visible);
    let composed: String =
        if is_nfc_quick(visible.clone()) == IsNormalized::Yes { visible.collect() } else { visible.nfc().collect() };
    composed.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// As `clean`, with nothing left meaning no value.
pub fn cleaned(text: &str) -> Option<String> {
    Some(clean(text)).filter(|text| !text.is_empty())
}

/// Full-width digits and the like as their plain forms.
pub fn narrow(text: &str) -> String {
    text.nfkc().collect()
}

/// Text for comparing: lower-case words between single spaces, without accents or punctuation.
/// Scripts that are written without spaces give a word for each character.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    // Most text is ASCII but for a letter or a dash, so only the runs between are normalised.
    for run in text.as_bytes().chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
        if run[0].is_ascii() {
            for &byte in run {
                match byte.is_ascii_alphanumeric() {
                    true => folded.push(byte.to_ascii_lowercase().into()),
                    false => push_folded(&mut folded, byte.into()),
                }
            }
        } else {
            let run = std::str::from_utf8(run).unwrap_or_default();
            let bare = run.nfkd().filter(|&c| !is_accent(c)).flat_map(char::to_lowercase);
            bare.nfc().for_each(|c| push_folded(&mut folded, c));
        }
    }
    folded.truncate(folded.trim_end().len());
    folded
}

/// The words of a folded text.
pub fn words(folded: &str) -> std::str::SplitAsciiWhitespace<'_> {
    folded.split_ascii_whitespace()
}

/// Whether `word` is in a list of words separated by spaces.
pub fn listed(list: &str, word: &str) -> bool {
    words(list).any(|listed| listed == word)
}

/// Whether a folded text has any of the phrases, which are separated by `|`.
pub fn mentions(folded: &str, phrases: &str) -> bool {
    let is_whole = |(at, phrase): (usize, &str)| {
        (at == 0 || folded[..at].ends_with(' '))
            && matches!(folded.as_bytes().get(at + phrase.len()), None | Some(b' '))
    };
    phrases.split('|').any(|phrase| folded.match_indices(phrase).any(is_whole))
}

/// "1 copy", "2 copies".
pub fn count(number: impl TryInto<i64>, one: &str, many: &str) -> String {
    let number = number.try_into().unwrap_or(i64::MAX);
    format!("{number} {}", if number == 1 { one } else { many })
}

/// "a", "a and b", "a, b and c".
pub fn list(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}

pub fn capitalised(sentence: &str) -> String {
    let mut chars = sentence.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// The start of a text that may be of any length, for quoting in a message.
pub fn excerpt(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", clean(&text[..end])),
        None => clean(text),
    }
}

/// Drops repeats from a short list, keeping its order.
pub fn dedup<T: PartialEq>(items: &mut Vec<T>) {
    for item in std::mem::take(items) {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}

fn push_folded(folded: &mut String, c: char) {
    let end_word = |folded: &mut String| {
        if !folded.is_empty() && !folded.ends_with(' ') {
            folded.push(' ');
        }
    };
    match c {
        'a'..='z' | '0'..='9' => folded.push(c),
        '\'' | '’' | '‘' | 'ʼ' | 'ʻ' | 'ʹ' | 'ʺ' | '`' | 'ـ' | '\u{200c}' | '\u{200d}' | '\u{ad}' => {}
        '&' => {
            end_word(folded);
            folded.push_str("and ");
        }
        // "C++" and "C#" are not "C".
        '+' | '#' if folded.ends_with(|c: char| c.is_ascii_lowercase() || c == '+') => folded.push(c),
        _ if c.is_ascii() => end_word(folded),
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'þ' => folded.push_str("th"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' | 'ð' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        _ if is_unspaced(c) => {
            end_word(folded);
            folded.extend([c, ' ']);
        }
        _ if c.is_alphanumeric() || is_combining_mark(c) => folded.push(c),
        _ => end_word(folded),
    }
}

/// Marks that people leave out when typing. The vowel signs of Indic scripts are not among them.
fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{fe20}'..='\u{fe2f}' | '\u{64b}'..='\u{65f}' | '\u{670}')
        || (matches!(c, '\u{591}'..='\u{5c7}') && is_combining_mark(c))
}

/// Thai, kana and Han.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{e4e}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}')
        || matches!(c, '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_forgives_accents_case_and_punctuation() {
        assert_eq!(fold("Les Misérables!"), "les miserables");
        assert_eq!(fold("Ender’s  Game"), "enders game");
        assert_eq!(fold("Angels&Demons"), "angels and demons");
        assert_eq!(fold("Straße, Łódź"), "strasse lodz");
        assert_eq!(fold("C++ (Book #2)"), "c++ book 2");
    }

    #[test]
    fn folding_keeps_other_scripts_whole() {
        assert_eq!(fold("Война и МИР"), "воина и мир");
        assert_eq!(fold("नेपाली साहित्य"), "नेपाली साहित्य");
        assert_eq!(fold("ノルウェイの森"), "ノ ル ウ ェ イ の 森");
    }

    #[test]
    fn stored_text_is_one_composed_line() {
        assert_eq!(clean(" Mise\u{301}rables\u{a0}\n\tII\0 "), "Misérables II");
    }
}
