//! Questions whose answer is a list of books to choose from.

use serde_json::{Value, json};

use super::{Answerer, Ask, Grasp, Kind};
use crate::assistant::draft::Listing;
use crate::catalogue::{Medium, ages::TEEN, search::Matched, search::has_words, topics::reader::Reader, topics::terms};
use crate::error::Result;
use crate::operations::discovery::{availability::Holding, find::Found};
use crate::values::text;
use crate::wording;

const MOST_RECALLED: usize = 5;
const MOST_BY_TITLE: usize = 3;
const ONLY_A_SORT: usize = 8;
const BY_ITS_AUTHOR: &str = "by|wrote|author|writer|same|whoever";

impl Answerer<'_, '_> {
    pub(super) async fn list(&mut self, ask: &Ask) -> Result<()> {
        self.draft.wants_a_list = true;
        let has_a_start = !ask.titles.is_empty() || ask.author.is_some() || !self.draft.context.books.is_empty();
        match (ask.kind, &ask.subject) {
            (Kind::More | Kind::WhichIn, _) if ask.author.is_none() && ask.subject.is_none() => self.go_on(ask).await,
            (Kind::Recall, None) if ask.titles.len() == 1 && ask.titles[0].is_held => {
                let works = self.books_meant(ask).await?;
                if let Some(work) = works.first() { self.state_of(work).await } else { Ok(()) }
            }
            (Kind::Recall, _) => self.recall(ask).await,
            (Kind::Like, _) if has_a_start => self.like(ask).await,
            (Kind::ByAuthor, _) if has_a_start => self.by_author(ask).await,
            _ if ask.author.is_some() => self.by_author(ask).await,
            (_, Some(subject)) => self.on_subject(ask, subject).await,
            _ if !ask.titles.is_empty() => self.recall(ask).await,
            _ => {
                // With no subject marked, only a short request is surely for just any book of that sort.
                let may_say_more = ask.rest.split(' ').count() > ONLY_A_SORT || narrowed(ask).is_empty();
                let is_shown = match ask.kind {
                    Kind::Popular => {
                        self.show(ask, "popular_books", json!({}), "These are borrowed most", |_| true).await?
                    }
                    kind => kind != Kind::New && may_say_more && ask.unwanted.is_empty() && self.near(ask).await?,
                };
                if is_shown { Ok(()) } else { self.newest(ask).await }
            }
        }
    }

    async fn on_subject(&mut self, ask: &Ask, subject: &str) -> Result<()> {
        let heading = format!("Here is what fits \"{}\" best", text::excerpt(subject, 80));
        let is_shown = self.show(ask, "books_about", json!({"about": subject}), &heading, |_| true).await?;
        // The words around a subject may say more than it does, and an author's name may have been taken for one.
        let by_name = json!({"query": "", "author": subject});
        let is_shown = is_shown
            || self.show(ask, "find_book", by_name, "By that name we have", |_| true).await?
            || (subject != ask.typed && ask.medium.is_none() && self.near(ask).await?);
        if !is_shown {
            self.doubt(wording::nothing_on(
                subject,
                &narrowed(ask),
                ask.reader.is_some_and(|reader| reader.needs_proof),
            ));
            if ask.medium.is_some() || ask.language.is_some() {
                self.newest(ask).await?;
            }
        }
        Ok(())
    }

    async fn near(&mut self, ask: &Ask) -> Result<bool> {
        self.grasp = Grasp::Unsure;
        self.show(ask, "books_about", json!({"about": ask.typed}), "The nearest that I found", |_| true).await
    }

    async fn newest(&mut self, ask: &Ask) -> Result<()> {
        let heading = "Here are the latest additions";
        let is_shown = match ask.reader.map(|reader| reader.age) {
            Some(..TEEN) => self.show(ask, "books_about", json!({"about": ""}), heading, |_| true).await?,
            Some(_) => self.show(ask, "books_about", json!({"about": "teens"}), "Here are some", |_| true).await?,
            None => self.show(ask, "find_book", json!({"query": ""}), heading, |_| true).await?,
        };
        if !is_shown {
            self.doubt(format!("The catalogue lists none{}. The staff at the desk may know more.", narrowed(ask)));
            // "Italian recipes" may be in English.
            if ask.language.is_some() {
                self.near(&ask.plainly()).await?;
            }
        }
        Ok(())
    }

