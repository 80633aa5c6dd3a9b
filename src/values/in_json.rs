//! How SQL writes a stored value as the JSON that serde reads it from.

use sqlx::types::Json;

use super::Money;

pub trait InJson {
    /// One or more arguments of `concat`.
    fn in_json(column: &str) -> String {
        format!("json_quote({column})")
    }
}

impl InJson for String {}
impl InJson for u8 {}
impl InJson for i32 {}
impl InJson for i64 {}
impl InJson for Money {}

impl InJson for bool {
    fn in_json(column: &str) -> String {
        format!("iif({column}, 'true', 'false')")
    }
}

impl<T> InJson for Json<T> {
    fn in_json(column: &str) -> String {
        column.to_owned()
    }
}

impl<T: InJson> InJson for Option<T> {
    fn in_json(column: &str) -> String {
        match T::in_json(column) {
            takes_null if takes_null == String::in_json(column) => takes_null,
            value => format!("iif({column} IS NULL, 'null', concat({value}))"),
        }
    }
}
