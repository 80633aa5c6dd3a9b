//! The staff's pages.

mod copies;
mod desk;
mod holds;
mod import;
mod labels;
mod meaning;
mod members;
mod new_books;
mod notices;
mod overview;
mod reports;
mod rules;
mod titles;

use super::route_table::Site;

pub(super) fn add_to(site: &mut Site) {
    overview::add_to(site);
    desk::add_to(site);
    holds::add_to(site);
    members::add_to(site);
    titles::add_to(site);
    new_books::add_to(site);
    meaning::add_to(site);
    copies::add_to(site);
    labels::add_to(site);
    import::add_to(site);
    reports::add_to(site);
    notices::add_to(site);
    rules::add_to(site);
}
