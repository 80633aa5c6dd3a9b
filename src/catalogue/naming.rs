//! The parts of a title that identify it.

use crate::values::text;

/// The title without its subtitle or a remark in brackets.
pub fn main_title(title: &str) -> &str {
    let punctuation = title.char_indices().skip(1).find(|&(at, c)| match c {
        // The colon in "4:50 from Paddington" starts no subtitle.
        ':' => !title[at + 1..].starts_with(|next: char| next.is_ascii_digit()),
        ';' | '(' | '[' | '：' => true,
        ' ' if title[at + 1..].starts_with(['-', '—', '–', 'o', 'O']) => {
            [" - ", " — ", " – ", " or, ", " Or, "].iter().any(|mark| title[at..].starts_with(mark))
        }
        ',' => title[at..].starts_with(", or "),
        _ => false,
    });
    let main = punctuation.map_or(title, |(at, _)| title[..at].trim_end());
    if main.contains(char::is_alphanumeric) { main } else { title }
}

/// A subject without its subdivisions: "Dragons" of "Dragons -- Juvenile fiction".
pub fn main_heading(subject: &str) -> &str {
    subject.split("--").next().unwrap_or(subject).trim_end()
}

/// The folded words of a title, with "Hobbit, The" read as "The Hobbit".
pub fn fold_title(title: &str) -> String {
    match title.rsplit_once(", ") {
        Some((rest, article)) if article.len() <= 3 && is_article(&article.to_lowercase()) => {
            text::fold(&format!("{article} {rest}"))
        }
        _ => text::fold(title),
    }
}

/// What every way of typing a main title shares: no spaces, and no article in front.
pub fn title_key(title: &str) -> String {
    key_of(&fold_title(main_title(title)))
}

pub fn key_of(folded: &str) -> String {
    without_article(folded).replace(' ', "")
}

pub fn without_article(folded: &str) -> &str {
    match folded.split_once(' ') {
        Some((first, rest)) if is_article(first) => rest,
        _ => folded,
    }
}

pub fn is_article(word: &str) -> bool {
    matches!(word, "the" | "a" | "an")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_ignores_articles_subtitles_and_spacing() {
        for title in
            ["The Hobbit", "Hobbit, The", "HOBBIT", "The Hobbit, or There and Back Again", "The Hob-bit: a tale"]
        {
            assert_eq!(title_key(title), "hobbit", "{title}");
        }
        assert_eq!(title_key("The The"), "the");
        assert_eq!(title_key("4:50 from Paddington"), "450frompaddington");
        assert_eq!(title_key("(Un)arranged Marriage"), "unarrangedmarriage");
    }
}
