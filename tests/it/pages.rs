//! The pages' forms, without a browser. `tests/service/` walks through them in one.

use serde_json::json;

use crate::support::served::*;
use crate::support::server::{Server, calls, says, status};
use crate::support::*;

fn scan(staff: &mut Client, scanned: &str) -> String {
    let turn = hidden(&staff.get("/staff/desk").body, "turn");
    staff.submit("/staff/desk", &[("scan", scanned), ("turn", &turn)])
}

#[test]
fn the_one_box_searches_for_words_and_answers_a_question() {
    let town = Town::sample();
    let server = town.serve("");
    let leads_to = |typed| server.visitor().post("/find", &[("q", typed)]).header("location").unwrap().to_owned();
    assert_eq!(
        ["hobit", "Are You My Mother?", "when breath becomes air", "is emma in", "Emma available?"].map(leads_to),
        [
            "/search?q=hobit",
            "/search?q=Are+You+My+Mother%3F",
            "/search?q=when+breath+becomes+air",
            "/ask#latest",
            "/ask#latest"
        ]
    );
    let mut visitor = server.visitor();
    visitor.submit("/find", &[("q", "Is The Martian in?")]);
    assert_eq!(visitor.submit("/ask", &[("q", "when is it back?")]).matches("Thursday 22 October").count(), 2);
    assert!(
        !server.visitor().get("/ask").body.contains("Martian")
            && !visitor.submit("/ask/clear", &[]).contains("Martian")
    );
    let narrowed = visitor.get("/search?q=austen&available=true&medium=&language=&year=").body;
    assert!(narrowed.contains("Persuasion") && !narrowed.contains("Pride and Prejudice"));
}

#[test]
fn text_from_records_members_and_the_model_stays_text() {
    const MARKUP: &str = "<img src=x onerror=alert(1)>\"'</textarea>";
    let (town, model) = (Town::small(), Server::scripted([says(MARKUP)]));
    let server = town.serve(&model.flags());
    let (api, mut staff) = (server.with_token(&town), server.staff(&town));
    api.call(
        "PATCH /api/titles/Dracula",
        json!({"title": MARKUP, "authors": [MARKUP], "series": MARKUP, "subjects": [MARKUP]}),
    );
    api.call("PATCH /api/copies/D1", json!({"shelf": MARKUP, "note": MARKUP}));
    api.call("PATCH /api/members/A", json!({"name": format!("={MARKUP}"), "notes": MARKUP}));
    api.call("PATCH /api/settings", json!({"name": MARKUP, "information": MARKUP}));
    town.all("hold place A D1");
    let id = town.json("availability D1")["id"].as_str().unwrap().replace("work:", "");
    let paths = format!(
        "/ /about /search?q=%3Cimg /work/{id} /staff /staff/holds /staff/members /staff/members/show?card=A /staff/titles/{id} \
         /staff/titles/copy?barcode=D1 /staff/titles/labels?barcodes=D1 /staff/rules"
    );
    let mut pages: Vec<String> = paths.split(' ').map(|path| staff.get(path).body).collect();
    assert_has(staff.get("/staff/reports/csv?name=pull-list").body, "\"'=<img");
    pages.extend([
        scan(&mut staff, "D1"),
        scan(&mut staff, "A"),
        staff.submit("/ask", &[("q", "tell me a joke <img")]),
    ]);
    pages.push(staff.get("/staff/holds/slip?barcode=D1").body);
    for page in pages {
        assert!(page.contains("&lt;img") && !page.contains("<img"), "{page}");
    }
}

