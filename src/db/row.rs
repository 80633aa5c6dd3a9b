//! Whole-row reads and writes, from one declaration of a table's columns in the module that owns it.

use anyhow::Context;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{
    AssertSqlSafe, FromRow, Sqlite,
    error::BoxDynError,
    query::Query,
    sqlite::{SqliteArguments, SqliteRow},
};

use super::Conn;
use crate::error::Result;

/// Implemented by `table!`.
pub trait Row:
    for<'r> FromRow<'r, SqliteRow> + Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + Unpin
{
    type Id: Copy + From<i64> + Into<i64> + Send;
    const TABLE: &'static str;
    /// Every column but `id`, in the table's order.
    const COLUMNS: &'static [&'static str];

    /// SQL that writes a row as a JSON array of its fields, for `packed`.
    fn as_json() -> &'static str;
    fn id(&self) -> Self::Id;
    fn set_id(&mut self, id: Self::Id);
    fn bind_columns(&self, arguments: &mut SqliteArguments) -> Result<(), BoxDynError>;
}

/// Declares the struct for a table whose first column is `id`. Fields are named as the columns are.
///
/// Rows are also stored as JSON, as for undo. One that was stored before a column was added gets that field's default,
/// so a migration must give the column the same one.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident in $table:literal {
        id: $id:ty,
        $($(#[$field_doc:meta])* $field:ident: $kind:ty,)+
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, sqlx::FromRow)]
        #[serde(default)]
        pub struct $name {
            pub id: $id,
            $($(#[$field_doc])* pub $field: $kind,)+
        }

        impl $crate::db::Row for $name {
            type Id = $id;
            const TABLE: &'static str = $table;
            const COLUMNS: &'static [&'static str] = &[$(stringify!($field)),+];

            fn as_json() -> &'static str {
                use $crate::values::InJson;
                static SQL: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
                    let fields = [<$id>::in_json(concat!($table, ".id")), $(<$kind>::in_json(stringify!($field))),+];
                    format!("concat('[', {}, ']')", fields.join(", ',', "))
                });
                &SQL
            }

            fn id(&self) -> $id {
                self.id
            }

            fn set_id(&mut self, id: $id) {
                self.id = id;
            }

            fn bind_columns(
                &self,
                arguments: &mut sqlx::sqlite::SqliteArguments,
            ) -> std::result::Result<(), sqlx::error::BoxDynError> {
                $(sqlx::Arguments::add(arguments, &self.$field)?;)+
                Ok(())
            }
        }
    };
}

/// All the rows of a query, with its parameters in order: `select!(conn, "SELECT … ?", value)`.
macro_rules! select {
    ($conn:expr, $sql:expr $(, $value:expr)* $(,)?) => {
        sqlx::query_as($sql)$(.bind($value))*.fetch_all(&mut *$conn).await.map_err($crate::error::Error::from)
    };
}
pub(crate) use {select, table};

/// Several values as one parameter, for `IN (SELECT value FROM json_each(?))`.
pub fn json<T: Into<serde_json::Value>>(values: impl IntoIterator<Item = T>) -> String {
    serde_json::Value::from_iter(values).to_string()
}

/// For the busiest reads: the rows of `SELECT … FROM source`, which cross from SQLite as one text.
/// sqlx wakes a thread for each row that it passes on, which costs more than reading the row.
pub async fn packed<R: Row>(conn: &mut Conn, source: &'static str, parameter: String) -> Result<Vec<R>> {
    let sql = AssertSqlSafe(format!("SELECT group_concat({}) FROM {source}", R::as_json()));
    let rows: Option<String> = sqlx::query_scalar(sql).bind(parameter).fetch_one(conn).await?;
    Ok(serde_json::from_str(&format!("[{}]", rows.unwrap_or_default()))?)
}

pub async fn get<R: Row>(conn: &mut Conn, id: R::Id) -> Result<Option<R>> {
    let sql = format!("SELECT * FROM {} WHERE id = ?", R::TABLE);
    Ok(sqlx::query_as(AssertSqlSafe(sql)).bind(id.into()).fetch_optional(conn).await?)
}

/// A row that another row refers to.
pub async fn require<R: Row>(conn: &mut Conn, id: R::Id) -> Result<R> {
    Ok(get(conn, id).await?.with_context(|| format!("row {} is missing from {}", id.into(), R::TABLE))?)
}

