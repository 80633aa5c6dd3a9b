//! Browsing by subject, author, audience and format.

use std::sync::Arc;

use maud::html;

use crate::access::Action;
use crate::catalogue::headings::Facet;
use crate::error::Result;
use crate::http::fields::link;
use crate::http::pages::components::{books, layout::Page, tables};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::operations::discovery::browse::{self, Browse, DEFAULT_LIMIT};

pub(super) fn add_to(site: &mut Site) {
    site.page("/browse", Action::Browse, show);
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let asked = Browse { limit: None, ..request.fields.decode()? };
    let Browse { by, offset, .. } = asked;
    let starting = request.fields.get("starting");
    let browsed = browse::browse(&request.library, asked).await?;
    let title = match starting {
        "" => format!("{} in the catalogue", plural(by)),
        _ => format!("{} with “{starting}”", plural(by)),
    };
    let entry = |name: &str| match by {
        Facet::Medium => {
            html! { a href=(link("/search", [("medium", name)])) { (name.parse().map_or("", books::medium_name)) } }
        }
        _ => html! { a href=(link("/search", [(by.word(), format!("\"{name}\"").as_str())])) { (name) } },
    };
    let body = html! {
        h1 { (title) }
        nav.actions aria-label="Browse by" { @for &facet in Facet::ALL {
            a.button.quiet[facet != by] href=(link("/browse", [("by", facet.word())])) aria-current=[(facet == by).then_some("page")] { (plural(facet)) }
        } }
        @if matches!(by, Facet::Subject | Facet::Author) {
            form.find action="/browse" role="search" {
                input type="hidden" name="by" value=(by);
                input type="search" name="starting" value=(starting) aria-label="Narrow the list" placeholder="Narrow the list" autocomplete="off";
                button { "Narrow" }
            }
        }
        @if browsed.headings.is_empty() { p.panel { "There are none." } } @else {
            ul.headings.panel { @for heading in &browsed.headings { li { (entry(&heading.name)) " " span.muted { (heading.works) } } } }
        }
        (tables::pager(&request, "/browse", offset, DEFAULT_LIMIT, browsed.more))
    };
    Ok(Page::new(title, body))
}

fn plural(facet: Facet) -> &'static str {
    match facet {
        Facet::Subject => "Subjects",
        Facet::Author => "Authors",
        Facet::Audience => "Audiences",
        Facet::Medium => "Formats",
    }
}
