//! Cataloguing: finding a title, adding one by ISBN or by hand, and correcting it.

use std::sync::Arc;

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::{copies, member_address, search_box};
use crate::catalogue::Medium;
use crate::desk::wording::hold_state;
use crate::error::{Error, Result};
use crate::http::fields::link;
use crate::http::pages::forms::{BLANK, Form};
use crate::http::pages::{Done, Page, Role::Staff, Site, books, layout, visit::Notice, visit::Visit, work};
use crate::operations::find::{self, Find};
use crate::operations::holds::{self, ListHolds};
use crate::operations::lookup;
use crate::operations::titles::{self, Edition, TitleFields, WorkView};
use crate::values::{Isbn, WorkId};

const ROWS: usize = 20;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/titles", Staff, find);
    site.page("/staff/titles/new", Staff, async |visit| Ok(new_title(&visit, TitleFields::default(), None)));
    site.add(Method::POST, "/staff/titles/look-up", Staff, look_up);
    site.page("/staff/titles/{id}", Staff, show);
    site.action("/staff/titles/new", Staff, async |visit| {
        Ok(saved("Added", titles::add(&visit.library, &visit.actor, visit.fields.decode()?).await?))
    });
    site.action("/staff/titles/edit", Staff, async |visit| {
        Ok(saved(
            "Saved",
            titles::edit(&visit.library, &visit.actor, visit.fields.get("book"), visit.fields.decode()?).await?,
        ))
    });
    site.action("/staff/titles/remove", Staff, async |visit| {
        let work = titles::remove(&visit.library, &visit.actor, visit.fields.get("book")).await?;
        Ok(Done::saying(format!("Removed {}. Undo, at the desk, brings it back.", work.holding.label))
            .then("/staff/titles"))
    });
}

pub fn address(work: WorkId) -> String {
    format!("/staff/titles/{}", work.0)
}

fn saved(verb: &str, work: WorkView) -> Done {
    Done::saying([vec![format!("{verb} {}.", work.holding.label)], work.warnings].concat().join("\n"))
        .then(address(work.holding.id))
}

async fn find(visit: Arc<Visit>) -> Result<Page> {
    let request = Find { limit: Some(ROWS), ..visit.fields.decode()? };
    let (offset, found) = (request.offset, find::find(&visit.library, request).await?);
    let rows = html! {
        @for work in &found.results { tr {
            td.long { a href=(address(work.id)) { (work.title) } }
            td { (work.authors.first().map_or("", String::as_str)) }
            td { (books::medium_name(work.medium)) }
            td { (books::state(work, visit.information.today)) }
        } }
    };
    let isbn = Some(visit.fields.get("q")).filter(|typed| Isbn::typed(typed).is_some() && found.results.is_empty());
    let body = html! {
        .heading { h1 { "Titles" } .actions { a.button.quiet href="/staff/titles/labels" { "Print labels" } a.button href="/staff/titles/new" { "Add a title" } } }
        (search_box("/staff/titles", "A title, author, ISBN or barcode", visit.fields.get("q")))
        @if found.results.is_empty() {
            .panel { p { "Nothing was found." } @if let Some(isbn) = isbn { (visit.form("/staff/titles/look-up").button("Look it up, to add it", &[("isbn", isbn)])) } }
        } @else { (layout::table("Titles", &["Title", "Author", "Format", "Today"], rows)) }
        (layout::pager(&visit, "/staff/titles", offset, ROWS, found.more))
    };
    Ok(Page::new("Titles", body))
}

