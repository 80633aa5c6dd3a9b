//! Questions about the asker's own account, the changes that they may ask for, and what only staff may know.

use std::sync::Arc;

use serde_json::json;

use super::{Answerer, Ask, Call, Fact, Family, Kind, LIKELY, unexpected};
use crate::assistant::ask::Name;
use crate::catalogue::{search::has_words, topics::terms};
use crate::error::Result;
use crate::operations::members::accounts::Account;
use crate::values::text;
use crate::wording;

/// These speak of a change without asking for it.
const NO_REQUEST: &str = "dont cancel|not cancel|dont renew|not renew|dont reserve|not reserve|dont put|not put|dont place|not place|\
    why did|why was|why is|what happens|what if|did i|did you|have i already";

impl Answerer<'_, '_> {
    pub(super) async fn account(&mut self, ask: &Ask) -> Result<()> {
        let Some(account) = self.own_account().await? else {
            if self.tools.registry.offers("overdue_list") && text::mentions(&ask.rest, "overdue") {
                return self.tell("overdue_list", json!({})).await;
            }
            self.say(if self.tools.registry.offers("checkout") { wording::DESK_WORK } else { wording::SIGN_IN_FIRST });
            if ask.kind == Kind::MyFines {
                self.rules(&ask.of_kind(Kind::FineRule)).await?;
            }
            // The queue for a book is no secret.
            if ask.kind == Kind::MyHolds || ask.family_sureness < LIKELY {
                self.perhaps(ask.titles.first().map(|name| &name.title)).await?;
            }
            return Ok(());
        };
        let names = |title: &str| ask.titles.iter().any(|name| is_called(title, &name.title));
        let is_elsewhere = match ask.kind {
            Kind::MyLoans => account.holds.iter().any(|hold| names(&hold.title)),
            _ => account.loans.iter().any(|loan| names(&loan.title)),
        };
        self.say(match ask.kind {
            _ if ask.sureness < LIKELY || is_elsewhere => wording::account(&account, true),
            Kind::MyLoans => wording::loans(&account, true),
            Kind::MyHolds => wording::holds(&account, true),
            _ => wording::debts(&account, true),
        });
        if ask.kind != Kind::MyHolds && account.loans.iter().any(|loan| loan.overdue) {
            self.say("If that looks wrong, the staff at the desk can check the shelves and put it right.");
        }
        Ok(())
    }

    pub(super) async fn change(&mut self, ask: &Ask) -> Result<()> {
        let is_how = matches!(ask.kind, Kind::HowRenew | Kind::HowHold);
        let account = self.own_account().await?;
        let is_out =
            |name: &Name| account.iter().flat_map(|own| &own.loans).any(|loan| is_called(&loan.title, &name.title));
        let is_anothers = ask.kind == Kind::Renew && !ask.titles.iter().all(is_out);
        match (ask.kind.family(), account) {
            _ if is_anothers && ask.chance(&[Family::Book]) > 0.05 => self.availability(ask).await?,
            (_, Some(account)) if text::mentions(&ask.rest, NO_REQUEST) => {
                self.doubt(format!("I have changed nothing. {}", wording::account(&account, true)));
            }
            (_, _) if text::mentions(&ask.rest, "pause|suspend|freeze|postpone") && ask.kind != Kind::Renew => {
                self.say(wording::HOW_TO_SUSPEND)
            }
            (Family::Holding, account)
                if !ask.titles.is_empty() || (!is_how && !self.draft.context.books.is_empty()) =>
            {
                for work in self.books_meant(ask).await? {
                    match account {
                        Some(_) => {
                            self.propose("place_hold", work.id.to_string());
                            self.draft.context.books = vec![work];
                        }
                        None => self.state_of(&work).await?,
                    }
                }
                if account.is_none() {
                    self.explain(Family::Holding);
                }
            }
            (Family::Renewing, Some(account)) if !is_how || !ask.titles.is_empty() => {
                let loans: Vec<_> = account.loans.iter().map(|loan| (&loan.title, loan.barcode.to_string())).collect();
                match self.own_books(ask, loans, true).await? {
                    books if books.is_empty() => {
                        self.doubt(format!("I can't find that among your loans. {}", wording::loans(&account, true)))
                    }
                    books => books.into_iter().for_each(|book| self.propose("renew", book)),
                }
            }
            (Family::Cancelling, Some(account)) => {
                let holds: Vec<_> = account.holds.iter().map(|hold| (&hold.title, hold.id.to_string())).collect();
                let takes_all = holds.len() == 1 || text::mentions(&ask.rest, "all|both|everything");
                match self.own_books(ask, holds, takes_all).await? {
                    books if books.is_empty() => {
                        self.doubt(format!("I can't tell which hold you mean. {}", wording::holds(&account, true)))
                    }
                    books => books.into_iter().for_each(|book| self.propose("cancel_hold", book)),
                }
            }
            (family, account) => {
                self.explain(family);
                if let Some(account) = account.filter(|_| ask.chance(&[Family::Account]) > 0.1) {
                    self.doubt(wording::account(&account, true));
                }
            }
        }
        Ok(())
    }

