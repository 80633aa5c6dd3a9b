//! The member and the book that a row of loans or holds names.

use super::{cells::Cells, headings::Field, run::Run, tidy_titles};
use crate::catalogue::{Copy, Title, similar};
use crate::db;
use crate::error::{Result, refuse};
use crate::members::Member;
use crate::operations::{numbering, resolve, resolve::Book, resolve::LookupMode};
use crate::values::{Barcode, Isbn};

pub struct Named {
    member: Option<String>,
    pub barcode: Option<Barcode>,
    isbn: Option<Isbn>,
    title: Option<String>,
    author: Option<String>,
}

impl Named {
    pub fn read(cells: &Cells) -> Result<Self, String> {
        let named = Self {
            member: cells
                .barcodes(Field::Card)
                .ok()
                .filter(|cards| cards.len() == 1)
                .map(|cards| cards[0].to_string())
                .or(cells.text(Field::Card)?)
                .or(cells.text(Field::Name)?),
            barcode: cells.barcodes(Field::Barcode)?.into_iter().next(),
            isbn: cells.isbns().isbns.into_iter().next(),
            title: cells.code(Field::Title)?,
            author: cells.text(Field::Author)?.and_then(|names| tidy_titles::authors(&names, false).into_iter().next()),
        };
        match named.barcode.is_some() || named.isbn.is_some() || named.title.is_some() {
            true => Ok(named),
            false => Err("it has no barcode, ISBN or title".to_owned()),
        }
    }

    pub async fn member(&self, run: &mut Run) -> Result<Option<Member>> {
        let Some(typed) = &self.member else { return Ok(None) };
        let conn = &mut *run.tx.conn;
        match resolve::member(conn, &run.actor, typed).await {
            Err(unknown) => match numbering::former(conn, &[Barcode::key_of(typed)])
                .await?
                .pop()
                .and_then(|number| number.member_id)
            {
                Some(id) => db::get(conn, id).await,
                None => Err(unknown),
            },
            found => found.map(Some),
        }
    }

    /// By the barcode; else by the ISBN; else by the title, with the author if that is needed.
    pub async fn book(&self, run: &mut Run) -> Result<Book> {
        let conn = &mut *run.tx.conn;
        let today = run.tx.today;
        if let Some(barcode) = &self.barcode {
            let copy = match crate::catalogue::copies::by_barcode(conn, barcode.as_str()).await? {
                None => {
                    match numbering::former(conn, &[barcode.key()]).await?.pop().and_then(|number| number.copy_id) {
                        Some(id) => db::get::<Copy>(conn, id).await?,
                        None => None,
                    }
                }
                copy => copy,
            };
            let Some(copy) = copy else { refuse!(not_found, "unknown_barcode", "no copy has the barcode {barcode}") };
            let book = resolve::book(conn, today, copy.barcode.as_str(), LookupMode::Desk).await?;
            // A generated number is only good in the library that made it.
            let is_named = |title: &String| {
                similar(&Title::named(title.clone()), &Title::named(book.stock.title_of(&copy).title.clone()))
            };
            if copy.labelled || self.title.as_ref().is_none_or(is_named) {
                return Ok(book);
            }
        }
        let title = self.title.as_ref().map(|title| tidy_titles::title(title).title);
        let with_author =
            title.as_ref().zip(self.author.as_ref()).map(|(title, author)| format!("{title} by {author}"));
        let mut first_refusal = None;
        for typed in [self.isbn.as_ref().map(Isbn::to_string), with_author, title.filter(|_| self.author.is_none())]
            .into_iter()
            .flatten()
        {
            match resolve::book(conn, today, &typed, LookupMode::Desk).await {
                Err(error) if error.refusal().is_some() => first_refusal = first_refusal.or(Some(error)),
                book => return book,
            }
        }
        Err(first_refusal.unwrap_or_else(|| anyhow::anyhow!("a row names no book").into()))
    }
}
