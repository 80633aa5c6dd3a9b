//! The docs and the help against the program.

use std::process::Command;

use crate::support::*;

/// Examples that need something done first, or that would not end by themselves.
const BEFORE: [(&str, &str); 9] = [
    ("title split", "title join 9780007119318 Emma"),
    ("copy found", "copy missing 30004"),
    ("fine refund", "copy add Emma --barcode P1 --price 5; checkout M008 P1; loan lost P1; fine pay M008; return P1"),
    ("staff password", "staff add sam"),
    ("staff role", "staff add desk; staff add sam"),
    ("staff remove", "staff add desk; staff add sam"),
    ("token role", "token add kiosk"),
    ("token revoke", "token add kiosk"),
    ("undo", "renew --member M001"),
];

#[test]
fn every_command_is_in_the_reference_and_its_example_runs() {
    let (reference, root, sample) = (include_str!("../../docs/reference.md"), bookdesk::cli::command(), Town::sample());
    for command in root.get_subcommands() {
        let row =
            reference.lines().find(|line| line.starts_with('|') && line.contains(&format!("`{}", command.get_name())));
        assert!(row.is_some(), "{}", command.get_name());
        for command in command.get_subcommands().chain([command]) {
            let help =
                command.get_after_help().unwrap_or_else(|| panic!("{} has no example", command.get_name())).to_string();
            let example = help.strip_prefix("Example: bookdesk ").unwrap().replace('"', "`");
            let words: Vec<&str> = example.split(' ').collect();
            assert!(words[..words.len().min(2)].contains(&command.get_name()), "{example}");
            assert!(
                reference
                    .lines()
                    .any(|line| line.contains(&format!("`{}", words[0])) && line.contains(command.get_name())),
                "{example}"
            );
            let town = Town::bare();
            if words[0] != "init" {
                town.write("library.db", sample.read("library.db"));
            }
            town.write("books.csv", "title\nMiddlemarch\n");
            town.write("scans.txt", "30004\n");
            town.write("box.txt", "9780141439518\n30500\n");
            if let Some(file) = example.strip_prefix("restore ") {
                town.write(file, sample.read("library.db"));
            }
            for (_, before) in BEFORE.iter().filter(|(start, _)| example.starts_with(start)) {
                town.all(before);
            }
            if words[0] == "daily" {
                town.on_the_real_day().all("daily --trust-clock");
            }
            // `meaning.rs` has the encoder that this one needs.
            if !["serve", "mcp"].contains(&words[0]) && !example.starts_with("meaning enable") {
                town.text(&example);
            }
        }
    }
}

/// Each line of the README's shell blocks, in order, with this build for `cargo run` and `cargo install`.
#[test]
fn the_readmes_commands_run() {
    let town = Town::bare();
    town.on_the_real_day();
    Town::sample().text(&format!("export --output {}", town.path("books.xlsx").display()));
    let blocks = include_str!("../../README.md").split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let mut ran = 0;
    for line in blocks.flat_map(str::lines).filter(|line| !line.starts_with("cargo install") && *line != "cargo test") {
        let command = line.strip_prefix("cargo run --release -- ").or(line.strip_prefix("bookdesk ")).unwrap();
        let command = command.split(" #").next().unwrap().replace('"', "`");
        match command.trim().strip_suffix("serve") {
            Some(flags) => assert_eq!(town.serve(flags).visitor().get("/").status, 200),
            None => drop(town.text(&command)),
        }
        ran += 1;
    }
    assert!(ran > 5);
}

#[test]
fn bash_completes_commands_and_their_flags() {
    let town = Town::bare();
    town.write("completions", town.text("completions bash"));
    let complete = |typed: &str| {
        let script = format!(
            "source completions; COMP_WORDS=(bookdesk {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _bookdesk bookdesk \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo -n ${{COMPREPLY[@]}}"
        );
        String::from_utf8(
            Command::new("bash").current_dir(town.path("")).args(["-c", &script]).output().unwrap().stdout,
        )
        .unwrap()
    };
    assert_eq!(["rest", "hold susp", "import --dry"].map(complete), ["restore", "suspend", "--dry-run"]);
}
