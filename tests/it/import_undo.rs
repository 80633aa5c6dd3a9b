//! Taking back an import, and no other.

use serde_json::json;

use crate::support::*;

const KIM: &str = "barcode,title\nK1,Kim\n";

#[test]
fn without_a_number_it_never_reaches_past_the_last_import_tried() {
    for tried in [KIM, "title,copies\nUlysses,many\n", "title\n", ""] {
        let town = Town::with_titles(KIM);
        town.import(tried, "");
        assert_eq!((town.refused("import undo"), town.available("Kim")), ("which_import".to_owned(), 1), "{tried}");
    }
    let town = Town::small();
    town.all("import undo");
    assert_has(&town.refusal("import undo")["choices"], "1  input, 2026-10-12");
}

#[test]
fn without_a_number_it_must_be_ones_own_and_recent() {
    let town = Town::with_titles(KIM);
    assert_has(&town.refusal("--as ann import undo")["message"], "someone else's");
    assert_has(&town.on("2027-01-10").refusal("import undo")["message"], "more than a week ago");
    let said = "the import of input of 12 October 2026 (number 1): 1 title removed, 1 copy removed.";
    assert_has(town.text("import --dry-run undo 1"), &format!("Would take back {said}"));
    assert_has(town.text("--as ann import undo 1"), &format!("Took back {said}"));
    assert_eq!(["import undo", "import undo 1"].map(|line| town.refused(line)), ["nothing_to_undo", "unknown_import"]);
}

#[test]
fn a_number_takes_back_that_import_alone() {
    let town = Town::small();
    let id = town.import(KIM, "")["id"].take();
    town.import("title\nUlysses\n", "");
    let listed = town.json("import list")["imports"].take();
    assert_eq!(each(&listed, "id"), ["4", "3", "2", "1"]);
    assert_fields(&listed[1], json!({"id": id, "file": "input", "day": START, "by": "tess"}));
    assert_eq!(town.json(&format!("import undo {id}"))["titles_removed"], 1);
    assert_eq!(each(&town.titles(), "title"), ["Emma", "Dracula", "Holes", "Ulysses"]);
    assert_eq!(town.json("check")["ok"], true);
}

#[test]
fn a_later_import_that_rests_on_it_must_go_first() {
    for later in [
        "barcode,title,year\nK1,Kim,1901\n",
        "barcode,title\nK1,Kim\nK2,Kim\n",
        "card,title,placed on\nA,Kim,2026-10-01\n",
    ] {
        let town = Town::small();
        town.import(KIM, "");
        town.import(later, "");
        let before = town.contents();
        assert_eq!((town.refused("import undo 3"), town.contents()), ("import_in_use".to_owned(), before), "{later}");
        town.all("import undo; import undo 3");
    }
}

#[test]
fn its_guard_outlasts_the_log() {
    let town = Town::bare();
    town.on(&days_from_now(-60)).all("init --timezone UTC");
    town.import(KIM, "");
    town.import("card,name\nA,Ada Brook\n", "");
    assert_eq!(town.all("checkout A K1; return K1").on_the_real_day().json("daily")["loans_anonymised"], 1);
    assert_eq!(town.on(&days_from_now(-59)).refused("import undo"), "import_in_use");
    assert_eq!(town.refused("import undo 1"), "import_in_use");
}

#[test]
fn the_page_takes_back_the_import_that_it_names() {
    let town = Town::with_titles(KIM);
    let server = town.serve("");
    let mut staff = server.staff(&town);
    let page = staff.get("/staff/import").body;
    assert_has(&page, "input of 12 October 2026 (number 1: 1 title and 1 copy), by tess");
    town.import("title\nUlysses\n", "");
    staff.submit("/staff/import/undo", &[]);
    assert_has(staff.submit("/staff/import/undo", &[("id", &served::hidden(&page, "id"))]), "1 title removed");
    assert_eq!(each(&server.with_token(&town).get("/api/imports").json()["imports"], "id"), ["2"]);
    assert_eq!(each(&town.titles(), "title"), ["Ulysses"]);
}
