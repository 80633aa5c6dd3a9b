//! The catalogue as MARC 21, with copies in Koha's 952. A title that came from MARC keeps its whole record.

use std::io::Write;

use foldhash::HashMap;

use super::titles::{Held, Pages};
use crate::catalogue::{Copy, CopyStatus, Medium, Title, provenance};
use crate::db::Conn;
use crate::error::Result;
use crate::exchange::import::Import;
use crate::exchange::import::marc_titles::{LOST_CODES, MarcReading, OUR_CODE, is_koha_copy};
use crate::formats::marc::{Field, Record, RecordWriter};
use crate::lending::Loan;
use crate::values::text;

/// More go in further records with the same description, since ISO 2709 limits a record's length.
const COPIES_PER_RECORD: usize = 250;
/// The fields that `described` writes, which replace an original's once staff have edited the title.
const DESCRIPTIVE: &str =
    "003 020 041 100 110 111 130 240 245 246 250 260 264 440 490 521 600 610 650 651 655 700 800 830";
/// These say more in an original than we keep of them, so ours replace them only if what we keep has changed.
const CONTENT: [(&str, Kept); 5] = [
    ("024", |title, _| title.details.upc.clone().unwrap_or_default()),
    ("082", |title, _| title.details.class_number.clone().unwrap_or_default()),
    ("300", |title, _| title.details.extent.clone().unwrap_or_default()),
    ("520", |_, summary| summary.clone().unwrap_or_default()),
    ("856", |title, _| title.details.links.join(" ")),
];
/// ISO 2709 limits a field to 9,999 bytes.
const SUMMARY_PART_CHARS: usize = 2400;

/// What we keep of one field, given a title and its summary.
type Kept = fn(&Title, &Option<String>) -> String;

pub async fn write(conn: &mut Conn, as_xml: bool, out: impl Write + Send) -> Result<usize> {
    let mut writer = RecordWriter::new(as_xml, out)?;
    let mut pages = Pages::new(conn).await?;
    let mut count = 0;
    let edited = provenance::changed_at_desk(conn).await?;
    let reading = MarcReading::new(&Import::default())?;
    while let Some(page) = pages.next(conn).await? {
        count += page.len();
        let originals = provenance::originals(conn, page[0].title.id, page[page.len() - 1].title.id).await?;
        let mut originals: HashMap<_, _> =
            originals.into_iter().map(|row| (row.id, Record::from_stored(row.record))).collect();
        for held in page {
            let original = originals.remove(&held.title.id);
            let description = description(&held, original.as_ref(), edited.contains(&held.title.id), &reading);
            let listed: Vec<Field> = original.iter().flat_map(Record::fields).filter(is_koha_copy).collect();
            for copies in held.copies.chunks(COPIES_PER_RECORD).chain(held.copies.is_empty().then_some(&[][..])) {
                let mut record = description.clone();
                copies.iter().for_each(|(copy, loan)| push_copy(&mut record, copy, loan.as_ref(), &listed));
                writer.write(&record)?;
            }
        }
    }
    writer.finish().map(|()| count)
}

fn description(held: &Held, original: Option<&Record>, edited: bool, reading: &MarcReading) -> Record {
    let ours = (original.is_none() || edited).then(|| described(&held.title, held.summary.as_deref()));
    let was = original.filter(|_| edited).and_then(|record| reading.read(record, &mut Vec::new()).ok());
    let has_changed = |tag: &str| {
        let kept = CONTENT.iter().find(|(own, _)| *own == tag).zip(was.as_ref());
        kept.is_some_and(|((_, kept), was)| kept(&was.title, &was.summary) != kept(&held.title, &held.summary))
    };
    let is_replaced = |field: &Field| edited && (text::listed(DESCRIPTIVE, field.tag) || has_changed(field.tag));
    let is_work_link =
        |field: &Field| field.tag == "787" && field.first("o").is_some_and(|name| name.starts_with(OUR_CODE));
    let mut fields: Vec<Field> = original.iter().flat_map(|record| record.fields()).collect();
    fields.retain(|field| !is_koha_copy(field) && !is_replaced(field) && !is_work_link(field));
    if let Some(ours) = &ours {
        let added: Vec<Field> = ours.fields().filter(|new| !fields.iter().any(|old| old.tag == new.tag)).collect();
        fields.extend(added);
        fields.sort_by_key(|field| field.tag);
    }
    let mut record = Record::new(ours.as_ref().or(original).map_or("", Record::leader));
    fields.iter().for_each(|field| record.push(field.tag, field.content));
    record.push_data("787", "1 ", held.work.map(|work| ('o', format!("{OUR_CODE} {work}"))));
    record
}

