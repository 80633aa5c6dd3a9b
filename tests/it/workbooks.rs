//! Small workbooks that stand for a great many cells.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::*;

/// Written as a stream, so that each part's size comes after it, in a data descriptor.
fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipWriter::new_stream(&mut bytes);
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet><table:table table:name=\"Books\">{}{rows}\
         </table:table></office:spreadsheet></office:body></office:document-content>",
        row("", &(cell("title") + &cell("year")))
    );
    zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<m/>"),
        ("content.xml", &content),
    ])
}

fn row(attributes: &str, cells: &str) -> String {
    format!("<table:table-row {attributes}>{cells}</table:table-row>")
}

fn cell(text: &str) -> String {
    format!("<table:table-cell office:value-type=\"string\"><text:p>{text}</text:p></table:table-cell>")
}

fn xlsx(fill: impl FnOnce(&mut rust_xlsxwriter::Worksheet)) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    fill(workbook.add_worksheet().write(0, 0, "title").unwrap());
    workbook.save_to_buffer().unwrap()
}

/// The report or the refusal, with 500 MB to write to.
fn import(town: &Town, file: Vec<u8>) -> Value {
    town.write("input", file);
    let ran = town.limited("-d 500000", "--json import input").output().unwrap();
    serde_json::from_slice(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))
}

#[test]
fn a_stray_cell_far_down_an_ods_sheet_is_one_more_row() {
    let gap =
        row("table:number-rows-repeated=\"1048000\"", "<table:table-cell table:number-columns-repeated=\"16384\"/>");
    let stray = row("", &format!("<table:table-cell table:number-columns-repeated=\"80\"/>{}", cell("x")));
    let report = import(&Town::empty(), ods(&(row("", &cell("Emma")) + &gap + &stray)));
    assert_fields(&report, json!({"titles_added": 1, "rejected": [{"row": 1_048_003, "reason": "it has no title"}]}));
}

#[test]
fn an_ods_cell_is_its_value_and_its_own_words() {
    let title = "<table:table-cell office:value-type=\"string\"><office:annotation><text:p>Reorder</text:p></office:annotation>\
                 <text:p>War<text:s/>&amp; <text:span>Peace</text:span></text:p></table:table-cell>";
    let year = "<table:table-cell office:value-type=\"float\" office:value=\"1869\"><text:p>1,869.00</text:p></table:table-cell>";
    let town = Town::empty();
    assert_eq!(
        import(&town, ods(&row("table:number-rows-repeated=\"3\"", &format!("{title}{year}"))))["copies_added"],
        3
    );
    assert_fields(&town.titles()[0], json!({"title": "War & Peace", "year": 1869}));
}

#[test]
fn a_workbook_that_unpacks_or_repeats_to_far_more_than_its_size_is_refused() {
    let town = Town::empty();
    let repeated = ods(&row("table:number-rows-repeated=\"1048000\"", &cell("Emma")));
    let shared = xlsx(|sheet| (1..2000).for_each(|row| _ = sheet.write(row, 1, "x".repeat(30_000))));
    let streamed = zipped(&[("xl/sharedStrings.xml", &" ".repeat(40 << 20))]);
    let far_right = format!("<table:table-cell table:number-columns-repeated=\"998\"/>{}", cell("x"));
    let wide = ods(&row("table:number-rows-repeated=\"50000\"", &far_right));
    let picture: String = std::iter::repeat_with(fastrand::alphanumeric).take(1 << 20).collect();
    let padded = zipped(&[("xl/sharedStrings.xml", &"<si/>".repeat(8 << 20)), ("xl/media/picture", &picture)]);
    for file in [repeated, shared, wide, padded, streamed.clone()] {
        assert_eq!(import(&town, file)["error"]["code"], "too_large");
    }
    let mut understated = streamed;
    let directory = zip::ZipArchive::new(Cursor::new(&understated)).unwrap().central_directory_start() as usize;
    understated[directory + 24..][..4].copy_from_slice(&1000u32.to_le_bytes());
    assert_eq!(import(&town, understated)["error"]["code"], "malformed_file");
}

#[test]
fn a_value_in_a_far_column_is_named() {
    let town = Town::empty();
    let sheet =
        xlsx(|sheet| (1..5000).for_each(|row| _ = sheet.write(row, 0, "Emma").unwrap().write(row, 16_383, "x")));
    let text = csv("title,year", 100, |_| format!("Emma{}x", ",".repeat(16_383)));
    for file in [sheet, text.into_bytes()] {
        assert_has(&import(&town, file)["error"]["message"], "row 2 has a value in column 16384");
    }
}
