//! What a typed BOOK, COPY or CARD means. Where it could mean several, the refusal lists them.

use crate::actor::Actor;
use crate::catalogue::search::{Matched, Search, Verdict};
use crate::catalogue::{Copy, Medium, Title, copies, titles};
use crate::db::{self, Conn};
use crate::error::{Refusal, Result, refuse};
use crate::lending::{Stock, Whereabouts};
use crate::members::{self, Member};
use crate::values::{Day, Isbn, TitleId, WorkId, text};

pub const MAX_QUERY_CHARS: usize = 2000;
const MAX_CHOICES: usize = 10;

/// A barcode wins at the desk, and a title in a question. Only a question may rest on a corrected spelling.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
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

/// One work, and how narrowly it was named.
pub struct Book {
    pub stock: Stock,
    pub editions: Vec<TitleId>,
    pub copy: Option<Copy>,
}

pub async fn identify(conn: &mut Conn, typed: &str, setting: Setting, medium: Option<Medium>) -> Result<Identified> {
    if typed.chars().count() > MAX_QUERY_CHARS {
        refuse!(invalid, "too_long", "A search can have at most {MAX_QUERY_CHARS} characters.");
    }
    if setting == Setting::Desk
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
    let could_be_barcode = setting == Setting::Question && !named && !typed.trim().contains(' ');
    if could_be_barcode && let Some(by_barcode) = by_barcode(conn, typed).await? {
        return Ok(by_barcode);
    }
    let Verdict { matched, titles, is_unsure } = verdict;
    Ok(Identified { matched, titles, is_unsure, editions: Vec::new(), copy: None, search: Some(search) })
}

pub async fn book(conn: &mut Conn, today: Day, typed: &str, setting: Setting) -> Result<Book> {
    let found = identify(conn, typed, setting, None).await?;
    let quoted = text::excerpt(typed, 80);
    let offer = |titles: &[Title]| -> Vec<String> {
        let mut choices: Vec<String> =
            titles.iter().map(|title| format!("{}  {}", title.work_id, title.label())).collect();
        text::dedup(&mut choices);
        choices.into_iter().take(MAX_CHOICES).collect()
    };
    let refusal = match (found.matched, setting) {
        (Matched::Exact, _) | (Matched::Corrected, Setting::Question) => {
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

impl Book {
    /// The copies that the typed text could mean.
    pub fn copies(&self) -> Vec<&Copy> {
        let in_edition = |copy: &&Copy| self.editions.is_empty() || self.editions.contains(&copy.title_id);
        let is_named = |copy: &&Copy| self.copy.as_ref().is_none_or(|named| named.id == copy.id);
        self.stock.copies.iter().filter(in_edition).filter(is_named).collect()
    }

    /// The one edition that is meant.
    pub fn edition(&self) -> Result<&Title> {
        let is_meant = |title: &&Title| self.editions.is_empty() || self.editions.contains(&title.id);
        let editions: Vec<&Title> = self.stock.titles.iter().filter(is_meant).collect();
        if let [only] = editions[..] {
            return Ok(only);
        }
        let describe = |title: &&Title| {
            let facts = [title.year.map(|year| year.to_string()), title.details.publisher.clone()];
            let facts = facts.into_iter().flatten().chain(title.isbns.first().map(Isbn::to_string));
            format!("{}  {}", title.id, [title.label()].into_iter().chain(facts).collect::<Vec<_>>().join(", "))
        };
        let message = format!("{} has several editions; name one by its id.", self.stock.title().label());
        Err(Refusal::ambiguous("ambiguous_edition", message, editions.iter().map(describe).collect()).into())
    }

    /// The first of `candidates`, if it doesn't matter which is meant: nothing tells unlabelled copies apart,
    /// unless they are out to different people.
    pub fn any_of(&self, candidates: &[&Copy]) -> Result<Copy> {
        let borrower = |copy: &Copy| self.stock.loan_on(copy).map(|loan| loan.member_id);
        let label = self.stock.title().label();
        let Some(&first) = candidates.first() else {
            refuse!(not_found, "no_copies", "The library has no copy of {label}.")
        };
        let one_borrower = candidates.iter().all(|copy| borrower(copy) == borrower(first));
        if candidates.len() == 1 || (one_borrower && candidates.iter().all(|copy| !copy.labelled)) {
            return Ok(first.clone());
        }
        let describe = |copy: &&Copy| format!("{}  {}", copy.barcode, describe_whereabouts(&self.stock, copy));
        let or_member = if candidates.iter().all(|copy| borrower(copy).is_some()) { ", or the member" } else { "" };
        let message = format!("{label} could be {} copies; give the barcode{or_member}.", candidates.len());
        Err(Refusal::ambiguous("ambiguous_copy", message, candidates.iter().map(describe).collect()).into())
    }

    /// The copy on loan that is meant, and soonest due among equals.
    pub fn copy_on_loan(&self, borrower: Option<&Member>) -> Result<Copy> {
        let mut out = self.copies();
        out.retain(|copy| {
            self.stock.loan_on(copy).is_some_and(|loan| borrower.is_none_or(|m| loan.member_id == Some(m.id)))
        });
        out.sort_by_key(|copy| self.stock.loan_on(copy).map(|loan| loan.due_on.unwrap_or(Day::LAST)));
        if out.is_empty() {
            let to = borrower.map(|member| format!(" to card {}", member.card)).unwrap_or_default();
            refuse!(conflict, "not_on_loan", "{} is not on loan{to}.", self.name());
        }
        self.any_of(&out)
    }

    /// The one copy that is meant, for changing it. Of unlabelled ones, that is one on the shelf.
    pub fn one_copy(&self, suits: impl Fn(&Copy) -> bool) -> Result<Copy> {
        let all = self.copies();
        let suitable: Vec<&Copy> = all.iter().copied().filter(|copy| suits(copy)).collect();
        let at_hand = |copy: &&Copy| !copy.labelled && self.stock.whereabouts(copy) == Whereabouts::Shelf;
        let unlabelled: Vec<&Copy> = suitable.iter().copied().filter(at_hand).collect();
        self.any_of([&unlabelled, &suitable].into_iter().find(|copies| !copies.is_empty()).unwrap_or(&all))
    }

    fn name(&self) -> String {
        match &self.copy {
            Some(copy) => crate::lending::rules::copy_name(&self.stock, copy),
            None => self.stock.title().label(),
        }
    }
}

/// Where a copy is, without saying who has it.
pub fn describe_whereabouts(stock: &Stock, copy: &Copy) -> String {
    match stock.whereabouts(copy) {
        Whereabouts::Shelf if copy.reference => "on the shelf, for reference only".to_owned(),
        Whereabouts::Shelf => "on the shelf".to_owned(),
        Whereabouts::OnLoan(loan) => match loan.due_on {
            Some(due) => format!("on loan, due {}", due.without_weekday()),
            None => "out, no date recorded".to_owned(),
        },
        Whereabouts::Kept(_) => "on the hold shelf".to_owned(),
        Whereabouts::ToClear(_) => "on the hold shelf, to be cleared".to_owned(),
        Whereabouts::OutOfStock => copy.status.in_words(),
    }
}

/// The member with this card or name, if the actor may act for them.
pub async fn member(conn: &mut Conn, actor: &Actor, typed: &str) -> Result<Member> {
    let by_card = members::by_card(conn, typed).await?;
    actor.require_access_to(by_card.as_ref().map(|member| member.id))?;
    if let Some(member) = by_card {
        return Ok(member);
    }
    let mut named = members::by_whole_name(conn, typed).await?;
    if named.is_empty() {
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
