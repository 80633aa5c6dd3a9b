//! The loop, with the real client against a scripted server.

use std::io::{BufRead, BufReader, Write};
use std::time::Duration;

use serde_json::json;

use crate::support::server::*;
use crate::support::*;

const QUESTION: &str = "`Can I borrow Pride and Prejudice today? If not, when?`";
const TRUE_ANSWER: &str = "All three copies are out, and the first is due back on 19 October.";

#[test]
fn the_model_finds_the_book_asks_for_its_availability_and_answers() {
    let mut town = Town::sample();
    town.variables = vec![("BOOKDESK_API_KEY", "key-1".into()), ("SYNTIC_API_KEY", "key-2".into())];
    let model = Server::scripted([
        calls(&[("find_book", r#"{"query": "Pride and Prejudice"}"#)]),
        calls(&[("availability", r#"{"isbn": "978-0141439518"}"#)]),
        says(TRUE_ANSWER),
    ]);
    let ran = town.run(&format!("--json ask --verbose {} {QUESTION}", model.flags()));
    let answer = ran.json();
    assert_has(
        answer["answer"].as_str().unwrap(),
        "all three copies of \"Pride and Prejudice\" by Jane Austen are out",
    );
    assert_fields(&answer, json!({"source": "model", "model_requests": 3}));
    assert_eq!(
        (each(&answer["tool_calls"], "name"), &answer["usage"]["total_tokens"]),
        (vec!["find_book".into(), "availability".into()], &json!(330))
    );
    assert_has(&ran.err, "→ availability {\"isbn\":\"978-0141439518\"}\n← {");

    let results = model.results(2);
    assert_fields(
        &results[0]["results"][0],
        json!({"isbn": "9780141439518", "title": "Pride and Prejudice", "available": 0}),
    );
    assert_fields(&results[1], json!({"copies": 3, "available": 0, "next_due_back": "2026-10-19"}));
    let first = &model.requests()[0];
    assert!(
        first.head.starts_with("POST /v1/chat/completions ")
            && first.head.contains("Bearer key-1")
            && !first.head.contains("key-2")
    );
    assert_fields(&first.body, json!({"model": "test", "stream": false, "max_tokens": 800}));
    assert_has(&first.body["messages"][0]["content"], "never guess availability");
    assert_has(&first.body["messages"][0]["content"], "Today is Monday 12 October 2026");
}

#[test]
fn the_usual_question_takes_one_request_with_the_facts_in_the_users_turn() {
    let model = Server::scripted([says(TRUE_ANSWER)]);
    let answer = Town::sample().json(&format!("ask {} {QUESTION}", model.flags()));
    assert_fields(&answer, json!({"source": "built-in", "model_requests": 1}));
    assert_eq!(each(&model.messages(0).into(), "role"), ["system", "user"]);
    assert_has(&model.messages(0)[1]["content"], "<facts>\\nNot today: all three copies");
}

#[test]
fn every_call_of_a_turn_gets_its_result_and_faults_go_back_as_errors() {
    let turn = [
        ("library_information", ""),
        ("find_book", r#"{"query": 1984}"#),
        ("find_book", "{}"),
        ("find_book", "{oops}"),
        ("dance", "{}"),
        ("availability", r#"{"isbn": "9780000000002"}"#),
        ("checkout", r#"{"book": "Emma", "card": "M001"}"#),
    ];
    let model = Server::scripted([calls(&turn), says("Hello.")]);
    Town::sample().json(&format!("ask {} hello", model.flags()));
    let results = model.results(1);
    assert_eq!((&results[0]["loan_days"], &results[1]["results"][0]["title"]), (&json!(21), &json!("1984")));
    for (result, part) in results[2..].iter().zip([
        "missing field `query`",
        "not valid JSON",
        "Unknown tool dance",
        "No book has the ISBN",
        "Unknown tool checkout",
    ]) {
        assert_has(&result["error"], part);
    }
    assert_eq!(results.len(), turn.len());
}

#[test]
fn when_the_turns_run_out_the_built_in_answer_stands_or_else_an_apology() {
    let (town, model) = (Town::sample(), Server::scripted([calls(&[("dance", "{}")])]));
    let lost = town.json(&format!("ask {} `Tell me a joke`", model.flags()));
    assert_fields(&lost, json!({"answer": "Sorry, I couldn't finish that request.", "model_requests": 8}));
    let found = town.json(&format!("ask --max-turns 2 {} {QUESTION}", model.flags()));
    assert_fields(&found, json!({"source": "built-in", "model_requests": 2}));
    assert_has(&found["answer"], "19 October 2026");
}

#[test]
fn a_server_that_is_down_slow_or_rejects_the_key_gets_a_warning_and_the_built_in_answer() {
    let mut town = Town::sample();
    town.variables = vec![("BOOKDESK_API_KEY", "sk-secret".into())];
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let rejecting = Server::scripted([status(
        401,
        json!({"error": {"code": "invalid_api_key", "message": "Wrong key sk-secret."}}),
    )]);
    let slow = Server::scripted([Reply { dawdle: Duration::from_secs(60), ..says("Late.") }]);
    for (flags, cause) in [
        (format!("--base-url http://{closed}/v1 --model m"), "Connection refused"),
        (rejecting.flags(), "HTTP 401 (invalid_api_key): Wrong key [key]."),
        (format!("--timeout 0.3 {}", slow.flags()), "timed out"),
    ] {
        let ran = town.run(&format!("ask {flags} {QUESTION}"));
        assert_eq!(ran.code, 0);
        assert_has(&ran.err, cause);
        assert_has(&ran.out, "19 October 2026");
    }
}

#[test]
fn a_chat_keeps_the_conversation_within_a_budget() {
    let model = Server::scripted([says("Hello.")]);
    let typed = format!("Is Emma in?\n{}", format!("{}\n", "well ".repeat(150)).repeat(12));
    assert_eq!(Town::sample().run_typing(&format!("chat {}", model.flags()), typed).code, 0);
    assert_eq!(each(&model.messages(1).into(), "role"), ["system", "user", "assistant", "user"]);
    assert_eq!(model.messages(1)[1]["content"], "Is Emma in?");
    let last = model.messages(12);
    assert!(last.len() < 18 && last[1]["role"] == "user" && last[0] == model.messages(0)[0]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_cancels_a_turn_and_leaves_no_trace_of_it() {
    let model = Server::scripted([Reply { dawdle: Duration::from_secs(60), ..says("Late.") }, says("Hello.")]);
    let town = Town::sample();
    let mut chat = town.command(&format!("chat {}", model.flags())).spawn().unwrap();
    let (mut keys, mut errors) = (chat.stdin.take().unwrap(), BufReader::new(chat.stderr.take().unwrap()).lines());
    keys.write_all(b"Is Emma in?\n").unwrap();
    while model.requests().is_empty() {
        std::thread::sleep(Duration::from_millis(10));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", chat.id())]).status().unwrap();
    assert_eq!(errors.next().unwrap().unwrap(), "Cancelled.");
    keys.write_all(b"thanks\n").unwrap();
    drop(keys);
    assert_eq!(chat.wait_with_output().unwrap().stdout, b"You're welcome.\n");
    assert_eq!(each(&model.messages(1).into(), "role"), ["system", "user"]);
}
