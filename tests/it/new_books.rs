//! Cataloguing by ISBN, against mocks of Open Library and against `yaz-ztest`.

use std::{net::TcpListener, net::TcpStream, process::Command, process::Stdio};

use serde_json::json;

use crate::support::{served::hidden, server::*, *};

const KIM: &str = "9780141442372";

/// Its answers for one book: the record, the edition, the cover and the work.
fn kim() -> Vec<Reply> {
    let subjects =
        json!([{"name": "India"}, {}, {"name": "Protected DAISY"}, {"name": "nyt:fiction=2012"}, "Spies", null]);
    let book = json!({
        "title": "Kim", "subtitle": "a novel", "authors": [{"name": "Rudyard Kipling"}], "publish_date": "March 3, 2011",
        "subjects": subjects, "number_of_pages": 432, "cover": {"medium": "{self}/b/id/7-M.jpg"},
    });
    let description =
        json!({"type": "/type/text", "value": "An orphan turns spy.\r\n\r\n----------\r\nAlso in [this][1]"});
    vec![
        status(200, json!({format!("ISBN:{KIM}"): book})),
        status(200, json!({"works": [{"key": "/works/OL1W"}]})),
        status(200, picture(64)),
        status(200, json!({"description": description})),
    ]
}

fn asking(replies: Vec<Reply>) -> (Town, Server) {
    let (mut town, open_library) = (Town::small(), Server::scripted(replies));
    town.variables = vec![("BOOKDESK_OPENLIBRARY_URL", open_library.url.clone())];
    (town, open_library)
}

#[test]
fn an_isbn_brings_its_record_summary_and_cover_at_one_request_a_second() {
    let (town, open_library) = asking([kim(), vec![status(200, "{}"), status(500, "")]].concat());
    let ran = town.run("--json title add --isbn 0141442379");
    assert_has(&ran.err, "Title: Kim: a novel\nAuthors: Rudyard Kipling");
    assert_has(&ran.err, "Subjects: India; Spies\nSummary: An orphan turns spy.\n");
    assert_fields(
        &ran.json(),
        json!({"title": "Kim: a novel", "year": 2011, "isbns": [KIM], "summary": "An orphan turns spy."}),
    );
    assert!(ran.json()["cover"].is_number());
    let requests = open_library.requests();
    assert_has(&requests[0].head, "GET /api/books?bibkeys=ISBN:9780141442372&format=json&jscmd=data ");
    assert!((requests[3].came - requests[0].came).as_secs() >= 2);
    assert_eq!(town.refused("title add --isbn 9780141325293"), "unknown_isbn");
    assert_eq!(town.run("title add --isbn 9780141325293").code, 3);
}

#[test]
fn a_reply_never_sends_us_to_another_host_for_a_cover() {
    let elsewhere = Server::scripted([status(200, picture(64))]);
    let book =
        json!({format!("ISBN:{KIM}"): {"title": "Kim", "cover": {"medium": format!("{}/7.jpg", elsewhere.url)}}});
    let (town, _) = asking(vec![status(200, book), status(500, "")]);
    let ran = town.run(&format!("--json title add --isbn {KIM}"));
    assert!(ran.json()["cover"].is_null() && elsewhere.requests().is_empty());
    assert_has(ran.err, "Its summary could not be fetched");
}

#[test]
fn a_list_of_isbns_and_labels_is_catalogued_and_can_be_run_again() {
    let (town, open_library) = asking([kim(), vec![status(200, "{}")]].concat());
    town.write(
        "box.txt",
        format!("ISBN,Label\r\n{KIM}\r\nK1\r\n978-0-14-143958-7, E3\r\n9780141325293\r\n9780141325290\r\n"),
    );
    let ran = town.run("--json title receive box.txt --shelf New");
    let books = &ran.json()["books"];
    assert_eq!((ran.code, ran.json()["added"].as_i64()), (1, Some(2)));
    assert_has(&books[2]["error"], "no book with the ISBN");
    assert_has(&books[3]["error"], "not a valid ISBN");
    assert_fields(&town.json("copy show K1"), json!({"title": "Kim: a novel", "shelf": "New"}));
    assert_eq!((town.available("Emma"), open_library.requests().len()), (3, 5));
    let before = town.contents();
    assert_eq!(town.run("--json title receive box.txt").json()["added"], 0);
    assert_eq!(town.contents(), before);
    town.write("box.txt", format!("{KIM}\n9.78014E+12\n"));
    assert_eq!(town.refused("title receive box.txt"), "malformed_file");
}

