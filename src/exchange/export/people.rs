//! Members, and their open loans and holds.

use std::io::Write;

use futures_util::TryStreamExt;
use serde_json::{Value, json};

use crate::db::Conn;
use crate::error::Result;
use crate::formats::{TableFormat, TableWriter};
use crate::lending::Hold;
use crate::operations::circulation::holds;
use crate::values::Day;

pub async fn members(conn: &mut Conn, format: TableFormat, out: impl Write + Send) -> Result<usize> {
    let columns =
        "card name category email phone address expires blocked guardian notes keeps_history balance bookdesk_record";
    let sql = "SELECT json_array(m.card, m.name, m.category, m.email, m.phone, m.address, m.expires_on, m.blocked, \
            guardian.card, m.notes, json(iif(m.keeps_history, 'true', 'false')), \
            (SELECT printf('%.2f', sum(amount) / 100.0) FROM ledger WHERE member_id = m.id), 'member:' || m.id) \
        FROM members AS m LEFT JOIN members AS guardian ON guardian.id = m.guardian_id ORDER BY m.id";
    write_query(conn, sql, columns, format, out).await
}

pub async fn loans(conn: &mut Conn, format: TableFormat, out: impl Write + Send) -> Result<usize> {
    let sql = "SELECT json_array(card, barcode, title, lent_on, due_on, json_array_length(renewals), 'loan:' || loans.id) \
        FROM loans INDEXED BY one_open_loan_per_copy JOIN copies ON copies.id = copy_id JOIN titles ON titles.id = title_id \
        LEFT JOIN members ON members.id = member_id WHERE ended_on IS NULL ORDER BY copy_id";
    write_query(conn, sql, "card barcode title lent_on due renewals bookdesk_record", format, out).await
}

/// A hold names a copy too, since that is the surest way to name its work.
pub async fn holds(conn: &mut Conn, today: Day, format: TableFormat, out: impl Write + Send) -> Result<usize> {
    let columns = "card title author isbn barcode placed_on position this_edition suspended resume_on not_needed_after pickup_by bookdesk_record";
    let mut writer = TableWriter::new(format, &columns.split(' ').collect::<Vec<_>>(), out)?;
    let stocks = holds::stocks_with_holds(conn, today).await?;
    let views = holds::views(conn, &stocks, Hold::is_active, None).await?;
    let active = stocks
        .iter()
        .flat_map(|stock| stock.holds.iter().filter(|hold| hold.is_active()).map(move |hold| (stock, hold)));
    for ((stock, hold), view) in active.zip(&views) {
        let title = stock.titles.iter().find(|title| hold.title_id == Some(title.id)).unwrap_or(stock.title());
        let barcode = view.barcode.as_ref().or(stock
            .copies
            .iter()
            .find(|copy| copy.title_id == title.id)
            .map(|copy| &copy.barcode));
        let named = barcode
            .and_then(|barcode| stock.copies.iter().find(|copy| copy.barcode == *barcode))
            .map_or(title, |copy| stock.title_of(copy));
        writer.write(vec![
            json!(view.card),
            json!(named.title),
            json!(named.authors.first()),
            json!(named.isbns.first()),
            json!(barcode),
            json!(hold.placed_on),
            json!(view.position),
            json!(hold.title_id.is_some()),
            json!(hold.suspended),
            json!(hold.resume_on),
            json!(hold.not_needed_after),
            json!(hold.pickup_by),
            json!(hold.id),
        ])?;
    }
    writer.finish().map(|()| views.len())
}

/// `sql` gives each row as one JSON array.
async fn write_query(
    conn: &mut Conn,
    sql: &'static str,
    columns: &str,
    format: TableFormat,
    out: impl Write + Send,
) -> Result<usize> {
    let mut writer = TableWriter::new(format, &columns.split(' ').collect::<Vec<_>>(), out)?;
    let (mut rows, mut count) = (sqlx::query_scalar::<_, String>(sql).fetch(conn), 0);
    while let Some(row) = rows.try_next().await? {
        writer.write(serde_json::from_str::<Vec<Value>>(&row)?)?;
        count += 1;
    }
    writer.finish().map(|()| count)
}
