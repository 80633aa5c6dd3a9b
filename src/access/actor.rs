//! Who is asking. An entrance names the actor, and an operation requires its action of them.

use super::action::{Action, Needs, Role};
use crate::error::{Kind, Refusal, Result};
use crate::values::MemberId;

#[derive(Debug, Clone, PartialEq)]
pub enum Actor {
    Public,
    Member(MemberId),
    Staff(Staff),
}

/// A person, or a program with a token.
#[derive(Debug, Clone, PartialEq)]
pub struct Staff {
    /// Of their sign-in or token. Someone at the command line may have neither.
    pub id: Option<i64>,
    pub name: String,
    pub role: Role,
    pub is_token: bool,
}

impl Actor {
    /// Whoever can open the file can do anything to it.
    pub fn manager(name: impl Into<String>) -> Self {
        Self::Staff(Staff { id: None, name: name.into(), role: Role::Manager, is_token: false })
    }

    pub fn staff(&self) -> Option<&Staff> {
        if let Self::Staff(staff) = self { Some(staff) } else { None }
    }

    pub fn is_staff(&self) -> bool {
        self.staff().is_some()
    }

    /// For a member, the operation also requires access to the record.
    pub fn may(&self, action: Action) -> bool {
        match (action.needs(), self) {
            (Needs::Nothing, _) | (Needs::OwnerOr(_), Self::Member(_)) => true,
            (Needs::OwnerOr(least) | Needs::Staff(least), Self::Staff(staff)) => staff.role >= least,
            _ => false,
        }
    }

    pub fn require(&self, action: Action) -> Result<()> {
        let (code, message) = match (action.needs(), self) {
            _ if self.may(action) => return Ok(()),
            (Needs::OwnerOr(least) | Needs::Staff(least), Self::Staff(Staff { name, role, .. })) => {
                ("wrong_role", format!("That takes a {least}, and {name} is only a {role}."))
            }
            _ => ("staff_only", "Only library staff can do that.".to_owned()),
        };
        Err(Refusal::new(Kind::Forbidden, code, message).into())
    }

    /// Staff act for anyone, and a member for themselves. Nobody else learns whether `member` exists.
    pub fn require_access_to(&self, member: Option<MemberId>) -> Result<()> {
        match self {
            Self::Staff(_) => Ok(()),
            Self::Member(own) if member == Some(*own) => Ok(()),
            _ => {
                let message = "Members can see and change only their own record.";
                Err(Refusal::new(Kind::Forbidden, "not_your_record", message).into())
            }
        }
    }

    /// Whether what is logged under this name and id was done by this actor. With no id, it was a person of that name.
    pub fn is_logged_as(&self, name: Option<&str>, id: Option<i64>) -> bool {
        self.staff().is_some_and(|staff| {
            name == Some(&staff.name) && if id.is_some() { id == staff.id } else { !staff.is_token }
        })
    }
}
