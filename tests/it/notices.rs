//! `daily`, and notices by SMTP and on paper.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use mailin_embedded::{Handler, Response, Server, SslConfig, response};
use serde_json::json;

use crate::support::*;

#[derive(Clone, Default)]
struct Inbox(Arc<Mutex<Vec<String>>>);

impl Handler for Inbox {
    fn rcpt(&mut self, to: &str) -> Response {
        if to.starts_with("gone") { response::NO_MAILBOX } else { response::OK }
    }

    fn data_start(&mut self, _: &str, _: &str, _: bool, _: &[String]) -> Response {
        self.0.lock().unwrap().push(String::new());
        response::OK
    }

    fn data(&mut self, line: &[u8]) -> std::io::Result<()> {
        self.0.lock().unwrap().last_mut().unwrap().push_str(&String::from_utf8_lossy(line));
        Ok(())
    }
}

/// Starts a real SMTP server, and points the library at it.
fn mail_server(town: &Town) -> Inbox {
    let (listener, inbox) = (TcpListener::bind("127.0.0.1:0").unwrap(), Inbox::default());
    town.json(&format!("settings --smtp-url smtp://{} --mail-from desk@example.org", listener.local_addr().unwrap()));
    let mut server = Server::new(inbox.clone());
    server.with_ssl(SslConfig::None).unwrap().with_tcp_listener(listener);
    std::thread::spawn(move || server.serve().is_ok());
    inbox
}

#[test]
fn each_notice_goes_out_once_however_often_daily_runs() {
    let town = Town::small();
    town.all("checkout A D1 E1");
    let subjects = |day: &str| each(&town.on(day).daily()["printed"], "subject");
    assert!(subjects("2026-10-29").is_empty());
    assert_eq!(subjects("2026-10-30"), ["Town Library: due back soon"]);
    assert!(subjects("2026-10-30").is_empty() && subjects("2026-11-02").is_empty());
    assert_has(
        town.text("notices --printed-on 2026-10-30"),
        "\"Dracula\" (D1), due Monday 2 November 2026\n  \"Emma\" (E1)",
    );
    let overdue = ["2026-11-03", "2026-11-04", "2026-11-10", "2026-11-17", "2026-12-24"].map(|day| subjects(day).len());
    assert_eq!(overdue, [1, 0, 1, 1, 0]);
}

#[test]
fn a_late_run_sends_only_what_is_still_true() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Holes; return H1");
    let run = town.on("2026-12-01").daily();
    assert_eq!(
        (each(&run["printed"], "subject"), &run["holds_expired"]),
        (vec!["Town Library: overdue".into()], &json!(1))
    );
}

#[test]
fn notices_are_mailed_where_they_can_be_and_printed_otherwise() {
    let town = Town::small();
    let inbox = mail_server(&town);
    town.all("member edit D --guardian A; member edit B --email gone@example.org; hold place D Dracula; hold place C Holes; hold place B Emma; return D1 H1 E1");
    let run = town.daily();
    assert_eq!((&run["mailed"], each(&run["printed"], "card")), (&json!(1), vec!["C".into(), "B".into()]));
    let mail = inbox.0.lock().unwrap().concat();
    for part in
        ["To: ada@example.org", "Dear Dev Patel", "\"Dracula\" by Bram Stoker, kept until Monday 19 October 2026"]
    {
        assert_has(&mail, part);
    }
}

#[test]
fn a_mail_failure_loses_no_notice() {
    let town = Town::small();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    town.on_the_real_day().all(&format!(
        "settings --smtp-url smtp://{closed} --mail-from desk@example.org; hold place A Dracula; return D1"
    ));
    let failed = town.run("--json daily");
    assert_eq!((failed.code, &failed.json()["unsent"]), (3, &json!(1)));
    assert_has(failed.err, "Mail failed");
    let inbox = mail_server(&town);
    assert_eq!([town.json("daily"), town.json("daily")].map(|run| run["mailed"].clone()), [1, 0]);
    assert_eq!(inbox.0.lock().unwrap().len(), 1);
}

#[test]
fn a_mail_password_is_never_stored() {
    let town = Town::small();
    assert_eq!(
        town.refused("settings --smtp-url smtps://desk:hunter2@mail.example.org --mail-from desk@example.org"),
        "password_in_setting"
    );
}

#[test]
fn a_clock_that_is_years_out_changes_nothing() {
    let town = Town::bare();
    town.on(&days_from_now(-1000)).all("init --timezone UTC; title add --title Kim; copy add Kim");
    let before = town.all("member add --name Ada --card A; hold place A Kim; return Kim").contents();
    assert_eq!(town.on_the_real_day().refused("daily"), "clock_jumped");
    assert_eq!(town.on(&days_from_now(-1000)).contents(), before);
    assert_eq!(town.on_the_real_day().json("daily --trust-clock")["holds_expired"], 1);
    assert_eq!(town.json("daily")["holds_expired"], 0);
}

#[test]
fn what_daily_did_while_the_clock_was_ahead_is_taken_back() {
    let town = Town::small();
    town.all("checkout A D1; hold place B Holes; return H1; hold place C Dracula --not-needed-after 2026-12-01");
    let before = town.contents();
    assert_eq!([0; 2].map(|_| town.on("2027-05-01").daily()["holds_expired"].take()), [2, 0]);
    assert_eq!(each(&town.on("2026-10-13").daily()["printed"], "card"), ["B"]);
    assert_eq!(town.contents(), before);
    assert_eq!(each(&town.on("2026-11-03").daily()["printed"], "subject"), ["Town Library: overdue"]);
}

#[test]
fn a_clock_that_goes_back_among_real_days_or_leapt_before_the_first_run_is_not_believed() {
    let town = Town::small();
    town.on(&days_from_now(40)).all("checkout A D1");
    town.sql().execute("UPDATE settings SET daily_ran_on = ?", [days_from_now(40)]).unwrap();
    assert_eq!(town.on_the_real_day().refused("daily"), "clock_jumped");
    let town = Town::small();
    town.sql().execute_batch("UPDATE actions SET at = at - 1000 * 86400").unwrap();
    assert_eq!(town.on_the_real_day().all("checkout A D1").refused("daily"), "clock_jumped");
}
