//! What a cell of a status column says of a copy.

use std::sync::LazyLock;

use foldhash::HashMap;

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

/// In words.
const LONGEST_PHRASE: usize = 3;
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
    static ROWS: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
        PHRASES
            .iter()
            .zip(0..)
            .flat_map(|((_, phrases), row)| phrases.split('|').map(move |phrase| (phrase, row)))
            .collect()
    });
    let folded = text::fold(written);
    let words: Vec<&str> = text::words(&folded).collect();
    let starts = (0..words.len()).filter(|&at| at == 0 || words[at - 1] != "not");
    let runs = starts.flat_map(|at| (at + 1..=words.len().min(at + LONGEST_PHRASE)).map(move |end| at..end));
    Some(PHRASES[*runs.filter_map(|run| ROWS.get(words[run].join(" ").as_str())).min()?].0)
}
