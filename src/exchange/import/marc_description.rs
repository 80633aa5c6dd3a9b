//! What a MARC 21 or UNIMARC record says of its title.

use super::tidy_titles;
use crate::catalogue::{Medium, Title, is_web_address, language_code, title_key};
use crate::formats::marc::Field;
use crate::values::{text, year_in};

const MAX_LINKS: usize = 10;

pub struct Fields<'a>(pub Vec<Field<'a>>);

impl<'a> Fields<'a> {
    /// `tags` are separated by spaces.
    pub fn all(&self, tags: &str) -> impl Iterator<Item = Field<'a>> {
        self.0
            .iter()
            .copied()
            .filter(move |field| tags.as_bytes().chunks(4).any(|tag| tag[..3] == *field.tag.as_bytes()))
    }

    pub fn first(&self, tags: &str) -> Option<Field<'a>> {
        self.all(tags).next()
    }

    pub fn control(&self, tag: &str) -> Option<&'a str> {
        self.first(tag).map(|field| field.content)
    }

    pub fn values(&self, tags: &str, codes: &'a str) -> impl Iterator<Item = &'a str> {
        self.all(tags).flat_map(move |field| field.all(codes))
    }

    /// For each of the fields, its subfields run together and tidied.
    fn texts(&self, tags: &str, codes: &'a str, between: &str, verbatim: bool) -> Vec<String> {
        let joined = |field: Field<'a>| tidied(&field.all(codes).collect::<Vec<_>>().join(between), verbatim);
        let mut texts: Vec<String> = self.all(tags).filter_map(joined).take(200).collect();
        text::dedup(&mut texts);
        texts
    }

    pub fn marc21_title(&self, ours: bool) -> Option<Title> {
        let one = |tags: &str, codes| self.values(tags, codes).next().and_then(|value| tidied(value, ours));
        let statement = self.first("245")?;
        let written = title_statement(&statement, ours)?;
        let mut title = if ours { Title::named(written) } else { tidy_titles::title(&written) };
        title.authors.0 = [self.texts("100 110 111", "ab", " ", ours), self.texts("700", "a", " ", ours)].concat();
        let fixed = self.control("008").unwrap_or_default();
        title.year = self
            .values("264 260", "c")
            .chain(fixed.get(7..11).filter(|year| year.starts_with(['1', '2'])))
            .find_map(year_in);
        // An 800 or 830 gives the series of a 490 in a standard form, and often the only number.
        let series = [("490", "a"), ("440", "a"), ("830", "a"), ("800", "t")].into_iter();
        let mut series =
            series.filter_map(|(tag, code)| self.first(tag).map(|field| (field.first(code), field.first("v"))));
        let original_script =
            self.all("880").filter(|field| field.first("6").is_some_and(|link| link.starts_with("245")));
        let mut variants: Vec<String> = original_script.filter_map(|field| title_statement(&field, false)).collect();
        variants.extend(self.texts("246 240 130", "a", " ", ours));
        variants.retain(|variant| ours || title_key(variant) != title.title_key);

        let details = &mut title.details.0;
        if let Some((name, number)) = series.next() {
            let standard = series.next().filter(|_| self.all("490 440").count() <= 1).unwrap_or_default();
            details.series = name.or(standard.0).and_then(|name| tidied(name, ours));
            details.series_number = number.or(standard.1).and_then(|number| tidied(number, ours));
        }
        details.volume = statement.first("n").and_then(|number| tidied(number, ours));
        details.edition = one("250", "a");
        details.publisher = one("264 260", "b");
        details.language = self.values("041", "a").filter(|_| ours).chain(fixed.get(35..38)).find_map(language_code);
        let is_audience = |field: &Field| ours && field.indicator(0) == ' ';
        let audience = self.all("521").find(is_audience).and_then(|field| tidied(field.first("a")?, ours));
        details.audience = audience.or_else(|| {
            let audiences = [("abcj", "children"), ("d", "teen"), ("e", "adult")];
            let code = fixed.get(22..23)?;
            audiences.into_iter().find(|(codes, _)| codes.contains(code)).map(|(_, audience)| audience.to_owned())
        });
        details.subjects = self.texts("600 610 650 651 655", "avxyz", " -- ", ours);
        details.variant_titles = variants;
        let readers = self.all("521").filter(|field| !is_audience(field));
        let readers = readers.min_by_key(|field| "12 80".find(field.indicator(0)).unwrap_or(usize::MAX));
        details.reading_age = readers.and_then(|field| reading_age(&field, ours));
        details.extent = self.values("300", "a").next().and_then(|extent| self::extent(extent, ours));
        // In a Dewey number, a slash only marks where it may be cut short.
        let dewey = one("082", "a").map(|number| if ours { number } else { number.replace(['/', '\''], "") });
        details.class_number = dewey.or_else(|| one("080", "a")).or_else(|| one("050", "a"));
        let is_product_code = |field: &Field| matches!(field.indicator(0), '1' | '3');
        details.upc = self.all("024").filter(is_product_code).find_map(|field| first_word(field.first("a")?));
        details.links = self.links();
        Some(title)
    }

    pub fn unimarc_title(&self) -> Option<Title> {
        let one = |tags: &str, codes| self.values(tags, codes).next().and_then(|value| tidied(value, false));
        let statement = self.first("200")?;
        let parts: Vec<&str> =
            statement.all("a").take(1).chain(statement.all("ie")).map(tidy_titles::without_full_stop).collect();
        let mut title = Title::named(text::cleaned(tidy_titles::without_end_marks(&parts.join(": ")))?);
        title.authors.0 = self.texts("700 701 710 711", "ab", ", ", false);
        title.year = self
            .values("210 214", "d")
            .chain(self.values("100", "a").filter_map(|coded| coded.get(9..13)))
            .find_map(year_in);
        let details = &mut title.details.0;
        // A 225 is mostly a publisher's collection; the set that a volume belongs to is in 461.
        (details.series, details.series_number) = (one("461", "t"), one("461", "v"));
        details.volume = one("200", "h");
        details.edition = one("205", "a");
        details.publisher = one("210 214", "c");
        details.language = self.values("101", "a").find_map(language_code);
        details.subjects = self.texts("600 601 606 607 608", "ajxyz", " -- ", false);
        details.variant_titles = self.texts("454 500 510 517", "at", " ", false);
        details.reading_age = one("333", "a");
        details.extent = self.values("215", "a").next().and_then(|extent| self::extent(extent, false));
        details.class_number = one("676", "a");
        details.upc = self.values("072", "a").find_map(first_word);
        details.links = self.links();
        Some(title)
    }

    /// A 520 whose indicator is 4 warns of violence and the like, and tells no story.
    pub fn summary(&self, unimarc: bool) -> String {
        let fields = self.all(if unimarc { "330" } else { "520" }).filter(|field| field.indicator(0) != '4');
        let mut parts: Vec<&str> = fields.flat_map(|field| field.all("ab")).collect();
        parts.dedup_by(|a, b| a == b && a.len() < 1000);
        parts.join(" ")
    }

    fn links(&self) -> Vec<String> {
        let links = self.values("856", "u").map(text::clean).filter(|link| is_web_address(link));
        let mut links = links.take(MAX_LINKS).collect();
        text::dedup(&mut links);
        links
    }

    pub fn medium(&self, kind: u8, level: u8, ours: bool) -> Medium {
        let says = |medium: Medium, tags: &str, codes| {
            self.values(tags, codes).any(|text| Medium::described(text) == Some(medium))
        };
        let form = self.control("008").and_then(|fixed| fixed.get(23..24));
        match kind {
            b'g' => Medium::Dvd,
            b'i' => Medium::Audio,
            b'j' => Medium::Music,
            b'r' | b'o' => Medium::Other,
            _ if level == b's' => Medium::Magazine,
            _ if form == Some("d")
                || (!ours
                    && says(Medium::LargePrint, "245 250 300 340 205", "abhn")
                    && !says(Medium::LargePrint, "245", "ab")) =>
            {
                Medium::LargePrint
            }
            _ if form == Some("o") => Medium::Ebook,
            _ => Medium::Book,
        }
    }
}

