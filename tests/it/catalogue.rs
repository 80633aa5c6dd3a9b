//! Cataloguing by hand, and which editions are one work.

use serde_json::json;

use crate::support::*;

#[test]
fn editions_are_grouped_cautiously() {
    let town = Town::with_titles(
        "title,author,year,format\nThe Hobbit,J.R.R. Tolkien,1937,\n\"Hobbit, The\",\"Tolkien, J. R. R.\",1966,paperback\nThe Hobbit,J.R.R. Tolkien,2012,DVD\n\
         \"Avatar (The Search, #1)\",Gene Yang,2013,\n\"Avatar (The Rift, #1)\",Gene Yang,2014,\n",
    );
    assert_eq!(each(&town.json("search hobbit")["results"], "copies"), ["2", "1"]);
    assert_fields(&town.json("availability hobbit"), json!({"medium": "book", "available": 2}));
    assert_eq!(town.refusal("availability Avatar")["choices"].as_array().unwrap().len(), 2);
}

#[test]
fn a_title_is_added_edited_and_removed_and_search_follows() {
    let town = Town::small();
    let id = town.json("title add --title Kim --author `Rudyard Kipling` --isbn 0-14-144237-9")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(town.refused("title add --title KIM --author `Kipling, Rudyard`"), "title_exists");
    assert_eq!(town.json(&format!("copy add {id}"))["labelled"], false);
    town.all("title edit 9780141442372 --title `The Jungle Book` --isbn 9780141325293; checkout A `jungle book`");
    assert_eq!(
        (town.refused("availability Kim"), town.refused("availability 9780141442372")),
        ("unknown_book".into(), "unknown_isbn".into())
    );
    assert_eq!(town.refused(&format!("title remove {id}")), "copy_on_loan");
    town.all(&format!("return {id}; title remove {id}"));
    assert_eq!(
        (
            town.json("search kipling")["results"].clone(),
            town.json("report loans-per-month")["rows"][0]["loans"].clone()
        ),
        (json!([]), json!(1))
    );
}

#[test]
fn staff_join_and_split_works_and_the_holds_go_along() {
    let town = Town::small();
    town.all(
        "checkout D D1 H1; hold place A Dracula; hold place B Holes; hold place A Holes; title join Dracula Holes",
    );
    assert_eq!(each(&town.json("hold list --book Dracula")["holds"], "card"), ["A", "B"]);
    assert_eq!(town.json("report most-borrowed")["rows"][0]["loans"], 2);
    assert_eq!(town.refused("title split Dracula"), "ambiguous_edition");
    town.all("return H1; title split H1");
    assert_eq!(
        (
            each(&town.json("hold list --book Holes")["holds"], "card"),
            town.json("availability Dracula")["copies"].as_i64()
        ),
        (vec!["A".into()], Some(1))
    );
}

#[test]
fn a_generated_number_that_was_replaced_is_not_given_out_again() {
    let town = Town::empty();
    town.all("member add --name Ada; member edit Ada --card 77");
    assert_eq!(town.json("member add --name Ben")["card"], "BDM0000002");
}

#[test]
fn an_unknown_label_can_begin_a_title_with_digits_in_it_but_not_one_that_is_an_id() {
    let town = Town::small();
    assert_eq!(town.json("copy label Z1 Catch-22")["title"], "Catch-22");
    assert_eq!(
        ["work:999", "30999"].map(|book| town.refused(&format!("copy label Z2 {book}"))),
        ["unknown_book", "unknown_barcode"]
    );
}

#[test]
fn a_damaged_copy_that_is_lent_anyway_is_out_until_its_due_date() {
    let town = Town::small();
    town.all("copy damaged D1; checkout A D1 --override copy_damaged");
    assert_eq!(town.json("availability Dracula")["next_due_back"], "2026-11-02");
}
