//! The built-in answerer: rules and search. It reads the question, calls the tools that only read, and words what they find.

use std::{ops::Range, sync::Arc};

use serde_json::{Value, json};

use super::draft::{Context, Draft};
use super::intent::{self, Aspects, Background, Intent, MEDIA};
use super::question::{Pause, Question};
use super::{mention, vocabulary};
use crate::agent::{Call, Dispatcher, Registry};
use crate::catalogue::{Medium, search::Matched, search::has_words, series_place};
use crate::error::Result;
use crate::library::Library;
use crate::operations::discovery::availability::{Availability, Holding};
use crate::operations::discovery::{find::Found, information::Information};
use crate::tools::Fact;
use crate::values::text;
use crate::wording;

const MAX_BOOKS: usize = 6;
const ABILITIES: &str = "I can tell you whether a book is in and when it is due back, where it is shelved, what we have by an author \
    or on a subject, the opening hours and the lending rules.";

pub async fn answer(
    library: &Library,
    tools: &mut Dispatcher<'_, Fact>,
    context: &Context,
    typed: &str,
) -> Result<Draft> {
    let mut question = Question::read(typed);
    let medium = take_medium(&mut question);
    let mentions = mention::find(library, &question).await?;
    let background =
        Background { today: library.now().today, has_books: !context.books.is_empty(), choices: context.choices.len() };
    let (mut intent, aspects) = intent::read(&question, &mentions, background);
    if medium.is_some() && intent == Intent::Unknown {
        intent = if background.has_books && !question.has("any|what|anything|books") {
            Intent::SameBooks
        } else {
            Intent::InMedium
        };
    }
    let draft = Draft {
        aspects: Aspects { medium, ..aspects },
        answers: true,
        is_doubtful: intent != Intent::Pleasantry && intent::may_concern_the_library(&question, &mentions),
        ..Draft::default()
    };
    let mut answerer = Answerer { tools, context, question: &question, library, draft };
    answerer.answer(intent).await?;
    answerer.warn_if_closed_then().await?;
    Ok(answerer.draft)
}

/// The books of ours that a model's words name, with their facts, so that what it says of them can be checked too.
pub async fn books_named_in(library: &Library, tools: &Registry<Fact>, words: &str) -> Result<Vec<Holding>> {
    let (text, mut books) = (Question::read(&text::excerpt(words, super::MAX_QUESTION_CHARS)), Vec::new());
    for title in mention::capitalised_titles(library, &text).await?.into_iter().take(MAX_BOOKS) {
        let arguments = Ok(json!({"query": text.typed(title)}));
        if let Ok(Fact::Search { found, .. }) =
            tools.look_up(Call { name: "find_book".to_owned(), arguments }).await.result
        {
            books.extend(found.results.first().filter(|_| found.matched == Matched::Exact).cloned());
        }
    }
    Ok(books)
}

/// Takes "in large print" and the like out of the question, so that they are not read as part of a title.
fn take_medium(question: &mut Question) -> Option<Medium> {
    let found = question.find(MEDIA).filter(|found| !question.words[found.end - 1].capital || found.len() > 1)?;
    let medium = Medium::described(question.typed(found.clone()));
    let (start, end) = (question.words[found.start].bytes.start, question.words[found.end - 1].bytes.end);
    let instead = if question.words[found.end - 1].folded == "of" {
        "copy of"
    } else if question.words[found.end - 1].after == Pause::None
        && found.len() < 3
        && !question.typed(found).starts_with("on")
    {
        ""
    } else {
        "available"
    };
    *question = Question::read(&format!("{}{instead}{}", &question.text[..start], &question.text[end..]));
    medium
}

struct Answerer<'a, 'd> {
    library: &'a Library,
    tools: &'a mut Dispatcher<'d, Fact>,
    context: &'a Context,
    question: &'a Question,
    draft: Draft,
}

