//! What an import did, and what taking it back did.

use crate::exchange::import::{Report, undo::ImportUndone, undo::PastImport};
use crate::values::text;

pub fn import_outcome(report: &Report) -> String {
    let mut changes = report.counts.in_words();
    if changes.is_empty() {
        changes.push(if report.unchanged == 0 { "Nothing was loaded" } else { "Nothing changed" }.to_owned());
    }
    changes.extend(
        (report.unchanged > 0)
            .then(|| format!("{} already in the library", text::count(report.unchanged, "row", "rows"))),
    );
    changes.extend(
        (report.rejected_count > 0).then(|| format!("{} rejected", text::count(report.rejected_count, "row", "rows"))),
    );
    changes.join(", ")
}

/// "books.csv of 12 October 2026 (number 3: 120 titles and 140 copies)".
pub fn import_name(import: &PastImport) -> String {
    let added = import.added.in_words();
    let added = if added.is_empty() { "corrections only".to_owned() } else { text::list(&added, "and") };
    format!("{} of {} (number {}: {added})", import.file, import.day.without_weekday(), import.id)
}

pub fn import_undone_text(lead: &str, undone: &ImportUndone) -> String {
    let mut changes: Vec<String> = undone.removed().in_words().iter().map(|count| format!("{count} removed")).collect();
    let corrections = text::count(undone.corrections_reversed, "correction", "corrections");
    changes.extend((undone.corrections_reversed > 0).then(|| format!("{corrections} reversed")));
    let file = &undone.file;
    let day = undone.day.without_weekday();
    format!("{lead} the import of {file} of {day} (number {}): {}.", undone.id, changes.join(", "))
}
