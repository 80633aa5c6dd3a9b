//! A library in a folder of its own, driven through the binary.

pub mod served;
pub mod server;

use std::cell::RefCell;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use bookdesk::agent::{Confirmer, Outcome, Proposal};
use bookdesk::tools::Fact;
use serde_json::Value;
use tempfile::TempDir;

/// A Monday.
pub const START: &str = "2026-10-12";

const BOOKS: &str = "barcode,title,author,isbn,price,shelf
E1,Emma,Jane Austen,9780141439587,8.00,Fiction
E2,Emma,Jane Austen,9780141439587,8.00,Fiction
D1,Dracula,Bram Stoker,9780393970128,6.50,Fiction
H1,Holes,Louis Sachar,,,Children
";
const MEMBERS: &str = "card,name,email,phone
A,Ada Brook,ada@example.org,555-0101
B,Ben Okafor,ben@example.org,
C,Carmen Ruiz,,555-0103
D,Dev Patel,,
";

/// Stands in for every service that a test has no mock of its own for, so that none is ever asked for real.
static DOWN: LazyLock<server::Server> = LazyLock::new(|| server::Server::scripted([server::status(503, "")]));

pub struct Town {
    folder: TempDir,
    today: RefCell<Option<String>>,
    pub variables: Vec<(&'static str, String)>,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Town {
    /// A folder with no library in it yet.
    pub fn bare() -> Self {
        Self { folder: TempDir::new().unwrap(), today: RefCell::new(Some(START.to_owned())), variables: Vec::new() }
    }

    pub fn empty() -> Self {
        let town = Self::bare();
        town.json("init --timezone UTC");
        town
    }

    pub fn sample() -> Self {
        let town = Self::bare();
        town.json("init --sample --timezone UTC");
        town
    }

    /// Two copies of Emma, and one each of Dracula and Holes; members with the cards A to D.
    pub fn small() -> Self {
        let town = Self::with_titles(BOOKS);
        town.import(MEMBERS, "");
        town
    }

    pub fn with_titles(csv: &str) -> Self {
        let town = Self::empty();
        assert_eq!(town.import(csv, "")["rejected_count"], 0);
        town
    }

    /// Makes the following commands run on this day.
    pub fn on(&self, day: &str) -> &Self {
        self.today.replace(Some(day.to_owned()));
        self
    }

    pub fn on_the_real_day(&self) -> &Self {
        self.today.replace(None);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The library's file, as another program sees it.
    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("library.db")).unwrap()
    }

    /// `line` is split at spaces, except between backticks.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bookdesk"));
        command
            .env_clear()
            .envs(["HF_ENDPOINT", "BOOKDESK_OPENLIBRARY_URL"].map(|name| (name, &DOWN.url)))
            .envs(self.variables.clone())
            .env("BOOKDESK_DB", self.path("library.db"))
            .env("USER", "tess");
        command.current_dir(self.folder.path()).args(self.today.borrow().iter().flat_map(|day| ["--today", day]));
        for (at, part) in line.split('`').enumerate() {
            command.args(if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.run_typing(line, "")
    }

    pub fn run_typing(&self, line: &str, typed: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(typed.as_ref());
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    #[track_caller]
    pub fn text(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, 0, "{line}: {}{}", ran.out, ran.err);
        ran.out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("--json {line}"))).unwrap()
    }

    /// Runs each of the commands between semicolons.
    #[track_caller]
    pub fn all(&self, lines: &str) -> &Self {
        for line in lines.split(';') {
            self.json(line);
        }
        self
    }

    #[track_caller]
    pub fn refusal(&self, line: &str) -> Value {
        let ran = self.run(&format!("--json {line}"));
        assert_eq!(ran.code, 1, "{line}: {}{}", ran.out, ran.err);
        ran.json()["error"].take()
    }

    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        self.refusal(line)["code"].as_str().unwrap().to_owned()
    }

    /// The report or the refusal, whatever the exit status.
    pub fn import(&self, content: impl AsRef<[u8]>, flags: &str) -> Value {
        self.write("input", content);
        self.run(&format!("--json import input {flags}")).json()
    }

    pub fn available(&self, book: &str) -> i64 {
        self.json(&format!("availability `{book}`"))["available"].as_i64().unwrap()
    }

    /// The titles that `search` gives.
    #[track_caller]
    pub fn found(&self, arguments: &str) -> Vec<String> {
        each(&self.json(&format!("search {arguments}"))["results"], "title")
    }

    pub fn balance(&self, card: &str) -> i64 {
        self.json(&format!("member show {card}"))["balance"].as_i64().unwrap()
    }

    pub fn titles(&self) -> Value {
        self.json("export --format json")
    }

    /// Everything that can be exported, for seeing that nothing changed.
    pub fn contents(&self) -> String {
        ["titles", "members", "loans", "holds"].map(|kind| self.text(&format!("export --kind {kind}"))).concat()
    }

    /// The library itself, on the current day, for what the command line does not allow in a trial.
    pub fn with_library<T>(&self, work: impl AsyncFnOnce(&bookdesk::library::Library) -> T) -> T {
        let clock = bookdesk::clock::Clock::OnDay(self.today.borrow().as_ref().unwrap().parse().unwrap());
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let library = bookdesk::library::Library::open(&self.path("library.db"), clock).await.unwrap();
            let result = work(&library).await;
            library.close().await;
            result
        })
    }

    pub fn daily(&self) -> Value {
        self.with_library(async |library| {
            serde_json::to_value(
                bookdesk::operations::admin::daily::daily(library, &staff(), Default::default(), None).await.unwrap(),
            )
            .unwrap()
        })
    }
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }
}

/// Says no to every change.
pub struct Nobody;

impl Confirmer<Fact> for Nobody {
    fn confirm(&mut self, _: &Proposal<Fact>) -> bool {
        false
    }

    fn saw(&mut self, _: &Outcome<Fact>) {}
}

/// By the real clock, in UTC.
pub fn days_from_now(days: i64) -> String {
    (bookdesk::clock::Clock::Real.read(&jiff::tz::TimeZone::UTC).today + days).to_string()
}

/// Waits for what another process will do in its own time.
#[track_caller]
pub fn eventually(is_done: impl Fn() -> bool) {
    let began = std::time::Instant::now();
    while !is_done() {
        assert!(began.elapsed().as_secs() < 90, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}

pub fn csv(heading: &str, count: usize, row: impl FnMut(usize) -> String) -> String {
    [heading.to_owned()].into_iter().chain((0..count).map(row)).collect::<Vec<_>>().join("\n")
}

/// The start of a GIF, which is as far as a cover is read.
pub fn picture(side: u8) -> String {
    format!("GIF89a{0}\0{0}\0\0\0\0;", char::from(side))
}

pub fn staff() -> bookdesk::access::Actor {
    bookdesk::access::Actor::manager("tess")
}

/// One field of each item in a list, as text.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    let text = |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter().map(text).collect()
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "expected {part:?} in {text}");
}

/// Every field of `expected` must be in `actual` with that value.
#[track_caller]
pub fn assert_fields(actual: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&actual[name], value, "{name} in {actual}");
    }
}
