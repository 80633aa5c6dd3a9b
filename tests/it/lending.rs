//! Checkout, renewal and return.

use bookdesk::operations::{circulation::renew, members::accounts};
use serde_json::json;

use crate::support::*;

fn due(town: &Town, line: &str) -> String {
    each(&town.json(line)["loans"], "due").join(" ")
}

#[test]
fn a_new_library_lends_for_21_days_with_two_renewals_20_loans_and_10_holds() {
    let town = Town::small();
    let terms = json!({"loan_days": 21, "renewals": 2, "max_loans": 20, "max_holds": 10, "fine_per_day": 0});
    assert_fields(&town.json("policy")["policies"][0], terms);
    assert_fields(
        &town.json("checkout A E1")["loans"][0],
        json!({"barcode": "E1", "title": "Emma", "due": "2026-11-02"}),
    );
    assert_eq!(town.available("Emma"), 1);
    assert_fields(&town.json("return E1")["returns"][0], json!({"barcode": "E1", "title": "Emma", "hold_for": null}));
    assert_eq!(town.available("Emma"), 2);
}

#[test]
fn terms_go_by_category_and_item_type_and_a_loan_keeps_its_own() {
    let town = Town::small();
    town.all("member edit B --category Child; copy edit D1 --item-type DVD");
    town.all("policy set --category child --loan-days 14; policy set --item-type dvd --loan-days 7 --max-loans 1");
    assert_eq!(due(&town, "checkout B E1 D1"), "2026-10-26 2026-10-19");
    town.all("copy edit H1 --item-type dvd");
    assert_eq!(town.refused("checkout B H1"), "loan_limit");
    town.all("policy set --category child --loan-days 3 --renewals 0");
    assert_eq!(due(&town, "renew E1"), "2026-11-09");
}

#[test]
fn a_checkout_is_refused_with_every_reason_at_once_and_overrides_are_logged() {
    let town = Town::small();
    town.all("checkout B D1; member edit A --expires 2026-10-11 --block `lost card`; fine charge A 10.01");
    town.all("policy set --max-loans 0; copy edit E1 --reference; copy withdraw H1");
    let codes = each(&town.refusal("checkout A E1 H1 D1")["reasons"], "code");
    assert_eq!(
        codes,
        [
            "card_expired",
            "card_blocked",
            "owes_money",
            "loan_limit",
            "reference_copy",
            "copy_withdrawn",
            "copy_on_loan"
        ]
    );
    assert_eq!(town.refused("checkout A E1 --override card_expired"), "card_blocked");
    assert_eq!(town.refused("checkout A E1 --override everything"), "unknown_override");
    town.json(&format!("checkout A E1 --override {}", codes.join(",")));
    let logged = each(&town.json("log --book E1")["events"], "text");
    assert!(
        logged.contains(&"Overrode reference_copy".to_owned()) && !logged.contains(&"Overrode copy_on_loan".to_owned())
    );
}

#[test]
fn a_copy_still_out_is_returned_and_lent_at_once_or_offered_for_renewal() {
    let town = Town::small();
    town.json("checkout A D1");
    assert_has(&town.refusal("checkout A D1 --override copy_on_loan")["message"], "renew it instead");
    assert!(!town.refusal("checkout B D1").to_string().contains("Ada"));
    town.json("checkout B D1 --override copy_on_loan");
    assert_eq!(each(&town.json("loan list")["loans"], "card"), ["B"]);
}

#[test]
fn a_renewal_counts_from_the_later_of_today_and_the_due_date() {
    let town = Town::small();
    town.json("checkout A D1");
    assert_eq!(due(&town, "renew D1"), "2026-11-23");
    assert_eq!(town.refused("renew D1"), "renewed_today");
    assert_eq!(due(town.on("2026-12-01"), "renew D1"), "2026-12-22");
    assert_eq!(town.on("2026-12-02").refused("renew D1"), "renewal_limit");
    assert_eq!(due(&town, "renew D1 --override renewal_limit"), "2027-01-12");
}

