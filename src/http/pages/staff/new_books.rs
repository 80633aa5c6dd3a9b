//! Cataloguing new books: scan an ISBN, see its record, scan the label, and on to the next.

use std::sync::Arc;

use axum::{http::Method, http::StatusCode, response::Response};
use maud::{Html, html};

use crate::access::Action;
use crate::error::{Error, Result};
use crate::exchange::lookup;
use crate::http::fields::link;
use crate::http::pages::addresses::title_address;
use crate::http::pages::components::{books, layout, layout::Page, title_form};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::operations::cataloguing::new_books::{self, NewBook};
use crate::operations::cataloguing::titles::{self, TitleFields};
use crate::values::text;
use crate::wording::{Interface, put_aside};

const ADDRESS: &str = "/staff/titles/new";

pub(super) fn add_to(site: &mut Site) {
    site.page(ADDRESS, Action::AddTitle, begin);
    site.add(Method::POST, "/staff/titles/look-up", Action::LookUpIsbn, look_up);
    site.post(ADDRESS, Action::AddTitle, save);
}

async fn begin(request: Arc<PageRequest>) -> Result<Page> {
    let Some(typed) = request.form(ADDRESS).refused().cloned() else {
        let body = html! {
            section.panel {
                h2 { "By ISBN" }
                p.muted { "Scan a book's ISBN, check its record, and scan its label. Only the ISBN is sent out." }
                (request.form("/staff/titles/look-up").with("Look it up", &[("shelf", request.fields.get("shelf"))], |form| form.scanned("isbn", "ISBN", true)))
            }
            section.panel { h2 { "By hand" } (record_form(&request, &TitleFields::default(), false)) }
        };
        return Ok(page(body));
    };
    let given: TitleFields = typed.decode().unwrap_or_default();
    match given.isbns.first().filter(|_| given.title.is_none()) {
        Some(isbn) => Ok(page(another_copy(&request, isbn).await?.unwrap_or_default())),
        None => Ok(page(html! { section.panel { (record_form(&request, &given, true)) } })),
    }
}

/// It is posted, so that no link on another site can send an ISBN out in the library's name.
async fn look_up(request: Arc<PageRequest>) -> Result<Response> {
    let isbn = request.fields.get("isbn");
    if let Some(form) = another_copy(&request, isbn).await? {
        return Ok(layout::respond(&request, StatusCode::OK, page(form)));
    }
    let given = TitleFields { isbns: vec![isbn.to_owned()], ..TitleFields::default() };
    let body = match lookup::complete(&request.library, &request.actor, &request.app.options.sources, given.clone())
        .await
    {
        Ok(found) => html! {
            p.notice.good role="status" { "From " (text::list(&found.sources, "and")) ". Check it, and scan its label. " (found.warnings.join(" ")) }
            section.panel { (preview(&found.record)) (record_form(&request, &found.record, true)) }
        },
        Err(failure @ Error::Failed(_)) => return Err(failure),
        Err(Error::Refused(refusal)) => {
            let why = Interface::Pages.refusal(&refusal).message;
            html! {
                p.notice.bad role="alert" { (why) " " a href=(ADDRESS) { "Scan another" } }
                section.panel { (record_form(&request, &given, false)) }
            }
        }
    };
    Ok(layout::respond(&request, StatusCode::OK, page(body)))
}

async fn save(request: Arc<PageRequest>) -> Result<Done> {
    let book: NewBook = request.fields.decode()?;
    if book.barcode.is_none() && book.described.title.is_some() {
        let work = titles::add(&request.library, &request.actor, book.described).await?;
        let said = [vec![format!("Added {}.", work.holding.label)], work.warnings].concat();
        return Ok(Done::saying(said.join("\n")).then(title_address(work.holding.id)));
    }
    let added = new_books::receive(&request.library, &request.actor, book).await?;
    let hold = added.hold.as_ref().map(put_aside).unwrap_or_default();
    let said = format!("Added \"{}\", as the copy {}. Scan the next book.\n{hold}", added.title, added.copy.barcode);
    Ok(Done::saying(said).then(link(ADDRESS, [("shelf", request.fields.get("shelf"))])))
}

fn page(body: Html) -> Page {
    Page::new("Add a title", html! { h1 { "Add a title" } (body) })
}

/// The form for one more copy, if the catalogue has the ISBN.
async fn another_copy(request: &PageRequest, isbn: &str) -> Result<Option<Html>> {
    let Some(title) = new_books::held(&request.library, isbn).await? else { return Ok(None) };
    let work = titles::show(&request.library, &title.to_string()).await?.holding;
    Ok(Some(html! {
        p.notice.good role="status" { "That ISBN is in the catalogue already. Scan the label to add a copy." }
        ul.books { (books::card(request, &work, html! {})) }
        section.panel {
            (request.form(ADDRESS).with("Add the copy", &[("back", ADDRESS), ("isbns", isbn)], |form| html! {
                (form.scanned("barcode", "Its label, or none to make one", false))
                (form.text("shelf", "Shelf", request.fields.find("shelf")))
            }))
        }
    }))
}

fn preview(record: &TitleFields) -> Html {
    html! {
        .record {
            (books::picture(record.cover.as_ref().and_then(|number| number.parse().ok()), record.title.as_deref().unwrap_or_default(), &record.authors))
            div {
                p.title { (record.title.as_deref().unwrap_or_default()) }
                p.byline { (record.authors.join(", ")) @for fact in [&record.publisher, &record.year].into_iter().flatten() { span { (fact) } } }
                @if let Some(summary) = &record.summary { p { (text::excerpt(summary, 600)) } }
                p.subjects { @for subject in &record.subjects { span.tag { (subject) } " " } }
            }
        }
    }
}

/// Where the record is ready, the label is what the scanner types next.
fn record_form(request: &PageRequest, given: &TitleFields, is_ready: bool) -> Html {
    const LABEL: &str = "Its label, to add a copy too";
    let hidden = [("back", ADDRESS), ("cover", given.cover.as_deref().unwrap_or_default())];
    request.form(ADDRESS).with("Add the title", &hidden, |form| {
        let shelf = form.text("shelf", "Shelf", request.fields.find("shelf"));
        html! {
            @if is_ready { (form.scanned("barcode", LABEL, false)) (shelf) }
            (title_form::fields(form, given))
            @if !is_ready { (form.text("barcode", LABEL, None::<&str>)) (shelf) }
        }
    })
}
