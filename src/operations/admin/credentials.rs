//! Giving staff their passwords and programs their tokens. Hashing is done outside any transaction.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::access::Actor;
use crate::error::{Result, refuse};
use crate::library::Library;
use crate::members::{credentials, credentials::Credential, credentials::Holder, secrets};
use crate::operations::{audit::Event, fields, members::sign_in::hashed, transaction::Tx};
use crate::values::{Day, text};

const PASSWORD_CHARS: RangeInclusive<usize> = 10..=128;

#[derive(Debug, Serialize)]
pub struct NewPassword {
    pub name: String,
    /// Only one that was made up.
    pub password: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct NewToken {
    pub name: String,
    pub token: String,
}

#[derive(Debug, Serialize)]
pub struct Holders {
    pub names: Vec<Named>,
}

#[derive(Debug, Serialize)]
pub struct Named {
    pub name: String,
    pub made_on: Day,
}

/// With no password, one is made up.
pub async fn add_staff(library: &Library, actor: &Actor, name: &str, password: Option<&str>) -> Result<NewPassword> {
    let (hash, password) = hashed_password(password).await?;
    Ok(NewPassword { name: add(library, actor, Holder::Staff, name, hash).await?, password })
}

pub async fn set_password(library: &Library, actor: &Actor, name: &str, password: Option<&str>) -> Result<NewPassword> {
    let (hash, password) = hashed_password(password).await?;
    let (mut tx, known) = begin(library, actor, Holder::Staff, "password", name).await?;
    tx.save(&Credential { hash, made_on: tx.today, ..known.clone() }).await?;
    tx.record(Event::plain(format!("Set the password of {}", known.name)));
    tx.commit().await?;
    Ok(NewPassword { name: known.name, password })
}

pub async fn add_token(library: &Library, actor: &Actor, name: &str) -> Result<NewToken> {
    let token = format!("bookdesk_{}", secrets::token()?);
    Ok(NewToken { name: add(library, actor, Holder::Token, name, secrets::digest(&token)).await?, token })
}

pub async fn remove(library: &Library, actor: &Actor, kind: Holder, name: &str) -> Result<Named> {
    let (mut tx, known) = begin(library, actor, kind, "remove", name).await?;
    tx.remove(&known).await?;
    tx.record(Event::plain(format!("Removed the {kind} sign-in {}", known.name)));
    tx.commit().await?;
    Ok(Named { name: known.name, made_on: known.made_on })
}

pub async fn list(library: &Library, actor: &Actor, kind: Holder) -> Result<Holders> {
    actor.require_staff()?;
    let all = credentials::all(&mut *library.read().await?, kind).await?;
    Ok(Holders { names: all.into_iter().map(|known| Named { name: known.name, made_on: known.made_on }).collect() })
}

async fn add(library: &Library, actor: &Actor, kind: Holder, name: &str, hash: String) -> Result<String> {
    let mut tx = Tx::staff(library, actor, &format!("{kind} add")).await?.without_undo();
    let name = fields::required("name", name)?;
    if credentials::named(&mut tx.conn, kind, &name).await?.is_some() {
        refuse!(conflict, "name_taken", "There is already a {kind} sign-in called \"{name}\".");
    }
    let (name_key, made_on) = (credentials::name_key(&name), tx.today);
    tx.add(Credential { id: 0, kind, name: name.clone(), name_key, hash, made_on }).await?;
    tx.record(Event::plain(format!("Added the {kind} sign-in {name}")));
    tx.commit().await.map(|()| name)
}

async fn begin(library: &Library, actor: &Actor, kind: Holder, deed: &str, name: &str) -> Result<(Tx, Credential)> {
    let mut tx = Tx::staff(library, actor, &format!("{kind} {deed}")).await?.without_undo();
    match credentials::named(&mut tx.conn, kind, name).await? {
        Some(known) => Ok((tx, known)),
        None => refuse!(not_found, "unknown_name", "No {kind} sign-in is called \"{}\".", text::excerpt(name, 80)),
    }
}

async fn hashed_password(given: Option<&str>) -> Result<(String, Option<String>)> {
    let made_up = secrets::random(secrets::LETTERS, 16)?;
    Ok((hashed("password", given.unwrap_or(&made_up), PASSWORD_CHARS).await?, given.is_none().then_some(made_up)))
}
