//! Questions about a named book, or the one last spoken of: whether it is in, and what its record says.

use std::sync::Arc;

use serde_json::json;

use super::{ABOUT_BOOKS, Answerer, Ask, Fact, Family, Grasp, Kind, LIKELY, unexpected};
use crate::assistant::ask::Name;
use crate::catalogue::{Medium, main_title, search::Matched, search::has_words, without_article};
use crate::error::Result;
use crate::operations::discovery::{availability::Holding, find::Found, topic};
use crate::values::{numbers::Nth, text};
use crate::wording;

const MOST_BOOKS: usize = 6;
/// How likely it must be that some words are a title, before we answer for that book or say that we lack it.
const NAMED: f32 = 0.7;
const DENIED: f32 = 0.75;
const DENIED_WITHOUT_CAPITALS: f32 = 0.85;
/// A question about a book's record gets its state as well, if it may have been asking for that.
const ASKED_TOO: f32 = 0.25;

impl Answerer<'_, '_> {
    pub(super) async fn availability(&mut self, ask: &Ask) -> Result<()> {
        let (context, is_nameless) = (&self.draft.context, ask.titles.is_empty() && ask.number.is_none());
        let by = |work: &&Holding| ask.author.as_ref().is_some_and(|author| work.is_by(author));
        let is_narrowed = context.books.is_empty() && (ask.medium.is_some() || ask.language.is_some());
        if let Some(work) = context.choices.iter().find(by).filter(|_| is_nameless) {
            return self.state_of(&work.clone()).await;
        } else if is_nameless && (ask.author.is_some() || ask.subject.is_some() || is_narrowed) {
            return self.list(&ask.of_kind(Kind::Topic)).await;
        } else if is_nameless && context.books.is_empty() && !context.choices.is_empty() {
            return self.list(&ask.of_kind(Kind::WhichIn)).await;
        }
        let first_line = self.draft.lines.len();
        for work in self.books_meant(ask).await? {
            self.state_of(&work).await?;
        }
        if ask.chance(&[Family::Account]) > ASKED_TOO && self.draft.about.iter().any(|book| book.yours.is_some()) {
            self.tell("my_account", json!({})).await?;
        }
        self.warn_if_closed_then(ask, first_line).await
    }

