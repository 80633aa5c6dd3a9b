//! Finding the book that a person means.

use serde_json::json;

use crate::support::*;

fn titles(town: &Town, flags: &str) -> Vec<String> {
    each(&town.json(&format!("search {flags}"))["results"], "title")
}

#[test]
fn search_forgives_and_says_how_it_matched() {
    let town = Town::sample();
    for (typed, title, matched) in [
        ("les miserables", "Les Misérables", "exact"),
        ("angels and demons", "Angels & Demons", "exact"),
        ("HOBBIT", "The Hobbit", "exact"),
        ("it", "It", "exact"),
        ("austen emma", "Emma", "exact"),
        ("emma by jane austen", "Emma", "exact"),
        ("nineteen eighty-four", "1984", "exact"),
        ("harry potter 4", "Harry Potter and the Goblet of Fire", "exact"),
        ("0007119313", "The Hobbit", "exact"),
        ("30001", "Pride and Prejudice", "exact"),
        ("pride and prejudise", "Pride and Prejudice", "corrected"),
        ("qatership down", "Watership Down", "corrected"),
        ("water ship down", "Watership Down", "corrected"),
        ("the bookthief", "The Book Thief", "corrected"),
        ("the girl in the train", "The Girl on the Train", "several"),
        ("the curious inc", "The Curious Incident of the Dog in the Night-Time", "none"),
        ("solitude years", "One Hundred Years of Solitude", "none"),
        ("the great american gatsby", "The Great Gatsby", "none"),
        ("dune", "Dune Messiah", "none"),
        ("kalanithi", "When Breath Becomes Air", "none"),
    ] {
        let found = town.json(&format!("search `{typed}`"));
        assert_eq!(found["results"][0]["title"], title, "{typed}");
        assert_eq!(found["match"], matched, "{typed}");
    }
    assert_eq!(town.json("search `pride and prejudise`")["corrected"], "pride and prejudice");
}

#[test]
fn an_exact_title_comes_first_and_other_scripts_are_found() {
    let town = Town::with_titles(
        "title\nThe The Story\nThe The\nUs and Them\nUs\nВойна и мир\nألف ليلة وليلة\nगोदान एक उपन्यास\n红楼梦\nノルウェイの森\n",
    );
    for (typed, title) in [
        ("the the", "The The"),
        ("us", "Us"),
        ("ВОЙНА", "Война и мир"),
        ("ليلة", "ألف ليلة وليلة"),
        ("उपन्यास", "गोदान एक उपन्यास"),
        ("楼梦", "红楼梦"),
        ("ウェイ", "ノルウェイの森"),
    ] {
        assert_eq!(titles(&town, &format!("`{typed}`"))[0], title);
    }
}

#[test]
fn what_is_typed_is_never_query_syntax() {
    let town = Town::small();
    for typed in ["\"emma", "emma*", "(emma)", "emma' OR 1=1 --", "title:emma", "%emma_"] {
        assert_eq!(
            titles(&town, &format!("`{typed}`")).first().map(String::as_str),
            (!typed.contains("1=1")).then_some("Emma"),
            "{typed}"
        );
    }
    assert!(titles(&town, "`?!%`").is_empty());
    assert_eq!(town.refused(&format!("search {}", "x".repeat(2001))), "too_long");
}

#[test]
fn filters_and_orders_narrow_the_results() {
    let town = Town::sample();
    assert_eq!(
        titles(&town, "--author austen --available --sort newest"),
        ["Persuasion", "Emma", "Sense and Sensibility"]
    );
    assert_eq!(
        titles(&town, "--series `lord of the rings` --sort series"),
        ["The Fellowship of the Ring", "The Two Towers", "The Return of the King"]
    );
    assert_eq!(titles(&town, "--subject vampire --audience teen"), ["Twilight"]);
    assert_eq!(titles(&town, "king --year 1970-1979"), ["The Shining"]);
    assert_eq!(titles(&town, "--medium large-print"), ["The Help", "Rebecca"]);
    assert_eq!(town.json("search `jurassic park` --medium dvd")["results"][0]["authors"], json!(["Steven Spielberg"]));
    let town = Town::with_titles("title,language\nCandide,French\nCandide,en-GB\n");
    assert_eq!(each(&town.json("search candide --language fr")["results"], "id"), ["work:1"]);
}

#[test]
fn pages_hold_every_match_once() {
    let town = Town::with_titles(
        &(0..130).fold("title\nGardens\n".to_owned(), |csv, n| format!("{csv}The Garden Book {n}\n")),
    );
    let mut seen: Vec<String> =
        (0..3).flat_map(|page| titles(&town, &format!("garden book --limit 50 --offset {}", page * 50))).collect();
    assert_eq!(
        (
            town.json("search garden book --limit 129")["more"].clone(),
            town.json("search garden book --limit 130")["more"].clone()
        ),
        (json!(true), json!(false))
    );
    seen.sort();
    seen.dedup();
    assert_eq!(seen.len(), 130);
    assert_eq!(titles(&town, "the --limit 50").len(), 50);
}

#[test]
fn sorting_with_no_words_orders_the_whole_catalogue() {
    let rows: String = (1..=30).map(|n| format!("Part {n},{},Saga,v.{n}\n", 2030 - n)).collect();
    let town = Town::with_titles(&format!("title,year,series,series_number\n{rows}"));
    for sort in ["newest", "series"] {
        let page =
            |offset| each(&town.json(&format!("search --sort {sort} --limit 2 --offset {offset}"))["results"], "title");
        assert_eq!([page(0), page(2)].concat(), ["Part 1", "Part 2", "Part 3", "Part 4"], "{sort}");
    }
}

#[test]
fn filters_alone_find_an_audience_and_a_language() {
    let town = Town::with_titles("title,audience,language\nA,Young Adult,English\nB,,French\nC,Children,\n");
    let found = |flags| each(&town.json(&format!("search {flags}"))["results"], "title");
    assert_eq!(["--audience adult", "--language fr"].map(found), [["A"], ["B"]]);
    assert_eq!(town.refused("search --offset 10001"), "invalid_offset");
}
