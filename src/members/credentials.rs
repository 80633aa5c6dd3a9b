//! The store of what people and programs sign in with. It holds only hashes.

use crate::access::{Actor, Role, Staff};
use crate::db::{Conn, select, table};
use crate::error::Result;
use crate::values::{Day, MemberId, text, word_enum};

table! {
    /// A staff member's password, or a program's token.
    Credential in "credentials" {
        id: i64,
        kind: Holder,
        name: String,
        name_key: String,
        hash: String,
        made_on: Day,
        role: Role,
    }
}

word_enum! {
    #[derive(Default)]
    Holder {
        #[default]
        Staff = "staff",
        Token = "token",
    }
}

impl Credential {
    pub fn actor(self) -> Actor {
        Actor::Staff(Staff {
            id: Some(self.id),
            name: self.name,
            role: self.role,
            is_token: self.kind == Holder::Token,
        })
    }
}

pub fn name_key(name: &str) -> String {
    text::clean(name).to_lowercase()
}

pub async fn named(conn: &mut Conn, kind: Holder, name: &str) -> Result<Option<Credential>> {
    Ok(select!(conn, "SELECT * FROM credentials WHERE kind = ? AND name_key = ?", kind, name_key(name))?.pop())
}

pub async fn with_hash(conn: &mut Conn, kind: Holder, hash: &str) -> Result<Option<Credential>> {
    Ok(select!(conn, "SELECT * FROM credentials WHERE hash = ? AND kind = ?", hash, kind)?.pop())
}

pub async fn all(conn: &mut Conn, kind: Holder) -> Result<Vec<Credential>> {
    select!(conn, "SELECT * FROM credentials WHERE kind = ? ORDER BY name_key", kind)
}

pub async fn pin_hash(conn: &mut Conn, member: MemberId) -> Result<Option<String>> {
    Ok(sqlx::query_scalar("SELECT hash FROM pins WHERE id = ?").bind(member).fetch_optional(conn).await?)
}

pub async fn set_pin_hash(conn: &mut Conn, member: MemberId, hash: &str) -> Result<()> {
    sqlx::query("INSERT OR REPLACE INTO pins (id, hash) VALUES (?, ?)").bind(member).bind(hash).execute(conn).await?;
    Ok(())
}