#[test]
fn on_the_page_a_book_takes_two_scans_and_a_failure_leaves_a_form() {
    let (town, _) = asking([kim(), vec![status(500, "")]].concat());
    let server = town.serve("");
    let mut staff = server.staff(&town);
    let page = staff.submit("/staff/titles/look-up", &[("isbn", KIM)]);
    let cover = hidden(&page, "cover");
    assert!(page.contains("An orphan turns spy.") && page.contains(&format!("src=\"/covers/{cover}\"")), "{page}");
    let mut save = |label| {
        let fields =
            [("title", "Kim"), ("isbns", KIM), ("cover", &cover), ("barcode", label), ("back", "/staff/titles/new")];
        staff.submit("/staff/titles/new", &fields)
    };
    for (label, why) in [("9780141325293", "is an ISBN"), ("E1", "E1")] {
        let page = save(label);
        assert!(page.contains("role=\"alert\"") && page.contains(why) && hidden(&page, "cover") == cover, "{page}");
    }
    assert!(town.found("Kim").is_empty());
    assert_has(save("K1"), "Scan the next book");
    assert_eq!(town.json("title show K1")["cover"].to_string(), cover);
    assert_has(staff.submit("/staff/titles/look-up", &[("isbn", KIM)]), "in the catalogue already");
    staff.submit("/staff/titles/new", &[("isbns", KIM), ("barcode", "K2")]);
    assert_eq!(town.available("Kim"), 2);
    let page = staff.submit("/staff/titles/look-up", &[("isbn", "9780141325293")]);
    assert!(page.contains("could not be asked") && page.contains(">9780141325293</textarea>"), "{page}");
}

#[test]
fn an_sru_source_is_asked_in_its_own_terms_and_its_complaint_is_passed_on() {
    let complaint = "<zs:searchRetrieveResponse><zs:diagnostics><diag:message>Unsupported index</diag:message>";
    let sru = Server::scripted([status(200, complaint)]);
    let (town, _) = asking(vec![status(200, "{}")]);
    let ran = town
        .run(&format!("title add --isbn {KIM} --sru-url {}/dnb?query=num={{isbn}}&recordSchema=MARC21-xml", sru.url));
    assert_has(
        &sru.requests()[0].head,
        "/dnb?query=num%3D9780141442372&recordSchema=MARC21-xml&version=1.1&operation=",
    );
    assert!(ran.code == 3 && ran.err.contains("Unsupported index"), "{}", ran.err);
}

#[test]
#[ignore = "needs yaz-ztest"]
fn of_the_canned_records_of_yaz_ztest_only_one_with_the_isbn_is_taken() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut yaz = Command::new("yaz-ztest").arg(format!("tcp:{address}")).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| TcpStream::connect(address).is_ok());
    let (town, _) = asking(vec![status(200, "{}")]);
    // It finds as many records as the number in the query says.
    let source = format!("http://{address}/Default?query=6");
    let [held, other] =
        ["0839108826", KIM].map(|isbn| town.run(&format!("--json title add --isbn {isbn} --sru-url {source}")));
    yaz.kill().and_then(|()| yaz.wait()).unwrap();
    assert_has(held.err, "The SRU catalogue has:\nTitle: ");
    assert_eq!((held.code, other.json()["error"]["code"].as_str()), (0, Some("unknown_isbn")));
}
