//! What staff can say of a title, and how each field is checked and stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalogue::{Medium, Title, covers, is_web_address, language_code, summaries::MAX_SUMMARY_CHARS};
use crate::error::{Result, refuse};
use crate::operations::{edited_fields, transaction::Tx};
use crate::values::{Isbn, text};

/// In an edit, a field that is left out stays as it is, and an empty one is cleared.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
pub struct TitleFields {
    /// With any subtitle after a colon
    #[arg(long)]
    pub title: Option<String>,
    /// Once for each author
    #[arg(long = "author", value_name = "AUTHOR")]
    #[serde(default)]
    pub authors: Vec<String>,
    /// Once for each ISBN
    #[arg(long = "isbn", value_name = "ISBN")]
    #[serde(default)]
    pub isbns: Vec<String>,
    /// The year of publication
    #[arg(long, allow_negative_numbers = true)]
    pub year: Option<String>,
    /// book, large_print, audio, dvd, music, ebook, magazine or other
    #[arg(long)]
    pub medium: Option<Medium>,
    /// The series that it belongs to
    #[arg(long)]
    pub series: Option<String>,
    /// Its number in the series
    #[arg(long, value_name = "N")]
    pub series_number: Option<String>,
    /// Which volume of a set it is
    #[arg(long)]
    pub volume: Option<String>,
    /// Such as "2nd"
    #[arg(long)]
    pub edition: Option<String>,
    /// Who published it
    #[arg(long)]
    pub publisher: Option<String>,
    /// By name or code
    #[arg(long)]
    pub language: Option<String>,
    /// Such as children, teen or adult
    #[arg(long)]
    pub audience: Option<String>,
    /// Once for each subject
    #[arg(long = "subject", value_name = "SUBJECT")]
    #[serde(default)]
    pub subjects: Vec<String>,
    /// Another name that finds it, such as "1984"; once for each
    #[arg(long = "variant-title", value_name = "TITLE")]
    #[serde(default)]
    pub variant_titles: Vec<String>,
    /// What it is about
    #[arg(long, value_name = "TEXT")]
    pub summary: Option<String>,
    /// Such as "Ages 8-12"
    #[arg(long, value_name = "AGES")]
    pub reading_age: Option<String>,
    /// Such as "310 pages"
    #[arg(long)]
    pub extent: Option<String>,
    /// Dewey's, or that of another scheme
    #[arg(long, value_name = "NUMBER")]
    pub class_number: Option<String>,
    /// The barcode printed on a disc or a game
    #[arg(long)]
    pub upc: Option<String>,
    /// A web address; once for each
    #[arg(long = "link", value_name = "URL")]
    #[serde(default)]
    pub links: Vec<String>,
    /// The number of a cover that the library has stored
    #[arg(skip)]
    pub cover: Option<String>,
}

impl TitleFields {
    pub fn describing(title: Title, summary: Option<String>) -> Self {
        let details = title.details.0;
        Self {
            title: Some(title.title),
            authors: title.authors.0,
            isbns: title.isbns.iter().map(ToString::to_string).collect(),
            year: title.year.map(|year| year.to_string()),
            medium: Some(title.medium),
            series: details.series,
            series_number: details.series_number,
            volume: details.volume,
            edition: details.edition,
            publisher: details.publisher,
            language: details.language,
            audience: details.audience,
            subjects: details.subjects,
            variant_titles: details.variant_titles,
            summary,
            reading_age: details.reading_age,
            extent: details.extent,
            class_number: details.class_number,
            upc: details.upc,
            links: details.links,
            cover: details.cover.map(|number| number.to_string()),
        }
    }

    /// Writes what stands in tables beside the title's. Gives whether its summary changed.
    pub(super) async fn write_beside(&self, tx: &mut Tx, title: &Title) -> Result<bool> {
        if let Some(cover) = self.cover.as_ref().and(title.details.cover) {
            covers::claim(&mut tx.conn, cover).await?;
        }
        let Some(summary) = &self.summary else { return Ok(false) };
        edited_fields::within("summary", summary, MAX_SUMMARY_CHARS)?;
        tx.write_summary(title.id, text::cleaned(summary)).await
    }

    pub(super) fn apply(&self, title: &mut Title) -> Result<()> {
        if let Some(name) = &self.title {
            title.rename(edited_fields::required("title", name)?);
        }
        if !self.isbns.is_empty() {
            title.isbns.clear();
        }
        for typed in self.isbns.iter().filter(|typed| !typed.trim().is_empty()) {
            let Some(isbn) = Isbn::typed(typed) else {
                refuse!(invalid, "invalid_isbn", "\"{}\" is not an ISBN of 10 or 13 digits.", text::excerpt(typed, 40));
            };
            title.isbns.push(isbn);
        }
        text::dedup(&mut title.isbns);
        title.medium = self.medium.unwrap_or(title.medium);
        edited_fields::set(&mut title.year, "year", self.year.as_ref())?;
        edited_fields::set_list(&mut title.authors, "author", &self.authors)?;
        let details = &mut title.details.0;
        edited_fields::set_list(&mut details.subjects, "subject", &self.subjects)?;
        edited_fields::set_list(&mut details.variant_titles, "variant title", &self.variant_titles)?;
        edited_fields::set(&mut details.series, "series", self.series.as_ref())?;
        edited_fields::set(&mut details.series_number, "series number", self.series_number.as_ref())?;
        edited_fields::set(&mut details.volume, "volume", self.volume.as_ref())?;
        edited_fields::set(&mut details.edition, "edition", self.edition.as_ref())?;
        edited_fields::set(&mut details.publisher, "publisher", self.publisher.as_ref())?;
        edited_fields::set(&mut details.audience, "audience", self.audience.as_ref())?;
        edited_fields::set(&mut details.language, "language", self.language.as_ref())?;
        details.language = details.language.as_deref().and_then(language_code);
        edited_fields::set(&mut details.reading_age, "reading age", self.reading_age.as_ref())?;
        edited_fields::set(&mut details.extent, "extent", self.extent.as_ref())?;
        edited_fields::set(&mut details.class_number, "class number", self.class_number.as_ref())?;
        edited_fields::set(&mut details.upc, "UPC", self.upc.as_ref())?;
        edited_fields::set(&mut details.cover, "cover", self.cover.as_ref())?;
        edited_fields::set_list(&mut details.links, "link", &self.links)?;
        if let Some(link) = details.links.iter().find(|link| !is_web_address(link)) {
            refuse!(
                invalid,
                "invalid_field",
                "\"{}\" is not a link that begins https:// or http://.",
                text::excerpt(link, 40)
            );
        }
        Ok(())
    }
}
