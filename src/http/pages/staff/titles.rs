//! Cataloguing: finding a title, adding one by ISBN or by hand, and correcting it.

use std::sync::Arc;

use axum::{http::Method, http::StatusCode, response::IntoResponse, response::Redirect, response::Response};
use maud::{Markup, html};

use crate::access::Action;
use crate::catalogue::Medium;
use crate::error::{Error, Result};
use crate::http::pages::addresses::{member_address, title_address, work_address};
use crate::http::pages::components::forms::{BLANK, Form, search_box};
use crate::http::pages::components::layout::{self, Page};
use crate::http::pages::components::{books, copies::of_edition, tables};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::http::{fields::link, remembered::Flash};
use crate::operations::cataloguing::{lookup, titles, titles::Edition, titles::TitleFields, titles::WorkView};
use crate::operations::circulation::holds::{self, ListHolds};
use crate::operations::discovery::find::{self, Find};
use crate::values::Isbn;
use crate::wording::Dates;

const ROWS: usize = 20;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/titles", Action::EditTitle, find);
    site.page("/staff/titles/new", Action::AddTitle, async |request| {
        Ok(new_title(&request, TitleFields::default(), None))
    });
    site.add(Method::POST, "/staff/titles/look-up", Action::LookUpIsbn, look_up);
    site.page("/staff/titles/{id}", Action::EditTitle, show);
    site.post("/staff/titles/new", Action::AddTitle, async |request| {
        Ok(saved("Added", request.run(titles::add).await?))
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

/// It is posted, so that no link on another site can send an ISBN out in the library's name.
async fn look_up(request: Arc<PageRequest>) -> Result<Response> {
    let given = TitleFields { isbns: vec![request.fields.get("isbn").to_owned()], ..TitleFields::default() };
    if Isbn::typed(&given.isbns[0]).is_some()
        && let Ok(work) = titles::show(&request.library, &given.isbns[0]).await
    {
        request.remembered()?.leave(Flash::Done("That ISBN is in the catalogue already; add a copy below.".to_owned()));
        return Ok(Redirect::to(&title_address(work.holding.id)).into_response());
    }
    let page = match lookup::complete(&request.actor, &request.app.options.open_library_url, given.clone()).await {
        Ok(found) => new_title(&request, found, Some(("good", "Open Library has this. Check it, and add it."))),
        Err(Error::Refused(refusal)) if refusal.code == "invalid_isbn" => {
            new_title(&request, given, Some(("bad", "That is not a valid ISBN.")))
        }
        Err(Error::Refused(_)) => new_title(
            &request,
            given,
            Some(("bad", "Open Library has no book with that ISBN; fill the form in by hand.")),
        ),
        Err(Error::Failed(_)) => {
            new_title(&request, given, Some(("bad", "Open Library could not be asked; fill the form in by hand.")))
        }
    };
    Ok(layout::respond(&request, StatusCode::OK, page))
}

fn new_title(request: &PageRequest, given: TitleFields, remark: Option<(&str, &str)>) -> Page {
    let body = html! {
        h1 { "Add a title" }
        @if let Some((tone, remark)) = remark { p.notice.(tone) role="status" { (remark) } }
        section.panel {
            h2 { "By ISBN" }
            p.muted { "Only the ISBN is sent to Open Library. Nothing is saved until you add the title." }
            (request.form("/staff/titles/look-up").with("Look it up", &[], |form| form.required("isbn", "ISBN", BLANK)))
        }
        section.panel {
            h2 { "Details" }
            (request.form("/staff/titles/new").with("Add the title", &[("back", "/staff/titles/new")], |form| fields(form, &given)))
        }
    };
    Page::new("Add a title", body)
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

fn edition_panel(request: &PageRequest, edition: &Edition) -> Markup {
    let id = edition.title_id.to_string();
    let name = books::edition_name(edition);
    let editing = request.form("/staff/titles/edit").editing().about("book", &id);
    let book = [("book", id.as_str())];
    html! {
        section.panel {
            h2 { (name) }
            (of_edition(request, edition))
            details open[editing.was_refused()] {
                summary { "Correct this edition" }
                (editing.with("Save", &book, |form| fields(form, &TitleFields::of(edition))))
                (request.form("/staff/titles/remove").button_for("Remove it, with its copies", &name, &book))
            }
        }
    }
}

fn fields(form: &Form, title: &TitleFields) -> Markup {
    let media = Medium::ALL.iter().map(|&medium| (medium, books::medium_name(medium)));
    html! {
        .wide { (form.required("title", "Title, with any subtitle after a colon", title.title.as_ref())) }
        (form.lines("authors", "Authors, one to a line", &title.authors))
        (form.lines("isbns", "ISBNs, one to a line", &title.isbns))
        (form.lines("subjects", "Subjects, one to a line", &title.subjects))
        (form.lines("variant_titles", "Other names that find it", &title.variant_titles))
        (form.choice("medium", "Format", media, title.medium.unwrap_or_default().word()))
        (form.text("year", "Year", title.year.as_ref()))
        (form.text("publisher", "Publisher", title.publisher.as_ref()))
        (form.text("edition", "Edition", title.edition.as_ref()))
        (form.text("series", "Series", title.series.as_ref()))
        (form.text("series_number", "Number in the series", title.series_number.as_ref()))
        (form.text("volume", "Volume", title.volume.as_ref()))
        (form.text("language", "Language", title.language.as_ref()))
        (form.text("audience", "Audience", title.audience.as_ref()))
    }
}
