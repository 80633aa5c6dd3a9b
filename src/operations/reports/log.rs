//! Reading the audit trail.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::QueryBuilder;

use crate::access::{Action, Actor};
use crate::error::Result;
use crate::library::Library;
use crate::operations::resolve::{self, LookupMode};
use crate::values::{Barcode, Day};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ReadLog {
    /// Only what concerns this member
    #[arg(long, value_name = "CARD")]
    pub member: Option<String>,
    /// Only what concerns this book, or this copy
    #[arg(long)]
    pub book: Option<String>,
    /// Only what this member of staff did
    #[arg(long, value_name = "NAME")]
    pub by: Option<String>,
    /// Only from this day on
    #[arg(long, value_name = "DATE")]
    pub since: Option<Day>,
    /// How many of the latest events to give [default: 50]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// How many of the latest events to skip
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    pub offset: u32,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Log {
    /// Oldest first.
    pub events: Vec<LogLine>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LogLine {
    /// When it really happened.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// That time on the library's clock.
    #[serde(skip)]
    pub local_time: String,
    /// The day that the library took it to be.
    pub day: Day,
    /// The member of staff; nobody, when a member acted for themselves.
    pub by: Option<String>,
    /// Whether `by` is the name of a token.
    pub by_token: bool,
    pub action: String,
    pub text: String,
    pub card: Option<Barcode>,
    pub undone: bool,
}

pub async fn log(library: &Library, actor: &Actor, request: ReadLog) -> Result<Log> {
    actor.require(Action::ReadLog)?;
    let mut conn = library.read().await?;
    let mut query = QueryBuilder::new(
        "SELECT at, day, staff, by_token, actions.name, text, card, undone FROM events \
         JOIN actions ON actions.id = action_id LEFT JOIN members ON members.id = member_id WHERE true",
    );
    if let Some(member) = resolve::member_if_any(&mut conn, actor, request.member.as_deref()).await? {
        query.push(" AND member_id = ").push_bind(member.id);
    }
    if let Some(typed) = &request.book {
        let book = resolve::book(&mut conn, library.now().today, typed, LookupMode::Desk).await?;
        query.push(" AND work_id = ").push_bind(book.stock.work());
        if let Some(copy) = book.copy {
            query.push(" AND copy_id = ").push_bind(copy.id);
        }
    }
    if let Some(name) = request.by {
        query.push(" AND staff = ").push_bind(name);
    }
    if let Some(day) = request.since {
        query.push(" AND day >= ").push_bind(day);
    }
    query.push(" ORDER BY events.id DESC LIMIT ").push_bind(request.limit.unwrap_or(50));
    query.push(" OFFSET ").push_bind(request.offset);
    let mut events = Vec::new();
    for (at, day, by, by_token, action, text, card, undone) in
        query.build_query_as().fetch_all(&mut *conn).await?.into_iter().rev()
    {
        let at = Timestamp::from_second(at)?;
        let local_time = library.zone().to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string();
        events.push(LogLine { at, local_time, day, by, by_token, action, text, card, undone });
    }
    Ok(Log { events })
}
