//! Random operations over random days, with the rules worked out afresh from the tables after each.

use bookdesk::catalogue::CopyStatus;
use bookdesk::clock::Clock;
use bookdesk::error::Result;
use bookdesk::lending::ledger::EntryKind;
use bookdesk::lending::{self, Hold, HoldState};
use bookdesk::library::Library;
use bookdesk::operations::admin::{calendar, daily, undo};
use bookdesk::operations::cataloguing::{copies, titles};
use bookdesk::operations::circulation::write_off;
use bookdesk::operations::circulation::{check_in, check_out, fines, holds, renew};
use bookdesk::operations::circulation::{loans, steps};
use bookdesk::operations::reports::{lists, overview};
use bookdesk::values::{Day, Money};
use fastrand::Rng;
use rusqlite::Connection;

use crate::support::*;

const COPIES: [&str; 4] = ["E1", "E2", "D1", "H1"];
const BOOKS: [&str; 3] = ["Emma", "Dracula", "Holes"];
const CARDS: [&str; 4] = ["A", "B", "C", "D"];
/// Holds that a copy may go to today, first served first.
const QUEUE: &str = "FROM holds WHERE work_id = ?1 AND state = 'waiting' AND (NOT suspended OR resume_on <= ?2) \
                     AND (not_needed_after IS NULL OR not_needed_after >= ?2) ORDER BY priority DESC, placed_on, id";

#[test]
fn random_operations_keep_the_invariants() {
    for seed in 0..4 {
        let town = Town::small();
        town.all("calendar hours mon-sat=9-17; policy set --fine-per-day 0.10 --loan-days 7; settings --debt-limit 50");
        town.all("member edit A --email ada@example.org --phone 1; member edit B --guardian A; member edit C --guardian A --phone 3");
        let file = Connection::open(town.path("library.db")).unwrap();
        town.with_library(async |library| {
            let (mut rng, mut today, mut done) = (Rng::with_seed(seed), START.parse::<Day>().unwrap(), 0);
            for step in 0..500 {
                today = today + [0, 0, 0, 0, 1, 1, 2, 9][rng.usize(..8)];
                let library = library.with_clock(Clock::OnDay(today));
                match act(&library, &file, &mut rng, today).await {
                    Ok(()) => done += 1,
                    Err(error) => assert!(error.refusal().is_some(), "seed {seed}, step {step}: {error}"),
                }
                hold_invariants(&library, &file, today).await;
                sql_agrees_with_rust(&library.with_clock(Clock::OnDay(today + rng.i64(0..12))), &file).await;
            }
            assert!(done > 150, "only {done} operations went through");
        });
        assert_eq!(town.json("check")["problems"], serde_json::json!([]));
    }
}

async fn act(library: &Library, file: &Connection, rng: &mut Rng, today: Day) -> Result<()> {
    let (staff, copy, card) = (&staff(), COPIES[rng.usize(..4)].to_owned(), CARDS[rng.usize(..4)].to_owned());
    let which = holds::WhichHold { card: card.clone(), book: BOOKS[rng.usize(..3)].to_owned() };
    let overrides = if rng.u8(..4) == 0 {
        ["copy_on_loan", "kept_for_another", "copy_missing"].map(String::from).to_vec()
    } else {
        Vec::new()
    };
    let (soon, write_off) =
        (rng.bool().then(|| today + rng.i64(1..15)), write_off::WriteOff { copy: copy.clone(), member: None });
    match rng.u8(..32) {
        0..6 => drop(
            check_out::check_out(
                library,
                staff,
                check_out::CheckOut { card, copies: vec![copy], due: None, overrides },
            )
            .await?,
        ),
        6..12 => take_back(library, file, copy, today - rng.i64(0..2), today).await?,
        12..17 => drop(
            holds::place(library, staff, holds::PlaceHold { which, not_needed_after: soon, ..Default::default() })
                .await?,
        ),
        17 => drop(holds::cancel(library, staff, which).await?),
        18 => drop(holds::suspend(library, staff, holds::SuspendHold { which, until: soon }).await?),
        19 => drop(holds::resume(library, staff, which).await?),
        20 => drop(holds::reorder(library, staff, holds::ReorderHold { which, to: rng.usize(1..3) }).await?),
        21 | 22 => drop(renew::renew(library, staff, renew::Renew { copies: vec![copy], ..Default::default() }).await?),
        23 => drop(write_off::lost(library, staff, write_off).await?),
        24 => drop(write_off::claimed_returned(library, staff, write_off).await?),
        25 => drop(
            copies::take_out_of_stock(
                library,
                staff,
                &copy,
                [CopyStatus::Missing, CopyStatus::Damaged][rng.usize(..2)],
            )
            .await?,
        ),
        26 => drop(copies::put_back_in_stock(library, staff, &copy).await?),
        27 => drop(
            fines::post(library, staff, EntryKind::Payment, fines::Post { card, amount: Some(Money(10)), note: None })
                .await?,
        ),
        28 => drop(
            calendar::close(library, staff, calendar::Close { from: today + rng.i64(-3..9), to: None, reason: None })
                .await?,
        ),
        29 => drop(daily::daily(library, staff, Default::default(), None).await?),
        _ => drop(undo::undo(library, staff, Default::default()).await?),
    }
    Ok(())
}