    async fn by_author(&mut self, ask: &Ask) -> Result<()> {
        if let Some(author) = &ask.author {
            return self.written_by(ask, author, None).await;
        }
        let Some(work) = self.books_meant(&ask.plainly()).await?.pop() else { return Ok(()) };
        match work.authors.first() {
            Some(author) => self.written_by(ask, author, Some(&work.title)).await?,
            None => self.doubt("The catalogue names no author of that book."),
        }
        Ok(())
    }

    /// But for the title that is `known` already.
    pub(super) async fn written_by(&mut self, ask: &Ask, author: &str, known: Option<&String>) -> Result<()> {
        let heading = format!("Here is what {}we have by {author}", if known.is_some() { "else " } else { "" });
        let is_other = |work: &Holding| Some(&work.title) != known;
        let on_subject = json!({"query": ask.subject, "author": author});
        let is_shown = (ask.subject.is_some() && self.show(ask, "find_book", on_subject, &heading, is_other).await?)
            || self.show(ask, "find_book", json!({"query": "", "author": author}), &heading, is_other).await?;
        if !is_shown {
            let is_surely_a_name = known.is_some()
                || text::mentions(&ask.rest, "by|wrote|written|author")
                || author.contains(char::is_uppercase);
            let what = if known.is_some() { "nothing else" } else { "nothing" };
            if is_surely_a_name {
                self.say(format!("I found {what} by {author}{} in the catalogue.", narrowed(ask)));
            } else if !self.perhaps(Some(&author.to_owned())).await? && !self.near(ask).await? {
                self.doubt(wording::if_it_is_a_name(author));
            }
        }
        Ok(())
    }

    async fn like(&mut self, ask: &Ask) -> Result<()> {
        let model = match (ask.titles.first(), &ask.author) {
            (Some(name), _) => {
                let found = self.find(&name.title).await?;
                let mut works =
                    if found.matched == Matched::None { Vec::new() } else { wording::offered(&found).to_vec() };
                if found.the_work().is_none() {
                    // "All the Harry Potters" is a series, whatever stands around its name.
                    works.splice(..0, self.all_with("series", &terms::telling_words(&name.title)).await?);
                }
                works.into_iter().find(|work| name.author.as_ref().is_none_or(|author| work.is_by(author)))
            }
            (None, Some(author)) => self.all_with("author", author).await?.into_iter().next(),
            (None, None) => self.draft.context.books.first().cloned(),
        };
        let by_another =
            |work: &Holding| !ask.titles.is_empty() || ask.author.as_ref().is_none_or(|author| !work.is_by(author));
        if let Some(Holding { id, label, .. }) = &model
            && self.show(ask, "books_like", json!({"book": id}), &format!("These are like {label}"), by_another).await?
        {
            return Ok(());
        } else if let Some(subject) = &ask.subject {
            return self.on_subject(ask, subject).await;
        }
        self.doubt(wording::nothing_like(model.as_ref()));
        Ok(())
    }

    /// A guess at a title is looked for as one, and then as a description.
    pub(super) async fn recall(&mut self, ask: &Ask) -> Result<()> {
        let mut works: Vec<Holding> = Vec::new();
        let guess = ask.titles.first().map(|name| name.title.as_str());
        let mut author = ask.author.clone();
        // The marks may have cut a garbled title short.
        let whole =
            Some(ask.typed.as_str()).filter(|&typed| guess.is_some_and(|guess| guess != typed) && ask.rest.len() < 12);
        for words in whole.into_iter().chain(guess.or(ask.subject.as_deref().filter(|_| ask.author.is_some()))) {
            let found = self.search("find_book", json!({"query": words, "language": ask.language})).await?;
            let is_near = found.matched != Matched::None || found.is_misremembered(words) || !found.close;
            // Beside a plot, a title that we hold is more likely a clue than the book.
            let is_near = is_near && (ask.subject.is_none() || found.the_work().is_none());
            let count =
                if is_near { MOST_BY_TITLE } else { usize::from(ask.kind == Kind::Recall || ask.rest.is_empty()) };
            add_new(&mut works, found.results.iter().take(count));
            // "By whoever wrote Emma, something about an abbey".
            let other_book =
                found.the_work().filter(|_| ask.subject.is_some() && text::mentions(&ask.rest, BY_ITS_AUTHOR));
            author = author.or(other_book.and_then(|work| work.authors.first().cloned()));
        }
        for about in ask.subject.iter().chain([&ask.typed]) {
            let arguments =
                json!({"about": about, "age": ask.reader.map(|reader| reader.age), "language": ask.language});
            if works.len() < MOST_RECALLED {
                add_new(&mut works, self.search("books_about", arguments).await?.results.iter());
            }
        }
        if let Some(author) = &author {
            add_new(&mut works, self.all_with("author", author).await?.iter());
            works.sort_by_key(|work| !work.is_by(author));
        }
        works.retain(|work| ask.reader.is_none_or(|reader| reader.may_read(work.youngest_reader)));
        works.truncate(MOST_RECALLED);
        self.doubt(wording::recalled(guess, &works));
        self.draft.offer(&works);
        Ok(())
    }

