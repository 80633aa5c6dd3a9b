//! Loading a list of books, as people really save it.

use serde_json::{Value, json};

use crate::support::*;

const CLEAN: &str = "isbn,title,author,year,copies,on_loan,due_back
9780141439518,Pride and Prejudice,Jane Austen,1813,3,2,2026-10-19
,\"Eat, Pray, Love\",Élise Gilbert,2006,1,0,
";

fn loaded(content: impl AsRef<[u8]>, flags: &str) -> Value {
    let town = Town::empty();
    let report = town.import(content, flags);
    assert_eq!(report["rejected_count"], 0, "{report}");
    town.titles()
}

fn changes(report: &Value) -> i64 {
    let counts =
        report.as_object().unwrap().iter().filter(|(name, _)| name.ends_with("_added") || name.ends_with("_updated"));
    counts.map(|(_, count)| count.as_i64().unwrap()).sum()
}

#[test]
fn a_due_date_dates_one_of_the_loans() {
    let copies = &loaded(CLEAN, "")[0]["copies"];
    assert_eq!(
        (each(copies, "status").join(" "), each(copies, "due").join(" ")),
        ("on_loan on_loan available".into(), "2026-10-19 null null".into())
    );
}

#[test]
fn a_file_as_people_save_it_gives_the_same_library() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "Notes").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write_row(2, 1, ["ISBN", "Title", "Author", "Year", "Copies", "On loan", "Due back"]).unwrap();
    sheet
        .write(3, 1, 141439513)
        .unwrap()
        .write_row(3, 2, ["Pride and Prejudice", "Jane Austen"])
        .unwrap()
        .write_row(3, 4, [1813, 3, 2, 46314])
        .unwrap();
    sheet.write_row(4, 2, ["Eat, Pray, Love", "Élise Gilbert", "2006"]).unwrap();
    let objects = [
        r#"{"isbn": 9780141439518, "title": "Pride and Prejudice", "authors": ["Jane Austen"], "year": 1813, "copies": 3, "on_loan": 2, "due_back": "2026-10-19"}"#,
        r#"{"title": "Eat, Pray, Love", "authors": [{"name": "Élise Gilbert"}], "year": 2006.0, "isbn": null}"#,
    ];
    let variants: [(Vec<u8>, &str); 11] = [
        (format!("\u{feff}Our books\r\n\r\n{},,,\r\nTotal,,,,4,2,\r\n", CLEAN.replace('\n', "\r\n")).into(), ""),
        (CLEAN.replace('\n', "\r").replace(",\"", " , \"").replace("1813,3", " 1813.0 , 3.0").replace('É', "E\u{301}").into(), ""),
        ("TÍTULO;Autor;Año;Ejemplares;Prestados;Vencimiento;ISBN\nPride and Prejudice;Jane Austen;1813;3;2;19/10/2026;=\"0141439513\"\nEat, Pray, Love;Élise Gilbert;2006\n".into(), ""),
        ("Titre\tAuteur\tAnnée\tExemplaires\tEmpruntés\tÉchéance\tEAN\nPride and Prejudice /\tJane Austen\t1813\t3\t2\t19 octobre 2026\t141439513 (pbk.)\nEat, Pray, Love\tÉlise Gilbert\t2006\n".into(), ""),
        (format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(), ""),
        (CLEAN.chars().map(|c| c as u8).collect(), "--encoding latin1"),
        (CLEAN.split_once('\n').unwrap().1.into(), "--map isbn=1 --map title=B --map author=3 --map year=4 --map copies=5 --map on_loan=6 --map due=7"),
        (format!("[{}]", objects.join(",")).into(), ""),
        (objects.join("\n").into(), ""),
        (format!("{{\"count\": 2, \"books\": [{}]}}", objects.join(",")).into(), ""),
        (workbook.save_to_buffer().unwrap(), ""),
    ];
    let clean = loaded(CLEAN, "");
    for (content, flags) in variants {
        assert_eq!(loaded(&content, flags), clean, "{}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn xls_and_ods_workbooks_load_like_the_same_rows_in_csv() {
    let rows = "Title,Author,ISBN,Year,Copies\nEmma,Jane Austen,9780141439587,1815,2\n\
        1984,George Orwell,0451524934,1949,1\nLes Misérables,Victor Hugo,9780451419439,1862,1\n";
    assert_eq!(loaded(include_bytes!("fixtures/books.xls"), ""), loaded(rows, ""));
    assert_eq!(loaded(include_bytes!("fixtures/books.ods"), ""), loaded(rows, ""));
}

#[test]
fn what_cannot_be_told_gets_a_message_that_names_the_flag_and_loads_nothing() {
    let town = Town::empty();
    for (content, part) in [
        (CLEAN.chars().map(|c| c as u8).collect::<Vec<u8>>(), "--encoding windows-1252"),
        (CLEAN.replace("2026-10-19", "03/11/2026").into(), "--date-order"),
        (
            "Kirja,Kirjailija\nSeitsemän veljestä ja muita,Kivi\n".into(),
            "among 1 \\\"Kirja\\\", 2 \\\"Kirjailija\\\"; say which it is, as in --map title=1.",
        ),
        ("title\n".into(), "no rows"),
        ("title,author\n\"Emma,Austen\nKim,Kipling\n".into(), "never closed"),
        (format!("title\n{}", "x".repeat(2 << 20)).into(), "limit of 1 MB"),
        ("[".repeat(5000).into(), "recursion limit"),
    ] {
        assert_has(&town.import(content, "")["error"]["message"], part);
    }
    assert_eq!(town.titles(), json!([]));
}

#[test]
fn the_order_of_day_and_month_is_settled_by_the_whole_column_or_by_flag() {
    let due =
        |rows: &str, flags| loaded(format!("title,due\nEmma,03/11/2026\n{rows}"), flags)[0]["copies"][0]["due"].clone();
    assert_eq!(
        [due("Kim,25/11/2026\n", ""), due("Kim,11/25/2026\n", ""), due("", "--date-order day-first")],
        ["2026-11-03", "2026-03-11", "2026-11-03"]
    );
}

#[test]
fn a_bad_row_is_reported_and_written_out_and_the_others_load() {
    let town = Town::empty();
    town.write(
        "books.csv",
        "title,copies,isbn\nEmma,1,9780141439519\n\n,2,\nKim,some,\nEat, Pray,1,x\nHoles,1,9.78044E+12\n",
    );
    let dry = town.run("--json import books.csv --dry-run").json();
    assert_eq!(town.titles(), json!([]));
    let ran = town.run("--json import books.csv --rejects bad.csv");
    let report = ran.json();
    assert_eq!(
        (ran.code, each(&report["rejected"], "row").join(" "), each(&report["warnings"], "row").join(" ")),
        (1, "4 5 6".into(), "2 7".into())
    );
    assert_eq!((&dry["rejected"], &dry["titles_added"]), (&report["rejected"], &json!(2)));
    assert_eq!(each(&town.titles(), "isbns"), ["[\"9780141439519\"]", "[]"]);
    assert_has(
        String::from_utf8(town.read("bad.csv")).unwrap(),
        "title,copies,isbn,rejected_because\n,2,,it has no title\nKim,some,,",
    );
    assert_eq!(town.refused("import books.csv --rejects library.db"), "file_is_library");
}

#[test]
fn an_ordinal_is_not_a_count_and_what_is_not_owned_is_not_a_copy() {
    let titles = loaded(
        "Titulo;Nº exemplar;Owned?;Local\n\"Mort (Discworld, #4)\";7;Yes;REF\nKim;1;No;\n",
        "--reference-if local=ref",
    );
    assert_fields(&titles[0], json!({"title": "Mort", "series": "Discworld", "series_number": "4"}));
    assert_eq!((each(&titles[0]["copies"], "reference"), &titles[1]["copies"]), (vec!["true".into()], &json!([])));
}

#[test]
fn importing_again_changes_nothing_and_undoes_nothing_done_at_the_desk() {
    let town = Town::small();
    let file = "title,author,barcode,copies,on_loan\nKim,Kipling,,2,1\nKim,Kipling,,,\nKim,Someone Else,,,\nUlysses,Joyce,U1,,1\nBeloved,Morrison,,,\nMisery,King,,,\n";
    assert_fields(&town.import(file, ""), json!({"titles_added": 5, "copies_added": 7, "loans_added": 2}));
    assert_eq!(changes(&town.import(file, "")), 0);
    town.all("return `Kim by Kipling` U1; copy edit U1 --barcode U2; title edit Beloved --title Jazz; title remove Misery; copy withdraw `Kim by Kipling`");
    let before = town.contents();
    assert_eq!((changes(&town.import(file, "")), town.contents()), (0, before));
}

#[test]
fn new_barcodes_go_to_unlabelled_copies_first_and_a_delivery_adds_copies() {
    let town = Town::with_titles("title,copies\nEmma,2\n");
    assert_fields(
        &town.import("title,barcode,year\nEmma,1,1815\nEmma,2,\nEmma,3,\n", ""),
        json!({"copies_added": 1, "titles_updated": 1}),
    );
    assert_has(&town.import("title,barcode\nKim,3\n", "")["rejected"][0]["reason"], "is on a copy of");
    town.import("title\nEmma\n", "--add-copies");
    assert_eq!(each(&town.titles()[0]["copies"], "barcode"), ["1", "2", "3", "BDC0000001"]);
}

#[test]
fn the_volumes_of_a_set_that_share_an_isbn_stay_apart() {
    let town =
        Town::with_titles("title,isbn\nBiology 1,9780141439518\nBiology 2,9780141439518\nBIOLOGY 1.,0141439513\n");
    assert_eq!(each(&town.json("search 9780141439518")["results"], "copies"), ["2", "1"]);
}

#[test]
fn an_import_is_taken_back_unless_something_from_it_has_been_lent() {
    let town = Town::small();
    let (before, file) = (town.contents(), "title,author,year,on_loan\nKim,Kipling,1901,1\nHoles,Louis Sachar,1998,\n");
    town.import(file, "");
    town.all("import undo");
    assert_eq!((town.contents(), town.json("search kim")["results"].clone()), (before, json!([])));
    town.import(file, "");
    town.all("return Kim");
    assert_eq!(town.refused("import undo"), "import_in_use");
}

#[test]
fn reads_go_on_during_an_import_and_a_kill_leaves_nothing_half_loaded() {
    let town = Town::small();
    let before = town.contents();
    town.write("big.csv", (0..400_000).fold("title\n".to_owned(), |csv, n| csv + &format!("Book number {n}\n")));
    let mut import = town.command("import big.csv").spawn().unwrap();
    while town.path("library.db-wal").metadata().map_or(0, |log| log.len()) < 100_000 {
        assert!(import.try_wait().unwrap().is_none(), "the import ended before it could be killed");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert_eq!(town.available("Emma"), 2);
    import.kill().and_then(|()| import.wait()).unwrap();
    assert_eq!(town.contents(), before);
}

#[test]
fn a_status_in_several_words_is_read_and_an_unknown_one_is_warned_of() {
    let town = Town::empty();
    let rows = "A,Lost and paid,\nB,Withdrawn 2019,\nC,On order,\nD,,REF\nE,Checked out,\nF,Checked in,\nG,Not lost,\n";
    let report = town.import(format!("title,status,reference\n{rows}"), "");
    assert_eq!(["A", "B", "C", "D", "E", "F", "G"].map(|title| town.available(title)), [0, 0, 0, 0, 0, 1, 1]);
    assert_eq!(each(&report["warnings"], "row"), ["8"]);
}

#[test]
fn a_json_record_may_have_a_field_that_is_named_like_a_wrapper() {
    let lines = "{\"library\": \"Central\", \"holds\": 2, \"title\": \"Emma\"}\n{\"title\": \"Holes\"}\n";
    assert_eq!(Town::empty().import(lines, "")["titles_added"], 2);
}

#[test]
fn json_records_are_under_a_key_only_in_a_file_that_is_one_object() {
    let emma = r#"{"items": [{"barcode": "E1"}, {"barcode": "E2"}], "title": "Emma"}"#;
    for (file, titles, copies) in [
        (format!("{emma}\n{{\"title\": \"Kim\"}}"), 2, 3),
        (format!("[{emma}]"), 1, 2),
        (format!(r#"{{"title": "Our stock", "author": "The library", "items": [{emma}]}}"#), 1, 2),
        (format!(r#"{{"data": {{"total": 1, "books": [{emma}]}}}}"#), 1, 2),
        (r#"{"library": {"name": "Central"}, "holds": 2, "title": "Emma"}"#.to_owned(), 1, 1),
    ] {
        let report = Town::empty().import(&*file, "");
        assert_eq!([&report["titles_added"], &report["copies_added"]], [titles, copies], "{file}");
    }
}

#[test]
fn a_title_that_was_edited_and_then_taken_back_can_be_imported_again() {
    let town = Town::with_titles("title\nDune\n");
    town.all("title edit Dune --year 1965; import undo");
    assert_eq!(town.import("title\nDune\n", "")["titles_added"], 1);
}