#[test]
fn a_renewal_is_refused_for_a_block_or_a_hold_that_no_other_copy_can_serve() {
    let town = Town::small();
    town.all("checkout A E1 D1 H1; hold place B Emma; hold place B Dracula; hold place C Holes; hold suspend C Holes");
    let receipt = town.json("renew --member A");
    assert_eq!(
        (each(&receipt["loans"], "barcode"), each(&receipt["not_renewed"], "barcode")),
        (vec!["E1".into(), "H1".into()], vec!["D1".into()])
    );
    town.on("2026-10-13").all("hold place C Emma");
    assert_eq!(town.refused("renew E1"), "hold_waiting");
    town.all("member edit A --block moved");
    assert_eq!(town.refused("renew H1"), "card_blocked");
}

#[test]
fn members_renew_only_their_own_loans_and_only_in_the_last_seven_days() {
    let town = Town::small();
    town.json("checkout A D1");
    let attempt = |day: &str, card: &str, for_card: Option<&str>| {
        town.on(day).with_library(async |library| {
            let member = accounts::vouch_for(library, &staff(), card).await.unwrap();
            let request =
                renew::Renew { copies: vec!["D1".into()], member: for_card.map(str::to_owned), overrides: Vec::new() };
            renew::renew(library, &member, request).await.err().map(|error| error.refusal().unwrap().code)
        })
    };
    assert_eq!(attempt("2026-10-26", "A", None), Some("too_early"));
    assert_eq!(attempt("2026-10-27", "B", None), Some("not_on_loan"));
    assert_eq!(attempt("2026-10-27", "B", Some("A")), Some("not_your_record"));
    assert_eq!(attempt("2026-10-27", "A", None), None);
}

#[test]
fn the_book_drop_keeps_both_days_and_refuses_impossible_ones() {
    let town = Town::small();
    town.json("checkout A D1");
    assert_eq!(town.on("2026-10-20").refused("return D1 --on 2026-10-21"), "future_date");
    assert_eq!(town.refused("return D1 --on 2026-10-11"), "before_loan");
    town.json("return D1 --on 2026-10-18");
    assert_eq!(town.json("member show A")["history"][0]["ended_on"], "2026-10-18");
    assert_fields(
        &town.json("log --limit 1")["events"][0],
        json!({"day": "2026-10-20", "text": "Returned \"Dracula\" (D1), as of 18 October 2026"}),
    );
}

#[test]
fn a_library_without_labels_lends_by_title_and_name() {
    let town = Town::with_titles("title,copies\nEmma,2\nEmma and I,1\n");
    town.all(
        "member add --name `Ada Brook`; member add --name `Ben Brook`; checkout ada emma; checkout `Brook, Ben` EMMA",
    );
    assert_eq!(town.refused("checkout Brook Emma"), "ambiguous_member");
    assert_eq!(town.refused("return Emma"), "ambiguous_copy");
    town.all("renew Emma --member Ada; loan edit Emma --member Ben --due 2026-10-20; return Emma --member Ada");
    assert_fields(&town.json("loan list --book Emma")["loans"][0], json!({"name": "Ben Brook", "due": "2026-10-20"}));
    town.json("return Emma");
    assert_eq!(town.available("Emma"), 2);
}

#[test]
fn a_write_never_rests_on_a_corrected_spelling_or_a_guess_between_labels() {
    let town = Town::small();
    assert_eq!(town.available("Dracola"), 1);
    let refusal = town.refusal("checkout A Dracola");
    assert_eq!(refusal["code"], "inexact_book");
    assert_has(&refusal["choices"], "Dracula");
    assert_eq!(town.refused("checkout A Emma"), "ambiguous_copy");
}

