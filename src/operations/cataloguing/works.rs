//! Which editions are one work: joining, splitting, and taking the holds along.

use schemars::JsonSchema;
use serde::Deserialize;

use super::titles::{WorkView, finish};
use crate::access::{Action, Actor};
use crate::catalogue::{Title, titles};
use crate::error::{Result, refuse};
use crate::lending::{Hold, HoldState};
use crate::library::Library;
use crate::operations::{audit::Event, circulation::holds::settle, transaction::Tx};

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct JoinWorks {
    /// The work whose editions become this one's
    pub other: String,
}

/// Makes every edition of `other` an edition of `book`, with one queue for both.
pub async fn join(library: &Library, actor: &Actor, book: &str, request: JoinWorks) -> Result<WorkView> {
    let mut tx = Tx::begin(library, actor, Action::JoinWorks).await?;
    let book = tx.book(book).await?;
    let other = tx.book(&request.other).await?.stock;
    let kept = book.stock.title();
    if other.work() == kept.work_id {
        refuse!(conflict, "same_work", "Those are already one work.");
    }
    for title in &other.titles {
        rewrite(&mut tx, title, &Title { work_id: kept.work_id, ..title.clone() }).await?;
    }
    tx.record(Event::of_work(format!("Joined {} to {}", other.title().label(), kept.label()), kept.work_id));
    finish(tx, kept).await
}

/// Makes one edition a work of its own.
pub async fn split(library: &Library, actor: &Actor, book: &str) -> Result<WorkView> {
    let mut tx = Tx::begin(library, actor, Action::SplitWork).await?;
    let book = tx.book(book).await?;
    if book.stock.titles.len() == 1 {
        refuse!(conflict, "only_edition", "{} has only one edition.", book.stock.title().label());
    }
    let before = book.edition()?;
    let title = Title { work_id: titles::new_work(&mut tx.conn).await?, ..before.clone() };
    rewrite(&mut tx, before, &title).await?;
    tx.record(Event::of_work(format!("Made {} a work of its own", title.label()), title.work_id));
    finish(tx, &title).await
}

/// Stores a changed title. If it changes work, the holds that rest on it go along.
pub(crate) async fn rewrite(tx: &mut Tx, before: &Title, after: &Title) -> Result<()> {
    let left = tx.stock(before.work_id).await?;
    tx.write_title(Some(before), Some(after)).await?;
    if after.work_id == before.work_id {
        return Ok(());
    }
    if left.titles.len() == 1 {
        tx.move_tallies(before.work_id, after.work_id).await?;
    }
    settle(tx, before.work_id).await?;
    settle(tx, after.work_id).await?;
    let joined = tx.stock(after.work_id).await?;
    let kept_edition = |hold: &Hold| hold.copy_id.and_then(|copy| left.copy(copy)).map(|copy| copy.title_id);
    let follows = |hold: &&Hold| left.titles.len() == 1 || kept_edition(hold).or(hold.title_id) == Some(after.id);
    for hold in left.holds.iter().filter(follows) {
        let mut moved = hold.moved_to(after.work_id);
        // A member who waited for both keeps whichever hold is further on.
        if let Some(twin) = hold.member_id.and_then(|member| joined.hold_of(member)).filter(|_| hold.is_active()) {
            let progress = |hold: &Hold| (hold.state != HoldState::Ready, hold.queue_order());
            if progress(twin) < progress(hold) {
                moved = moved.ended(HoldState::Cancelled, tx.today);
            } else {
                tx.save(&twin.ended(HoldState::Cancelled, tx.today)).await?;
            }
        }
        tx.save(&moved).await?;
    }
    Ok(())
}
