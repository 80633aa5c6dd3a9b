//! Reads a title and its copies from a MARC 21 or UNIMARC record.

use super::headings::{Field as Mapped, Kind};
use super::listing::{ListedCopy, Listing, MAX_COPIES, Out};
use super::{marc_description::Fields, request::Import};
use crate::catalogue::{Copy, CopyStatus, Medium};
use crate::error::{Refusal, Result as Outcome};
use crate::formats::marc::{Field, Record};
use crate::values::{IsbnCell, text};

/// In 003 of the records that we write, whose text needs no tidying.
pub const OUR_CODE: &str = "bookdesk";
/// Koha's `952 $1` for each way of being lost. Its own values stop at 4.
pub const LOST_CODES: [(&str, CopyStatus); 3] =
    [("1", CopyStatus::Lost), ("4", CopyStatus::Missing), ("5", CopyStatus::ClaimedReturned)];

/// Which subfields of which field describe a copy.
#[derive(Clone)]
struct CopyField {
    tag: String,
    parts: Vec<(Mapped, String)>,
}

pub struct MarcReading {
    /// From `--map`, if it names a field of copies.
    mapped: Option<CopyField>,
    known: [CopyField; 4],
    /// A tag, a subfield, and the folded value that marks a reference copy.
    reference_if: Vec<(String, String, String)>,
    default_copies: usize,
}

impl MarcReading {
    pub fn new(request: &Import) -> Outcome<Self> {
        use Mapped::*;
        let place = |written: &str| {
            let (tag, codes) =
                written.split_at_checked(3).filter(|(tag, _)| tag.bytes().all(|byte| byte.is_ascii_digit()))?;
            Some((tag.to_owned(), text::cleaned(&codes.replace('$', ""))?))
        };
        let unclear = |written: &str| {
            let how = "one of barcode, shelf, branch, shelf_mark, item_type, price, due, note and issue, all from one field, as in 'barcode=949$i'";
            Refusal::invalid("invalid_map", format!("\"{written}\" doesn't fit a MARC file; map {how}."))
        };
        let mut mapped: Option<CopyField> = None;
        for (field, written) in request.maps(Kind::Titles)? {
            let (tag, codes) = place(written).ok_or_else(|| unclear(written))?;
            let of_copies = mapped.get_or_insert(CopyField { tag: tag.clone(), parts: Vec::new() });
            if of_copies.tag != tag
                || ![Barcode, Shelf, Branch, ShelfMark, ItemType, Price, Due, Note, Issue].contains(&field)
            {
                return Err(unclear(&format!("{field}={written}")).into());
            }
            of_copies.parts.push((field, codes));
        }
        let mark = |(written, value): (&str, String)| {
            place(written).map(|(tag, codes)| (tag, codes, value)).ok_or_else(|| unclear(written))
        };
        let field = |tag: &str, parts: &[(Mapped, &str)]| CopyField {
            tag: tag.to_owned(),
            parts: parts.iter().map(|&(part, codes)| (part, codes.to_owned())).collect(),
        };
        Ok(Self {
            mapped,
            known: [
                field(
                    "952",
                    &[
                        (Barcode, "p"),
                        (Branch, "a"),
                        (Branch, "b"),
                        (Shelf, "c"),
                        (ShelfMark, "o"),
                        (ItemType, "y"),
                        (Price, "v"),
                        (Price, "g"),
                        (Due, "q"),
                        (Note, "x"),
                        (Issue, "h"),
                    ],
                ),
                field(
                    "995",
                    &[
                        (Barcode, "f"),
                        (Branch, "b"),
                        (Shelf, "e"),
                        (ShelfMark, "k"),
                        (ItemType, "r"),
                        (Price, "p"),
                        (Due, "n"),
                    ],
                ),
                field("876", &[(Barcode, "p"), (Shelf, "l"), (Price, "c")]),
                field("852", &[(Barcode, "p"), (Branch, "b"), (Shelf, "c"), (ShelfMark, "khijm")]),
            ],
            reference_if: request.reference_marks()?.into_iter().map(mark).collect::<Result<_, _>>()?,
            default_copies: request.copies.unwrap_or(0),
        })
    }

    pub fn read(&self, record: &Record, warnings: &mut Vec<String>) -> Result<Listing, String> {
        match record.coded(6) {
            b'z' => return Err("it is an authority record, not a book".to_owned()),
            b'u'..=b'y' => return Err("it is a holdings or authority record, with no title".to_owned()),
            _ => {}
        }
        let fields = Fields(record.fields().collect());
        let ours = fields.control("003") == Some(OUR_CODE);
        let unimarc = fields.first("245").is_none() && fields.first("200").is_some();
        let mut title =
            if unimarc { fields.unimarc_title() } else { fields.marc21_title(ours) }.ok_or("it has no title (245)")?;
        if title.medium == Medium::Book {
            title.medium = fields.medium(record.coded(6), record.coded(7), ours);
        }
        title.details.source_id = fields.control("001").and_then(text::cleaned);
        let mut checksum = crc32fast::Hasher::new();
        fields
            .0
            .iter()
            .filter(|field| !["005", "952", "995"].contains(&field.tag))
            .for_each(|field| checksum.update(field.content.as_bytes()));
        title.details.checksum = Some(checksum.finalize());

        let mut listing = Listing { title, is_whole_record: true, ..Listing::default() };
        let numbers = fields.values(if unimarc { "010" } else { "020" }, "a").collect::<Vec<_>>().join("|");
        listing.set_isbns(IsbnCell::read(&numbers), warnings);
        listing.set_summary(&fields.summary(unimarc), warnings);
        let shared_work = fields.values("787", "o").find_map(|name| name.strip_prefix("bookdesk ")).map(str::to_owned);
        listing.work = shared_work.or(ours.then(String::new));
        listing.copies = self.copies(&fields, unimarc, warnings)?;
        Ok(listing)
    }