/// It is posted, so that no link on another site can send an ISBN out in the library's name.
async fn look_up(visit: Arc<Visit>) -> Result<Response> {
    let given = TitleFields { isbns: vec![visit.fields.get("isbn").to_owned()], ..TitleFields::default() };
    if Isbn::typed(&given.isbns[0]).is_some()
        && let Ok(work) = titles::show(&visit.library, &given.isbns[0]).await
    {
        visit.remembered()?.leave(Notice::Done("That ISBN is in the catalogue already; add a copy below.".to_owned()));
        return Ok(Redirect::to(&address(work.holding.id)).into_response());
    }
    let page = match lookup::complete(&visit.actor, &visit.app.options.open_library_url, given.clone()).await {
        Ok(found) => new_title(&visit, found, Some(("good", "Open Library has this. Check it, and add it."))),
        Err(Error::Refused(refusal)) if refusal.code == "invalid_isbn" => {
            new_title(&visit, given, Some(("bad", "That is not a valid ISBN.")))
        }
        Err(Error::Refused(_)) => new_title(
            &visit,
            given,
            Some(("bad", "Open Library has no book with that ISBN; fill the form in by hand.")),
        ),
        Err(Error::Failed(_)) => {
            new_title(&visit, given, Some(("bad", "Open Library could not be asked; fill the form in by hand.")))
        }
    };
    Ok(visit.show(StatusCode::OK, page))
}

fn new_title(visit: &Visit, given: TitleFields, remark: Option<(&str, &str)>) -> Page {
    let body = html! {
        h1 { "Add a title" }
        @if let Some((tone, remark)) = remark { p.notice.(tone) role="status" { (remark) } }
        section.panel {
            h2 { "By ISBN" }
            p.muted { "Only the ISBN is sent to Open Library. Nothing is saved until you add the title." }
            (visit.form("/staff/titles/look-up").with("Look it up", &[], |form| form.required("isbn", "ISBN", BLANK)))
        }
        section.panel {
            h2 { "Details" }
            (visit.form("/staff/titles/new").with("Add the title", &[("back", "/staff/titles/new")], |form| fields(form, &given)))
        }
    };
    Page::new("Add a title", body)
}

async fn show(visit: Arc<Visit>) -> Result<Page> {
    let id = work::id_in_path(&visit)?;
    let view = titles::show(&visit.library, &id).await?;
    let queue =
        holds::list(&visit.library, &visit.actor, ListHolds { book: Some(id), ..ListHolds::default() }).await?.holds;
    let (work, today) = (&view.holding, visit.information.today);
    let barcodes: Vec<&str> =
        view.editions.iter().flat_map(|edition| &edition.copies).map(|copy| copy.barcode.as_str()).collect();
    let waiting = html! {
        @for hold in &queue { tr {
            td { a href=(member_address(hold.card.as_str())) { (hold.name) } }
            td.sentence { (hold_state(hold)) }
            td { (hold.expected.map(|expected| books::short_day(expected.likely, today)).unwrap_or_default()) }
        } }
    };
    let body = html! {
        .heading {
            div { h1 { (work.title) } (books::byline(work)) (books::state(work, today)) }
            .actions {
                a.button.quiet href=(books::address(work.id)) { "As members see it" }
                @if !barcodes.is_empty() { a.button.quiet href=(link("/staff/titles/labels", [("barcodes", barcodes.join("\n").as_str())])) { "Print labels" } }
            }
        }
        @if !queue.is_empty() { h2 { "Queue" } (layout::table("Queue", &["Member", "Hold", "Expected"], waiting)) }
        @for edition in &view.editions { (edition_panel(&visit, edition)) }
    };
    Ok(Page::new(&work.title, body))
}

fn edition_panel(visit: &Visit, edition: &Edition) -> Markup {
    let (id, name) = (edition.title_id.to_string(), work::edition_name(edition));
    let (book, editing) = ([("book", id.as_str())], visit.form("/staff/titles/edit").editing().about("book", &id));
    html! {
        section.panel {
            h2 { (name) }
            (copies::of_edition(visit, edition))
            details open[editing.was_refused()] {
                summary { "Correct this edition" }
                (editing.with("Save", &book, |form| fields(form, &TitleFields::of(edition))))
                (visit.form("/staff/titles/remove").button_for("Remove it, with its copies", &name, &book))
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
