//! What goes on the barcode labels of copies, and recording that copies now carry theirs.

use crate::access::{Action, Actor};
use crate::catalogue::{Copy, Title, copies};
use crate::db::{self, Conn, select};
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::operations::{audit::Event, edited_fields, transaction::Tx};
use crate::values::{Barcode, text};

#[derive(Debug)]
pub struct Label {
    pub barcode: Barcode,
    pub title: String,
    pub place: Option<String>,
    /// The copy is recorded as having its label on.
    pub labelled: bool,
}

pub async fn of_copies(library: &Library, actor: &Actor, barcodes: &[String]) -> Result<Vec<Label>> {
    actor.require(Action::PrintLabels)?;
    let conn = &mut *library.read().await?;
    let copies = scanned(conn, barcodes).await?;
    labels(conn, copies).await
}

/// For the first copies in the building that have none, in the order in which they were added.
pub async fn wanted(library: &Library, actor: &Actor, count: u32) -> Result<Vec<Label>> {
    actor.require(Action::PrintLabels)?;
    let conn = &mut *library.read().await?;
    let sql = "SELECT * FROM copies WHERE NOT labelled AND status = 'in_stock' \
               AND NOT EXISTS (SELECT 1 FROM loans WHERE copy_id = copies.id AND ended_on IS NULL) LIMIT ?";
    let copies = select!(conn, sql, count)?;
    labels(conn, copies).await
}

/// From then on the desk tells these copies apart, and a stocktake looks for them.
pub async fn mark_stuck_on(library: &Library, actor: &Actor, barcodes: &[String]) -> Result<()> {
    let mut tx = Tx::begin(library, actor, Action::LabelCopy).await?;
    for copy in scanned(&mut tx.conn, barcodes).await? {
        tx.save(&Copy { labelled: true, ..copy }).await?;
    }
    tx.record(Event::plain(format!("Labelled {}", text::count(barcodes.len(), "copy", "copies"))));
    tx.commit().await
}

async fn scanned(conn: &mut Conn, barcodes: &[String]) -> Result<Vec<Copy>> {
    edited_fields::copies(barcodes)?;
    let mut found = Vec::new();
    for typed in barcodes {
        match copies::by_barcode(conn, typed).await? {
            Some(copy) => found.push(copy),
            None => refuse!(not_found, "unknown_barcode", "No copy has the barcode {}.", text::excerpt(typed, 80)),
        }
    }
    Ok(found)
}

async fn labels(conn: &mut Conn, copies: Vec<Copy>) -> Result<Vec<Label>> {
    let mut labels = Vec::new();
    for copy in copies {
        let title = db::require::<Title>(conn, copy.title_id).await?.title;
        labels.push(Label { title, place: copy.place(), labelled: copy.labelled, barcode: copy.barcode });
    }
    Ok(labels)
}
