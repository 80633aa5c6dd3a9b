//! Taking cataloguers' and shops' habits out of titles and names.

use crate::catalogue::{Medium, Title};
use crate::values::text;

/// Words that end in a full stop of their own.
const ABBREVIATIONS: &str = "jr sr inc co ltd etc ed eds vol no dr mr mrs st bros corp dept";
const SUFFIXES: &str = "jr sr ii iii iv phd md ph d m ed eds editor inc ltd";

/// A title from the way that it is written, with any series or medium that was tacked on to it.
pub fn title(written: &str) -> Title {
    if !written.contains(['(', '[', ':', '/', ';', '=', '|']) && !written.ends_with(',') {
        return Title::named(written.to_owned());
    }
    let joined = written
        .replace(" :|", ": ")
        .replace(" =|", " = ")
        .replace(" ;|", "; ")
        .replace(" : ", ": ")
        .replace(" ; ", "; ");
    let mut name = without_end_marks(&joined).to_owned();
    let mut title = Title::default();
    while let Some((range, remark)) = remark(&name) {
        let at_end = range.end == name.len();
        if let Some((series, number)) = series_in(remark).filter(|_| at_end) {
            (title.details.series, title.details.series_number) = (Some(series), Some(number));
        } else if let Some(medium) = designated_medium(remark) {
            title.medium = medium;
        } else {
            break;
        }
        name.replace_range(range, "");
        name = without_end_marks(&text::clean(&name).replace(" : ", ": ")).to_owned();
    }
    title.rename(if name.is_empty() { written.to_owned() } else { name });
    title
}

/// Without the marks that a catalogue card puts before its next part.
pub fn without_end_marks(text: &str) -> &str {
    text.trim_end_matches([' ', '/', ':', ';', '=', ','])
}

/// As `without_end_marks`, and without the full stop that ends a field.
pub fn without_full_stop(text: &str) -> &str {
    let text = without_end_marks(text);
    let Some(bare) = text.strip_suffix('.') else { return text };
    let last = bare.rsplit([' ', '.', '-']).next().unwrap_or_default();
    let is_initial = last.chars().count() == 1 && last.starts_with(char::is_uppercase);
    if bare.ends_with('.') || is_initial || text::listed(ABBREVIATIONS, &last.to_lowercase()) {
        text
    } else {
        bare.trim_end()
    }
}

/// The people in one cell. A comma parts two names only where it can't be turning one round:
/// in a column of several authors, "Homer, Robert Fagles" is two, and "Austen, Jane" is still one.
pub fn authors(cell: &str, column_is_plural: bool) -> Vec<String> {
    if !cell.contains([',', ';', '|', '&', '/', '<']) {
        return Vec::from_iter(text::cleaned(cell));
    }
    let cell = text::clean(cell);
    let is_full_name =
        |part: &str| part.contains(' ') && !text::words(&text::fold(part)).all(|word| text::listed(SUFFIXES, word));
    let mut names: Vec<&str> = cell.split([';', '|', '<', '>']).flat_map(|part| part.split(" / ")).collect();
    if let [whole] = names[..] {
        let partners: Vec<&str> = whole.split(" & ").collect();
        names = if partners.iter().all(|part| is_full_name(part)) { partners } else { names };
        let split = |name: &'_ str| {
            let parts: Vec<&str> = name.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
            let is_person =
                |part: &&str| is_full_name(part) && !part.contains(|c: char| c.is_ascii_digit() || c == '(');
            let ends_in_initial =
                |part: &str| part.rsplit(' ').next().is_some_and(|last| last.ends_with('.') && last.len() != 3);
            match parts[..] {
                [first, second] => {
                    is_person(&second) && !ends_in_initial(second) && (column_is_plural || is_person(&first))
                }
                _ => parts.iter().filter(|part| is_person(part)).count() * 2 > parts.len(),
            }
        };
        names = names
            .into_iter()
            .flat_map(|name| if split(name) { name.split(',').collect() } else { vec![name] })
            .collect();
    }
    let mut people: Vec<String> = Vec::new();
    for name in names.into_iter().filter_map(|name| text::cleaned(without_end_marks(name))) {
        match people.last_mut() {
            Some(last) if text::listed("jr sr ii iii", &text::fold(&name)) => *last += &format!(", {name}"),
            _ => people.push(name),
        }
    }
    people
}

