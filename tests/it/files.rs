//! The library's file: making it, refusing others, and copying it.

use serde_json::json;

use crate::support::*;

#[test]
fn the_demo_answers_the_first_question_with_no_set_up() {
    let town = Town::bare();
    let ask = "--demo ask `Can I borrow Pride and Prejudice today? If not, when?`";
    let ran = town.on_the_real_day().run(ask);
    assert_has(&ran.out, "all three copies of \"Pride and Prejudice\" by Jane Austen are out");
    assert_has(&ran.out, "The first is due back on Monday 19 October 2026.");
    assert_has(&ran.err, "throwaway sample library");
    assert!(!town.path("library.db").exists());
    let later = town.on("2027-01-02").json(ask);
    assert_has(&later["answer"], "They are all overdue");
    assert!(!later["answer"].to_string().contains("2026"));
    assert_fields(&later["about"][0], json!({"overdue": 3, "next_due_back": null, "expected": null}));
}

#[test]
fn only_init_creates_a_library() {
    let town = Town::bare();
    assert_eq!(town.refused("search emma"), "no_library");
    assert!(!town.path("library.db").exists());
    town.json("init");
    let before = town.read("library.db");
    assert_eq!(town.refused("init --sample"), "file_exists");
    assert_eq!(town.read("library.db"), before);
    assert_eq!(town.refused("--db other.db init --timezone Mars/Olympus"), "unknown_timezone");
}

#[test]
fn a_file_that_is_not_ours_is_refused_untouched() {
    let town = Town::bare();
    rusqlite::Connection::open(town.path("other.db"))
        .unwrap()
        .execute_batch("PRAGMA journal_mode = wal; CREATE TABLE t (x)")
        .unwrap();
    town.write("notes.txt", "not a database ".repeat(20));
    town.write("empty", "");
    for name in ["other.db", "notes.txt", "empty"] {
        let before = town.read(name);
        assert_eq!(town.refused(&format!("--db {name} search emma")), "not_a_library");
        assert_eq!(town.read(name), before);
    }
    assert_eq!(std::fs::read_dir(town.path("")).unwrap().count(), 3);
}

#[test]
fn a_newer_versions_library_is_refused_untouched() {
    let town = Town::small();
    rusqlite::Connection::open(town.path("library.db")).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = town.read("library.db");
    assert_eq!(town.refused("checkout A E1"), "newer_library");
    assert_eq!(town.read("library.db"), before);
}

#[test]
fn a_backup_is_a_whole_library_and_replaces_nothing() {
    let town = Town::small();
    town.all("checkout A D1; backup copy.db; return D1");
    assert_eq!(town.json("--db copy.db availability Dracula")["available"], 0);
    assert_eq!(town.refused("backup copy.db"), "file_exists");
    assert_eq!(town.refused("backup nowhere/copy.db"), "no_such_folder");
    #[cfg(unix)]
    for name in ["library.db", "copy.db"] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&town.path(name).metadata().unwrap()) & 0o077, 0);
    }
}

#[test]
fn what_is_unknown_gets_one_sentence_and_changes_nothing() {
    let town = Town::small();
    town.json("checkout B D1");
    let before = town.contents();
    for (command, sentence) in [
        ("checkout A E1 X99", "No copy has the barcode X99."),
        ("checkout Z9 E1", "No member has the card or name \"Z9\"."),
        ("availability 978-0007119318", "No book has the ISBN or barcode 978-0007119318."),
        ("checkout A D1", "\"Dracula\" (D1) is already on loan, due 2 November 2026. (--override copy_on_loan)"),
        ("return D1 E1", "\"Emma\" (E1) is not on loan."),
        ("import nothing.csv", "There is no file nothing.csv."),
    ] {
        let ran = town.run(command);
        assert_eq!((ran.code, ran.out.as_str(), ran.err.lines().last()), (1, "", Some(sentence)));
    }
    assert_eq!(town.contents(), before);
    assert_eq!(town.run("checkout A").code, 2);
}

#[test]
fn a_trial_write_says_so_and_is_logged_at_the_real_time() {
    let town = Town::small();
    assert_has(town.on("2001-02-03").run("checkout A D1").err, "Acting as if today were Saturday 3 February 2001");
    let event = &town.json("log --limit 1")["events"][0];
    assert_fields(event, json!({"day": "2001-02-03", "by": "tess", "card": "A", "action": "checkout"}));
    assert!(event["at"].as_str().unwrap() > "2026");
    assert_eq!(town.refused("daily"), "trial_day");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let town = Town::with_titles("title\n\"Red\x1b[31m Alert\u{202e}\"\n");
    assert!(!town.text("search red").contains(['\x1b', '\u{202e}']));
    assert!(!town.run("availability `\x1b[2Jnothing`").err.contains('\x1b'));
}
