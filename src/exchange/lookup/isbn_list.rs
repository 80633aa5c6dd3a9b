//! Cataloguing a box of new books from a list of their ISBNs, each perhaps followed by its label.

use serde::Serialize;

use super::Sources;
use crate::access::{Action, Actor};
use crate::error::{Error, Refusal, Result, refuse};
use crate::formats::{Source, UNREADABLE};
use crate::library::Library;
use crate::operations::cataloguing::copies::CopyRecord;
use crate::operations::cataloguing::new_books::{self, NewBook, is_printed_isbn};
use crate::operations::cataloguing::titles::TitleFields;
use crate::values::{Barcode, Isbn, text};

const MAX_BOOKS: usize = 1000;
const MAX_LIST_BYTES: u64 = 1 << 20;

pub struct Scanned {
    isbn: String,
    label: Option<Barcode>,
}

#[derive(Debug, Default, Serialize)]
pub struct Received {
    pub isbn: String,
    /// What was looked up and saved. Nothing, if the catalogue had the title.
    pub record: Option<TitleFields>,
    pub copy: Option<CopyRecord>,
    /// Why the book was not added.
    pub error: Option<String>,
    pub warnings: Vec<String>,
}

/// A label stands after its ISBN, on the same line or, as a scanner types it, on the next.
pub fn read(source: &Source) -> Result<Vec<Scanned>> {
    let mut books: Vec<Scanned> = Vec::new();
    for (row, line) in (1..).zip(source.whole_text(MAX_LIST_BYTES)?.split(['\n', '\r']).filter(|line| !line.is_empty()))
    {
        if line.contains(UNREADABLE) {
            return Err(source.wrong_encoding(row).into());
        }
        let is_heading = books.is_empty() && !line.contains(|c: char| c.is_ascii_digit() && !"013".contains(c));
        let separators: &[char] = if Isbn::typed(line).is_some() { &[] } else { &[',', ';', '\t', '|', ' '] };
        let codes = line.split(separators).filter_map(|code| text::cleaned(code.trim_matches(['"', '=', ' '])));
        for (place, code) in codes.filter(|_| !is_heading).enumerate() {
            let is_isbn = is_printed_isbn(&code) || (place == 0 && looks_like_isbn(&code));
            match books.last_mut() {
                _ if is_isbn => books.push(Scanned { isbn: code, label: None }),
                Some(Scanned { label: label @ None, .. }) if !code.to_uppercase().contains("E+") => {
                    *label = Some(code.parse().map_err(|why| source.malformed(format!("in row {row}, {why}")))?);
                }
                _ => {
                    let code = text::excerpt(&code, 40);
                    let why = format!("in row {row}, \"{code}\" is neither an ISBN nor the label of the one before it");
                    return Err(source.malformed(why).into());
                }
            }
        }
    }
    if !(1..=MAX_BOOKS).contains(&books.len()) {
        refuse!(invalid, "invalid_list", "{} must list from 1 to {MAX_BOOKS} ISBNs.", source.name());
    }
    Ok(books)
}

/// One with a slip in it must not pass for the label of the book before.
fn looks_like_isbn(code: &str) -> bool {
    let digits = code.chars().filter(char::is_ascii_digit).count();
    Isbn::typed(code).is_some_and(|isbn| isbn.is_valid())
        || (digits >= 12 && (code.starts_with("978") || code.starts_with("979")))
}

/// One book's trouble does not stop the rest, and a list that is run again adds only what it missed.
pub async fn receive(
    library: &Library,
    actor: &Actor,
    sources: &Sources,
    book: Scanned,
    shelf: Option<String>,
) -> Result<Received> {
    actor.require(Action::AddTitle)?;
    let mut received = Received { isbn: book.isbn.clone(), ..Received::default() };
    let adding = async {
        let mut described = TitleFields { isbns: vec![book.isbn], ..TitleFields::default() };
        if new_books::held(library, &received.isbn).await?.is_none() {
            let found = super::complete(library, actor, sources, described).await?;
            described = found.record;
            received.warnings = found.warnings;
            received.record = Some(described.clone());
        } else if book.label.is_none() {
            let message = "It is in the catalogue already; give its label to add another copy.";
            return Err(Error::from(Refusal::conflict("title_exists", message)));
        }
        new_books::receive(library, actor, NewBook { described, barcode: book.label, shelf }).await
    };
    match adding.await {
        Ok(copy) => received.copy = Some(copy),
        Err(error) => received = Received { error: Some(error.to_string()), record: None, ..received },
    }
    Ok(received)
}
