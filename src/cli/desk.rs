//! The desk, driven by a scanner: a card and then books lends them, and books alone are returned.

use std::io::{BufRead, IsTerminal, Write};
use std::time::Duration;

use tokio::sync::mpsc;

use super::lending::{loans_text, put_aside, returned};
use super::{Status, output::printable, running::undone_text, session::Session};
use crate::error::{Error, Refusal, Result, refuse};
use crate::lending::HoldState;
use crate::library::Library;
use crate::operations::check_in::{self, CheckIn};
use crate::operations::check_out::{self, CheckOut};
use crate::operations::members::{self, MemberView};
use crate::operations::renew::{self, Renew};
use crate::operations::{copies, settings, undo};
use crate::values::{Money, text};

const HELP: &str = "Scan a card and then books to lend them; Enter ends that member's turn. Scan books alone to return them.\n\
    Without a scanner, type a title, or @ and a member's name. Also: undo, help, quit.";

struct Desk<'a> {
    session: &'a Session,
    library: &'a Library,
    /// Whose turn it is; nobody's means that scans are returns.
    member: Option<MemberView>,
    offer: Option<Offer>,
}

/// What a typed word would do about the last refusal. Any scan lets the offer lapse, so the scanner is never stuck.
enum Offer {
    Override(CheckOut),
    Renew(Renew),
    Label(String),
    Undo(i64),
}

pub async fn desk(session: &Session, idle: u64) -> Result<Status> {
    if session.out.json {
        refuse!(invalid, "no_json", "The desk is for people; programs use checkout and return with --json.");
    }
    let mut desk = Desk { session, library: session.writing(), member: None, offer: None };
    desk.say(HELP)?;
    let (mut lines, mut warned_on) = (typed_lines(), None);
    loop {
        let today = desk.library.now().today;
        if warned_on.replace(today) != Some(today) {
            desk.remind_of_daily().await?;
        }
        let prompt = desk
            .member
            .as_ref()
            .map_or("RETURNS".to_owned(), |member| format!("LENDING to {} ({})", member.name, member.card));
        write!(std::io::stdout(), "\n{}> ", printable(&prompt)).and_then(|()| std::io::stdout().flush())?;
        let line = match desk.member {
            Some(_) => {
                tokio::time::timeout(Duration::from_secs(idle), lines.recv()).await.unwrap_or(Some(String::new()))
            }
            None => lines.recv().await,
        };
        match line.as_deref().map(str::trim) {
            None | Some("quit" | "exit") => return desk.say("").map(|()| Status::Done),
            Some(line) => match desk.take(line).await {
                Err(Error::Refused(refusal)) => desk.refused(&refusal)?,
                taken => taken?,
            },
        }
    }
}

fn typed_lines() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lock().split(b'\n').map_while(std::io::Result::ok);
        lines.try_for_each(|line| sender.blocking_send(String::from_utf8_lossy(&line).into_owned()))
    });
    receiver
}

