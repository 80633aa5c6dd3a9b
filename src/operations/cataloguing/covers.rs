//! Giving an edition the picture of its cover, and serving it.

use super::titles::{self, TitleFields, WorkView};
use crate::access::{Action, Actor};
use crate::catalogue::covers::{self, Cover};
use crate::error::Result;
use crate::library::Library;
use crate::operations::transaction::Tx;

/// Anyone may see a cover.
pub async fn show(library: &Library, number: i64) -> Result<Cover> {
    covers::get(&mut *library.read().await?, number).await
}

/// With no image, the edition goes back to its drawn cover.
pub async fn set(library: &Library, actor: &Actor, book: &str, image: Option<Vec<u8>>) -> Result<WorkView> {
    let mut tx = Tx::begin(library, actor, Action::SetCover).await?;
    let number = match image {
        Some(image) => Cover::checked(image)?.store(&mut tx.conn, tx.today).await?.to_string(),
        None => String::new(),
    };
    titles::edit_within(tx, book, TitleFields { cover: Some(number), ..TitleFields::default() }).await
}

/// For a record that has been looked up, and may yet be saved. Gives the cover's number.
pub async fn keep_for_now(library: &Library, actor: &Actor, cover: &Cover) -> Result<i64> {
    let mut tx = Tx::begin(library, actor, Action::LookUpIsbn).await?;
    let number = cover.store(&mut tx.conn, tx.today).await?;
    tx.commit().await.map(|()| number)
}
