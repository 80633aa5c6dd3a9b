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

#[test]
fn a_works_loans_still_count_after_editions_are_removed_joined_and_split() {
    let town = Town::small();
    town.all(
        "title add --title Emma --author `Jane Austen` --year 2003 --publisher Tor; copy add title:4 --barcode E3",
    );
    town.all("checkout A E1 E2 E3 D1; return E1 E2 E3 D1; title remove title:1");
    let counts =
        || ["", "--year 2026"].map(|year| each(&town.json(&format!("report most-borrowed {year}"))["rows"], "loans"));
    town.all("title join Dracula Emma");
    assert_eq!(counts(), [["4"]; 2]);
    town.all("undo");
    assert_eq!(counts(), [["3", "1"]; 2]);
    town.all("title join Emma Dracula; title split title:2");
    assert_eq!(counts(), [["3", "1"]; 2]);
}

#[test]
fn a_stocktake_reads_its_file_as_an_import_would() {
    let town = Town::with_titles("barcode,title,shelf\nA1,Emma,823\nA2,Kim,823\nB1,Holes,Bébés\nB2,Heidi,Bébés\n");
    let missing = |scans: &[u8], flags: &str| {
        town.write("scans", scans);
        let found = town.json(&format!("stocktake scans {flags}"));
        assert_fields(&found, json!({"scanned": 1, "misplaced": [], "unknown": []}));
        each(&found["missing"], "barcode")
    };
    for scans in ["barcode,shelf\nA1,823\n", "Shelf;Barcode\n823.0;A1\n", "A1,823\n", "code,shelf\nA1,823\n"] {
        assert_eq!(missing(scans.as_bytes(), ""), ["A2"], "{scans}");
    }
    assert_eq!(missing("A1\nA1\nA1,823\n".as_bytes(), ""), ["A2"]);
    assert_eq!(missing(b"A1,1\n", ""), ["A2", "B1", "B2"]);
    assert_eq!(missing(b"barcode,shelf\nB1,B\xe9b\xe9s\n", "--encoding windows-1252"), ["B2"]);
    assert_eq!(town.refused("stocktake scans"), "wrong_encoding");
}
