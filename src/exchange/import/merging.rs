//! What a file's row may change in a record that the library already has.

use crate::catalogue::{Copy, Title};
use crate::values::text;

/// Gaps are filled. A record that is surely this edition also corrects it, but never in what makes it this work.
pub(super) fn merged(old: &Title, new: &Title, corrects: bool) -> Title {
    let mut title = old.clone();
    title.isbns.extend(new.isbns.iter().filter(|isbn| !old.isbns.contains(isbn)).cloned());
    if title.authors.is_empty() {
        title.authors = new.authors.clone();
    }
    update(&mut title.year, &new.year, corrects);
    let (details, new) = (&mut title.details.0, &new.details);
    update(&mut details.publisher, &new.publisher, corrects);
    update(&mut details.edition, &new.edition, corrects);
    update(&mut details.audience, &new.audience, corrects);
    update(&mut details.reading_age, &new.reading_age, corrects);
    update(&mut details.extent, &new.extent, corrects);
    update(&mut details.class_number, &new.class_number, corrects);
    update(&mut details.upc, &new.upc, corrects);
    update(&mut details.series, &new.series, false);
    update(&mut details.series_number, &new.series_number, false);
    update(&mut details.language, &new.language, false);
    update(&mut details.checksum, &new.checksum, false);
    if details.checksum != old.details.checksum {
        details.source_id = new.source_id.clone();
    }
    for (list, new) in [
        (&mut details.subjects, &new.subjects),
        (&mut details.variant_titles, &new.variant_titles),
        (&mut details.links, &new.links),
    ] {
        list.extend(new.iter().cloned());
        text::dedup(list);
    }
    title
}

/// A copy's status and loans are the desk's to change.
pub(super) fn merge_copy(copy: &mut Copy, new: Copy, corrects: bool) {
    copy.reference |= new.reference && corrects;
    update(&mut copy.item_type, &new.item_type, corrects);
    update(&mut copy.shelf, &new.shelf, corrects);
    update(&mut copy.shelf_mark, &new.shelf_mark, corrects);
    update(&mut copy.issue, &new.issue, corrects);
    update(&mut copy.price, &new.price, corrects);
    update(&mut copy.note, &new.note, corrects);
}

pub(super) fn update<T: Clone>(old: &mut Option<T>, new: &Option<T>, corrects: bool) {
    if new.is_some() && (corrects || old.is_none()) {
        old.clone_from(new);
    }
}
