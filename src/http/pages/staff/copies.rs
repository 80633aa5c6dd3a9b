//! Adding and correcting copies, and the loan that one is out on.

use std::sync::Arc;

use maud::{Markup, html};

use super::{copy_address, member_address, titles};
use crate::catalogue::CopyStatus;
use crate::desk::wording::{loans_text, put_aside};
use crate::error::Result;
use crate::http::fields::{invalid, link};
use crate::http::pages::forms::Form;
use crate::http::pages::{Done, Page, Role::Staff, Site, account, layout, visit::Visit};
use crate::operations::copies::{self, CopyFields, CopyRecord};
use crate::operations::loans::{self, LoanView};
use crate::operations::titles::Edition;
use crate::operations::write_off;

const STATUSES: [(CopyStatus, &str); 4] = [
    (CopyStatus::InStock, "Put back in stock"),
    (CopyStatus::Damaged, "Mark damaged"),
    (CopyStatus::Missing, "Mark missing"),
    (CopyStatus::Withdrawn, "Withdraw"),
];

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/titles/copy", Staff, show);
    site.action("/staff/copies/new", Staff, async |visit| {
        Ok(saved(
            "Added",
            &copies::add(&visit.library, &visit.actor, visit.fields.get("book"), visit.fields.decode()?).await?,
        ))
    });
    site.action("/staff/copies/edit", Staff, async |visit| {
        let fields: CopyFields = visit.fields.decode()?;
        let fields = CopyFields { lendable: visit.fields.get("reference") == "false", ..fields };
        let copy = copies::edit(&visit.library, &visit.actor, visit.fields.get("copy"), fields).await?;
        Ok(saved("Saved", &copy).then(copy_address(copy.copy.barcode.as_str())))
    });
    site.action("/staff/copies/status", Staff, async |visit| {
        let (library, actor, copy) = (&visit.library, &visit.actor, visit.fields.get("copy"));
        let copy = match STATUSES.into_iter().find(|(status, _)| status.word() == visit.fields.get("status")) {
            Some((CopyStatus::InStock, _)) => copies::put_back_in_stock(library, actor, copy).await?,
            Some((status, _)) => copies::take_out_of_stock(library, actor, copy, status).await?,
            None => return Err(invalid("there is no such status".to_owned())),
        };
        Ok(saved("Saved", &copy))
    });
    site.action("/staff/loans/edit", Staff, async |visit| {
        let receipt = loans::edit(&visit.library, &visit.actor, visit.fields.decode()?).await?;
        Ok(Done::saying([vec![loans_text("Saved", &receipt)], receipt.warnings].concat().join("\n")))
    });
    site.action("/staff/loans/lost", Staff, async |visit| {
        let charged = write_off::lost(&visit.library, &visit.actor, visit.fields.decode()?).await?.charged;
        Ok(Done::saying(format!("Marked it lost, and charged {charged}.")))
    });
    site.action("/staff/loans/claim", Staff, async |visit| {
        write_off::claimed_returned(&visit.library, &visit.actor, visit.fields.decode()?).await?;
        Ok(Done::saying("Marked it claimed returned."))
    });
}

fn saved(verb: &str, record: &CopyRecord) -> Done {
    let hold = record.hold.as_ref().map(put_aside).unwrap_or_default();
    Done::saying(format!("{verb} copy {}, which is {}.\n{hold}", record.copy.barcode, record.copy.whereabouts))
}

