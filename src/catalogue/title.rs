//! The description of one edition.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use super::title_key;
use crate::db::table;
use crate::values::{Isbn, TitleId, WorkId, text, word_enum};

table! {
    Title in "titles" {
        id: TitleId,
        work_id: WorkId,
        title_key: String,
        /// With its subtitle, after a colon.
        title: String,
        authors: Json<Vec<String>>,
        isbns: Json<Vec<Isbn>>,
        year: Option<i32>,
        medium: Medium,
        details: Json<Details>,
    }
}

/// What most records leave out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema, Deserialize)]
#[serde(default)]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series_number: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publisher: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<String>,
    /// Other names for the same book: an original title, or "1984" for "Nineteen Eighty-Four".
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variant_titles: Vec<String>,
    /// Such as "Ages 8-12".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading_age: Option<String>,
    /// Such as "310 pages".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extent: Option<String>,
    /// Dewey's, or that of another scheme.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_number: Option<String>,
    /// The barcode printed on a disc or a game, which finds it as an ISBN finds a book.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upc: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// Its picture is at `/covers/NUMBER`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cover: Option<i64>,
    /// What the file that it came from calls this record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_id: Option<String>,
    /// Of the MARC record that it came from, less its copies. Records that differ are never one title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checksum: Option<u32>,
}

word_enum! {
    #[derive(Default)]
    Medium {
        #[default]
        Book = "book",
        LargePrint = "large_print",
        Audio = "audio",
        Dvd = "dvd",
        Music = "music",
        Ebook = "ebook",
        Magazine = "magazine",
        Other = "other",
    }
}

impl Medium {
    /// The medium that a catalogue's or a member's words for a format point to.
    pub fn described(description: &str) -> Option<Self> {
        const SIGNS: [(Medium, &str); 7] = [
            (Medium::LargePrint, "large print|big print|large type|largeprint|gros caracteres|letra grande|grossdruck"),
            (Medium::Dvd, "dvd|dvds|blu ray|bluray|videorecording|video|vhs|film|movie"),
            (Medium::Music, "music|vinyl|musique|musica"),
            (
                Medium::Audio,
                "audio|audiobook|audiobooks|audible|sound recording|talking book|mp3|cd|audiolibro|horbuch",
            ),
            (Medium::Ebook, "ebook|e book|kindle|nook|digital|epub|electronic resource"),
            (Medium::Magazine, "magazine|periodical|revista|revue|zeitschrift|rivista"),
            (Medium::Other, "game|videogame|boardgame|toy|other"),
        ];
        let folded = text::fold(description);
        SIGNS.into_iter().find(|(_, signs)| text::mentions(&folded, signs)).map(|(medium, _)| medium)
    }

    /// How a sentence marks a work that is not an ordinary book.
    pub fn mark(self) -> Option<&'static str> {
        match self {
            Self::Book | Self::Other => None,
            Self::LargePrint => Some("large print"),
            Self::Audio => Some("audiobook"),
            Self::Dvd => Some("DVD"),
            Self::Music => Some("music"),
            Self::Ebook => Some("e-book"),
            Self::Magazine => Some("magazine"),
        }
    }
}

impl Title {
    pub fn named(title: String) -> Self {
        Self { title_key: title_key(&title), title, ..Self::default() }
    }

    pub fn rename(&mut self, title: String) {
        self.title_key = title_key(&title);
        self.title = title;
    }

    /// The title with what tells it from its namesakes: `"Emma" (large print) by Jane Austen`.
    pub fn label(&self) -> String {
        let details = &self.details;
        let volume = details.volume.as_ref().map(|volume| format!("volume {volume}"));
        let marks: Vec<String> = volume.into_iter().chain(self.medium.mark().map(str::to_owned)).collect();
        let marks = if marks.is_empty() { String::new() } else { format!(" ({})", marks.join(", ")) };
        let author = self.authors.first().map(|author| format!(" by {}", spoken_name(author))).unwrap_or_default();
        format!("\"{}\"{marks}{author}", self.title)
    }
}

/// Whether it is safe for a page to link to.
pub fn is_web_address(link: &str) -> bool {
    let after_scheme = link.strip_prefix("https://").or(link.strip_prefix("http://"));
    after_scheme.is_some_and(|rest| !rest.is_empty() && rest.len() <= 2000)
}

/// The number in "3", "v. 3" or "3.5", for sorting.
pub fn series_place(number: &str) -> Option<f64> {
    number.split(|c: char| !c.is_ascii_digit() && c != '.').find_map(|part| part.trim_matches('.').parse().ok())
}

/// "Austen, Jane" as "Jane Austen".
fn spoken_name(name: &str) -> String {
    match name.split(", ").collect::<Vec<_>>()[..] {
        [family, given] if !text::listed("jr sr ii iii inc ltd phd md", &text::fold(given)) && !given.contains('(') => {
            format!("{given} {family}")
        }
        _ => name.to_owned(),
    }
}

/// Whether it is the name of a known language, or in English looks like one.
pub fn is_a_language(name: &str) -> bool {
    let folded = text::fold(name);
    language_code(name).is_some_and(|code| code != folded)
        || ["ese", "ish", "ian", "ean"].iter().any(|end| folded.ends_with(end))
}

/// The MARC code of a language that is given by name or by any usual code; anything else, folded.
pub fn language_code(written: &str) -> Option<String> {
    const LANGUAGES: [&str; 14] = [
        "eng en english ingles anglais englisch inglese",
        "spa es spanish espanol castellano espanhol espagnol spanisch spagnolo",
        "por pt portuguese portugues portugais portugiesisch portoghese",
        "fre fr fra french frances francais franzosisch francese",
        "ger de deu german aleman alemao allemand deutsch tedesco",
        "ita it italian italiano italien italienisch",
        "dut nl nld dutch nederlands",
        "pol pl polish polski",
        "rus ru russian",
        "ara ar arabic",
        "chi zh zho chinese",
        "jpn ja japanese",
        "hin hi hindi",
        "ind id indonesian indonesia",
    ];
    let folded = text::fold(written);
    let first = text::words(&folded).next().filter(|&code| code != "und")?;
    Some(LANGUAGES.iter().find(|names| text::listed(names, first)).map_or(first, |names| &names[..3]).to_owned())
}
