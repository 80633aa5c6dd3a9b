//! Making secrets, and hashing them.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

pub const DIGITS: &[u8] = b"0123456789";
/// Without those that are easily mistaken for each other.
pub const LETTERS: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";

/// Each hash takes 19 MB and a core, so a flood of sign-ins must leave the catalogue the rest.
static HASHING: Semaphore = Semaphore::const_new(1);

pub fn random(alphabet: &[u8], length: usize) -> Result<String> {
    let pick = |_| Ok(char::from(alphabet[(getrandom::u64()? % alphabet.len() as u64) as usize]));
    (0..length).map(pick).collect()
}

/// Too long to guess, so that a quick hash keeps it safe.
pub fn token() -> Result<String> {
    random(LETTERS, 40)
}

pub fn digest(token: &str) -> String {
    Sha256::digest(token).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub async fn hash(secret: &str) -> Result<String> {
    let secret = secret.to_owned();
    slowly(move || hash_now(&secret)).await?
}

/// With no hash it takes as long, so that the time does not tell who has an account.
pub async fn verify(secret: &str, hash: Option<String>) -> Result<bool> {
    static NOBODY: OnceLock<String> = OnceLock::new();
    let secret = secret.to_owned();
    slowly(move || {
        let stored = hash.as_ref().unwrap_or_else(|| NOBODY.get_or_init(|| hash_now("").unwrap_or_default()));
        let fits = |stored: PasswordHash| Argon2::default().verify_password(secret.as_bytes(), &stored).is_ok();
        PasswordHash::new(stored).is_ok_and(fits) && hash.is_some()
    })
    .await
}

fn hash_now(secret: &str) -> Result<String> {
    Ok(Argon2::default().hash_password(secret.as_bytes()).map_err(|error| anyhow!("{error}"))?.to_string())
}

async fn slowly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await?;
    Ok(tokio::task::spawn_blocking(move || (work(), turn).0).await?)
}
