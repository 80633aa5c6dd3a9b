//! Finding, registering and correcting members, and acting on their loans, holds and fines.

use std::sync::Arc;

use maud::{Html, html};

use crate::access::Action;
use crate::error::{Error, Result, refuse};
use crate::http::pages::addresses::{copy_address, member_address, work_address};
use crate::http::pages::components::accounts::{due, ledger};
use crate::http::pages::components::forms::{BLANK, Form, search_box};
use crate::http::pages::components::{layout::Page, tables};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::lending::ledger::EntryKind;
use crate::operations::circulation::{fines, holds, renew};
use crate::operations::members::accounts::{self, Account, FindMembers, Members};
use crate::operations::members::privacy;
use crate::operations::members::sign_in::{self, SetPin};
use crate::operations::paging::Paging;
use crate::wording::{erased_text, hold_text, loans_text, pin_text};

const ROWS: u32 = 50;

pub(super) fn add_to(site: &mut Site) {
    site.page("/staff/members", Action::FindMember, find);
    site.page("/staff/members/new", Action::AddMember, async |request| {
        let form = request.form("/staff/members/new").with("Register", &[], |form| fields(form, None));
        Ok(Page::new("Register a member", html! { h1 { "Register a member" } .panel { (form) } }))
    });
    site.page("/staff/members/show", Action::ShowMember, show);
    site.post("/staff/members/new", Action::AddMember, async |request| {
        let member = request.run(accounts::add).await?;
        Ok(Done::saying(format!("Registered {}, with the card {}.", member.name, member.card))
            .then(member_address(member.card.as_str())))
    });
    site.post("/staff/members/edit", Action::EditMember, async |request| {
        let member =
            accounts::edit(&request.library, &request.actor, request.fields.get("whose"), request.fields.decode()?)
                .await?;
        Ok(Done::saying(format!("Saved {}.", member.name)).then(member_address(member.card.as_str())))
    });
    site.post("/staff/members/pin", Action::SetPin, async |request| {
        let set =
            sign_in::set_pin(&request.library, &request.actor, request.fields.get("card"), SetPin::default()).await?;
        Ok(Done::saying(pin_text(&set)))
    });
    site.post("/staff/members/erase", Action::EraseMember, async |request| {
        if request.fields.get("sure") != "true" {
            refuse!(invalid, "not_confirmed", "Nothing was erased; tick the box first.");
        }
        let erased = privacy::erase(&request.library, &request.actor, request.fields.get("card")).await?;
        Ok(Done::saying(erased_text(&erased)).then("/staff/members"))
    });
    site.post("/staff/members/renew", Action::Renew, async |request| {
        Ok(Done::saying(loans_text("Renewed", &request.run(renew::renew).await?)))
    });
    site.post("/staff/members/hold", Action::PlaceHold, async |request| {
        Ok(Done::saying(hold_text(&request.run(holds::place).await?)))
    });
    site.post("/staff/members/cancel", Action::CancelHold, async |request| {
        Ok(Done::saying(hold_text(&request.run(holds::cancel).await?)))
    });
    site.post("/staff/members/fine", Action::TakePayment, async |request| {
        let Some((kind, _)) = ENTRIES.into_iter().find(|(kind, _)| kind.word() == request.fields.get("kind")) else {
            refuse!(invalid, "invalid_request", "Choose what kind of entry it is.");
        };
        fines::post(&request.library, &request.actor, kind, request.fields.decode()?).await?;
        Ok(Done::saying(format!("Recorded the {kind}.")))
    });
}

const ENTRIES: [(EntryKind, &str); 4] = [
    (EntryKind::Payment, "Payment"),
    (EntryKind::Waiver, "Waiver"),
    (EntryKind::Charge, "Charge"),
    (EntryKind::Refund, "Refund"),
];

