//! Who may sign in: members' PINs, staff passwords and programs' tokens. Hashing is done outside any transaction.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Serialize;

use super::{audit::Event, fields, resolve, transaction::Tx};
use crate::actor::Actor;
use crate::db;
use crate::error::{Error, Kind, Refusal, Result, refuse};
use crate::library::Library;
use crate::members::credentials::{self, Credential, Holder};
use crate::members::{self, Member, secrets};
use crate::values::{Barcode, Day, text};

const PIN_CHARS: RangeInclusive<usize> = 4..=128;
const PASSWORD_CHARS: RangeInclusive<usize> = 10..=128;

/// Someone who gave their secret.
#[derive(Debug, Clone)]
pub struct SignedIn {
    pub actor: Actor,
    pub name: String,
    pub card: Option<Barcode>,
    /// The hash that they matched. When it is replaced, they are signed out.
    hash: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NewPin {
    pub card: Barcode,
    /// Only one that was made up for the member. It can't be shown again.
    pub pin: Option<String>,
}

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

pub async fn sign_in_member(library: &Library, card: &str, pin: &str) -> Result<SignedIn> {
    let mut conn = library.read().await?;
    let member = members::by_card(&mut conn, card).await?;
    let hash = credentials::pin_hash(&mut conn, member.as_ref().map(|member| member.id).unwrap_or_default()).await?;
    drop(conn);
    match (secrets::verify(pin.trim(), hash.clone()).await?, member.zip(hash)) {
        (true, Some((Member { id, name, card, .. }, hash))) => {
            Ok(SignedIn { actor: Actor::Member(id), name, card: Some(card), hash })
        }
        _ => Err(stranger("That card number and PIN don't go together. The desk can give you a new PIN.")),
    }
}

pub async fn sign_in_staff(library: &Library, name: &str, password: &str) -> Result<SignedIn> {
    let known = credentials::named(&mut *library.read().await?, Holder::Staff, name).await?;
    match (secrets::verify(password, known.as_ref().map(|known| known.hash.clone())).await?, known) {
        (true, Some(Credential { name, hash, .. })) => {
            Ok(SignedIn { actor: Actor::staff(name.clone()), name, card: None, hash })
        }
        _ => Err(stranger("That name and password don't go together.")),
    }
}

/// What wrong tries are counted against. It changes with the secret, so that a new one lifts a lock-out.
pub async fn account_key(library: &Library, is_staff: bool, name: &str) -> Result<String> {
    let conn = &mut *library.read().await?;
    let (key, hash) = if is_staff {
        (credentials::name_key(name), credentials::named(conn, Holder::Staff, name).await?.map(|known| known.hash))
    } else {
        let member = members::by_card(conn, name).await?.map(|member| member.id);
        (Barcode::key_of(name), credentials::pin_hash(conn, member.unwrap_or_default()).await?)
    };
    Ok(secrets::digest(&hash.unwrap_or(format!("{is_staff} {key}"))))
}

/// False once their secret has been changed or removed, or their card replaced.
pub async fn is_current(library: &Library, who: &SignedIn) -> Result<bool> {
    let conn = &mut *library.read().await?;
    let Actor::Member(id) = who.actor else {
        return Ok(credentials::with_hash(conn, Holder::Staff, &who.hash).await?.is_some());
    };
    let card = db::get::<Member>(conn, id).await?.map(|member| member.card);
    Ok(card == who.card && credentials::pin_hash(conn, id).await?.as_ref() == Some(&who.hash))
}

/// A token acts as staff, under its own name.
pub async fn bearer(library: &Library, token: &str) -> Result<Actor> {
    let known = credentials::with_hash(&mut *library.read().await?, Holder::Token, &secrets::digest(token)).await?;
    known
        .map(|known| Actor::Staff { name: known.name, token_id: Some(known.id) })
        .ok_or_else(|| stranger("That token is unknown, or was revoked."))
}

/// With no PIN, one of six digits is made up.
pub async fn set_pin(library: &Library, actor: &Actor, card: &str, pin: Option<&str>) -> Result<NewPin> {
    let made_up = secrets::random(secrets::DIGITS, 6)?;
    let hash = hashed("PIN", pin.map_or(made_up.as_str(), str::trim), PIN_CHARS).await?;
    let mut tx = Tx::begin(library, actor, "member pin").await?.without_undo();
    let member = resolve::member(&mut tx.conn, actor, card).await?;
    credentials::set_pin_hash(&mut tx.conn, member.id, &hash).await?;
    tx.record(Event::of_member("Set a PIN", member.id));
    tx.commit().await?;
    Ok(NewPin { card: member.card, pin: pin.is_none().then_some(made_up) })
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

async fn hashed(what: &str, secret: &str, chars: RangeInclusive<usize>) -> Result<String> {
    if !chars.contains(&secret.chars().count()) {
        refuse!(invalid, "invalid_secret", "A {what} has from {} to {} characters.", chars.start(), chars.end());
    }
    Ok(secrets::hash(secret).await?)
}

fn stranger(message: &str) -> Error {
    Refusal::new(Kind::NotSignedIn, "not_signed_in", message).into()
}
