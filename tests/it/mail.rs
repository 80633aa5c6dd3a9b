//! What each answer of a mail server means for a letter.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

/// A library with a letter for Ada and one for Ben, and a server that gives `reply` to a line that begins with `to`.
/// The reply may also be to "close" or to "dawdle".
fn outbox(user: &str, to: &'static str, reply: &'static str) -> (Town, Arc<Mutex<String>>) {
    let (listener, heard) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(String::new())));
    let (mut town, transcript) = (Town::small(), heard.clone());
    town.variables.push(("BOOKDESK_SMTP_PASSWORD", "secret".to_owned()));
    town.on_the_real_day().all("hold place A Dracula; hold place B Holes; return D1 H1");
    town.all(&format!(
        "settings --smtp-url smtp://{user}{} --mail-from desk@elmford.example",
        listener.local_addr().unwrap()
    ));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            write!(stream, "220 ready\r\n").ok();
            let mut is_in_letter = false;
            for line in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
                *transcript.lock().unwrap() += &format!("{line}\n");
                let usual = match line.split(' ').next().unwrap() {
                    "." => "250 queued",
                    _ if is_in_letter => continue,
                    "EHLO" => "250-hello\r\n250 AUTH PLAIN",
                    "AUTH" => "235 welcome",
                    "DATA" => "354 go on",
                    _ => "250 ok",
                };
                let given = match line.starts_with(to).then_some(reply) {
                    Some("close") => break,
                    Some("dawdle") => (std::thread::sleep(Duration::from_secs(22)), usual).1,
                    scripted => scripted.unwrap_or(usual),
                };
                is_in_letter = given.starts_with("354");
                write!(stream, "{given}\r\n").ok();
            }
        }
    });
    (town, heard)
}

/// The exit status, the letters mailed and left in the outbox, and the cards of those printed.
fn daily(town: &Town) -> Value {
    let ran = town.run("--json daily");
    json!([ran.code, ran.json()["mailed"], ran.json()["unsent"], each(&ran.json()["printed"], "card")])
}

#[test]
fn a_refusal_that_is_not_about_the_address_keeps_the_letter() {
    for (to, reply) in [
        ("MAIL", "530 5.7.0 Must issue a STARTTLS command first"),
        ("RCPT", "554 5.7.1 Relay access denied"),
        ("RCPT", "550 5.4.5 Daily sending quota exceeded"),
        ("DATA", "554 Transaction failed"),
        (".", "550 Sending quota exceeded"),
    ] {
        let (town, _) = outbox("", to, reply);
        assert_eq!(daily(&town), json!([3, 0, 2, []]), "{reply}");
        assert_eq!(each(&town.json("notices")["letters"], "card"), ["A", "B"]);
    }
    assert_eq!(daily(&outbox("", "RCPT TO:<ada", "550 5.1.1 User unknown").0), json!([0, 1, 0, ["A"]]));
}

#[test]
fn an_address_in_another_script_is_mailed_if_it_can_be_and_otherwise_printed() {
    let addresses = "member edit A --email adä@example.org; member edit B --email ben@bücher.example";
    let (town, heard) = outbox("", "none", "");
    assert_eq!(daily(town.all(addresses)), json!([0, 1, 0, ["A"]]));
    assert_has(heard.lock().unwrap(), "RCPT TO:<ben@xn--bcher-kva.example>");
    let (town, heard) = outbox("", "EHLO", "250-hello\r\n250-8BITMIME\r\n250 SMTPUTF8");
    assert_eq!(daily(town.all(addresses)), json!([0, 2, 0, []]));
    assert_has(heard.lock().unwrap(), "RCPT TO:<adä@example.org>");
}

#[test]
fn a_letter_whose_receipt_is_slow_or_lost_is_never_sent_twice() {
    for (reply, first_run) in [("dawdle", json!([0, 1, 0, []])), ("close", json!([0, 0, 0, ["A"]]))] {
        let (town, heard) = outbox("", ".", reply);
        assert_eq!(daily(town.all("hold cancel B Holes")), first_run);
        assert_eq!(daily(&town), json!([0, 0, 0, []]));
        assert_eq!(heard.lock().unwrap().matches("Dear Ada").count(), 1);
    }
}

#[test]
fn the_server_hears_the_user_as_typed_and_the_senders_domain() {
    let (town, heard) = outbox("TOWN\\desk@", "none", "");
    assert_eq!(daily(&town), json!([0, 2, 0, []]));
    let heard = heard.lock().unwrap();
    // "\0TOWN\desk\0secret", in Base64.
    assert_has(&heard, "EHLO elmford.example\nAUTH PLAIN AFRPV05cZGVzawBzZWNyZXQ=\n");
    assert!(heard.lines().any(|line| line.starts_with("Message-ID: <") && line.ends_with("@elmford.example>")));
}
