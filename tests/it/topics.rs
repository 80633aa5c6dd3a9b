//! Search by topic with nothing downloaded, and numbers and punctuation in the ordinary search.

use serde_json::json;

use crate::support::{server::*, *};

#[test]
fn a_book_is_found_by_what_it_is_about() {
    let town = Town::sample();
    for (about, title) in [
        ("the boy on a boat with a tiger", "Life of Pi"),
        ("cookbooks", "Mastering the Art of French Cooking"),
        ("I think I read a book where some rabbit looks for a warren", "Watership Down"),
        ("like Gone Girl", "The Girl on the Train"),
    ] {
        assert_eq!(town.found(&format!("--about `{about}`"))[0], title);
    }
    assert!(town.found("--about `world war 2`").contains(&"The Book Thief".to_owned()));
}

#[test]
fn when_nothing_is_near_it_says_so_and_what_is_typed_is_never_syntax() {
    let town = Town::sample();
    for about in ["quantum chromodynamics for school", "the of", "\"", "zzz* OR NEAR(a b) title:^", ""] {
        assert_has(town.text(&format!("search --about=`{about}`").replace("=`", " `")), "I found no books");
    }
    assert_eq!(town.refused(&format!("search --about {}", "x".repeat(2001))), "too_long");
    assert_eq!(town.refused("search emma --about love"), "mixed_search");
    assert_eq!(town.refused("search --like Middlemarch"), "unknown_book");
}

#[test]
fn a_child_gets_only_what_is_known_to_suit_and_filters_hold_however_few_pass() {
    let mut file =
        csv("title,author,audience,reading_age,subjects,medium,summary", 1500, |n| format!("Dragon {n},,,,,,Dragons."));
    file += "\nGrim,,adult,,,,Dragons.\nMoody,,young adult,,,,Dragons.\nWings,,children,10-14,,,Dragons.\n\
        Puff,Ida Fenn,,3-6,,audio,A long and gentle tale that has one dragon in it.\n\
        Egg,,,,Dragons -- Juvenile fiction,,\nCourt,,,,Juvenile delinquency,,Dragons.";
    let town = Town::with_titles(&file);
    assert_eq!(town.found("--about `dragons for an 8-year-old`"), ["Egg", "Puff"]);
    assert_eq!(town.found("--about dragons --age 2"), ["Egg"]);
    assert_eq!(town.found("--about `something for my toddler`"), ["Egg", "Puff"]);
    assert!(!town.found("--about `dragons for teens` --limit 1000").contains(&"Grim".to_owned()));
    for filter in ["--medium audio", "--author fenn"] {
        assert_eq!(town.found(&format!("--about dragons {filter}")), ["Puff"]);
    }
    assert!(town.found("--like Egg").iter().all(|title| ["Wings", "Puff"].contains(&title.as_str())));
}

#[test]
fn like_books_are_not_the_book_itself_or_its_series() {
    let town = Town::sample();
    let alike = town.found("--like `Harry Potter and the Goblet of Fire`");
    assert!(alike.iter().all(|title| !title.starts_with("Harry Potter")), "{alike:?}");
    let alike = town.found("--like `Murder on the Orient Express`");
    assert!(
        alike.contains(&"The Hound of the Baskervilles".to_owned())
            && !alike.iter().any(|title| title.contains("Orient"))
    );
}

#[test]
fn the_index_follows_imports_edits_removals_and_undo() {
    let town = Town::small();
    let lizards = || town.found("--about lizards");
    assert!(lizards().is_empty());
    town.all("title edit Holes --summary `Boys dig among lizards.`");
    assert_eq!(lizards(), ["Holes"]);
    town.all("title remove Holes");
    assert!(lizards().is_empty());
    town.all("undo").import("title,subjects\nGeckos,Lizards\n", "");
    assert_eq!(lizards().len(), 2);
    town.all("import undo; check --rebuild-index");
    assert_eq!(lizards(), ["Holes"]);
    let server = town.serve("");
    town.all("title edit Holes --summary Onions");
    let found = |about| each(&server.visitor().get(&format!("/api/search?about={about}")).json()["results"], "title");
    assert_eq!([found("onion"), found("lizards")], [vec!["Holes"], vec![]]);
}

#[test]
fn a_model_can_search_by_topic_and_by_a_like_book() {
    let asked = [("books_about", r#"{"about": "monsters", "age": 4}"#), ("books_like", r#"{"book": "Gone Girl"}"#)];
    let model = Server::scripted([calls(&asked), says("Here.")]);
    Town::sample().json(&format!("ask {} hello", model.flags()));
    let [about, like] = [0, 1].map(|at| each(&model.results(1)[at]["results"], "title"));
    assert!(about.contains(&"The Gruffalo".to_owned()) && !about.contains(&"Frankenstein".to_owned()), "{about:?}");
    assert_eq!(like[0], "The Girl on the Train");
}

#[test]
fn an_encoder_that_is_not_the_pinned_one_is_refused_and_nothing_is_kept() {
    let (town, hub) = (Town::small(), Server::scripted([status(200, "{}"), status(404, "")]));
    let enable = format!("meaning enable --hub-url {}", hub.url);
    assert_eq!([town.refused(&enable), town.refused(&enable)], ["encoder_damaged", "encoder_not_fetched"]);
    assert_eq!(town.refused("meaning enable --from nowhere"), "encoder_missing");
    assert_fields(&town.json("meaning status"), json!({"enabled": false, "titles_done": 0, "titles": 3}));
    assert!(!town.path("library.encoder").exists());
}

#[test]
fn numbers_in_words_and_in_digits_find_each_other() {
    let titles = [
        "Twelve Drawings",
        "12 Chairs",
        "Nineteen Eighty-Four",
        "1984 Olympic Diary",
        "Catch-22",
        "The Thirty-Nine Steps",
    ];
    let town = Town::with_titles(&csv("title", titles.len(), |at| titles[at].to_owned()));
    for (typed, at) in
        [("12 drawings", 0), ("twelve chairs", 1), ("1984", 2), ("catch twenty two", 4), ("the 39 steps", 5)]
    {
        let found = town.json(&format!("search {typed}"));
        assert_eq!((&found["results"][0]["title"], &found["match"]), (&json!(titles[at]), &json!("corrected")));
    }
    assert_eq!(town.found("nineteen eighty-four"), ["Nineteen Eighty-Four", "1984 Olympic Diary"]);
    assert_eq!(town.json("search thirteen chairs")["match"], "none");
}

#[test]
fn a_title_of_punctuation_is_found_by_typing_it() {
    let town = Town::with_titles("title,author\n?,Ida Fenn\n!!!,Oli Marsh\n");
    assert_eq!([town.found("?"), town.found("!!!"), town.found("!")], [vec!["?"], vec!["!!!"], vec![]]);
    assert_eq!(town.available("?"), 1);
}
