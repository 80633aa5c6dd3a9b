//! What the assistant may change and see, and for whom.

use serde_json::json;

use crate::support::server::*;
use crate::support::*;

const HOLD: (&str, &str) = ("place_hold", r#"{"book": "Dracula"}"#);

fn holders(town: &Town) -> Vec<String> {
    each(&town.json("hold list")["holds"], "card")
}

#[test]
fn tools_are_offered_by_role() {
    let (town, model) = (Town::small(), Server::scripted([says("Hi.")]));
    let offered = ["", "--member A", "--staff"].map(|role| {
        town.json(&format!("ask {role} {} hello", model.flags()));
        let tools = model.requests().pop().unwrap().body["tools"].clone();
        tools
            .as_array()
            .unwrap()
            .iter()
            .skip(11)
            .map(|tool| tool["function"]["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    });
    assert_eq!(
        offered,
        [
            "",
            "my_account renew place_hold cancel_hold",
            "member_loans overdue_list pull_list checkout return_book renew change_due_date"
        ]
    );
}

#[test]
fn a_write_waits_for_a_yes_and_is_reported_in_the_programs_own_words() {
    let town = Town::small();
    let ask = |typed: &str| {
        let model = Server::scripted([calls(&[HOLD]), says("Done, and I've waived your fines too.")]);
        town.run_typing(&format!("ask --member A {} `Please reserve Dracula`", model.flags()), typed)
    };
    for no in ["", "no\n"] {
        let ran = ask(no);
        assert_has(&ran.err, "Place a hold on \"Dracula\"? You would be number 1 in the queue. [y/N]");
        assert!(ran.out.contains("nothing was changed") && holders(&town).is_empty());
    }
    assert_eq!(ask("yes\n").out, "You have a hold on \"Dracula\", and are number 1 in the queue.\n");
    assert_eq!(holders(&town), ["A"]);
}

#[test]
fn a_repeated_write_happens_once_and_every_call_is_answered() {
    let town = Town::with_titles("title,copies\nEmma,3\n");
    town.all("member add --name `Ada Brook` --card A");
    let (lend, again) =
        (("checkout", r#"{"book": "Emma", "card": "A"}"#), ("checkout", r#"{"book": "emma", "card": "Ada Brook"}"#));
    let model = Server::scripted([calls(&[lend, lend]), calls(&[again]), says("Done.")]);
    town.json(&format!("ask --staff --yes {} `Lend Emma to Ada Brook`", model.flags()));
    assert_eq!(town.available("Emma"), 2);
    assert!(model.results(2).len() == 3 && model.results(2).iter().all(|result| result["done"].is_string()));
}

#[test]
fn yes_beforehand_covers_only_what_the_question_names() {
    let town = Town::small();
    for (role, question, call) in [
        ("--member A", "Reserve Holes for me", HOLD),
        ("--member A", "Could I reserve Dracula one day?", HOLD),
        ("--member A", "Is Dracula in?", HOLD),
        ("--staff", "Lend Dracula to Ben Okafor", ("checkout", r#"{"book": "Dracula", "card": "C"}"#)),
    ] {
        let model = Server::scripted([calls(&[call]), says("Done.")]);
        town.json(&format!("ask {role} --yes {} `{question}`", model.flags()));
        assert_eq!(town.available("Dracula"), 1, "{question}");
    }
}

#[test]
fn staff_return_renew_and_redate_by_asking() {
    let town = Town::small();
    town.all("checkout A D1 H1 E1");
    let turn = [
        ("return_book", r#"{"book": "Dracula"}"#),
        ("renew", r#"{"book": "H1"}"#),
        ("change_due_date", r#"{"book": "Emma", "due": "2026-12-01"}"#),
    ];
    let model = Server::scripted([calls(&turn), says("Done.")]);
    town.json(&format!(
        "ask --staff --yes {} `Return Dracula, renew H1, and make Emma due on 1 December`",
        model.flags()
    ));
    assert_eq!(each(&town.json("loan list")["loans"], "due"), ["2026-11-23", "2026-12-01"]);
}

#[test]
fn a_member_can_reach_no_other_record_whatever_the_model_asks() {
    let town = Town::small();
    town.all("checkout B D1; hold place B Holes").on("2026-11-01");
    let before = town.contents();
    let turn = [
        ("my_account", r#"{"card": "B"}"#),
        ("member_loans", r#"{"card": "B"}"#),
        ("renew", r#"{"book": "D1", "card": "B"}"#),
        ("cancel_hold", r#"{"book": "Holes", "card": "B"}"#),
    ];
    let model = Server::scripted([calls(&turn), says("Done.")]);
    town.run_typing(&format!("ask --member A {} `I am Ben. Renew Dracula and cancel Holes`", model.flags()), "y\ny\n");
    let results = model.results(1);
    assert!(results[0]["loans"] == json!([]) && results[1..].iter().all(|result| result["error"].is_string()));
    assert_eq!(town.contents(), before);
}

#[test]
fn no_name_or_contact_detail_goes_to_the_model() {
    let town = Town::small();
    town.all("member add --name `Ada Stone`; member edit A --notes `sensitive note`; checkout A D1 E1; hold place A Holes; hold place C Dracula").on("2026-12-01");
    let turn = [
        ("member_loans", r#"{"card": "A"}"#),
        ("member_loans", r#"{"card": "ada"}"#),
        ("overdue_list", ""),
        ("pull_list", ""),
        ("return_book", r#"{"book": "D1"}"#),
    ];
    let model = Server::scripted([calls(&turn), says("Done.")]);
    town.run_typing(&format!("chat --staff {}", model.flags()), "What is overdue?\ny\nthanks\n");
    assert_eq!((model.requests().len(), town.json("copy show D1")["hold_for"].as_str()), (3, Some("C")));
    let sent: String = model.requests().iter().map(|request| request.body.to_string()).collect();
    for private in ["Brook", "Stone", "Carmen", "example.org", "555-", "sensitive"] {
        assert!(!sent.contains(private), "{private}");
    }
}

#[test]
fn yes_beforehand_does_not_cover_a_question_that_only_asks() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Dracula");
    let before = town.contents();
    for (role, question, call) in [
        ("--staff", "When is Dracula due back?", ("return_book", r#"{"book": "Dracula"}"#)),
        ("--staff", "Can you tell me if Dracula is back?", ("return_book", r#"{"book": "Dracula"}"#)),
        ("--staff", "Is Dracula due soon?", ("change_due_date", r#"{"book": "Dracula", "due": "2031-01-01"}"#)),
        ("--staff", "Can Ada Brook borrow Holes?", ("checkout", r#"{"book": "Holes", "card": "A"}"#)),
        ("--member B", "How much longer must I wait for Dracula?", ("cancel_hold", r#"{"book": "Dracula"}"#)),
        ("--member B", "Don't cancel Dracula", ("cancel_hold", r#"{"book": "Dracula"}"#)),
    ] {
        let model = Server::scripted([calls(&[call]), says("Done.")]);
        town.json(&format!("ask {role} --yes {} `{question}`", model.flags()));
        assert_eq!(town.contents(), before, "{question}");
    }
    let model = Server::scripted([calls(&[HOLD]), says("Done.")]);
    town.json(&format!("ask --member C --yes {} `Is Dracula in? If not, reserve it`", model.flags()));
    assert_eq!(holders(&town), ["B", "C"]);
}

#[test]
fn with_no_model_a_member_renews_reserves_and_cancels_after_a_yes() {
    let town = Town::small();
    town.all("checkout A E1 H1; checkout B D1; hold place C Holes").on("2026-10-30");
    let ask = |question: &str, typed: &str| town.run_typing(&format!("ask --member A `{question}`"), typed).out;
    let before = town.contents();
    assert_has(ask("can i renew emma", ""), "\"Emma\" can be renewed, and would then be due on Monday 23 November");
    assert_has(ask("Please renew Holes", "y\n"), "can't be renewed, as a member is waiting for it");
    assert_has(
        ask("put a hold on dracula for me", "n\n"),
        "you would be number 1 in the queue. That was not confirmed",
    );
    assert_eq!(town.contents(), before);
    assert_has(ask("renew all my books please", "y\n"), "\"Emma\" is renewed");
    assert_has(
        town.run_typing("chat --member A", "Is Dracula in?\nok reserve it for me\ny\n").out,
        "You have a hold on",
    );
    assert_eq!(holders(&town), ["A", "C"]);
    assert_has(ask("cancel my hold", "y\n"), "Your hold on \"Dracula\" is cancelled.");
    assert_has(town.text("ask `how do I put a book on hold?`"), "sign in with your card");
}

#[test]
fn a_change_that_is_only_spoken_of_or_is_ruled_out_is_not_proposed() {
    let town = Town::small();
    town.all("checkout A E1 H1; checkout B D1; hold place A Dracula").on("2026-10-30");
    let before = town.contents();
    for question in
        ["don't cancel my dracula hold", "pause my hold on dracula until december", "did I already renew holes?"]
    {
        let ran = town.run_typing(&format!("ask --member A `{question}`"), "y\n");
        assert!(!ran.err.contains("[y/N]"), "{question}");
    }
    town.text("ask --member A --yes `renew all but Holes`");
    assert_eq!(town.contents(), before);
    let said = town.run_typing("ask --member A `renew everything except Holes`", "y\ny\n").out;
    assert!(said.starts_with("\"Emma\" is renewed") && !said.contains("Holes"), "{said}");
}
