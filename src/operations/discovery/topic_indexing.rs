//! Bringing the topic indexes up to date, in transactions so short that no loan notices them.

use std::{sync::Arc, time::Duration, time::Instant};

use tokio::sync::Mutex;

use crate::catalogue::topics::encoder::Encoded;
use crate::catalogue::topics::ranking::{Loaded, Meanings};
use crate::catalogue::topics::{Content, backlog::Index, vectors, words};
use crate::error::Result;
use crate::library::Library;
use crate::thread_priority;
use crate::values::TitleId;

const WORDS_AT_ONCE: i64 = 500;
const MEANINGS_AT_ONCE: i64 = 32;
/// A search waits this long for the indexes, and then makes do with what they have.
const PATIENCE: Duration = Duration::from_secs(4);

/// Within one process, one task at a time works on each index.
#[derive(Default)]
struct Turns {
    words: Arc<Mutex<()>>,
    meaning: Arc<Mutex<()>>,
}

/// Returns when the index of words has every title.
pub async fn index_words(library: &Library) -> Result<()> {
    if Index::Words.state(&mut *library.read().await?, 1).await?.waiting == 0 {
        return Ok(());
    }
    let turn = library.in_memory::<Turns>().words.clone().lock_owned().await;
    let own = library.clone();
    let work = async move {
        let _turn = turn;
        while let Some(took) = index_some_words(&own).await? {
            // Another program that waits to write only looks now and then.
            tokio::time::sleep(took / 4).await;
        }
        Ok(())
    };
    library.at_full_priority(work).await
}

/// Gives some more titles their vectors, and says how many. None means that none was waiting.
pub async fn encode_some(library: &Library) -> Result<usize> {
    let turn = library.in_memory::<Turns>().meaning.clone().lock_owned().await;
    let mut conn = library.read().await?;
    let ids = Index::Meaning.next(&mut conn, MEANINGS_AT_ONCE).await?;
    let count = ids.len();
    if count == 0 {
        return Ok(0);
    }
    let contents = Content::of_titles(&mut conn, &ids).await?;
    drop(conn);
    let encoded = encode(library.in_memory::<Meanings>().load(library.path()).await?, &contents).await?;
    let own = library.clone();
    let write = async move {
        let (_turn, (mut conn, _writer)) = (turn, own.write().await?);
        // Meanwhile a title may have been edited, or another program may have done these.
        if Index::Meaning.next(&mut conn, count as i64).await? == ids
            && Content::of_titles(&mut conn, &ids).await? == contents
        {
            let revision = Index::Meaning.advance(&mut conn, &ids).await?;
            vectors::write(&mut conn, revision, &ids, &encoded).await?;
        }
        Ok(conn.commit().await?)
    };
    library.at_full_priority(write).await.map(|()| count)
}

/// So that a search finds what was catalogued a moment ago. Whatever goes wrong here, the search can go on.
pub(super) async fn catch_up(library: &Library) {
    let catching_up = async {
        index_words(library).await?;
        let waiting = Index::Meaning.state(&mut *library.read().await?, MEANINGS_AT_ONCE + 1).await?.waiting;
        if (1..=MEANINGS_AT_ONCE).contains(&waiting) { encode_some(library).await } else { Ok(0) }
    };
    tokio::time::timeout(PATIENCE, catching_up).await.ok();
}

/// Gives how long it held the write lock, or nothing if no title was waiting.
async fn index_some_words(library: &Library) -> Result<Option<Duration>> {
    let (mut conn, _writer) = library.write().await?;
    let began = Instant::now();
    let ids = Index::Words.next(&mut conn, WORDS_AT_ONCE).await?;
    if ids.is_empty() {
        return Ok(None);
    }
    let contents = Content::of_titles(&mut conn, &ids).await?;
    words::write(&mut conn, &ids, &contents).await?;
    Index::Words.advance(&mut conn, &ids).await?;
    conn.commit().await?;
    Ok(Some(began.elapsed()))
}

/// On lowered threads, a title to each, which is faster than sharing each title out.
async fn encode(loaded: Arc<Loaded>, contents: &[Content]) -> Result<Vec<(TitleId, Encoded)>> {
    let waiting: Vec<(TitleId, String)> = contents.iter().map(|content| (content.id, content.as_prose())).collect();
    let waiting = Arc::new(std::sync::Mutex::new(waiting));
    let worker = |_| {
        let (loaded, waiting) = (loaded.clone(), waiting.clone());
        thread_priority::in_background(move || {
            let titles = std::iter::from_fn(|| waiting.lock().ok()?.pop());
            titles.map(|(id, prose)| Ok((id, loaded.encoder.encode(&prose)?))).collect::<Result<Vec<_>>>()
        })
    };
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(4);
    let mut encoded = Vec::new();
    for share in futures_util::future::try_join_all((0..workers).map(worker)).await? {
        encoded.extend(share?);
    }
    encoded.sort_by_key(|(id, _)| *id);
    Ok(encoded)
}
