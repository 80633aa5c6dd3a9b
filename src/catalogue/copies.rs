//! Copies: the things on the shelves. Whether one is on loan is for `lending` to say.

use crate::db::{self, Conn, select, table};
use crate::error::Result;
use crate::values::{Barcode, CopyId, Money, TitleId, word_enum};

/// Begins the number of a copy that has no label.
pub const GENERATED_PREFIX: &str = "BDC";

table! {
    Copy in "copies" {
        id: CopyId,
        title_id: TitleId,
        barcode: Barcode,
        barcode_key: String,
        /// False when the number is ours and is not on the book.
        labelled: bool,
        status: CopyStatus,
        /// To be read in the library only.
        reference: bool,
        item_type: Option<String>,
        shelf: Option<String>,
        shelf_mark: Option<String>,
        price: Option<Money>,
        note: Option<String>,
        /// An import leaves it alone.
        edited_at_desk: bool,
        /// Which issue of a magazine it is.
        issue: Option<String>,
    }
}

word_enum! {
    #[derive(Default)]
    CopyStatus {
        #[default]
        InStock = "in_stock",
        /// Off the shelves until it is repaired.
        Damaged = "damaged",
        /// Not on its shelf, and not lent to anyone.
        Missing = "missing",
        /// A borrower lost it.
        Lost = "lost",
        /// A borrower says that it came back, and it has not been seen.
        ClaimedReturned = "claimed_returned",
        Withdrawn = "withdrawn",
    }
}

impl CopyStatus {
    /// Whether the library can say that it has the copy.
    pub fn is_held(self) -> bool {
        matches!(self, Self::InStock | Self::Damaged)
    }

    pub fn in_words(self) -> String {
        self.word().replace('_', " ")
    }
}

impl Copy {
    pub fn set_barcode(&mut self, barcode: Barcode) {
        self.labelled = barcode.serial(GENERATED_PREFIX).is_none();
        self.barcode_key = barcode.key();
        self.barcode = barcode;
    }

    pub fn is_lendable(&self) -> bool {
        self.status == CopyStatus::InStock && !self.reference
    }

    /// "Fiction, F AUS".
    pub fn place(&self) -> Option<String> {
        let parts: Vec<&str> = [&self.shelf, &self.shelf_mark].into_iter().flatten().map(String::as_str).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

pub async fn by_barcode(conn: &mut Conn, typed: &str) -> Result<Option<Copy>> {
    Ok(select!(conn, "SELECT * FROM copies WHERE barcode_key = ?", Barcode::key_of(typed))?.pop())
}

pub async fn with_barcode_keys(conn: &mut Conn, keys: &[String]) -> Result<Vec<Copy>> {
    let sql = "SELECT * FROM copies WHERE barcode_key IN (SELECT value FROM json_each(?))";
    select!(conn, sql, db::json(keys.iter().map(String::as_str)))
}

/// In the order of `titles`.
pub async fn of_titles(conn: &mut Conn, titles: &[TitleId]) -> Result<Vec<Copy>> {
    db::packed(conn, "json_each(?) CROSS JOIN copies ON title_id = value", db::json(titles.iter().map(|title| title.0)))
        .await
}
