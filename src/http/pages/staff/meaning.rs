//! Search by meaning: how it stands, and the manager's buttons for it.

use std::sync::Arc;

use maud::html;

use crate::access::Action;
use crate::catalogue::topics::encoder_files::Origin;
use crate::error::Result;
use crate::http::pages::components::layout::Page;
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::operations::admin::meaning;
use crate::wording::meaning_status;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/rules/meaning", Action::ShowMeaning, show);
    site.post("/staff/rules/meaning/enable", Action::SetMeaning, async |request| {
        meaning::enable(&request.library, &request.actor, &Origin::Hub(request.app.options.hub_url.clone())).await?;
        Ok(Done::saying("Enabled. The titles are read in the background; reload to see how far that has got."))
    });
    site.post("/staff/rules/meaning/disable", Action::SetMeaning, async |request| {
        meaning::disable(&request.library, &request.actor).await.map(|_| Done::saying("Disabled."))
    });
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let status = meaning::status(&request.library, &request.actor).await?;
    let body = html! {
        h1 { "Search by meaning" }
        section.panel {
            p { (meaning_status(&status)) }
            @if status.enabled { p { progress aria-label="Titles read" value=(status.titles_done) max=(status.titles.max(1)) {} } }
            p.muted {
                "With it, a topic also finds the books whose summaries say the same in other words. Enabling it fetches \
                a small language model, of 24 MB, from Hugging Face. That runs here: nothing that a member types leaves this computer."
            }
            .actions {
                @if !status.enabled || status.problem.is_some() { (request.form("/staff/rules/meaning/enable").button("Enable search by meaning", &[])) }
                @if status.enabled { (request.form("/staff/rules/meaning/disable").button("Disable it", &[])) }
            }
        }
    };
    Ok(Page::new("Search by meaning", body))
}
