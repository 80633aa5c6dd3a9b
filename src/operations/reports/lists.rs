//! Lists for staff to work from, each as rows under named columns.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::access::{Action, Actor};
use crate::catalogue::{Copy, Title};
use crate::db::Conn;
use crate::error::{Result, refuse};
use crate::lending::{Hold, HoldState, Stock, holds as queues};
use crate::library::Library;
use crate::operations::{circulation::holds, circulation::holds::HoldView, paging::Paging};
use crate::values::Day;

pub use super::table::{Table, plain};

const MANY_HOLDS: f64 = 2.0;

#[derive(Debug, Clone, Copy, clap::Subcommand)]
pub enum Report {
    /// Loans past their due date, with how to reach each borrower
    #[command(after_help = "Example: bookdesk report overdue --format csv")]
    Overdue,
    /// Shelf copies to fetch for holds, in shelf order
    #[command(after_help = "Example: bookdesk report pull-list")]
    PullList,
    /// Copies on the hold shelf, and those to clear from it
    #[command(after_help = "Example: bookdesk report hold-shelf")]
    HoldShelf,
    /// The works that were lent most
    #[command(after_help = "Example: bookdesk report most-borrowed --year 2026")]
    MostBorrowed {
        /// In this year, rather than ever
        #[arg(long)]
        year: Option<u16>,
    },
    /// Works with many holds for each copy, which may need more copies
    #[command(after_help = "Example: bookdesk report holds-per-copy --at-least 1.5")]
    HoldsPerCopy {
        /// The fewest holds for each copy that count as many
        #[arg(long, value_name = "N", default_value_t = MANY_HOLDS)]
        at_least: f64,
    },
    /// Titles in stock whose work has never been lent
    #[command(after_help = "Example: bookdesk report never-borrowed --limit 50")]
    NeverBorrowed,
    /// How many loans began in each month
    #[command(after_help = "Example: bookdesk report loans-per-month")]
    LoansPerMonth,
}

/// A report by its name on the command line, for entrances that have no subcommands.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct AskReport {
    /// For most-borrowed: in this year, rather than ever
    pub year: Option<u16>,
    /// For holds-per-copy: the fewest holds for each copy that count as many
    pub at_least: Option<f64>,
    #[serde(flatten)]
    pub page: Paging,
}