#[test]
fn a_change_that_a_model_proposes_waits_for_its_button_and_happens_once() {
    let model = Server::scripted([calls(&[("place_hold", r#"{"book": "Dracula"}"#)]), says("I've reserved it!")]);
    let town = Town::small();
    town.all("checkout B D1");
    let server = town.serve(&model.flags());
    let (mut ada, holds) = (server.member(&town, "A"), || each(&town.json("hold list")["holds"], "card"));
    let page = ada.submit("/ask", &[("q", "Please reserve Dracula for me")]);
    assert!(page.contains("Nothing has been changed yet") && !page.contains("reserved it") && holds().is_empty());
    town.all("hold place C Dracula");
    let page = ada.submit("/ask/confirm", &[("sentence", &hidden(&page, "sentence"))]);
    assert_eq!(
        (hidden(&page, "sentence").as_str(), holds().len()),
        ("Place a hold on \"Dracula\"? You would be number 2 in the queue.", 1)
    );
    let sentence = hidden(&page, "sentence");
    assert_has(ada.submit("/ask/confirm", &[("sentence", &sentence)]), "You have a hold on");
    assert_has(ada.submit("/ask/confirm", &[("sentence", &sentence)]), "no longer waiting");
    assert_eq!(holds(), ["C", "A"]);
}

#[test]
fn a_scanner_alone_lends_overrides_and_undoes() {
    let town = Town::small();
    town.all("member edit A --block `no address`");
    let server = town.serve("");
    let mut staff = server.staff(&town);
    assert_has(scan(&mut staff, "A"), "Lending to");
    assert_has(scan(&mut staff, "D1"), "Yes, lend it anyway");
    assert_has(scan(&mut staff, "YES"), "Lent &quot;Dracula&quot;");
    scan(&mut staff, "UNDO");
    assert_eq!(town.available("Dracula"), 0);
    assert_has(scan(&mut staff, "YES"), "Undid checkout");
    assert_has(scan(&mut staff, "DONE"), "<h1>Returns");
    assert_eq!(town.available("Dracula"), 1);
}

#[test]
fn a_scan_on_a_page_that_is_out_of_date_does_nothing() {
    let town = Town::small();
    town.all("checkout A E1");
    let server = town.serve("");
    let (mut staff, before) = (server.staff(&town), town.contents());
    assert_has(staff.submit("/staff/desk", &[("scan", "E1"), ("turn", "B")]), "NOT DONE");
    scan(&mut staff, "B");
    assert_has(staff.submit("/staff/desk", &[("scan", "D1"), ("turn", "")]), "NOT DONE");
    assert_eq!(town.contents(), before);
}

#[test]
fn a_refused_form_keeps_what_was_typed_and_offers_its_override() {
    let town = Town::small();
    town.all("member edit A --block `no address`");
    let server = town.serve("");
    let mut staff = server.staff(&town);
    let page = staff.submit(
        "/staff/members/new",
        &[("back", "/staff/members/new"), ("name", "Eve Lane"), ("email", "eve@"), ("card", "")],
    );
    assert!(page.contains("is not an email address") && hidden(&page, "name") == "Eve Lane");
    let hold = [("card", "A"), ("book", "Emma")];
    assert_eq!(hidden(&staff.submit("/staff/members/hold", &hold), "overrides"), "card_blocked");
    assert_has(
        staff.submit("/staff/members/hold", &[&hold[..], &[("overrides", "card_blocked")]].concat()),
        "number 1 in the queue",
    );
}

#[test]
fn staff_set_the_rules_in_the_units_that_people_write() {
    let town = Town::small();
    town.all("checkout A E1");
    let server = town.serve("");
    let mut staff = server.staff(&town);
    staff.submit(
        "/staff/rules/policy",
        &[("category", ""), ("item_type", "dvd"), ("loan_days", "7"), ("renewals", ""), ("fine_per_day", "0.25")],
    );
    assert_fields(
        &town.json("policy")["policies"][1],
        json!({"item_type": "dvd", "loan_days": 7, "renewals": 2, "fine_per_day": 25}),
    );
    staff.submit("/staff/rules/hours", &[("Monday", "9-13, 14-17:30"), ("Tuesday", "10:00-16:00")]);
    assert_eq!(
        each(&town.json("calendar")["hours"], "hours")[..3],
        ["09:00-13:00, 14:00-17:30", "10:00-16:00", "null"]
    );
    assert_has(
        staff.submit("/staff/rules/close", &[("from", "2026-11-02"), ("to", ""), ("reason", "Snow")]),
        "Moved 1 due date",
    );
}

#[test]
fn a_title_is_added_by_its_isbn_and_its_copy_labelled() {
    let found = json!({"ISBN:9780141439549": {"title": "Middlemarch", "authors": [{"name": "George Eliot"}]}});
    let (mut town, open_library) = (Town::small(), Server::scripted([status(200, found), status(500, "")]));
    town.variables = vec![("BOOKDESK_OPENLIBRARY_URL", open_library.url.clone())];
    let server = town.serve("");
    let mut staff = server.staff(&town);
    let mut look_up = |isbn| staff.submit("/staff/titles/look-up", &[("isbn", isbn)]);
    assert_eq!(hidden(&look_up("0-14-143954-8"), "title"), "Middlemarch");
    assert_has(look_up("9780141439549"), "could not be asked");
    assert_has(look_up("9780141439587"), "in the catalogue already");
    let page = staff.submit(
        "/staff/titles/new",
        &[("title", "Middlemarch"), ("authors", "George Eliot\r\nA. N. Editor"), ("isbns", ""), ("year", "")],
    );
    staff.submit(
        "/staff/copies/new",
        &[("book", &hidden(&page, "book")), ("barcode", ""), ("price", "9.99"), ("reference", "false")],
    );
    let barcode = hidden(&staff.get("/staff/titles/labels").body, "barcodes");
    staff.submit("/staff/titles/labels", &[("barcodes", &barcode)]);
    staff.submit("/staff/copies/edit", &[("copy", &barcode), ("barcode", &barcode), ("shelf", "Classics")]);
    assert_fields(&town.json("copy show Middlemarch"), json!({"labelled": true, "price": 999, "shelf": "Classics"}));
    assert_eq!(town.json("availability Middlemarch")["authors"], json!(["George Eliot", "A. N. Editor"]));
}

#[test]
fn an_upload_is_shown_corrected_and_loaded_once() {
    let town = Town::empty();
    let server = town.serve("");
    let mut staff = server.staff(&town);
    let body = format!(
        "--b\r\ncontent-disposition: form-data; name=\"form_token\"\r\n\r\n{}\r\n\
         --b\r\ncontent-disposition: form-data; name=\"file\"; filename=\"list.csv\"\r\n\r\nCalled,author,year\nEmma,Jane Austen,2024\n\r\n--b--\r\n",
        staff.form_token()
    );
    assert_eq!(
        staff.send("POST", "/staff/import", "content-type: multipart/form-data; boundary=b\r\n", body).status,
        303
    );
    let first = staff.get("/staff/import/review").body;
    assert!(first.contains("list.csv has no title column") && first.contains("Jane Austen"), "{first}");
    let checked = staff
        .get(&format!(
            "/staff/import/review?reading={}&column1=title&column2=author&column3=unused",
            hidden(&first, "reading").replace('|', "%7C")
        ))
        .body;
    assert!(checked.contains("1 title added") && town.titles() == json!([]), "{checked}");
    let form = ["checked", "upload"].map(|name| (name, hidden(&checked, name)));
    let form = form.each_ref().map(|(name, value)| (*name, value.as_str()));
    assert_has(staff.submit("/staff/import/load", &form), "Loaded list.csv");
    assert_has(staff.submit("/staff/import/load", &form), "No file is waiting");
    assert_fields(&town.titles()[0], json!({"title": "Emma", "authors": ["Jane Austen"], "year": null}));
}

#[test]
fn a_form_that_is_posted_twice_acts_once() {
    let town = Town::small();
    let server = town.serve("");
    let mut staff = server.staff(&town);
    for form in ["1", "1", "2"] {
        staff.submit("/staff/members/fine", &[("form_id", form), ("card", "A"), ("kind", "charge"), ("amount", "1")]);
    }
    assert_eq!(town.balance("A"), 200);
}

#[test]
fn an_edit_keeps_what_was_changed_since_its_page_was_shown() {
    let town = Town::small();
    let server = town.serve("");
    let mut staff = server.staff(&town);
    assert_has(staff.get("/staff/members/show?card=A").body, r#"name="shown_block" value="""#);
    town.all("member edit A --block stolen");
    let form = [("whose", "A"), ("shown_block", ""), ("block", ""), ("shown_phone", "555-0101"), ("phone", "7")];
    staff.submit("/staff/members/edit", &form);
    assert_fields(&town.json("member show A"), json!({"blocked": "stolen", "phone": "7"}));
}
