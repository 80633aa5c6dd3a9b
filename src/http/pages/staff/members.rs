//! Finding, registering and correcting members, and acting on their loans, holds and fines.

use std::sync::Arc;

use maud::{Markup, html};

use super::{copy_address, member_address, search_box};
use crate::desk::wording::{erased_text, hold_state, hold_text, loans_text, pin_text};
use crate::error::{Result, refuse};
use crate::http::pages::forms::{BLANK, Form};
use crate::http::pages::{Done, Page, Role::Staff, Site, account, books, layout, visit::Visit};
use crate::lending::ledger::EntryKind;
use crate::operations::members::{self, Account};
use crate::operations::privacy;
use crate::operations::{self, access, fines, holds, renew};

const ROWS: u32 = 50;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/members", Staff, find);
    site.page("/staff/members/new", Staff, async |visit| {
        let form = visit.form("/staff/members/new").with("Register", &[], |form| fields(form, None));
        Ok(Page::new("Register a member", html! { h1 { "Register a member" } .panel { (form) } }))
    });
    site.page("/staff/members/show", Staff, show);
    site.action("/staff/members/new", Staff, async |visit| {
        let member = members::add(&visit.library, &visit.actor, visit.fields.decode()?).await?;
        Ok(Done::saying(format!("Registered {}, with the card {}.", member.name, member.card))
            .then(member_address(member.card.as_str())))
    });
    site.action("/staff/members/edit", Staff, async |visit| {
        let member =
            members::edit(&visit.library, &visit.actor, visit.fields.get("whose"), visit.fields.decode()?).await?;
        Ok(Done::saying(format!("Saved {}.", member.name)).then(member_address(member.card.as_str())))
    });
    site.action("/staff/members/pin", Staff, async |visit| {
        let set = access::set_pin(&visit.library, &visit.actor, visit.fields.get("card"), None).await?;
        Ok(Done::saying(pin_text(&set)))
    });
    site.action("/staff/members/erase", Staff, async |visit| {
        if visit.fields.get("sure") != "true" {
            refuse!(invalid, "not_confirmed", "Nothing was erased; tick the box first.");
        }
        let erased = privacy::erase(&visit.library, &visit.actor, visit.fields.get("card")).await?;
        Ok(Done::saying(erased_text(&erased)).then("/staff/members"))
    });
    site.action("/staff/members/renew", Staff, async |visit| {
        Ok(Done::saying(loans_text(
            "Renewed",
            &renew::renew(&visit.library, &visit.actor, visit.fields.decode()?).await?,
        )))
    });
    site.action("/staff/members/hold", Staff, async |visit| {
        Ok(Done::saying(hold_text(&holds::place(&visit.library, &visit.actor, visit.fields.decode()?).await?)))
    });
    site.action("/staff/members/cancel", Staff, async |visit| {
        Ok(Done::saying(hold_text(&holds::cancel(&visit.library, &visit.actor, visit.fields.decode()?).await?)))
    });
    site.action("/staff/members/fine", Staff, async |visit| {
        let Some((kind, _)) = ENTRIES.into_iter().find(|(kind, _)| kind.word() == visit.fields.get("kind")) else {
            refuse!(invalid, "invalid_request", "Choose what kind of entry it is.");
        };
        fines::post(&visit.library, &visit.actor, kind, visit.fields.decode()?).await?;
        Ok(Done::saying(format!("Recorded the {kind}.")))
    });
}

const ENTRIES: [(EntryKind, &str); 4] = [
    (EntryKind::Payment, "Payment"),
    (EntryKind::Waiver, "Waiver"),
    (EntryKind::Charge, "Charge"),
    (EntryKind::Refund, "Refund"),
];

async fn find(visit: Arc<Visit>) -> Result<Page> {
    let (words, page) = (visit.fields.get("q"), operations::Page { limit: Some(ROWS), ..visit.fields.decode()? });
    let found = members::find(&visit.library, &visit.actor, words, page).await?;
    let rows = html! {
        @for member in &found.members { tr {
            td { a href=(member_address(member.card.as_str())) { (member.name) } @if member.blocked.is_some() { " " span.pill.late { "Blocked" } } }
            td { (member.card) }
            @for value in [&member.category, &member.email, &member.phone] { td { (value.as_deref().unwrap_or_default()) } }
        } }
    };
    let body = html! {
        .heading { h1 { "Members" } a.button href="/staff/members/new" { "Register a member" } }
        (search_box("/staff/members", "A name, card, email or phone", words))
        @if found.members.is_empty() { p.panel { "No member was found." } }
        @else { (layout::table("Members", &["Name", "Card", "Category", "Email", "Phone"], rows)) }
        (layout::pager(&visit, "/staff/members", page.offset as usize, ROWS as usize, found.more))
    };
    Ok(Page::new("Members", body))
}

