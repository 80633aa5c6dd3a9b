//! `staff` and `token`.

use super::{output::Status, output::table, session::Session};
use crate::error::Result;
use crate::members::credentials::Holder;
use crate::operations::admin::credentials::{self, Named, NewPassword, NewSignIn, SetRole};

#[derive(clap::Subcommand)]
pub enum StaffCommand {
    /// Let someone sign in to the staff's pages; by default, with a made-up password
    #[command(after_help = "Example: bookdesk staff add sam --role volunteer")]
    Add {
        #[command(flatten)]
        request: NewSignIn,
        #[command(flatten)]
        secret: Secret,
    },
    /// Give them another role, which signs them out
    #[command(after_help = "Example: bookdesk staff role sam librarian")]
    Role(SetRole),
    /// Give them a new password, which signs them out
    #[command(after_help = "Example: bookdesk staff password sam")]
    Password(Password),
    /// List those who can sign in
    #[command(after_help = "Example: bookdesk staff list")]
    List,
    /// Take their sign-in away. The log keeps their name
    #[command(after_help = "Example: bookdesk staff remove sam")]
    Remove(Name),
}

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Make a token that can do what staff of its role can
    #[command(after_help = "Example: bookdesk token add kiosk --role volunteer")]
    Add(NewSignIn),
    /// Give a token another role
    #[command(after_help = "Example: bookdesk token role kiosk volunteer")]
    Role(SetRole),
    /// List the tokens' names
    #[command(after_help = "Example: bookdesk token list")]
    List,
    /// Make a token useless, at once
    #[command(visible_alias = "remove")]
    #[command(after_help = "Example: bookdesk token revoke kiosk")]
    Revoke(Name),
}

#[derive(clap::Args)]
pub struct Name {
    /// What the log calls them
    name: String,
}

#[derive(clap::Args)]
pub struct Password {
    #[command(flatten)]
    whose: Name,
    #[command(flatten)]
    secret: Secret,
}

#[derive(clap::Args)]
pub struct Secret {
    /// Read it from the first line of standard input
    #[arg(long)]
    stdin: bool,
}

impl Secret {
    pub fn read(&self) -> Result<Option<String>> {
        Ok(self.stdin.then(|| std::io::stdin().lines().next().unwrap_or(Ok(String::new()))).transpose()?)
    }
}

pub async fn staff(session: &Session, command: StaffCommand) -> Result<Status> {
    let staff = &session.staff;
    let set = match command {
        StaffCommand::List => return list(session, Holder::Staff).await,
        StaffCommand::Remove(Name { name }) => return remove(session, Holder::Staff, &name).await,
        StaffCommand::Role(request) => return set_role(session, Holder::Staff, request).await,
        StaffCommand::Add { request, secret } => {
            credentials::add_staff(session.writing(), staff, request, secret.read()?.as_deref()).await?
        }
        StaffCommand::Password(Password { whose, secret }) => {
            credentials::set_password(session.writing(), staff, &whose.name, secret.read()?.as_deref()).await?
        }
    };
    session.out.show(&set, |NewPassword { sign_in: Named { name, role, .. }, password }| match password {
        Some(password) => {
            format!("{name}, a {role}, can sign in with the password {password}\nIt can't be shown again.")
        }
        None => format!("{name}, a {role}, can sign in with that password."),
    })
}

pub async fn token(session: &Session, command: TokenCommand) -> Result<Status> {
    match command {
        TokenCommand::List => list(session, Holder::Token).await,
        TokenCommand::Revoke(Name { name }) => remove(session, Holder::Token, &name).await,
        TokenCommand::Role(request) => set_role(session, Holder::Token, request).await,
        TokenCommand::Add(request) => {
            let made = credentials::add_token(session.writing(), &session.staff, request).await?;
            session.out.warn("Keep this token now; it can't be shown again.");
            session.out.show(&made, |made| made.token.clone())
        }
    }
}

async fn list(session: &Session, kind: Holder) -> Result<Status> {
    let row = |named: &Named| [named.name.clone(), named.role.to_string(), named.made_on.to_string()];
    let all = credentials::list(&session.library, &session.staff, kind).await?;
    session.out.show(&all, |all| table(&["Name", "Role", "Since"], all.names.iter().map(row), "There are none."))
}

async fn set_role(session: &Session, kind: Holder, request: SetRole) -> Result<Status> {
    let changed = credentials::set_role(session.writing(), &session.staff, kind, request).await?;
    session.out.show(&changed, |changed| format!("{} is now a {}.", changed.name, changed.role))
}

async fn remove(session: &Session, kind: Holder, name: &str) -> Result<Status> {
    let removed = credentials::remove(session.writing(), &session.staff, kind, name).await?;
    session.out.show(&removed, |removed| format!("{} can no longer sign in.", removed.name))
}
