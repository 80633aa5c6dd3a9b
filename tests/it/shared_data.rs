//! Real files that are not ours to ship. `.ci/run` runs these when `BOOKDESK_TEST_DATA` can name their folder.

use std::path::PathBuf;

use bookdesk::agent::turn;
use bookdesk::formats::marc::marc8;
use bookdesk::values::{IsbnCell, text};
use serde_json::{Value, json};

use crate::support::*;

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var("BOOKDESK_TEST_DATA").expect("BOOKDESK_TEST_DATA names the data folder")).join(name)
}

fn table(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(data(name)).unwrap();
    text.lines()
        .filter(|line| !line.starts_with('#'))
        .skip(1)
        .map(|line| line.split('\t').map(str::to_owned).collect())
        .collect()
}

/// Imports a file twice, and gives the first report.
fn load(town: &Town, name: &str, flags: &str) -> Value {
    let import = |flags: &str| town.run(&format!("--json import `{}` {flags}", data(name).display())).json();
    if let Some(flag) = flags.split(' ').next().filter(|flag| !flag.is_empty()) {
        assert_has(&import("")["error"]["message"], flag);
    }
    let (report, before) = (import(flags), town.contents());
    import(flags);
    assert!(town.contents() == before, "a second import of {name} changed something");
    report
}

#[test]
#[ignore = "needs BOOKDESK_TEST_DATA"]
fn every_list_loads_or_names_the_flag_that_it_needs() {
    for (name, flags, rows, copies, rejected) in [
        ("aci-santantonio-town-library-it.json", "", 9289, 9289, 0),
        ("bookcrossing-latin1-semicolon.csv", "--encoding windows-1252", 3639, 3639, 0),
        ("calibre-resaved-in-excel.csv", "", 233, 233, 0),
        ("goodreads-31col.csv", "", 232, 0, 0),
        ("goodreads-padded.csv", "", 112, 0, 0),
        ("home-library-es.xlsx", "--map title=3 --map author=2", 888, 888, 0),
        ("koha-patrons-sample.csv", "", 2, 0, 0),
        ("libib-2rows.csv", "", 2, 2, 0),
        ("library-carpentry-10k.csv", "", 10_000, 10_000, 0),
        ("librarything-49col.tsv", "", 3, 3, 0),
        ("office-library-en.xlsx", "", 1838, 1838, 0),
        ("school-library-es.xlsx", "", 777, 777, 0),
        ("slims-biblio-semicolon.csv", "--map title=1 --map isbn=4 --map author=16", 100, 100, 0),
        ("small-library-br-a.csv", "", 467, 459, 8),
        ("storygraph.csv", "", 193, 4, 0),
    ] {
        let report = load(&Town::empty(), &format!("lists/{name}"), flags);
        assert_eq!(
            ["rows", "copies_added", "rejected_count"].map(|count| report[count].as_i64().unwrap()),
            [rows, copies, rejected],
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs BOOKDESK_TEST_DATA"]
fn goodbooks_loads_as_it_is_with_its_isbns_restored() {
    let town = Town::empty();
    assert_fields(&load(&town, "lists/goodbooks-10k.csv", ""), json!({"titles_added": 10_000, "rejected_count": 0}));
    assert_fields(
        &town.json("availability `The Hunger Games`"),
        json!({"isbns": ["9780439023481"], "series": "The Hunger Games", "available": 1}),
    );
}

#[test]
#[ignore = "needs BOOKDESK_TEST_DATA, and yaz-marcdump"]
fn every_marc_file_has_the_titles_and_isbns_that_pymarc_reads_and_exports_cleanly() {
    let files =
        std::fs::read_dir(data("marc")).unwrap().map(|entry| entry.unwrap()).filter(|entry| entry.path().is_file());
    for name in files.map(|entry| entry.file_name().into_string().unwrap()) {
        let flags = match name.as_str() {
            "pymarc-1251.mrc" => "--encoding windows-1251",
            "rubymarc-marc8_accented_chars.mrc" => "--encoding marc-8",
            _ => "",
        };
        let town = Town::empty();
        let (report, titles) = (load(&town, &format!("marc/{name}"), flags), town.titles());
        let (rejected, expected) = (each(&report["rejected"], "row"), format!("marc/expected/{name}.tsv"));
        let letters = |text: &str| text::fold(text).replace(' ', "");
        let (ours, isbns) = (
            letters(&["title", "volume"].map(|field| each(&titles, field).join(" ")).concat()),
            each(&titles, "isbns").concat(),
        );
        for row in if data(&expected).exists() { table(&expected) } else { Vec::new() } {
            if rejected.contains(&row[0]) {
                assert!(row[2].is_empty() || row[8].contains("unmapped"), "{name} {row:?}");
            } else if !row[8].contains("leader09") {
                let main = row[2].split([':', '/', '=', ';', '[', '.']).next().unwrap();
                assert!(ours.contains(&letters(main)), "{name} {row:?}");
                assert!(
                    IsbnCell::read(&row[4]).isbns.iter().all(|isbn| isbns.contains(isbn.as_str())),
                    "{name} {row:?}"
                );
            }
        }
        town.json("export --format marc --output out.mrc");
        let dump = std::process::Command::new("yaz-marcdump").arg("-n").arg(town.path("out.mrc")).output().unwrap();
        assert!(dump.status.success() && dump.stdout.is_empty() && dump.stderr.is_empty(), "{name}: {dump:?}");
    }
}

#[test]
#[ignore = "needs BOOKDESK_TEST_DATA"]
fn marc_8_is_decoded_line_for_line() {
    let (encoded, decoded) = (
        std::fs::read(data("marc/expected/marc8-lines.txt")).unwrap(),
        std::fs::read_to_string(data("marc/expected/marc8-lines.utf8.txt")).unwrap(),
    );
    let lines = encoded.split(|&byte| byte == b'\n').zip(decoded.lines());
    let wrong: Vec<_> = lines
        .map(|(line, expected)| (marc8::decode(line).map(|ours| text::clean(&ours)), text::clean(expected)))
        .filter(|(ours, expected)| ours.as_ref() != Some(expected))
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
#[ignore = "needs BOOKDESK_TEST_DATA"]
fn every_recorded_reply_is_read_as_its_index_says() {
    for row in table("wire/index.tsv") {
        let (name, expected): (_, Value) = (&row[0], serde_json::from_str(&row[5]).unwrap());
        let turn =
            match turn::decode(row[4].parse().unwrap(), &std::fs::read(data("wire").join(name)).unwrap(), &|_| false) {
                Ok(turn) => turn,
                Err(error) => {
                    assert!(
                        error.message.starts_with(expected["error"]["message"].as_str().unwrap()),
                        "{name}: {error}"
                    );
                    assert_eq!(
                        error.code.unwrap_or("null".into()),
                        expected["error"]["code"].to_string().trim_matches('"'),
                        "{name}"
                    );
                    continue;
                }
            };
        let was_cut = expected["finish_reason"] == "length" || expected["calls"][0]["truncated_arguments"].is_string();
        assert_eq!((turn.cut_short, turn.refusal.as_deref()), (was_cut, expected["refusal"].as_str()), "{name}");
        let calls: Value = turn
            .calls
            .iter()
            .map(|call| json!({"name": call.call.name, "arguments": call.call.arguments.clone().ok()}))
            .collect();
        assert!(was_cut || calls == expected["calls"], "{name}: {calls}");
        let visible =
            expected["text"].as_str().unwrap().rsplit("</think>").next().unwrap().split("<tool_call>").next().unwrap();
        assert_eq!(turn.text, visible.trim(), "{name}");
    }
}
