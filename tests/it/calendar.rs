//! Opening hours, closures, and the dates that they move.

use crate::support::*;

#[test]
fn a_due_date_on_a_closed_day_moves_to_the_next_open_one() {
    let town = Town::small();
    town.all("calendar hours tue-sat=9-17; calendar close 2026-11-03 2026-11-04");
    assert_eq!(town.json("checkout A E1")["loans"][0]["due"], "2026-11-05");
}

#[test]
fn a_typed_due_date_is_kept_with_a_warning_if_the_library_is_shut() {
    let town = Town::small();
    town.all("calendar hours mon-sat=9-17");
    let ran = town.run("--json checkout A E1 --due 2026-10-18");
    assert_eq!(ran.json()["loans"][0]["due"], "2026-10-18");
    assert_has(ran.err, "The library is closed on Sunday 18 October 2026.");
    assert_eq!(town.json("calendar hours sat=10-12")["loans_moved"], 0);
}

#[test]
fn a_clock_change_moves_nothing_and_a_loan_is_due_by_the_end_of_its_day() {
    let town = Town::small();
    town.all("settings --timezone Europe/London");
    assert_eq!(town.on("2026-10-24").json("checkout A D1")["loans"][0]["due"], "2026-11-14");
    assert_eq!(town.on("2026-11-14").json("availability Dracula")["next_due_back"], "2026-11-14");
    assert_eq!(each(&town.on("2026-11-15").json("loan list --overdue")["loans"], "barcode"), ["D1"]);
}

#[test]
fn a_closure_or_new_hours_move_due_dates_and_pickup_deadlines() {
    let town = Town::small();
    town.all("checkout A E1; hold place B Dracula; return D1; calendar close 2026-10-19 2026-11-02");
    let dates =
        || (town.json("loan list")["loans"][0]["due"].clone(), town.json("hold list")["holds"][0]["pickup_by"].clone());
    assert_eq!(dates(), ("2026-11-03".into(), "2026-11-03".into()));
    town.all("calendar hours mon,thu=9-17");
    assert_eq!(dates(), ("2026-11-05".into(), "2026-11-05".into()));
}

#[test]
fn a_closure_entered_after_the_snow_revives_a_hold_that_expired_in_it() {
    let town = Town::small();
    town.all("hold place B Dracula; return D1");
    assert_eq!(town.on("2026-10-21").daily()["holds_expired"], 1);
    town.all("calendar close 2026-10-19 2026-10-20 --reason snow");
    assert_eq!(town.json("hold list")["holds"][0]["pickup_by"], "2026-10-21");
}

#[test]
fn a_calendar_with_no_open_day_is_refused() {
    let town = Town::small();
    town.all("calendar hours mon=9-17");
    assert_eq!(town.refused("calendar hours mon=closed"), "never_open");
    assert_eq!(town.refused("calendar close 2026-10-12 2999-01-01"), "never_open");
    assert_eq!(town.json("calendar")["hours"][0]["hours"], "09:00-17:00");
}

#[test]
fn no_due_date_is_moved_past_the_last_day_that_can_be_stored() {
    let town = Town::small();
    town.all("checkout A D1 --due 2999-12-31; calendar hours mon=9-17 tue=closed");
    assert_eq!(town.json("return D1")["returns"][0]["barcode"], "D1");
}

#[test]
fn a_closure_revives_no_hold_whose_member_has_borrowed_the_book_since() {
    let town = Town::small();
    town.all("hold place A Emma; return E1").on("2026-10-22").all("checkout A E2");
    assert_eq!(town.json("calendar close 2026-10-19 2026-10-21")["holds_moved"], 0);
}
