//! What one visitor, or one long task, must not do to everyone else.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::served::*;
use crate::support::*;

const PROXIED: &str = "--public-url http://library.example.org";

fn begun(server: &Served, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

fn reply_to(mut stream: TcpStream) -> String {
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn half_sent_requests_leave_room_for_the_next_and_are_timed_out() {
    let town = Town::small();
    let server = Served::start(town.limited("-n 256", "serve --listen 127.0.0.1:0"));
    let halves =
        ["GET / HTTP/1.1\r\nhost: loc", "POST /api/ask HTTP/1.1\r\nhost: localhost\r\ncontent-length: 99\r\n\r\n{"];
    let mut hanging: Vec<TcpStream> = (0..400).map(|n| begun(&server, halves[n % 2])).collect();
    assert_has(reply_to(begun(&server, "GET /healthz HTTP/1.0\r\n\r\n")), "200 OK");
    assert_eq!(
        server.with_token(&town).call("POST /api/checkout", json!({"card": "A", "barcodes": ["E1"]})).status,
        200
    );
    assert_has(reply_to(hanging.pop().unwrap()), "413");
    assert!(!reply_to(hanging.pop().unwrap()).contains("200 OK"));
}

#[test]
fn a_client_with_too_many_requests_in_hand_is_refused_and_nobody_else_is() {
    let town = Town::small();
    let slow = server::Server::scripted([server::Reply { dawdle: Duration::from_secs(60), ..server::says("Yes.") }]);
    let server = town.serve(&format!("{PROXIED} {} --model-per-client 500", slow.flags()));
    let token = server.with_token(&town);
    let question = "POST /api/ask HTTP/1.0\r\nx-forwarded-for: 192.0.2.1\r\ncontent-length: 26\r\n\r\n{\"question\":\"Is Emma in?\"}";
    let _in_hand: Vec<TcpStream> = (0..128).map(|_| begun(&server, question)).collect();
    eventually(|| slow.requests().len() == 128);
    let refused = server.visitor().at("192.0.2.1").get("/api/search?q=emma");
    assert_eq!((refused.status, refused.header("retry-after")), (429, Some("5")));
    assert_eq!(server.visitor().at("192.0.2.2").get("/api/search?q=emma").status, 200);
    assert_eq!(token.at("192.0.2.1").call("POST /api/checkout", json!({"card": "A", "barcodes": ["E1"]})).status, 200);
}

#[test]
fn a_trial_of_an_import_never_asks_for_the_write_lock() {
    let town = Town::small();
    let server = town.serve("");
    let (staff, token) = (server.staff(&town), server.with_token(&town));
    let (rows, before) = ("title,author\nEmma,Jane Austen\nKim,\n", town.contents());
    let writer = town.sql();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    staff.upload("books.csv", rows);
    assert_has(staff.get("/staff/import/review").body, "1 title added");
    assert_fields(
        &token.send("POST", "/api/import?dry_run", "", rows).json(),
        json!({"titles_added": 1, "unchanged": 1}),
    );
    assert_eq!(town.import(rows, "--dry-run")["titles_added"], 1);
    assert_eq!(town.json("import undo --dry-run")["members_removed"], 4);
    drop(writer);
    assert_eq!(town.contents(), before);
}

#[test]
fn a_guesser_of_passwords_is_slowed_and_shuts_nobody_out() {
    let town = Town::small();
    let server = town.serve(PROXIED);
    server.staff(&town);
    let attempt = |from, password| {
        server.visitor().at(from).post("/staff/sign-in", &[("name", "robin"), ("password", password)]).status
    };
    let began = Instant::now();
    assert_eq!([0; 7].map(|_| attempt("192.0.2.1", "a wild guess")), [403; 7]);
    assert!(began.elapsed() >= Duration::from_secs(3));
    assert_eq!(["192.0.2.2", "192.0.2.1"].map(|from| attempt(from, PASSWORD)), [303; 2]);
}

#[test]
fn wrong_cards_at_the_librarys_own_computers_shut_no_member_out() {
    let town = Town::small();
    let server = town.serve("");
    for card in 0..31 {
        assert_eq!(server.visitor().post("/sign-in", &[("card", &card.to_string()), ("pin", "1234")]).status, 403);
    }
    assert_eq!(server.member(&town, "A").get("/account").status, 200);
}

#[test]
fn many_guesses_at_a_pin_at_once_gain_nothing_and_a_new_pin_starts_afresh() {
    let town = Town::small();
    town.json("member pin A 4321");
    let server = town.serve(PROXIED);
    let attempt = |from, card: &str, pin: &str| {
        server.visitor().at(from).post("/sign-in", &[("card", card), ("pin", pin)]).status
    };
    assert_eq!([0; 6].map(|_| attempt("192.0.2.1", "A", "4321")), [303; 6]);
    let statuses = std::thread::scope(|scope| {
        let guess =
            |spaces: usize| scope.spawn(move || attempt("192.0.2.1", &format!("a{}", " ".repeat(spaces)), "0000"));
        (0..20).map(guess).collect::<Vec<_>>().into_iter().map(|guess| guess.join().unwrap()).collect::<Vec<_>>()
    });
    assert!(statuses.iter().filter(|&&status| status == 429).count() >= 10, "{statuses:?}");
    assert_eq!(attempt("192.0.2.2", "A", "4321"), 303);
    town.json("member pin A 8765");
    assert_eq!(attempt("192.0.2.1", "A", "8765"), 303);
}
