//! The part of the catalogue that one batch of listings could be about, held in memory while the batch loads.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet, fast::FixedState};

use super::listing::Listing;
use crate::catalogue::{Copy, Title, author_key, copies, provenance, same_edition, similar, titles};
use crate::db::Conn;
use crate::error::Result;
use crate::lending::loans;
use crate::members;
use crate::operations::numbering;
use crate::values::{CopyId, Isbn, TitleId};

/// A title, with its copies.
#[derive(Default)]
pub struct Entry {
    pub title: Title,
    /// How it stands in the database; nothing, if this batch added it.
    pub stored: Option<Box<Title>>,
    /// How it read before each edit at the desk.
    pub former: Vec<Title>,
    /// Staff removed it, so only `former` is left.
    pub removed: bool,
    pub copies: Vec<Copy>,
}

/// The titles that an import has added to a catalogue that was empty, by half of each of their marks.
/// It stands in for the database's own indexes, which such an import builds only at its end.
#[derive(Default)]
pub struct Added {
    first: HashMap<u32, u32>,
    others: HashMap<u32, Vec<u32>>,
}

#[derive(Default)]
pub struct Known {
    pub entries: Vec<Entry>,
    by_id: HashMap<TitleId, usize>,
    by_mark: HashMap<u64, Vec<usize>>,
    /// By the key of a barcode, present or former: the entry, and the copy in it.
    pub by_barcode: HashMap<String, (usize, usize)>,
    /// The batch's barcodes that are numbers of cards.
    pub cards: HashSet<String>,
    pub ever_lent: HashSet<CopyId>,
}

/// What two records of one edition or work would share, as hashes: title and author, title and id, each ISBN.
#[derive(Default)]
pub struct Marks {
    name: u64,
    source: Option<u64>,
    isbns: Vec<u64>,
}

impl Marks {
    pub fn of(title: &Title) -> Self {
        let hasher = FixedState::default();
        Self {
            name: hasher.hash_one((0, &title.title_key, author_key(title))),
            source: title.details.source_id.as_ref().map(|id| hasher.hash_one((1, &title.title_key, id))),
            isbns: title.isbns.iter().map(|isbn| hasher.hash_one((2, isbn))).collect(),
        }
    }

    fn all(&self) -> impl Iterator<Item = u64> {
        self.source.into_iter().chain(self.isbns.iter().copied()).chain([self.name])
    }
}

impl Added {
    pub fn note(&mut self, title: TitleId, marks: &Marks) {
        for mark in marks.all() {
            if *self.first.entry(mark as u32).or_insert(title.0 as u32) != title.0 as u32 {
                self.others.entry(mark as u32).or_default().push(title.0 as u32);
            }
        }
    }

    fn like(&self, listings: &[&Listing]) -> Vec<TitleId> {
        let marks: HashSet<u32> =
            listings.iter().flat_map(|listing| listing.marks.all()).map(|mark| mark as u32).collect();
        let ids = marks
            .iter()
            .flat_map(|mark| self.first.get(mark).into_iter().chain(self.others.get(mark).into_iter().flatten()));
        let mut ids: Vec<TitleId> = ids.map(|&id| TitleId(id.into())).collect();
        ids.sort_unstable();
        ids
    }
}

impl Known {
    pub async fn load(conn: &mut Conn, listings: &[&Listing], added: Option<&Added>) -> Result<Self> {
        let mut known = Self::default();
        known.entries.reserve(listings.len() * 2);
        known.by_id.reserve(listings.len() * 2);
        known.by_mark.reserve(listings.len() * 3);
        match added {
            Some(added) => known.admit_all(titles::with_ids(conn, &added.like(listings)).await?),
            None => known.admit_like(conn, listings).await?,
        }
        let listed = listings.iter().flat_map(|listing| &listing.copies);
        let barcodes: Vec<String> =
            listed.map(|listed| listed.copy.barcode_key.clone()).filter(|key| !key.is_empty()).collect();
        let former = known.admit_owners(conn, &barcodes).await?;
        known.fill_copies(conn, &former).await?;
        if listings.iter().flat_map(|listing| &listing.copies).any(|listed| listed.out.is_some()) {
            let all = known.entries.iter().flat_map(|entry| &entry.copies).map(|copy| copy.id);
            known.ever_lent = loans::copies_ever_lent(conn, all.collect::<Vec<_>>()).await?.into_iter().collect();
        }
        Ok(known)
    }

    /// The entry that a listing is, and whether more than its title and author says so.
    /// `is_taken` tells whether another record of this file has been matched to a title.
    pub fn edition(&self, listing: &Listing, is_taken: impl Fn(TitleId) -> bool) -> Option<(usize, bool)> {
        let (new, marks) = (&listing.title, &listing.marks);
        let is_twin = |old: &Title| {
            old.details.source_id == new.details.source_id && old.details.checksum == new.details.checksum
        };
        let find = |marks: &[u64], fits: &dyn Fn(&Title) -> bool| {
            marks.iter().flat_map(|mark| self.marked(*mark)).find(|&at| {
                let entry = &self.entries[at];
                let is_free = |old: &Title| !listing.is_whole_record || is_twin(old) || !is_taken(entry.title.id);
                entry.descriptions().any(|old| fits(old) && is_free(old))
            })
        };
        let by_barcode =
            listing.copies.iter().filter_map(|listed| self.by_barcode.get(&listed.copy.barcode_key)).map(|&(at, _)| at);
        let is_own = |at: &usize| {
            let entry = &self.entries[*at];
            entry
                .descriptions()
                .any(|old| similar(new, old) && (!listing.is_whole_record || is_twin(old) || !is_taken(entry.title.id)))
        };
        // A delivery note or another library's list numbers its rows from 1 too, so an id needs more to go on.
        let same_id = |old: &Title| old.details.source_id == new.details.source_id && similar(new, old);
        let sure = by_barcode
            .into_iter()
            .find(is_own)
            .or_else(|| find(&marks.all().collect::<Vec<_>>(), &|old| new.details.checksum.is_some() && is_twin(old)))
            .or_else(|| {
                find(marks.source.as_slice(), &|old| {
                    same_id(old) && (listing.is_whole_record || author_key(old) == author_key(new))
                })
            })
            .or_else(|| find(&marks.isbns, &|old| similar(new, old)));
        sure.map(|at| (at, true)).or_else(|| find(&[marks.name], &|old| same_edition(new, old)).map(|at| (at, false)))
    }

