//! Taking in a new book: its title, unless the catalogue has it, and its copy, in one step.

use schemars::JsonSchema;
use serde::Deserialize;

use super::copies::{self, CopyFields, CopyRecord};
use super::titles::{self, TitleFields};
use crate::access::{Action, Actor};
use crate::catalogue::{self, Title};
use crate::db::Conn;
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::operations::transaction::Tx;
use crate::values::{Barcode, Isbn, TitleId};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct NewBook {
    /// Without a title, it is a copy of the edition that has its ISBN.
    #[serde(flatten)]
    pub described: TitleFields,
    /// The number on its label. Without one it gets a generated number.
    pub barcode: Option<Barcode>,
    pub shelf: Option<String>,
}

pub async fn receive(library: &Library, actor: &Actor, request: NewBook) -> Result<CopyRecord> {
    let NewBook { described, barcode, shelf } = request;
    let mut tx = Tx::begin(library, actor, Action::AddTitle).await?;
    // A label that was skipped lets the next book's ISBN be scanned in its place.
    if let Some(barcode) = barcode.as_ref().filter(|barcode| is_printed_isbn(barcode.as_str())) {
        refuse!(invalid, "isbn_as_label", "{barcode} is an ISBN, not one of the library's labels.");
    }
    let held = match described.isbns.first().filter(|_| described.title.is_none()) {
        Some(isbn) => edition_with(&mut tx.conn, isbn).await?,
        None => None,
    };
    let title = match held {
        Some(title) => title,
        None => titles::add_within(&mut tx, &described).await?,
    };
    copies::add_to(tx, &title, CopyFields { barcode, shelf, ..CopyFields::default() }).await
}

/// The edition in the catalogue that has this ISBN.
pub async fn held(library: &Library, isbn: &str) -> Result<Option<TitleId>> {
    Ok(edition_with(&mut *library.read().await?, isbn).await?.map(|title| title.id))
}

/// As a scanner reads it off a book. Ten digits could as well be a label.
pub fn is_printed_isbn(scanned: &str) -> bool {
    (scanned.starts_with("978") || scanned.starts_with("979"))
        && scanned.len() >= 13
        && Isbn::typed(scanned).is_some_and(|isbn| isbn.is_valid())
}

async fn edition_with(conn: &mut Conn, typed: &str) -> Result<Option<Title>> {
    let Some(isbn) = Isbn::typed(typed) else { return Ok(None) };
    let mut editions = catalogue::titles::with_isbns(conn, &[&isbn]).await?;
    if editions.len() > 1 {
        refuse!(conflict, "shared_isbn", "Several titles have the ISBN {isbn}; add the copy to the right one.");
    }
    Ok(editions.pop())
}
