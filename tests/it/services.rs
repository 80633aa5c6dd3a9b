//! `mcp` and the weather tool.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::server::*;
use crate::support::*;

#[test]
fn mcp_serves_only_the_tools_that_read() {
    let town = Town::small();
    let mut server = town.command("mcp --member A").spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut request = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).unwrap();
        let reply: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        }
        reply
    };
    request(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    assert_eq!(
        each(&request("tools/list", json!({}))["result"]["tools"], "name"),
        [
            "find_book",
            "books_about",
            "books_like",
            "availability",
            "library_information",
            "book_details",
            "popular_books",
            "opening_hours",
            "lending_rules",
            "library_service",
            "help_line",
            "my_account"
        ]
    );
    assert_eq!(
        request("tools/call", json!({"name": "availability", "arguments": {"isbn": "9780141439587"}}))["result"]["structuredContent"]
            ["available"],
        2
    );
    assert!(request("tools/call", json!({"name": "place_hold", "arguments": {"book": "Emma"}}))["error"].is_object());
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[test]
fn the_weather_goes_through_the_same_loop_and_registry() {
    let place = |country: &str, latitude: f64| json!({"name": "Paris", "country": country, "latitude": latitude, "longitude": 2.35});
    let austin = |state: &str| json!({"name": "Austin", "admin1": state, "latitude": 30.3, "longitude": -97.7});
    let places = Server::scripted([
        status(200, "{}"),
        status(200, json!({"results": [place("United States", 33.66), place("France", 48.85)]})),
        status(200, "{}"),
        status(200, "{}"),
        status(200, json!({"results": [austin("Minnesota"), austin("Texas")]})),
    ]);
    let forecast = Server::scripted([status(200, json!({"current": {"temperature_2m": 14.5, "weather_code": 61}}))]);
    let model = Server::scripted([
        calls(&[("weather", r#"{"location": "Paris, France"}"#)]),
        says("It's 14.5 °C and rainy in Paris."),
    ]);
    let mut town = Town::small();
    town.variables =
        vec![("BOOKDESK_GEOCODING_URL", places.url.clone()), ("BOOKDESK_WEATHER_URL", forecast.url.clone())];
    let answer = town.json(&format!("ask --with weather {} `Will I need an umbrella?`", model.flags()));
    assert!(answer["answer"].as_str().unwrap().starts_with("It is 14.5 °C in Paris, France (rain)."));
    assert_fields(&model.results(1)[0], json!({"location": "Paris, France", "temperature_c": 14.5}));
    assert_has(&places.requests()[0].head, "GET /v1/search?name=Paris%2C+France&");
    assert_has(&places.requests()[1].head, "GET /v1/search?name=Paris&count=10&format=json ");
    assert_has(&forecast.requests()[0].head, "GET /v1/forecast?latitude=48.85&longitude=2.35&current=temperature_2m");
    assert_has(town.text("ask --with weather `What's the weather in Atlantis?`"), "No place called \"Atlantis\"");
    town.text("ask `What's the weather in Paris?`");
    assert_eq!(places.requests().len(), 3);
    assert_has(town.text("ask --with weather `What's the weather in Austin, TX?`"), "in Austin, Texas");
}
