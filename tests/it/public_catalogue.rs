//! The one box, browsing, and what stands around a work on its page.

use serde_json::json;

use crate::support::*;

#[test]
fn the_box_takes_a_title_first_then_a_question_and_then_a_topic() {
    let town = Town::sample();
    town.import("title\nI Want My Hat Back\nPlease Look After Mom\n", "");
    let server = town.serve("");
    for (typed, heading, shown) in [
        ("i want my hat bak", "Results for", "I Want My Hat Back"),
        ("please look after mum", "Results for", "Please Look After Mom"),
        ("the girl on the tram", "Results for", "The Girl on the Train"),
        ("Is Emma in?", "Ask the library", "Emma"),
        ("the boy on a boat with a tiger", "Books to fit", "Life of Pi"),
        ("do you have any books about pirates?", "Books to fit", "Treasure Island"),
        ("something like Gone Girl", "Books like", "The Girl on the Train"),
        ("dragons for an 8-year-old", "Books to fit", "Goblet of Fire"),
    ] {
        let page = server.visitor().submit("/find", &[("q", typed)]);
        assert!(page.contains(&format!("<h1>{heading}")) && page.contains(shown), "{typed}: {page}");
        assert!(!page.contains("A Game of Thrones") && !page.contains("Dragon Tattoo") || !typed.contains("8-year"));
    }
}

#[test]
fn a_new_search_keeps_the_filters_and_so_do_suggestions() {
    let server = &Town::sample();
    let server = server.serve("");
    let mut visitor = server.visitor();
    assert_eq!(served::hidden(&visitor.get("/search?q=emma&medium=dvd").body, "medium"), "dvd");
    let fields = [("q", "jurass"), ("medium", "dvd")];
    assert_has(visitor.submit("/find", &fields), "<h1>Results for “jurass”, in the format DVD</h1>");
    assert_eq!(each(&visitor.post("/suggest", &fields).json(), "title"), ["Jurassic Park"]);
    assert_eq!(visitor.post("/suggest", &[("q", "can i borrow a kettle")]).json(), json!([]));
}

#[test]
fn each_count_of_a_heading_is_what_its_filter_lists() {
    let town = Town::with_titles(
        "title,author,year,audience,subjects\nA,Ida Fenn,2000,adult,History|history -- Maps\nA,Ida Fenn,2001,adult,History\n\
         B,Ida Fenn Marsh,,young adult,Natural history\nC,Ida Fenn,,adult,History -- Fiction\n",
    );
    for facet in ["subject", "author", "audience"] {
        let headings = town.json(&format!("browse {facet}"))["headings"].clone();
        assert_eq!(each(&headings, "works"), ["2", "1"], "{headings}");
        let listed =
            each(&headings, "name").into_iter().map(|name| town.found(&format!("--{facet} `\"{name}\"`")).len());
        assert!(listed.eq([2, 1]), "{facet}");
    }
    let server = town.serve("");
    let formats = || server.visitor().get("/api/browse?by=medium").json()["headings"].clone();
    assert_eq!(formats(), json!([{"name": "book", "works": 3}]));
    town.all("title edit B --medium dvd");
    assert_eq!(each(&formats(), "works"), ["2", "1"]);
    assert_has(server.visitor().get("/browse?by=subject&starting=nat").body, "Natural history</a>");
}

#[test]
fn a_work_has_its_summary_other_formats_series_in_order_and_like_books() {
    let town = Town::sample();
    let server = town.serve("");
    let related = |book: &str| server.visitor().get(&format!("/api/titles/{book}/related")).json();
    assert_eq!(each(&related("Jurassic%20Park")["formats"], "medium"), ["dvd"]);
    assert_eq!(each(&related("Mockingjay")["series"], "title"), ["The Hunger Games", "Catching Fire", "Mockingjay"]);
    let id =
        town.json("title show `The Girl with the Dragon Tattoo`")["id"].as_str().unwrap().replace("work:", "/work/");
    let page = server.visitor().get(&id).body;
    for part in ["A disgraced journalist", "The Girl Who Played with Fire", "More like this"] {
        assert_has(&page, part);
    }
}