/// The list of an edition's copies, and the form for one more.
pub(super) fn of_edition(visit: &Visit, edition: &Edition) -> Markup {
    let rows = html! {
        @for copy in &edition.copies { tr {
            td { a href=(copy_address(copy.barcode.as_str())) { (copy.barcode) } @if !copy.labelled { " " span.tag { "No label" } } }
            td { (copy.shelf.as_deref().unwrap_or_default()) }
            td { (copy.shelf_mark.as_deref().unwrap_or_default()) }
            td.sentence { (copy.whereabouts) }
        } }
    };
    let id = edition.title_id.to_string();
    let like_the_last = edition.copies.last().map(|copy| CopyFields {
        shelf: copy.shelf.clone(),
        shelf_mark: copy.shelf_mark.clone(),
        ..CopyFields::default()
    });
    let adding = visit.form("/staff/copies/new").about("book", &id);
    html! {
        @if !edition.copies.is_empty() { (layout::table("Copies", &["Barcode", "Shelf", "Shelf mark", "Today"], rows)) }
        details open[edition.copies.is_empty() || adding.was_refused()] {
            summary { "Add a copy" }
            (adding.with("Add the copy", &[("book", &id)], |form| fields(form, &like_the_last.unwrap_or_default())))
        }
    }
}

async fn show(visit: Arc<Visit>) -> Result<Page> {
    let record = copies::show(&visit.library, &visit.actor, visit.fields.get("barcode")).await?;
    let (view, copy) = (record.copy.clone(), ("copy", record.copy.barcode.as_str()));
    let stored = CopyFields {
        barcode: Some(view.barcode),
        reference: view.reference,
        lendable: false,
        item_type: view.item_type,
        shelf: view.shelf,
        shelf_mark: view.shelf_mark,
        price: record.price.map(|price| price.to_string()),
        note: record.note.clone(),
    };
    let body = html! {
        .heading {
            div { h1 { "Copy " (copy.1) } p { a href=(titles::address(record.id)) { (record.title) } " · " (view.whereabouts) } }
            a.button.quiet href=(link("/staff/titles/labels", [("barcodes", copy.1)])) { "Print its label" }
        }
        @if let Some(kept) = &record.hold {
            .notice.warn { p { (put_aside(kept)) } a.button.quiet href=(link("/staff/holds/slip", [("barcode", copy.1)])) { "Print the slip" } }
        }
        @if let Some(loan) = &record.loan { (loan_panel(&visit, loan)) }
        section.panel {
            h2 { "Details" }
            (visit.form("/staff/copies/edit").editing().with("Save", &[copy], |form| fields(form, &stored)))
            @if record.loan.is_none() {
                .actions { @for (status, label) in STATUSES.into_iter().filter(|(status, _)| *status != view.status) {
                    (visit.form("/staff/copies/status").button(label, &[copy, ("status", status.word())]))
                } }
            }
        }
    };
    Ok(Page::new(format!("Copy {}", copy.1), body))
}

fn loan_panel(visit: &Visit, loan: &LoanView) -> Markup {
    let copy = [("copy", loan.barcode.as_str())];
    html! {
        section.panel {
            h2 { "Loan" }
            p {
                @match loan.name.as_ref().zip(loan.card.as_ref()) {
                    Some((name, card)) => a href=(member_address(card.as_str())) { (name) },
                    None => "No borrower is recorded",
                }
                " · " (account::due(loan, visit.information.today))
            }
            (visit.form("/staff/loans/edit").with("Change the due date", &copy, |form| form.input("date", "due", "Due", loan.due, true)))
            .actions { (visit.form("/staff/loans/lost").button("Mark lost", &copy)) (visit.form("/staff/loans/claim").button("Mark claimed returned", &copy)) }
        }
    }
}

fn fields(form: &Form, copy: &CopyFields) -> Markup {
    html! {
        (form.text("barcode", if copy.barcode.is_some() { "Barcode" } else { "Barcode, or none to make one" }, copy.barcode.as_ref()))
        (form.text("shelf", "Shelf", copy.shelf.as_ref()))
        (form.text("shelf_mark", "Shelf mark", copy.shelf_mark.as_ref()))
        (form.text("item_type", "Item type, for policies", copy.item_type.as_ref()))
        (form.text("price", "Price", copy.price.as_ref()))
        (form.text("note", "Note for staff", copy.note.as_ref()))
        (form.tick("reference", "For reading in the library only", copy.reference))
    }
}
