//! The desk, driven by a scanner: a card and then books lends them, and books alone are returned.
//!
//! It knows no terminal and no page. Each scan or typed line goes in, and lines to show come out.

use crate::access::{Action, Actor};
use crate::error::{Error, Refusal, Result};
use crate::lending::HoldState;
use crate::library::Library;
use crate::operations::admin::undo::{self, UndoAction};
use crate::operations::cataloguing::copies::{self, AdoptLabel};
use crate::operations::circulation::check_in::{self, CheckIn};
use crate::operations::circulation::check_out::{self, CheckOut};
use crate::operations::circulation::renew::{self, Renew};
use crate::operations::members::accounts::{self, MemberView};
use crate::values::{Barcode, Money, text};
use crate::wording::{loans_text, put_aside, returned, undone_text};

/// A member's turn ends after this long without a scan, so that the next person's returns are not lent to them.
pub const IDLE_SECONDS: u64 = 45;
pub const HELP: &str = "Scan a card and then books to lend them; Enter ends that member's turn. Scan books alone to return them.\n\
    Without a scanner, type a title, or @ and a member's name. Also: undo, help";

pub struct Desk {
    library: Library,
    staff: Actor,
    /// Whose turn it is; nobody's means that scans are returns.
    member: Option<MemberView>,
    offer: Option<Offer>,
    lines: Vec<Line>,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub text: String,
    /// Staff look at the books and not at the screen, so it must catch the eye.
    pub is_alert: bool,
    /// The copy that needs a slip for the hold shelf.
    pub slip: Option<Barcode>,
}

/// What a typed word would do about the last refusal. Any scan lets the offer lapse, so the scanner is never stuck.
enum Offer {
    Override(CheckOut),
    Renew(Renew),
    Label(String),
    Undo(i64),
}

impl Desk {
    pub fn new(library: Library, staff: Actor) -> Self {
        Self { library, staff, member: None, offer: None, lines: Vec::new() }
    }

    pub fn member(&self) -> Option<&MemberView> {
        self.member.as_ref()
    }

