//! Fines, lost copies and the ledger.

use serde_json::json;

use crate::support::*;

/// Ada has Dracula, which costs 6.50, until Monday 2 November. A late day costs 0.50, and Sundays are closed.
fn fining(terms: &str) -> Town {
    let town = Town::small();
    town.all(&format!("calendar hours mon-sat=9-17; policy set --fine-per-day 0.50 {terms}; checkout A D1"));
    town
}

#[test]
fn fines_are_off_by_default() {
    let town = Town::small();
    town.all("checkout A D1").on("2027-03-01").all("return D1");
    assert_eq!(town.balance("A"), 0);
}

#[test]
fn a_fine_is_the_rate_for_each_open_day_past_the_grace_up_to_the_cap_and_the_price() {
    for (terms, day, fine) in [
        ("--grace-days 2", "2026-11-04", 0),
        ("--grace-days 2", "2026-11-05", 150),
        ("", "2026-11-09", 300),
        ("--fine-cap 2", "2026-11-09", 200),
        ("--fine-cap 20", "2027-02-01", 650),
    ] {
        let town = fining(terms);
        assert_eq!(town.on(day).json("member show A")["accruing"], fine);
        assert_eq!(
            (town.json("return D1")["returns"][0]["fine"].as_i64(), town.balance("A")),
            (Some(fine), fine),
            "{terms} {day}"
        );
    }
}

#[test]
fn the_book_drop_fine_counts_from_the_effective_day_also_across_a_renewal() {
    let town = fining("");
    town.on("2026-11-06").all("renew D1");
    assert_eq!(town.balance("A"), 200);
    town.on("2026-11-07").all("return D1 --on 2026-11-03");
    assert_eq!(town.balance("A"), 50);
}

#[test]
fn paying_and_waiving_are_ledger_entries_and_never_go_past_the_balance() {
    let town = fining("");
    town.on("2026-11-09").all("return D1; fine pay A 1.25");
    assert_eq!(town.refused("fine pay A 2"), "more_than_owed");
    let statement = town.json("fine waive A");
    assert_eq!(
        (each(&statement["entries"], "amount"), &statement["balance"]),
        (vec!["300".into(), "-125".into(), "-175".into()], &json!(0))
    );
    assert_eq!(town.refused("fine pay A"), "nothing_owed");
}

#[test]
fn a_lost_copy_is_charged_once_and_reversed_once_when_found() {
    let town = fining("");
    assert_eq!(town.json("loan lost D1")["charged"], 650);
    assert_eq!(town.refused("loan lost D1"), "not_on_loan");
    town.all("fine pay A; return D1");
    assert_eq!(town.refused("copy found D1"), "already_in_stock");
    town.all("copy missing D1; copy found D1");
    assert_eq!((town.balance("A"), town.json("fine refund A")["balance"].as_i64()), (-650, Some(0)));
}

#[test]
fn finding_a_copy_whose_charge_was_waived_gives_no_credit() {
    let town = fining("");
    town.all("loan lost D1; fine waive A; return D1");
    assert_eq!(town.balance("A"), 0);
}

#[test]
fn lost_missing_and_claimed_returned_are_distinct() {
    let town = fining("");
    town.all("checkout B E1; loan claim D1; loan lost E1; copy missing H1");
    let statuses = ["D1", "E1", "H1"].map(|copy| town.json(&format!("copy show {copy}"))["status"].clone());
    assert_eq!(statuses, ["claimed_returned", "lost", "missing"]);
    assert_fields(&town.json("availability Dracula"), json!({"copies": 0, "available": 0, "next_due_back": null}));
    assert_eq!((town.balance("A"), each(&town.json("member show A")["unresolved"], "barcode")), (0, vec!["D1".into()]));
    town.all("loan lost D1");
    assert_eq!(town.balance("A"), 650);
}

#[test]
fn finding_a_copy_takes_back_what_was_paid_or_is_owed_for_it_and_nothing_else() {
    for (steps, balance) in [
        ("loan lost D1; loan lost E1; fine pay A 6.50; fine waive A; return D1; return E1", -650),
        ("loan lost D1; fine waive A; fine charge A 4; return D1", 400),
        ("loan lost D1; fine waive A 2.50; fine pay A 1; return D1", -100),
        ("loan lost D1; fine waive A; undo; return D1", 0),
        ("loan lost D1; fine pay A; undo; fine waive A; return D1", 0),
        ("loan lost D1; title remove Dracula; undo; copy found D1", 0),
    ] {
        let town = fining("");
        assert_eq!(town.all("checkout A E1").all(steps).balance("A"), balance, "{steps}");
    }
}

#[test]
fn a_late_day_is_fined_once_when_a_due_date_is_moved_back() {
    let town = fining("");
    town.on("2026-11-05").all("renew D1 D1; loan edit D1 --due 2026-11-02; return D1");
    assert_eq!(town.balance("A"), 150);
}
