//! Who is asking. An entrance names the actor; an operation decides what that actor may do.

use crate::error::{Kind, Refusal, Result};
use crate::values::MemberId;

#[derive(Debug, Clone, PartialEq)]
pub enum Actor {
    Public,
    Member(MemberId),
    /// The audit trail records both fields, since a token and a person may have one name.
    Staff {
        name: String,
        token_id: Option<i64>,
    },
}

impl Actor {
    pub fn staff(name: impl Into<String>) -> Self {
        Self::Staff { name: name.into(), token_id: None }
    }

    pub fn token_id(&self) -> Option<i64> {
        match self {
            Self::Staff { token_id, .. } => *token_id,
            _ => None,
        }
    }
    pub fn staff_name(&self) -> Option<&str> {
        match self {
            Self::Staff { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn is_staff(&self) -> bool {
        self.staff_name().is_some()
    }

    pub fn require_staff(&self) -> Result<()> {
        if self.is_staff() {
            return Ok(());
        }
        Err(Refusal::new(Kind::Forbidden, "staff_only", "Only library staff can do that.").into())
    }

    /// Staff act for anyone, and a member for themselves. Nobody else learns whether `member` exists.
    pub fn require_access_to(&self, member: Option<MemberId>) -> Result<()> {
        match self {
            Self::Staff { .. } => Ok(()),
            Self::Member(own) if member == Some(*own) => Ok(()),
            _ => {
                let message = "Members can see and change only their own record.";
                Err(Refusal::new(Kind::Forbidden, "not_your_record", message).into())
            }
        }
    }
}
