//! The scanner's mode.

use std::io::{BufRead, BufReader, Write};

use crate::support::*;

#[test]
fn a_card_then_books_lends_them_and_books_alone_are_returned() {
    let town = Town::small();
    town.all("checkout C H1; hold place B Holes; member edit A --notes `ask about the book club`");
    let screen = town.run_typing("desk", "A\nE1\nD1\n\nH1\nE1\n").out;
    for part in [
        "LENDING to Ada Brook (A)> Lent \"Emma\"",
        "!!! NOTE: ask about",
        "RETURNS> Returned \"Holes\"",
        "!!! HOLD: put it on the hold shelf for Ben",
    ] {
        assert_has(&screen, part);
    }
    assert_eq!(each(&town.json("loan list")["loans"], "barcode"), ["D1"]);
}

#[test]
fn a_refusal_offers_a_way_on_that_only_a_typed_word_takes() {
    let town = Town::small();
    town.all("checkout B D1 H1");
    let screen = town.run_typing("desk", "A\nD1\nE1\nH1\ny\nE1\ny\nX5\nadd Kim\nundo\ny\n").out;
    assert_has(&screen, "!!! NOT DONE: \"Dracula\" (D1) is already on loan");
    let loans = town.json("member show A")["loans"].clone();
    assert_eq!(
        (each(&loans, "barcode"), each(&loans, "due")),
        (vec!["H1".into(), "E1".into()], vec!["2026-11-02".into(), "2026-11-23".into()])
    );
    assert_eq!(town.json("copy show X5")["title"], "Kim");
}

#[test]
fn a_turn_ends_by_itself_when_the_desk_is_idle() {
    let town = Town::small();
    town.all("checkout B D1");
    let mut desk = town.command("desk --idle 1").spawn().unwrap();
    let (mut keys, mut screen) = (desk.stdin.take().unwrap(), BufReader::new(desk.stdout.take().unwrap()).lines());
    keys.write_all(b"A\n").unwrap();
    assert!(screen.any(|line| line.unwrap().contains("Ada Brook's turn is over")));
    keys.write_all(b"D1\nquit\n").unwrap();
    assert!(desk.wait().unwrap().success());
    assert_eq!(town.available("Dracula"), 1);
}

#[test]
fn the_desk_says_when_daily_is_overdue() {
    let town = Town::small();
    assert_has(town.run("desk").out, "`bookdesk daily` has never run");
    town.daily();
    assert!(!town.on("2026-10-13").run("desk").out.contains("daily"));
    assert_has(town.on("2026-10-15").run("desk").out, "it last ran on Monday 12 October 2026");
}

#[test]
fn an_unknown_card_ends_the_turn_and_an_unknown_label_does_not() {
    let town = Town::small();
    town.all("member edit A --card M001").run_typing("desk", "M001\n99999\nD1\nM999\nH1\n");
    assert_eq!(each(&town.json("loan list")["loans"], "barcode"), ["D1"]);
}
