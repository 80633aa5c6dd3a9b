//! The API, and the server as a service.

use std::time::Duration;

use serde_json::json;

use crate::support::server::{Reply, Server, says};
use crate::support::*;

#[test]
fn bodies_are_the_same_as_on_the_command_line_which_shares_the_file() {
    let town = Town::small();
    let server = town.serve("");
    let api = server.with_token(&town);
    town.all("title add --title Middlemarch; copy add Middlemarch; hold place B Dracula");
    let lent = api.call("POST /api/checkout", json!({"card": "A", "barcodes": ["E1", "H1"]})).json();
    assert_fields(&lent["loans"][0], json!({"barcode": "E1", "title": "Emma", "due": "2026-11-02"}));
    for (path, command) in [
        ("/api/search?q=midlemarch&limit=5&available=true", "search midlemarch --limit 5 --available"),
        ("/api/availability/holes", "availability holes"),
        ("/api/members/A", "member show A"),
        ("/api/loans?member=A", "loan list --member A"),
        ("/api/holds", "hold list"),
        ("/api/reports/pull-list", "report pull-list"),
        ("/api/export?format=json", "export --format json"),
    ] {
        assert_eq!(api.get(path).json(), town.json(command), "{path}");
    }
    assert_eq!(
        server.visitor().call("POST /api/ask", json!({"question": "Is Holes in?"})).json(),
        town.json("ask `Is Holes in?`")
    );
    assert_eq!(api.call("POST /api/return", json!({"barcodes": ["D1"]})).json()["returns"][0]["hold_for"], "B");
    assert_eq!(town.json("log --by kiosk")["events"].as_array().unwrap().len(), 3);
}

#[test]
fn every_error_has_one_shape_and_changes_nothing() {
    let town = Town::small();
    let server = town.serve("");
    let (api, before) = (server.with_token(&town), town.contents());
    for (reply, status, code) in [
        (api.get("/api/search?limit=x"), 400, "invalid_request"),
        (api.get("/api/search?limit=0"), 400, "invalid_limit"),
        (api.get("/api/availability/%ff"), 400, "invalid_request"),
        (api.get("/api/nowhere"), 404, "unknown_route"),
        (api.get("/api/checkout"), 405, "wrong_method"),
        (api.send("POST", "/api/checkout", "", "{"), 400, "invalid_request"),
        (api.send("POST", "/api/ask", "", "x".repeat(70_000)), 413, "too_large"),
        (api.call("POST /api/ask", json!({"question": "x".repeat(1001)})), 400, "too_long"),
        (api.call("POST /api/checkout", json!({"card": "A", "barcodes": []})), 400, "invalid_copies"),
        (
            api.call("POST /api/checkout", json!({"card": "A", "barcodes": ["E1"], "dew": "2026-12-01"})),
            400,
            "invalid_request",
        ),
        (api.call("POST /api/checkout", json!({"card": "Z", "barcodes": ["E1"]})), 404, "unknown_card"),
        (api.call("POST /api/return", json!({"barcodes": ["E1"], "on": "2030-01-01"})), 400, "future_date"),
        (api.call("PATCH /api/policies", json!({"fine_per_day": -5})), 400, "invalid_amount"),
        (api.call("PATCH /api/settings", json!({"smtp_url": "smtp://localhost:1"})), 400, "invalid_request"),
        (api.send("POST", "/api/import?rejects=stolen.csv", "", "title\nX\n"), 400, "invalid_request"),
        (server.visitor().call("POST /api/checkout", json!({})), 401, "not_signed_in"),
    ] {
        assert_eq!((reply.status, reply.json()["error"]["code"].as_str()), (status, Some(code)), "{}", reply.body);
        assert!(reply.json()["error"]["message"].is_string());
    }
    assert_eq!(api.call("POST /api/checkout?dry_run=true", json!({"card": "A", "barcodes": ["E1"]})).status, 200);
    assert_eq!(town.contents(), before);
}

#[test]
fn pages_of_a_list_make_up_the_whole_list() {
    let town = Town::sample();
    let server = town.serve("");
    let api = server.with_token(&town);
    for (path, name) in
        [("loans", "loans"), ("holds", "holds"), ("members", "members"), ("reports/loans-per-month", "rows")]
    {
        let (mut paged, mut more) = (Vec::new(), true);
        while more {
            let page = api.get(&format!("/api/{path}?limit=1&offset={}", paged.len())).json();
            paged.extend(page[name].as_array().unwrap().clone());
            more = page["more"] == true;
        }
        assert!(paged.len() > 1 && json!(paged) == api.get(&format!("/api/{path}")).json()[name], "{path}");
    }
}