impl AskReport {
    pub fn all(&self) -> [(&'static str, Report); 7] {
        [
            ("overdue", Report::Overdue),
            ("pull-list", Report::PullList),
            ("hold-shelf", Report::HoldShelf),
            ("most-borrowed", Report::MostBorrowed { year: self.year }),
            ("holds-per-copy", Report::HoldsPerCopy { at_least: self.at_least.unwrap_or(MANY_HOLDS) }),
            ("never-borrowed", Report::NeverBorrowed),
            ("loans-per-month", Report::LoansPerMonth),
        ]
    }

    pub fn named(&self, name: &str) -> Result<Report> {
        match self.all().into_iter().find(|(known, _)| *known == name) {
            Some((_, report)) => Ok(report),
            None => {
                refuse!(not_found, "unknown_report", "The reports are {}.", self.all().map(|(name, _)| name).join(", "))
            }
        }
    }
}

pub async fn report(library: &Library, actor: &Actor, report: Report, page: Paging) -> Result<Table> {
    actor.require(if matches!(report, Report::PullList | Report::HoldShelf) {
        Action::WorkHolds
    } else {
        Action::ReadReports
    })?;
    let page = match report {
        Report::MostBorrowed { .. } => page.or(25),
        Report::NeverBorrowed => page.or(1000),
        _ => page,
    };
    let limit = page.reach();
    let conn = &mut *library.read().await?;
    let today = library.now().today;
    let (columns, mut rows): (&[&str], _) = match report {
        Report::Overdue => (
            &["due", "days_late", "barcode", "title", "card", "name", "phone", "email"],
            overdue(conn, today, limit).await?,
        ),
        Report::PullList => {
            (&["shelf", "barcode", "title", "author", "card", "name", "placed_on"], pull_list(conn, today).await?)
        }
        Report::HoldShelf => {
            (&["state", "pickup_by", "barcode", "title", "card", "name"], hold_shelf(conn, today).await?)
        }
        Report::MostBorrowed { year } => (&["loans", "title", "author", "id"], most_borrowed(conn, year, limit).await?),
        Report::HoldsPerCopy { at_least } => (
            &["holds", "copies", "holds_per_copy", "title", "author", "id"],
            holds_per_copy(conn, today, at_least, page).await?,
        ),
        Report::NeverBorrowed => {
            (&["title", "author", "year", "copies", "shelf", "id"], never_borrowed(conn, limit).await?)
        }
        Report::LoansPerMonth => {
            let sql = "SELECT json_array(substr(day, 1, 7), sum(loans)) FROM day_tallies WHERE loans > 0 \
                GROUP BY substr(day, 1, 7) ORDER BY min(day)";
            (&["month", "loans"], arrays(sqlx::query_scalar(sql).fetch_all(conn).await?)?)
        }
    };
    Ok(Table { columns, more: page.cut(&mut rows), rows })
}

type Rows = Vec<Vec<Value>>;

/// A row that crosses from SQLite as one value costs a fraction of one that crosses as eight.
fn arrays(rows: Vec<String>) -> Result<Rows> {
    Ok(rows.iter().map(|row| serde_json::from_str(row)).collect::<Result<_, _>>()?)
}

async fn overdue(conn: &mut Conn, today: Day, limit: i64) -> Result<Rows> {
    let sql = "SELECT json_array(due_on, (unixepoch(?1) - unixepoch(due_on)) / 86400, barcode, title, m.card, m.name, \
            coalesce(m.phone, guardian.phone), coalesce(m.email, guardian.email)) \
        FROM loans JOIN copies ON copies.id = copy_id JOIN titles ON titles.id = title_id \
        LEFT JOIN members AS m ON m.id = member_id LEFT JOIN members AS guardian ON guardian.id = m.guardian_id \
        WHERE ended_on IS NULL AND due_on < ?1 ORDER BY due_on, loans.id LIMIT ?2";
    arrays(sqlx::query_scalar(sql).bind(today).bind(limit).fetch_all(conn).await?)
}

async fn pull_list(conn: &mut Conn, today: Day) -> Result<Rows> {
    let works = queues::works_to_look_for(conn).await?;
    let stocks = Stock::load_many(conn, &works, today).await?;
    let pulls: Vec<_> =
        stocks.iter().flat_map(|stock| stock.pull_list().into_iter().map(move |pull| (stock, pull))).collect();
    let wanted: foldhash::HashSet<_> = pulls.iter().map(|(_, (hold, _))| hold.id).collect();
    let views = holds::views(conn, &stocks, |hold| wanted.contains(&hold.id), None).await?;
    let mut rows: Vec<_> = pulls
        .iter()
        .zip(views)
        .map(|((stock, (_, copy)), view)| (copy.place(), stock.title_of(copy), copy, view))
        .collect();
    rows.sort_by(|a, b| (&a.0, &a.1.title_key).cmp(&(&b.0, &b.1.title_key)));
    let row = |(shelf, title, copy, view): (_, &Title, &&Copy, HoldView)| {
        cells(json!([shelf, copy.barcode, title.title, title.authors.first(), view.card, view.name, view.placed_on]))
    };
    Ok(rows.into_iter().map(row).collect())
}

async fn hold_shelf(conn: &mut Conn, today: Day) -> Result<Rows> {
    let works = queues::works_on_hold_shelf(conn).await?;
    let stocks = Stock::load_many(conn, &works, today).await?;
    let mut views = holds::views(conn, &stocks, |hold: &Hold| hold.copy_id.is_some(), None).await?;
    views.sort_by_key(|view| (view.state == HoldState::Ready, view.pickup_by));
    let row = |view: HoldView| {
        let state =
            if view.state == HoldState::Ready { "ready".to_owned() } else { format!("to clear ({})", view.state) };
        cells(json!([state, view.pickup_by, view.barcode, view.title, view.card, view.name]))
    };
    Ok(views.into_iter().map(row).collect())
}

async fn most_borrowed(conn: &mut Conn, year: Option<u16>, limit: i64) -> Result<Rows> {
    let sql = "SELECT json_array(loans, title, authors ->> 0, 'work:' || tally.work_id) FROM work_tallies AS tally \
        CROSS JOIN titles ON titles.id = (SELECT min(id) FROM titles WHERE work_id = tally.work_id) \
        WHERE tally.year = ? AND loans > 0 ORDER BY loans DESC LIMIT ?";
    arrays(sqlx::query_scalar(sql).bind(year.unwrap_or(0)).bind(limit).fetch_all(conn).await?)
}

async fn holds_per_copy(conn: &mut Conn, today: Day, at_least: f64, page: Paging) -> Result<Rows> {
    let mut demand: Vec<(f64, usize, usize, Title)> = Vec::new();
    for works in queues::works_by_demand(conn).await?.chunks(128) {
        let most = works[0].1;
        if most < at_least || page.is_filled_by(demand.partition_point(|row| row.0 >= most)) {
            break;
        }
        for stock in Stock::load_many(conn, &works.iter().map(|work| work.0).collect::<Vec<_>>(), today).await? {
            let holds = stock.queue().count();
            let copies = stock.copies.iter().filter(|copy| copy.is_lendable()).count();
            demand.push((holds as f64 / copies as f64, holds, copies, stock.title().clone()));
        }
        demand.retain(|row| row.0 >= at_least);
        demand.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    let rounded = |ratio: f64| (ratio * 10.0).round() / 10.0;
    let rows = demand.into_iter().map(|(ratio, holds, copies, title)| {
        cells(json!([holds, copies, rounded(ratio), title.title, title.authors.first(), title.work_id]))
    });
    Ok(rows.collect())
}

async fn never_borrowed(conn: &mut Conn, limit: i64) -> Result<Rows> {
    let sql = "SELECT json_array(title, authors ->> 0, titles.year, count(*), \
            nullif(concat_ws(', ', shelf, shelf_mark), ''), 'work:' || work_id) \
        FROM titles CROSS JOIN copies ON title_id = titles.id \
        WHERE NOT EXISTS (SELECT 1 FROM work_tallies AS tally WHERE tally.work_id = titles.work_id AND year = 0 AND loans > 0) \
            AND status = 'in_stock' AND NOT reference GROUP BY titles.id LIMIT ?";
    arrays(sqlx::query_scalar(sql).bind(limit).fetch_all(conn).await?)
}

fn cells(row: Value) -> Vec<Value> {
    match row {
        Value::Array(cells) => cells,
        other => vec![other],
    }
}
