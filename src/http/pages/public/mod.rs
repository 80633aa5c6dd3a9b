//! The pages for visitors and members.

mod about;
mod account;
mod browse;
mod conversation;
mod front;
mod results;
mod sign_in;
mod work;

use super::route_table::Site;

pub fn add_to(site: &mut Site) {
    front::add_to(site);
    results::add_to(site);
    browse::add_to(site);
    work::add_to(site);
    about::add_to(site);
    conversation::add_to(site);
    sign_in::add_to(site);
    account::add_to(site);
}
