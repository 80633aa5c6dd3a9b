//! The source against the order of modules that `lib.rs` states.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => [path.with_extension("rs")].into_iter().filter(|file| file.exists()).collect(),
    }
}

#[test]
fn no_module_uses_one_of_a_later_group_and_no_page_uses_another() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let modules =
        |group: &'static str| group.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
    let groups: Vec<Vec<&str>> =
        include_str!("../../src/lib.rs").split("\n\n").map(|group| modules(group).collect()).collect();
    let mut forbidden: Vec<(PathBuf, String)> = Vec::new();
    for (at, group) in groups.iter().enumerate() {
        for (module, later) in
            group.iter().flat_map(|module| groups[at + 1..].concat().into_iter().map(move |later| (module, later)))
        {
            forbidden.push((root.join(module), format!("crate::{later}::")));
        }
    }
    for folder in ["public", "staff", "components"] {
        forbidden.extend(
            ["pages::public", "pages::staff"].map(|used| (root.join("http/pages").join(folder), used.to_owned())),
        );
    }
    forbidden.extend(["public", "staff"].map(|folder| (root.join("http/pages").join(folder), "super::".to_owned())));
    assert!(forbidden.len() > 100);
    for (folder, used) in forbidden {
        // A folder's `mod.rs` only gathers its pages.
        for file in sources(&folder).into_iter().filter(|file| used != "super::" || !file.ends_with("mod.rs")) {
            assert!(!std::fs::read_to_string(&file).unwrap().contains(&used), "{} uses {used}", file.display());
        }
    }
}
