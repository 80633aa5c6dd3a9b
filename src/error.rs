//! The two ways in which an operation ends badly: a refusal or a failure.

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    /// The system worked, and a person can act on the answer.
    Refused(Box<Refusal>),
    /// The system did not work.
    Failed(anyhow::Error),
}

/// A refusal never names another member.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Refusal {
    pub code: &'static str,
    pub kind: Kind,
    pub message: String,
    /// What an ambiguous name could mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// Each rule that stood in the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
    /// What would put it right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Remedy>,
}

/// `wording::remedies` words these for each interface, since a flag is no use on a page.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Remedy {
    MapColumn { field: &'static str, likely: u32 },
    NameEncoding { likely: &'static str },
    ChooseDateOrder,
    ChooseSheet,
    LoadAsLoans,
    LoadAsDelivery,
    GiveCopies,
    IgnoreOwnership,
    ExportAsXml,
    UndoImport,
    GiveTitle,
    AddCopy { title: i64 },
    RestockCopy,
}

/// A remark on something that went ahead.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Advice {
    pub text: String,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    NotFound,
    Ambiguous,
    Invalid,
    Conflict,
    Forbidden,
    Busy,
    NotSignedIn,
    TooMany,
    TooLarge,
    /// Not a refusal: how a failure is shown where one shape serves for both.
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Reason {
    pub code: &'static str,
    pub message: String,
    /// Whether staff may go ahead all the same by naming the code.
    pub overridable: bool,
}

impl Refusal {
    pub fn new(kind: Kind, code: &'static str, message: impl Into<String>) -> Self {
        Self { code, kind, message: message.into(), choices: Vec::new(), reasons: Vec::new(), remedy: None }
    }

    pub fn not_found(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Kind::NotFound, code, message)
    }

    pub fn invalid(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Kind::Invalid, code, message)
    }

    pub fn conflict(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Kind::Conflict, code, message)
    }

    pub fn ambiguous(code: &'static str, message: impl Into<String>, choices: Vec<String>) -> Self {
        Self::new(Kind::Ambiguous, code, message).with_choices(choices)
    }

    pub fn with_choices(self, choices: Vec<String>) -> Self {
        Self { choices, ..self }
    }

    pub fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// The codes that would let staff go ahead, if every reason has one.
    pub fn overrides(&self) -> Option<Vec<String>> {
        let codes = self.reasons.iter().map(|reason| reason.overridable.then(|| reason.code.to_owned()));
        codes.collect::<Option<Vec<_>>>().filter(|codes| !codes.is_empty())
    }

    /// One refusal that gives every reason, under the first one's code.
    pub fn for_reasons(reasons: Vec<Reason>) -> Option<Self> {
        let code = reasons.first()?.code;
        let messages: Vec<&str> = reasons.iter().map(|reason| reason.message.as_str()).collect();
        let refusal = Self::conflict(code, messages.join(" "));
        Some(Self { reasons, ..refusal })
    }
}

impl Reason {
    pub fn overridable(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), overridable: true }
    }

    pub fn firm(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), overridable: false }
    }
}

impl Remedy {
    pub fn after(self, text: impl Into<String>) -> Advice {
        Advice { text: text.into(), remedy: Some(self) }
    }
}

impl From<String> for Advice {
    fn from(text: String) -> Self {
        Self { text, remedy: None }
    }
}

impl Error {
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            Self::Failed(_) => None,
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(refusal) => f.write_str(&refusal.message),
            Self::Failed(failure) => write!(f, "{failure:#}"),
        }
    }
}

/// Returns early with a refusal: `refuse!(conflict, "code", "Sentence about {this}.")`.
/// A remedy goes after the code, as `"code" => remedy`.
macro_rules! refuse {
    ($kind:ident, $code:literal => $remedy:expr, $($message:tt)+) => {
        return Err($crate::error::Refusal::$kind($code, format!($($message)+)).with_remedy($remedy).into())
    };
    ($kind:ident, $code:literal, $($message:tt)+) => {
        return Err($crate::error::Refusal::$kind($code, format!($($message)+)).into())
    };
}
pub(crate) use refuse;
