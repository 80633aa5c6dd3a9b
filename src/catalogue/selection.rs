//! The titles that pass a filter, in an order, read only as far as they are wanted.

use std::collections::VecDeque;

use sqlx::QueryBuilder;

use super::filter::{TitleFilter, ids_from};
use super::{Title, series_place, titles};
use crate::db::Conn;
use crate::error::Result;
use crate::values::{TitleId, text, word_enum};

/// Ids are fetched this many at first, and then `GROWTH` times as many each time.
const FIRST_WINDOW: usize = 64;
const GROWTH: usize = 8;
const HAS_SERIES: &str = "instr(details, '\"series\":')";

word_enum! {
    #[derive(Default)]
    Order {
        /// As the titles were given, or else the latest additions first.
        #[default]
        Best = "best",
        Newest = "newest",
        Series = "series",
    }
}

pub struct Selection<'a> {
    filter: &'a TitleFilter,
    order: Order,
    among: Option<Vec<TitleId>>,
    unread: VecDeque<TitleId>,
    /// The places in the order whose ids come next. Nothing, after the last.
    window: Option<std::ops::Range<usize>>,
}

impl<'a> Selection<'a> {
    /// With no titles to choose `among`, it is of the whole catalogue.
    pub async fn new(
        conn: &mut Conn,
        filter: &'a TitleFilter,
        among: Option<Vec<TitleId>>,
        order: Order,
    ) -> Result<Self> {
        // A sort reads every title whatever the window, so it is spared a second go.
        let window = Some(0..FIRST_WINDOW * if order == Order::Best { 1 } else { GROWTH });
        let mut selection = Self { filter, order, among: filter.narrow(among), unread: VecDeque::new(), window };
        if order == Order::Series {
            selection.unread = selection.in_series(conn).await?;
        }
        Ok(selection)
    }

    /// Up to `count` more, which may be none although others follow; or nothing, at the end.
    pub async fn next(&mut self, conn: &mut Conn, count: usize) -> Result<Option<Vec<Title>>> {
        while self.unread.len() < count && self.window.is_some() {
            self.fetch_window(conn).await?;
        }
        let ids: Vec<TitleId> = self.unread.drain(..count.min(self.unread.len())).collect();
        if ids.is_empty() {
            return Ok(None);
        }
        let mut titles = titles::with_ids(conn, &ids).await?;
        titles.retain(|title| self.filter.has_words(title));
        Ok(Some(titles))
    }

    async fn fetch_window(&mut self, conn: &mut Conn) -> Result<()> {
        let Some(window) = self.window.take() else { return Ok(()) };
        let is_full = match (&self.among, self.order) {
            (Some(among), Order::Best) => {
                let ids = among.iter().copied().skip(window.start).take(window.len()).collect();
                self.unread.extend(self.filter.passing_in_sql(conn, ids).await?);
                window.end < among.len()
            }
            (among, order) => {
                let mut sql = QueryBuilder::new("SELECT json_group_array(id) FROM (");
                self.filter.push_select(&mut sql, "titles.id", among.as_deref());
                let tie = if among.is_some() { "key" } else { "titles.id DESC" };
                sql.push(match order {
                    Order::Best => format!(" ORDER BY {tie}"),
                    Order::Newest => format!(" ORDER BY year DESC, {tie}"),
                    Order::Series => format!(" AND NOT {HAS_SERIES} ORDER BY year, {tie}"),
                });
                sql.push(format!(" LIMIT {} OFFSET {})", window.len(), window.start));
                let ids = ids_from(conn, sql).await?;
                self.unread.extend(&ids);
                ids.len() == window.len()
            }
        };
        self.window = is_full.then(|| window.end..window.end + window.len() * GROWTH);
        Ok(())
    }

    /// Those in a series, which come before the rest. SQL can neither fold a name nor read "v. 3".
    async fn in_series(&self, conn: &mut Conn) -> Result<VecDeque<TitleId>> {
        type Keys = (i64, Option<i32>, (String, Option<String>));
        let columns =
            "json_group_array(json_array(titles.id, year, json_extract(details, '$.series', '$.series_number')))";
        let mut sql = self.filter.select(columns, self.among.as_deref());
        let rows: String = sql.push(format!(" AND {HAS_SERIES}")).build_query_scalar().fetch_one(conn).await?;
        let mut rows: Vec<Keys> = serde_json::from_str(&rows)?;
        rows.sort_by_cached_key(|(_, year, (series, number))| {
            let place = number.as_deref().and_then(series_place).map_or(i64::MAX, |place| (place * 100.0) as i64);
            (text::fold(series), place, *year)
        });
        Ok(rows.into_iter().map(|(id, ..)| TitleId(id)).collect())
    }
}
