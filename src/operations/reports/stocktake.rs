//! Comparing a file of scanned barcodes with what the records say is on the shelves.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::access::{Action, Actor};
use crate::catalogue::CopyStatus;
use crate::db::{Conn, select};
use crate::error::Result;
use crate::formats::Encoding;
use crate::library::Library;
use crate::operations::circulation::holds::stocks_with_holds;
use crate::values::{Barcode, CopyId, Day, text};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Stocktake {
    pub scanned: usize,
    /// Should be on the shelves that were scanned, and was not seen.
    pub missing: Vec<Finding>,
    /// Was seen, and belongs on another shelf or on the hold shelf.
    pub misplaced: Vec<Finding>,
    /// Was seen, and is recorded as on loan or out of stock.
    pub marked_out: Vec<Finding>,
    pub unknown: Vec<String>,
    /// Copies on those shelves that have no label to scan.
    pub unlabelled: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub barcode: Barcode,
    pub title: String,
    pub shelf: Option<String>,
    pub shelf_mark: Option<String>,
    pub detail: String,
}

#[derive(Deserialize, JsonSchema, clap::Args)]
pub struct TakeStock {
    /// The shelf that was scanned; by default, the whole library
    #[arg(long)]
    pub shelf: Option<String>,
    /// For text that is not Unicode, such as windows-1252
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
}

pub struct Scan {
    pub barcode: Barcode,
    pub shelf: Option<String>,
    /// False when it is only a second column, where scanners also put a count or a time.
    pub is_surely_a_shelf: bool,
}

/// A copy: its id, barcode, title, shelf, shelf mark, status, whether it is labelled and on loan, and its due date.
type Recorded = (CopyId, Barcode, String, Option<String>, Option<String>, CopyStatus, u8, u8, Option<Day>);

/// With no shelves named, the scan is of the whole library. Nothing is changed.
pub async fn stocktake(library: &Library, actor: &Actor, scans: Vec<Scan>, request: TakeStock) -> Result<Stocktake> {
    actor.require(Action::Stocktake)?;
    let conn = &mut *library.read().await?;
    let today = library.now().today;
    let mut seen = by_barcode(conn, scans, request.shelf).await?;
    let mut shelves: Vec<Option<String>> = seen.values().map(|(_, shelf)| shelf.as_deref().map(text::fold)).collect();
    shelves.sort();
    shelves.dedup();
    let stocks = stocks_with_holds(conn, today).await?;
    let kept: foldhash::HashSet<CopyId> =
        stocks.iter().flat_map(|stock| &stock.holds).filter_map(|hold| hold.copy_id).collect();
    let mut result = Stocktake { scanned: seen.len(), ..Stocktake::default() };
    let sql = "SELECT json_group_array(json_array('copy:' || copies.id, barcode, title, shelf, shelf_mark, status, labelled, loans.id IS NOT NULL, due_on)) \
        FROM (SELECT * FROM copies WHERE id > ? ORDER BY id LIMIT 5000) AS copies JOIN titles ON titles.id = title_id \
        LEFT JOIN loans INDEXED BY one_open_loan_per_copy ON copy_id = copies.id AND ended_on IS NULL";
    let mut after = CopyId(0);
    loop {
        let page: Vec<(String,)> = select!(conn, sql, after)?;
        let page: Vec<Recorded> = serde_json::from_str(&page[0].0)?;
        let Some(last) = page.iter().map(|copy| copy.0).max() else { break };
        after = last;
        for (id, barcode, title, shelf, shelf_mark, status, labelled, on_loan, due) in page {
            let is_on =
                |scanned: &str| shelf.as_deref().is_some_and(|own| shelf_names(own).any(|name| name == scanned));
            let expected = status == CopyStatus::InStock && on_loan == 0 && !kept.contains(&id);
            let (list, detail) = match seen.remove(&barcode.key()) {
                Some(_) if on_loan != 0 => {
                    (&mut result.marked_out, due.map_or("on loan".to_owned(), |due| format!("on loan, due {due}")))
                }
                Some(_) if status != CopyStatus::InStock => (&mut result.marked_out, status.in_words()),
                Some(_) if kept.contains(&id) => (&mut result.misplaced, "belongs on the hold shelf".to_owned()),
                Some((_, Some(found))) if shelf.is_some() && !is_on(&text::fold(&found)) => {
                    (&mut result.misplaced, format!("found in {found}"))
                }
                None if expected && shelves.iter().any(|scanned| scanned.as_deref().is_none_or(is_on)) => {
                    if labelled == 0 {
                        result.unlabelled += 1;
                        continue;
                    }
                    (&mut result.missing, "not scanned".to_owned())
                }
                _ => continue,
            };
            list.push(Finding { barcode, title, shelf, shelf_mark, detail });
        }
    }
    result.missing.sort_by(|a, b| (&a.shelf, &a.shelf_mark).cmp(&(&b.shelf, &b.shelf_mark)));
    result.unknown = seen.into_values().map(|(scanned, _)| scanned).collect();
    result.unknown.sort();
    Ok(result)
}

/// "Main, Fiction" goes by each of its parts as well.
fn shelf_names(shelf: &str) -> impl Iterator<Item = String> {
    shelf.split(", ").chain([shelf]).map(text::fold)
}

/// By barcode key: the scan, and the shelf that it was on.
async fn by_barcode(
    conn: &mut Conn,
    scans: Vec<Scan>,
    shelf: Option<String>,
) -> Result<HashMap<String, (String, Option<String>)>> {
    let recorded: Vec<(String,)> = select!(conn, "SELECT DISTINCT shelf FROM copies WHERE shelf IS NOT NULL")?;
    let known: foldhash::HashSet<String> = recorded.iter().flat_map(|(shelf,)| shelf_names(shelf)).collect();
    let mut seen = HashMap::default();
    for Scan { barcode, shelf: own, is_surely_a_shelf } in scans {
        let is_shelf = |own: &String| {
            is_surely_a_shelf || own.starts_with(char::is_alphabetic) || known.contains(&text::fold(own))
        };
        seen.insert(barcode.key(), (barcode.to_string(), shelf.clone().or(own.filter(is_shelf))));
    }
    Ok(seen)
}