impl Answerer<'_, '_> {
    async fn answer(&mut self, intent: Intent) -> Result<()> {
        let (context, medium) = (self.context, self.draft.aspects.medium);
        match intent {
            Intent::Books { titles, sure } => {
                for words in titles.into_iter().take(MAX_BOOKS) {
                    self.named_books(words, sure).await?;
                }
                if self.draft.aspects.asks_rules && self.draft.answers {
                    let information = self.information().await?;
                    self.say(wording::rules(&information));
                }
                self.draft.wants_change = self.draft.aspects.wants_change;
            }
            Intent::Perhaps(words) => {
                let found = self.find(json!({"query": self.question.typed(words)})).await?;
                self.say(wording::perhaps(&found));
                self.draft.suggestions.extend_from_slice(wording::offered(&found));
            }
            Intent::SameBooks if medium.is_some() => {
                for work in &context.books {
                    self.book(
                        &work
                            .authors
                            .iter()
                            .take(1)
                            .fold(work.title.clone(), |title, author| format!("{title} by {author}")),
                    )
                    .await?;
                }
            }
            Intent::SameBooks => {
                for work in &context.books {
                    self.work(work).await?;
                }
            }
            Intent::Choice(at) => self.work(&context.choices[at]).await?,
            Intent::ChoiceBy(author) => {
                match context.choices.iter().find(|work| work.authors.iter().any(|name| has_words(name, &author))) {
                    Some(work) => self.work(work).await?,
                    None => self.listing("author", &author, &format!("by {author}")).await?,
                }
            }
            Intent::ByAuthor(author) => {
                let same = context.books.first().and_then(|work| work.authors.first()).filter(|_| is_stand_in(&author));
                let author = same.unwrap_or(&author);
                self.listing("author", author, &format!("by {author}")).await?;
            }
            Intent::OnSubject(subject) => self.listing("subject", &subject, &format!("on {subject}")).await?,
            Intent::Series(series) => self.listing("series", &series, &format!("in the series {series}")).await?,
            Intent::NextInSeries(named) => self.next_in_series(named).await?,
            Intent::InMedium => self.listing("query", "", "lately").await?,
            Intent::Newest => self.listing("query", "", "among the latest additions").await?,
            Intent::Hours(day) => {
                let information = self.information().await?;
                self.say(day.map_or_else(|| wording::week(&information), |day| wording::day_hours(&information, day)));
                let asks_if_open =
                    !self.question.has("do you open|does the library open|close|closed|shut|not|when|what|or");
                let at = self.question.find("at").filter(|at| asks_if_open && at.end < self.question.words.len());
                self.draft.at = at.map(|at| self.question.typed(at.end..self.question.words.len()).to_owned());
                self.draft.hours = Some(day);
            }
            Intent::Rules => {
                self.draft.rule = intent::rule_asked(self.question);
                let information = self.information().await?;
                self.say(wording::rules(&information));
            }
            Intent::Services => {
                self.page_or("I have nothing recorded about that; please ask the staff at the desk.").await?
            }
            Intent::Account => {
                self.tool_or(
                    "my_account",
                    json!({}),
                    "To see your own loans, holds and fines, sign in with your card or ask at the desk.",
                )
                .await?
            }
            Intent::Overdue if self.tools.registry.offers("my_account") => {
                self.tool_or("my_account", json!({}), "").await?
            }
            Intent::Overdue => self.tool_or("overdue_list", json!({}), "Only staff can see what is overdue.").await?,
            Intent::PullList => self.tool_or("pull_list", json!({}), "Only staff can see the pull list.").await?,
            Intent::Weather(location) if !location.is_empty() && self.tools.registry.offers("weather") => {
                self.tool_or("weather", json!({"location": location}), "").await?;
                self.draft.is_off_topic = true;
            }
            Intent::WhoHasIt => self.say(match self.tools.registry.offers("member_loans") {
                true => "The loan list shows who has a book; members' names are kept out of this conversation.",
                false => {
                    "I can't say who has borrowed a book or is waiting for it, but I can tell you when it is due back."
                }
            }),
            Intent::Change(book) => {
                if let Some(words) = book {
                    self.named_books(words, false).await?;
                }
                (self.draft.wants_change, self.draft.answers) = (true, !self.draft.about.is_empty());
                self.draft.lines.retain(|_| self.draft.answers);
            }
            Intent::Pleasantry if self.question.has("thanks|thank|cheers|ta|bye|goodbye") => {
                self.shrug("You're welcome.".to_owned())
            }
            Intent::Pleasantry => self.shrug(format!("Hello. {ABILITIES}")),
            Intent::Weather(_) | Intent::Unknown => self.not_understood(),
        }
        Ok(())
    }

