//! Looking an ISBN up in Open Library's Books API. Only the ISBN leaves the machine, and only when staff ask.

use std::time::Duration;

use anyhow::Context;
use serde::Deserialize;

use super::titles::TitleFields;
use crate::access::{Action, Actor};
use crate::error::{Remedy, Result, refuse};
use crate::http_client;
use crate::values::{Isbn, text, year_in};

pub const OPEN_LIBRARY: &str = "https://openlibrary.org";
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_SUBJECTS: usize = 8;

#[derive(Deserialize)]
struct Book {
    title: String,
    subtitle: Option<String>,
    publish_date: Option<String>,
    #[serde(default)]
    authors: Vec<Named>,
    #[serde(default)]
    publishers: Vec<Named>,
    #[serde(default)]
    subjects: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

/// `given`, with what it leaves out filled in from the record of its first ISBN. Nothing is saved.
pub async fn complete(actor: &Actor, server: &str, given: TitleFields) -> Result<TitleFields> {
    actor.require(Action::LookUpIsbn)?;
    let typed = given.isbns.first().map_or("", String::as_str);
    let Some(isbn) = Isbn::typed(typed).filter(Isbn::is_valid) else {
        refuse!(
            invalid,
            "invalid_isbn" => Remedy::GiveTitle, "\"{}\" is not a valid ISBN, so it can't be looked up.",
            text::excerpt(typed, 40)
        );
    };
    let key = format!("ISBN:{isbn}");
    let url = format!("{}/api/books?bibkeys={key}&format=json&jscmd=data", server.trim_end_matches('/'));
    let books = http_client::get_json::<std::collections::HashMap<String, Book>>(&url, TIMEOUT).await;
    let Some(book) = books.context("Open Library could not be asked; give the title instead")?.remove(&key) else {
        refuse!(not_found, "unknown_isbn" => Remedy::GiveTitle, "Open Library has no book with the ISBN {isbn}.");
    };
    let names = |given: Vec<String>, found: Vec<Named>, most| match given.is_empty() {
        true => found.into_iter().take(most).map(|named| named.name).collect(),
        false => given,
    };
    Ok(TitleFields {
        title: Some([Some(book.title), book.subtitle].into_iter().flatten().collect::<Vec<_>>().join(": ")),
        year: given.year.or(book.publish_date.as_deref().and_then(year_in).map(|year| year.to_string())),
        publisher: given.publisher.or(book.publishers.into_iter().next().map(|named| named.name)),
        authors: names(given.authors, book.authors, usize::MAX),
        subjects: names(given.subjects, book.subjects, MAX_SUBJECTS),
        ..given
    })
}