    /// "Show me more", or "which of those are in?"
    async fn go_on(&mut self, ask: &Ask) -> Result<()> {
        let choices = self.draft.context.choices.clone();
        if ask.kind == Kind::WhichIn && !choices.is_empty() {
            let mut free = Vec::new();
            for work in choices {
                if let super::Fact::Book(book) = self.call("availability", json!({"isbn": work.id})).await? {
                    free.extend((book.holding.available > 0).then(|| book.holding.clone()));
                }
            }
            let found = Found { results: free, ..Found::default() };
            self.say(wording::list("Of those, these are in", "None of those is on the shelf today.", &found));
            self.draft.offer(&found.results);
        } else if let Some(Listing { tool, mut arguments, seen }) =
            self.draft.context.list.clone().filter(|_| ask.kind == Kind::More)
        {
            arguments["skip"] = seen.into();
            if !self.show(&ask.plainly(), tool, arguments, "Here are more", |_| true).await? {
                self.say("That was all of them.");
            }
        } else if self.draft.context.books.is_empty() {
            self.give_up(ask, "Which books do you mean? Tell me an author, a subject or a title.").await?;
        } else if ask.kind == Kind::More {
            self.like(ask).await?;
        } else {
            for work in self.draft.context.books.clone() {
                self.state_of(&work).await?;
            }
        }
        Ok(())
    }

    /// Lists what a tool gives, within the ask's format, language and age. False, and nothing said, if that is nothing.
    async fn show(
        &mut self,
        ask: &Ask,
        tool: &'static str,
        mut arguments: Value,
        heading: &str,
        keep: impl Fn(&Holding) -> bool,
    ) -> Result<bool> {
        let narrowing = [
            ("medium", json!(ask.medium.and_then(Medium::mark))),
            ("language", json!(ask.language)),
            ("age", json!(ask.reader.map(|reader| reader.age))),
        ];
        narrowing.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(name, value)| arguments[name] = value);
        let mut found = (*self.search(tool, arguments.clone()).await?).clone();
        let is_unwanted =
            |work: &Holding| ask.unwanted.iter().any(|name| work.is_by(name) || has_words(&work.title, name));
        let seen = arguments["skip"].as_u64().unwrap_or_default() as usize + found.results.len();
        let reader = arguments["age"].as_u64().map(|age| Reader::aged(age as u8));
        found.results.retain(|work| {
            !found.close
                && keep(work)
                && !is_unwanted(work)
                && reader.is_none_or(|reader| reader.may_read(work.youngest_reader))
        });
        if !found.results.is_empty() {
            self.say(wording::list(&format!("{heading}{}", narrowed(ask)), "", &found));
            self.draft.offer(&found.results);
            self.draft.context.list = Some(Listing { tool, arguments, seen });
        }
        Ok(!found.results.is_empty())
    }
}

fn add_new<'a>(works: &mut Vec<Holding>, more: impl Iterator<Item = &'a Holding>) {
    for work in more {
        works.extend(works.iter().all(|known| known.id != work.id).then(|| work.clone()));
    }
}

fn narrowed(ask: &Ask) -> String {
    let parts = [
        ask.medium.and_then(Medium::mark).map(String::from),
        ask.language.as_deref().map(text::capitalised),
        ask.reader.map(|reader| if reader.needs_proof { "for children" } else { "none marked for adults" }.to_owned()),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}