    /// What a "yes" would do now, as in "lend it anyway".
    pub fn offer(&self) -> Option<&'static str> {
        match self.offer.as_ref()? {
            Offer::Override(_) => Some("lend it anyway"),
            Offer::Renew(_) => Some("renew it"),
            Offer::Undo(_) => Some("undo it"),
            Offer::Label(_) => None,
        }
    }

    /// Whether what the line does depends on whose turn it is.
    pub async fn is_about_a_book(&self, line: &str) -> Result<bool> {
        let line = line.trim().to_lowercase();
        let is_command = line.is_empty() || line.starts_with('@') || text::listed("done undo help ? y yes n no", &line);
        Ok(!is_command && !accounts::is_card(&self.library, &self.staff, &line).await?)
    }

    /// A refusal comes out as alerts, so an error is a failure.
    pub async fn take(&mut self, line: &str) -> Result<Vec<Line>> {
        self.lines.clear();
        match self.act_on(line.trim()).await {
            Err(Error::Refused(refusal)) => self.refused(*refusal),
            acted => acted?,
        }
        Ok(std::mem::take(&mut self.lines))
    }

    async fn act_on(&mut self, line: &str) -> Result<()> {
        let (library, staff) = (&self.library.clone(), &self.staff.clone());
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        if matches!(self.offer, Some(Offer::Undo(_))) && !text::listed("y yes undo", &line.to_lowercase()) {
            self.say("Nothing was undone.".to_owned());
        }
        match (self.offer.take(), word.to_lowercase().as_str(), rest) {
            (_, "" | "done", "") => {
                if let Some(member) = self.member.take() {
                    self.say(format!("{}'s turn is over.", member.name));
                }
            }
            (_, "help" | "?", "") => self.say(format!("{HELP}.")),
            (_, "undo", "") => {
                let described = undo::undo(&library.dry_run(), staff, UndoAction::default()).await?;
                self.offer = Some(Offer::Undo(described.action));
                self.say(undone_text("Your last action was", &described));
            }
            (Some(Offer::Undo(action)), "y" | "yes", "") => {
                self.say(undone_text("Undid", &undo::undo(library, staff, UndoAction { action: Some(action) }).await?))
            }
            (Some(Offer::Override(request)), "y" | "yes", "") => self.lend(request).await?,
            (Some(Offer::Renew(request)), "y" | "yes", "") => {
                self.say(loans_text("Renewed", &renew::renew(library, staff, request).await?))
            }
            (_, "y" | "yes", "") => self.say("There is nothing to say yes to.".to_owned()),
            (Some(_), "n" | "no", "") => {}
            (Some(Offer::Label(barcode)), "add", book) if !book.is_empty() => self.adopt_label(barcode, book).await?,
            _ if line.starts_with('@') => self.begin_turn(line[1..].trim()).await?,
            _ if accounts::is_card(library, staff, line).await? => self.begin_turn(line).await?,
            _ => self.scan(line).await?,
        }
        Ok(())
    }

    async fn adopt_label(&mut self, barcode: String, book: &str) -> Result<()> {
        let invalid = |why| Refusal::invalid("invalid_field", format!("That can't be a barcode: {why}."));
        let label = barcode.parse().map_err(invalid)?;
        self.offer = Some(Offer::Label(barcode.clone()));
        let copy =
            copies::adopt_label(&self.library, &self.staff, AdoptLabel { barcode: label, book: book.to_owned() })
                .await?;
        self.offer = None;
        self.say(format!("{barcode} is now a copy of \"{}\".", copy.title));
        if self.member.is_some() || copy.loan.is_some() || copy.hold.is_some() {
            self.scan(&barcode).await?;
        }
        Ok(())
    }

    async fn begin_turn(&mut self, card: &str) -> Result<()> {
        self.member = None;
        let account = accounts::show(&self.library, &self.staff, Some(card)).await?;
        let overdue = account.loans.iter().filter(|loan| loan.overdue);
        let overdue = overdue.map(|loan| format!("OVERDUE: \"{}\" ({})", loan.title, loan.barcode));
        let ready = account.holds.iter().filter(|hold| hold.state == HoldState::Ready);
        let ready = ready.map(|hold| format!("ON THE HOLD SHELF for them: \"{}\"", hold.title));
        let owes = (account.balance > Money::ZERO).then(|| format!("OWES {}", account.balance));
        let note = account.notes.as_ref().map(|note| format!("NOTE: {note}"));
        self.say(format!("{} has {}.", account.member.name, text::count(account.loans.len(), "loan", "loans")));
        self.alert(account.problems.iter().cloned().chain(ready).chain(overdue).chain(owes).chain(note));
        self.member = Some(account.member);
        Ok(())
    }

    async fn scan(&mut self, scanned: &str) -> Result<()> {
        let copies = vec![scanned.to_owned()];
        let outcome = match &self.member {
            Some(member) => self.lend(CheckOut { card: member.card.to_string(), copies, ..CheckOut::default() }).await,
            None => self.take_back(CheckIn { copies, ..CheckIn::default() }).await,
        };
        let is_unknown = |refusal: &Refusal| refusal.code.starts_with("unknown_") && !scanned.contains(' ');
        if outcome.as_ref().err().and_then(Error::refusal).is_some_and(is_unknown) {
            self.offer = self.staff.may(Action::LabelCopy).then(|| Offer::Label(scanned.to_owned()));
            // The books that follow a stranger's card must not be lent to the member before them.
            let shape = |number: &str| (number.len(), Barcode::key_of(number).chars().next());
            if let Some(member) = self.member.take_if(|member| shape(member.card.as_str()) == shape(scanned)) {
                self.alert([format!(
                    "That looks like a card that is not registered, so {}'s turn is over.",
                    member.name
                )]);
            }
        }
        outcome
    }

    async fn lend(&mut self, request: CheckOut) -> Result<()> {
        let receipt = check_out::check_out(&self.library, &self.staff, request.clone()).await.inspect_err(|error| {
            let Some(refusal) = error.refusal() else { return };
            if refusal.reasons.iter().any(|reason| reason.code == "already_borrowed") {
                let renewal = Renew { copies: request.copies, member: Some(request.card), overrides: Vec::new() };
                self.offer = Some(Offer::Renew(renewal));
            } else if let Some(codes) = refusal.overrides().filter(|_| self.staff.may(Action::Override)) {
                self.offer =
                    Some(Offer::Override(CheckOut { overrides: [codes, request.overrides].concat(), ..request }));
            }
        })?;
        self.say(loans_text("Lent", &receipt));
        self.alert(receipt.warnings);
        Ok(())
    }

    async fn take_back(&mut self, request: CheckIn) -> Result<()> {
        for taken in check_in::check_in(&self.library, &self.staff, request).await?.returns {
            self.say(returned(&taken));
            if let Some(kept) = &taken.hold {
                self.lines.push(Line { text: put_aside(kept), is_alert: true, slip: Some(taken.barcode) });
            }
        }
        Ok(())
    }

    fn refused(&mut self, refusal: Refusal) {
        self.alert([[vec![format!("NOT DONE: {}", refusal.message)], refusal.choices].concat().join("\n")]);
        if let Some(Offer::Label(_)) = self.offer {
            self.say("If it is a book's label, type add and the book's title or ISBN.".to_owned());
        }
    }

    fn say(&mut self, text: String) {
        self.lines.push(Line { text, is_alert: false, slip: None });
    }

    fn alert(&mut self, texts: impl IntoIterator<Item = String>) {
        self.lines.extend(texts.into_iter().map(|text| Line { text, is_alert: true, slip: None }));
    }
}