/// A copy that is not already kept for someone must go to the head of the queue.
async fn take_back(library: &Library, file: &Connection, copy: String, on: Day, today: Day) -> Result<()> {
    let facts = "SELECT work_id, EXISTS (SELECT 1 FROM holds WHERE copy_id = copies.id AND state = 'ready' AND pickup_by >= ?2) \
                 FROM copies JOIN titles ON titles.id = title_id WHERE barcode = ?1";
    let (work, is_kept): (i64, bool) = file.query_row(facts, (&copy, today.to_string()), |row| row.try_into()).unwrap();
    let head = format!("SELECT (SELECT (SELECT card FROM members WHERE id = member_id) {QUEUE})");
    let head: Option<String> = file.query_row(&head, (work, today.to_string()), |row| row.get(0)).unwrap();
    let taken =
        check_in::check_in(library, &staff(), check_in::CheckIn { copies: vec![copy], member: None, on: Some(on) })
            .await?;
    if !is_kept {
        assert_eq!(taken.returns[0].hold_for.as_ref().map(ToString::to_string), head);
    }
    Ok(())
}

/// The rules that reports and counts repeat in SQL, for speed.
async fn sql_agrees_with_rust(library: &Library, file: &Connection) {
    let today = library.now().today;
    let mut conn = <sqlx::SqliteConnection as sqlx::Connection>::connect(file.path().unwrap()).await.unwrap();
    let mut stored: Vec<Hold> = sqlx::query_as("SELECT * FROM holds").fetch_all(&mut conn).await.unwrap();
    let standing: Vec<HoldState> = stored.iter().map(|hold| hold.as_of(today).state).collect();
    let mut lapsed = lending::holds::lapsed(&mut conn, today).await.unwrap();
    lapsed.sort_by_key(|hold| hold.id);
    stored.retain(|hold| hold.is_active() && hold.as_of(today) != *hold);
    assert_eq!(lapsed, stored);

    let counts = overview::overview(library, &staff()).await.unwrap();
    let count = |state| standing.iter().filter(|other| **other == state).count() as i64;
    assert_eq!((counts.holds_waiting, counts.holds_ready), (count(HoldState::Waiting), count(HoldState::Ready)));

    let mut expected = Vec::new();
    for loan in
        loans::list(library, &staff(), Default::default()).await.unwrap().loans.iter().filter(|loan| loan.overdue)
    {
        let member =
            sqlx::query_as("SELECT * FROM members WHERE card = ?").bind(&loan.card).fetch_one(&mut conn).await.unwrap();
        let (email, phone) = steps::contact_of(&mut conn, &member).await.unwrap();
        expected.push(serde_json::json!([loan.barcode, today - loan.due.unwrap(), phone, email]));
    }
    let report = lists::report(library, &staff(), lists::Report::Overdue, Default::default()).await.unwrap();
    let listed = report.rows.iter().map(|row| serde_json::json!([row[2], row[1], row[6], row[7]]));
    assert_eq!(listed.collect::<Vec<_>>(), expected);
    let only_overdue = loans::ListLoans { overdue: true, ..Default::default() };
    assert_eq!(loans::list(library, &staff(), only_overdue).await.unwrap().loans.len(), expected.len());
    assert_eq!(counts.overdue.iter().map(|band| band.loans).sum::<i64>(), expected.len() as i64);

    let lent = "SELECT work_id, counted_in, count(*) FROM (SELECT id, 0 AS counted_in FROM loans UNION ALL SELECT id, 0 + substr(lent_on, 1, 4) FROM loans) \
        JOIN loans USING (id) JOIN copies ON copies.id = copy_id JOIN titles ON titles.id = title_id GROUP BY 1, 2";
    let tallied = "SELECT work_id, year, loans FROM work_tallies WHERE loans != 0";
    for (one, other) in [(lent, tallied), (tallied, lent)] {
        assert!(!file.prepare(&format!("{one} EXCEPT {other}")).unwrap().exists([]).unwrap(), "the tallies are out");
    }
}