impl Desk<'_> {
    async fn take(&mut self, line: &str) -> Result<()> {
        let (library, staff) = (self.library, &self.session.staff);
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        match (self.offer.take(), word.to_lowercase().as_str(), rest) {
            (_, "", _) => {
                self.member.take().map_or(Ok(()), |member| self.say(&format!("\n{}'s turn is over.", member.name)))
            }
            (_, "help" | "?", "") => self.say(HELP),
            (_, "undo", "") => {
                let described = undo::undo(&library.dry_run(), staff, None).await?;
                self.offer = Some(Offer::Undo(described.action));
                self.say(&format!("{}\nType y to undo it.", undone_text("Your last action was", &described)))
            }
            (Some(Offer::Undo(action)), "y" | "yes", "") => {
                self.say(&undone_text("Undid", &undo::undo(library, staff, Some(action)).await?))
            }
            (Some(Offer::Override(request)), "y" | "yes", "") => self.lend(request).await,
            (Some(Offer::Renew(request)), "y" | "yes", "") => {
                self.say(&loans_text("Renewed", &renew::renew(library, staff, request).await?))
            }
            (Some(_), "n" | "no", "") => Ok(()),
            (Some(Offer::Label(barcode)), "add", book) if !book.is_empty() => {
                let label = barcode
                    .parse()
                    .map_err(|why| Refusal::invalid("invalid_field", format!("That can't be a barcode: {why}.")))?;
                self.offer = Some(Offer::Label(barcode.clone()));
                let copy = copies::adopt_label(library, staff, label, book).await?;
                self.offer = None;
                self.say(&format!("{barcode} is now a copy of \"{}\".", copy.title))?;
                if self.member.is_some() || copy.loan.is_some() || copy.hold.is_some() {
                    self.scan(&barcode).await
                } else {
                    Ok(())
                }
            }
            _ if line.starts_with('@') => self.begin_turn(line[1..].trim()).await,
            _ if members::is_card(library, staff, line).await? => self.begin_turn(line).await,
            _ => self.scan(line).await,
        }
    }

    async fn begin_turn(&mut self, card: &str) -> Result<()> {
        self.member = None;
        let account = members::show(self.library, &self.session.staff, Some(card)).await?;
        let overdue = account
            .loans
            .iter()
            .filter(|loan| loan.overdue)
            .map(|loan| format!("OVERDUE: \"{}\" ({})", loan.title, loan.barcode));
        let ready = account
            .holds
            .iter()
            .filter(|hold| hold.state == HoldState::Ready)
            .map(|hold| format!("ON THE HOLD SHELF for them: \"{}\"", hold.title));
        let owes = (account.balance > Money::ZERO).then(|| format!("OWES {}", account.balance));
        let note = account.notes.as_ref().map(|note| format!("NOTE: {note}"));
        let alerts: Vec<String> =
            account.problems.iter().cloned().chain(ready).chain(overdue).chain(owes).chain(note).collect();
        self.say(&format!("{} has {}.", account.member.name, text::count(account.loans.len(), "loan", "loans")))?;
        self.member = Some(account.member);
        self.alert(&alerts)
    }

    async fn scan(&mut self, scanned: &str) -> Result<()> {
        let copies = vec![scanned.to_owned()];
        let outcome = match &self.member {
            Some(member) => self.lend(CheckOut { card: member.card.to_string(), copies, ..CheckOut::default() }).await,
            None => self.take_back(CheckIn { copies, ..CheckIn::default() }).await,
        };
        let is_unknown = |refusal: &Refusal| refusal.code.starts_with("unknown_") && !scanned.contains(' ');
        if outcome.as_ref().err().and_then(Error::refusal).is_some_and(is_unknown) {
            self.offer = Some(Offer::Label(scanned.to_owned()));
        }
        outcome
    }

    async fn lend(&mut self, request: CheckOut) -> Result<()> {
        let receipt =
            check_out::check_out(self.library, &self.session.staff, request.clone()).await.inspect_err(|error| {
                let reasons = error.refusal().map(|refusal| refusal.reasons.as_slice()).unwrap_or_default();
                if reasons.iter().any(|reason| reason.code == "already_borrowed") {
                    self.offer = Some(Offer::Renew(Renew {
                        copies: request.copies,
                        member: Some(request.card),
                        overrides: Vec::new(),
                    }));
                } else if !reasons.is_empty() && reasons.iter().all(|reason| reason.overridable) {
                    let overrides =
                        reasons.iter().map(|reason| reason.code.to_owned()).chain(request.overrides).collect();
                    self.offer = Some(Offer::Override(CheckOut { overrides, ..request }));
                }
            })?;
        self.say(&loans_text("Lent", &receipt))?;
        self.alert(&receipt.warnings)
    }

    async fn take_back(&self, request: CheckIn) -> Result<()> {
        for taken in check_in::check_in(self.library, &self.session.staff, request).await?.returns {
            self.say(&returned(&taken))?;
            self.alert(taken.hold.as_ref().map(put_aside).as_slice())?;
        }
        Ok(())
    }

    async fn remind_of_daily(&self) -> Result<()> {
        let reminder = match settings::show(self.library, &self.session.staff).await?.daily_ran_on {
            Some(day) if self.library.now().today - day <= 1 => return Ok(()),
            Some(day) => format!("`bookdesk daily` is overdue: it last ran on {}.", day.in_words()),
            None => "`bookdesk daily` has never run, so no notices have gone out.".to_owned(),
        };
        self.alert(&[reminder])
    }

    fn refused(&self, refusal: &Refusal) -> Result<()> {
        self.alert(&[vec![format!("NOT DONE: {}", refusal.message)], refusal.choices.clone()].concat())?;
        match &self.offer {
            Some(Offer::Override(_)) => self.say("Type y to lend it anyway."),
            Some(Offer::Renew(_)) => self.say("Type y to renew it."),
            Some(Offer::Label(_)) => self.say("If it is a book's label, type add and the book's title or ISBN."),
            _ => Ok(()),
        }
    }

    fn say(&self, text: &str) -> Result<()> {
        Ok(writeln!(std::io::stdout(), "{}", printable(text))?)
    }

    /// With a bell and in reverse video, since staff look at the books and not at the screen.
    fn alert(&self, lines: &[String]) -> Result<()> {
        let (on, off) = if std::io::stdout().is_terminal() { ("\x07\x1b[1;7m", "\x1b[0m") } else { ("", "") };
        Ok(lines.iter().try_for_each(|line| writeln!(std::io::stdout(), "{on} !!! {} {off}", printable(line)))?)
    }
}
