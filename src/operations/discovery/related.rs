//! What goes with a work: its other formats, its series, and books like it.

use schemars::JsonSchema;
use serde::Serialize;

use super::availability::Holding;
use super::find::{self, Filters, Find, Order};
use super::topic::{self, Topic};
use super::works::Works;
use crate::catalogue::{Medium, Title, TitleFilter, same_author, titles};
use crate::error::Result;
use crate::library::Library;
use crate::operations::resolve::{self, LookupMode};

const MOST_FORMATS: usize = 12;
const MOST_IN_SERIES: usize = 30;
const MOST_ALIKE: usize = 6;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Related {
    pub formats: Vec<Holding>,
    /// In order, with the work itself.
    pub series: Vec<Holding>,
    pub alike: Vec<Holding>,
}

/// Anyone may see them. It never waits for an index.
pub async fn related(library: &Library, book: &str) -> Result<Related> {
    let today = library.now().today;
    let mut conn = library.read().await?;
    let title = resolve::book(&mut conn, today, book, LookupMode::Question).await?.stock.title().clone();
    let any = TitleFilter::default();

    let mut namesakes = titles::with_keys(&mut conn, &[&title.title_key]).await?;
    // A film's record names its director or nobody, so its title has to do.
    let is_film = |title: &Title| title.medium == Medium::Dvd;
    namesakes.retain(|other| {
        let is_same_book =
            same_author(other, &title) || (other.title == title.title && (is_film(other) || is_film(&title)));
        other.medium != title.medium && other.details.volume == title.details.volume && is_same_book
    });
    let mut formats = Works::new(&any, false, today, MOST_FORMATS);
    formats.admit(&mut conn, namesakes).await?;
    let formats = formats.page(&mut conn, 0, MOST_FORMATS).await?;

    let mut alike = Works::new(&any, false, today, MOST_ALIKE);
    let like_it = Topic { like: Some(title.work_id.to_string()), ..Topic::default() };
    topic::gather(library, &mut conn, &like_it, Order::Best, &mut alike).await?;
    let alike = alike.page(&mut conn, 0, MOST_ALIKE).await?;
    drop(conn);

    let mut series = Vec::new();
    if let Some(name) = &title.details.series {
        let filters = Filters { series: Some(format!("\"{name}\"")), medium: Some(title.medium), ..Filters::default() };
        let request = Find { filters, sort: Order::Series, limit: Some(MOST_IN_SERIES), ..Find::default() };
        series = find::find(library, request).await?.results;
    }
    Ok(Related { formats, series, alike })
}