#[test]
fn the_document_describes_every_api_route() {
    let town = Town::empty();
    let document = town.serve("").visitor().get("/api/openapi.json").json();
    for route in bookdesk::http::routes()
        .iter()
        .filter(|route| route.path.starts_with("/api/") && !route.path.ends_with(".json"))
    {
        let described = &document["paths"][route.path][route.method.as_str().to_lowercase()];
        assert_eq!(
            described["security"] == json!([]),
            route.permission.door == bookdesk::http::Door::Open,
            "{}",
            route.path
        );
        assert!(described["responses"]["200"].is_object());
    }
}

#[test]
fn a_file_loads_through_the_api_and_the_overview_counts_it() {
    let town = Town::small();
    let server = town.serve("");
    let api = server.with_token(&town);
    let loans = "card,barcode,lent_on,due\nA,E1,2026-09-14,2026-10-05\nB,E2,2026-10-11,2026-11-01\nB,D1,2026-10-12,2026-11-02\n";
    assert_eq!(api.send("POST", "/api/import?kind=loans", "", loans).json()["loans_added"], 3);
    town.all("hold place C Emma; hold place D Emma; hold place D Dracula");
    let overview = api.get("/api/overview").json();
    assert_fields(&overview, json!({"on_loan": 3, "holds_waiting": 3, "holds_ready": 0}));
    assert_eq!(each(&overview["loans_per_week"], "loans").concat(), "000000010011");
    assert_eq!(each(&overview["overdue"], "loans"), ["1", "0", "0", "0"]);
    assert_eq!(each(&overview["longest_queues"], "title"), ["Emma", "Dracula"]);
}

#[test]
fn past_either_limit_the_built_in_reader_takes_over() {
    let (town, model) = (Town::small(), Server::scripted([says("Yes, Emma is on the shelf.")]));
    let server = town.serve(&format!(
        "{} --model-per-client 2 --model-per-day 3 --public-url https://library.example.org",
        model.flags()
    ));
    let ask = |client: u8| {
        // Only the address that the proxy added counts.
        let headers = format!("x-forwarded-for: 192.0.2.{}, 198.51.100.{client}\r\n", model.requests().len());
        server.visitor().send("POST", "/api/ask", &headers, r#"{"question": "Is Emma in?"}"#).json()["model_requests"]
            .take()
    };
    assert_eq!([1, 1, 1, 2, 2].map(ask), [1, 1, 0, 1, 0]);
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_slow_model_holds_up_neither_a_search_nor_its_own_answer_at_a_stop() {
    let slow = Reply { dawdle: Duration::from_secs(3), ..says("Yes, Emma is on the shelf.") };
    let (town, model) = (Town::small(), Server::scripted([slow]));
    let server = town.serve(&model.flags());
    let client = server.visitor();
    let asking = std::thread::spawn(move || client.call("POST /api/ask", json!({"question": "Is Emma in?"})).json());
    while model.requests().is_empty() {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(server.visitor().get("/api/search?q=emma").status, 200);
    server.stop();
    assert_fields(&asking.join().unwrap(), json!({"model_requests": 1, "warnings": null}));
}

#[test]
fn the_catalogue_answers_while_a_writer_holds_the_library() {
    let town = Town::small();
    let server = town.serve("");
    town.json("member pin A 4321");
    let writer = rusqlite::Connection::open(town.path("library.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE; DELETE FROM postings").unwrap();
    let mut ada = server.visitor();
    ada.post("/sign-in", &[("card", "A"), ("pin", "4321")]);
    assert_has(ada.get("/search?q=stoker").body + &ada.get("/account").body, "Dracula");
}

#[test]
fn the_server_runs_daily_but_never_in_a_trial() {
    let town = Town::small();
    let ran_on = || town.json("settings")["daily_ran_on"].take();
    let serve_a_moment = || {
        let server = town.serve("");
        assert_eq!(server.visitor().get("/healthz").json()["status"], "ok");
        server.stop()
    };
    serve_a_moment();
    assert!(ran_on().is_null());
    town.on_the_real_day();
    assert_has(serve_a_moment(), "ran daily");
    assert!(ran_on().is_string());
}

#[test]
fn a_bare_dry_run_and_a_body_in_place_of_a_query_change_nothing() {
    let town = Town::small();
    let server = town.serve("");
    let (api, policies) = (server.with_token(&town), town.json("policy set --loan-days 10"));
    assert_eq!(api.send("DELETE", "/api/members/A?dry_run", "", "").status, 200);
    assert_eq!(api.call("DELETE /api/policies", json!({"category": "child"})).status, 400);
    assert_eq!((town.balance("A"), town.json("policy list")), (0, policies));
}
