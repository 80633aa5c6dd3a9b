//! The works that are borrowed most, from tallies that name nobody.

use super::find::{Filters, Found};
use super::works::Works;
use crate::catalogue::{titles, topics::reader::Reader};
use crate::error::Result;
use crate::library::Library;
use crate::values::TitleId;

/// Of this year and of the last, these many of each are considered.
const CONSIDERED: i64 = 200;

/// Anyone may see them.
pub async fn popular(
    library: &Library,
    filters: Filters,
    age: Option<u8>,
    offset: usize,
    limit: usize,
) -> Result<Found> {
    let today = library.now().today;
    let mut conn = library.read().await?;
    let sql = "SELECT (SELECT min(id) FROM titles WHERE work_id = tally.work_id) AS title FROM ( \
            SELECT * FROM (SELECT work_id, loans FROM work_tallies WHERE year = ?1 ORDER BY loans DESC LIMIT ?2) UNION ALL \
            SELECT * FROM (SELECT work_id, loans FROM work_tallies WHERE year = ?1 - 1 ORDER BY loans DESC LIMIT ?2) \
        ) AS tally WHERE loans > 0 AND title IS NOT NULL GROUP BY work_id ORDER BY sum(loans) DESC, work_id DESC";
    let ids: Vec<TitleId> =
        sqlx::query_scalar(sql).bind(today.civil().year()).bind(CONSIDERED).fetch_all(&mut *conn).await?;
    let mut titles = titles::with_ids(&mut conn, &ids).await?;
    titles.retain(|title| age.is_none_or(|age| Reader::aged(age).may_read(title.youngest_reader())));
    let filter = filters.title_filter(&mut conn).await?;
    let mut works = Works::new(&filter, filters.available, today, offset.saturating_add(limit + 1));
    works.admit_passing(&mut conn, titles).await?;
    Ok(Found { more: works.is_full(), results: works.page(&mut conn, offset, limit).await?, ..Found::default() })
}
