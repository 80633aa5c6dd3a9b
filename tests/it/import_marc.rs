//! Loading MARC, and giving it back.

use serde_json::json;

use crate::support::*;

/// A record in ISO 2709, from fields written as a tag and its content with `$` before each subfield.
fn record(coding: char, fields: &[&[u8]]) -> Vec<u8> {
    let (mut directory, mut data) = (Vec::new(), Vec::new());
    for field in fields {
        directory.extend([&field[..3], format!("{:04}{:05}", field.len() - 2, data.len()).as_bytes()].concat());
        data.extend(field[3..].iter().map(|&byte| if byte == b'$' { 0x1f } else { byte }).chain([0x1e]));
    }
    let leader = format!("{:05}nam {coding}22{:05} a 4500", 26 + directory.len() + data.len(), 25 + directory.len());
    [leader.as_bytes(), &directory, b"\x1e", &data, b"\x1d"].concat()
}

fn koha_record() -> Vec<u8> {
    record(
        'a',
        &[
            b"001r1",
            b"020  $a0141439513 (pbk.) :",
            b"1001 $aAusten, Jane,$d1775-1817.",
            b"24510$aPride and prejudice :$ba novel /$cJane Austen.",
            b"260  $bPenguin,$cc2003.",
            b"500  $aA note that only MARC keeps.",
            "88010$6245-01$a傲慢与偏见 /".as_bytes(),
            b"952  $aMAIN$cFIC$d2014-05-07$oF AUS$p001$q2026-10-19$yBK",
            b"952  $71$p002",
            b"952  $11$p003",
            b"952  $01$p004",
            b"952  $aA note, not a copy.",
        ],
    )
}

#[test]
fn a_koha_record_gives_its_title_and_its_copies() {
    let town = Town::empty();
    town.import(koha_record(), "");
    let title = &town.titles()[0];
    assert_fields(
        title,
        json!({"title": "Pride and prejudice: a novel", "authors": ["Austen, Jane"], "isbns": ["9780141439518"], "year": 2003}),
    );
    assert_eq!(each(&title["copies"], "status"), ["on_loan", "available", "lost", "withdrawn"]);
    assert_fields(
        &title["copies"][0],
        json!({"barcode": "001", "due": "2026-10-19", "shelf": "MAIN, FIC", "shelf_mark": "F AUS", "item_type": "BK"}),
    );
    assert_fields(&town.json("search 偏见")["results"][0], json!({"copies": 2, "available": 0, "reference": 1}));
}

#[test]
fn a_marc_export_keeps_the_original_and_tells_of_today() {
    let town = Town::small();
    town.import(koha_record(), "");
    town.all("return 001; title edit 001 --year 1813");
    let xml = town.text("export --format marcxml");
    for part in ["A note that only MARC keeps.", "2014-05-07", "A note, not a copy.", "傲慢与偏见", ">1813<"] {
        assert_has(&xml, part);
    }
    assert!(!xml.contains("2026-10-19"));
}

#[test]
fn copies_come_from_holdings_fields_a_map_or_a_flag() {
    let barcodes = |fields: &[&[u8]], flags: &str| {
        let town = Town::empty();
        let report = town.import(record('a', fields), flags);
        (each(&town.titles()[0]["copies"], "barcode").join(" "), report["notes"].to_string().contains("--copies"))
    };
    assert_eq!(barcodes(&[b"24500$aKim", b"852  $bMAIN$hF KIP", b"876  $p7", b"876  $p8"], ""), ("7 8".into(), false));
    assert_eq!(barcodes(&[b"2001 $aKim$eroman", b"995  $f9"], ""), ("9".into(), false));
    assert_eq!(barcodes(&[b"24500$aKim", b"949  $i5"], "--map barcode=949$i"), ("5".into(), false));
    assert_eq!(barcodes(&[b"24500$aKim", b"949  $i5"], ""), (String::new(), true));
    assert_eq!(barcodes(&[b"24500$aKim"], "--copies 1"), ("BDC0000001".into(), false));
}

#[test]
fn every_form_of_marc_gives_the_same_text() {
    let xml = "<m:collection xmlns:m='x'><m:record><m:leader>00000nam a22</m:leader><m:datafield tag='245' ind1='0' ind2='0'>\
               <m:subfield code='a'>Les mis&#233;rables &amp; co /</m:subfield></m:datafield></m:record></m:collection>";
    let json = json!({"leader": "00000nam a22", "fields": [{"245": {"subfields": [{"a": "Les misérables & co /"}]}}]})
        .to_string();
    let forms = [
        (record(' ', &[b"24500$aLes mis\xe2erables & co /"]), ""),
        (record(' ', &[b"24500$aLes mis\xe9rables & co"]), "--encoding latin1"),
        (xml.into(), ""),
        (json.into(), ""),
    ];
    for (content, flags) in forms {
        let town = Town::empty();
        town.import(content, flags);
        assert_eq!(each(&town.titles(), "title"), ["Les misérables & co"]);
    }
}

#[test]
fn text_that_is_not_marc_8_is_never_stored_as_if_it_were() {
    let town = Town::empty();
    for (coding, title) in [
        ('a', &b"24500$aLes mis\xe2erables"[..]),
        (' ', b"24500$a\xc2\xee\xe9\xed\xe0 \xe8 \xec\xe8\xf0"),
        (' ', b"24500$aUn \xe9t\xe9 \xe0 Paris"),
    ] {
        assert_has(&town.import(record(coding, &[title]), "")["error"]["message"], "--encoding");
    }
}

#[test]
fn a_damaged_record_costs_only_itself() {
    let mut damaged = koha_record();
    damaged.drain(30..37);
    let report = Town::empty().import([damaged, koha_record()].concat(), "");
    assert_eq!((each(&report["rejected"], "row"), &report["titles_added"]), (vec!["1".into()], &json!(1)));
}