    /// That a book is in is no help on a day when the library is shut.
    async fn warn_if_closed_then(&mut self) -> Result<()> {
        if let Some(day) = self.draft.aspects.other_day.filter(|_| !self.draft.about.is_empty()) {
            let information = self.information().await?;
            if !information.calendar.is_open(day) {
                self.draft.lines.insert(0, wording::day_hours(&information, day));
            }
        }
        Ok(())
    }

    /// One title, or several joined by "and", "or" and commas.
    async fn named_books(&mut self, words: Range<usize>, sure: bool) -> Result<()> {
        let typed = self.question.typed(words.clone());
        let found = self.find(json!({"query": typed})).await?;
        if found.matched == Matched::None {
            let (parts, held) = mention::parts(self.library, self.question, words.clone()).await?;
            // "Preacher, Volume 5" and "Pride and Prejudice" are one book each, whatever else we hold.
            let joins = |word: &str| self.question.words[words.clone()].iter().any(|typed| typed.folded == word);
            let rest = self.question.masking(words.clone());
            let is_plural = rest.has("are|both|either|they|them|these|those");
            let is_singular = typed.contains('&') || rest.has("it|its") || rest.phrase_at(0, "is").is_some();
            let is_list = (joins("and") && !is_singular) || (joins("or") && !rest.has("it|its")) || is_plural;
            let quotes = self.question.words[words.clone()].iter().filter(|word| word.opens_quote).count();
            let is_one_quote = quotes == 1
                && self.question.words[words.start].opens_quote
                && self.question.words[words.end - 1].closes_quote;
            let parts = if is_list && !is_one_quote { parts } else { Vec::new() };
            // Within one title, "and the" has no capital.
            let begins_anew = |part: &Range<usize>| {
                let first = &self.question.words[part.start];
                first.capital && text::listed("the a an", &first.folded)
            };
            let several = is_plural
                || (joins("or") && !typed.contains(", or "))
                || held > 1
                || (!typed.contains(" And ") && parts.iter().skip(1).any(begins_anew));
            let is_name =
                |part: &Range<usize>| self.question.words[part.clone()].iter().any(|word| word.content || word.capital);
            if parts.len() > 1
                && (is_plural || parts.iter().all(is_name))
                && (held == parts.len() || (held > 0 && several))
            {
                for part in parts.into_iter().take(MAX_BOOKS) {
                    self.book(self.question.typed(part)).await?;
                }
                return Ok(());
            }
            // "Any Agatha Christie?" names an author, and "any cookery books?" a subject.
            let leads = ["any ", "Any ", "good ", "the first ", "first "];
            let name = leads.iter().fold(typed, |name, lead| name.trim_start_matches(lead));
            let name = name.trim_end_matches(" books").trim_end_matches(" novels").trim_end_matches(" book");
            let is_a_kind =
                self.question.phrase_before(words.start, "any").is_some() && !typed.contains(char::is_uppercase);
            let in_series = |work: &Holding| work.series.as_ref().is_some_and(|series| has_words(series, name));
            let by_them = |work: &Holding| {
                work.authors.iter().any(|author| {
                    text::fold(author).split(' ').count() > 1 && has_words(author, name) && has_words(name, author)
                })
            };
            let asks_for_one = self.draft.aspects.asks_when && sure;
            if found.results.iter().any(by_them) && !asks_for_one {
                return self.listing("author", name, &format!("by {name}")).await;
            } else if self.question.has("the first|first book|first one") && found.results.iter().any(in_series) {
                return self.listing("series", name, &format!("in the series {name}")).await;
            } else if (is_a_kind || (name != typed && !typed.contains("first "))) && !asks_for_one {
                return self.listing("query", name, &format!("for \"{name}\"")).await;
            } else if !sure {
                self.not_understood();
                if !found.close && !found.results.is_empty() {
                    self.draft.lines = vec![wording::list("These have those words", "", &found)];
                    self.draft.suggestions.clone_from(&found.results);
                }
                return Ok(());
            }
        }
        self.report(typed, found).await
    }

