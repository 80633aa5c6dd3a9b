//! Search by meaning, with the real encoder from the folder that `BOOKDESK_TEST_ENCODER` names.

use serde_json::json;

use crate::support::*;

fn enable() -> String {
    format!("meaning enable --from `{}`", std::env::var("BOOKDESK_TEST_ENCODER").unwrap())
}

#[test]
#[ignore = "needs the encoder"]
fn meaning_finds_what_words_miss_and_still_keeps_to_ages_filters_and_nearness() {
    let town = Town::sample();
    let about = "--about `a spaceman stranded far from home grows vegetables`";
    assert!(!town.found(about).contains(&"The Martian".to_owned()));
    let status = town.json(&enable());
    assert!(status["enabled"] == true && status["titles_done"] == status["titles"]);
    assert_eq!(town.found(about)[0], "The Martian");
    assert_eq!(town.found("--like `Gone Girl`")[0], "The Girl on the Train");
    assert!(town.found("--about `how to fix a leaking tap`").is_empty());
    assert!(town.found("--about `dinosaurs for my 4 year old`").iter().all(|title| title != "Jurassic Park"));
    assert_eq!(town.found("--about `prehistoric reptiles` --medium dvd"), ["Jurassic Park"]);
    assert_fields(&town.json("meaning disable"), json!({"enabled": false, "titles_done": 0}));
    assert!(!town.found(about).contains(&"The Martian".to_owned()));
}

#[test]
#[ignore = "needs the encoder"]
fn vectors_follow_edits_by_command_and_in_the_server() {
    let town = Town::small();
    town.all(&enable()).all("title edit Holes --summary `A physician cures the sick in a hospital.`");
    assert_eq!(town.found("--about doctors"), ["Holes"]);
    let server = town.serve("");
    let found = |about| each(&server.visitor().get(&format!("/api/search?about={about}")).json()["results"], "title");
    assert_eq!(found("doctors"), ["Holes"]);
    town.all("title edit Holes --summary `A chef bakes bread and cakes.`");
    town.import(csv("title", 40, |n| format!("Tables of Logarithms {n}")), "");
    eventually(|| town.json("meaning status")["titles_done"] == 43);
    assert_eq!([found("doctors"), found("pastry")], [vec![], vec!["Holes"]]);
}

#[test]
#[ignore = "needs the encoder"]
fn a_loan_goes_through_while_titles_are_read_and_a_kill_loses_no_progress() {
    let town = Town::small();
    town.import(
        csv("title,summary", 400, |n| format!("Voyage {n},{}", "A ship sails to a far island. ".repeat(8))),
        "",
    );
    let done = || town.json("meaning status")["titles_done"].as_i64().unwrap();
    let mut enabling = town.command(&enable()).spawn().unwrap();
    eventually(|| done() > 0);
    town.all("checkout A D1");
    enabling.kill().and_then(|()| enabling.wait()).unwrap();
    let first_batch =
        || town.sql().query_row("SELECT min(revision) FROM topic_vectors", [], |row| row.get::<_, i64>(0));
    let before = first_batch().unwrap();
    assert!(done() < 403);
    assert_eq!(town.json(&enable())["titles_done"], 403);
    assert_eq!((first_batch().unwrap(), &town.json("check")["ok"]), (before, &json!(true)));
}

#[test]
#[ignore = "needs the encoder"]
fn with_damaged_files_search_goes_on_by_words_and_staff_are_told() {
    let town = Town::small();
    town.all("title edit Holes --subject Lizards").all(&enable());
    town.write("library.encoder/model_quantized.onnx", "rubbish");
    let ran = town.run("--json search --about lizards");
    assert!(ran.err.contains("missing or damaged") && ran.json()["results"][0]["title"] == "Holes");
    assert_has(&town.json("meaning status")["problem"], "model_quantized.onnx");
    let server = town.serve("");
    assert_has(server.staff(&town).get("/staff").body, "needs mending");
    assert!(!server.visitor().get("/search?about=lizards").body.contains("damaged"));
    town.all(&enable());
    assert_eq!(server.visitor().get("/api/search?about=reptiles").json()["topic"]["by_meaning"], true);
}
