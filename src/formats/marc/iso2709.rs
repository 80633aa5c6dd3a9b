//! The exchange format: a leader, a directory, and the fields.

use std::io::{BufRead, Read};

use super::{FIELD_END, Numbered, Record, Unreadable, marc8};
use crate::error::{Remedy, Result, refuse};
use crate::formats::{Encoding, MAX_RECORD_BYTES, OnEach, Source};

const RECORD_END: u8 = 0x1d;
const ESCAPE: u8 = 0x1b;
const MAX_LENGTH: usize = 99_999;
const MAX_FIELD_LENGTH: usize = 9_999;

/// Records are found by their terminators, since many files get the lengths in their leaders wrong.
pub fn each_record(source: &Source, visit: OnEach<Numbered>) -> Result<()> {
    if source.encoding().is_none() {
        refuse_false_marc8(source)?;
    }
    let mut reader = source.bytes();
    let mut bytes = Vec::new();
    // Once a record with accents has been read, one that can't be is damaged, and the file's encoding is right.
    let mut is_proven = source.encoding() == Some(Encoding::Marc8);
    for number in 1.. {
        bytes.clear();
        if reader.by_ref().take(MAX_RECORD_BYTES as u64).read_until(RECORD_END, &mut bytes)? == MAX_RECORD_BYTES {
            return Err(source.malformed(format!("record {number} is longer than the limit of 1 MB")).into());
        }
        // Line ends, a byte-order mark or padding may stand between records.
        let Some(start) = bytes.iter().position(u8::is_ascii_alphanumeric) else {
            if bytes.is_empty() {
                break;
            }
            continue;
        };
        let raw = &bytes[start..];
        let record = match fields(raw) {
            Ok(fields) => match decoded(raw, &fields, source.encoding()) {
                Some(record) => {
                    is_proven |= !raw.is_ascii();
                    Ok(record)
                }
                None if is_proven => Err(Unreadable {
                    reason: "its text is damaged, or in another encoding than the rest".to_owned(),
                    bytes: raw.to_vec(),
                }),
                None => {
                    return Err(source
                        .needs_encoding(number, if raw[9] == b'a' { "marc-8" } else { "windows-1251" })
                        .into());
                }
            },
            Err(reason) => Err(Unreadable { reason: reason.to_owned(), bytes: raw.to_vec() }),
        };
        if visit((number, record))?.is_break() {
            break;
        }
    }
    Ok(())
}

/// The accented letters of other encodings are valid MARC-8 too, as marks; but they land on letters that never have them.
fn refuse_false_marc8(source: &Source) -> Result<()> {
    let mut sample = Vec::new();
    source.bytes().take(MAX_RECORD_BYTES as u64).read_to_end(&mut sample)?;
    let mut marks = 0;
    let mut stray = 0;
    let mut first = None;
    for (number, raw) in (1..).zip(sample.split(|&byte| byte == RECORD_END)) {
        if let Some(text) =
            std::str::from_utf8(raw).err().filter(|_| raw.get(9) != Some(&b'a')).and_then(|_| marc8::decode(raw))
        {
            marks += raw.iter().filter(|&&byte| byte >= 0xe0).count();
            stray += text.matches(marc8::is_stray_mark).count();
            first = first.or((stray > 0).then_some(number));
        }
    }
    match first.filter(|_| stray * 4 > marks) {
        Some(number) => Err(source.needs_encoding(number, "windows-1252").into()),
        None => Ok(()),
    }
}

type RawField<'a> = (&'a [u8], &'a [u8]);

fn fields(raw: &[u8]) -> Result<Vec<RawField<'_>>, &'static str> {
    let number = |digits: &[u8]| std::str::from_utf8(digits).ok()?.parse::<usize>().ok();
    let base = raw.iter().position(|&byte| byte == FIELD_END as u8).filter(|&end| end >= 24 && end % 12 == 0);
    let base = base.ok_or("the record's directory is damaged")?;
    let directory = raw[24..base].as_chunks::<12>().0;
    let data = &raw[base + 1..];
    let by_directory = directory.iter().map(|entry| {
        let (length, start) = (number(&entry[3..7])?, number(&entry[7..])?);
        Some((&entry[..3], data.get(start..start + length)?.strip_suffix(&[FIELD_END as u8])?))
    });
    // Lengths that count characters rather than bytes still leave the fields in order.
    let by_terminators = || {
        let whole = data.iter().filter(|&&byte| byte == FIELD_END as u8).count() == directory.len();
        whole.then(|| {
            directory.iter().map(|entry| &entry[..3]).zip(data.split(|&byte| byte == FIELD_END as u8)).collect()
        })
    };
    by_directory
        .collect::<Option<_>>()
        .or_else(by_terminators)
        .ok_or("the record is cut short, or its directory is damaged")
}

/// Many Unicode records, and every UNIMARC one, leave their leaders blank, and no MARC-8 text is also UTF-8.
fn decoded(raw: &[u8], fields: &[RawField], named: Option<Encoding>) -> Option<Record> {
    let is_unicode = || std::str::from_utf8(raw).is_ok() && !raw.contains(&ESCAPE);
    let encoding = named.unwrap_or_else(|| match raw[9] == b'a' || is_unicode() {
        true => Encoding::Standard(encoding_rs::UTF_8),
        false => Encoding::Marc8,
    });
    let mut record = Record::new(&String::from_utf8_lossy(&raw[..24]));
    for (tag, content) in fields {
        let content = match encoding {
            Encoding::Marc8 => marc8::decode(content)?.into(),
            Encoding::Standard(encoding) => encoding.decode_without_bom_handling_and_without_replacement(content)?,
        };
        record.push(&String::from_utf8_lossy(tag), &content);
    }
    Some(record)
}

pub fn written(record: &Record) -> Result<String> {
    let mut directory = String::new();
    let mut data = String::new();
    let mut longest = 0;
    for field in record.fields() {
        longest = longest.max(field.content.len() + 1);
        directory += &format!("{}{:04}{:05}", field.tag, field.content.len() + 1, data.len());
        data.extend([field.content, "\x1e"]);
    }
    let base = 24 + directory.len() + 1;
    let length = base + data.len() + 1;
    if length > MAX_LENGTH || longest > MAX_FIELD_LENGTH {
        let id = record.fields().find(|field| field.tag == "001").map_or("", |field| field.content);
        refuse!(invalid, "too_large" => Remedy::ExportAsXml, "Record {id} is too long for ISO 2709.");
    }
    let leader = record.leader();
    Ok(format!("{length:05}{}a22{base:05}{}4500{directory}{FIELD_END}{data}\x1d", &leader[5..9], &leader[17..20]))
}