/// Inserts the row, and gives it an id if it has none.
pub async fn insert<R: Row>(conn: &mut Conn, mut row: R) -> Result<R> {
    let id = insertion(std::slice::from_ref(&row))?.execute(conn).await?.last_insert_rowid();
    row.set_id(id.into());
    Ok(row)
}

/// sqlx crosses a thread for each statement, so many rows go in each, and the next is bound while one runs.
pub async fn insert_many<R: Row>(conn: &mut Conn, mut rows: &[R]) -> Result<()> {
    let mut statements = std::iter::from_fn(|| {
        // Powers of two keep the number of distinct statements to prepare small.
        let chunk;
        (chunk, rows) = rows.split_at(1 << rows.len().min(256).checked_ilog2()?);
        Some(insertion(chunk))
    });
    let mut next = statements.next();
    while let Some(statement) = next {
        let (inserted, following) = tokio::join!(biased; statement?.execute(&mut *conn), async { statements.next() });
        inserted?;
        next = following;
    }
    Ok(())
}

pub async fn update<R: Row>(conn: &mut Conn, row: &R) -> Result<()> {
    let sql = format!("UPDATE {} SET {} = ? WHERE id = ?", R::TABLE, R::COLUMNS.join(" = ?, "));
    let mut arguments = SqliteArguments::default();
    row.bind_columns(&mut arguments).map_err(sqlx::Error::Encode)?;
    sqlx::Arguments::add(&mut arguments, row.id().into()).map_err(sqlx::Error::Encode)?;
    sqlx::query_with(AssertSqlSafe(sql), arguments).execute(conn).await?;
    Ok(())
}

pub async fn delete<R: Row>(conn: &mut Conn, row: &R) -> Result<()> {
    let sql = format!("DELETE FROM {} WHERE id = ?", R::TABLE);
    sqlx::query(AssertSqlSafe(sql)).bind(row.id().into()).execute(conn).await?;
    Ok(())
}

pub async fn delete_run<R: Row>(conn: &mut Conn, ids: &std::ops::Range<i64>) -> Result<u64> {
    let sql = AssertSqlSafe(format!("DELETE FROM {} WHERE id >= ? AND id < ?", R::TABLE));
    Ok(sqlx::query(sql).bind(ids.start).bind(ids.end).execute(conn).await?.rows_affected())
}

/// The id that the table's next row would get, for a writer that numbers many rows itself.
pub async fn next_id(conn: &mut Conn, table: &str) -> Result<i64> {
    let sql = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = ?";
    Ok(sqlx::query_scalar(sql).bind(table).fetch_one(conn).await?)
}

/// An index that is dropped for a bulk load. The same transaction must `resume` it.
#[must_use]
pub struct SuspendedIndex(String);

impl SuspendedIndex {
    pub async fn named(conn: &mut Conn, name: &'static str) -> Result<Self> {
        let sql = sqlx::query_scalar("SELECT sql FROM sqlite_schema WHERE name = ?").bind(name);
        let definition = sql.fetch_one(&mut *conn).await?;
        sqlx::query(AssertSqlSafe(format!("DROP INDEX {name}"))).execute(conn).await?;
        Ok(Self(definition))
    }

    pub async fn resume(self, conn: &mut Conn) -> Result<()> {
        sqlx::query(AssertSqlSafe(format!("PRAGMA threads = 2; {}", self.0))).execute(conn).await?;
        Ok(())
    }
}

fn insertion<R: Row>(rows: &[R]) -> Result<Query<'static, Sqlite, SqliteArguments>> {
    let values = format!(",(?{})", ",?".repeat(R::COLUMNS.len())).repeat(rows.len());
    let sql = format!("INSERT INTO {} (id, {}) VALUES {}", R::TABLE, R::COLUMNS.join(", "), &values[1..]);
    let mut arguments = SqliteArguments::default();
    for row in rows {
        let id = Some(row.id().into()).filter(|&id: &i64| id != 0);
        sqlx::Arguments::add(&mut arguments, id).map_err(sqlx::Error::Encode)?;
        row.bind_columns(&mut arguments).map_err(sqlx::Error::Encode)?;
    }
    Ok(sqlx::query_with(AssertSqlSafe(sql), arguments))
}
