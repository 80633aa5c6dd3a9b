//! The queue, the pull list and the hold shelf.

use serde_json::json;

use crate::support::*;

fn queue(town: &Town, book: &str) -> Vec<String> {
    each(&town.json(&format!("hold list --book {book}"))["holds"], "card")
}

fn trapped_for(town: &Town, copy: &str) -> serde_json::Value {
    town.json(&format!("return {copy}"))["returns"][0]["hold_for"].clone()
}

#[test]
fn the_queue_goes_by_staff_priority_then_time_and_a_second_placing_leaves_one_hold() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Dracula; hold place C Dracula");
    assert_eq!(town.json("hold place B Dracula")["position"], 1);
    assert_eq!(town.json("hold place D Dracula")["position"], 3);
    town.all("hold reorder D Dracula --to 2");
    assert_eq!(queue(&town, "Dracula"), ["B", "D", "C"]);
    town.all("hold cancel B Dracula; hold place B Dracula");
    assert_eq!(queue(&town, "Dracula"), ["D", "C", "B"]);
    town.all("policy set --max-holds 1");
    assert_eq!(town.refused("hold place B Holes"), "hold_limit");
}

#[test]
fn a_suspended_hold_keeps_its_place_and_is_passed_over() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Dracula; hold place C Dracula; hold place D Dracula; hold suspend B Dracula --until 2026-10-20");
    assert_eq!(trapped_for(&town, "D1"), "C");
    town.all("checkout C D1");
    assert_eq!(trapped_for(town.on("2026-10-20"), "D1"), "B");
}

#[test]
fn a_hold_on_one_edition_waits_for_that_edition() {
    let town = Town::small();
    town.import("barcode,title,author,isbn\nD2,Dracula,Bram Stoker,9780141439846\n", "");
    town.all("checkout A D1 D2; hold place B 9780141439846 --this-edition; hold place C Dracula");
    assert_eq!((trapped_for(&town, "D1"), trapped_for(&town, "D2")), ("C".into(), "B".into()));
}

#[test]
fn a_hold_on_a_shelf_copy_is_pulled_and_until_then_anyone_may_borrow_it() {
    let town = Town::small();
    assert_eq!(town.json("hold place A Emma")["to_pull"], "E1");
    assert_eq!((town.available("Emma"), each(&town.json("report pull-list")["rows"], "card")), (1, vec!["A".into()]));
    town.all("checkout B E1");
    assert_eq!(town.available("Emma"), 0);
    assert_eq!(trapped_for(&town, "E2"), "A");
    assert_eq!(town.json("report pull-list")["rows"], json!([]));
}

#[test]
fn a_return_traps_one_hold_queues_its_notice_and_shows_how_to_reach_the_member() {
    let town = Town::small();
    town.all("checkout B D1; hold place A Dracula; hold place C Dracula");
    for _ in 0..2 {
        assert_has(
            town.text("return D1"),
            "hold shelf for Ada Brook (A) until Monday 19 October 2026. Reach them at ada@example.org or 555-0101.",
        );
    }
    assert_eq!(each(&town.json("hold list")["holds"], "state"), ["ready", "waiting"]);
    assert_eq!((each(&town.json("notices")["letters"], "card"), town.available("Dracula")), (vec!["A".into()], 0));
    assert_has(town.text("availability Dracula --member A"), "on the hold shelf for you");
}

#[test]
fn lending_any_copy_to_the_member_fills_their_hold() {
    let town = Town::small();
    town.all("hold place A Emma; return E1");
    assert_has(&town.json("checkout A E2")["warnings"], "E1 was kept for this member");
    assert_eq!((queue(&town, "Emma").len(), town.available("Emma")), (0, 0));
    town.all("return E1");
    assert_eq!(town.available("Emma"), 1);
}

#[test]
fn overriding_a_kept_copy_puts_its_hold_back_at_the_head() {
    let town = Town::small();
    town.all("hold place A Dracula; hold place B Dracula; hold place C Dracula; return D1; hold reorder C Dracula");
    assert_eq!(town.refused("checkout D D1"), "kept_for_another");
    town.all("checkout D D1 --override kept_for_another");
    assert_eq!(queue(&town, "Dracula"), ["A", "C", "B"]);
    assert_eq!(town.json("notices")["letters"], json!([]));
}

#[test]
fn a_new_found_or_repaired_copy_serves_the_queue() {
    let town = Town::small();
    town.all("copy missing E1; copy damaged E2; hold place A Emma; hold place B Emma; hold place C Emma");
    assert_eq!(town.json("copy add Emma --barcode E3")["hold_for"], "A");
    assert_eq!(trapped_for(&town, "E1"), "B");
    assert_eq!(town.json("copy repaired E2")["hold_for"], "C");
    town.all("copy withdraw E3");
    assert_fields(&town.json("member show A")["holds"][0], json!({"state": "waiting", "position": 1}));
}

#[test]
fn an_uncollected_copy_stays_unavailable_until_scanned_even_if_daily_has_not_run() {
    let town = Town::small();
    town.all("calendar hours tue-sat=9-17; hold place A Dracula; hold place B Dracula");
    assert_eq!(town.json("return D1")["returns"][0]["hold"]["pickup_by"], "2026-10-20");
    assert_eq!(queue(town.on("2026-10-20"), "Dracula"), ["A", "B"]);
    assert_eq!((queue(town.on("2026-10-21"), "Dracula"), town.available("Dracula")), (vec!["B".into()], 0));
    assert_eq!(each(&town.json("report hold-shelf")["rows"], "state"), ["to clear (expired)"]);
    assert_eq!(town.refused("checkout A D1"), "kept_for_another");
    assert_eq!(town.json("hold place A Dracula")["position"], 2);
    assert_fields(
        &town.on("2026-10-23").json("return D1")["returns"][0]["hold"],
        json!({"card": "B", "pickup_by": "2026-10-30"}),
    );
}

#[test]
fn not_needed_after_ends_a_waiting_hold_but_not_one_that_is_ready() {
    let town = Town::small();
    town.all("checkout C D1 H1; hold place A Dracula --not-needed-after 2026-10-14; hold place A Holes --not-needed-after 2026-10-14; return H1");
    assert_eq!(trapped_for(town.on("2026-10-15"), "D1"), json!(null));
    assert_eq!(each(&town.json("member show A")["holds"], "title"), ["Holes"]);
}
