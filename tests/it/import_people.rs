//! Moving in members, loans and holds.

use serde_json::json;

use crate::support::*;

#[test]
fn kohas_patron_file_is_recognised_and_a_desk_edit_outlasts_it() {
    let town = Town::empty();
    let file = "cardnumber,title,surname,firstname,categorycode,dateexpiry,email\n007,Ms,Brook,Ada,PT,2030-01-31,ada@example.org\n008,Mr,Okafor,Ben,PT,,\n";
    assert_fields(&town.import(file, ""), json!({"kind": "members", "members_added": 2}));
    assert_fields(
        &town.json("member show 007"),
        json!({"name": "Ada Brook", "category": "PT", "expires": "2030-01-31"}),
    );
    town.all("member edit 007 --card 009 --email new@example.org");
    assert_fields(&town.import(file.replace("PT", "ST"), ""), json!({"members_added": 0, "members_updated": 1}));
    assert_eq!(town.json("member show 009")["email"], "new@example.org");
    assert_eq!(town.import("card,name\n008,Somebody Else\n", "")["rejected_count"], 1);
}

#[test]
fn a_loan_in_both_files_counts_once_and_stays_returned() {
    let town = Town::with_titles("title,copies,on_loan,due_back\nEmma,3,2,2026-10-19\n");
    town.import("name,phone\nAda Brook,1\nBen Okafor,2\nCarmen Ruiz,3\n", "");
    let loans = "borrower,title,due\nBen Okafor,Emma,2026-10-25\nAda Brook,Emma,2026-10-19\nCarmen Ruiz,Emma,2026-10-30\nNobody,Emma,2026-10-30\n";
    assert_fields(
        &town.import(loans, ""),
        json!({"kind": "loans", "loans_updated": 2, "loans_added": 1, "rejected_count": 1}),
    );
    assert_eq!(each(&town.json("loan list")["loans"], "name"), ["Ada Brook", "Ben Okafor", "Carmen Ruiz"]);
    town.all("return Emma --member Ada; renew Emma --member Ben");
    let before = town.contents();
    town.import(loans, "");
    assert_eq!(town.contents(), before);
}

#[test]
fn a_heading_that_titles_have_too_does_not_hide_a_file_of_loans() {
    let town = Town::small();
    let report = town.import("title,card,lent,due\nDracula,A,2026-09-25,2026-10-16\n", "");
    assert_fields(&report, json!({"kind": "loans", "loans_added": 1}));
    assert_eq!(each(&town.json("loan list")["loans"], "lent_on"), ["2026-09-25"]);
}

#[test]
fn holds_move_in_by_their_positions() {
    let town = Town::small();
    let file = "card,isbn,reservedate,priority\nA,0393970124,2026-09-01,2\nB,0393970124,2026-09-20,1\n";
    assert_fields(&town.import(file, ""), json!({"kind": "holds", "holds_added": 2}));
    assert_eq!(each(&town.json("hold list")["holds"], "card"), ["B", "A"]);
    town.all("hold cancel B Dracula");
    assert_eq!(town.import(file, "")["holds_added"], 0);
}

#[test]
fn a_card_that_never_expires_loads() {
    assert_eq!(Town::empty().import("card,name,expires\nA,Ada Brook,Never\n", "")["members_added"], 1);
}
