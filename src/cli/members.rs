//! `member` and `fine`.

use super::lending::{hold_table, loan_table};
use super::output::{Status, cell, fields, table};
use super::session::Session;
use crate::error::Result;
use crate::lending::ledger::EntryKind;
use crate::operations::circulation::fines::{self, Line, Post};
use crate::operations::members::accounts::{self, Account, FindMembers, MemberFields, MemberView};
use crate::operations::members::privacy;
use crate::operations::members::sign_in::{self, SetPin};
use crate::values::Money;
use crate::wording::{erased_text, pin_text};

#[derive(clap::Subcommand)]
pub enum MemberCommand {
    /// Register a member
    #[command(mut_arg("name", |name| name.required(true)))]
    #[command(after_help = "Example: bookdesk member add --name \"Ada Brook\" --card M100")]
    Add(MemberFields),
    /// Correct a member, block them, or replace their card. An empty value clears a field
    #[command(after_help = "Example: bookdesk member edit M001 --phone \"01632 960100\"")]
    Edit {
        #[command(flatten)]
        whose: Whose,
        #[command(flatten)]
        fields: MemberFields,
    },
    /// Show a member's loans, holds and balance
    #[command(after_help = "Example: bookdesk member show M001")]
    Show(Whose),
    /// Find members by part of a name, card, email or phone; with no words, list them
    #[command(after_help = "Example: bookdesk member find brook")]
    Find {
        /// What to look for
        words: Vec<String>,
        #[command(flatten)]
        request: FindMembers,
    },
    /// Give a member a new PIN for the pages; by default, a made-up one
    #[command(after_help = "Example: bookdesk member pin M001")]
    Pin {
        #[command(flatten)]
        whose: Whose,
        #[command(flatten)]
        request: SetPin,
        #[command(flatten)]
        secret: super::access::Secret,
    },
    /// Remove every trace of a member. This can't be undone
    #[command(after_help = "Example: bookdesk member erase M012")]
    Erase(Whose),
}

#[derive(clap::Args)]
pub struct Whose {
    /// A card number, or a name that only one member has
    card: String,
}

#[derive(clap::Subcommand)]
pub enum FineCommand {
    /// Show a member's ledger
    #[command(visible_alias = "show")]
    #[command(after_help = "Example: bookdesk fine list M008")]
    List(Whose),
    /// Take a payment
    #[command(after_help = "Example: bookdesk fine pay M008 2.00")]
    Pay(Post),
    /// Forgive a debt
    #[command(after_help = "Example: bookdesk fine waive M008")]
    Waive(Post),
    /// Charge for something else, such as damage
    #[command(after_help = "Example: bookdesk fine charge M001 3.50 --note \"Torn cover\"")]
    Charge(Post),
    /// Pay back what a member is owed
    #[command(after_help = "Example: bookdesk fine refund M008")]
    Refund(Post),
}

pub async fn member(session: &Session, command: MemberCommand) -> Result<Status> {
    let (staff, out) = (&session.staff, session.out);
    match command {
        MemberCommand::Add(fields) => out.show(&accounts::add(session.writing(), staff, fields).await?, |member| {
            format!("Registered {}, with the card {}.", member.name, member.card)
        }),
        MemberCommand::Edit { whose, fields } => {
            out.show(&accounts::edit(session.writing(), staff, &whose.card, fields).await?, member_text)
        }
        MemberCommand::Show(whose) => {
            out.show(&accounts::show(&session.library, staff, Some(&whose.card)).await?, account_text)
        }
        MemberCommand::Find { words, request } => out.show(
            &accounts::find(&session.library, staff, FindMembers { words: words.join(" "), ..request }).await?,
            |found| {
                let row = |m: &MemberView| {
                    [m.card.to_string(), m.name.clone(), cell(&m.category), cell(&m.email), cell(&m.phone)]
                };
                let more = if found.more { "\nThere are more; give more of the name." } else { "" };
                table(
                    &["Card", "Name", "Category", "Email", "Phone"],
                    found.members.iter().map(row),
                    "No member was found.",
                ) + more
            },
        ),
        MemberCommand::Pin { whose, request, secret } => {
            let set =
                sign_in::set_pin(session.writing(), staff, &whose.card, SetPin { pin: request.pin.or(secret.read()?) })
                    .await?;
            out.show(&set, pin_text)
        }
        MemberCommand::Erase(whose) => {
            out.show(&privacy::erase(session.writing(), staff, &whose.card).await?, erased_text)
        }
    }
}

fn member_text(member: &MemberView) -> String {
    let details = fields([
        ("Category", member.category.clone()),
        ("Email", member.email.clone()),
        ("Phone", member.phone.clone()),
        ("Address", member.address.clone()),
        ("Expires", member.expires.map(|day| day.to_string())),
        ("Blocked", member.blocked.clone()),
        ("History", member.keeps_history.then(|| "kept, at the member's wish".to_owned())),
    ]);
    format!("{} ({})\n{details}", member.name, member.card)
}

fn account_text(account: &Account) -> String {
    let details = fields([
        ("Guardian", account.guardian.clone()),
        ("Notes", account.notes.clone()),
        ("Balance", Some(account.balance.to_string())),
        (
            "Fines building up",
            Some(account.accruing).filter(|&amount| amount > Money::ZERO).map(|amount| amount.to_string()),
        ),
        ("Can't borrow", Some(account.problems.join(" "))),
    ]);
    let returned = account.history.iter().filter(|_| account.member.keeps_history);
    let loans: Vec<_> = account.loans.iter().chain(&account.unresolved).chain(returned).cloned().collect();
    format!(
        "{}{details}\n{}\n\n{}",
        member_text(&account.member),
        loan_table(&loans, "No loans."),
        hold_table(&account.holds, "No holds.")
    )
}

pub async fn fine(session: &Session, command: FineCommand) -> Result<Status> {
    let post = async |kind, request| fines::post(session.writing(), &session.staff, kind, request).await;
    let statement = match command {
        FineCommand::List(whose) => fines::statement(&session.library, &session.staff, &whose.card).await?,
        FineCommand::Pay(request) => post(EntryKind::Payment, request).await?,
        FineCommand::Waive(request) => post(EntryKind::Waiver, request).await?,
        FineCommand::Charge(request) => post(EntryKind::Charge, request).await?,
        FineCommand::Refund(request) => post(EntryKind::Refund, request).await?,
    };
    session.out.show(&statement, |statement| {
        let row = |line: &Line| {
            [line.day.to_string(), line.kind.to_string(), line.amount.to_string(), cell(&line.title), cell(&line.note)]
        };
        let entries =
            table(&["Day", "Kind", "Amount", "Title", "Note"], statement.entries.iter().map(row), "No entries.");
        let (state, amount) =
            if statement.balance < Money::ZERO { ("is owed", -statement.balance) } else { ("owes", statement.balance) };
        format!("{entries}\n{} ({}) {state} {amount}.", statement.name, statement.card)
    })
}
