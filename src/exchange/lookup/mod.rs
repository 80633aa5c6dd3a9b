//! Looking an ISBN up in other catalogues. Only the ISBN leaves the machine, and only when staff ask.

pub mod isbn_list;
mod open_library;
mod pacing;
mod sru;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::access::{Action, Actor};
use crate::error::{Kind, Refusal, Remedy, Result, refuse};
use crate::library::Library;
use crate::operations::cataloguing::{covers, titles::TitleFields};
use crate::values::{Isbn, text};

#[derive(Clone, clap::Args)]
pub struct Sources {
    /// Where Open Library is
    #[arg(long, env = "BOOKDESK_OPENLIBRARY_URL", default_value = open_library::ADDRESS, value_name = "URL")]
    pub open_library_url: String,
    /// An SRU catalogue to ask too, such as https://lx2.loc.gov/sru/lcdb
    #[arg(long, env = "BOOKDESK_SRU_URL", value_name = "URL")]
    pub sru_url: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LookedUp {
    /// Ready to be saved as a title.
    pub record: TitleFields,
    /// Those that have the book.
    pub sources: Vec<String>,
    /// What could not be asked or fetched.
    pub warnings: Vec<String>,
}

/// `given`, with what it leaves out filled in from the records of its first ISBN. No title is saved.
pub async fn complete(library: &Library, actor: &Actor, sources: &Sources, given: TitleFields) -> Result<LookedUp> {
    actor.require(Action::LookUpIsbn)?;
    let typed = given.isbns.first().map_or("", String::as_str);
    let Some(isbn) = Isbn::typed(typed).filter(Isbn::is_valid) else {
        refuse!(
            invalid,
            "invalid_isbn" => Remedy::GiveTitle, "\"{}\" is not a valid ISBN, so it can't be looked up.",
            text::excerpt(typed, 40)
        );
    };
    let (catalogued, listed) = tokio::join!(
        sru::look_up(sources.sru_url.as_deref(), &isbn),
        open_library::look_up(&sources.open_library_url, &isbn)
    );
    let mut found = LookedUp { record: given, sources: Vec::new(), warnings: Vec::new() };
    // A librarian made the SRU record, so it comes first.
    found.take("The SRU catalogue", catalogued)?;
    let book = listed.as_ref().ok().and_then(Option::clone);
    found.take("Open Library", listed.map(|book| book.map(|book| book.fields)))?;
    if let Some(book) = book {
        found.add_summary_and_cover(library, actor, &book).await?;
    }
    match (found.sources.is_empty(), found.warnings.is_empty()) {
        (false, _) => Ok(found),
        (true, true) => {
            let asked =
                if sources.sru_url.is_some() { "Open Library and the SRU catalogue have" } else { "Open Library has" };
            refuse!(not_found, "unknown_isbn" => Remedy::GiveTitle, "{asked} no book with the ISBN {isbn}.")
        }
        (true, false) => {
            let unreachable = Refusal::new(Kind::Failed, "sources_failed", found.warnings.join(" "));
            Err(unreachable.with_remedy(Remedy::GiveTitle).into())
        }
    }
}

impl LookedUp {
    fn take(&mut self, source: &str, reply: anyhow::Result<Option<TitleFields>>) -> Result<()> {
        match reply {
            Ok(Some(record)) => {
                self.record = with_gaps_filled(&self.record, &record)?;
                self.sources.push(source.to_owned());
            }
            Ok(None) => {}
            Err(why) => self.warnings.push(format!("{source} could not be asked ({}).", why.root_cause())),
        }
        Ok(())
    }

    async fn add_summary_and_cover(
        &mut self,
        library: &Library,
        actor: &Actor,
        book: &open_library::Book,
    ) -> Result<()> {
        let summary = async {
            match &self.record.summary {
                None => book.summary().await,
                given => Ok(given.clone()),
            }
        };
        let (summary, cover) = tokio::join!(summary, book.cover());
        match summary {
            Ok(summary) => self.record.summary = summary,
            Err(why) => self.warnings.push(format!("Its summary could not be fetched ({}).", why.root_cause())),
        }
        match cover {
            Ok(Some(cover)) => {
                self.record.cover = Some(covers::keep_for_now(library, actor, &cover).await?.to_string())
            }
            Ok(None) => {}
            Err(why) => self.warnings.push(format!("Its cover could not be fetched ({}).", why.root_cause())),
        }
        Ok(())
    }
}

fn with_gaps_filled(first: &TitleFields, second: &TitleFields) -> Result<TitleFields> {
    let (mut filled, second) = (serde_json::to_value(first)?, serde_json::to_value(second)?);
    let is_gap = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    for (name, value) in filled.as_object_mut().into_iter().flatten().filter(|(_, value)| is_gap(value)) {
        *value = second[name].clone();
    }
    Ok(serde_json::from_value(filled)?)
}
