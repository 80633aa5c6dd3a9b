//! What a typed BOOK, COPY or CARD means. Where it could mean several, the refusal lists them.

pub use super::named_book::Book;
use crate::access::{Action, Actor};
use crate::catalogue::{Copy, Medium, Title, copies, search::Matched, search::Search, search::Verdict, titles};
use crate::db::{self, Conn};
use crate::error::{Refusal, Result, refuse};
use crate::lending::Stock;
use crate::members::{self, Member};
use crate::values::{Day, Isbn, TitleId, WorkId, text};

pub const MAX_QUERY_CHARS: usize = 2000;
const MAX_CHOICES: usize = 10;

/// A barcode wins at the desk, and a title in a question. Only a question may rest on a corrected spelling.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LookupMode {
    Desk,
    Question,
}

/// Everything that some typed text could be.
pub struct Identified {
    pub matched: Matched,
    /// An edition of the work that is named, or of each one to choose from.
    pub titles: Vec<Title>,
    /// The text is only near their names.
    pub is_unsure: bool,
    /// The editions meant, if the text was narrower than a work.
    pub editions: Vec<TitleId>,
    pub copy: Option<Copy>,
    /// The search that the text led to, if it was taken as words.
    pub search: Option<Search>,
}

pub async fn identify(conn: &mut Conn, typed: &str, mode: LookupMode, medium: Option<Medium>) -> Result<Identified> {
    if typed.chars().count() > MAX_QUERY_CHARS {
        refuse!(invalid, "too_long", "A search can have at most {MAX_QUERY_CHARS} characters.");
    }
    if mode == LookupMode::Desk
        && let Some(by_barcode) = by_barcode(conn, typed).await?
    {
        return Ok(by_barcode);
    }
    if let Ok(work) = typed.parse::<WorkId>() {
        return Ok(Identified { editions: Vec::new(), ..of_editions(titles::of_work(conn, work).await?) });
    }
    if let Ok(title) = typed.parse::<TitleId>() {
        return Ok(of_editions(titles::with_ids(conn, &[title]).await?));
    }
    if let Some(isbn) = Isbn::typed(typed) {
        let editions = titles::with_isbns(conn, &[&isbn]).await?;
        if !editions.is_empty() {
            return Ok(of_editions(editions));
        }
    }
    let search = Search::start(conn, typed).await?;
    let verdict = search.verdict(medium);
    let named = verdict.matched == Matched::Exact || search.best().first().is_some_and(|hit| hit.naming.is_exact());
    let could_be_barcode = mode == LookupMode::Question && !named && !typed.trim().contains(' ');
    if could_be_barcode && let Some(by_barcode) = by_barcode(conn, typed).await? {
        return Ok(by_barcode);
    }
    let Verdict { matched, titles, is_unsure } = verdict;
    Ok(Identified { matched, titles, is_unsure, editions: Vec::new(), copy: None, search: Some(search) })
}

pub async fn book(conn: &mut Conn, today: Day, typed: &str, mode: LookupMode) -> Result<Book> {
    let found = identify(conn, typed, mode, None).await?;
    let quoted = text::excerpt(typed, 80);
    let offer = |titles: &[Title]| -> Vec<String> {
        let mut choices: Vec<String> =
            titles.iter().map(|title| format!("{}  {}", title.work_id, title.label())).collect();
        text::dedup(&mut choices);
        choices.into_iter().take(MAX_CHOICES).collect()
    };
    let refusal = match (found.matched, mode) {
        (Matched::Exact, _) | (Matched::Corrected, LookupMode::Question) => {
            let stock = Stock::load(conn, found.titles[0].work_id, today).await?;
            return Ok(Book { stock, editions: found.editions, copy: found.copy });
        }
        (Matched::Several, _) if !found.is_unsure => {
            Refusal::ambiguous("ambiguous_book", format!("\"{quoted}\" could be several books."), offer(&found.titles))
        }
        (Matched::Several | Matched::Corrected, _) => {
            let message = format!("No book is called exactly \"{quoted}\"; is one of these meant?");
            Refusal::ambiguous("inexact_book", message, offer(&found.titles))
        }
        _ if Isbn::typed(typed).is_some() => {
            Refusal::not_found("unknown_isbn", format!("No book has the ISBN or barcode {quoted}."))
        }
        _ if quoted.contains(|c: char| c.is_ascii_digit()) && !quoted.contains([' ', ':']) => {
            Refusal::not_found("unknown_barcode", format!("No copy has the barcode {quoted}."))
        }
        _ => {
            let hits = found.search.iter().flat_map(Search::best).take(5);
            let close: Vec<Title> = hits.map(|hit| hit.title.clone()).collect();
            Refusal::not_found("unknown_book", format!("No book in the catalogue is called \"{quoted}\"."))
                .with_choices(offer(&close))
        }
    };
    Err(refusal.into())
}

/// The member with this card or name, if the actor may act for them.
pub async fn member(conn: &mut Conn, actor: &Actor, typed: &str) -> Result<Member> {
    let by_card = members::by_card(conn, typed).await?;
    actor.require_access_to(by_card.as_ref().map(|member| member.id))?;
    if let Some(member) = by_card {
        return Ok(member);
    }
    let mut named = members::by_whole_name(conn, typed).await?;
    if named.is_empty() && (actor.may(Action::ListMembers) || is_narrow(typed)) {
        named = members::by_words_of_name(conn, typed, MAX_CHOICES as i64).await?;
    }
    let quoted = text::excerpt(typed, 80);
    match named.len() {
        0 => refuse!(not_found, "unknown_card", "No member has the card or name \"{quoted}\"."),
        1 => Ok(named.remove(0)),
        _ => {
            let message = format!("\"{quoted}\" could be several members; give the card number.");
            Err(Refusal::ambiguous("ambiguous_member", message, named.iter().map(Member::label).collect()).into())
        }
    }
}

/// Whether it is enough of a name for someone who may not list the members.
pub fn is_narrow(typed: &str) -> bool {
    text::fold(typed).chars().filter(|c| c.is_alphabetic()).count() >= 3
}

pub async fn member_if_any(conn: &mut Conn, actor: &Actor, typed: Option<&str>) -> Result<Option<Member>> {
    match (typed, actor) {
        (Some(typed), _) => Ok(Some(member(conn, actor, typed).await?)),
        (None, Actor::Member(own)) => db::get(conn, *own).await,
        (None, _) => Ok(None),
    }
}

async fn by_barcode(conn: &mut Conn, typed: &str) -> Result<Option<Identified>> {
    let Some(copy) = copies::by_barcode(conn, typed).await? else { return Ok(None) };
    let title = db::require(conn, copy.title_id).await?;
    Ok(Some(Identified { copy: Some(copy), ..of_editions(vec![title]) }))
}

fn of_editions(mut titles: Vec<Title>) -> Identified {
    let editions = titles.iter().map(|title| title.id).collect();
    titles.sort_by_key(|title| title.work_id);
    titles.dedup_by_key(|title| title.work_id);
    let matched = [Matched::None, Matched::Exact].get(titles.len()).copied().unwrap_or(Matched::Several);
    Identified { matched, titles, is_unsure: false, editions, copy: None, search: None }
}