async fn find(request: Arc<PageRequest>) -> Result<Page> {
    let words = request.fields.get("q");
    let page = Paging { limit: Some(ROWS), ..request.fields.decode()? };
    let may_list = request.actor.may(Action::ListMembers);
    let (found, if_none) =
        match accounts::find(&request.library, &request.actor, FindMembers { words: words.to_owned(), page }).await {
            Err(Error::Refused(_)) => (Members::default(), "Give a card number, or three letters or more of a name."),
            found => (found?, "No member was found."),
        };
    let rows = html! {
        @for member in &found.members { tr {
            td { a href=(member_address(member.card.as_str())) { (member.name) } @if member.blocked.is_some() { " " span.pill.late { "Blocked" } } }
            td { (member.card) }
            @for value in [&member.category, &member.email, &member.phone].into_iter().filter(|_| may_list) { td { (value.as_deref().unwrap_or_default()) } }
        } }
    };
    let body = html! {
        .heading { h1 { "Members" } a.button href="/staff/members/new" { "Register a member" } }
        (search_box("/staff/members", if may_list { "A name, card, email or phone" } else { "A name or card" }, words))
        @if found.members.is_empty() { p.panel { (if_none) } }
        @else { (tables::table("Members", &["Name", "Card", "Category", "Email", "Phone"][..if may_list { 5 } else { 2 }], rows)) }
        @if may_list { (tables::pager(&request, "/staff/members", page.offset as usize, ROWS as usize, found.more)) }
        @else if found.more { p { "There are more; give more of the name." } }
    };
    Ok(Page::new("Members", body))
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let account = accounts::show(&request.library, &request.actor, Some(request.fields.get("card"))).await?;
    let member = &account.member;
    let card = ("card", account.member.card.as_str());
    let statement = fines::statement(&request.library, &request.actor, card.1).await?;
    let kinds = ENTRIES.into_iter().filter(|&(kind, _)| request.actor.may(fines::action(kind)));
    let body = html! {
        .heading {
            div { h1 { (member.name) } p.muted { "Card " (member.card) } }
            .actions {
                (request.form("/staff/desk").button("Lend to them", &[("scan", card.1)]))
                (request.form("/staff/members/pin").button("Give a new PIN", &[card]))
            }
        }
        @for problem in &account.problems { p.notice.bad { (problem) } }
        .columns {
            (loans(&request, &account))
            (holds(&request, &account))
            section.panel {
                h2 { "Details" }
                @if !request.actor.may(Action::EditMember) { (details(&account)) }
                (request.form("/staff/members/edit").editing().with("Save", &[("whose", card.1)], |form| fields(form, Some(&account))))
            }
            section.panel {
                h2 { "Fines" }
                (ledger(&statement, account.accruing))
                (request.form("/staff/members/fine").with("Record", &[card], |form| html! {
                    (form.choice("kind", "Kind", kinds, "")) (form.text("amount", "Amount, if not all", BLANK)) (form.text("note", "Note", BLANK))
                }))
                @if request.actor.may(Action::EraseMember) { details { summary { "Erase this member" }
                    (request.form("/staff/members/erase").with("Erase", &[card], |form| form.tick("sure", "This can't be undone", false)))
                } }
            }
        }
    };
    Ok(Page::new(&member.name, body))
}

fn details(account: &Account) -> Html {
    let member = &account.member;
    let pairs = [
        ("Email", &member.email),
        ("Phone", &member.phone),
        ("Category", &member.category),
        ("Guardian", &account.guardian),
        ("Note", &account.notes),
    ];
    html! { dl.pairs { @for (name, value) in pairs { dt { (name) } dd { (value.as_deref().unwrap_or("–")) } } } }
}

fn loans(request: &PageRequest, account: &Account) -> Html {
    let renewal = request.form("/staff/members/renew");
    let member = ("member", account.member.card.as_str());
    html! {
        section.panel {
            .heading { h2 { "Loans" } @if account.loans.len() > 1 { (renewal.button("Renew all", &[member])) } }
            @if account.loans.is_empty() { p.muted { "Nothing is on loan." } }
            ul.rows { @for loan in account.loans.iter().chain(&account.unresolved) {
                li {
                    div {
                        p.title { a href=(copy_address(loan.barcode.as_str())) { (loan.title) } }
                        p { @match loan.outcome {
                            Some(outcome) => span.pill.late { (tables::in_words(outcome.word())) },
                            None => (due(loan, request.information.today)),
                        } }
                    }
                    @if loan.outcome.is_none() { (renewal.button_for("Renew", &loan.title, &[member, ("barcodes", loan.barcode.as_str())])) }
                }
            } }
        }
    }
}

fn holds(request: &PageRequest, account: &Account) -> Html {
    let card = ("card", account.member.card.as_str());
    html! {
        section.panel {
            h2 { "Holds" }
            ul.rows { @for hold in &account.holds {
                li {
                    div { p.title { a href=(work_address(hold.id)) { (hold.title) } } p.sentence { (hold.progress()) } }
                    (request.form("/staff/members/cancel").button_for("Cancel", &hold.title, &[card, ("book", &hold.id.to_string())]))
                }
            } }
            (request.form("/staff/members/hold").with("Place a hold", &[card], |form| form.required("book", "A title, ISBN or barcode", BLANK)))
        }
    }
}

fn fields(form: &Form, account: Option<&Account>) -> Html {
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
