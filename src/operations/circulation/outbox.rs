//! Wording the queued notices, one letter for each member, and getting them out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{loans::views, mail::Mailer, mail::Unsent, steps};
use crate::access::{Action, Actor};
use crate::catalogue::Title;
use crate::db::{self, Conn};
use crate::error::Result;
use crate::lending::{Hold, HoldState, Loan, notices, notices::Delivery, notices::Notice, notices::NoticeKind};
use crate::library::{Library, Settings};
use crate::members::Member;
use crate::operations::transaction::Tx;
use crate::values::{Barcode, Day};

/// A run that took a letter to send and has not finished with it after this many seconds is taken to have died.
const CLAIM_SECONDS: i64 = 3600;

#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct AskLetters {
    /// Those left for printing on this day, and not those that are waiting
    #[arg(long, value_name = "DATE")]
    pub printed_on: Option<Day>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Letter {
    pub card: Barcode,
    pub name: String,
    pub email: Option<String>,
    pub phone: Option<String>,
    pub address: Option<String>,
    pub subject: String,
    pub text: String,
    #[serde(skip)]
    notices: Vec<i64>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Delivered {
    pub mailed: usize,
    /// For members who can't be mailed.
    pub printed: Vec<Letter>,
    /// Letters that stay in the outbox, since the mail failed.
    pub unsent: usize,
    pub mail_errors: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Letters {
    pub letters: Vec<Letter>,
}

/// The letters waiting in the outbox, or those printed on a day, as they would read now.
pub async fn letters(library: &Library, actor: &Actor, request: AskLetters) -> Result<Letters> {
    actor.require(Action::ReadNotices)?;
    let mut conn = library.read().await?;
    let notices = match request.printed_on {
        Some(day) => notices::printed_on(&mut conn, day).await?,
        None => notices::undelivered(&mut conn).await?,
    };
    Ok(Letters { letters: compose(&mut conn, &notices, library.now().today).await?.0 })
}

/// A notice leaves the outbox only once the mail server has taken it, so a failure loses none.
pub(crate) async fn deliver(library: &Library, actor: &Actor, password: Option<&str>) -> Result<Delivered> {
    let mut tx = Tx::begin(library, actor, Action::Daily).await?;
    let today = tx.today;
    let mailer = Mailer::of(&Settings::load(&mut tx.conn).await?)?;
    let mut waiting = notices::undelivered(&mut tx.conn).await?;
    waiting.retain(|notice| is_free(notice, &tx));
    let (letters, stale) = compose(&mut tx.conn, &waiting, today).await?;
    let (to_mail, printed): (Vec<_>, Vec<_>) =
        letters.into_iter().partition(|letter| mailer.is_some() && letter.email.is_some());
    notices::mark(&mut tx.conn, &stale, None, Some((Delivery::Dropped, today))).await?;
    notices::mark(&mut tx.conn, &ids(&printed), None, Some((Delivery::Printed, today))).await?;
    tx.commit().await?;

    let mut delivered = Delivered { printed, ..Delivered::default() };
    let Some(mut mailer) = mailer else { return Ok(delivered) };
    let mut to_mail = to_mail.into_iter();
    while let Some(letter) = to_mail.next() {
        if !claim(library, actor, &letter).await? {
            continue;
        }
        let sent =
            mailer.send(password, letter.email.as_deref().unwrap_or_default(), &letter.subject, &letter.text).await;
        let delivery = match sent {
            Ok(()) => Some(Delivery::Mailed),
            Err(Unsent::BadAddress(_) | Unsent::Unconfirmed) => Some(Delivery::Printed),
            Err(Unsent::Deferred(_) | Unsent::ServerDown(_)) => None,
        };
        let mut tx = Tx::begin(library, actor, Action::Daily).await?;
        notices::mark(&mut tx.conn, &letter.notices, None, delivery.map(|delivery| (delivery, today))).await?;
        tx.commit().await?;
        if matches!(sent, Err(Unsent::ServerDown(_) | Unsent::Unconfirmed)) {
            delivered.unsent += to_mail.by_ref().count();
        }
        delivered.count(letter, sent);
    }
    mailer.close().await;
    crate::values::text::dedup(&mut delivered.mail_errors);
    Ok(delivered)
}

impl Delivered {
    fn count(&mut self, letter: Letter, sent: Result<(), Unsent>) {
        let card = &letter.card;
        match sent {
            Ok(()) => self.mailed += 1,
            Err(Unsent::BadAddress(why)) => {
                self.mail_errors.push(format!("mail for card {card} was rejected, so it is printed: {why}"));
                self.printed.push(letter);
            }
            Err(Unsent::Unconfirmed) => {
                self.mail_errors
                    .push(format!("the server never said whether it took the mail for card {card}, so it is printed"));
                self.printed.push(letter);
            }
            Err(Unsent::Deferred(why) | Unsent::ServerDown(why)) => {
                self.mail_errors.push(why);
                self.unsent += 1;
            }
        }
    }
}

/// Takes a letter to send, unless another run has dealt with any of it meanwhile.
async fn claim(library: &Library, actor: &Actor, letter: &Letter) -> Result<bool> {
    let mut tx = Tx::begin(library, actor, Action::Daily).await?;
    for &id in &letter.notices {
        if !db::get::<Notice>(&mut tx.conn, id).await?.is_some_and(|notice| is_free(&notice, &tx)) {
            return Ok(false);
        }
    }
    notices::mark(&mut tx.conn, &letter.notices, Some(tx.now.instant.as_second()), None).await?;
    tx.commit().await.map(|()| true)
}

fn is_free(notice: &Notice, tx: &Tx) -> bool {
    notice.delivery.is_none()
        && notice.claimed_at.is_none_or(|at| (tx.now.instant.as_second() - at).abs() > CLAIM_SECONDS)
}

fn ids(letters: &[Letter]) -> Vec<i64> {
    letters.iter().flat_map(|letter| letter.notices.clone()).collect()
}

/// The letters for notices that are sorted by member, and the ids of the notices that no longer hold true.
async fn compose(conn: &mut Conn, notices: &[Notice], today: Day) -> Result<(Vec<Letter>, Vec<i64>)> {
    let library = Settings::load(conn).await?.name;
    let (mut letters, mut stale) = (Vec::new(), Vec::new());
    for notices in notices.chunk_by(|a, b| a.member_id == b.member_id) {
        let (mut lines, mut ids) = (Vec::new(), Vec::new());
        for notice in notices {
            match line(conn, notice, today).await? {
                Some(line) => (lines.push((notice.kind, line)), ids.push(notice.id)).1,
                None => stale.push(notice.id),
            }
        }
        lines.sort();
        lines.dedup();
        let Some(&(first_kind, _)) = lines.first() else { continue };
        let member: Member = db::require(conn, notices[0].member_id).await?;
        let mut text = format!("Dear {},\n", member.name);
        for section in lines.chunk_by(|a, b| a.0 == b.0) {
            text += &format!("\n{}:\n", heading(section[0].0));
            text.extend(section.iter().map(|(_, line)| format!("  {line}\n")));
        }
        text += &format!("\n{library}\n");
        let (email, phone) = steps::contact_of(conn, &member).await?;
        let subject = format!("{library}: {}", heading(first_kind).to_lowercase());
        letters.push(Letter {
            card: member.card,
            name: member.name,
            email,
            phone,
            address: member.address,
            subject,
            text,
            notices: ids,
        });
    }
    Ok((letters, stale))
}

fn heading(kind: NoticeKind) -> &'static str {
    match kind {
        NoticeKind::HoldReady => "Ready for you to collect",
        NoticeKind::Overdue => "Overdue",
        NoticeKind::DueSoon => "Due back soon",
    }
}

/// What the notice has to say, if that is still so.
async fn line(conn: &mut Conn, notice: &Notice, today: Day) -> Result<Option<String>> {
    if let Some(id) = notice.hold_id {
        let hold = db::require::<Hold>(conn, id).await?.as_of(today);
        let (HoldState::Ready, Some(copy), Some(last)) = (hold.state, hold.copy_id, hold.pickup_by) else {
            return Ok(None);
        };
        let copy: crate::catalogue::Copy = db::require(conn, copy).await?;
        let title: Title = db::require(conn, copy.title_id).await?;
        return Ok(Some(format!("{}, kept until {}", title.label(), last.in_words())));
    }
    let loan: Loan = db::require(conn, notice.loan_id.unwrap_or_default()).await?;
    let unchanged =
        loan.ended_on.is_none() && loan.due_on == Some(notice.deadline) && loan.member_id == Some(notice.member_id);
    if !unchanged || loan.is_overdue(today) != (notice.kind == NoticeKind::Overdue) {
        return Ok(None);
    }
    let view = views(conn, &[loan], today).await?.pop();
    Ok(view.map(|view| format!("\"{}\" ({}), due {}", view.title, view.barcode, notice.deadline.in_words())))
}
