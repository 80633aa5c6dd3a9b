//! What the built-in reader learns from, against its weights and the benchmarks.

#[path = "../train/examples.rs"]
pub mod examples;

use std::collections::HashSet;

use bookdesk::{assistant::learnt::kinds::KINDS, values::text};
use examples::Example;

#[test]
fn the_weights_were_made_from_the_examples_as_they_stand() {
    let weights = include_bytes!("../../src/assistant/learnt/weights.bin");
    assert_eq!(weights[..4], examples::checksum(), "train the reader again, as tests/train/train.rs says");
}

#[test]
fn every_kind_has_examples_and_every_example_a_kind() {
    let labelled: HashSet<String> = examples::all().into_iter().map(|example| example.kind).collect();
    assert_eq!(labelled, KINDS.iter().map(|kind| kind.name()).collect());
}

#[test]
fn no_question_of_a_benchmark_is_among_the_examples() {
    // A thank-you between two questions asks nothing.
    let all: Vec<Example> = examples::all().into_iter().filter(|example| example.kind != "thanks").collect();
    let without_names = |example: &Example| {
        let is_name = |mark: &Option<String>| matches!(mark.as_deref(), Some("t" | "a"));
        text::fold(&String::from_iter(
            example.pieces.iter().map(|(words, mark)| if is_name(mark) { "NAME" } else { words }),
        ))
    };
    let learnt: HashSet<String> = all.iter().flat_map(|one| [text::fold(&one.text()), without_names(one)]).collect();

    let own_patterns = include_str!("../bench/ask.py").lines().map(str::trim).filter(|line| line.starts_with('"'));
    let patterns = include_str!("../bench/phrasings.txt").lines().chain(own_patterns.filter(|line| line.contains('{')));
    let names = ["{title}", "{typed}", "{slipped}", "{author}"];
    let mut asked: Vec<String> = patterns
        .map(|pattern| names.iter().fold(pattern.to_owned(), |pattern, name| pattern.replace(name, "NAME")))
        .collect();
    let shared = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/bench/members/questions.jsonl");
    let shared = std::fs::read_to_string(shared).unwrap_or_default();
    for line in include_str!("../bench/members/questions.jsonl").lines().chain(shared.lines()) {
        let question: serde_json::Value = serde_json::from_str(line).unwrap();
        asked.extend(question["ask"].as_array().unwrap().iter().map(|turn| turn.as_str().unwrap().to_owned()));
    }
    assert!(all.len() > 10_000 && asked.len() > 300);
    asked.retain(|question| learnt.contains(&text::fold(question)));
    assert_eq!(asked, [""; 0]);
}
