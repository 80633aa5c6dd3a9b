//! The labelled examples, as they are written in their files.

use std::path::{Path, PathBuf};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/assistant/examples");

#[derive(Clone)]
pub struct Example {
    pub kind: String,
    /// The text in pieces, each with its mark or none.
    pub pieces: Vec<(String, Option<String>)>,
}

impl Example {
    pub fn text(&self) -> String {
        self.pieces.iter().map(|(text, _)| text.as_str()).collect()
    }
}

pub fn all() -> Vec<Example> {
    let mut examples = Vec::new();
    for file in files().iter().filter(|file| file.extension().unwrap() == "txt") {
        let mut kind = String::new();
        for line in read(file).lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
                Some(heading) => heading.clone_into(&mut kind),
                None => examples.push(Example { kind: kind.clone(), pieces: pieces(line) }),
            }
        }
    }
    examples
}

/// It stands at the head of the weights, so that a test can tell when they are out of date.
pub fn checksum() -> [u8; 4] {
    let lines: String =
        files().iter().flat_map(|file| read(file).lines().map(String::from).collect::<Vec<_>>()).collect();
    crc32fast::hash(lines.as_bytes()).to_be_bytes()
}

pub fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap()
}

fn files() -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = std::fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending != "md"));
    files.sort();
    files
}

fn pieces(line: &str) -> Vec<(String, Option<String>)> {
    let piece = |(at, piece): (usize, &str)| match at % 2 {
        0 => (piece.to_owned(), None),
        _ => {
            let (mark, words) = piece.split_once(':').unwrap_or_else(|| panic!("a mark has no name: {line}"));
            (words.to_owned(), Some(mark.to_owned()))
        }
    };
    line.split(['{', '}']).enumerate().map(piece).collect()
}
