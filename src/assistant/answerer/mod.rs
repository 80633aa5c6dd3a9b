//! Turns each ask into tool calls, and their results into sentences. It reads the library through the tools alone.

mod account;
mod books;
mod library;
mod lists;
mod series;

use std::sync::Arc;

use serde_json::{Value, json};

use super::ask::{Ask, Name};
use super::draft::{Context, Draft, Grasp};
use super::learnt::kinds::{Family, Kind};
use crate::agent::{Call, Dispatcher};
use crate::operations::discovery::{availability::Holding, find::Found};
use crate::tools::Fact;
use crate::values::{Day, text};
use crate::wording;
use crate::{catalogue::Medium, error::Result};

/// A model can't overrule a reading that is this likely.
const SURE: f32 = 0.9;
/// Below this, a kind gets the fuller answer that serves its whole family.
const LIKELY: f32 = 0.65;
/// Below this, a message is not understood.
const POSSIBLE: f32 = 0.3;
const FOR_A_GROWN_UP: &str = "for me|myself|adult|adults|grown up|grown ups|husband|wife|mom|mum|mother|dad|father";
const ANOTHER_LIST: &str = "any|anything|what|which|new|other|else|some|books";
const ABOUT_BOOKS: [Family; 3] = [Family::Book, Family::Record, Family::List];

struct Answerer<'a, 'd> {
    tools: &'a mut Dispatcher<'d, Fact>,
    today: Day,
    draft: Draft,
    /// Of the ask in hand.
    grasp: Grasp,
}

pub async fn answer(tools: &mut Dispatcher<'_, Fact>, asks: &[Ask], context: Context, today: Day) -> Result<Draft> {
    let draft = Draft { context, grasp: Grasp::Sure, ..Draft::default() };
    let mut answerer = Answerer { tools, today, draft, grasp: Grasp::Sure };
    let mut grasps = Vec::new();
    for ask in asks {
        let ask = answerer.in_context(ask);
        answerer.grasp = if ask.family_sureness >= SURE { Grasp::Sure } else { Grasp::Unsure };
        answerer.draft.reader = answerer.draft.reader.or(ask.reader);
        if ask.kind.family() == Family::List {
            answerer.draft.context.reader = ask.reader;
        }
        answerer.draft.wants_a_list |= ask.kind.family() == Family::List;
        answerer.draft.may_name_a_title |= !ask.titles.is_empty() || ask.kind == Kind::Foreign;
        match answerer.answer(&ask).await {
            Err(error) if error.refusal().is_some() => answerer.doubt(error.to_string()),
            answered => answered?,
        }
        if ask.kind.family() != Family::Talk {
            answerer.draft.context.kind = Some(ask.kind);
        }
        grasps.push(answerer.grasp);
    }
    text::dedup(&mut answerer.draft.lines);
    let grasp = grasps.into_iter().reduce(|a, b| if a > b { a } else { b }).unwrap_or_default();
    Ok(Draft { grasp, ..answerer.draft })
}

impl Answerer<'_, '_> {
    /// "What about Sunday?" is the last kind of question again, and so is "and DVDs?" after one about the rules.
    fn in_context(&self, ask: &Ask) -> Ask {
        let last = self.draft.context.kind;
        let mut ask = ask.clone();
        // In "the Hitchcock film of it", the name only says which film.
        let says = |phrases: &str| text::mentions(&text::fold(&ask.typed), phrases);
        let says_which =
            says("film of it|movie of it") && !says("a film|a movie|the film|the movie|any film|any movie");
        if says_which && !self.draft.context.books.is_empty() && ask.titles.len() < 2 && ask.rest.split(' ').count() < 8
        {
            ask = Ask {
                kind: Kind::Have,
                titles: Vec::new(),
                author: None,
                subject: None,
                medium: Some(Medium::Dvd),
                family_sureness: LIKELY,
                ..ask
            };
        }
        let is_elliptical = ask.titles.is_empty() && ask.subject.is_none() && ask.rest.split(' ').count() <= 3;
        let is_no_new_list = match ask.kind {
            _ if ask.family_sureness < 0.5 => true,
            Kind::Topic | Kind::New => is_elliptical && !text::mentions(&ask.rest, ANOTHER_LIST),
            kind => kind == Kind::ByAuthor && ask.author.is_none() && ask.sureness < SURE,
        };
        let kind = match (ask.kind, last.map(Kind::family)) {
            (Kind::Again, _) if ask.titles.is_empty() && self.names_a_day(&ask) => Some(Kind::Hours),
            (_, Some(Family::Hours)) if ask.typed.split(' ').count() <= 2 && self.names_a_day(&ask) => last,
            (Kind::Again, Some(Family::Hours)) if ask.titles.is_empty() || self.names_a_day(&ask) => last,
            (Kind::Again, Some(Family::Record | Family::Rules | Family::Renewing | Family::Service(_))) => last,
            (Kind::Again, _) if ask.subject.is_some() => Some(Kind::Topic),
            (Kind::Again, _) => Some(Kind::Have),
            (Kind::Have | Kind::Topic, Some(Family::Rules)) if is_elliptical && ask.medium.is_some() => last,
            (_, Some(Family::Book)) if ask.medium.is_some() && ask.subject.is_none() && is_no_new_list => {
                Some(Kind::Have)
            }
            // "Which day was that again?"
            (_, Some(Family::Service(_))) if ask.family_sureness < 0.4 && ask.titles.is_empty() => last,
            _ => None,
        };
        ask.kind = kind.unwrap_or(ask.kind);
        if ask.kind.family() == Family::List && !text::mentions(&text::fold(&ask.typed), FOR_A_GROWN_UP) {
            ask.reader = ask.reader.or(self.draft.context.reader);
        }
        ask.family_sureness = ask.family_sureness.max(if kind.is_some() { POSSIBLE } else { 0.0 });
        ask
    }

