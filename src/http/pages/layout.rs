//! What stands around every page.

use axum::http::StatusCode;
use maud::{DOCTYPE, Markup, html};

use super::visit::{Notice, Visit};
use super::{Page, STYLES_ADDRESS, drawings};
use crate::error::Refusal;
use crate::http::fields::link;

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

pub fn page(visit: &Visit, page: &Page) -> Markup {
    let (name, path) = (&visit.information.name, visit.here().split('?').next().unwrap_or_default());
    let entry = |address: &str, label: &str| {
        let is_here = path == address || (address.len() > "/staff".len() && path.starts_with(address));
        html! { a href=(address) aria-current=[is_here.then_some("page")] { (label) } }
    };
    let body = html! {
        a.skip href="#content" { "Skip to the content" }
        header.top {
            .bar {
                a.brand href="/" { (drawings::logo()) (name) }
                nav aria-label="Main" {
                    (entry("/search", "Catalogue")) (entry("/ask", "Ask")) (entry("/about", "Visit"))
                    @match visit.who() {
                        None => (entry("/sign-in", "Sign in")),
                        Some(who) => {
                            @if who.actor.is_staff() { (entry("/staff/password", &who.name)) } @else { (entry("/account", "My account")) }
                            (visit.form("/sign-out").button("Sign out", &[]))
                        }
                    }
                }
            }
            @if visit.actor.is_staff() {
                nav.tabs aria-label="Staff" { .bar { @for (address, label) in STAFF_PAGES { (entry(address, label)) } } }
            }
        }
        main #content { (notice(visit)) (page.body) }
        footer { .bar {
            span { (name) " · " (visit.information.today.in_words()) }
            @if visit.who().is_none() { a href="/staff/sign-in" { "Staff" } }
        } }
    };
    document(&format!("{} · {name}", page.title), body)
}

pub fn bare(page: &Page) -> Markup {
    document(&page.title, html! { main { (page.body) } })
}

pub fn refusal(status: StatusCode, refusal: &Refusal) -> Page {
    let title = if status == StatusCode::NOT_FOUND { "Not found" } else { "That didn't work" };
    Page::new(title, html! { .narrow { h1 { (title) } (reasons(refusal)) p { a href="/" { "Go to the catalogue" } } } })
}

pub fn reasons(refusal: &Refusal) -> Markup {
    html! {
        p { (refusal.message) }
        @if !refusal.choices.is_empty() { ul { @for choice in &refusal.choices { li { (choice) } } } }
    }
}

/// Text whose lines are kept apart.
pub fn lines(text: &str) -> Markup {
    html! { @for line in text.lines().filter(|line| !line.trim().is_empty()) { p { (line) } } }
}

/// It scrolls sideways by itself on a phone, so the keyboard must be able to reach it.
pub fn table(label: &str, headings: &[&str], rows: Markup) -> Markup {
    html! {
        .scrolls role="group" tabindex="0" aria-label=(label) {
            table { thead { tr { @for heading in headings { th scope="col" { (heading) } } } } tbody { (rows) } }
        }
    }
}

/// Links to the pages on either side of this one, with the same query.
pub fn pager(visit: &Visit, path: &str, offset: usize, size: usize, more: bool) -> Markup {
    let at = |offset: usize| {
        let (kept, offset) = (visit.fields.0.iter().filter(|(name, _)| name != "offset"), offset.to_string());
        link(path, kept.map(|(name, value)| (name.as_str(), value.as_str())).chain([("offset", offset.as_str())]))
    };
    html! {
        @if offset > 0 || more {
            nav.pager aria-label="Pages" {
                @if offset > 0 { a.button.quiet rel="prev" href=(at(offset.saturating_sub(size))) { "Previous" } }
                @if more { a.button.quiet rel="next" href=(at(offset.saturating_add(size))) { "Next" } }
            }
        }
    }
}

fn notice(visit: &Visit) -> Markup {
    html! {
        @match &visit.notice {
            Some(Notice::Done(text)) if !text.is_empty() => .notice.good role="status" { (lines(text)) },
            Some(Notice::Refused { refusal, action, fields }) => .notice.bad role="alert" {
                (reasons(refusal))
                @if let Some(codes) = refusal.overrides().filter(|_| visit.actor.is_staff()) {
                    @let typed = fields.0.iter().filter(|(name, _)| name != "form_token").map(|(name, value)| (name.as_str(), value.as_str()));
                    @let again: Vec<_> = typed.chain(codes.iter().map(|code| ("overrides", code.as_str()))).collect();
                    (visit.form(action).button("Do it anyway", &again))
                }
            },
            _ => {}
        }
    }
}

fn document(title: &str, body: Markup) -> Markup {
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
