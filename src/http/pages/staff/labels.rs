//! A sheet of barcode labels.

use std::sync::Arc;

use maud::html;

use crate::access::Action;
use crate::error::Result;
use crate::http::pages::components::{drawings, layout::Page};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::operations::cataloguing::labels;
use crate::values::text;

/// Three across and seven down.
const SHEET: u32 = 21;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/titles/labels", Action::PrintLabels, sheet);
    site.post("/staff/titles/labels", Action::LabelCopy, async |request| {
        labels::mark_stuck_on(&request.library, &request.actor, &barcodes(&request)).await?;
        Ok(Done::saying("Those copies are recorded as labelled."))
    });
}

fn barcodes(request: &PageRequest) -> Vec<String> {
    request.fields.get("barcodes").lines().filter_map(text::cleaned).collect()
}

async fn sheet(request: Arc<PageRequest>) -> Result<Page> {
    let labels = match &barcodes(&request)[..] {
        [] => labels::wanted(&request.library, &request.actor, SHEET).await?,
        named => labels::of_copies(&request.library, &request.actor, named).await?,
    };
    let new: Vec<&str> = labels.iter().filter(|label| !label.labelled).map(|label| label.barcode.as_str()).collect();
    let body = html! {
        .unprinted {
            h1 { "Labels" }
            p.muted { "Print (Ctrl+P) at full size, on A4 sheets of 21 labels of 63.5 by 38.1 mm. With no barcodes given, these are for the next copies that have no label." }
            form.fields action="/staff/titles/labels" {
                (request.query_form().lines("barcodes", "Barcodes, one to a line", &[""; 0])) .wide { button.quiet { "Show their labels" } }
            }
            @if labels.is_empty() { p.panel { "Every copy has a label." } }
            @if !new.is_empty() { .actions { (request.form("/staff/titles/labels").button("They are stuck on", &[("barcodes", &new.join("\n"))])) } }
        }
        ul.labels { @for label in &labels {
            li {
                b { (request.information.name) }
                span { (text::excerpt(&label.title, 60)) }
                @match drawings::barcode(label.barcode.as_str()) { Some(bars) => (bars), None => i { "This number can't be drawn as bars." } }
                span { (label.barcode) @if let Some(place) = &label.place { " · " (place) } }
            }
        } }
    };
    Ok(Page::new("Labels", body))
}