    async fn book(&mut self, typed: &str) -> Result<()> {
        let found = self.find(json!({"query": typed})).await?;
        self.report(typed, found).await
    }

    async fn report(&mut self, typed: &str, found: Arc<Found>) -> Result<()> {
        if let (Matched::Exact | Matched::Corrected, Some(work)) = (found.matched, found.results.first()) {
            if found.matched == Matched::Corrected {
                self.say(format!("I take \"{typed}\" to mean \"{}\".", work.title));
            }
            return self.work(work).await;
        }
        if let (Matched::None, Some(medium)) = (found.matched, self.draft.aspects.medium.and_then(Medium::mark)) {
            let Fact::Search { found: any, .. } = self.call("find_book", json!({"query": typed})).await? else {
                return Ok(());
            };
            if let (Matched::Exact | Matched::Corrected, Some(work)) = (any.matched, any.results.first()) {
                self.say(format!(
                    "We have no {medium} edition of \"{}\". We do have {}, which is {}.",
                    work.title,
                    work.label,
                    work.state()
                ));
                self.draft.suggestions.push(work.clone());
                return Ok(());
            }
        }
        self.say(wording::search(typed, &found));
        self.draft.suggestions.extend_from_slice(wording::offered(&found));
        self.draft.lacking.extend((found.matched == Matched::None).then(|| typed.to_owned()));
        Ok(())
    }

    async fn work(&mut self, work: &Holding) -> Result<()> {
        if let Fact::Book(book) = self.call("availability", json!({"isbn": work.id})).await? {
            // The edition that was asked for describes the work.
            let book = Availability {
                holding: Holding { label: work.label.clone(), ..book.holding.clone() },
                ..(*book).clone()
            };
            self.say(wording::availability(&book));
            if self.draft.aspects.shelf && book.holding.available > 0 && book.holding.shelves.is_empty() {
                self.say("Its shelf is not recorded, so please ask at the desk.");
            }
            self.draft.about.push(Arc::new(book));
        }
        Ok(())
    }

    /// `filter` is the argument of `find_book` that takes `value`.
    async fn listing(&mut self, filter: &str, value: &str, described: &str) -> Result<()> {
        let mut arguments = json!({"query": ""});
        arguments[filter] = value.into();
        let mut found = self.find(arguments).await?;
        let mut described = self
            .draft
            .aspects
            .medium
            .and_then(Medium::mark)
            .map_or(described.to_owned(), |medium| format!("{described} ({medium})"));
        // Many catalogues record no subjects, so the titles' own words must do.
        if filter == "subject" && found.results.is_empty() {
            found = self.find(json!({"query": value})).await?;
            described =
                if found.close || found.results.is_empty() { described } else { format!("with the words \"{value}\"") };
        }
        let nothing = format!("I found nothing {described} in the catalogue.");
        if found.close {
            self.say(nothing);
        } else {
            self.say(wording::list(&format!("Here is what we have {described}"), &nothing, &found));
            self.draft.suggestions.clone_from(&found.results);
            self.draft.is_list = !found.results.is_empty();
        }
        Ok(())
    }

