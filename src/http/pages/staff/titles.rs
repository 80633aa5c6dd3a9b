//! Cataloguing: finding a title, and correcting it.

use std::sync::Arc;

use maud::{Html, html};

use crate::access::Action;

use crate::error::Result;
use crate::http::fields::link;
use crate::http::pages::addresses::{member_address, title_address, work_address};
use crate::http::pages::components::{books, copies::of_edition, forms::search_box, layout::Page, tables, title_form};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::operations::cataloguing::{covers, titles, titles::Edition, titles::TitleFields, titles::WorkView};
use crate::operations::circulation::holds::{self, ListHolds};
use crate::operations::discovery::find::{self, Find};
use crate::values::Isbn;
use crate::wording::Dates;

const ROWS: usize = 20;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/titles", Action::EditTitle, find);

    site.page("/staff/titles/{id}", Action::EditTitle, show);
    site.post("/staff/titles/cover", Action::SetCover, async |request| {
        let image = request.upload.as_ref().map(|upload| upload.bytes()).transpose()?;
        Ok(saved(
            "Saved the cover of",
            covers::set(&request.library, &request.actor, request.fields.get("book"), image).await?,
        ))
    });
    site.post("/staff/titles/edit", Action::EditTitle, async |request| {
        Ok(saved(
            "Saved",
            titles::edit(&request.library, &request.actor, request.fields.get("book"), request.fields.decode()?)
                .await?,
        ))
    });
    site.post("/staff/titles/remove", Action::RemoveTitle, async |request| {
        let work = titles::remove(&request.library, &request.actor, request.fields.get("book")).await?;
        Ok(Done::saying(format!("Removed {}. Undo, at the desk, brings it back.", work.holding.label))
            .then("/staff/titles"))
    });
}

fn saved(verb: &str, work: WorkView) -> Done {
    Done::saying([vec![format!("{verb} {}.", work.holding.label)], work.warnings].concat().join("\n"))
        .then(title_address(work.holding.id))
}

async fn find(request: Arc<PageRequest>) -> Result<Page> {
    let asked = Find { limit: Some(ROWS), ..request.fields.decode()? };
    let offset = asked.offset;
    let found = find::find(&request.library, asked).await?;
    let rows = html! {
        @for work in &found.results { tr {
            td.long { a href=(title_address(work.id)) { (work.title) } }
            td { (work.authors.first().map_or("", String::as_str)) }
            td { (books::medium_name(work.medium)) }
            td { (books::state(work, request.information.today)) }
        } }
    };
    let isbn = Some(request.fields.get("q")).filter(|typed| Isbn::typed(typed).is_some() && found.results.is_empty());
    let body = html! {
        .heading { h1 { "Titles" } .actions { a.button.quiet href="/staff/titles/labels" { "Print labels" } a.button href="/staff/titles/new" { "Add a title" } } }
        (search_box("/staff/titles", "A title, author, ISBN or barcode", request.fields.get("q")))
        @if found.results.is_empty() {
            .panel { p { "Nothing was found." } @if let Some(isbn) = isbn { (request.form("/staff/titles/look-up").button("Look it up, to add it", &[("isbn", isbn)])) } }
        } @else { (tables::table("Titles", &["Title", "Author", "Format", "Today"], rows)) }
        (tables::pager(&request, "/staff/titles", offset, ROWS, found.more))
    };
    Ok(Page::new("Titles", body))
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let id = request.work_in_path()?;
    let view = titles::show(&request.library, &id).await?;
    let queue = holds::list(&request.library, &request.actor, ListHolds { book: Some(id), ..ListHolds::default() })
        .await?
        .holds;
    let work = &view.holding;
    let today = request.information.today;
    let barcodes: Vec<&str> =
        view.editions.iter().flat_map(|edition| &edition.copies).map(|copy| copy.barcode.as_str()).collect();
    let waiting = html! {
        @for hold in &queue { tr {
            td { a href=(member_address(hold.card.as_str())) { (hold.name) } }
            td.sentence { (hold.progress()) }
            td { (hold.expected.map(|expected| Dates::Near(today).write(expected.likely)).unwrap_or_default()) }
        } }
    };
    let body = html! {
        .heading {
            div { h1 { (work.title) } (books::byline(work)) (books::state(work, today)) }
            .actions {
                a.button.quiet href=(work_address(work.id)) { "As members see it" }
                @if !barcodes.is_empty() { a.button.quiet href=(link("/staff/titles/labels", [("barcodes", barcodes.join("\n").as_str())])) { "Print labels" } }
            }
        }
        @if !queue.is_empty() { h2 { "Queue" } (tables::table("Queue", &["Member", "Hold", "Expected"], waiting)) }
        @for edition in &view.editions { (edition_panel(&request, edition)) }
    };
    Ok(Page::new(&work.title, body))
}

fn edition_panel(request: &PageRequest, edition: &Edition) -> Html {
    let id = edition.title_id.to_string();
    let name = books::edition_name(edition);
    let editing = request.form("/staff/titles/edit").editing().about("book", &id);
    let covering = request.form("/staff/titles/cover");
    let book = [("book", id.as_str())];
    html! {
        section.panel {
            h2 { (name) }
            (of_edition(request, edition))
            details {
                summary { "Its cover" }
                (books::picture(edition.details.cover, &edition.title, &edition.authors))
                (covering.upload("A picture of at most 2 MB", Some("image/jpeg,image/png,image/gif,image/webp"), &book))
                @if edition.details.cover.is_some() { (covering.button_for("Go back to the drawn cover", &name, &book)) }
            }
            details open[editing.was_refused()] {
                summary { "Correct this edition" }
                (editing.with("Save", &book, |form| title_form::fields(form, &TitleFields::of(edition))))
                (request.form("/staff/titles/remove").button_for("Remove it, with its copies", &name, &book))
            }
        }
    }
}
