//! Row ids. Each is written with a prefix, so that the title "1984" is never taken for one.

macro_rules! ids {
    ($($name:ident = $prefix:literal,)+) => {$(
        /// The default is the id of a row that is not stored yet.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, sqlx::Type)]
        #[sqlx(transparent)]
        pub struct $name(pub i64);

        impl From<i64> for $name {
            fn from(id: i64) -> Self {
                Self(id)
            }
        }

        impl From<$name> for i64 {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }

        impl std::str::FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let text = text.trim().to_ascii_lowercase();
                let number = text.strip_prefix($prefix).and_then(|digits| digits.parse().ok());
                number.map(Self).ok_or(concat!("expected an id such as ", $prefix, "12"))
            }
        }

        impl super::InJson for $name {
            fn in_json(column: &str) -> String {
                format!("'\"{}', {column}, '\"'", $prefix)
            }
        }

        super::serialised_as_text!($name);
        super::described_as!($name, {"type": "string", "pattern": (concat!("^", $prefix, "[0-9]+$"))});
    )+};
}

ids! {
    WorkId = "work:",
    TitleId = "title:",
    CopyId = "copy:",
    MemberId = "member:",
    LoanId = "loan:",
    HoldId = "hold:",
}
