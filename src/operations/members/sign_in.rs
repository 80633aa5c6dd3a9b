//! Who someone is, from their PIN, password or token; and members' PINs. Hashing is done outside any transaction.

use std::{net::IpAddr, ops::RangeInclusive};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor, Attempt, Secret, SignInLimits};
use crate::db;
use crate::error::{Error, Kind, Refusal, Result, refuse};
use crate::library::Library;
use crate::members::{self, Member, credentials, credentials::Credential, credentials::Holder, secrets};
use crate::operations::{audit::Event, resolve, transaction::Tx};
use crate::values::Barcode;

const PIN_CHARS: RangeInclusive<usize> = 4..=128;

/// Someone who gave their secret.
#[derive(Debug, Clone)]
pub struct SignedIn {
    pub actor: Actor,
    pub name: String,
    pub card: Option<Barcode>,
    /// The hash that they matched. When it is replaced, they are signed out.
    hash: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct SetPin {
    /// The PIN that they chose; by default, one of six digits is made up
    #[arg(conflicts_with = "stdin")]
    pub pin: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NewPin {
    pub card: Barcode,
    /// Only one that was made up for the member. It can't be shown again.
    pub pin: Option<String>,
}

/// Every entrance signs people in through this, so that each has the limits on wrong tries.
/// `name` is a card with a PIN, and a name with a password.
pub async fn sign_in(
    library: &Library,
    limits: &SignInLimits,
    client: IpAddr,
    kind: Secret,
    name: &str,
    secret: &str,
) -> Result<SignedIn> {
    let attempt = Attempt { secret: kind, client, account: account_key(library, kind, name).await? };
    match kind {
        Secret::Pin => limits.attempt(&attempt, as_member(library, name, secret)).await,
        Secret::Password => limits.attempt(&attempt, as_staff(library, name, secret)).await,
    }
}

async fn as_member(library: &Library, card: &str, pin: &str) -> Result<SignedIn> {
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

async fn as_staff(library: &Library, name: &str, password: &str) -> Result<SignedIn> {
    let known = credentials::named(&mut *library.read().await?, Holder::Staff, name).await?;
    match (secrets::verify(password, known.as_ref().map(|known| known.hash.clone())).await?, known) {
        (true, Some(known)) => {
            Ok(SignedIn { name: known.name.clone(), card: None, hash: known.hash.clone(), actor: known.actor() })
        }
        _ => Err(stranger("That name and password don't go together.")),
    }
}

/// What wrong tries are counted against. It changes with the secret, so that a new one lifts a lock-out.
async fn account_key(library: &Library, kind: Secret, name: &str) -> Result<String> {
    let conn = &mut *library.read().await?;
    let (key, hash) = if kind == Secret::Password {
        (credentials::name_key(name), credentials::named(conn, Holder::Staff, name).await?.map(|known| known.hash))
    } else {
        let member = members::by_card(conn, name).await?.map(|member| member.id);
        (Barcode::key_of(name), credentials::pin_hash(conn, member.unwrap_or_default()).await?)
    };
    Ok(secrets::digest(&hash.unwrap_or(format!("{kind:?} {key}"))))
}

/// False once their secret has been changed or removed, or their card or role replaced.
pub async fn is_current(library: &Library, who: &SignedIn) -> Result<bool> {
    let conn = &mut *library.read().await?;
    let Actor::Member(id) = who.actor else {
        return Ok(credentials::with_hash(conn, Holder::Staff, &who.hash)
            .await?
            .is_some_and(|known| known.actor() == who.actor));
    };
    let card = db::get::<Member>(conn, id).await?.map(|member| member.card);
    Ok(card == who.card && credentials::pin_hash(conn, id).await?.as_ref() == Some(&who.hash))
}

/// A token acts as staff, under its own name.
pub async fn bearer(library: &Library, token: &str) -> Result<Actor> {
    let known = credentials::with_hash(&mut *library.read().await?, Holder::Token, &secrets::digest(token)).await?;
    known.map(Credential::actor).ok_or_else(|| stranger("That token is unknown, or was revoked."))
}

/// Someone at the command line. If they have a sign-in, they keep to its role.
pub async fn at_keyboard(library: &Library, name: &str) -> Result<Actor> {
    let known = db::on_one_connection(library.pool(), async |conn| credentials::named(conn, Holder::Staff, name).await)
        .await??;
    Ok(known.map_or_else(|| Actor::manager(name), Credential::actor))
}

pub async fn set_pin(library: &Library, actor: &Actor, card: &str, request: SetPin) -> Result<NewPin> {
    let pin = request.pin.as_deref();
    let made_up = secrets::random(secrets::DIGITS, 6)?;
    let hash = hashed("PIN", pin.map_or(made_up.as_str(), str::trim), PIN_CHARS).await?;
    let mut tx = Tx::begin(library, actor, Action::SetPin).await?;
    let member = resolve::member(&mut tx.conn, actor, card).await?;
    credentials::set_pin_hash(&mut tx.conn, member.id, &hash).await?;
    tx.record(Event::of_member("Set a PIN", member.id));
    tx.commit().await?;
    Ok(NewPin { card: member.card, pin: pin.is_none().then_some(made_up) })
}

pub(crate) async fn hashed(what: &str, secret: &str, chars: RangeInclusive<usize>) -> Result<String> {
    if !chars.contains(&secret.chars().count()) {
        refuse!(invalid, "invalid_secret", "A {what} has from {} to {} characters.", chars.start(), chars.end());
    }
    Ok(secrets::hash(secret).await?)
}

fn stranger(message: &str) -> Error {
    Refusal::new(Kind::NotSignedIn, "not_signed_in", message).into()
}
