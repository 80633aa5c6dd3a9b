//! What stands around every page.

use axum::{http::StatusCode, response::IntoResponse, response::Response};
use maud::{DOCTYPE, Html, html};

use super::drawings;
use crate::access::Action;
use crate::error::Refusal;
use crate::http::{pages::assets::STYLES_ADDRESS, pages::request::PageRequest, remembered::Flash};
use crate::wording::Interface;

const STAFF_PAGES: [(&str, &str); 9] = [
    ("/staff", "Overview"),
    ("/staff/desk", "Desk"),
    ("/staff/holds", "Holds"),
    ("/staff/members", "Members"),
    ("/staff/titles", "Titles"),
    ("/staff/import", "Import"),
    ("/staff/reports", "Reports"),
    ("/staff/notices", "Notices"),
    ("/staff/rules", "Rules"),
];

fn page(request: &PageRequest, page: &Page) -> Html {
    let name = &request.information.name;
    let path = request.here().split('?').next().unwrap_or_default();
    let entry = |address: &str, label: &str| {
        let is_here = path == address || (address.len() > "/staff".len() && path.starts_with(address));
        html! { @if request.may_open(address) { a href=(address) aria-current=[is_here.then_some("page")] { (label) } } }
    };
    let body = html! {
        a.skip href="#content" { "Skip to the content" }
        header.top {
            .bar {
                a.brand href="/" { (drawings::logo()) (name) }
                nav aria-label="Main" {
                    (entry("/search", "Catalogue")) (entry("/browse", "Browse")) (entry("/ask", "Ask")) (entry("/about", "Visit"))
                    @match request.who() {
                        None => (entry("/sign-in", "Sign in")),
                        Some(who) => {
                            (entry("/staff/password", &who.name)) (entry("/account", "My account"))
                            (request.form("/sign-out").button("Sign out", &[]))
                        }
                    }
                }
            }
            @if request.actor.is_staff() {
                nav.tabs aria-label="Staff" { .bar { @for (address, label) in STAFF_PAGES { (entry(address, label)) } } }
            }
        }
        main #content { (flash(request)) (page.body) }
        footer { .bar {
            span { (name) " · " (request.information.today.in_words()) }
            @if request.who().is_none() { a href="/staff/sign-in" { "Staff" } }
        } }
    };
    document(&format!("{} · {name}", page.title), body)
}

pub fn bare(page: &Page) -> Html {
    document(&page.title, html! { main { (page.body) } })
}

pub fn refusal(status: StatusCode, refusal: &Refusal) -> Page {
    let title = if status == StatusCode::NOT_FOUND { "Not found" } else { "That didn't work" };
    Page::new(title, html! { .narrow { h1 { (title) } (reasons(refusal)) p { a href="/" { "Go to the catalogue" } } } })
}

pub fn reasons(refusal: &Refusal) -> Html {
    html! {
        p { (Interface::Pages.refusal(refusal).message) }
        @if !refusal.choices.is_empty() { ul { @for choice in &refusal.choices { li { (choice) } } } }
    }
}

/// A link that looks like a button, for those who may follow it.
pub fn button_link(request: &PageRequest, address: &str, label: &str) -> Html {
    html! { @if request.may_open(address) { a.button.quiet href=(address) { (label) } } }
}

/// Text whose lines are kept apart.
pub fn lines(text: &str) -> Html {
    html! { @for line in text.lines().filter(|line| !line.trim().is_empty()) { p { (line) } } }
}

fn flash(request: &PageRequest) -> Html {
    html! {
        @match &request.flash {
            Some(Flash::Done(text)) if !text.is_empty() => .notice.good role="status" { (lines(text)) },
            Some(Flash::Refused { refusal, action, fields }) => .notice.bad role="alert" {
                (reasons(refusal))
                @if let Some(codes) = refusal.overrides().filter(|_| request.actor.may(Action::Override)) {
                    @let typed = fields.0.iter().filter(|(name, _)| name != "form_token").map(|(name, value)| (name.as_str(), value.as_str()));
                    @let again: Vec<_> = typed.chain(codes.iter().map(|code| ("overrides", code.as_str()))).collect();
                    (request.form(action).button("Do it anyway", &again))
                }
            },
            _ => {}
        }
    }
}

fn document(title: &str, body: Html) -> Html {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="stylesheet" href=(*STYLES_ADDRESS);
                link rel="icon" href="/icon.svg";
            }
            body { (body) }
        }
    }
}

pub struct Page {
    pub title: String,
    pub body: Html,
}

impl Page {
    pub fn new(title: impl Into<String>, body: Html) -> Self {
        Self { title: title.into(), body }
    }
}

pub fn respond(request: &PageRequest, status: StatusCode, content: Page) -> Response {
    // A 401 must name an HTTP way of signing in, and a form is none.
    let status = if status == StatusCode::UNAUTHORIZED { StatusCode::FORBIDDEN } else { status };
    (status, page(request, &content)).into_response()
}