    async fn next_in_series(&mut self, named: Option<String>) -> Result<()> {
        let last = match (named, self.context.books.first()) {
            (Some(named), _) => {
                let found = self.find(json!({"query": named})).await?;
                match found.results.first().filter(|_| matches!(found.matched, Matched::Exact | Matched::Corrected)) {
                    Some(work) => work.clone(),
                    None => return self.report(&named, found).await,
                }
            }
            (None, Some(work)) => work.clone(),
            (None, None) => {
                self.say("Which book did you read last? Ask me what comes after it.");
                return Ok(());
            }
        };
        let Some((series, place)) = last.series.as_ref().zip(last.series_number.as_deref().and_then(series_place))
        else {
            self.say(format!("The catalogue records no place in a series for {}.", last.label));
            return Ok(());
        };
        let all = self.find(json!({"query": "", "series": series})).await?;
        let later = all
            .results
            .iter()
            .filter(|work| work.series == last.series)
            .filter_map(|work| Some((series_place(work.series_number.as_deref()?)?, work)));
        let whole = |number: f64| number.fract() == 0.0;
        match later.filter(|&(number, _)| number > place && whole(number)).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((number, next)) if number <= place + 1.0 => {
                self.say(format!("After \"{}\" comes \"{}\", number {number} in {series}.", last.title, next.title));
                self.work(next).await?;
            }
            Some((number, next)) => {
                self.say(format!(
                    "We don't have number {} in {series}. The next that we have is number {number}, {}.",
                    place.floor() + 1.0,
                    wording::brief(next)
                ));
                self.draft.suggestions.push(next.clone());
            }
            None if all.more => self
                .say(format!("{} is number {place} in {series}; search the catalogue for the later ones.", last.label)),
            None => self.say(format!("{} is number {place} in {series}, and we have no later one.", last.label)),
        }
        Ok(())
    }

    fn not_understood(&mut self) {
        self.shrug(format!(
            "I didn't understand that. {ABILITIES} For anything else, please ask the staff at the desk."
        ));
    }

    /// The paragraph of the staff's page that shares most with the question.
    async fn page_or(&mut self, otherwise: &str) -> Result<()> {
        let page = self.information().await?.page.clone().unwrap_or_default();
        let stem = |word: &str| word.chars().take(4).collect::<String>();
        let asked = self
            .question
            .words
            .iter()
            .flat_map(|word| text::words(&word.folded))
            .filter(|word| !vocabulary::is_common(word));
        let joining = self.question.has("library card|membership|a member|sign up|register").then_some("join");
        let asked: Vec<String> = asked.chain(joining).map(stem).collect();
        let shared = |paragraph: &&str| {
            asked.iter().filter(|asked| text::words(&text::fold(paragraph)).any(|word| stem(word) == **asked)).count()
        };
        match page.lines().rev().max_by_key(shared).filter(|paragraph| shared(paragraph) > 0) {
            Some(paragraph) => self.say(paragraph),
            None => self.say(otherwise),
        }
        Ok(())
    }

    async fn tool_or(&mut self, tool: &str, arguments: Value, if_not_offered: &str) -> Result<()> {
        let line = match self.tools.registry.offers(tool) {
            true => match self.call(tool, arguments).await {
                Err(error) if error.refusal().is_some() => error.to_string(),
                fact => Fact::sentence(&fact?),
            },
            false => if_not_offered.to_owned(),
        };
        self.say(line);
        Ok(())
    }

    async fn find(&mut self, mut arguments: Value) -> Result<Arc<Found>> {
        if let Some(medium) = self.draft.aspects.medium.and_then(Medium::mark) {
            arguments["medium"] = medium.into();
        }
        match self.call("find_book", arguments).await? {
            Fact::Search { found, .. } => Ok(found),
            other => Err(anyhow::anyhow!("find_book gave {other:?}").into()),
        }
    }

    async fn information(&mut self) -> Result<Arc<Information>> {
        match self.call("library_information", json!({})).await? {
            Fact::Information(information) => Ok(information),
            other => Err(anyhow::anyhow!("library_information gave {other:?}").into()),
        }
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> Result<Fact> {
        let outcome = &self.tools.dispatch(vec![Call { name: tool.to_owned(), arguments: Ok(arguments) }]).await[0];
        outcome.result.clone().map_err(|error| {
            error.refusal().map_or_else(|| anyhow::anyhow!("{error}").into(), |refusal| refusal.clone().into())
        })
    }

    fn say(&mut self, line: impl Into<String>) {
        self.draft.lines.push(line.into());
    }

    fn shrug(&mut self, line: String) {
        (self.draft.lines, self.draft.answers) = (vec![line], false);
    }
}

fn is_stand_in(author: &str) -> bool {
    text::listed("her him them thesameauthor thatauthor thisauthor", &text::fold(author).replace(' ', ""))
}
