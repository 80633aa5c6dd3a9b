//! The front page.

use std::sync::Arc;

use maud::html;

use crate::access::Action;
use crate::catalogue::{Medium, main_title};
use crate::error::Result;
use crate::http::pages::components::{books, finder::the_box, layout::Page};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::operations::discovery::find::{self, Find};
use crate::wording;

const NEWEST: usize = 12;

pub(super) fn add_to(site: &mut Site) {
    site.page("/", Action::Browse, front);
}

async fn front(request: Arc<PageRequest>) -> Result<Page> {
    let newest = find::find(&request.library, Find { limit: Some(NEWEST), ..Find::default() }).await?.results;
    let books = newest.iter().filter(|work| work.medium == Medium::Book);
    let information = &request.information;
    let title = books.map(|work| main_title(&work.title)).find(|title| title.len() < 24);
    let examples = title
        .map(|title| format!("Can I borrow {title} today?"))
        .into_iter()
        .chain(["When are you open?".to_owned(), "What's new?".to_owned()]);
    let body = html! {
        section.hero {
            h1 { "What would you like to read?" }
            p { "Search the catalogue, or ask in your own words." }
            (the_box(&request, ""))
            .examples { @for question in examples { (request.form("/ask").button(&question, &[("q", &question)])) } }
            @if !information.calendar.hours.is_empty() { p.today { (wording::day_hours(information, information.today)) } }
        }
        @if !newest.is_empty() {
            h2 { "New in the library" }
            ul.shelf { @for work in &newest { (books::card(&request, work, html! {})) } }
        }
    };
    Ok(Page::new("Catalogue", body))
}
