//! Who can reach what over HTTP, and what keeps them from more.

use serde_json::json;

use crate::support::served::*;
use crate::support::*;

#[test]
fn nothing_public_says_who_has_a_book() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Dracula");
    let server = town.serve("");
    let id = town.json("availability Dracula")["id"].as_str().unwrap().replace("work:", "/work/");
    for mut client in [server.visitor(), server.member(&town, "C")] {
        let mut seen = ["/api/titles/Dracula", "/api/availability/D1", "/api/search?q=dracula", "/search?q=D1", &id]
            .map(|path| client.get(path).body)
            .concat();
        seen += &client.call("POST /api/ask", json!({"question": "Who has Dracula?"})).body;
        seen += &client.submit("/ask", &[("q", "Is Dracula in? Who has it?")]);
        assert!(
            seen.contains("Bram Stoker")
                && !["Ada", "Brook", "Okafor", "\"A\"", "\"B\""].iter().any(|name| seen.contains(name)),
            "{seen}"
        );
        assert_eq!(client.get("/api/availability/Dracula?member=A").status, 403);
    }
}

#[test]
fn a_member_acts_only_for_themselves() {
    let town = Town::small();
    town.all("checkout A D1 --due 2026-10-14; hold place A Holes");
    let (server, before) = (town.serve(""), town.contents());
    let mut ben = server.member(&town, "B");
    ben.submit("/account/renew", &[("barcodes", "D1"), ("member", "A")]);
    ben.submit("/account/cancel", &[("book", "Holes"), ("card", "A")]);
    assert_eq!(town.contents(), before);
}

#[test]
fn a_form_from_elsewhere_does_nothing() {
    let town = Town::small();
    let server = town.serve("");
    let (mut ada, before) = (server.member(&town, "A"), town.contents());
    let own = format!("book=Emma&form_token={}", ada.form_token());
    let refused = [
        ada.post("/account/hold", &[("book", "Emma")]),
        ada.post("/account/hold", &[("book", "Emma"), ("form_token", &server.member(&town, "B").form_token())]),
        ada.send("POST", "/account/hold", "origin: https://example.org\r\n", &own),
        ada.send("POST", "/account/hold", "sec-fetch-site: same-site\r\n", &own),
        ada.send("GET", "/account", "host: example.org\r\n", ""),
        server.visitor().send("POST", "/sign-in", "origin: null\r\n", "card=A&pin=4321"),
    ];
    assert_eq!((refused.map(|reply| reply.status), town.contents()), ([403; 6], before));
    for elsewhere in ["//example.org", "/\\example.org", "https://example.org", "/\t/example.org"] {
        let reply = server.visitor().post("/sign-in", &[("card", "A"), ("pin", "4321"), ("next", elsewhere)]);
        assert_eq!(reply.header("location"), Some("/account"));
    }
}

#[test]
fn cookies_and_pages_carry_their_protections() {
    let town = Town::small();
    town.json("member pin A 4321");
    let sign_in = |server: &Served, host: &str| server.visitor().send("POST", "/sign-in", host, "card=a&pin=4321");
    let reply = sign_in(&town.serve(""), "");
    assert!(reply.header("set-cookie").unwrap().ends_with("; HttpOnly; SameSite=Lax; Path=/"));
    assert_has(reply.header("content-security-policy").unwrap(), "default-src 'none'");
    assert_eq!(reply.header("cache-control"), Some("no-store"));
    let proxied = town.serve("--public-url https://library.example.org");
    let reply = sign_in(&proxied, "host: library.example.org\r\norigin: https://library.example.org\r\n");
    assert!(
        reply.header("set-cookie").is_some_and(|cookie| cookie.starts_with("__Host-") && cookie.contains("; Secure"))
    );
}

#[test]
fn taking_a_secret_away_signs_its_holder_out_at_once() {
    let town = Town::small();
    let server = town.serve("");
    let pages = [("/api/loans", server.with_token(&town)), ("/staff", server.staff(&town))];
    let pages = [&pages[..], &["A", "B", "C"].map(|card| ("/account", server.member(&town, card)))].concat();
    let statuses = || pages.iter().map(|(path, client)| client.get(path).status).collect::<Vec<_>>();
    assert_eq!(statuses(), [200; 5]);
    town.all("token revoke kiosk; staff password Robin; member pin A; member edit B --card B2; member erase C");
    assert_eq!(statuses(), [401, 303, 303, 303, 303]);
}

#[test]
fn a_member_changes_their_pin_with_the_old_one_and_signs_out() {
    let town = Town::small();
    let server = town.serve("");
    let (mut ada, change) =
        (server.member(&town, "A"), |current| [("current", current), ("new", "987654"), ("again", "987654")]);
    assert_has(ada.submit("/account/pin", &change("0000")), "don't go together");
    assert_has(ada.submit("/account/pin", &change("4321")), "It is changed");
    let copy_of_cookie = ada.clone();
    ada.submit("/sign-out", &[]);
    assert_eq!(copy_of_cookie.get("/account").status, 303);
    assert_eq!(["4321", "987654"].map(|pin| ada.post("/sign-in", &[("card", "A"), ("pin", pin)]).status), [403, 303]);
}

#[test]
fn no_secret_or_question_reaches_the_file_or_the_log() {
    let town = Town::small();
    let server = town.serve("--verbose");
    let (token, mut staff) = (server.with_token(&town), server.staff(&town));
    token.call("PUT /api/members/A/pin", json!({"pin": "my secret pin"}));
    staff.submit("/find", &[("q", "Is there a book on divorce?")]);
    token.get("/api/search?q=divorce");
    token.get("/api/availability/divorce");
    let log = server.stop();
    assert_has(&log, "route=\"/api/availability/{book}\" status=404");
    let kept = log + &String::from_utf8_lossy(&town.read("library.db"));
    for secret in [PASSWORD, "my secret pin", "divorce", token.headers.trim().rsplit(' ').next().unwrap()] {
        assert!(!kept.contains(secret), "{secret}");
    }
    assert_has(kept, "$argon2id$");
    assert_eq!(town.run_typing("--json staff add Sam --stdin", "short").json()["error"]["code"], "invalid_secret");
}

#[test]
fn a_large_reply_is_compressed_unless_a_cookie_led_to_it() {
    let town = Town::sample();
    let server = town.serve("");
    let encoding = |client: &Client| {
        client
            .send("GET", "/search?q=the", "accept-encoding: gzip\r\n", "")
            .header("content-encoding")
            .map(str::to_owned)
    };
    assert_eq!([&server.visitor(), &server.member(&town, "M004")].map(encoding), [Some("gzip".to_owned()), None]);
}
