//! The conversation's page, while a model is slow and across a sign-in.

use std::time::Duration;

use crate::support::server::*;
use crate::support::*;

#[test]
fn a_slow_answer_shows_progress_blocks_no_page_and_is_asked_for_once() {
    let model = Server::scripted([Reply { dawdle: Duration::from_secs(6), ..says("Late.") }]);
    let town = Town::small();
    let server = town.serve(&model.flags());
    let mut ada = server.member(&town, "A");
    let tap = [("q", "Is Emma in?"), ("asked", "0")];
    assert_has(ada.submit("/ask", &tap), "Looking that up");
    assert_has(ada.submit("/ask", &[("q", "Is Holes in?")]), "still being answered");
    assert_has(ada.submit("/ask", &tap), "Is Emma in?");
    assert_eq!(ada.get("/account").status, 200);
    eventually(|| ada.get("/ask").header("refresh").is_none());
    assert_eq!(ada.submit("/ask", &tap).matches("Yes, you can borrow").count(), 1);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn signing_in_keeps_a_strangers_conversation_and_passes_on_no_members() {
    let town = Town::small();
    town.all("checkout B D1");
    let (server, pins) =
        (town.serve(""), ["A", "C"].map(|card| town.json(&format!("member pin {card}"))["pin"].take()));
    let mut visitor = server.visitor();
    visitor.submit("/ask", &[("q", "Is Dracula in?")]);
    visitor.submit("/sign-in", &[("card", "A"), ("pin", pins[0].as_str().unwrap())]);
    let page = visitor.submit("/ask", &[("q", "reserve it for me please")]);
    assert!(page.contains("Is Dracula in?") && page.contains("Place a hold on &quot;Dracula"), "{page}");
    visitor.submit("/sign-in", &[("card", "C"), ("pin", pins[1].as_str().unwrap())]);
    assert!(!visitor.get("/ask").body.contains("Dracula"));
}
