//! Adding and correcting copies, and the loan that one is out on.

use std::sync::Arc;

use maud::{Html, html};

use crate::access::Action;
use crate::catalogue::CopyStatus;
use crate::error::Result;
use crate::http::fields::{invalid, link};
use crate::http::pages::addresses::{copy_address, member_address, title_address, work_address};
use crate::http::pages::components::{accounts::due, copies::copy_fields, layout::Page, layout::button_link};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::operations::cataloguing::copies::{self, CopyFields, CopyRecord};
use crate::operations::circulation::{loans, loans::LoanView, write_off};
use crate::wording::{loans_text, put_aside};

const STATUSES: [(CopyStatus, &str); 4] = [
    (CopyStatus::InStock, "Put back in stock"),
    (CopyStatus::Damaged, "Mark damaged"),
    (CopyStatus::Missing, "Mark missing"),
    (CopyStatus::Withdrawn, "Withdraw"),
];

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/titles/copy", Action::ShowCopy, show);
    site.post("/staff/copies/new", Action::AddCopy, async |request| {
        Ok(saved(
            "Added",
            &copies::add(&request.library, &request.actor, request.fields.get("book"), request.fields.decode()?)
                .await?,
        ))
    });
    site.post("/staff/copies/edit", Action::EditCopy, async |request| {
        let fields: CopyFields = request.fields.decode()?;
        let fields = CopyFields { lendable: request.fields.get("reference") == "false", ..fields };
        let copy = copies::edit(&request.library, &request.actor, request.fields.get("copy"), fields).await?;
        Ok(saved("Saved", &copy).then(copy_address(copy.copy.barcode.as_str())))
    });
    site.post("/staff/copies/status", Action::RestockCopy, async |request| {
        let library = &request.library;
        let actor = &request.actor;
        let copy = request.fields.get("copy");
        let copy = match STATUSES.into_iter().find(|(status, _)| status.word() == request.fields.get("status")) {
            Some((CopyStatus::InStock, _)) => copies::put_back_in_stock(library, actor, copy).await?,
            Some((status, _)) => copies::take_out_of_stock(library, actor, copy, status).await?,
            None => return Err(invalid("there is no such status".to_owned())),
        };
        Ok(saved("Saved", &copy))
    });
    site.post("/staff/loans/edit", Action::EditLoan, async |request| {
        let receipt = request.run(loans::edit).await?;
        Ok(Done::saying([vec![loans_text("Saved", &receipt)], receipt.warnings].concat().join("\n")))
    });
    site.post("/staff/loans/lost", Action::MarkLost, async |request| {
        let charged = request.run(write_off::lost).await?.charged;
        Ok(Done::saying(format!("Marked it lost, and charged {charged}.")))
    });
    site.post("/staff/loans/claim", Action::MarkClaimed, async |request| {
        request.run(write_off::claimed_returned).await?;
        Ok(Done::saying("Marked it claimed returned."))
    });
}

fn saved(verb: &str, record: &CopyRecord) -> Done {
    let hold = record.hold.as_ref().map(put_aside).unwrap_or_default();
    Done::saying(format!("{verb} copy {}, which is {}.\n{hold}", record.copy.barcode, record.copy.whereabouts))
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let record = copies::show(&request.library, &request.actor, request.fields.get("barcode")).await?;
    let view = record.copy.clone();
    let copy = ("copy", record.copy.barcode.as_str());
    let stored = CopyFields {
        barcode: Some(view.barcode),
        reference: view.reference,
        lendable: false,
        item_type: view.item_type,
        shelf: view.shelf,
        shelf_mark: view.shelf_mark,
        issue: view.issue,
        price: record.price.map(|price| price.to_string()),
        note: record.note.clone(),
    };
    let may_edit = request.actor.may(Action::EditCopy);
    let body = html! {
        .heading {
            div { h1 { "Copy " (copy.1) } p { a href=(if may_edit { title_address(record.id) } else { work_address(record.id) }) { (record.title) } " · " (view.whereabouts) } }
            (button_link(&request, &link("/staff/titles/labels", [("barcodes", copy.1)]), "Print its label"))
        }
        @if let Some(kept) = &record.hold {
            .notice.warn { p { (put_aside(kept)) } a.button.quiet href=(link("/staff/holds/slip", [("barcode", copy.1)])) { "Print the slip" } }
        }
        @if let Some(loan) = &record.loan { (loan_panel(&request, loan)) }
        @if may_edit { section.panel {
            h2 { "Details" }
            (request.form("/staff/copies/edit").editing().with("Save", &[copy], |form| copy_fields(form, &stored)))
            @if record.loan.is_none() {
                .actions { @for (status, label) in STATUSES.into_iter().filter(|(status, _)| *status != view.status) {
                    (request.form("/staff/copies/status").button(label, &[copy, ("status", status.word())]))
                } }
            }
        } }
    };
    Ok(Page::new(format!("Copy {}", copy.1), body))
}

fn loan_panel(request: &PageRequest, loan: &LoanView) -> Html {
    let copy = [("copy", loan.barcode.as_str())];
    html! {
        section.panel {
            h2 { "Loan" }
            p {
                @match loan.name.as_ref().zip(loan.card.as_ref()) {
                    Some((name, card)) => a href=(member_address(card.as_str())) { (name) },
                    None => "No borrower is recorded",
                }
                " · " (due(loan, request.information.today))
            }
            (request.form("/staff/loans/edit").with("Change the due date", &copy, |form| form.input("date", "due", "Due", loan.due, true)))
            .actions { (request.form("/staff/loans/lost").button("Mark lost", &copy)) (request.form("/staff/loans/claim").button("Mark claimed returned", &copy)) }
        }
    }
}
