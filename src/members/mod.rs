//! Members and their cards. Knows nothing of what they borrow.

pub mod credentials;
pub mod secrets;

use crate::db::{self, Conn, select, table};
use crate::error::{Reason, Result};
use crate::values::{Barcode, Day, MemberId, text};

/// Begins the number of a member who has no card.
pub const GENERATED_PREFIX: &str = "BDM";

table! {
    Member in "members" {
        id: MemberId,
        card: Barcode,
        card_key: String,
        name: String,
        name_key: String,
        category: Option<String>,
        email: Option<String>,
        phone: Option<String>,
        address: Option<String>,
        /// The last day on which the card is good.
        expires_on: Option<Day>,
        /// Why the card is blocked.
        blocked: Option<String>,
        guardian_id: Option<MemberId>,
        notes: Option<String>,
        /// The member asked that returned loans stay on their record.
        keeps_history: bool,
        /// An import leaves it alone.
        edited_at_desk: bool,
    }
}

impl Member {
    pub fn set_card(&mut self, card: Barcode) {
        self.card_key = card.key();
        self.card = card;
    }

    pub fn set_name(&mut self, name: String) {
        self.name_key = name_key(&name);
        self.name = name;
    }

    /// "Ada Brook (M001)".
    pub fn label(&self) -> String {
        format!("{} ({})", self.name, self.card)
    }

    /// What is wrong with the card today.
    pub fn card_problems(&self, today: Day) -> Vec<Reason> {
        let expired = self.expires_on.filter(|&last| last < today).map(|last| {
            Reason::overridable("card_expired", format!("Card {} expired on {}.", self.card, last.without_weekday()))
        });
        let blocked = self.blocked.as_ref().map(|why| {
            Reason::overridable(
                "card_blocked",
                format!("Card {} is blocked: {}.", self.card, why.trim_end_matches('.')),
            )
        });
        expired.into_iter().chain(blocked).collect()
    }
}

/// The words of a name in sorted order, so that "Brook, Ada" is "Ada Brook".
pub fn name_key(name: &str) -> String {
    let folded = text::fold(name);
    let mut words: Vec<&str> = text::words(&folded).collect();
    words.sort_unstable();
    words.join(" ")
}

pub fn is_plausible_email(email: &str) -> bool {
    email.parse::<lettre::Address>().is_ok()
}

pub async fn by_card(conn: &mut Conn, typed: &str) -> Result<Option<Member>> {
    Ok(select!(conn, "SELECT * FROM members WHERE card_key = ?", Barcode::key_of(typed))?.pop())
}

/// Those of `keys` that are numbers of cards.
pub async fn cards_among(conn: &mut Conn, keys: &[String]) -> Result<Vec<String>> {
    let sql = "SELECT card_key FROM json_each(?) CROSS JOIN members ON card_key = value";
    Ok(sqlx::query_scalar(sql).bind(db::json(keys.iter().map(String::as_str))).fetch_all(conn).await?)
}

pub async fn all(conn: &mut Conn) -> Result<Vec<Member>> {
    select!(conn, "SELECT * FROM members ORDER BY id")
}

pub async fn by_whole_name(conn: &mut Conn, name: &str) -> Result<Vec<Member>> {
    select!(conn, "SELECT * FROM members WHERE name_key = ? AND name_key != '' ORDER BY id", name_key(name))
}

/// Members whose names have every typed word, whole.
pub async fn by_words_of_name(conn: &mut Conn, typed: &str, limit: i64) -> Result<Vec<Member>> {
    let sql = "SELECT * FROM members WHERE ?1 != '[]' AND NOT EXISTS \
               (SELECT 1 FROM json_each(?1) WHERE NOT instr(' ' || name_key || ' ', value)) ORDER BY name LIMIT ?2";
    select!(conn, sql, db::json(text::words(&name_key(typed)).map(|word| format!(" {word} "))), limit)
}

/// Members with a name whose words begin as typed; and, `with_details`, those with that text in a card, address or number.
pub async fn matching(conn: &mut Conn, typed: &str, with_details: bool, limit: i64) -> Result<Vec<Member>> {
    // The plain test of one word spares most rows the slow test of them all.
    let sql = "SELECT * FROM members WHERE instr(card_key, ?2) OR instr(upper(email), ?2) OR instr(phone, ?2) \
               OR (?1 != '[]' AND instr(name_key, ?3) \
                   AND NOT EXISTS (SELECT 1 FROM json_each(?1) WHERE NOT instr(' ' || name_key, value))) \
               ORDER BY name LIMIT ?4";
    let key = name_key(typed);
    let starts = db::json(text::words(&key).map(|word| format!(" {word}")));
    let first = text::words(&key).next();
    select!(conn, sql, starts, with_details.then(|| Barcode::key_of(typed)), first, limit)
}

pub async fn keeping_history(conn: &mut Conn) -> Result<Vec<MemberId>> {
    Ok(sqlx::query_scalar("SELECT id FROM members WHERE keeps_history").fetch_all(conn).await?)
}

pub async fn wards_of(conn: &mut Conn, guardian: MemberId) -> Result<Vec<Member>> {
    select!(conn, "SELECT * FROM members WHERE guardian_id = ?", guardian)
}

/// SQLite leaves copies of moved entries in the slack of index pages.
pub async fn scrub_indexes(conn: &mut Conn) -> Result<()> {
    sqlx::query("REINDEX members").execute(conn).await?;
    Ok(())
}
