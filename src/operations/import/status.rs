//! What a cell of a status column says of a copy.

use crate::catalogue::CopyStatus::{self, ClaimedReturned, Damaged, InStock, Lost, Missing, Withdrawn};
use crate::values::text;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Status {
    pub status: CopyStatus,
    pub is_out: bool,
    pub is_reference: bool,
}

const fn of(status: CopyStatus) -> Status {
    Status { status, is_out: false, is_reference: false }
}

/// Folded phrases, which may stand anywhere in the cell. The first row that has one counts.
const PHRASES: [(Status, &str); 9] = [
    (of(ClaimedReturned), "claimed returned|claims returned|claimedreturned"),
    (of(Lost), "lost|stolen|perdido|perdu|verloren|perso|smarrito"),
    (of(Missing), "missing|extraviado|manquant|vermisst"),
    (of(Withdrawn), "withdrawn|discarded|weeded|sold|deleted|descartado|ausgeschieden|scartato"),
    (of(Damaged), "damaged|repair|repaired|repairs|inrepair|mending|bindery"),
    (Status { is_reference: true, ..of(InStock) }, "reference|ref|not for loan|library use|non circulating"),
    // Not on the shelf, and stocked by its first scan.
    (of(Missing), "on order|ordered|processing|in transit|out of stock"),
    (
        Status { is_out: true, ..of(InStock) },
        "on loan|onloan|out|checkedout|loaned|lent|borrowed|issued|overdue|not available|unavailable|prestado|\
         emprestado|emprunte|ausgeliehen|in prestito",
    ),
    // A private catalogue's status says how far its owner has read.
    (
        of(InStock),
        "available|in|instock|shelf|shelved|returned|ok|active|owned|disponible|disponivel|disponibile|verfugbar|\
         read|reading|unread|begun|completed|finished|abandoned",
    ),
];

pub fn named(written: &str) -> Option<Status> {
    let cell = format!(" {} ", text::fold(written));
    let says = |phrase: &str| cell.contains(&format!(" {phrase} ")) && !cell.contains(&format!(" not {phrase} "));
    PHRASES.iter().find(|(_, phrases)| phrases.split('|').any(says)).map(|(status, _)| *status)
}
