//! Whether the library is sound: its file, what lending must keep true, and the search index.

use std::path::Path;

use serde::Serialize;

use crate::access::{Action, Actor};
use crate::catalogue::index_check;
use crate::clock::Clock;
use crate::db::{self, Conn};
use crate::error::Result;
use crate::library::Library;
use crate::operations::{audit::Event, transaction::Tx};

const MOST_OF_A_KIND: usize = 10;

/// What must never be so, and the query that names each case of it. Unique indexes rule out the rest.
const INVARIANTS: [(&str, &str); 9] = [
    ("A row refers to one that is gone, in", "SELECT DISTINCT \"table\" FROM pragma_foreign_key_check"),
    (
        "A copy is both on loan and on the hold shelf:",
        "SELECT barcode FROM holds JOIN copies ON copies.id = holds.copy_id \
         JOIN loans ON loans.copy_id = holds.copy_id AND loans.ended_on IS NULL",
    ),
    (
        "A copy is on loan and also lost, missing or claimed returned:",
        "SELECT barcode FROM loans INDEXED BY one_open_loan_per_copy JOIN copies ON copies.id = copy_id \
         WHERE ended_on IS NULL AND status IN ('lost', 'missing', 'claimed_returned')",
    ),
    (
        "A hold is ready without a copy in stock or a deadline:",
        "SELECT 'work:' || work_id FROM holds LEFT JOIN copies ON copies.id = copy_id \
         WHERE state = 'ready' AND (status IS NOT 'in_stock' OR pickup_by IS NULL)",
    ),
    (
        "A copy is kept for a hold that still waits, or that is on another work:",
        "SELECT barcode FROM holds JOIN copies ON copies.id = copy_id JOIN titles ON titles.id = copies.title_id \
         WHERE state = 'waiting' OR titles.work_id != holds.work_id",
    ),
    (
        "An active hold has no member, or no title to wait for:",
        "SELECT 'work:' || work_id FROM holds WHERE ended_on IS NULL \
         AND (member_id IS NULL OR NOT EXISTS (SELECT 1 FROM titles WHERE titles.work_id = holds.work_id))",
    ),
    (
        "More was taken back of a loan's charge than was charged:",
        "SELECT DISTINCT 'loan:' || loan_id FROM ledger WHERE loan_id IS NOT NULL GROUP BY loan_id, kind HAVING sum(amount) < 0",
    ),
    ("A card has the same number as a copy:", "SELECT card FROM members JOIN copies ON barcode_key = card_key"),
    ("A count of loans is below nothing, on", "SELECT day FROM day_tallies WHERE loans < 0"),
];

#[derive(Debug, Serialize)]
pub struct Checked {
    pub ok: bool,
    pub problems: Vec<String>,
    pub index_rebuilt: bool,
}

/// It takes a path, since a file may be too damaged to open. A damaged file is never written to.
pub async fn check(path: &Path, actor: &Actor, rebuild_index: bool) -> Result<Checked> {
    actor.require(Action::Check)?;
    let mut index_rebuilt = false;
    let checking = async {
        let library = Library::open(path, Clock::Real).await?;
        let problems = async {
            let mut problems = of_file(&mut *library.read().await?).await?;
            if !problems.is_empty() {
                return Ok(problems);
            }
            if rebuild_index {
                rebuild(&library, actor).await?;
                index_rebuilt = true;
            }
            problems = of_records(&library).await?;
            let stale = index_check::faults(&mut *library.read().await?).await?;
            problems.extend(stale.iter().map(|fault| format!("{fault}; `bookdesk check --rebuild-index` mends that.")));
            Ok(problems)
        };
        let problems = problems.await;
        library.close().await;
        problems
    };
    let problems = checking.await.or_else(|error| db::damage(&error).map(|why| vec![damaged(&why)]).ok_or(error))?;
    Ok(Checked { ok: problems.is_empty(), problems, index_rebuilt })
}

pub(crate) async fn of_records(library: &Library) -> Result<Vec<String>> {
    let mut conn = library.read().await?;
    let mut problems = Vec::new();
    for (wrong, sql) in INVARIANTS {
        let cases: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut *conn).await?;
        problems.extend(cases.iter().take(MOST_OF_A_KIND).map(|case| format!("{wrong} {case}.")));
    }
    Ok(problems)
}

async fn of_file(conn: &mut Conn) -> Result<Vec<String>> {
    let verdicts: Vec<String> = sqlx::query_scalar("PRAGMA integrity_check(3)").fetch_all(conn).await?;
    Ok(verdicts.iter().filter(|verdict| *verdict != "ok").map(|why| damaged(why)).collect())
}

fn damaged(why: &str) -> String {
    format!(
        "The file is damaged ({}); `bookdesk restore FILE` goes back to a backup.",
        crate::values::text::excerpt(why, 200)
    )
}

async fn rebuild(library: &Library, actor: &Actor) -> Result<()> {
    let mut tx = Tx::begin(library, actor, Action::Check).await?;
    tx.widen_cache().await?;
    index_check::rebuild(&mut tx.conn).await?;
    tx.record(Event::plain("Rebuilt the search index"));
    tx.commit().await
}
