//! An edition's copies, and the form for one.

use maud::{Html, html};

use super::{forms::Form, tables};
use crate::http::pages::{addresses::copy_address, request::PageRequest};
use crate::operations::cataloguing::{copies::CopyFields, titles::Edition};

/// The list of an edition's copies, and the form for one more.
pub fn of_edition(request: &PageRequest, edition: &Edition) -> Html {
    let rows = html! {
        @for copy in &edition.copies { tr {
            td { a href=(copy_address(copy.barcode.as_str())) { (copy.barcode) } @if !copy.labelled { " " span.tag { "No label" } } }
            td { (copy.shelf.as_deref().unwrap_or_default()) }
            td { (copy.mark().unwrap_or_default()) }
            td.sentence { (copy.whereabouts) }
        } }
    };
    let id = edition.title_id.to_string();
    let like_the_last = edition.copies.last().map(|copy| CopyFields {
        shelf: copy.shelf.clone(),
        shelf_mark: copy.shelf_mark.clone(),
        ..CopyFields::default()
    });
    let adding = request.form("/staff/copies/new").about("book", &id);
    html! {
        @if !edition.copies.is_empty() { (tables::table("Copies", &["Barcode", "Shelf", "Shelf mark", "Today"], rows)) }
        details open[edition.copies.is_empty() || adding.was_refused()] {
            summary { "Add a copy" }
            (adding.with("Add the copy", &[("book", &id)], |form| copy_fields(form, &like_the_last.unwrap_or_default())))
        }
    }
}

pub fn copy_fields(form: &Form, copy: &CopyFields) -> Html {
    html! {
        (form.text("barcode", if copy.barcode.is_some() { "Barcode" } else { "Barcode, or none to make one" }, copy.barcode.as_ref()))
        (form.text("shelf", "Shelf", copy.shelf.as_ref()))
        (form.text("shelf_mark", "Shelf mark", copy.shelf_mark.as_ref()))
        (form.text("issue", "Issue, of a magazine", copy.issue.as_ref()))
        (form.text("item_type", "Item type, for policies", copy.item_type.as_ref()))
        (form.text("price", "Price", copy.price.as_ref()))
        (form.text("note", "Note for staff", copy.note.as_ref()))
        (form.tick("reference", "For reading in the library only", copy.reference))
    }
}