    fn copies(&self, fields: &Fields, unimarc: bool, warnings: &mut Vec<String>) -> Result<Vec<ListedCopy>, String> {
        let is_copy = |field: &Field| match field.tag {
            _ if self.mapped.as_ref().is_some_and(|mapped| mapped.tag == field.tag) => true,
            "952" => is_koha_copy(field),
            "995" => unimarc || field.first("f").is_some() && field.first("bk").is_some(),
            "852" => field.first("abchijp").is_some(),
            _ => true,
        };
        let listed = |layout: &CopyField| fields.all(&layout.tag).filter(is_copy).collect::<Vec<_>>();
        let Some((layout, listed)) = self
            .mapped
            .iter()
            .chain(&self.known)
            .map(|layout| (layout, listed(layout)))
            .find(|(_, listed)| !listed.is_empty())
        else {
            let copy = Copy { reference: self.is_marked_reference(fields, None), ..Copy::default() };
            return Ok(vec![ListedCopy { copy, out: None }; self.default_copies.min(MAX_COPIES)]);
        };
        // An 876 is an item of the holding that the 852 locates.
        let holding = fields
            .first("852")
            .filter(|_| layout.tag == "876")
            .map(|field| copy(&field, &self.known[3], warnings))
            .transpose()?;
        let read = |field: Field| {
            let mut listed = copy(&field, layout, warnings)?;
            listed.copy.reference |= self.is_marked_reference(fields, Some(field));
            if let Some(holding) = &holding {
                listed.copy.shelf = listed.copy.shelf.or(holding.copy.shelf.clone());
                listed.copy.shelf_mark = holding.copy.shelf_mark.clone();
            }
            Ok(listed)
        };
        listed.into_iter().map(read).collect()
    }

    fn is_marked_reference(&self, fields: &Fields, own: Option<Field>) -> bool {
        self.reference_if.iter().any(|(tag, codes, value)| match own.filter(|own| own.tag == tag) {
            Some(own) => own.all(codes).any(|found| text::fold(found) == *value),
            None => fields.values(tag, codes).any(|found| text::fold(found) == *value),
        })
    }
}

/// Other systems keep notes of their own in 952.
pub fn is_koha_copy(field: &Field) -> bool {
    field.tag == "952" && (field.first("pyoq").is_some() || (field.first("a").is_some() && field.first("b").is_some()))
}

fn copy(field: &Field, layout: &CopyField, warnings: &mut Vec<String>) -> Result<ListedCopy, String> {
    let part = |wanted: Mapped| {
        let mut places = layout.parts.iter().filter(|(part, _)| *part == wanted);
        places.find_map(|(_, codes)| text::cleaned(&field.all(codes).take(codes.len()).collect::<Vec<_>>().join(" ")))
    };
    let mut copy = Copy {
        shelf: text::cleaned(
            &[part(Mapped::Branch), part(Mapped::Shelf)].into_iter().flatten().collect::<Vec<_>>().join(", "),
        ),
        shelf_mark: part(Mapped::ShelfMark),
        item_type: part(Mapped::ItemType),
        price: part(Mapped::Price).and_then(|price| price.parse().ok()),
        note: part(Mapped::Note),
        issue: part(Mapped::Issue),
        ..Copy::default()
    };
    if let Some(barcode) = part(Mapped::Barcode) {
        copy.set_barcode(barcode.parse()?);
    }
    // Koha's flags: withdrawn, lost, damaged and not for loan.
    let flags =
        [("952", ["0", "1", "4", "7"]), ("995", ["0", "2", "1", "o"])].into_iter().find(|(tag, _)| *tag == field.tag);
    if let Some((_, codes)) = flags {
        let set = |code| {
            field.first(code).map(str::trim).filter(|value| value.parse::<i32>().is_ok_and(|number| number != 0))
        };
        copy.status = match codes.map(set) {
            [Some(_), ..] => CopyStatus::Withdrawn,
            [_, Some(lost), ..] => {
                LOST_CODES.into_iter().find(|(code, _)| *code == lost).map_or(CopyStatus::Lost, |(_, status)| status)
            }
            [_, _, Some(_), _] => CopyStatus::Damaged,
            _ => CopyStatus::InStock,
        };
        copy.reference = set(codes[3]).is_some();
    }
    let out = part(Mapped::Due).filter(|due| !due.starts_with("0000")).map(|written| {
        let due = written.parse().map_err(|why| {
            warnings.extend((written != "unknown").then(|| format!("a copy is out with no due date: {why}")))
        });
        Out { due: due.ok(), ..Out::default() }
    });
    // Koha leaves the due date on a copy that was never brought back.
    Ok(ListedCopy { out: out.filter(|_| copy.status == CopyStatus::InStock), copy })
}