    pub(super) async fn staff_matter(&mut self, ask: &Ask) -> Result<()> {
        let offers = |tool: &str| self.tools.registry.offers(tool);
        match ask.kind {
            Kind::OverdueList if offers("overdue_list") => self.tell("overdue_list", json!({})).await?,
            Kind::OverdueList => self.account(&ask.of_kind(Kind::MyLoans)).await?,
            Kind::PullList if offers("pull_list") => self.tell("pull_list", json!({})).await?,
            Kind::PullList => self.doubt("Only staff can see the pull list."),
            Kind::WhoHas => self.doubt(wording::who_has_it(offers("member_loans"))),
            _ => self.shrug(wording::DESK_WORK),
        }
        Ok(())
    }

    /// How it is done on our own pages.
    fn explain(&mut self, family: Family) {
        if self.tools.registry.offers("checkout") {
            return self.shrug(wording::DESK_WORK);
        }
        let sign_in =
            if self.tools.registry.offers("my_account") { "" } else { "sign in with your card and PIN, then " };
        let (deed, way) = match family {
            Family::Holding => ("place a hold", "open the book's page and press Place a hold"),
            Family::Renewing => ("renew a loan", "press Renew under My account"),
            _ => ("cancel a hold", "press Cancel under My account"),
        };
        self.say(format!("To {deed}, {sign_in}{way}, or tell me the title. The staff at the desk can do it too."));
    }

    /// Of the member's loans or holds, each a title and what a tool calls it: those named, or last spoken of, or else all.
    async fn own_books(&mut self, ask: &Ask, mut own: Vec<(&String, String)>, takes_all: bool) -> Result<Vec<String>> {
        own.retain(|(title, _)| !ask.unwanted.iter().any(|name| is_called(title, name)));
        let among = |is_meant: &dyn Fn(&str) -> bool| -> Vec<String> {
            own.iter().filter(|(title, _)| is_meant(title)).map(|(_, book)| book.clone()).collect()
        };
        let mut named = among(&|title| ask.titles.iter().any(|name| is_called(title, &name.title)));
        if named.is_empty() {
            // "The salt one". The sentence to confirm names the book, so a wrong guess does no harm.
            let asked = text::fold(&ask.typed);
            let is_said = |word: &str| word.len() > 3 && terms::is_telling(word) && text::mentions(&asked, word);
            named = among(&|title| text::words(&text::fold(title)).any(is_said));
        }
        if let Some(author) = ask.author.as_ref().filter(|_| named.is_empty()) {
            for (title, book) in &own {
                let found = self.search("find_book", json!({"query": title, "author": author})).await?;
                named.extend((found.named > 0).then(|| book.clone()));
            }
        }
        let spoken_of = among(&|title| self.draft.context.books.iter().any(|work| work.title == title));
        Ok(match () {
            () if !named.is_empty()
                || ask.author.is_some()
                || ask.titles.iter().any(|name| name.sureness >= LIKELY) =>
            {
                named
            }
            () if !spoken_of.is_empty() && !text::mentions(&ask.rest, "all|both|everything|books|loans|holds") => {
                spoken_of
            }
            () => among(&|_| takes_all),
        })
    }

    fn propose(&mut self, tool: &str, book: String) {
        self.draft.changes.push(Call { name: tool.to_owned(), arguments: Ok(json!({"book": book})) });
    }

    async fn own_account(&mut self) -> Result<Option<Arc<Account>>> {
        if !self.tools.registry.offers("my_account") {
            return Ok(None);
        }
        match self.call("my_account", json!({})).await? {
            Fact::Account { account, .. } => Ok(Some(account)),
            other => Err(unexpected(&other)),
        }
    }
}

/// Among a member's few books, some of a title's words are enough.
fn is_called(title: &str, name: &str) -> bool {
    has_words(title, name) || has_words(name, title)
}