async fn hold_invariants(library: &Library, file: &Connection, today: Day) {
    let count = |sql: &str| file.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap();
    assert_eq!(count("SELECT count(*) - count(DISTINCT copy_id) FROM loans WHERE ended_on IS NULL"), 0, "lent twice");
    assert_eq!(
        count("SELECT count(*) FROM loans JOIN holds USING (copy_id) WHERE loans.ended_on IS NULL"),
        0,
        "lent and kept"
    );
    assert_eq!(
        count(
            "SELECT count(*) FROM holds LEFT JOIN copies ON copies.id = copy_id WHERE state = 'ready' AND status IS NOT 'in_stock'"
        ),
        0
    );
    assert_eq!(count("SELECT coalesce(sum(loans), 0) FROM day_tallies"), count("SELECT count(*) FROM loans"));
    let overcharged = "SELECT count(*) FROM (SELECT sum(amount) AS charged FROM ledger WHERE loan_id IS NOT NULL GROUP BY loan_id, kind) \
                       WHERE charged < 0 OR charged > 3000";
    assert_eq!(count(overcharged), 0, "charged or reversed twice");
    let mut balances = 0;
    for card in CARDS {
        balances += fines::statement(library, &staff(), card).await.unwrap().balance.0;
    }
    assert_eq!(balances, count("SELECT coalesce(sum(amount), 0) FROM ledger"));
    for book in BOOKS {
        let work = titles::show(library, book).await.unwrap().holding;
        let on_shelves = "SELECT count(*) FROM copies JOIN titles ON titles.id = title_id WHERE work_id = ?1 AND status = 'in_stock' \
            AND copies.id NOT IN (SELECT copy_id FROM loans WHERE ended_on IS NULL UNION SELECT copy_id FROM holds WHERE copy_id IS NOT NULL)";
        let free = format!("SELECT max(0, ({on_shelves}) - (SELECT count(*) {QUEUE}))");
        let free: i64 = file.query_row(&free, (work.id.0, today.to_string()), |row| row.get(0)).unwrap();
        assert_eq!(work.available as i64, free, "{book} on {today}");
        assert!(work.next_due_back.is_none_or(|due| due >= today && free == 0));
    }
}

/// Triggers count each loan, and Rust moves the counts when editions are joined, split or put back.
#[test]
fn tallies_follow_editions_between_works() {
    let town = Town::small();
    let file = Connection::open(town.path("library.db")).unwrap();
    let mut rng = Rng::with_seed(1);
    let mut done = 0;
    for _ in 0..120 {
        let [copy, other] = [(); 2].map(|()| COPIES[rng.usize(..4)]);
        let lines = [
            format!("checkout A {copy}"),
            format!("return {copy}"),
            format!("title join {copy} {other}"),
            format!("title split {copy}"),
            "undo".to_owned(),
        ];
        let day = ["2026-12-31", "2027-01-01"][usize::from(done > 25)];
        done += usize::from(town.on(day).run(&lines[rng.usize(..5)]).code == 0);
        town.with_library(async |library| sql_agrees_with_rust(library, &file).await);
    }
    assert!(done > 40, "only {done} operations went through");
}
