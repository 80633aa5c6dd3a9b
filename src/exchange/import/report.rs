//! What an import did, or would do.

use schemars::JsonSchema;
use serde::Serialize;

use super::{headings::Kind, layout::Column};
use crate::error::{Advice, Remedy};

/// A list stops here, so that a wrong file of any size can't fill the memory. The counts go on.
const MAX_LISTED: usize = 10_000;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Report {
    /// For `import undo`. Nothing, if nothing was saved.
    pub id: Option<i64>,
    pub file: String,
    pub kind: Option<Kind>,
    pub dry_run: bool,
    pub columns: Vec<Column>,
    pub rows: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// Rows that the library had already.
    pub unchanged: usize,
    pub rejected_count: usize,
    pub rejected: Vec<Remark>,
    pub warning_count: usize,
    pub warnings: Vec<Remark>,
    /// On the file as a whole.
    pub notes: Vec<Advice>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
pub struct Counts {
    pub titles_added: usize,
    pub titles_updated: usize,
    pub copies_added: usize,
    pub copies_updated: usize,
    pub members_added: usize,
    pub members_updated: usize,
    pub loans_added: usize,
    pub loans_updated: usize,
    pub holds_added: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Remark {
    pub row: usize,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Remedy>,
}

impl Report {
    pub fn warn(&mut self, row: usize, advice: impl Into<Advice>) {
        let Advice { text: reason, remedy } = advice.into();
        self.warning_count += 1;
        self.warnings.extend((self.warning_count <= MAX_LISTED).then_some(Remark { row, reason, remedy }));
    }

    pub fn reject(&mut self, row: usize, reason: String) {
        self.rejected_count += 1;
        self.rejected.extend((self.rejected_count <= MAX_LISTED).then_some(Remark { row, reason, remedy: None }));
    }
}

impl Counts {
    /// "3 titles added", for each count that is not nothing.
    pub fn in_words(&self) -> Vec<String> {
        let counts = serde_json::to_value(self).unwrap_or_default();
        let phrase = |(name, count): (&String, &serde_json::Value)| {
            let ((things, verb), count) = (name.split_once('_')?, count.as_i64().filter(|&count| count > 0)?);
            let thing = things.replace("ies", "ys");
            Some(format!("{} {verb}", crate::values::text::count(count, thing.trim_end_matches('s'), things)))
        };
        counts.as_object().into_iter().flatten().filter_map(phrase).collect()
    }
}
