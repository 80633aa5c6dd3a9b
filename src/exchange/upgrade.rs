//! The step of an upgrade that SQL can't take: reading more out of the MARC records that a library already has.

use super::import::{Import, listing::Listing, marc_titles::MarcReading};
use crate::catalogue::{Title, copies, provenance, search::Indexer, summaries::Summary, titles};
use crate::db::{self, Conn};
use crate::error::Result;
use crate::formats::marc::Record;
use crate::library::Library;
use crate::values::TitleId;

const PAGE: i64 = 2000;

/// It is one transaction, so after a kill it is simply done again.
pub async fn finish(library: &Library) -> Result<()> {
    let unfinished = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM unfinished_upgrades)");
    if !db::on_one_connection(library.pool(), async |conn| unfinished.fetch_one(conn).await).await?? {
        return Ok(());
    }
    let (mut conn, _turn) = library.write().await?;
    let claimed = sqlx::query("DELETE FROM unfinished_upgrades WHERE step = 'reread marc'").execute(&mut *conn).await?;
    if claimed.rows_affected() > 0 {
        reread_marc(&mut conn).await?;
    }
    Ok(conn.commit().await?)
}

async fn reread_marc(conn: &mut Conn) -> Result<()> {
    let reading = MarcReading::new(&Import::default())?;
    let edited = provenance::changed_at_desk(conn).await?;
    let mut indexer = Indexer::default();
    let mut page = titles::page(conn, TitleId(0), PAGE).await?;
    while let Some(last) = page.last().map(|title| title.id) {
        let mut summaries = Vec::new();
        for original in provenance::originals(conn, page[0].id, last).await? {
            let Ok(at) = page.binary_search_by_key(&original.id, |title| title.id) else { continue };
            let Ok(listing) = reading.read(&Record::from_stored(original.record), &mut Vec::new()) else { continue };
            let title = enriched(&page[at], &listing.title, edited.contains(&original.id));
            if title != page[at] {
                titles::replace(conn, &mut indexer, &page[at], &title).await?;
            }
            fill_issues(conn, title.id, &listing).await?;
            summaries.extend(listing.summary.map(|summary| Summary { id: title.id, summary }));
        }
        db::insert_many(conn, &summaries).await?;
        if indexer.is_full() {
            indexer.flush(conn).await?;
        }
        page = titles::page(conn, last, PAGE).await?;
    }
    indexer.flush(conn).await
}

fn enriched(stored: &Title, read: &Title, was_edited: bool) -> Title {
    let mut title = stored.clone();
    let (details, read) = (&mut title.details.0, read.details.0.clone());
    details.reading_age = read.reading_age;
    details.extent = read.extent;
    details.class_number = read.class_number;
    details.upc = read.upc;
    details.links = read.links;
    // Staff may have cleared a series on purpose.
    if !was_edited && (details.series.is_none() || details.series == read.series) {
        details.series = read.series;
        details.series_number = details.series_number.take().or(read.series_number);
    }
    title
}

async fn fill_issues(conn: &mut Conn, title: TitleId, listing: &Listing) -> Result<()> {
    let listed = || listing.copies.iter().map(|listed| &listed.copy).filter(|copy| copy.issue.is_some());
    if listed().next().is_none() {
        return Ok(());
    }
    for mut copy in copies::of_titles(conn, &[title]).await? {
        if let Some(listed) = listed().find(|listed| listed.barcode_key == copy.barcode_key) {
            copy.issue.clone_from(&listed.issue);
            db::update(conn, &copy).await?;
        }
    }
    Ok(())
}
