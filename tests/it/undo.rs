//! Taking back one's last action.

use serde_json::json;

use crate::support::*;

#[test]
fn undo_describes_and_then_reverses_a_return_with_its_hold_and_fine() {
    let town = Town::small();
    town.all("policy set --fine-per-day 0.10; checkout A D1; hold place B Dracula").on("2026-11-05");
    let before = town.contents();
    town.all("return D1");
    assert_has(
        town.text("undo --dry-run"),
        "Returned \"Dracula\" (D1)\n  Charged 0.30 (fine)\n  Put \"Dracula\" (D1) on the hold shelf",
    );
    assert_eq!(town.balance("A"), 30);
    town.all("undo");
    assert_eq!(town.contents(), before);
    assert_eq!(each(&town.json("fine list A")["entries"], "amount"), ["30", "-30"]);
    assert_eq!(town.json("notices")["letters"], json!([]));
    town.all("return D1");
    assert_eq!(town.balance("A"), 30);
}

#[test]
fn every_kind_of_desk_action_can_be_undone_in_turn() {
    let town = Town::small();
    let actions = "checkout A D1; renew D1; hold place B Dracula; loan edit D1 --due 2026-12-01; calendar close 2026-12-01; \
        calendar hours mon=9-17; member add --name Eve; member edit C --card C2; copy add Holes; copy edit E1 --barcode E9; \
        copy withdraw E2; title add --title Kim; title edit Holes --title Pits; title join Dracula Pits; title remove Emma; \
        policy set --loan-days 7; settings --pickup-days 3; hold cancel B Dracula";
    let states: Vec<String> = actions.split(';').map(|action| (town.contents(), town.json(action)).0).collect();
    for state in states.into_iter().rev() {
        town.all("undo");
        assert_eq!(town.contents(), state);
    }
    assert_eq!(each(&town.json("search holes")["results"], "title"), ["Holes"]);
    assert_eq!(town.json("report most-borrowed")["rows"], json!([]));
    assert_eq!(town.refused("undo"), "cannot_undo");
}

#[test]
fn undo_is_for_ones_own_last_action_unless_something_later_depends_on_it() {
    let town = Town::small();
    town.all("--as ann checkout A E1; --as bob checkout B E2; --as ann undo");
    assert_eq!(each(&town.json("loan list")["loans"], "card"), ["B"]);
    town.all("--as bob return E2; --as ann checkout C E2");
    assert_eq!(town.refused("--as bob undo"), "undo_depended_on");
    town.all("--as bob member add --name Eve --card V; --as ann checkout V D1");
    assert_eq!(town.refused("--as bob undo"), "undo_depended_on");
    assert_eq!(town.refused("--as cat undo"), "nothing_to_undo");
}

#[test]
fn a_trap_that_the_member_was_told_of_stays() {
    let town = Town::small();
    town.all("hold place A Dracula; return D1").daily();
    assert_has(&town.refusal("undo")["message"], "has been told");
}

#[test]
fn undo_brings_back_no_barcode_that_is_now_a_card() {
    let town = Town::small();
    assert_eq!(
        town.all("title remove Dracula; --as ben member add --name Eve --card D1").refused("undo"),
        "undo_depended_on"
    );
}

#[test]
fn a_token_and_a_person_of_one_name_undo_only_their_own() {
    let town = Town::small();
    let server = town.serve("");
    let token = server.with_token(&town);
    town.all("--as kiosk checkout A E1");
    assert_eq!(token.call("POST /api/undo", json!({})).json()["error"]["code"], "nothing_to_undo");
    token.call("POST /api/checkout", json!({"card": "B", "barcodes": ["E2"]}));
    assert_has(town.text("log"), "kiosk (token)  Lent \"Emma\" (E2)");
    assert_has(town.text("--as kiosk undo"), "(E1)");
    assert_has(token.call("POST /api/undo", json!({})).body, "(E2)");
}

#[test]
fn a_setting_is_undone_whatever_became_of_the_others() {
    let town = Town::small();
    town.on_the_real_day().all("settings --pickup-days 3; daily; --as ann settings --due-soon-days 5; undo");
    let expected = json!({"pickup_days": 7, "due_soon_days": 5, "daily_ran_on": days_from_now(0)});
    assert_fields(&town.json("settings"), expected);
    assert_eq!(
        town.all("settings --pickup-days 3; --as ann settings --pickup-days 4").refused("undo"),
        "undo_depended_on"
    );
}
