//! Backups, `restore` and `check`, and what a bad disk or a damaged file comes to.

use std::os::unix::{fs::MetadataExt, fs::PermissionsExt, process::CommandExt};
use std::process::Command;

use rusqlite::Connection;
use serde_json::json;

use crate::support::*;

fn tamper(town: &Town, file: &str, sql: &str) {
    Connection::open(town.path(file)).unwrap().execute_batch(sql).unwrap();
}

/// Overwrites the first page of a table.
fn damage(town: &Town, file: &str, table: &str) {
    let page: u32 = Connection::open(town.path(file))
        .and_then(|conn| conn.query_row("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table], |row| row.get(0)))
        .unwrap();
    let mut bytes = town.read(file);
    bytes[(page as usize - 1) * 4096..][..4096].fill(0x55);
    town.write(file, bytes);
}

#[test]
fn a_restore_brings_the_backup_back_and_keeps_what_it_replaces() {
    let town = Town::small();
    town.all("checkout A E1; backup monday.db");
    let (monday, backup) = (town.contents(), town.read("monday.db"));
    let tuesday = town.all("return E1; checkout B D1").contents();
    let kept = town.json("restore monday.db")["kept"].as_str().unwrap().to_owned();
    assert_eq!((town.contents(), town.read("monday.db")), (monday.clone(), backup));
    assert_eq!(town.all(&format!("restore {kept}")).contents(), tuesday);
    assert_eq!(each(&town.json(&format!("--db {kept} loan list"))["loans"], "barcode"), ["D1"]);
    for name in town.files("").iter().filter(|name| *name != "input") {
        assert!(name.ends_with(".db") && town.path(name).metadata().unwrap().mode() & 0o077 == 0, "{name}");
    }
    let elsewhere = Town::bare();
    assert_eq!(elsewhere.all(&format!("restore {}", town.path("monday.db").display())).contents(), monday);
}

#[test]
fn a_restore_is_refused_for_a_bad_backup_or_a_library_in_use() {
    let town = Town::small();
    town.all("backup good.db; backup torn.db; backup wrong.db; checkout A E1");
    damage(&town, "torn.db", "members");
    tamper(&town, "wrong.db", "UPDATE members SET card_key = 'E1' WHERE card = 'A'");
    town.write("short.db", &town.read("good.db")[..20_000]);
    let (before, files) = (town.contents(), town.files(""));
    let codes =
        ["torn.db", "short.db", "wrong.db", "input", "none.db"].map(|file| town.refused(&format!("restore {file}")));
    assert_eq!(codes, ["backup_damaged", "backup_damaged", "backup_damaged", "not_a_library", "no_such_file"]);
    let server = town.serve("");
    assert_eq!(town.refused("restore good.db"), "library_in_use");
    std::fs::rename(town.path("library.db"), town.path("moved.db")).unwrap();
    assert_eq!(town.refused("restore good.db"), "library_in_use");
    std::fs::rename(town.path("moved.db"), town.path("library.db")).unwrap();
    server.stop();
    assert_eq!((town.contents(), town.files("")), (before, files));
    assert_eq!(town.all("restore wrong.db --despite-problems").run("check").code, 1);
}

#[test]
fn a_backup_taken_while_the_server_lends_is_sound() {
    let town = Town::small();
    let server = town.serve("");
    let (api, done) = (server.with_token(&town), std::sync::atomic::AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(std::sync::atomic::Ordering::Relaxed) {
                api.call("POST /api/checkout", json!({"card": "A", "barcodes": ["E1", "E2"]}));
                api.call("POST /api/return", json!({"barcodes": ["E1", "E2"]}));
            }
        });
        let ran = [1, 2, 3].map(|serial| town.run(&format!("backup {serial}.db")).code);
        done.store(true, std::sync::atomic::Ordering::Relaxed);
        assert_eq!(ran, [0; 3]);
    });
    for serial in 1..=3 {
        assert_eq!(town.json(&format!("--db {serial}.db check"))["ok"], true);
        assert_ne!(town.json(&format!("--db {serial}.db availability Emma"))["available"], 1);
    }
}

#[test]
fn daily_keeps_the_latest_backups_and_leaves_other_files_alone() {
    let town = Town::small();
    std::fs::create_dir(town.path("safe")).unwrap();
    town.write("safe/library-2020-01-01.db", "mine");
    town.all("settings --backup-folder safe --backups-kept 2");
    for day in ["2026-10-12", "2026-10-13", "2026-10-13", "2026-10-14"] {
        town.on(day).daily();
    }
    assert_eq!(
        town.files("safe"),
        ["library-2020-01-01.db", "library-daily-2026-10-13.db", "library-daily-2026-10-14.db"]
    );
    std::fs::remove_dir_all(town.path("safe")).unwrap();
    let ran = town.on_the_real_day().run("daily --trust-clock");
    assert!(ran.code == 3 && ran.err.contains("The backup failed: There is no folder"), "{}", ran.err);
}

