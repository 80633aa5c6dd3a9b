//! The docs against the program.

use crate::support::*;

#[test]
fn every_command_is_in_the_reference_and_its_example_runs() {
    let reference = include_str!("../../docs/reference.md");
    for command in bookdesk::cli::command().get_subcommands() {
        let name = command.get_name();
        assert_has(reference, &format!("`{name}"));
        for sub in command.get_subcommands() {
            assert!(
                reference.lines().any(|line| line.contains(&format!("`{name} ")) && line.contains(sub.get_name())),
                "{name} {}",
                sub.get_name()
            );
        }
        let example = command.get_after_help().unwrap().to_string().replace('"', "`");
        if !["init", "import", "stocktake", "serve", "mcp", "undo"].contains(&name) {
            Town::bare().text(&format!("--demo {}", example.strip_prefix("Example: bookdesk ").unwrap()));
        }
    }
}
