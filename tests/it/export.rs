//! Giving everything back.

use crate::support::*;

#[test]
fn importing_an_export_gives_the_same_library_in_every_format() {
    let town = Town::sample();
    town.all("title add --title =SUM(A1) --author `@Smith, Jones and Co | Ltd.` --subject `'+1, two` --year -720 --volume 2 --language fr; copy add =SUM(A1) --barcode 00123");
    town.all("title add --title `Kim / (Spies, #2).`; title join Emma Persuasion; copy damaged Holes; loan claim `Gone Girl`; renew `Wolf Hall`");
    town.all(
        "hold reorder M007 `The Martian`; hold suspend M002 `The Martian` --until 2026-12-01; member add --name=-Eve",
    );
    // Ids are each library's own.
    let plain = |town: &Town| {
        town.contents()
            .split(',')
            .filter(|cell| !cell.contains("work:"))
            .map(|cell| cell.split(':').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    for (titles, others) in [("csv", "csv"), ("xlsx", "xlsx"), ("json", "json"), ("marc", "csv"), ("marcxml", "csv")] {
        let copy = Town::empty();
        for (kind, format) in [("titles", titles), ("members", others), ("loans", others), ("holds", others)] {
            town.json(&format!("export --kind {kind} --format {format} --output out"));
            let report = copy.import(town.read("out"), "");
            assert!(
                report["kind"] == kind && report["rejected_count"] == 0 && report["warning_count"] == 0,
                "{format}: {report}"
            );
        }
        let difference = plain(&copy).into_iter().zip(plain(&town)).find(|(theirs, ours)| theirs != ours);
        assert_eq!(difference, None, "{titles}");
        assert_eq!(copy.json("availability Emma")["copies"], 3);
    }
    assert_has(town.text("export"), "'=SUM(A1),\"'@Smith");
}

#[test]
fn an_export_never_replaces_a_library() {
    assert_eq!(Town::small().refused("export --output library.db"), "file_is_library");
}

#[test]
fn the_files_ending_chooses_the_format() {
    let town = Town::small();
    for (ending, format) in [("marcxml", "marcxml"), ("XML", "marcxml"), ("mrc", "marc"), ("json", "json")] {
        town.text(&format!("export --output books.{ending}"));
        assert_eq!(town.read(&format!("books.{ending}")), town.text(&format!("export --format {format}")).into_bytes());
    }
}
