//! The pages for visitors and members.

mod about;
mod account;
mod catalogue;
mod conversation;
mod sign_in;
mod work;

use super::route_table::Site;

pub fn add_to(site: &mut Site) {
    catalogue::add_to(site);
    work::add_to(site);
    about::add_to(site);
    conversation::add_to(site);
    sign_in::add_to(site);
    account::add_to(site);
}