#[test]
fn check_finds_each_kind_of_fault_and_rebuilds_the_index() {
    let sample = Town::sample();
    assert_eq!(sample.json("check"), json!({"ok": true, "problems": [], "index_rebuilt": false}));
    for (sql, problem, is_mended) in [
        ("DELETE FROM postings WHERE word = 'hobbit'", "index of words", true),
        ("DELETE FROM spellings WHERE bucket = '<ho6'", "index of words", true),
        ("UPDATE titles SET title_key = 'x' WHERE title = 'Emma'", "keys of the titles", true),
        ("UPDATE isbns SET title_id = 1", "index of ISBNs", true),
        (
            "UPDATE loans SET copy_id = (SELECT max(copy_id) FROM holds) WHERE id = 1",
            "both on loan and on the hold shelf: 30113",
            false,
        ),
        ("UPDATE copies SET status = 'lost' WHERE barcode = '30113'", "A hold is ready without", false),
        ("PRAGMA foreign_keys = off; DELETE FROM members WHERE card = 'M001'", "one that is gone, in loans", false),
    ] {
        let town = Town::bare();
        town.write("library.db", sample.read("library.db"));
        tamper(&town, "library.db", sql);
        let ran = town.run("--json check");
        assert_eq!((ran.code, &ran.json()["ok"]), (1, &json!(false)), "{sql}");
        assert_has(&ran.json()["problems"], problem);
        assert_eq!(town.run("--json check --rebuild-index").json()["ok"], is_mended, "{sql}");
    }
}

#[test]
fn a_damaged_file_is_named_as_such_is_left_as_it_is_and_can_be_restored() {
    for table in ["copies", "settings", ""] {
        let town = Town::small();
        let before = town.all("backup good.db").contents();
        match table {
            "" => town.write("library.db", &town.read("library.db")[..30_000]),
            table => damage(&town, "library.db", table),
        }
        let damaged = town.read("library.db");
        for command in ["checkout A E1", "backup new.db"] {
            let ran = town.run(command);
            assert!(ran.code == 3 && ran.err.contains("file is damaged"), "{command}: {}", ran.err);
        }
        assert_has(&town.run("--json check --rebuild-index").json()["problems"], "The file is damaged");
        assert!(!town.path("new.db").exists());
        let kept = town.json("restore good.db")["kept"].as_str().unwrap().to_owned();
        assert!(town.contents() == before && std::fs::read(kept).unwrap()[100..] == damaged[100..], "{table}");
    }
}

/// A limit on the size of files fails a write as a full disk does, and needs no privileges.
#[test]
fn a_full_disk_gets_a_clear_message_and_loses_nothing() {
    let town = Town::small();
    town.write("big.csv", (0..5000).fold("title\n".to_owned(), |rows, row| rows + &format!("Book number {row}\n")));
    let (before, files) = (town.contents(), town.files(""));
    for command in ["import big.csv", "backup copy.db", "--db new.db init --sample"] {
        let script = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" {command}");
        let mut shell = Command::new("bash");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_bookdesk")])
            .current_dir(town.path(""))
            .env("BOOKDESK_DB", "library.db");
        let ran = shell.output().unwrap();
        assert_eq!(ran.status.code(), Some(3), "{command}");
        assert_has(String::from_utf8_lossy(&ran.stderr), "The disk is full");
    }
    assert_eq!((town.contents(), &town.json("check")["ok"], town.files("")), (before, &json!(true), files));
}

#[test]
fn a_read_only_folder_gets_a_clear_message_and_a_backup_there_can_be_restored() {
    const NOBODY: u32 = 65534;
    let (town, elsewhere) = (Town::small(), Town::bare());
    let (before, is_root) = (town.contents(), town.path("").metadata().unwrap().uid() == 0);
    let allow = |path, mode| std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap();
    // Permissions don't bind root, and another user may not reach the build folder.
    let binary = elsewhere.path("bookdesk");
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_bookdesk")).arg(&binary).status().unwrap().success());
    let run = |line: String| {
        let mut command = Command::new(&binary);
        if is_root {
            command.uid(NOBODY);
        }
        command.args(line.split(' ')).current_dir(town.path("")).output().unwrap()
    };
    [(elsewhere.path(""), 0o777), (town.path("library.db"), 0o444), (town.path(""), 0o555)]
        .into_iter()
        .for_each(|(path, mode)| allow(path, mode));
    let refused = ["--db library.db checkout A E1", "--db new.db init"].map(|line| run(line.to_owned()));
    let restored = run(format!("--db {} restore library.db", elsewhere.path("library.db").display()));
    allow(town.path(""), 0o755);
    for ran in refused {
        assert_has(String::from_utf8_lossy(&ran.stderr), "read-only");
    }
    assert!(restored.status.success() && elsewhere.contents() == before, "{restored:?}");
}

#[test]
fn a_closed_pipe_is_not_a_crash() {
    let town = Town::sample();
    for command in [
        "export",
        "export --format json",
        "export --format marcxml",
        "export --format xlsx",
        "report overdue --format csv",
        "search the",
        "completions zsh",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = town.command(command).stdout(writer).output().unwrap();
        assert!(ran.status.success() && ran.stderr.is_empty(), "{command}: {ran:?}");
    }
}

#[test]
fn a_new_library_is_backed_up_beside_itself_unless_that_is_switched_off() {
    let town = Town::bare();
    assert_has(town.on_the_real_day().text("init --timezone UTC"), "daily backups beside it");
    town.all("settings --backup-folder ``; daily");
    assert_eq!(town.files(""), ["library.db"]);
    assert_has(town.text("settings"), "no backups are made");
    town.all("undo; daily");
    assert_eq!(town.files(""), [format!("library-daily-{}.db", days_from_now(0)), "library.db".to_owned()]);
}

#[test]
fn a_hold_that_lapsed_before_daily_ran_leaves_the_library_sound() {
    for change in ["member erase A", "title remove Dracula", "title join Holes Dracula"] {
        let town = Town::small();
        town.all("hold place A Dracula --not-needed-after 2026-10-13").on("2026-10-20").all(change);
        assert_eq!(town.json("check")["ok"], true, "{change}");
    }
}