    /// The titles with the same key and first author.
    pub fn namesakes(&self, marks: &Marks) -> impl Iterator<Item = &Title> + Clone {
        self.marked(marks.name).map(|at| &self.entries[at]).filter(|entry| !entry.removed).map(|entry| &entry.title)
    }

    pub fn add(&mut self, entry: Entry, marks: &Marks) -> usize {
        let at = self.entries.len();
        self.by_id.insert(entry.title.id, at);
        self.entries.push(entry);
        self.mark(at, marks);
        at
    }

    pub fn mark(&mut self, at: usize, marks: &Marks) {
        for mark in marks.all() {
            let entries = self.by_mark.entry(mark).or_default();
            entries.extend((!entries.contains(&at)).then_some(at));
        }
    }

    fn marked(&self, mark: u64) -> impl Iterator<Item = usize> + Clone {
        self.by_mark.get(&mark).into_iter().flatten().copied()
    }

    fn admit(&mut self, title: Title, marks: &Marks) {
        if !self.by_id.contains_key(&title.id) {
            self.add(Entry { stored: Some(Box::new(title.clone())), title, ..Entry::default() }, marks);
        }
    }

    fn admit_all(&mut self, titles: Vec<Title>) {
        for title in titles {
            let marks = Marks::of(&title);
            self.admit(title, &marks);
        }
    }

    async fn admit_like(&mut self, conn: &mut Conn, listings: &[&Listing]) -> Result<()> {
        let keys: Vec<&str> = listings.iter().map(|listing| listing.title.title_key.as_str()).collect();
        // Namesakes by other authors are many, and have no bearing.
        let wanted: HashSet<u64> = listings.iter().flat_map(|listing| listing.marks.all()).collect();
        for title in titles::with_keys(conn, &keys).await? {
            let marks = Marks::of(&title);
            if marks.all().any(|mark| wanted.contains(&mark)) {
                self.admit(title, &marks);
            }
        }
        let unmatched =
            listings.iter().filter(|listing| !listing.marks.isbns.iter().any(|isbn| self.by_mark.contains_key(isbn)));
        let isbns: Vec<&Isbn> = unmatched.flat_map(|listing| listing.title.isbns.iter()).collect();
        self.admit_all(titles::with_isbns(conn, &isbns).await?);
        self.admit_former(conn, &keys).await
    }

    async fn admit_former(&mut self, conn: &mut Conn, keys: &[&str]) -> Result<()> {
        let former: Vec<Title> =
            provenance::former_with_keys(conn, keys).await?.into_iter().map(|row| row.title.0).collect();
        self.admit_all(titles::with_ids(conn, &former.iter().map(|title| title.id).collect::<Vec<_>>()).await?);
        for title in former {
            let marks = Marks::of(&title);
            let at = match self.by_id.get(&title.id) {
                Some(&at) => at,
                None => self.add(Entry { title: title.clone(), removed: true, ..Entry::default() }, &marks),
            };
            self.mark(at, &marks);
            self.entries[at].former.push(title);
        }
        Ok(())
    }

    /// Admits the titles that have or had these barcodes. Gives the former barcodes of their copies.
    async fn admit_owners(&mut self, conn: &mut Conn, barcodes: &[String]) -> Result<HashMap<CopyId, Vec<String>>> {
        let mut former: HashMap<CopyId, Vec<String>> = HashMap::default();
        if barcodes.is_empty() {
            return Ok(former);
        }
        self.cards = members::cards_among(conn, barcodes).await?.into_iter().collect();
        let mut owned = copies::with_barcode_keys(conn, barcodes).await?;
        for number in numbering::former(conn, barcodes).await? {
            if let Some(id) = number.copy_id {
                former.entry(id).or_default().push(number.number_key);
                owned.push(crate::db::require(conn, id).await?);
            }
        }
        let owners: Vec<TitleId> =
            owned.iter().map(|copy| copy.title_id).filter(|id| !self.by_id.contains_key(id)).collect();
        self.admit_all(titles::with_ids(conn, &owners).await?);
        Ok(former)
    }

    async fn fill_copies(&mut self, conn: &mut Conn, former: &HashMap<CopyId, Vec<String>>) -> Result<()> {
        let ids: Vec<TitleId> = self.entries.iter().map(|entry| entry.title.id).collect();
        for copy in copies::of_titles(conn, &ids).await? {
            let at = self.by_id[&copy.title_id];
            let place = (at, self.entries[at].copies.len());
            for key in former.get(&copy.id).into_iter().flatten() {
                self.by_barcode.entry(key.clone()).or_insert(place);
            }
            self.by_barcode.insert(copy.barcode_key.clone(), place);
            self.entries[at].copies.push(copy);
        }
        Ok(())
    }
}

impl Entry {
    fn descriptions(&self) -> impl Iterator<Item = &Title> {
        [&self.title].into_iter().chain(&self.former)
    }
}
