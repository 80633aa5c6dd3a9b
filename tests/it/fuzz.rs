//! Our parsers on mangled input: each must answer or refuse, and never panic, fail or hang.
//!
//! `BOOKDESK_FUZZ_SEED` and `BOOKDESK_FUZZ_ROUNDS` make it another run, or a longer one.

use bookdesk::agent::{Budget, Endpoint};
use bookdesk::assistant::Assistant;
use bookdesk::exchange::import::{Import, import};
use bookdesk::formats::Source;
use bookdesk::values::{Day, Isbn, IsbnCell, Money, WrittenDate};
use bookdesk::{access::Actor, tools};
use fastrand::Rng;

use crate::support::server::*;
use crate::support::*;

const AWKWARD: &str = "\0|\u{1b}[2J|\u{9b}|é|e\u{301}|İ|ß|ǆ|森|🦀|\u{202e}|\u{feff}|٣|９|½|\"|'|’|(|)|-|—|.|...|?|:|/|,| |\n|&|<|{|}|[|\\|0|\
    99999999999999999999|-1|1e9| by | and |the |<think>|</think>|<tool_call>|null|31st|February|12:60|\u{1d}|\u{1e}|\u{1f}";

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

/// `weight` inputs a round, each a seed with some pieces dropped, repeated, replaced or added.
fn mangled(seeds: &[impl AsRef<[u8]>], weight: u64) -> Vec<Vec<u8>> {
    let (mut rng, awkward) = (Rng::with_seed(setting("BOOKDESK_FUZZ_SEED", 1)), AWKWARD.split('|').collect::<Vec<_>>());
    let one = |_| {
        let mut bytes = seeds[rng.usize(..seeds.len())].as_ref().to_vec();
        for _ in 0..rng.usize(1..5) {
            let start = rng.usize(..=bytes.len());
            let (piece, other) =
                (start..bytes.len().min(start + rng.usize(..8)), seeds[rng.usize(..seeds.len())].as_ref());
            let instead = match rng.u8(..6) {
                0 => Vec::new(),
                1 => bytes[piece.clone()].repeat(rng.usize(2..12)),
                2 => other[rng.usize(..other.len())..].iter().take(20).copied().collect(),
                // The same length keeps a MARC record's directory right, so that its fields are reached.
                3 => piece.clone().map(|_| if rng.bool() { rng.u8(..) } else { rng.digit(10) as u8 }).collect(),
                _ => awkward[rng.usize(..awkward.len())].into(),
            };
            bytes.splice(piece, instead);
        }
        bytes
    };
    (0..weight * setting("BOOKDESK_FUZZ_ROUNDS", 1)).map(one).collect()
}

fn texts(seeds: &[&str], weight: u64) -> Vec<String> {
    mangled(seeds, weight).iter().map(|bytes| String::from_utf8_lossy(bytes).into_owned()).collect()
}

#[test]
fn a_value_that_is_read_is_read_the_same_from_its_own_spelling() {
    let seeds = [
        "978-0-14-143958-7",
        "=\"014143958X\" (pbk.)",
        "9.78014E+12",
        "2026-10-19T10:00",
        "Mon 19th Oct 2026",
        "03/04/27",
        "46314",
        "£3.50",
        "mon-fri=9-17:30 sun=closed",
    ];
    for text in texts(&seeds, 30_000) {
        let _ = (IsbnCell::read(&text), WrittenDate::read_cell(&text), bookdesk::calendar::parse_hours(&text));
        assert!(Isbn::typed(&text).is_none_or(|isbn| Isbn::typed(isbn.as_str()) == Some(isbn)), "{text:?}");
        assert!(text.parse::<Day>().ok().is_none_or(|day| day.to_string().parse() == Ok(day)), "{text:?}");
        assert!(text.parse::<Money>().ok().is_none_or(|money| money.to_string().parse() == Ok(money)), "{text:?}");
    }
}

#[test]
fn any_question_and_any_call_of_a_model_get_an_answer() {
    let examples: Vec<String> =
        crate::reader_examples::examples::all().iter().step_by(40).map(|one| one.text()).collect();
    let mut questions = texts(&examples.iter().map(String::as_str).collect::<Vec<_>>(), 400);
    questions.extend(
        ["?", "…", "the 0th one", "open 99999999999999999999th", "in 99 weeks", "#18446744073709551615"]
            .map(String::from),
    );
    let tools =
        ["find_book", "books_about", "books_like", "book_details", "opening_hours", "lending_rules", "library_service"];
    let call = |(words, tool): (&String, &&str)| {
        let names = ["query", "about", "book", "day", "item", "question", "language"];
        calls(&[(tool, &serde_json::Value::from_iter(names.map(|name| (name, words.as_str()))).to_string())])
    };
    let model = Server::scripted(questions.iter().rev().zip(tools.iter().cycle()).map(call).collect::<Vec<_>>());
    let endpoint = Endpoint { base_url: model.url.parse().unwrap(), model: "test".into(), key: None };
    Town::sample().with_library(async |library| {
        let budget = Budget { turns: 1, time: std::time::Duration::from_secs(60) };
        let mut assistant =
            Assistant::new(library.clone(), tools::registry(library, &Actor::Public), Some((endpoint, budget)));
        for question in &questions {
            match assistant.ask(question, &mut Nobody).await {
                Ok(answer) => assert!(!answer.answer.is_empty(), "{question:?}"),
                Err(error) => assert!(error.refusal().is_some(), "{question:?}: {error}"),
            }
        }
    });
}

#[test]
fn any_reply_of_a_model_server_is_a_turn_or_a_short_error() {
    let seeds = [
        calls(&[("find_book", r#"{"query": "Emma"}"#)]).body,
        says("<think>Hm.</think><tool_call>[{\"name\": \"find_book\", \"arguments\": {\"query\": \"é\"}}]</tool_call>")
            .body,
        says("```json\n{\"name\": \"find_book\", \"parameters\": \"{}\"}\n```").body,
        r#"[{"error": {"message": "No such model", "code": 404, "param": "model"}}]"#.to_owned(),
        "<html><body><h1>Bad gateway</h1></body></html>".to_owned(),
    ];
    for (reply, status) in mangled(&seeds, 20_000).iter().zip([200, 200, 400].into_iter().cycle()) {
        if let Err(error) = bookdesk::agent::turn::decode(status, reply, &|name| name == "find_book") {
            assert!(error.message.chars().count() < 1000, "{error:?}");
        }
    }
}

#[test]
fn any_file_is_loaded_or_refused() {
    let town = Town::small();
    town.all(
        "checkout A E1; title edit Holes --series `Camp Green Lake` --series-number 1 --subject Deserts --year 1998",
    );
    let seeds =
        ["marc", "marc", "marcxml", "csv", "json"].map(|format| town.text(&format!("export --format {format}")));
    Town::empty().with_library(async |library| {
        for file in mangled(&seeds, 300) {
            let imported = async {
                import(
                    &library.dry_run(),
                    &staff(),
                    || Source::from_reader("file", &file[..], None),
                    Import::default(),
                    &|_| (),
                )
                .await
            };
            if let Err(error) = imported.await {
                assert!(error.refusal().is_some(), "{error}: {:?}", String::from_utf8_lossy(&file));
            }
        }
    });
}
