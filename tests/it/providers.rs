//! The habits of real servers, each on a reply written for the purpose.

use serde_json::{Value, json};

use crate::support::server::*;
use crate::support::*;

/// Asks for a greeting, and gives the server, the answer and the warnings.
fn ask(replies: impl Into<Vec<Reply>>) -> (Server, Value, String) {
    let model = Server::scripted(replies);
    let ran = Town::small().run(&format!("--json ask --model-words {} hello", model.flags()));
    (model, ran.json(), ran.err)
}

/// The model's last message, as `--model-words` shows it.
fn words(answer: &Value) -> Option<&str> {
    answer["answer"].as_str().unwrap().split_once("unverified: ").map(|(_, words)| words)
}

fn with_calls(calls: Value, finish_reason: &str) -> Reply {
    message(json!({"tool_calls": calls}), finish_reason)
}

fn rejects(message: &str) -> Reply {
    status(400, json!({"error": {"message": message}}))
}

fn sent_calls(model: &Server, request: usize) -> Value {
    model.messages(request)[2]["tool_calls"].clone()
}

#[test]
fn arguments_in_any_form_are_accepted_and_sent_back_as_a_string_whatever_the_finish_reason() {
    let forms = [json!({}), json!(""), json!("null"), json!(null)];
    let mut calls: Vec<Value> =
        forms.iter().map(|form| json!({"function": {"name": "library_information", "arguments": form}})).collect();
    calls.push(json!({"function": {"name": "library_information"}}));
    for finish_reason in ["stop", ""] {
        let (model, ..) = ask([with_calls(calls.clone().into(), finish_reason), says("Hi.")]);
        assert_eq!(each(&model.results(1).into(), "loan_days"), ["21"; 5]);
        assert!(
            sent_calls(&model, 1)
                .as_array()
                .unwrap()
                .iter()
                .all(|call| call["function"]["arguments"] == "{}" && call["type"] == "function")
        );
    }
}

#[test]
fn empty_repeated_and_rejected_ids_are_minted() {
    let call = |id: &str| json!({"id": id, "function": {"name": "library_information"}});
    let turn = with_calls(json!([call(""), call("call_long_id"), call("call_long_id")]), "tool_calls");
    let (model, ..) = ask([
        turn,
        rejects("Tool call id was call_long_id but must be a-z, A-Z, 0-9, with a length of 9."),
        says("Hi."),
    ]);
    assert_eq!(each(&sent_calls(&model, 1), "id"), ["call00000", "call_long_id", "call00002"]);
    let ids = each(&sent_calls(&model, 2), "id");
    assert!(ids.iter().all(|id| id.len() == 9 && id.chars().all(char::is_alphanumeric)) && ids[0] != ids[2]);
    assert_eq!(each(&model.messages(2)[3..].into(), "tool_call_id"), ids);
}

