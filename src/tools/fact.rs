//! What the tools find, and the compact form of it that a model is given.

use std::sync::Arc;

use serde_json::{Value, json};

use super::weather::Weather;
use crate::agent::ToolOutput;
use crate::calendar::WEEKDAYS;
use crate::operations::cataloguing::titles::WorkView;
use crate::operations::discovery::availability::{Availability, Holding};
use crate::operations::discovery::{find::Found, information::Information, information::Rules, staff_page::Paragraph};
use crate::operations::members::accounts::Account;
use crate::values::{Day, text};

const MAX_LISTED: usize = 20;
const MAX_TEXT_CHARS: usize = 200;
const MAX_PAGE_CHARS: usize = 2000;

#[derive(Debug, Clone)]
pub enum Fact {
    /// `query` is empty for a list by author, subject, series or topic.
    Search {
        query: String,
        found: Arc<Found>,
    },
    Book(Arc<Availability>),
    Record(Arc<WorkView>),
    Information(Arc<Information>),
    /// Of one day, or else of the week.
    Hours {
        information: Arc<Information>,
        day: Option<Day>,
    },
    Rules(Arc<Rules>),
    Paragraph(Option<Paragraph>),
    HelpLine(Option<String>),
    /// `own` is false when staff ask about a member.
    Account {
        account: Arc<Account>,
        own: bool,
    },
    Overdue(Vec<Listed>),
    PullList(Vec<Listed>),
    /// A write that happened, in a sentence.
    Done(String),
    Weather(Weather),
}

/// A copy on one of the staff's lists, without whom it is for.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Listed {
    pub title: String,
    pub barcode: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Day>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shelf: Option<String>,
}

impl ToolOutput for Fact {
    fn for_model(&self) -> Value {
        match self {
            Self::Search { found, .. } => {
                json!({"match": found.matched, "results": found.results.iter().map(holding).collect::<Vec<_>>(), "more": found.more})
            }
            Self::Book(book) => {
                let mut value = holding(&book.holding);
                value["expected"] = json!(book.expected);
                book.yours.iter().for_each(|yours| value["yours"] = json!(yours));
                value
            }
            Self::Information(information) => {
                let Information { name, today, calendar, rules: Rules { terms, .. }, page, .. } = &**information;
                let day = |(number, name): (u8, &str)| {
                    (name.to_owned(), json!(calendar.hours_on(number).unwrap_or("closed")))
                };
                let hours = if calendar.hours.is_empty() {
                    json!("not recorded")
                } else {
                    (1..).zip(WEEKDAYS).map(day).collect()
                };
                let coming = calendar.closures.iter().filter(|closure| closure.last_day >= *today).take(5);
                let closed: Vec<Value> =
                    coming.map(|c| json!({"from": c.first_day, "to": c.last_day, "reason": c.reason})).collect();
                json!({
                    "name": name, "hours": hours, "closed": closed, "loan_days": terms.loan_days, "renewals": terms.renewals,
                    "max_loans": terms.max_loans, "fine_per_day": terms.fine_per_day.to_string(),
                    "notes": page.as_ref().map(|page| text::excerpt(page, MAX_PAGE_CHARS)),
                })
            }
            Self::Account { account, .. } => {
                let loans = account.loans.iter().take(MAX_LISTED).map(|loan| {
                    json!({"title": short(&loan.title), "barcode": loan.barcode, "due": loan.due, "overdue": loan.overdue, "renewals_left": loan.renewals_left})
                });
                let holds = account.holds.iter().take(MAX_LISTED).map(|hold| {
                    json!({"title": short(&hold.title), "state": hold.state, "position": hold.position, "pickup_by": hold.pickup_by, "expected": hold.expected})
                });
                json!({
                    "loan_count": account.loans.len(), "loans": loans.collect::<Vec<_>>(), "holds": holds.collect::<Vec<_>>(),
                    "owes": account.balance.to_string(),
                })
            }
            Self::Overdue(copies) | Self::PullList(copies) => {
                json!({"count": copies.len(), "first": copies[..copies.len().min(MAX_LISTED)]})
            }
            Self::Record(_) | Self::Hours { .. } | Self::Rules(_) | Self::Paragraph(_) | Self::HelpLine(_) => {
                json!({"summary": text::excerpt(&self.sentence(), MAX_PAGE_CHARS)})
            }
            Self::Done(sentence) => json!({"done": sentence}),
            Self::Weather(weather) => json!(weather),
        }
    }
}

fn holding(work: &Holding) -> Value {
    let mut value = json!({
        "isbn": work.isbns.first(), "id": work.id, "title": short(&work.title),
        "authors": work.authors.iter().take(2).map(|name| short(name)).collect::<Vec<_>>(),
        "copies": work.copies, "available": work.available, "next_due_back": work.next_due_back,
        "overdue": work.overdue, "holds_waiting": work.holds_waiting,
    });
    work.medium.mark().iter().for_each(|medium| value["medium"] = json!(medium));
    work.shelves.iter().take(1).for_each(|shelf| value["shelf"] = json!(short(shelf)));
    if let Some(series) = &work.series {
        value["series"] = json!(short(series));
        value["series_number"] = json!(work.series_number);
    }
    if work.reference > 0 {
        value["reference_only_copies"] = json!(work.reference);
    }
    value
}

fn short(text: &str) -> String {
    text::excerpt(text, MAX_TEXT_CHARS)
}
