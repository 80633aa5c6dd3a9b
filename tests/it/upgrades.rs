//! Libraries that a released version stored. `fixtures/write_library.py` wrote them, and none is ever written again.

use rusqlite::{Connection, types::Value};
use serde_json::json;

use crate::support::*;

const SMALL: &str = include_str!("fixtures/library-0.1.sql");
const EVERY_TABLE: &str = include_str!("fixtures/library-0.1-every-table.sql");
/// Made from the titles, so an upgrade may make them afresh; `check` holds them against the titles.
const DERIVED: &str = "'postings', 'spellings'";

fn stored_by_0_1(dump: &str) -> Town {
    let town = Town::bare();
    town.sql().execute_batch(dump).unwrap();
    town.on("2026-11-10");
    town
}

fn rows(file: &Connection, query: &str) -> Vec<Vec<Value>> {
    let mut statement = file.prepare(query).unwrap();
    let width = statement.column_count();
    statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect()).unwrap().map(Result::unwrap).collect()
}

#[test]
fn every_row_of_format_1_comes_through_every_migration() {
    for dump in [SMALL, EVERY_TABLE] {
        let town = stored_by_0_1(dump);
        let each_table = format!(
            "SELECT 'SELECT ' || (SELECT group_concat(name) FROM pragma_table_info(tables.name)) || ' FROM ' || name \
             FROM sqlite_schema AS tables WHERE type = 'table' AND name NOT IN ({DERIVED})"
        );
        let queries = rows(&town.sql(), &each_table).concat();
        let read = |file: Connection| -> Vec<(String, Vec<Vec<Value>>)> {
            let texts =
                queries.iter().filter_map(|query| if let Value::Text(text) = query { Some(text) } else { None });
            texts.map(|query| (query.clone(), rows(&file, query))).collect()
        };
        let before = read(town.sql());
        assert_eq!(town.json("check")["problems"], json!([]));
        assert_eq!(read(Connection::open(town.path("library.before-upgrade-from-1.db")).unwrap()), before);
        for ((query, before), (_, after)) in before.iter().zip(read(town.sql())) {
            assert!(before.iter().all(|row| after.contains(row)), "{query}: {before:?} became {after:?}");
            assert!(dump == SMALL || !before.is_empty(), "{query}");
        }
    }
}

#[test]
fn an_upgraded_library_has_the_schema_of_a_new_one() {
    let schema = |town: &Town| rows(&town.sql(), "SELECT type, name, sql FROM sqlite_schema ORDER BY name");
    assert_eq!(schema(stored_by_0_1(EVERY_TABLE).all("check --rebuild-index")), schema(&Town::small()));
}

#[test]
fn a_library_stored_by_version_0_1_opens_whole() {
    let town = stored_by_0_1(SMALL);
    let ada = town.json("member show A");
    assert_fields(&ada, json!({"name": "Ada Brook", "email": "ada@example.org", "balance": 60}));
    assert_fields(&ada["loans"][0], json!({"barcode": "E1", "due": "2026-11-24"}));
    assert_fields(
        &town.json("member show B")["holds"][0],
        json!({"title": "Dracula", "state": "ready", "barcode": "D1"}),
    );
    assert_eq!(each(&town.json("search miserabels")["results"], "title"), ["Les Misérables"]);
    assert_eq!(town.json("calendar")["closures"][0]["reason"], "Christmas");
    assert_eq!(town.serve("").visitor().post("/sign-in", &[("card", "A"), ("pin", "4321")]).status, 303);
    assert_has(town.text("--as desk undo"), "Undid return");
}

#[test]
fn what_was_done_before_an_upgrade_can_be_undone_after_it() {
    let town = stored_by_0_1(EVERY_TABLE);
    assert_eq!(town.import("title,author\nLes Misérables,Victor Hugo\n", "--dry-run")["titles_added"], 0);
    assert_eq!(
        each(&town.json("import list")["imports"], "file"),
        ["more.csv", "members.csv", "kim.xml", "titles.csv"]
    );
    let undone = town.on(START).json("--as desk import undo");
    assert_fields(&undone, json!({"file": "more.csv", "titles_removed": 1, "corrections_reversed": 1}));
    town.on("2026-11-10").all(&["--as ann undo"; 9].join(";"));
    assert_eq!(town.refused("--as ann undo"), "nothing_to_undo");
    assert_eq!(each(&town.titles(), "title"), ["Emma", "Dracula", "Les Misérables", "Kim", "Heidi"]);
    assert_eq!(each(&town.json("member show A")["loans"], "barcode"), ["D1", "E1"]);
    assert_eq!(town.json("member show C")["history"][0]["title"], "Kim");
    assert_has(town.text("export --format marcxml"), "An orphan of Lahore");
    assert_eq!([town.balance("A"), town.json("settings")["pickup_days"].as_i64().unwrap()], [0, 7]);
    assert_eq!(town.json("calendar")["hours"][5]["hours"], "09:00-17:00");
    assert_eq!(town.json("check")["problems"], json!([]));
}

#[test]
fn a_snapshot_that_lacks_a_newer_column_is_still_undone() {
    let town = Town::small();
    town.all("member edit A --phone 555-0199; title edit Holes --title Pits; title remove Dracula");
    let without = "UPDATE actions SET changes = replace(replace(changes, '\"keeps_history\":false,', ''), '\"labelled\":true,', '');
        UPDATE former_titles SET title = json_remove(title, '$.medium');
        UPDATE imports SET added = json_remove(added, '$.holds');
        UPDATE members SET keeps_history = true";
    town.sql().execute_batch(without).unwrap();
    assert_eq!(town.import("title,author\nHoles,Louis Sachar\n", "--dry-run")["titles_added"], 0);
    town.all("undo; undo; undo");
    assert_fields(&town.json("member show A"), json!({"phone": "555-0101", "keeps_history": true}));
    assert_eq!(town.json("import undo 2")["members_removed"], 4);
}

#[test]
fn a_first_import_keeps_an_index_as_a_migration_left_it() {
    let town = Town::empty();
    let changed = "CREATE INDEX titles_by_key ON titles (title_key, medium)";
    town.sql().execute_batch(&format!("DROP INDEX titles_by_key; {changed}")).unwrap();
    town.import("title\nEmma\n", "");
    assert_eq!(
        rows(&town.sql(), "SELECT sql FROM sqlite_schema WHERE name = 'titles_by_key'"),
        [[changed.to_owned().into()]]
    );
}

#[test]
fn restoring_an_older_backup_leaves_it_as_it_was_and_no_stray_copy() {
    let (old, town) = (stored_by_0_1(SMALL), Town::bare());
    let before = old.read("library.db");
    assert_eq!(town.all(&format!("restore {}", old.path("library.db").display())).balance("A"), 60);
    assert_eq!((town.files(""), old.read("library.db")), (vec!["library.db".to_owned()], before));
}

#[test]
fn an_upgraded_library_gets_daily_backups() {
    let town = stored_by_0_1(SMALL);
    let backup = town.on_the_real_day().json("daily --trust-clock")["backup"].take();
    assert_eq!(town.json(&format!("--db {} member show A", backup.as_str().unwrap()))["name"], "Ada Brook");
}

#[test]
fn the_staff_and_tokens_of_an_older_library_become_managers() {
    let town = stored_by_0_1(EVERY_TABLE);
    assert_eq!(["staff list", "token list"].map(|line| each(&town.json(line)["names"], "role")), [["manager"]; 2]);
    assert_eq!(town.refused("staff remove desk"), "last_manager");
}
