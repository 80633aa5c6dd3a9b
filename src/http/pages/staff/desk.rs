//! The desk as a page: one field that always has the focus, so that a scanner alone can drive it.

use std::{collections::VecDeque, sync::Arc, time::Instant};

use maud::{Html, html};

use crate::access::Action;
use crate::desk::{Desk, IDLE_SECONDS, Line};
use crate::error::Result;
use crate::http::pages::components::{drawings, layout, layout::Page};
use crate::http::pages::route_table::{Done, Site};
use crate::http::pages::{addresses::member_address, request::PageRequest};
use crate::http::{fields::link, remembered::DeskScreen};

const SCANS_KEPT: usize = 8;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/desk", Action::CheckOut, show);
    site.post("/staff/desk", Action::CheckOut, scan);
}

impl DeskScreen {
    fn new(request: &PageRequest) -> Self {
        Self {
            desk: Desk::new(request.library.clone(), request.actor.clone()),
            scans: VecDeque::new(),
            last_scan: Instant::now(),
        }
    }

    fn card(&self) -> &str {
        self.desk.member().map_or("", |member| member.card.as_str())
    }

    async fn end_turn_if_idle(&mut self) -> Result<()> {
        if self.last_scan.elapsed().as_secs() > IDLE_SECONDS && self.desk.member().is_some() {
            self.desk.take("").await?;
        }
        Ok(())
    }
}

async fn scan(request: Arc<PageRequest>) -> Result<Done> {
    let mut screen = request.remembered()?.desk.lock().await;
    let screen = screen.get_or_insert_with(|| DeskScreen::new(&request));
    let scanned = request.fields.get("scan");
    screen.end_turn_if_idle().await?;
    // Staff scan by what the page says, and it may be out of date: the turn has timed out, or another tab has moved on.
    let lines = if screen.card() == request.fields.get("turn") || !screen.desk.is_about_a_book(scanned).await? {
        screen.desk.take(scanned).await?
    } else {
        let text =
            "NOT DONE: that member's turn had ended. Scan their card to lend it, or the book again to return it.";
        [screen.desk.take("").await?, vec![Line { text: text.to_owned(), is_alert: true, slip: None }]].concat()
    };
    screen.last_scan = Instant::now();
    if !lines.is_empty() {
        screen.scans.push_front(lines);
        screen.scans.truncate(SCANS_KEPT);
    }
    Ok(Done::saying("").then("/staff/desk"))
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let mut screen = request.remembered()?.desk.lock().await;
    let screen = screen.get_or_insert_with(|| DeskScreen::new(&request));
    screen.end_turn_if_idle().await?;
    let form = request.form("/staff/desk");
    let member = screen.desk.member();
    let turn = ("turn", screen.card());
    let command = |word: &str, label: &str| {
        html! { li { @if let Some(bars) = drawings::barcode(word) { (bars) } (form.button(label, &[("scan", word), turn])) } }
    };
    let body = html! {
        section.scanner.lending[member.is_some()] {
            @match member {
                Some(member) => {
                    h1 { "Lending to " a href=(member_address(member.card.as_str())) { (member.name) } }
                    p { "Scan their books. Enter, or " (IDLE_SECONDS) " seconds without a scan, ends their turn." }
                }
                None => { h1 { "Returns" } p { "Scan a book to return it, or a card to lend. You can also type a title, or @ and a name." } }
            }
            form.find method="post" action="/staff/desk" {
                (form.hidden(&[turn]))
                input type="text" name="scan" aria-label="Scan a card or a book" aria-describedby="latest" autocomplete="off" autofocus;
                button { "Enter" }
            }
        }
        .desk {
            div {
                #latest role="status" { @for line in screen.scans.front().into_iter().flatten() { (shown(line, true)) } }
                @if screen.scans.len() > 1 {
                    h2 { "Earlier" }
                    .earlier { @for line in screen.scans.iter().skip(1).flatten() { (shown(line, false)) } }
                }
            }
            section.panel {
                h2 { "Press or scan" }
                ul.commands {
                    @if let Some(offer) = screen.desk.offer() { (command("YES", &format!("Yes, {offer}"))) }
                    @if member.is_some() { (command("DONE", "End this turn")) }
                    (command("UNDO", "Undo"))
                }
            }
        }
    };
    Ok(Page::new(member.map_or("Returns".to_owned(), |member| format!("Lending to {}", member.name)), body))
}

fn shown(line: &Line, is_latest: bool) -> Html {
    let tone = if line.slip.is_some() {
        "warn"
    } else if line.is_alert {
        "bad"
    } else {
        "good"
    };
    html! {
        div class=[is_latest.then(|| format!("notice {tone}"))] {
            (layout::lines(&line.text))
            @if let Some(copy) = &line.slip { a.button.quiet href=(link("/staff/holds/slip", [("barcode", copy.as_str())])) { "Print the slip" } }
        }
    }
}
