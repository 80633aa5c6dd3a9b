//! Adds the members of a file that the library lacks, and brings the others up to date.

use foldhash::{HashMap, HashSet};

use super::{batches::Raw, cells, cells::Cells, headings::Field, merging::update, run::Loader, run::Run};
use crate::catalogue::copies;
use crate::db::{self, Row};
use crate::error::{Error, Result, refuse};
use crate::lending::ledger::{Entry, EntryKind};
use crate::members::{self, GENERATED_PREFIX, Member};
use crate::operations::{numbering, resolve};
use crate::values::{Barcode, MemberId, Money, text};

pub struct Listed {
    /// Its card is empty if the file gives none.
    member: Member,
    guardian: Option<String>,
    balance: Option<Money>,
}

pub struct Members {
    first_id: i64,
    next_id: i64,
    next_serial: i64,
    by_card: HashMap<String, Member>,
    /// The cards of those who were members before this import, by name.
    by_name: HashMap<String, Vec<String>>,
    /// The members that rows of this file have been matched to.
    taken: HashSet<MemberId>,
    /// For this batch: numbers that are barcodes of copies, and replaced cards with whose they were.
    barcodes: HashSet<String>,
    former: HashMap<String, MemberId>,
    new: Vec<Member>,
    debts: Vec<Entry>,
    guardians: Vec<(usize, MemberId, String)>,
}

pub fn read(cells: &mut Cells) -> Result<Listed, String> {
    let whole = cells.text(Field::Name)?;
    let first = cells.text(Field::FirstName)?;
    let last = cells.text(Field::LastName)?;
    // "Nombre" beside "Apellidos" is a first name, and "Nom" beside "Prénom" a last one.
    let parts = match (whole, first, last) {
        (Some(whole), None, Some(last)) if !whole.contains(&last) => [Some(whole), Some(last)],
        (Some(whole), Some(first), None) if !whole.contains(&first) => [Some(first), Some(whole)],
        (Some(whole), ..) => [Some(whole), None],
        (None, first, last) => [first, last],
    };
    let mut member = Member {
        category: cells.text(Field::Category)?,
        email: cells.text(Field::Email)?,
        phone: cells.code(Field::Phone)?,
        address: text::cleaned(&cells.raw(Field::Address).collect::<Vec<_>>().join(", ")),
        expires_on: match cells.raw(Field::Expires).next() {
            Some(cell) if text::listed("never life lifetime permanent", &text::fold(cell)) => None,
            _ => cells.day(Field::Expires)?,
        },
        blocked: cells.text(Field::Blocked)?.and_then(|why| match cells::flag(&why) {
            Some(blocked) => blocked.then(|| "no reason recorded".to_owned()),
            None => Some(why),
        }),
        notes: cells.text(Field::Note)?,
        keeps_history: cells.flag(Field::KeepsHistory)?.unwrap_or_default(),
        ..Member::default()
    };
    member.set_name(text::cleaned(&parts.into_iter().flatten().collect::<Vec<_>>().join(" ")).ok_or("it has no name")?);
    match &cells.barcodes(Field::Card)?[..] {
        [] => {}
        [card] => member.set_card(card.clone()),
        _ => return Err("it has several card numbers".to_owned()),
    }
    if let Some(email) = member.email.as_ref().filter(|email| !members::is_plausible_email(email)) {
        cells.warnings.push(format!("\"{email}\" is not an email address, so its notices will be printed"));
    }
    Ok(Listed { member, guardian: cells.code(Field::Guardian)?, balance: cells.money(Field::Balance) })
}

impl Members {
    pub async fn new(run: &mut Run) -> Result<Self> {
        let conn = &mut *run.tx.conn;
        let all = members::all(conn).await?;
        let first_id = db::next_id(conn, Member::TABLE).await?;
        let mut by_name: HashMap<String, Vec<String>> = HashMap::default();
        all.iter().for_each(|member| by_name.entry(member.name_key.clone()).or_default().push(member.card_key.clone()));
        Ok(Self {
            first_id,
            next_id: first_id,
            next_serial: numbering::next_serial(conn, GENERATED_PREFIX).await?,
            by_card: all.into_iter().map(|member| (member.card_key.clone(), member)).collect(),
            by_name,
            taken: HashSet::default(),
            barcodes: HashSet::default(),
            former: HashMap::default(),
            new: Vec::new(),
            debts: Vec::new(),
            guardians: Vec::new(),
        })
    }

