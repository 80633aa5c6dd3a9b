//! Where the page of each record is.

use crate::http::fields::link;
use crate::values::WorkId;

/// Cards and barcodes go in the query, since a path can't hold every one: ".." is a barcode too.
pub fn member_address(card: &str) -> String {
    link("/staff/members/show", [("card", card)])
}

pub fn copy_address(barcode: &str) -> String {
    link("/staff/titles/copy", [("barcode", barcode)])
}

pub fn work_address(work: WorkId) -> String {
    format!("/work/{}", work.0)
}

pub fn title_address(work: WorkId) -> String {
    format!("/staff/titles/{}", work.0)
}
