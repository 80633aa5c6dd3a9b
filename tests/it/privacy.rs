//! Forgetting who borrowed what.

use serde_json::json;

use crate::support::*;

/// What ties the member to any book: their history, and the log's lines on loans and holds.
fn traces(town: &Town, card: &str) -> usize {
    let logged = each(&town.json(&format!("log --member {card}"))["events"], "text");
    town.json(&format!("member show {card}"))["history"].as_array().unwrap().len()
        + logged.iter().filter(|text| text.contains('"')).count()
}

#[test]
fn a_returned_loan_loses_its_borrower_after_30_days_unless_money_is_owed_or_they_opted_in() {
    let town = Town::small();
    town.all("member edit B --keep-history; fine charge C 1; hold place A Dracula; return D1; checkout A D1; checkout B E1; checkout C E2; return D1 E1 E2");
    assert_eq!(town.on("2026-11-10").daily()["loans_anonymised"], 0);
    assert_eq!(town.on("2026-11-11").daily()["loans_anonymised"], 1);
    assert_eq!(["A", "B", "C"].map(|card| traces(&town, card) > 0), [false, true, true]);
    let file = rusqlite::Connection::open(town.path("library.db")).unwrap();
    let left = "SELECT (SELECT count(*) FROM holds WHERE member_id = 1) + (SELECT count(*) FROM notices WHERE member_id = 1) \
                + (SELECT count(*) FROM actions WHERE instr(changes, 'member:1'))";
    assert_eq!(file.query_row(left, [], |row| row.get(0)), Ok(0));
    town.all("fine pay C").daily();
    assert_eq!(traces(&town, "C"), 0);
}

#[test]
fn erasing_a_member_leaves_no_trace_in_the_file_and_keeps_the_statistics() {
    let town = Town::small();
    town.all("member add --name `Zebulon Quixley` --card ZQ77 --email zq@example.org --phone 555-9876 --notes `allergic to cats`");
    town.all("member edit D --guardian ZQ77; member edit ZQ77 --card ZQ78; checkout ZQ78 D1; hold place ZQ78 Holes; return H1; fine charge ZQ78 2 --note `Quixley's dog`");
    assert_eq!(town.refused("member erase ZQ78"), "has_loans");
    town.all("return D1; fine pay ZQ78; member erase ZQ78");
    let file = String::from_utf8_lossy(&town.read("library.db")).to_lowercase();
    for trace in ["zebulon", "quixley", "zq77", "zq78", "zq@example", "555-9876", "allergic"] {
        assert!(!file.contains(trace), "{trace}");
    }
    assert_eq!(town.json("report loans-per-month")["rows"], json!([{"month": "2026-10", "loans": 1}]));
    assert_eq!(each(&town.json("report hold-shelf")["rows"], "barcode"), ["H1"]);
}

#[test]
fn erasing_needs_the_card_or_the_whole_name_and_no_money_owed_either_way() {
    let town = Town::small();
    town.all("checkout B D1; loan lost D1; fine pay B; return D1");
    assert_eq!(
        ["ada", "B"].map(|who| town.refused(&format!("member erase {who}"))),
        ["inexact_member", "is_owed_money"]
    );
    town.all("member erase `Brook, Ada`");
}

#[test]
fn no_line_of_the_log_is_left_to_match_a_fine_to_a_book() {
    let town = Town::small();
    town.on(&days_from_now(-100)).all("policy set --fine-per-day 0.10; checkout A D1; checkout B E1; loan lost E1");
    town.on(&days_from_now(-75)).all("return D1; undo; return D1; fine pay A; return E1; checkout C H1");
    assert_eq!(town.on_the_real_day().json("daily")["loans_anonymised"], 2);
    let log = town.text("log --limit 100");
    assert!(["Dracula", "Emma", "Charged", "Took back"].iter().all(|word| !log.contains(word)), "{log}");
    assert!(log.contains("Lent \"Holes\"") && log.contains("Recorded a payment of 0.40"), "{log}");
    assert_eq!(each(&town.json("fine list A")["entries"], "title"), ["null"; 4]);
}

#[test]
fn the_lines_that_format_1_left_behind_go_too() {
    let town = Town::small();
    town.on(&days_from_now(-40)).all("checkout A D1; return D1");
    town.sql().execute_batch("UPDATE loans SET member_id = NULL; UPDATE events SET member_id = NULL").unwrap();
    assert!(!town.on_the_real_day().all("daily").text("log").contains("Dracula"));
}

#[test]
fn an_erasure_beside_a_slow_reader_says_that_it_is_unfinished_and_is_finished_later() {
    let town = Town::small();
    let server = town.serve("");
    let reader = town.sql();
    reader.execute_batch("BEGIN; SELECT count(*) FROM members").unwrap();
    assert_eq!(town.json("member erase C")["finished"], false);
    assert_has(town.all("checkout A E1").text("member erase B"), "Not finished");
    reader.execute_batch("COMMIT").unwrap();
    // Read from here, the files would lose this process's locks when they were closed.
    let search = ["-aqE", "Carmen|Okafor", "library.db", "library.db-wal"];
    eventually(|| {
        !std::process::Command::new("grep").args(search).current_dir(town.path("")).status().unwrap().success()
    });
    assert_eq!(town.json("member erase D")["finished"], true);
    server.stop();
}

#[test]
fn a_kill_leaves_no_upload_behind() {
    let mut town = Town::small();
    std::fs::create_dir(town.path("temporary")).unwrap();
    town.variables.push(("TMPDIR", town.path("temporary").display().to_string()));
    let server = town.serve("");
    let staff = server.staff(&town);
    staff.upload("members.csv", "card,name\nZ,Zebulon Quixley\n");
    assert_has(staff.get("/staff/import/review").body, "1 member added");
    drop(server);
    assert_eq!(town.files("temporary"), [""; 0]);
}