    /// By card, or else by name among those whom nothing says are someone else.
    fn existing(&self, new: &Member) -> Option<&Member> {
        let replaced =
            self.former.get(&new.card_key).and_then(|id| self.by_card.values().find(|member| member.id == *id));
        let could_be = |old: &&Member| {
            let differs = |a: &Option<String>, b: &Option<String>| {
                a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| !a.eq_ignore_ascii_case(b))
            };
            let has_no_card = new.card_key.is_empty() || old.card.serial(GENERATED_PREFIX).is_some();
            has_no_card && !self.taken.contains(&old.id) && (old.edited_at_desk || !differs(&old.email, &new.email))
        };
        let mut namesakes =
            self.by_name.get(&new.name_key).into_iter().flatten().filter_map(|card| self.by_card.get(card));
        self.by_card.get(&new.card_key).or(replaced).or_else(|| namesakes.find(could_be))
    }

    fn add(&mut self, mut member: Member) -> MemberId {
        if member.card_key.is_empty() {
            member.set_card(Barcode::generated(GENERATED_PREFIX, self.next_serial));
        }
        self.next_serial = self.next_serial.max(member.card.serial(GENERATED_PREFIX).unwrap_or(0) + 1);
        member.id = MemberId(self.next_id);
        self.next_id += 1;
        self.by_card.insert(member.card_key.clone(), member.clone());
        self.new.push(member);
        MemberId(self.next_id - 1)
    }
}

impl Loader for Members {
    type Record = Listed;

    async fn prepare(&mut self, run: &mut Run, records: &[&Listed]) -> Result<()> {
        let cards: Vec<String> = records.iter().map(|listed| listed.member.card_key.clone()).collect();
        self.barcodes = copies::with_barcode_keys(&mut run.tx.conn, &cards)
            .await?
            .into_iter()
            .map(|copy| copy.barcode_key)
            .collect();
        let former = numbering::former(&mut run.tx.conn, &cards).await?.into_iter();
        self.former = former.filter_map(|number| Some((number.number_key, number.member_id?))).collect();
        Ok(())
    }

    async fn load(&mut self, run: &mut Run, row: usize, listed: Listed, _: &Raw) -> Result<()> {
        let new = listed.member;
        if self.barcodes.contains(&new.card_key) {
            refuse!(conflict, "barcode_in_use", "the card number {} is the barcode of a copy", new.card);
        }
        let Some(old) = self.existing(&new).cloned() else {
            let id = self.add(new);
            self.taken.insert(id);
            self.guardians.extend(listed.guardian.map(|guardian| (row, id, guardian)));
            let debt = Entry { member_id: Some(id), kind: EntryKind::Charge, day: run.tx.today, ..Entry::default() };
            let owed = listed.balance.filter(|&amount| amount != Money::ZERO);
            self.debts.extend(owed.map(|amount| Entry { amount, note: Some("carried over".to_owned()), ..debt }));
            run.report.counts.members_added += 1;
            return Ok(());
        };
        let shares_a_name = text::words(&old.name_key).any(|word| text::listed(&new.name_key, word));
        let is_repeat = self.taken.contains(&old.id);
        if (is_repeat && old.name_key != new.name_key) || (!shares_a_name && !old.edited_at_desk) {
            refuse!(conflict, "card_in_use", "the card {} belongs to another member", new.card);
        }
        self.taken.insert(old.id);
        if is_repeat {
            run.report.warn(row, format!("the card {} is listed twice, and counts once", new.card));
        } else if !old.edited_at_desk {
            let member = merged(&old, new);
            if member != old {
                run.tx.save(&member).await?;
                run.report.counts.members_updated += 1;
                self.by_card.insert(member.card_key.clone(), member);
            }
        }
        Ok(())
    }

    async fn flush(&mut self, run: &mut Run) -> Result<()> {
        db::insert_many(&mut run.tx.conn, &std::mem::take(&mut self.new)).await?;
        db::insert_many(&mut run.tx.conn, &std::mem::take(&mut self.debts)).await
    }

    /// A guardian may be further down the file than their ward.
    async fn finish(&mut self, run: &mut Run) -> Result<()> {
        for (row, ward, guardian) in self.guardians.drain(..).filter(|(_, ward, _)| ward.0 >= self.first_id) {
            match resolve::member(&mut run.tx.conn, &run.actor, &guardian).await {
                Err(Error::Refused(why)) => run.report.warn(row, format!("its guardian was left out: {}", why.message)),
                guardian => {
                    let guardian_id = Some(guardian?.id).filter(|&id| id != ward);
                    let ward: Member = db::require(&mut run.tx.conn, ward).await?;
                    db::update(&mut run.tx.conn, &Member { guardian_id, ..ward }).await?;
                }
            }
        }
        Ok(())
    }
}

fn merged(old: &Member, new: Member) -> Member {
    let mut member = old.clone();
    update(&mut member.category, &new.category, true);
    update(&mut member.email, &new.email, true);
    update(&mut member.phone, &new.phone, true);
    update(&mut member.address, &new.address, true);
    update(&mut member.expires_on, &new.expires_on, true);
    update(&mut member.blocked, &new.blocked, true);
    update(&mut member.notes, &new.notes, true);
    if new.name_key != old.name_key {
        member.set_name(new.name);
    }
    if !new.card_key.is_empty() && new.card_key != old.card_key && new.card.serial(GENERATED_PREFIX).is_none() {
        member.set_card(new.card);
    }
    member
}