    async fn answer(&mut self, ask: &Ask) -> Result<()> {
        if ask.family_sureness < POSSIBLE {
            return self.not_understood(ask).await;
        }
        match (ask.kind.family(), ask.kind) {
            (_, Kind::Next | Kind::Previous | Kind::Series) => self.series(ask).await?,
            (Family::Book, _) => self.availability(ask).await?,
            (Family::Record, _) => self.record(ask).await?,
            (Family::List, _) => self.list(ask).await?,
            (Family::Hours, _) => self.hours(ask).await?,
            (Family::Rules, _) => self.rules(ask).await?,
            (Family::Service(service), _) => self.service(ask, service).await?,
            (Family::Account, _) => self.account(ask).await?,
            (Family::Renewing | Family::Holding | Family::Cancelling, _) => self.change(ask).await?,
            (Family::Private | Family::Staff, _) => self.staff_matter(ask).await?,
            (Family::Distress, _) => {
                self.draft.is_for_distress = true;
                self.tell("help_line", json!({})).await?;
            }
            (Family::Weather, _) if ask.place.is_some() && self.tools.registry.offers("weather") => {
                self.tell("weather", json!({"location": ask.place})).await?;
            }
            (Family::Foreign, _) => self.in_another_language(ask).await?,
            (_, Kind::Thanks) => self.shrug("You're welcome."),
            (_, Kind::Greeting | Kind::Abilities) => self.shrug(format!("Hello. {}", wording::ABILITIES)),
            _ => self.not_understood(ask).await?,
        }
        Ok(())
    }

    /// It offers what the words come near, on the staff's page or in the catalogue, and claims nothing.
    async fn not_understood(&mut self, ask: &Ask) -> Result<()> {
        self.grasp = Grasp::Unsure;
        let title = ask.titles.first().map(|name| &name.title).or(ask.perhaps.as_ref());
        let is_about_books = ask.chance(&ABOUT_BOOKS) >= 0.5;
        if (is_about_books || !self.paragraph(ask, None).await?) && !self.perhaps(title).await? {
            if is_about_books && (title.is_some() || ask.subject.is_some() || ask.author.is_some()) {
                return self.recall(ask).await;
            }
            self.give_up(ask, &wording::not_understood()).await?;
        }
        Ok(())
    }

    /// Unless the whole message comes near to a title.
    async fn give_up(&mut self, ask: &Ask, line: &str) -> Result<()> {
        if (3..=8).contains(&ask.typed.split(' ').count()) && self.find(&ask.typed).await?.is_misremembered(&ask.typed)
        {
            return self.recall(&Ask { titles: vec![Name::of_ours(&ask.typed, None)], ..ask.clone() }).await;
        }
        self.shrug(line);
        Ok(())
    }

    /// Says what a tool gives.
    async fn tell(&mut self, tool: &str, arguments: Value) -> Result<()> {
        let fact = self.call(tool, arguments).await?;
        self.say(fact.sentence());
        Ok(())
    }

    async fn find(&mut self, words: &str) -> Result<Arc<Found>> {
        self.search("find_book", json!({"query": words})).await
    }

    /// `filter` is an argument of `find_book`.
    async fn all_with(&mut self, filter: &str, value: &str) -> Result<Vec<Holding>> {
        Ok(self.search("find_book", json!({"query": "", filter: value})).await?.results.clone())
    }

    async fn search(&mut self, tool: &str, arguments: Value) -> Result<Arc<Found>> {
        match self.call(tool, arguments).await? {
            Fact::Search { found, .. } => Ok(found),
            other => Err(unexpected(&other)),
        }
    }

    async fn call(&mut self, tool: &str, mut arguments: Value) -> Result<Fact> {
        arguments.as_object_mut().into_iter().for_each(|all| all.retain(|_, value| !value.is_null()));
        let outcome = &self.tools.dispatch(vec![Call { name: tool.to_owned(), arguments: Ok(arguments) }]).await[0];
        outcome.result.clone().map_err(|error| {
            error.refusal().map_or_else(|| anyhow::anyhow!("{error}").into(), |refusal| refusal.clone().into())
        })
    }

    fn say(&mut self, line: impl Into<String>) {
        self.draft.lines.push(line.into());
    }

    fn doubt(&mut self, line: impl Into<String>) {
        self.grasp = Grasp::Unsure;
        self.say(line);
    }

    fn shrug(&mut self, line: impl Into<String>) {
        self.grasp = Grasp::NotUnderstood;
        self.say(line);
    }
}

fn unexpected(fact: &Fact) -> crate::error::Error {
    anyhow::anyhow!("a tool gave {fact:?}").into()
}
