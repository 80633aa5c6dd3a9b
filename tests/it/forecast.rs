//! "If not, when?"

use bookdesk::clock::Clock;
use bookdesk::operations::circulation::check_in::{CheckIn, check_in};
use bookdesk::operations::circulation::check_out::{CheckOut, check_out};
use bookdesk::values::Day;
use serde_json::{Value, json};

use crate::support::*;

/// The three dates, in days from the first day.
fn days(expected: &Value) -> [i64; 3] {
    ["earliest", "likely", "latest"]
        .map(|name| expected[name].as_str().unwrap().parse::<Day>().unwrap() - START.parse::<Day>().unwrap())
}

#[test]
fn each_hold_ahead_adds_about_a_pickup_and_a_loan() {
    let town = Town::small();
    town.all("checkout A D1");
    let [first, second, third] =
        ["B", "C", "D"].map(|card| days(&town.json(&format!("hold place {card} Dracula"))["expected"]));
    assert!((18..=22).contains(&first[1]) && first[0] < first[1] && first[1] < first[2], "{first:?}");
    assert!(
        (15..=28).contains(&(second[1] - first[1])) && (15..=28).contains(&(third[1] - second[1])),
        "{second:?} {third:?}"
    );
    town.all("hold suspend B Dracula");
    assert_eq!(town.json("member show B")["holds"][0]["expected"], json!(null));
    assert!((18..=22).contains(&days(&town.json("member show C")["holds"][0]["expected"])[1]));
}

#[test]
fn the_same_data_gives_the_same_answer_everywhere() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Dracula");
    let before = town.json("availability Dracula")["expected"].clone();
    assert_eq!(town.json("hold place C Dracula")["expected"], before);
    assert_eq!(town.json("availability Dracula --member C")["expected"], before);
    assert_eq!(town.json("member show C")["holds"][0]["expected"], before);
}

#[test]
fn a_forecast_falls_on_open_days() {
    let town = Town::small();
    town.all("calendar hours sat=9-12; checkout A D1; hold place B Dracula");
    assert_eq!(days(&town.json("availability Dracula")["expected"]).map(|day| day % 7), [5; 3]);
}

#[test]
fn an_estimate_is_worded_after_the_facts_and_only_if_anyone_waits() {
    let town = Town::small();
    town.all("checkout A D1");
    assert!(town.text("availability Dracula").ends_with("It is due back on Monday 2 November 2026.\n"));
    town.all("hold place B Dracula; hold place C Dracula");
    assert_has(
        town.text("availability Dracula"),
        "2 November 2026. Two people are waiting for it. With a hold placed today, yours would probably",
    );
}

#[test]
fn with_every_copy_overdue_no_date_is_promised() {
    let town = Town::small();
    town.all("checkout A E1; checkout B E2 --due 2026-11-20; hold place C Emma");
    assert_fields(
        &town.on("2026-11-10").json("availability Emma"),
        json!({"overdue": 1, "next_due_back": "2026-11-20"}),
    );
    assert_fields(
        &town.on("2026-11-21").json("availability Emma"),
        json!({"overdue": 2, "next_due_back": null, "expected": null}),
    );
}

#[test]
fn the_forecast_learns_how_late_this_librarys_loans_come_back() {
    let town = Town::small();
    town.with_library(async |library| {
        for round in 0..100 {
            let on = |day: i64| library.with_clock(Clock::OnDay(Day::constant(2010, 1, 1) + round * 40 + day));
            check_out(&on(0), &staff(), CheckOut { card: "A".into(), copies: vec!["H1".into()], ..Default::default() })
                .await
                .unwrap();
            check_in(&on(31), &staff(), CheckIn { copies: vec!["H1".into()], ..Default::default() }).await.unwrap();
        }
    });
    town.all("checkout A D1");
    assert_eq!(days(&town.json("availability Dracula")["expected"])[1], 31);
}

#[test]
fn carried_over_loans_teach_the_forecast_nothing() {
    let town = Town::small();
    town.all("checkout A D1");
    let before = town.json("availability Dracula")["expected"].clone();
    town.import((0..30).fold("title,due_back\n".to_owned(), |csv, _| csv + "Persuasion,2026-10-01\n"), "");
    town.json(&format!("return {}", "Persuasion ".repeat(30)));
    assert_eq!(town.json("availability Dracula")["expected"], before);
}
