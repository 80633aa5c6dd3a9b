//! The one box, for a title, a topic or a question, and the filters that go with it.

use maud::{Html, html};

use crate::assistant::MAX_QUESTION_CHARS;
use crate::http::pages::{assets::SCRIPT_ADDRESS, request::PageRequest};

pub const FILTERS: [&str; 8] = ["available", "medium", "audience", "author", "subject", "series", "language", "year"];

/// Those that the request has, by name.
pub fn filters_in(request: &PageRequest) -> Vec<(&str, &str)> {
    FILTERS.into_iter().filter_map(|name| Some((name, request.fields.find(name)?))).collect()
}

/// It is posted, so that a question never stands in an address or a browser's history.
pub fn the_box(request: &PageRequest, typed: &str) -> Html {
    html! {
        .finder {
            form.find method="post" action="/find" role="search" {
                (request.form("/find").hidden(&filters_in(request)))
                input type="search" name="q" value=(typed) maxlength=(MAX_QUESTION_CHARS) autocomplete="off"
                    aria-label="Search or ask" placeholder="Title, author, topic or question";
                button { "Find" }
            }
            ul.suggestions aria-label="Suggested titles" hidden {}
            p.unseen aria-live="polite" {}
        }
        script type="module" src=(*SCRIPT_ADDRESS) {}
    }
}