async fn show(visit: Arc<Visit>) -> Result<Page> {
    let account = members::show(&visit.library, &visit.actor, Some(visit.fields.get("card"))).await?;
    let (member, card) = (&account.member, ("card", account.member.card.as_str()));
    let statement = fines::statement(&visit.library, &visit.actor, card.1).await?;
    let body = html! {
        .heading {
            div { h1 { (member.name) } p.muted { "Card " (member.card) } }
            .actions {
                (visit.form("/staff/desk").button("Lend to them", &[("scan", card.1)]))
                (visit.form("/staff/members/pin").button("Give a new PIN", &[card]))
            }
        }
        @for problem in &account.problems { p.notice.bad { (problem) } }
        .columns {
            (loans(&visit, &account))
            (holds(&visit, &account))
            section.panel {
                h2 { "Details" }
                (visit.form("/staff/members/edit").editing().with("Save", &[("whose", card.1)], |form| fields(form, Some(&account))))
            }
            section.panel {
                h2 { "Fines" }
                (account::ledger(&statement, account.accruing))
                (visit.form("/staff/members/fine").with("Record", &[card], |form| html! {
                    (form.choice("kind", "Kind", ENTRIES, "")) (form.text("amount", "Amount, if not all", BLANK)) (form.text("note", "Note", BLANK))
                }))
                details { summary { "Erase this member" }
                    (visit.form("/staff/members/erase").with("Erase", &[card], |form| form.tick("sure", "This can't be undone", false)))
                }
            }
        }
    };
    Ok(Page::new(&member.name, body))
}

fn loans(visit: &Visit, account: &Account) -> Markup {
    let (renewal, member) = (visit.form("/staff/members/renew"), ("member", account.member.card.as_str()));
    html! {
        section.panel {
            .heading { h2 { "Loans" } @if account.loans.len() > 1 { (renewal.button("Renew all", &[member])) } }
            @if account.loans.is_empty() { p.muted { "Nothing is on loan." } }
            ul.rows { @for loan in account.loans.iter().chain(&account.unresolved) {
                li {
                    div {
                        p.title { a href=(copy_address(loan.barcode.as_str())) { (loan.title) } }
                        p { @match loan.outcome {
                            Some(outcome) => span.pill.late { (super::reports::in_words(outcome.word())) },
                            None => (account::due(loan, visit.information.today)),
                        } }
                    }
                    @if loan.outcome.is_none() { (renewal.button_for("Renew", &loan.title, &[member, ("barcodes", loan.barcode.as_str())])) }
                }
            } }
        }
    }
}

fn holds(visit: &Visit, account: &Account) -> Markup {
    let card = ("card", account.member.card.as_str());
    html! {
        section.panel {
            h2 { "Holds" }
            ul.rows { @for hold in &account.holds {
                li {
                    div { p.title { a href=(books::address(hold.id)) { (hold.title) } } p.sentence { (hold_state(hold)) } }
                    (visit.form("/staff/members/cancel").button_for("Cancel", &hold.title, &[card, ("book", &hold.id.to_string())]))
                }
            } }
            (visit.form("/staff/members/hold").with("Place a hold", &[card], |form| form.required("book", "A title, ISBN or barcode", BLANK)))
        }
    }
}

fn fields(form: &Form, account: Option<&Account>) -> Markup {
    let member = account.map(|account| &account.member);
    html! {
        (form.required("name", "Name", member.map(|member| &member.name)))
        (form.text("card", if member.is_some() { "Card number" } else { "Card number, or none to make one" }, member.map(|member| &member.card)))
        (form.input("email", "email", "Email", member.and_then(|member| member.email.as_ref()), false))
        (form.input("tel", "phone", "Phone", member.and_then(|member| member.phone.as_ref()), false))
        (form.text("address", "Address", member.and_then(|member| member.address.as_ref())))
        (form.text("category", "Category, such as child", member.and_then(|member| member.category.as_ref())))
        (form.text("guardian", "Guardian's card or name", account.and_then(|account| account.guardian_card.as_ref())))
        (form.input("date", "expires", "Card expires", member.and_then(|member| member.expires), false))
        (form.text("notes", "Note for the desk", account.and_then(|account| account.notes.as_ref())))
        @if let Some(member) = member { (form.text("block", "Blocked, because", member.blocked.as_ref())) }
        (form.tick("keep_history", "Keep their returned loans, at their wish", member.is_some_and(|member| member.keeps_history)))
    }
}
