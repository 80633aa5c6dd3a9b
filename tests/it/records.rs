//! Summaries, covers and the other details of a record: in, out, and through an edit.

use serde_json::json;

use crate::support::*;

const MARC: &str = r#"<record><leader>00000nam a2200000 a 4500</leader>
<datafield tag="024" ind1="1" ind2=" "><subfield code="a">025192110825</subfield></datafield>
<datafield tag="082" ind1="0" ind2="4"><subfield code="a">823/.914</subfield></datafield>
<datafield tag="245" ind1="1" ind2="0"><subfield code="a">Wintersmith</subfield></datafield>
<datafield tag="300" ind1=" " ind2=" "><subfield code="a">323 p. :</subfield><subfield code="b">ill.</subfield></datafield>
<datafield tag="520" ind1=" " ind2=" "><subfield code="a">A young witch dances with winter.</subfield></datafield>
<datafield tag="520" ind1="4" ind2=" "><subfield code="a">Mild peril.</subfield></datafield>
<datafield tag="521" ind1="0" ind2=" "><subfield code="a">4.9.</subfield></datafield>
<datafield tag="521" ind1="1" ind2=" "><subfield code="a">009-012.</subfield></datafield>
<datafield tag="800" ind1="1" ind2=" "><subfield code="a">Pratchett, Terry.</subfield><subfield code="t">Tiffany Aching ;</subfield><subfield code="v">3.</subfield></datafield>
<datafield tag="856" ind1="4" ind2="2"><subfield code="u">https://example.org/wintersmith</subfield></datafield>
<datafield tag="856" ind1="4" ind2="2"><subfield code="u">javascript:alert(1)</subfield></datafield>
<datafield tag="952" ind1=" " ind2=" "><subfield code="p">W1</subfield><subfield code="h">No. 7</subfield></datafield>
</record>"#;

#[track_caller]
fn assert_is_whole(town: &Town) {
    let edition = &town.json("title show Wintersmith")["editions"][0];
    let expected = json!({
        "summary": "A young witch dances with winter.", "reading_age": "Ages 9-12", "extent": "323 p.",
        "class_number": "823.914", "upc": "025192110825", "links": ["https://example.org/wintersmith"],
        "series": "Tiffany Aching", "series_number": "3",
    });
    assert_fields(edition, expected);
    assert_eq!(edition["copies"][0]["issue"], "No. 7");
}

#[test]
fn a_marc_record_keeps_its_summary_and_details_through_every_export() {
    let town = Town::with_titles(MARC);
    assert_is_whole(&town);
    assert_eq!(town.found("025192110825"), ["Wintersmith"]);
    assert_is_whole(&Town::with_titles(&town.text("export --format marcxml")));
    for format in ["csv", "json"] {
        let moved = Town::with_titles(&town.text(&format!("export --format {format}")));
        assert_is_whole(&moved);
        assert_is_whole(&Town::with_titles(&moved.text("export --format marc")));
    }
    town.all("title edit Wintersmith --summary `Snow.`");
    let edited = town.text("export --format marcxml");
    assert!(edited.contains("Snow.") && edited.contains("ill.") && !edited.contains("witch"), "{edited}");
}

#[test]
fn the_upgrade_reads_them_from_the_stored_records_and_leaves_an_edit_undoable() {
    let town = Town::with_titles(MARC);
    town.all("title edit Wintersmith --publisher Doubleday");
    let without =
        |details: &str| format!("json_remove({details}, '$.reading_age', '$.extent', '$.class_number', '$.links')");
    let snapshots = ["$[1].before.details", "$[1].after.details"]
        .map(|at| format!("'{at}', {}", without(&format!("changes -> '{at}'"))));
    let as_it_was_stored = format!(
        "DELETE FROM summaries; UPDATE copies SET issue = NULL; UPDATE titles SET details = {};
         UPDATE actions SET changes = json_set(changes, {}) WHERE name = 'title edit';
         INSERT INTO unfinished_upgrades VALUES ('reread marc')",
        without("details"),
        snapshots.join(", ")
    );
    town.sql().execute_batch(&as_it_was_stored).unwrap();
    assert_is_whole(&town);
    town.all("undo; check");
    assert_is_whole(&town);
    assert!(town.json("title show Wintersmith")["editions"][0]["publisher"].is_null());
}

#[test]
fn a_long_or_marked_up_summary_never_costs_its_row() {
    let town = Town::empty();
    let long = "é word ".repeat(5000);
    let report = town
        .import(format!("Title,Description\nLong,{long}\nMarked,<p>Fish &amp; <b>chips</b>.</p><p>1 < 2</p>\n"), "");
    assert_fields(&report, json!({"titles_added": 2, "rejected_count": 0}));
    assert_has(&report["warnings"], "cut at the limit of 10000");
    assert_eq!(town.json("title show Marked")["summary"], "Fish & chips. 1 < 2");
    let kept = town.json("title show Long")["summary"].clone();
    assert_eq!(Town::with_titles(&town.text("export --format marc")).json("title show Long")["summary"], kept);
    assert_eq!(town.refused(&format!("title edit Long --summary `{long}`")), "too_long");
}

#[test]
fn a_summary_comes_and_goes_with_imports_edits_and_undo() {
    let town = Town::small();
    let summary = || town.json("title show Holes")["summary"].clone();
    let file = "title,author,summary\nHoles,Louis Sachar,Boys dig.\n";
    assert_eq!([town.import(file, ""), town.import(file, "")].map(|report| report["titles_updated"].clone()), [1, 0]);
    town.all("import undo 3");
    assert!(summary().is_null());
    town.all("title edit Holes --summary `A curse.`").import(file, "");
    town.all("title remove Holes; undo");
    assert_eq!(summary(), "A curse.");
    town.all("title edit Holes --summary=");
    assert!(summary().is_null());
    assert_eq!(town.refused("title edit Holes --link javascript:alert(1)"), "invalid_field");
}

#[test]
fn a_cover_is_checked_stored_served_by_us_and_undone() {
    let town = Town::small();
    for (content, code) in [
        ("<svg onload=alert(1)/>".to_owned(), "invalid_cover"),
        (picture(1), "invalid_cover"),
        (picture(64) + &"x".repeat(2 << 20), "too_large"),
    ] {
        town.write("cover.gif", content);
        assert_eq!(town.refused("title cover Holes cover.gif"), code);
    }
    town.write("cover.png", picture(64));
    let work = town.json("title cover Holes cover.png");
    let address = format!("/covers/{}", work["cover"]);
    let server = town.serve("");
    let cover = server.visitor().get(&address);
    assert_eq!((cover.header("content-type"), &cover.body), (Some("image/gif"), &picture(64)));
    let page = || server.visitor().get("/search?q=holes").body;
    assert_has(page(), &format!("src=\"{address}\""));
    town.all("title cover Holes --remove");
    assert!(page().contains("cover colour-") && !page().contains("<img"));
    assert_eq!(town.all("undo").json("title show Holes")["cover"], work["cover"]);
    let program = server.with_token(&town);
    assert_eq!(program.send("POST", "/api/titles/Emma/cover", "", picture(80)).status, 200);
    assert_eq!(server.visitor().get("/covers/12").status, 404);
}