fn described(title: &Title, summary: Option<&str>) -> Record {
    let details = &title.details;
    let (kind, form) = match title.medium {
        Medium::Book => ("am", ' '),
        Medium::LargePrint => ("am", 'd'),
        Medium::Ebook => ("am", 'o'),
        Medium::Magazine => ("as", ' '),
        Medium::Audio => ("im", ' '),
        Medium::Music => ("jm", ' '),
        Medium::Dvd => ("gm", ' '),
        Medium::Other => ("rm", ' '),
    };
    // Position 18 says that the record has no cataloguing punctuation.
    let mut record = Record::new(&format!("00000n{kind} a22000003c 4500"));
    let year =
        title.year.filter(|year| (1000..=9999).contains(year)).map_or("nuuuu".to_owned(), |year| format!("s{year}"));
    let language = details.language.as_deref().filter(|code| code.len() == 3 && code.is_ascii()).unwrap_or("und");
    record.push("001", &title.id.0.to_string());
    record.push("003", OUR_CODE);
    record.push("008", &format!("000101{year}    xx      {form}     000 | {language} d"));
    let mut push = |tag, indicators, subfields: &[(char, Option<&str>)]| {
        record.push_data(tag, indicators, subfields.iter().filter_map(|&(code, value)| Some((code, value?))));
    };
    title.isbns.iter().for_each(|isbn| push("020", "  ", &[('a', Some(isbn.as_str()))]));
    push("024", "1 ", &[('a', details.upc.as_deref())]);
    push("041", "  ", &[('a', details.language.as_deref())]);
    push("082", "04", &[('a', details.class_number.as_deref())]);
    let by_name = |name: &str| if name.contains(',') { "1 " } else { "0 " };
    title.authors.iter().take(1).for_each(|name| push("100", by_name(name), &[('a', Some(name))]));
    let (main, subtitle) =
        title.title.split_once(": ").map_or((title.title.as_str(), None), |(main, rest)| (main, Some(rest)));
    let article = ["The ", "An ", "A "].into_iter().find(|article| main.starts_with(article)).map_or(0, str::len);
    let indicators = format!("{}{article}", u8::from(!title.authors.is_empty()));
    push("245", &indicators, &[('a', Some(main)), ('b', subtitle), ('n', details.volume.as_deref())]);
    details.variant_titles.iter().for_each(|variant| push("246", "3 ", &[('a', Some(variant))]));
    push("250", "  ", &[('a', details.edition.as_deref())]);
    push(
        "264",
        " 1",
        &[('b', details.publisher.as_deref()), ('c', title.year.map(|year| year.to_string()).as_deref())],
    );
    push("300", "  ", &[('a', details.extent.as_deref())]);
    push("490", "0 ", &[('a', details.series.as_deref()), ('v', details.series_number.as_deref())]);
    in_parts(summary.unwrap_or_default()).for_each(|part| push("520", "  ", &[('a', Some(part))]));
    push("521", "  ", &[('a', details.audience.as_deref())]);
    push("521", "8 ", &[('a', details.reading_age.as_deref())]);
    details.subjects.iter().for_each(|subject| push("650", " 4", &[('a', Some(subject))]));
    title.authors.iter().skip(1).for_each(|name| push("700", by_name(name), &[('a', Some(name))]));
    details.links.iter().for_each(|link| push("856", "4 ", &[('u', Some(link))]));
    record
}

/// Each ends at a space, where it has one.
fn in_parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let limit = text.char_indices().nth(SUMMARY_PART_CHARS).map(|(at, _)| at);
        let (part, rest) = text.split_at(limit.map_or(text.len(), |at| text[..at].rfind(' ').unwrap_or(at)));
        text = rest.trim_start();
        (!part.is_empty()).then_some(part)
    })
}

/// The copy as it is today, with any other subfields that it had in the original.
fn push_copy(record: &mut Record, copy: &Copy, loan: Option<&Loan>, listed: &[Field]) {
    let original =
        listed.iter().find(|field| field.first("p").is_some_and(|barcode| barcode.trim() == copy.barcode.as_str()));
    let flag = |set: bool| Some(u8::from(set).to_string());
    let lost = LOST_CODES.into_iter().find(|(_, status)| *status == copy.status).map_or("0", |(code, _)| code);
    // The shelf was read as the branch and then the location.
    let branch = original.and_then(|field| field.first("a").or(field.first("b"))).map(str::trim);
    let location = branch
        .zip(copy.shelf.as_deref())
        .and_then(|(branch, shelf)| shelf.strip_prefix(branch))
        .map(|rest| rest.trim_start_matches(", "));
    let own = [
        ('0', flag(copy.status == CopyStatus::Withdrawn)),
        ('1', Some(lost.to_owned())),
        ('4', flag(copy.status == CopyStatus::Damaged)),
        ('7', flag(copy.reference)),
        ('c', location.or(copy.shelf.as_deref()).and_then(text::cleaned)),
        ('h', copy.issue.clone()),
        ('o', copy.shelf_mark.clone()),
        ('p', Some(copy.barcode.to_string())),
        ('q', loan.map(|loan| loan.due_on.map_or("unknown".to_owned(), |due| due.to_string()))),
        ('v', copy.price.map(|price| price.to_string())),
        ('x', copy.note.clone()),
        ('y', copy.item_type.clone()),
    ];
    let is_kept = |code: char| !own.iter().any(|(own, _)| *own == code) && (location.is_some() || !"ab".contains(code));
    let kept = original.iter().flat_map(|field| field.subfields()).filter(|&(code, _)| is_kept(code));
    let mut subfields: Vec<(char, &str)> =
        own.iter().filter_map(|(code, value)| Some((*code, value.as_deref()?))).chain(kept).collect();
    subfields.sort_by_key(|&(code, _)| code);
    record.push_data("952", "  ", subfields);
}
