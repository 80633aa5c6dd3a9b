//! Small values with one parser each. Knows no table.

mod barcode;
mod day;
mod ids;
mod in_json;
mod isbn;
pub mod message;
mod money;
pub mod numbers;
pub mod text;
mod written_date;
mod year;

pub use barcode::Barcode;
pub use day::Day;
pub use ids::*;
pub use in_json::InJson;
pub use isbn::{Isbn, IsbnCell};
pub use money::Money;
pub use written_date::{DateOrder, WrittenDate};
pub use year::year_in;

/// Stores and serialises a type as the text that its `Display` and `FromStr` agree on.
macro_rules! stored_as_text {
    ($name:ty) => {
        $crate::values::serialised_as_text!($name);

        impl $crate::values::InJson for $name {}

        impl sqlx::Type<sqlx::Sqlite> for $name {
            fn type_info() -> sqlx::sqlite::SqliteTypeInfo {
                <str as sqlx::Type<sqlx::Sqlite>>::type_info()
            }
        }

        impl<'q> sqlx::Encode<'q, sqlx::Sqlite> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <sqlx::Sqlite as sqlx::Database>::ArgumentBuffer,
            ) -> Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                sqlx::Encode::<sqlx::Sqlite>::encode(self.to_string(), buffer)
            }
        }

        impl<'r> sqlx::Decode<'r, sqlx::Sqlite> for $name {
            fn decode(value: sqlx::sqlite::SqliteValueRef<'r>) -> Result<Self, sqlx::error::BoxDynError> {
                Ok(<&str as sqlx::Decode<sqlx::Sqlite>>::decode(value)?.parse()?)
            }
        }
    };
}

macro_rules! serialised_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// An enum that is one fixed word in the database, in JSON and on the command line.
macro_rules! word_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$variant_doc])* $variant,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.word())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let text = text.trim().bytes().map(|byte| match byte {
                    b'-' | b' ' => b'_',
                    _ => byte.to_ascii_lowercase(),
                });
                Self::ALL
                    .iter()
                    .copied()
                    .find(|variant| variant.word().bytes().eq(text.clone()))
                    .ok_or_else(|| format!("expected one of: {}", [$($word),+].join(", ")))
            }
        }

        $crate::values::stored_as_text!($name);
        $crate::values::described_as!($name, {"type": "string", "enum": Self::ALL});
    };
}

/// Gives a type that is text in JSON its schema.
macro_rules! described_as {
    ($name:ty, $schema:tt) => {
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

pub(crate) use {described_as, serialised_as_text, stored_as_text, word_enum};
