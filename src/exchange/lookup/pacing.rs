//! Asking another catalogue no faster than it allows.

use std::{collections::BTreeMap, sync::Mutex, sync::PoisonError, time::Duration};

use anyhow::{Result, ensure};
use reqwest::{StatusCode, Url};
use tokio::time::Instant;

use crate::http_client;

/// Open Library allows one request a second, and no SRU source states a limit.
const GAP: Duration = Duration::from_millis(1050);
const TIMEOUT: Duration = Duration::from_secs(20);

/// When each server may next be asked.
static TURNS: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());

/// Nothing, if the server says that there is no such thing.
pub async fn get(url: Url) -> Result<Option<Vec<u8>>> {
    // Open Library keeps its covers at the Internet Archive.
    let client = http_client::client_following(&url, |host| host == "archive.org" || host.ends_with(".archive.org"))?;
    tokio::time::sleep_until(take_turn(&url)).await;
    let response = client.get(url).timeout(TIMEOUT).send().await?;
    if response.status() == StatusCode::NOT_FOUND {
        return Ok(None);
    }
    ensure!(response.status().is_success(), "it answered {}", response.status());
    http_client::body(response).await.map(Some)
}

fn take_turn(url: &Url) -> Instant {
    let mut turns = TURNS.lock().unwrap_or_else(PoisonError::into_inner);
    let next = turns.entry(url.origin().ascii_serialization()).or_insert_with(Instant::now);
    let turn = Instant::now().max(*next);
    *next = turn + GAP;
    turn
}
