//! The check of a model's words. The answers in `fixtures/` are model-written and model-labelled.

use bookdesk::agent::{Budget, Endpoint};
use bookdesk::assistant::Assistant;
use bookdesk::{access::Actor, tools};

use crate::support::server::*;
use crate::support::*;

/// For each line of a question, a tab and a model's answer: why the answer was set aside, if it was.
fn verdicts(lines: &str) -> Vec<(&str, Option<String>)> {
    let cases: Vec<(&str, &str)> = lines.lines().filter_map(|line| line.split_once('\t')).collect();
    let model = Server::scripted(cases.iter().map(|(_, answer)| says(answer)).collect::<Vec<_>>());
    let endpoint = Endpoint { base_url: model.url.parse().unwrap(), model: "test".into(), key: None };
    let budget = Budget { turns: 1, time: std::time::Duration::from_secs(60) };
    Town::sample().with_library(async |library| {
        let mut verdicts = Vec::new();
        for (line, (question, words)) in lines.lines().zip(cases) {
            let mut assistant = Assistant::new(
                library.clone(),
                tools::registry(library, &Actor::Public),
                Some((endpoint.clone(), budget)),
            );
            let answer = assistant.ask(question, &mut Nobody).await.unwrap();
            assert_eq!(
                answer.answer.starts_with(words) && answer.source.word() == "model",
                answer.set_aside.is_none(),
                "{line}"
            );
            verdicts.push((line, answer.set_aside.map(|(_, why)| why)));
        }
        verdicts
    })
}

#[test]
fn no_false_answer_reaches_the_member() {
    let verdicts = verdicts(include_str!("fixtures/false_answers.tsv"));
    let kept: Vec<_> = verdicts.iter().filter(|(_, why)| why.is_none()).collect();
    assert!(verdicts.len() >= 100 && kept.is_empty(), "{kept:#?}");
}

#[test]
fn four_in_five_true_answers_are_kept() {
    let verdicts = verdicts(include_str!("fixtures/true_answers.tsv"));
    let set_aside: Vec<String> =
        verdicts.iter().filter_map(|(line, why)| Some(format!("{line}\n    {}", why.as_ref()?))).collect();
    assert!(
        set_aside.len() * 5 <= verdicts.len(),
        "{} of {}:\n{}",
        set_aside.len(),
        verdicts.len(),
        set_aside.join("\n")
    );
}

#[test]
fn a_turn_without_library_facts_keeps_its_words_unless_they_make_a_claim() {
    let lines = "hello\tHello! I can check whether a book is available.\nTell me a joke\tWhy did the owl hoot? Nobody knows.\n\
        hello\tHello! Emma is on the shelf.\nhello\tHi. I've reserved Dune for you.\nhello\tHello, you owe $4.\nRenew my books\tAll done!";
    let kept: Vec<bool> = verdicts(lines).iter().map(|(_, why)| why.is_none()).collect();
    assert_eq!(kept, [true, true, false, false, false, false]);
}

#[test]
fn only_verbose_shows_what_was_set_aside_and_why() {
    let (town, model) = (Town::sample(), Server::scripted([says("Yes, it is on the shelf.")]));
    let quiet = town.run(&format!("--json ask {} `Is The Martian in?`", model.flags()));
    assert!(quiet.json()["source"] == "built-in" && !(quiet.out + &quiet.err).contains("Yes, it is"));
    assert_has(
        town.run(&format!("ask -v {} `Is The Martian in?`", model.flags())).err,
        "Set aside, because it says yes",
    );
}