/// The title and subtitle of a 245, or of its twin in another script.
fn title_statement(field: &Field, verbatim: bool) -> Option<String> {
    let mut title = String::new();
    let codes = if field.first("a").is_some() { "abp" } else { "bkfpgs" };
    for (code, value) in field.subfields().filter(|(code, _)| codes.contains(*code)) {
        let value = text::clean(value);
        if !title.is_empty() {
            let mark = title.trim_end().chars().last().filter(|mark| "=;".contains(*mark));
            title.truncate(tidy_titles::without_full_stop(&title).len());
            title += match (code, mark) {
                (_, Some('=')) => ": ",
                (_, Some(_)) => "; ",
                ('p', _) => ". ",
                _ if value.starts_with("or, ") || value.starts_with("or ") => ", ",
                _ => ": ",
            };
        }
        title += value.trim_start_matches(|c| !verbatim && ":=; ".contains(c));
    }
    tidied(&title, verbatim)
}

/// A 521 may be only figures, such as "008-012", whose meaning is in its indicator.
fn reading_age(field: &Field, verbatim: bool) -> Option<String> {
    let written = tidied(field.first("a")?, verbatim)?;
    let scale = match field.indicator(0) {
        '0' => "Reading level",
        '1' => "Ages",
        '2' => "Grades",
        _ => return Some(written),
    };
    if !written.starts_with(|c: char| c.is_ascii_digit() || c == 'K') {
        return Some(written);
    }
    let unpadded = |part: &str| part.parse::<u8>().map_or(part.to_owned(), |number| number.to_string());
    let span = written.trim_end_matches('.').split('-').map(unpadded).collect::<Vec<_>>().join("-");
    Some(format!("{scale} {span}"))
}

/// The full stop of "310 p." stays.
fn extent(written: &str, verbatim: bool) -> Option<String> {
    text::cleaned(written.trim_end_matches(|c| !verbatim && " :;+".contains(c)))
}

fn first_word(written: &str) -> Option<String> {
    written.split_whitespace().next().and_then(text::cleaned)
}

fn tidied(value: &str, verbatim: bool) -> Option<String> {
    let value = text::clean(value);
    let value = if verbatim {
        &value
    } else {
        tidy_titles::without_full_stop(value.trim_end_matches(['\u{200e}', '\u{200f}', '\u{202c}']))
    };
    (!value.is_empty()).then(|| value.to_owned())
}
