//! The tools that change nothing.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Fact, Listed, ToolContext};
use crate::catalogue::Medium;
use crate::error::Result;
use crate::operations::discovery::availability::{self, AskAvailability};
use crate::operations::discovery::find::{self, Filters, Find, Order};
use crate::operations::discovery::{information, popular, staff_page, topic::Topic};
use crate::operations::members::accounts;
use crate::operations::reports::lists::{self, Report};
use crate::operations::{cataloguing::titles, edited_fields, resolve::MAX_QUERY_CHARS};
use crate::values::text;

const NAMED_RESULTS: usize = 5;
const LIST_RESULTS: usize = 8;
/// A whole series, so that the next book in it can be told.
const SERIES_RESULTS: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct FindBook {
    /// A title, with or without its author. Empty lists the newest books.
    query: String,
    /// Only by this author
    author: Option<String>,
    /// Only on this subject
    subject: Option<String>,
    /// Only in this series
    series: Option<String>,
    #[serde(flatten)]
    narrowing: Narrowing,
}

#[derive(Deserialize, JsonSchema)]
pub struct Narrowing {
    /// large print, audio or DVD
    medium: Option<String>,
    /// Only if the book must be in this language
    language: Option<String>,
    /// For the built-in reader's "show me more".
    #[schemars(skip)]
    skip: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ForWhom {
    /// The reader's age in years, for a child
    age: Option<String>,
    #[serde(flatten)]
    narrowing: Narrowing,
}

#[derive(Deserialize, JsonSchema)]
pub struct About {
    /// A topic or a plot, in English
    about: String,
    #[serde(flatten)]
    reader: ForWhom,
}

#[derive(Deserialize, JsonSchema)]
pub struct Like {
    /// A title
    book: String,
    #[serde(flatten)]
    reader: ForWhom,
}

#[derive(Deserialize, JsonSchema)]
pub struct Titled {
    /// A title, or an id from find_book
    #[serde(alias = "id", alias = "isbn", alias = "title")]
    book: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct When {
    /// As YYYY-MM-DD
    day: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Item {
    /// A format such as DVD, or a title
    item: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Service {
    /// What is asked, in English
    question: String,
    /// One of `services.txt`, from the built-in reader.
    #[schemars(skip)]
    service: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Which {
    /// An ISBN or id from find_book
    #[serde(alias = "id", alias = "book", alias = "title")]
    isbn: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Whose {
    /// The member's card number or name
    card: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

pub async fn find_book(context: ToolContext, arguments: FindBook) -> Result<Fact> {
    let (filters, offset) = arguments.narrowing.read()?;
    let filters = Filters {
        author: given(arguments.author),
        subject: given(arguments.subject),
        series: given(arguments.series),
        ..filters
    };
    let query = text::clean(&arguments.query);
    let (sort, limit) = match (query.is_empty(), &filters.series) {
        (true, Some(_)) => (Order::Series, SERIES_RESULTS),
        (true, None) => (Order::Best, LIST_RESULTS),
        (false, _) => (Order::Best, NAMED_RESULTS),
    };
    let found = find::find(
        &context.library,
        Find { words: query.clone(), filters, sort, limit: Some(limit), offset, ..Find::default() },
    )
    .await?;
    Ok(Fact::Search { query, found: Arc::new(found) })
}

pub async fn books_about(context: ToolContext, About { about, reader }: About) -> Result<Fact> {
    by_topic(context, Topic { about: Some(about), ..Topic::default() }, reader).await
}

pub async fn books_like(context: ToolContext, Like { book, reader }: Like) -> Result<Fact> {
    by_topic(context, Topic { like: Some(book), ..Topic::default() }, reader).await
}

async fn by_topic(context: ToolContext, topic: Topic, reader: ForWhom) -> Result<Fact> {
    let (filters, offset) = reader.narrowing.read()?;
    let topic = Topic { age: parsed("age", reader.age)?, ..topic };
    let request = Find { topic, filters, offset, limit: Some(LIST_RESULTS), ..Find::default() };
    Ok(Fact::Search { query: String::new(), found: Arc::new(find::find(&context.library, request).await?) })
}

pub async fn popular_books(context: ToolContext, reader: ForWhom) -> Result<Fact> {
    let (filters, offset) = reader.narrowing.read()?;
    let found = popular::popular(&context.library, filters, parsed("age", reader.age)?, offset, LIST_RESULTS).await?;
    Ok(Fact::Search { query: String::new(), found: Arc::new(found) })
}

impl Narrowing {
    /// With how many results to skip.
    fn read(self) -> Result<(Filters, usize)> {
        let medium = self.medium.as_deref().and_then(Medium::described);
        let filters = Filters { medium, language: given(self.language), ..Filters::default() };
        Ok((filters, parsed("skip", self.skip)?.unwrap_or_default()))
    }
}

fn given(argument: Option<String>) -> Option<String> {
    argument.as_deref().and_then(text::cleaned)
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(name: &str, argument: Option<String>) -> Result<Option<T>> {
    edited_fields::optional(name, &argument.unwrap_or_default())
}

pub async fn book_details(context: ToolContext, Titled { book }: Titled) -> Result<Fact> {
    Ok(Fact::Record(Arc::new(titles::show(&context.library, &book).await?)))
}

pub async fn opening_hours(context: ToolContext, When { day }: When) -> Result<Fact> {
    let day = parsed("day", day)?;
    Ok(Fact::Hours { information: Arc::new(information::information(&context.library).await?), day })
}

pub async fn lending_rules(context: ToolContext, Item { item }: Item) -> Result<Fact> {
    Ok(Fact::Rules(Arc::new(information::rules(&context.library, &context.actor, given(item).as_deref()).await?)))
}

pub async fn library_service(context: ToolContext, Service { question, service }: Service) -> Result<Fact> {
    edited_fields::within("question", &question, MAX_QUERY_CHARS)?;
    staff_page::paragraph(&context.library, &question, service.as_deref()).await.map(Fact::Paragraph)
}

pub async fn help_line(context: ToolContext, _: Nothing) -> Result<Fact> {
    Ok(Fact::HelpLine(information::information(&context.library).await?.help_line))
}

pub async fn availability(context: ToolContext, which: Which) -> Result<Fact> {
    let request = AskAvailability { book: which.isbn, member: None };
    Ok(Fact::Book(Arc::new(availability::availability(&context.library, &context.actor, request).await?)))
}

pub async fn information(context: ToolContext, _: Nothing) -> Result<Fact> {
    Ok(Fact::Information(Arc::new(information::information(&context.library).await?)))
}

pub async fn my_account(context: ToolContext, _: Nothing) -> Result<Fact> {
    Ok(Fact::Account { account: Arc::new(accounts::show(&context.library, &context.actor, None).await?), own: true })
}

pub async fn member_loans(context: ToolContext, whose: Whose) -> Result<Fact> {
    Ok(Fact::Account {
        account: Arc::new(accounts::show(&context.library, &context.actor, Some(&whose.card)).await?),
        own: false,
    })
}

pub async fn overdue_list(context: ToolContext, _: Nothing) -> Result<Fact> {
    listed(context, Report::Overdue).await.map(Fact::Overdue)
}

pub async fn pull_list(context: ToolContext, _: Nothing) -> Result<Fact> {
    listed(context, Report::PullList).await.map(Fact::PullList)
}

/// Keeps only the columns that say nothing of members.
async fn listed(context: ToolContext, report: Report) -> Result<Vec<Listed>> {
    let table = lists::report(&context.library, &context.actor, report, Default::default()).await?;
    Ok(serde_json::from_value(serde_json::to_value(table)?["rows"].take())?)
}
