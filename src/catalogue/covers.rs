//! Pictures of covers. Each is stored once, under a number made from its bytes, so that its address never goes stale.

use imagesize::ImageType;
use sha2::{Digest, Sha256};

use crate::db::Conn;
use crate::error::{Kind, Refusal, Result, refuse};
use crate::values::Day;

pub const MAX_COVER_BYTES: usize = 2 << 20;
/// In pixels. A source that has no cover may send a dot, and a huge picture can stall a phone.
const SIDES: std::ops::RangeInclusive<usize> = 16..=6000;

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct Cover {
    pub media_type: String,
    pub image: Vec<u8>,
}

impl Cover {
    /// The type is told by the bytes, never by a name or a header.
    pub fn checked(image: Vec<u8>) -> Result<Self> {
        if image.len() > MAX_COVER_BYTES {
            let message = format!("A cover can have at most {} MB.", MAX_COVER_BYTES >> 20);
            return Err(Refusal::new(Kind::TooLarge, "too_large", message).into());
        }
        let media_type = match imagesize::image_type(&image) {
            Ok(ImageType::Jpeg) => "image/jpeg",
            Ok(ImageType::Png) => "image/png",
            Ok(ImageType::Gif) => "image/gif",
            Ok(ImageType::Webp) => "image/webp",
            _ => refuse!(invalid, "invalid_cover", "A cover must be a JPEG, PNG, GIF or WebP picture."),
        };
        if !imagesize::blob_size(&image).is_ok_and(|size| SIDES.contains(&size.width) && SIDES.contains(&size.height)) {
            let (least, most) = SIDES.into_inner();
            refuse!(invalid, "invalid_cover", "A cover must be whole, and from {least} to {most} pixels on each side.");
        }
        Ok(Self { media_type: media_type.to_owned(), image })
    }

    /// Gives its number. It is dropped in a day or two unless a title claims it.
    pub async fn store(&self, conn: &mut Conn, today: Day) -> Result<i64> {
        // Six bytes, since JavaScript rounds longer numbers.
        let id = Sha256::digest(&self.image).iter().take(6).fold(0, |id, &byte| id << 8 | i64::from(byte));
        let forget = sqlx::query("DELETE FROM covers WHERE looked_up_on < date(?, '-1 day')");
        forget.bind(today).execute(&mut *conn).await?;
        let insert =
            sqlx::query("INSERT OR IGNORE INTO covers (id, looked_up_on, media_type, image) VALUES (?, ?, ?, ?)");
        insert.bind(id).bind(today).bind(&self.media_type).bind(&self.image).execute(conn).await?;
        Ok(id)
    }
}

pub async fn get(conn: &mut Conn, id: i64) -> Result<Cover> {
    let query = sqlx::query_as("SELECT media_type, image FROM covers WHERE id = ?").bind(id);
    Ok(query.fetch_optional(conn).await?.ok_or_else(unknown)?)
}

/// From then on it is kept, so that undo can bring it back.
pub async fn claim(conn: &mut Conn, id: i64) -> Result<()> {
    let claimed = sqlx::query("UPDATE covers SET looked_up_on = NULL WHERE id = ?").bind(id).execute(conn).await?;
    if claimed.rows_affected() == 0 { Err(unknown().into()) } else { Ok(()) }
}

fn unknown() -> Refusal {
    Refusal::not_found("unknown_cover", "The library has no cover of that number.")
}
