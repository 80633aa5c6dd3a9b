//! Open Library's records. Volunteers edit them, so any part may be missing or of another shape.

use anyhow::{Context, Result};
use reqwest::Url;
use serde_json::Value;

use super::pacing;
use crate::catalogue::{covers::Cover, summaries::MAX_SUMMARY_CHARS};
use crate::exchange::import::tidy_titles;
use crate::operations::cataloguing::titles::TitleFields;
use crate::values::{Isbn, text, year_in};

pub const ADDRESS: &str = "https://openlibrary.org";
const COVERS: &str = "https://covers.openlibrary.org/";
const MAX_SUBJECTS: usize = 8;
const MAX_AUTHORS: usize = 20;
const MAX_NAME_CHARS: usize = 500;
/// Among its subjects are notes on its own scans and lists.
const NOT_SUBJECTS: &str = "protected daisy|accessible book|in library|lending library|overdrive|large type books|\
    internet archive|open library|new york times bestseller|new york times reviewed|reading level|open syllabus project|\
    long now manual|printdisabled";

#[derive(Clone)]
pub struct Book {
    pub fields: TitleFields,
    server: String,
    isbn: Isbn,
    cover_address: Option<Url>,
}

pub async fn look_up(server: &str, isbn: &Isbn) -> Result<Option<Book>> {
    let server = server.trim_end_matches('/');
    let key = format!("ISBN:{isbn}");
    let reply = json(server, &format!("/api/books?bibkeys={key}&format=json&jscmd=data")).await?;
    let book = &reply.as_object().context("its reply is not a list of books")?.get(&key).unwrap_or(&Value::Null);
    let Some(title) = words(&book["title"]) else { return Ok(None) };
    let pages = book["number_of_pages"].as_u64().filter(|&pages| pages > 0);
    let fields = TitleFields {
        title: Some(words(&book["subtitle"]).map_or(title.clone(), |subtitle| format!("{title}: {subtitle}"))),
        authors: names(&book["authors"]).take(MAX_AUTHORS).collect(),
        year: book["publish_date"].as_str().and_then(year_in).map(|year| year.to_string()),
        publisher: names(&book["publishers"]).next(),
        subjects: names(&book["subjects"]).filter(|subject| is_subject(subject)).take(MAX_SUBJECTS).collect(),
        extent: pages.map(|pages| text::count(pages, "page", "pages")),
        class_number: words(&book["classifications"]["dewey_decimal_class"][0]).map(|number| number.replace('/', "")),
        ..TitleFields::default()
    };
    // A reply must not send us to any other host.
    let is_its_own = |url: &Url| {
        url.as_str().starts_with(&format!("{server}/")) || (server == ADDRESS && url.as_str().starts_with(COVERS))
    };
    let cover_address =
        book["cover"]["medium"].as_str().and_then(|address| Url::parse(address).ok()).filter(is_its_own);
    Ok(Some(Book { fields, server: server.to_owned(), isbn: isbn.clone(), cover_address }))
}

impl Book {
    /// The edition's own, or else its work's.
    pub async fn summary(&self) -> Result<Option<String>> {
        let edition = json(&self.server, &format!("/isbn/{}.json", self.isbn)).await?;
        let is_work = |key: &&str| key.strip_prefix("/works/").is_some_and(|id| id.chars().all(char::is_alphanumeric));
        match (description(&edition), edition["works"][0]["key"].as_str().filter(is_work)) {
            (None, Some(work)) => Ok(description(&json(&self.server, &format!("{work}.json")).await?)),
            (own, _) => Ok(own),
        }
    }

    pub async fn cover(&self) -> Result<Option<Cover>> {
        let Some(mut address) = self.cover_address.clone() else { return Ok(None) };
        address.set_query(Some("default=false"));
        let image = pacing::get(address).await?;
        image.map(Cover::checked).transpose().map_err(|why| anyhow::anyhow!("{why}"))
    }
}

async fn json(server: &str, path: &str) -> Result<Value> {
    let body = pacing::get(Url::parse(&format!("{server}{path}"))?).await?;
    Ok(body.map(|body| serde_json::from_slice(&body)).transpose()?.unwrap_or_default())
}

fn words(value: &Value) -> Option<String> {
    Some(text::excerpt(value.as_str()?, MAX_NAME_CHARS)).filter(|words| !words.is_empty())
}

fn names(list: &Value) -> impl Iterator<Item = String> {
    list.as_array().into_iter().flatten().filter_map(|item| words(&item["name"]).or_else(|| words(item)))
}

/// Its tags for machines look like "nyt:hardcover-fiction=2012-06-24".
fn is_subject(subject: &str) -> bool {
    let is_tag = subject.split_once(':').is_some_and(|(name, rest)| !name.contains(' ') && !rest.starts_with(' '));
    !is_tag && !text::mentions(&text::fold(subject), NOT_SUBJECTS)
}

/// After a rule of dashes come links to other records.
fn description(record: &Value) -> Option<String> {
    let written = record["description"].as_str().or(record["description"]["value"].as_str())?;
    let story = written.split("-----").next()?.split("([source]").next()?;
    text::cleaned(&text::excerpt(&tidy_titles::without_markup(story), MAX_SUMMARY_CHARS - 1))
}
