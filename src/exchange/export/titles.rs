//! The catalogue, a page of titles at a time; and as a table, with one row for each copy.

use std::io::Write;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use crate::catalogue::{Copy, CopyStatus, Title, copies, summaries, titles};
use crate::db::Conn;
use crate::error::Result;
use crate::formats::{TableFormat, TableWriter};
use crate::lending::{Loan, loans};
use crate::values::{CopyId, TitleId, WorkId};

const PAGE: i64 = 2000;
const TITLE_COLUMNS: [&str; 17] = [
    "title",
    "authors",
    "isbns",
    "year",
    "medium",
    "series",
    "series_number",
    "volume",
    "edition",
    "publisher",
    "language",
    "audience",
    "subjects",
    "variant_titles",
    "bookdesk_record",
    "bookdesk_work",
    "copies",
];
const COPY_COLUMNS: [&str; 10] =
    ["barcode", "status", "due", "reference", "item_type", "shelf", "shelf_mark", "price", "note", "issue"];
/// These stand last, so that a program that counts columns finds the others where they were.
const CONTENT_COLUMNS: [&str; 6] = ["summary", "reading_age", "extent", "class_number", "upc", "links"];

pub struct Held {
    pub title: Title,
    pub summary: Option<String>,
    /// Named only if it has other editions.
    pub work: Option<WorkId>,
    pub copies: Vec<(Copy, Option<Loan>)>,
}

pub struct Pages {
    after: TitleId,
    shared_works: HashSet<WorkId>,
}

impl Pages {
    pub async fn new(conn: &mut Conn) -> Result<Self> {
        let sql = "SELECT work_id FROM titles GROUP BY work_id HAVING count(*) > 1";
        let shared: Vec<WorkId> = sqlx::query_scalar(sql).fetch_all(conn).await?;
        Ok(Self { after: TitleId(0), shared_works: shared.into_iter().collect() })
    }

    pub async fn next(&mut self, conn: &mut Conn) -> Result<Option<Vec<Held>>> {
        let titles = titles::page(conn, self.after, PAGE).await?;
        let Some(last) = titles.last() else { return Ok(None) };
        self.after = last.id;
        let copies = copies::of_titles(conn, &titles.iter().map(|title| title.id).collect::<Vec<_>>()).await?;
        let out = loans::open_on_copies(conn, copies.iter().map(|copy| copy.id).collect::<Vec<_>>()).await?;
        let mut out: HashMap<CopyId, Loan> = out.into_iter().map(|loan| (loan.copy_id, loan)).collect();
        let mut copies = copies.into_iter().peekable();
        let mut summaries = summaries::of_titles(conn, titles.iter().map(|title| title.id)).await?;
        let held = |title: Title| Held {
            summary: summaries.remove(&title.id),
            work: Some(title.work_id).filter(|work| self.shared_works.contains(work)),
            copies: std::iter::from_fn(|| copies.next_if(|copy| copy.title_id == title.id))
                .map(|copy| {
                    let loan = out.remove(&copy.id);
                    (copy, loan)
                })
                .collect(),
            title,
        };
        Ok(Some(titles.into_iter().map(held).collect()))
    }
}

/// In JSON a title is one object, with its copies in a list.
pub async fn write(conn: &mut Conn, format: TableFormat, out: impl Write + Send) -> Result<usize> {
    let nested = format == TableFormat::Json;
    let columns = [&TITLE_COLUMNS[..], if nested { &[] } else { &COPY_COLUMNS }, &CONTENT_COLUMNS].concat();
    let mut writer = TableWriter::new(format, &columns, out)?;
    let mut pages = Pages::new(conn).await?;
    let mut count = 0;
    while let Some(page) = pages.next(conn).await? {
        count += page.len();
        for held in page {
            let title = title_cells(&held);
            let copies = held.copies.iter().map(|(copy, loan)| copy_cells(copy, loan.as_ref()));
            let content = content_cells(&held);
            let row = |copies: Value, copy: &[Value]| [&title[..], &[copies], copy, &content].concat();
            if nested {
                let object = |cells: [Value; COPY_COLUMNS.len()]| {
                    Value::from(COPY_COLUMNS.map(String::from).into_iter().zip(cells).collect::<Map<_, _>>())
                };
                writer.write(row(copies.map(object).collect(), &[]))?;
            } else if held.copies.is_empty() {
                writer.write(row(0.into(), &[const { Value::Null }; COPY_COLUMNS.len()]))?;
            } else {
                copies.into_iter().try_for_each(|copy| writer.write(row(1.into(), &copy)))?;
            }
        }
    }
    writer.finish().map(|()| count)
}

fn title_cells(Held { title, work, .. }: &Held) -> [Value; 16] {
    let details = &title.details;
    [
        json!(title.title),
        json!(title.authors),
        json!(title.isbns),
        json!(title.year),
        json!(title.medium),
        json!(details.series),
        json!(details.series_number),
        json!(details.volume),
        json!(details.edition),
        json!(details.publisher),
        json!(details.language),
        json!(details.audience),
        json!(details.subjects),
        json!(details.variant_titles),
        json!(title.id),
        json!(work),
    ]
}

fn content_cells(Held { title, summary, .. }: &Held) -> [Value; CONTENT_COLUMNS.len()] {
    let details = &title.details;
    [
        json!(summary),
        json!(details.reading_age),
        json!(details.extent),
        json!(details.class_number),
        json!(details.upc),
        json!(details.links),
    ]
}

fn copy_cells(copy: &Copy, loan: Option<&Loan>) -> [Value; COPY_COLUMNS.len()] {
    let status = match copy.status {
        _ if loan.is_some() => "on_loan",
        CopyStatus::InStock => "available",
        other => other.word(),
    };
    [
        json!(copy.barcode),
        json!(status),
        json!(loan.and_then(|loan| loan.due_on)),
        json!(copy.reference),
        json!(copy.item_type),
        json!(copy.shelf),
        json!(copy.shelf_mark),
        json!(copy.price.map(|price| price.to_string())),
        json!(copy.note),
        json!(copy.issue),
    ]
}