/// The people named first in a statement such as "written by A & B ; illustrated by C."
pub fn authors_in_statement(statement: &str) -> Vec<String> {
    let first = statement.split(';').next().unwrap_or_default().replace(['[', ']'], "");
    let names = format!(" {first}");
    let names =
        names.split_once(" by ").map_or(names.as_str(), |(_, names)| names).replace(" and ", ", ").replace(" & ", ", ");
    let is_role =
        |name: &String| text::words(&text::fold(name)).any(|word| text::listed("editor editors eds al", word));
    let mut people = authors(without_full_stop(names.trim()), true);
    people.retain(|name| !is_role(name));
    people
}

/// The last bracketed remark, if anything comes before it.
fn remark(name: &str) -> Option<(std::ops::Range<usize>, &str)> {
    let end = name.rfind([')', ']'])?;
    let mut depth = 0;
    let start = name[..=end].char_indices().rev().find_map(|(at, c)| {
        depth += i32::from(c == ')' || c == ']') - i32::from(c == '(' || c == '[');
        (depth == 0).then_some(at)
    })?;
    (start > 0).then(|| (start..end + 1, &name[start + 1..end]))
}

/// "Discworld, #3", "The Collector #1; Other #4" or "Dune Chronicles, Book 2".
fn series_in(remark: &str) -> Option<(String, String)> {
    let (series, rest) =
        remark.split_once('#').or_else(|| remark.split_once(", Book ")).or_else(|| remark.split_once(" Book "))?;
    let number = rest.split([';', ',']).next()?.trim();
    let series = text::cleaned(without_end_marks(series))?;
    number.starts_with(|c: char| c.is_ascii_digit()).then(|| (series, number.to_owned()))
}

/// Only a remark that is nothing but a medium: "(Music in America)" is part of a title.
fn designated_medium(remark: &str) -> Option<Medium> {
    const DESIGNATIONS: &str = "largeprint largeprintedition largetype textlargeprint audiobook audiocd soundrecording videorecording dvd ebook";
    Medium::described(remark).filter(|_| text::listed(DESIGNATIONS, &text::fold(remark).replace(' ', "")))
}

/// A publisher's summary often comes as HTML. Any other `<` is text.
pub fn without_markup(written: &str) -> String {
    const TAGS: &str = "p br div span b i u em strong a ul ol li h1 h2 h3 h4 font blockquote";
    let mut parts = written.split('<');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = part.trim_start_matches('/').split(['>', ' ', '/']).next().unwrap_or_default().to_lowercase();
        match part.split_once('>').filter(|_| text::listed(TAGS, &name)) {
            Some((_, after)) if text::listed("b i u em strong a span", &name) => plain.push_str(after),
            Some((_, after)) => plain.extend([" ", after]),
            None => plain.extend(["<", part]),
        }
    }
    let plain = plain.replace("&nbsp;", " ");
    quick_xml::escape::unescape(&plain).map(String::from).unwrap_or(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_series_and_medium_come_out_of_a_title() {
        let parts = |written: &str| {
            let Title { title, medium, details, .. } = title(written);
            (title, details.series.clone().zip(details.series_number.clone()).map(|(s, n)| format!("{s}/{n}")), medium)
        };
        assert_eq!(
            parts("Resisting gender :|twenty years /"),
            ("Resisting gender: twenty years".into(), None, Medium::Book)
        );
        assert_eq!(parts("Mort (Discworld, #4; Death #1)"), ("Mort".into(), Some("Discworld/4".into()), Medium::Book));
        assert_eq!(parts("Emma [large print] : a novel"), ("Emma: a novel".into(), None, Medium::LargePrint));
        assert_eq!(
            parts("I Am America (And So Can You!)"),
            ("I Am America (And So Can You!)".into(), None, Medium::Book)
        );
        assert_eq!(parts("11/22/63").0, "11/22/63");
    }

    #[test]
    fn a_comma_parts_two_people_but_not_one_name() {
        for one in [
            "Austen, Jane",
            "García Márquez, Gabriel",
            "Le Guin, Ursula K.",
            "Martin Luther King, Jr.",
            "Twain, Mark, 1835-1910",
        ] {
            assert_eq!(authors(one, true), [one]);
        }
        assert_eq!(authors("J.K. Rowling, Mary GrandPré", false), ["J.K. Rowling", "Mary GrandPré"]);
        assert_eq!(authors("Homer, Robert Fagles", true), ["Homer", "Robert Fagles"]);
        assert_eq!(authors("Tolkien, John Ronald", false), ["Tolkien, John Ronald"]);
        assert_eq!(authors("<Sri Pujiyanto><Herimanto>", false), ["Sri Pujiyanto", "Herimanto"]);
        assert_eq!(
            authors_in_statement("by Kathi Appelt & Jeanne Schmitzer ; pictures by Ann Lee."),
            ["Kathi Appelt", "Jeanne Schmitzer"]
        );
    }
}
