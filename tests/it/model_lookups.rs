//! A model looks things up, and none of its words reaches a member.

use serde_json::{Value, json};

use crate::support::server::*;
use crate::support::*;

const LIE: &str = "dogs are welcome";

fn asked(town: &Town, question: &str, turn: &[(&str, &str)]) -> Value {
    let model = Server::scripted([calls(turn), says(LIE)]);
    town.json(&format!("ask {} `{question}`", model.flags()))
}

#[test]
fn no_word_of_a_models_reaches_a_member_by_any_entrance_even_as_an_argument() {
    let town = Town::small();
    let arguments =
        json!({"query": LIE, "about": LIE, "book": LIE, "isbn": LIE, "question": LIE, "day": LIE}).to_string();
    let tools = ["find_book", "books_about", "books_like", "availability", "library_service", "opening_hours", LIE];
    for turn in [tools.map(|tool| (tool, arguments.as_str())).to_vec(), vec![("place_hold", &arguments)]] {
        let model = Server::scripted([calls(&turn), says(LIE)].iter().cycle().take(12).cloned().collect::<Vec<_>>());
        let server = town.serve(&model.flags());
        for question in ["Can my dog come?", "Est-ce que Dracula est disponible ?"] {
            let ran = town.run(&format!("ask --member A {} `{question}`", model.flags()));
            let page = server.member(&town, "A").submit("/ask", &[("q", question)]);
            let api = server.visitor().call("POST /api/ask", json!({"question": question})).body;
            assert!([ran.out, ran.err, page, api].iter().all(|shown| !shown.contains(LIE)), "{question}");
        }
        assert_eq!(model.requests().len(), 12);
    }
}

#[test]
fn the_flag_adds_the_last_message_marked_as_unverified_and_the_server_has_no_such_flag() {
    let (town, model) = (Town::small(), Server::scripted([says(LIE)]));
    let answer = town.json(&format!("ask --model-words {} `Is Emma in?`", model.flags()))["answer"].take();
    let answer = answer.as_str().unwrap();
    assert!(answer.starts_with("Yes, you can borrow \"Emma\"") && answer.ends_with(&format!("unverified: {LIE}")));
    assert_has(town.run("serve --model-words").err, "unexpected argument");
}

#[test]
fn a_model_that_reads_another_language_makes_the_answer() {
    let town = Town::sample();
    let book = asked(
        &town,
        "Avez-vous Orgueil et Préjugés en ce moment ?",
        &[("find_book", r#"{"query": "Pride and Prejudice"}"#)],
    );
    assert_eq!((each(&book["about"], "title"), &book["source"]), (vec!["Pride and Prejudice".into()], &json!("model")));
    let hours = asked(&town, "¿Abren el domingo por la tarde?", &[("opening_hours", r#"{"day": "2026-10-18"}"#)]);
    assert!(hours["answer"].as_str().unwrap().starts_with("The library is closed on Sunday 18 October"));
    let nothing = asked(&town, "¿Puedo traer a mi perro?", &[("find_book", r#"{"query": "my dog"}"#)]);
    assert!(nothing["source"] == "built-in" && !nothing["answer"].to_string().contains("don't have"));
}

#[test]
fn a_model_that_reads_wrongly_cannot_spoil_a_sure_reading() {
    let town = Town::sample();
    for (question, wrong) in [
        ("Can I borrow The Martian today?", ("availability", r#"{"isbn": "Emma"}"#)),
        ("Can I borrow The Martian today?", ("find_book", r#"{"query": "today"}"#)),
        ("Can I borrow Dune today?", ("availability", r#"{"isbn": "Dune Messiah"}"#)),
        ("What time do you close on Thursday?", ("find_book", r#"{"query": "Emma"}"#)),
    ] {
        let (alone, helped) = (town.json(&format!("ask `{question}`")), asked(&town, question, &[wrong]));
        assert_eq!((&alone["answer"], &alone["about"]), (&helped["answer"], &helped["about"]), "{question}");
    }
}

#[test]
fn of_the_titles_that_a_model_suggests_those_that_we_hold_and_that_suit_are_listed() {
    let town = Town::with_titles("title,audience\nMatilda,children\nDracula,adult\nHoles,children\n");
    let ideas = ["Matilda", "Dracula", "Eragon"].map(|title| json!({"query": title}).to_string());
    let turn = ideas.each_ref().map(|idea| ("find_book", idea.as_str()));
    let answer = asked(&town, "something magical for my 8 year old", &turn);
    assert_eq!((each(&answer["suggestions"], "title"), &answer["about"]), (vec!["Matilda".into()], &json!([])));
    assert!(!answer["answer"].to_string().contains("Eragon"));
}

#[test]
fn a_models_guess_at_a_described_book_is_only_offered_and_its_miss_is_no_denial() {
    let town = Town::with_titles(
        "title,summary\nThe Lovely Bones,A murdered girl watches her family from heaven.\nHeaven to Betsy,School days.\n",
    );
    let question = "the one where a murdered girl watches her family from heaven";
    for guess in ["Heaven to Betsy", "murdered girl watches her family"] {
        let answer = asked(&town, question, &[("find_book", &json!({"query": guess}).to_string())]);
        assert!(each(&answer["suggestions"], "title").contains(&"The Lovely Bones".into()), "{answer}");
        assert!(answer["about"] == json!([]) && !answer["answer"].to_string().contains("don't have"), "{answer}");
    }
}