#[test]
fn an_empty_list_of_calls_is_none_and_only_visible_text_is_kept() {
    let parts = json!([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi."}]);
    for content in [json!("<think>Hm.</think> Hi."), json!("Hm.</think>Hi."), json!("<thought>Hm.</thought>Hi."), parts]
    {
        let (_, answer, _) = ask([message(json!({"content": content, "tool_calls": []}), "stop")]);
        assert_eq!(words(&answer), Some("Hi."));
    }
}

#[test]
fn arguments_cut_short_are_never_run_and_the_cap_is_raised() {
    for (arguments, finish_reason) in [("", "length"), (r#"{"query": "Em"#, "tool_calls")] {
        let turn = json!([{"function": {"name": "library_information"}}, {"function": {"name": "find_book", "arguments": arguments}}]);
        let (model, answer, _) = ask([with_calls(turn, finish_reason), says("Hi.")]);
        assert_eq!(
            (&answer["tool_calls"], model.messages(1).len(), &model.requests()[1].body["max_tokens"]),
            (&json!([]), 2, &json!(2400))
        );
    }
}

#[test]
fn a_call_written_as_text_is_rescued_once_and_its_markup_never_shown() {
    let call = r#"{"name": "find_book", "arguments": {"query": "Emma"}}"#;
    let both = message(
        json!({"content": format!("<tool_call>{call}</tool_call>"), "tool_calls": [{"function": serde_json::from_str::<Value>(call).unwrap()}]}),
        "stop",
    );
    let written = [
        format!("<tool_call>[{call}]</tool_call>"),
        format!("```json\n{call}\n```"),
        r#"<function=find_book>{"query": "Emma"}</function>"#.into(),
    ];
    for reply in written.map(|text| says(&text)).into_iter().chain([both]) {
        let (model, answer, _) = ask([reply, says("Hi.")]);
        assert_eq!(
            (each(&answer["tool_calls"], "name"), &model.messages(1)[2]["content"]),
            (vec!["find_book".into()], &json!(""))
        );
    }
    let (_, answer, _) = ask([says(r#"Hi. <tool_call>{"name": "subtract", "arguments": {}}</tool_call>"#)]);
    assert_eq!((words(&answer), &answer["tool_calls"]), (Some("Hi."), &json!([])));
}

#[test]
fn neither_empty_text_nor_a_refusal_is_an_answer() {
    for (reply, why) in
        [(says(" "), "empty"), (message(json!({"content": null, "refusal": "I can't."}), "stop"), "refused")]
    {
        let (_, answer, warnings) = ask([reply]);
        assert_eq!(answer["source"], "built-in");
        assert_has(warnings, why);
    }
}

#[test]
fn reasoning_is_echoed_untouched_until_an_error_names_it() {
    let call = json!({"id": "a", "function": {"name": "library_information"}, "extra_content": {"signature": "s"}});
    let turn =
        message(json!({"reasoning_content": "Hm.", "reasoning_details": [1], "tool_calls": [call]}), "tool_calls");
    let (model, ..) = ask([turn, rejects("property 'reasoning_content' is unsupported"), says("Hi.")]);
    assert_fields(&model.messages(1)[2], json!({"reasoning_content": "Hm.", "reasoning_details": [1]}));
    assert_fields(&model.messages(2)[2], json!({"reasoning_content": null, "reasoning_details": [1]}));
    assert_eq!(sent_calls(&model, 2)[0]["extra_content"], json!({"signature": "s"}));
}

#[test]
fn bad_json_is_replayed_as_an_empty_object_with_the_error_as_its_result() {
    let (model, ..) = ask([calls(&[("find_book", "{query: Emma}")]), says("Hi.")]);
    assert_eq!(sent_calls(&model, 1)[0]["function"]["arguments"], "{}");
    assert_has(&model.results(1)[0]["error"], "key must be a string");
}

#[test]
fn a_rejected_parameter_is_changed_and_the_change_remembered() {
    let (model, answer, _) = ask([
        rejects("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        rejects("Function tools are not supported unless reasoning_effort is 'none'."),
        rejects("Unsupported value: 'temperature' does not support 0 with this model."),
        calls(&[("dance", "{}")]),
        says("Hi."),
    ]);
    assert_eq!(model.requests()[0].body["temperature"], 0);
    let expected =
        json!({"max_tokens": null, "max_completion_tokens": 800, "reasoning_effort": "none", "temperature": null});
    assert_fields(&model.requests()[4].body, expected);
    assert_eq!(words(&answer), Some("Hi."));
    assert_eq!(ask([rejects("max_tokens or max_completion_tokens, who knows")]).0.requests().len(), 2);
}

#[test]
fn schemas_are_flat_and_plain() {
    let model = Server::scripted([says("Hi.")]);
    Town::small().json(&format!("ask --staff --with weather {} hello", model.flags()));
    let request = model.requests()[0].body.to_string();
    for keyword in ["$ref", "$schema", "anyOf", "\"format\"", "\"strict\"", "tool_choice", "\"type\":[", "null"] {
        assert!(!request.contains(keyword), "{keyword}");
    }
    assert_has(
        request,
        r#""properties":{"isbn":{"type":"string","description":"An ISBN or id from find_book"}},"required":["isbn"]"#,
    );
}

#[test]
fn an_error_in_any_shape_gives_a_short_message() {
    for reply in [
        status(404, json!({"error": "No such model"})),
        status(400, json!([{"error": {"message": "No such model"}}])),
        status(422, json!({"detail": [{"msg": "No such model"}]})),
        status(403, "<html><body><h1>No such model</h1></body></html>"),
        status(200, json!({"error": {"message": "No such model"}, "choices": []})),
    ] {
        assert_has(ask([reply]).2, ": No such model. This is the built-in answer.");
    }
}

#[test]
fn a_failed_tool_use_is_told_to_the_model() {
    let (model, answer, _) =
        ask([status(400, json!({"error": {"code": "tool_use_failed", "message": "Missing query."}})), says("Hi.")]);
    assert_eq!(
        (each(&model.messages(1).into(), "role").join(" "), words(&answer)),
        ("system user assistant user".into(), Some("Hi."))
    );
    assert_has(&model.messages(1)[3]["content"], "Missing query.");
}

#[test]
fn what_may_pass_is_retried_within_the_deadline_and_nothing_else_is() {
    let slow = Reply { headers: "retry-after: 0\r\n", ..status(429, "slow") };
    assert_eq!(words(&ask([status(503, "busy"), slow, says("Hi.")]).1), Some("Hi."));
    let for_a_day = Reply { headers: "retry-after: 86400\r\n", ..status(429, "slow") };
    for reply in
        [for_a_day, status(429, json!({"error": {"code": "insufficient_quota", "message": "Pay."}})), status(401, "no")]
    {
        assert_eq!(ask([reply]).0.requests().len(), 1);
    }
}

#[test]
fn keep_alive_lines_are_passed_over_and_an_endless_body_is_not_read() {
    assert_eq!(words(&ask([Reply { dawdle: std::time::Duration::from_millis(150), ..says("Hi.") }]).1), Some("Hi."));
    assert_has(ask([status(200, " ".repeat(5 << 20))]).2, "limit of 4 MB");
}

#[test]
fn a_context_overflow_drops_the_oldest_whole_turns() {
    let model = Server::scripted([
        says("Hi."),
        says("Hi."),
        rejects("the request exceeds the available context size"),
        says("Hi."),
    ]);
    Town::small().run_typing(&format!("chat {}", model.flags()), "hello\nthanks\nhey\n");
    assert_eq!(each(&model.messages(3)[1..].into(), "content"), ["thanks", "You're welcome.", "hey"]);
}

#[test]
fn a_server_that_wants_reasoning_on_earlier_turns_gets_an_empty_one_and_one_that_rejects_it_gets_none() {
    let wants = rejects("Missing `reasoning_content` field in the assistant message at message index 2.");
    let model = Server::scripted([says("Hi."), wants, says("Hi.")]);
    assert_eq!(Town::small().run_typing(&format!("chat {}", model.flags()), "hello\nhi\nhey\n").err, "");
    assert_eq!((model.requests().len(), &model.messages(3)[4]["reasoning_content"]), (4, &json!("")));

    let turn =
        message(json!({"reasoning_content": "Hm.", "tool_calls": [{"function": {"name": "help_line"}}]}), "stop");
    let unwanted = || rejects("property 'reasoning_content' is unsupported");
    let model = Server::scripted([says("Hi."), turn, unwanted(), unwanted(), says("Hi.")]);
    assert_eq!(Town::small().run_typing(&format!("chat {}", model.flags()), "hello\nhi\n").err, "");
    assert!(!model.requests()[4].body.to_string().contains("reasoning_content"));
}

#[test]
fn a_model_without_tools_is_named_as_the_cause_at_once() {
    let (model, answer, warnings) = ask([rejects("registry.example/library/tiny:latest does not support tools")]);
    assert_has(warnings, "does not support tools, so it can look nothing up");
    assert_eq!((model.requests().len(), &answer["source"]), (1, &json!("built-in")));
}