    pub(super) async fn record(&mut self, ask: &Ask) -> Result<()> {
        for work in self.books_meant(ask).await? {
            let view = match self.call("book_details", json!({"book": work.id})).await? {
                Fact::Record(view) => view,
                other => return Err(unexpected(&other)),
            };
            self.say(match ask.kind {
                _ if ask.sureness < LIKELY => wording::record(&view),
                Kind::WhoWrote => wording::authors(&view),
                Kind::Published => wording::published(&view),
                Kind::SeriesPlace => wording::place_in_series(&view),
                Kind::Suits => wording::suitability(&view, ask.reader.map(|reader| reader.age)),
                _ => wording::record(&view),
            });
            self.draft.context.books = vec![work.clone()];
            if ask.chance(&[Family::Book]) > ASKED_TOO {
                self.state_of(&work).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn in_another_language(&mut self, ask: &Ask) -> Result<()> {
        self.grasp = Grasp::NotUnderstood;
        for name in ask.titles.iter().filter(|name| name.sureness >= NAMED) {
            if let Some(work) = self.find(&name.title).await?.the_work() {
                self.grasp = Grasp::Unsure;
                self.state_of(work).await?;
            }
        }
        self.say(wording::ONLY_ENGLISH);
        Ok(())
    }

    /// Those that we hold. Of any other, it says why it has no answer.
    pub(super) async fn books_meant(&mut self, ask: &Ask) -> Result<Vec<Holding>> {
        let context = &self.draft.context;
        let chosen = ask.number.and_then(|nth| match nth {
            Nth::At(place) => context.choices.get(place.checked_sub(1)?),
            Nth::Last => context.choices.last(),
        });
        let chosen = chosen.filter(|_| context.choices.len() > 1 && ask.titles.is_empty());
        let (last, number) = chosen.map_or((context.books.clone(), ask.number), |work| (vec![work.clone()], None));
        let names: Vec<Name> = match (&ask.titles[..], &last[..]) {
            ([], []) => {
                if !self.perhaps(ask.perhaps.as_ref()).await? {
                    self.shrug(wording::WHICH_BOOK);
                }
                Vec::new()
            }
            ([], [Holding { series: Some(series), .. }]) if number.is_some() => vec![Name::of_ours(series, None)],
            ([], _) if ask.medium.is_none() && ask.language.is_none() => return Ok(last),
            ([], _) => last.iter().map(|work| Name::of_ours(&work.title, work.authors.first())).collect(),
            (names, _) => names.to_vec(),
        };
        let mut works = Vec::new();
        for name in names.iter().take(MOST_BOOKS) {
            works.extend(match number.filter(|_| names.len() == 1) {
                Some(nth) => self.nth_in_series(name, nth, ask).await?,
                None => self.book(name, ask).await?,
            });
        }
        Ok(works)
    }

    pub(super) async fn book(&mut self, name: &Name, ask: &Ask) -> Result<Option<Holding>> {
        // A film's record names its director, and a question about the author may suggest the wrong one.
        let author = name.author.as_ref().filter(|_| ask.medium != Some(Medium::Dvd) && ask.kind != Kind::WhoWrote);
        let by = if name.title.contains(" by ") { "" } else { " by" };
        let typed = author.map_or(name.title.clone(), |author| format!("{}{by} {author}", name.title));
        let narrowed = json!({"query": typed, "medium": ask.medium.and_then(Medium::mark), "language": ask.language});
        let found = self.search("find_book", narrowed).await?;
        let slip = found.results.first().filter(|work| is_slip_for(name, work));
        if let Some(work) = found.the_work().or(slip) {
            // An author who fits vouches for the title.
            let is_doubtful =
                name.sureness < NAMED || (ask.kind == Kind::Have && ask.family_sureness < 0.5 && !ask.rest.is_empty());
            if is_doubtful && (author.is_none() || name.sureness < NAMED / 2.0) {
                self.doubt(wording::perhaps(&found));
                self.draft.offer(wording::offered(&found));
                return Ok(None);
            } else if found.matched != Matched::Exact {
                self.say(format!("I take \"{typed}\" to mean \"{}\".", work.title));
            }
            return Ok(Some(work.clone()));
        }
        let is_narrowed = found.matched == Matched::None && (ask.medium.is_some() || ask.language.is_some());
        let any = if is_narrowed { self.find(&typed).await? } else { found };
        match any.the_work() {
            Some(other) => self.in_another_form(other, ask).await?,
            None if any.matched == Matched::None => self.no_such_title(name, &typed, &any, ask).await?,
            None => {
                self.doubt(wording::search(&typed, &any));
                self.draft.offer(wording::offered(&any));
            }
        }
        Ok(None)
    }

    /// We hold the work, but not in the format or language that is wanted.
    async fn in_another_form(&mut self, other: &Holding, ask: &Ask) -> Result<()> {
        let wanted =
            [ask.language.as_deref().map(text::capitalised), ask.medium.and_then(Medium::mark).map(String::from)];
        let wanted = wanted.into_iter().flatten().collect::<Vec<_>>().join(" ");
        // A translation has a title of its own.
        if let Some((author, language)) = other.authors.first().zip(ask.language.as_ref()) {
            let found = self.search("find_book", json!({"query": "", "author": author, "language": language})).await?;
            if !found.results.is_empty() {
                self.say(wording::list(&wording::translations_heading(&wanted, other), "", &found));
                self.draft.offer(&found.results);
                return Ok(());
            }
        }
        self.say(wording::no_such_edition(&wanted, other));
        self.draft.offer(std::slice::from_ref(other));
        Ok(())
    }

    /// The words may be a series, an author, a service or a subject instead. They are denied only if surely a title.
    async fn no_such_title(&mut self, name: &Name, typed: &str, found: &Arc<Found>, ask: &Ask) -> Result<()> {
        let title = name.title.as_str();
        let is_series =
            |series: &String| has_words(series, title) && (has_words(title, series) || name.author.is_some());
        let is_their_name =
            |work: &Holding| work.authors.iter().any(|author| has_words(author, title) && has_words(title, author));
        let is_bare = ask.rest.is_empty() && name.author.is_none() && ask.medium.is_none();
        let needed = if title.contains(char::is_uppercase) { DENIED } else { DENIED_WITHOUT_CAPITALS };
        let is_meant = name.sureness >= DENIED && (ask.family_sureness >= needed || name.author.is_some());
        let is_rivalled = ask.perhaps.is_some() && name.author.is_none() && ask.titles.len() == 1;
        let asks = text::words(&text::fold(title)).next().is_some_and(|word| text::listed("which is does whats", word));
        let is_no_name = (name.is_everyday && !title.contains(' ')) || asks || topic::is_asked_for(title);
        // A translation has a title of its own.
        let is_sure = is_meant && !is_bare && !is_rivalled && !is_no_name && ask.language.is_none();
        if found.results.iter().flat_map(|work| &work.series).any(is_series) {
            return self.whole_series(title).await;
        } else if found.results.iter().any(|work| is_their_name(work) || (!is_sure && work.is_by(title))) {
            return self.written_by(ask, title, None).await;
        } else if self.paragraph_naming(title).await? {
            return Ok(());
        } else if let Some(work) = found.results.first().filter(|work| ends_with(work, title)) {
            return self.perhaps(Some(&work.title)).await.map(drop);
        } else if is_sure {
            self.grasp = Grasp::Sure;
            self.say(wording::search(typed, found));
            self.draft.offer(wording::offered(found));
            return Ok(());
        }
        self.grasp = Grasp::Unsure;
        if !is_bare && ask.chance(&ABOUT_BOOKS) < LIKELY && !found.is_misremembered(title) {
            self.say(wording::if_it_is_a_name(title));
        } else if self.draft.suggestions.is_empty() && (is_bare || !self.perhaps(ask.perhaps.as_ref()).await?) {
            self.recall(&Ask { titles: vec![name.clone()], ..ask.clone() }).await?;
        }
        Ok(())
    }

    /// Offers the book that the words name, if they name any.
    pub(super) async fn perhaps(&mut self, title: Option<&String>) -> Result<bool> {
        let Some(title) = title else { return Ok(false) };
        let found = self.find(title).await?;
        if found.matched != Matched::None {
            self.doubt(wording::perhaps(&found));
            self.draft.offer(wording::offered(&found));
        }
        Ok(found.matched != Matched::None)
    }

    pub(super) async fn state_of(&mut self, work: &Holding) -> Result<()> {
        let is_told = self.draft.about.iter().any(|book| book.holding.id == work.id);
        if !is_told && let Fact::Book(book) = self.call("availability", json!({"isbn": work.id})).await? {
            // The edition that was asked for describes the work.
            let mut book = (*book).clone();
            book.holding.label.clone_from(&work.label);
            self.say(wording::availability(&book));
            self.draft.answer_for(Arc::new(book));
        }
        Ok(())
    }
}

/// With a slip in the title and another in the author's first name, a search is unsure of both.
fn is_slip_for(name: &Name, work: &Holding) -> bool {
    let surname = name.author.as_ref().and_then(|author| author.split(' ').next_back());
    surname.is_some_and(|surname| work.is_by(surname))
        && name.title.len() > 8
        && !name.title.contains(char::is_numeric)
        && strsim::damerau_levenshtein(&text::fold(&name.title), &text::fold(main_title(&work.title))) == 1
}

/// "The Goblet of Fire" and "Evelyn Hugo" are how people name a book with a long title.
fn ends_with(work: &Holding, name: &str) -> bool {
    let name = text::fold(name);
    let link = if without_article(&name).contains(' ') { "" } else { " and the" };
    text::fold(main_title(&work.title)).ends_with(&format!("{link} {}", without_article(&name)))
}
