//! The staff's pages.

mod copies;
mod desk;
mod holds;
mod import;
mod labels;
mod members;
mod notices;
mod overview;
mod reports;
mod rules;
mod titles;

use maud::{Markup, html};

pub use self::{desk::DeskScreen, titles::address as title_address};
use super::Site;
use crate::http::fields::link;

pub(super) fn add_to(site: &mut Site) {
    overview::add_to(site);
    desk::add_to(site);
    holds::add_to(site);
    members::add_to(site);
    titles::add_to(site);
    copies::add_to(site);
    labels::add_to(site);
    import::add_to(site);
    reports::add_to(site);
    notices::add_to(site);
    rules::add_to(site);
}

/// Cards and barcodes go in the query, since a path can't hold every one: ".." is a barcode too.
fn member_address(card: &str) -> String {
    link("/staff/members/show", [("card", card)])
}

fn copy_address(barcode: &str) -> String {
    link("/staff/titles/copy", [("barcode", barcode)])
}

fn search_box(action: &str, label: &str, typed: &str) -> Markup {
    html! {
        form.find action=(action) role="search" {
            input type="search" name="q" value=(typed) aria-label=(label) placeholder=(label) autocomplete="off" autofocus;
            button { "Find" }
        }
    }
}
