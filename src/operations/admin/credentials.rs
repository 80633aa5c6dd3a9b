//! Giving staff their passwords, programs their tokens, and both their roles. Hashing is done outside any transaction.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::access::{Action, Actor, Role};
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::members::{credentials, credentials::Credential, credentials::Holder, secrets};
use crate::operations::{audit::Event, edited_fields, members::sign_in::hashed, transaction::Tx};
use crate::values::{Day, text};

const PASSWORD_CHARS: RangeInclusive<usize> = 10..=128;

#[derive(Debug, clap::Args)]
pub struct NewSignIn {
    /// What the log calls them
    pub name: String,
    /// volunteer, librarian or manager
    #[arg(long, default_value_t)]
    pub role: Role,
}

#[derive(Debug, clap::Args)]
pub struct SetRole {
    /// What the log calls them
    pub name: String,
    /// volunteer, librarian or manager
    pub role: Role,
}

#[derive(Debug, Serialize)]
pub struct NewPassword {
    #[serde(flatten)]
    pub sign_in: Named,
    /// Only one that was made up.
    pub password: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct NewToken {
    #[serde(flatten)]
    pub sign_in: Named,
    pub token: String,
}

#[derive(Debug, Serialize)]
pub struct Holders {
    pub names: Vec<Named>,
}

#[derive(Debug, Serialize)]
pub struct Named {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub made_on: Day,
}

/// With no password, one is made up.
pub async fn add_staff(
    library: &Library,
    actor: &Actor,
    request: NewSignIn,
    password: Option<&str>,
) -> Result<NewPassword> {
    let (hash, password) = hashed_password(password).await?;
    let tx = Tx::begin(library, actor, Action::AddStaff).await?;
    Ok(NewPassword { sign_in: add(tx, Holder::Staff, request, hash).await?, password })
}

pub async fn add_token(library: &Library, actor: &Actor, request: NewSignIn) -> Result<NewToken> {
    let token = format!("bookdesk_{}", secrets::token()?);
    let tx = Tx::begin(library, actor, Action::AddToken).await?;
    Ok(NewToken { sign_in: add(tx, Holder::Token, request, secrets::digest(&token)).await?, token })
}

pub async fn set_password(library: &Library, actor: &Actor, name: &str, password: Option<&str>) -> Result<NewPassword> {
    let (hash, password) = hashed_password(password).await?;
    let mut tx = Tx::begin(library, actor, Action::SetPassword).await?;
    let known = named(&mut tx, Holder::Staff, name).await?;
    if known.clone().actor() != *actor {
        actor.require(Action::SetRole)?;
    }
    let changed = Credential { hash, made_on: tx.today, ..known };
    tx.save(&changed).await?;
    tx.record(Event::plain(format!("Set the password of {}", changed.name)));
    tx.commit().await.map(|()| NewPassword { sign_in: changed.into(), password })
}

pub async fn set_role(library: &Library, actor: &Actor, kind: Holder, request: SetRole) -> Result<Named> {
    let mut tx = Tx::begin(library, actor, Action::SetRole).await?;
    let known = named(&mut tx, kind, &request.name).await?;
    if request.role != Role::Manager {
        require_another_manager(&mut tx, &known).await?;
    }
    let changed = Credential { role: request.role, ..known };
    tx.save(&changed).await?;
    tx.record(Event::plain(format!("Made the {kind} sign-in {} a {}", changed.name, changed.role)));
    tx.commit().await.map(|()| changed.into())
}

pub async fn remove(library: &Library, actor: &Actor, kind: Holder, name: &str) -> Result<Named> {
    let action = if kind == Holder::Staff { Action::RemoveStaff } else { Action::RemoveToken };
    let mut tx = Tx::begin(library, actor, action).await?;
    let known = named(&mut tx, kind, name).await?;
    require_another_manager(&mut tx, &known).await?;
    tx.remove(&known).await?;
    tx.record(Event::plain(format!("Removed the {kind} sign-in {}", known.name)));
    tx.commit().await.map(|()| known.into())
}

pub async fn list(library: &Library, actor: &Actor, kind: Holder) -> Result<Holders> {
    actor.require(Action::ListSignIns)?;
    let all = credentials::all(&mut *library.read().await?, kind).await?;
    Ok(Holders { names: all.into_iter().map(Named::from).collect() })
}

async fn add(mut tx: Tx, kind: Holder, request: NewSignIn, hash: String) -> Result<Named> {
    let name = edited_fields::required("name", &request.name)?;
    if credentials::named(&mut tx.conn, kind, &name).await?.is_some() {
        refuse!(conflict, "name_taken", "There is already a {kind} sign-in called \"{name}\".");
    }
    tx.record(Event::plain(format!("Added the {kind} sign-in {name}, a {}", request.role)));
    let name_key = credentials::name_key(&name);
    let added = tx.add(Credential { id: 0, kind, name, name_key, hash, made_on: tx.today, role: request.role }).await?;
    tx.commit().await.map(|()| added.into())
}

async fn named(tx: &mut Tx, kind: Holder, name: &str) -> Result<Credential> {
    match credentials::named(&mut tx.conn, kind, name).await? {
        Some(known) => Ok(known),
        None => refuse!(not_found, "unknown_name", "No {kind} sign-in is called \"{}\".", text::excerpt(name, 80)),
    }
}

/// A token can't sign in to the pages, so it does not count.
async fn require_another_manager(tx: &mut Tx, leaving: &Credential) -> Result<()> {
    let mut managers = credentials::all(&mut tx.conn, Holder::Staff).await?;
    managers.retain(|staff| staff.role == Role::Manager);
    if managers == [leaving.clone()] {
        refuse!(conflict, "last_manager", "{} is the last manager; make someone else one first.", leaving.name);
    }
    Ok(())
}

async fn hashed_password(given: Option<&str>) -> Result<(String, Option<String>)> {
    let made_up = secrets::random(secrets::LETTERS, 16)?;
    Ok((hashed("password", given.unwrap_or(&made_up), PASSWORD_CHARS).await?, given.is_none().then_some(made_up)))
}

impl From<Credential> for Named {
    fn from(Credential { id, name, role, made_on, .. }: Credential) -> Self {
        Self { id, name, role, made_on }
    }
}
