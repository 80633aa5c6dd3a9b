//! The subjects, authors, audiences and formats in the catalogue, with how many works have each.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Title, main_heading, titles};
use crate::db::Conn;
use crate::error::Result;
use crate::values::{TitleId, WorkId, text, word_enum};

const PAGE: i64 = 2000;

word_enum! {
    #[derive(Default)]
    Facet {
        #[default]
        Subject = "subject",
        Author = "author",
        Audience = "audience",
        Medium = "medium",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Heading {
    /// Between quotation marks, it is the filter that lists those works.
    pub name: String,
    pub works: usize,
}

/// Commonest first. It reads every title.
pub async fn count(conn: &mut Conn, facet: Facet) -> Result<Vec<Heading>> {
    let mut numbers: HashMap<String, u32> = HashMap::default();
    let mut headings = Vec::new();
    let mut pairs: Vec<(u32, WorkId)> = Vec::new();
    let mut page = titles::page(conn, TitleId(0), PAGE).await?;
    while let Some(last) = page.last().map(|title| title.id) {
        for (title, name) in page.iter().flat_map(|title| facet.of(title).into_iter().map(move |name| (title, name))) {
            let folded = text::fold(name);
            if !folded.is_empty() {
                let number = *numbers.entry(folded).or_insert_with(|| {
                    headings.push(Heading { name: name.to_owned(), works: 0 });
                    headings.len() as u32 - 1
                });
                pairs.push((number, title.work_id));
            }
        }
        page = titles::page(conn, last, PAGE).await?;
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs.iter().for_each(|&(number, _)| headings[number as usize].works += 1);
    headings.sort_unstable_by(|a, b| b.works.cmp(&a.works).then_with(|| a.name.cmp(&b.name)));
    Ok(headings)
}

impl Facet {
    fn of(self, title: &Title) -> Vec<&str> {
        let written = match self {
            Self::Subject => &title.details.subjects[..],
            Self::Author => &title.authors,
            Self::Audience => title.details.audience.as_slice(),
            Self::Medium => return vec![title.medium.word()],
        };
        written.iter().map(|name| main_heading(name)).collect()
    }
}
