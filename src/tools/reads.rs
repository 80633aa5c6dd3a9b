//! The tools that change nothing.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Fact, Listed, ToolContext};
use crate::catalogue::Medium;
use crate::error::Result;
use crate::operations::discovery::availability::{self, AskAvailability};
use crate::operations::discovery::find::{self, Filters, Find, Order};
use crate::operations::discovery::{information, topic::Topic};
use crate::operations::edited_fields;
use crate::operations::members::accounts;
use crate::operations::reports::lists::{self, Report};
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
    /// large print, audio or DVD
    medium: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct About {
    /// A topic or a plot, in English
    about: String,
    /// The reader's age in years, for a child
    age: Option<String>,
    /// large print, audio or DVD
    medium: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Like {
    /// A title
    book: String,
    /// The reader's age in years, for a child
    age: Option<String>,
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
    let given = |text: Option<String>| text.as_deref().and_then(text::cleaned);
    let filters = Filters {
        author: given(arguments.author),
        subject: given(arguments.subject),
        series: given(arguments.series),
        medium: arguments.medium.as_deref().and_then(Medium::described),
        ..Filters::default()
    };
    let query = text::clean(&arguments.query);
    let (sort, limit) = match (query.is_empty(), &filters.series) {
        (true, Some(_)) => (Order::Series, SERIES_RESULTS),
        (true, None) => (Order::Best, LIST_RESULTS),
        (false, _) => (Order::Best, NAMED_RESULTS),
    };
    let found = find::find(
        &context.library,
        Find { words: query.clone(), filters, sort, limit: Some(limit), ..Find::default() },
    )
    .await?;
    Ok(Fact::Search { query, found: Arc::new(found) })
}

pub async fn books_about(context: ToolContext, About { about, age, medium }: About) -> Result<Fact> {
    let filters = Filters { medium: medium.as_deref().and_then(Medium::described), ..Filters::default() };
    by_topic(context, Topic { about: Some(about), like: None, age: years(age)? }, filters).await
}

pub async fn books_like(context: ToolContext, Like { book, age }: Like) -> Result<Fact> {
    by_topic(context, Topic { about: None, like: Some(book), age: years(age)? }, Filters::default()).await
}

fn years(age: Option<String>) -> Result<Option<u8>> {
    edited_fields::optional("age", &age.unwrap_or_default())
}

async fn by_topic(context: ToolContext, topic: Topic, filters: Filters) -> Result<Fact> {
    let found =
        find::find(&context.library, Find { topic, filters, limit: Some(LIST_RESULTS), ..Find::default() }).await?;
    Ok(Fact::Search { query: String::new(), found: Arc::new(found) })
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
