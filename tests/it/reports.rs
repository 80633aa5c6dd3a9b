//! Reports and the stocktake.

use serde_json::json;

use crate::support::*;

#[test]
fn the_reports_count_what_happened() {
    let town = Town::small();
    town.all("checkout A E1 D1; return E1")
        .on("2027-01-05")
        .all("checkout B E1; checkout C E2; hold place B Dracula; hold place C Dracula");
    let rows = |report: &str| town.json(&format!("report {report}"))["rows"].take();
    assert_fields(
        &rows("overdue")[0],
        json!({"barcode": "D1", "days_late": 64, "name": "Ada Brook", "phone": "555-0101"}),
    );
    assert_eq!(
        (each(&rows("most-borrowed"), "loans"), each(&rows("most-borrowed --year 2027"), "title")),
        (vec!["3".into(), "1".into()], vec!["Emma".into()])
    );
    assert_fields(&rows("holds-per-copy")[0], json!({"title": "Dracula", "holds": 2, "copies": 1}));
    assert_eq!(each(&rows("never-borrowed"), "title"), ["Holes"]);
    assert_eq!(rows("loans-per-month"), json!([{"month": "2026-10", "loans": 2}, {"month": "2027-01", "loans": 2}]));
}

#[test]
fn a_report_is_a_table_or_csv_in_which_text_stays_text() {
    let town = Town::with_titles("title,author\n=1+1,@home\n");
    assert_eq!(
        town.text("report never-borrowed --format csv"),
        "title,author,year,copies,shelf,id\n'=1+1,'@home,,1,,work:1\n"
    );
    assert_has(town.text("report never-borrowed"), "=1+1   @home");
}

#[test]
fn a_stocktake_lists_the_missing_the_misplaced_and_the_marked_out() {
    let town = Town::small();
    town.all("checkout A D1");
    town.write("scans", "\u{feff}Barcode\r\ne1\r\nE1\r\n\r\nD1\r\nH1\r\nX9\r\n");
    let found = town.json("stocktake scans --shelf fiction");
    assert_eq!(
        ["missing", "misplaced", "marked_out"].map(|list| each(&found[list], "barcode")),
        [["E2"], ["H1"], ["D1"]]
    );
    assert_eq!(found["unknown"], json!(["X9"]));
    town.write("scans", "Stocktake 2026\nShelf,Barcode\nFiction,E1\n");
    assert_fields(&town.json("stocktake scans"), json!({"scanned": 1, "unknown": [], "misplaced": []}));
    town.write("scans", "H1\n");
    assert_eq!(town.json("stocktake scans --shelf Children")["missing"], json!([]));
    assert_eq!(each(&town.json("stocktake scans")["missing"], "barcode"), ["E1", "E2"]);
}