#[test]
fn barcodes_are_text_and_share_their_space_with_cards() {
    let town = Town::small();
    town.all("copy add Holes --barcode 00123; copy add Holes --barcode ab7; title add --title 1984; copy add Holes --barcode 1984");
    assert_eq!(town.refused("checkout A 123"), "unknown_barcode");
    assert_eq!(each(&town.json("checkout ` a ` 00123 ` AB7 `")["loans"], "barcode"), ["00123", "ab7"]);
    assert_eq!(town.refused("copy add Holes --barcode b"), "card_in_use");
    assert_eq!(town.refused("member add --name Eve --card e1"), "barcode_in_use");
    assert_eq!(town.json("availability 1984")["title"], "1984");
    assert_eq!(town.json("checkout B 1984")["loans"][0]["title"], "Holes");
}

#[test]
fn a_card_or_a_label_is_replaced_without_losing_anything() {
    let town = Town::small();
    town.all("checkout A D1; hold place A Holes; member edit A --card A2; copy edit D1 --barcode D9");
    let account = town.json("member show A2");
    assert_eq!(
        (each(&account["loans"], "barcode"), each(&account["holds"], "title")),
        (vec!["D9".into()], vec!["Holes".into()])
    );
    assert_eq!(
        (town.refused("return D1"), town.refused("member show A")),
        ("unknown_barcode".into(), "unknown_card".into())
    );
}

#[test]
fn an_unknown_label_goes_on_an_unlabelled_copy_or_a_new_title() {
    let town = Town::with_titles("title\nEmma\n");
    town.all("copy label 501 Emma; copy label 502 Emma; copy label 503 `Moby-Dick`");
    let titles = town.titles();
    assert_eq!(
        (each(&titles[0]["copies"], "barcode"), each(&titles, "title")),
        (vec!["501".into(), "502".into()], vec!["Emma".into(), "Moby-Dick".into()])
    );
}

#[test]
fn a_reference_copy_is_never_available_and_can_be_read_here() {
    let town = Town::small();
    town.all("copy edit D1 --reference; copy edit E1 --reference; checkout A E2");
    assert_fields(&town.json("availability Dracula"), json!({"copies": 1, "available": 0, "expected": null}));
    assert_has(town.text("availability Dracula"), "you can read it here");
    assert_eq!(town.refused("hold place B Dracula"), "reference_only");
    assert!(town.json("hold place B Emma")["expected"]["likely"].as_str().unwrap() > "2026-10-25");
    assert_eq!(town.refused("return E1"), "not_on_loan");
}

#[test]
fn a_carried_over_loan_keeps_what_is_unknown_unknown() {
    let town = Town::small();
    town.all("policy set --fine-per-day 1");
    town.import("title,copies,on_loan\nPersuasion,2,2\n", "");
    assert_has(town.text("availability Persuasion"), "out, no date recorded");
    assert_fields(
        &town.json("availability Persuasion"),
        json!({"available": 0, "next_due_back": null, "expected": null}),
    );
    town.all("loan edit Persuasion --member A --due 2026-10-01; return Persuasion --member A; return Persuasion --on 1999-01-01");
    assert_eq!((town.available("Persuasion"), town.balance("A")), (2, 0));
}

#[test]
fn eight_processes_racing_for_one_copy_give_one_loan_and_seven_refusals() {
    let town = Town::small();
    town.import((0..8).fold("card,name\n".to_owned(), |csv, n| format!("{csv}R{n},Racer {n}\n")), "");
    for _ in 0..5 {
        let racers: Vec<_> =
            (0..8).map(|n| town.command(&format!("--json checkout R{n} D1")).spawn().unwrap()).collect();
        let ends: Vec<_> = racers.into_iter().map(|racer| racer.wait_with_output().unwrap()).collect();
        let refusals = ends.iter().filter(|end| {
            end.status.code() == Some(1) && String::from_utf8_lossy(&end.stdout).contains("copy_on_loan")
        });
        assert_eq!((ends.iter().filter(|end| end.status.success()).count(), refusals.count()), (1, 7));
        town.json("return D1");
    }
}
