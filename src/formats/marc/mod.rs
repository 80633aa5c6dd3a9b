//! MARC records, as ISO 2709, MARCXML and MARC-in-JSON. Knows no tag's meaning.

mod iso2709;
mod json;
pub mod marc8;
mod xml;

use std::io::Write;

use super::{Format, OnEach, Source};
use crate::error::Result;

const FIELD_END: char = '\x1e';
const SUBFIELD: char = '\x1f';

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    /// The leader and then each field, as its tag and its content, with `FIELD_END` after each.
    /// One string is quick to fill, and is also how a record is stored.
    text: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Field<'a> {
    pub tag: &'a str,
    /// A control field's value; or two indicators, and then the subfields.
    pub content: &'a str,
}

/// A record, or why it can't be read, with its place in the file.
pub type Numbered = (usize, Result<Record, Unreadable>);

#[derive(Debug)]
pub struct Unreadable {
    pub reason: String,
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn each_record(&self, visit: OnEach<Numbered>) -> Result<()> {
        match self.format() {
            Format::MarcXml => xml::each_record(self, visit),
            Format::MarcJson => json::each_record(self, visit),
            _ => iso2709::each_record(self, visit),
        }
    }
}

impl Record {
    pub fn new(leader: &str) -> Self {
        let plain = leader.chars().map(|c| if c.is_ascii_graphic() { c } else { ' ' });
        Self { text: plain.chain(std::iter::repeat(' ')).take(24).chain([FIELD_END]).collect() }
    }

    pub fn from_stored(text: String) -> Self {
        Self { text }
    }

    pub fn into_stored(self) -> String {
        self.text
    }

    pub fn leader(&self) -> &str {
        self.text.get(..24).unwrap_or_default()
    }

    /// One position of the leader.
    pub fn coded(&self, position: usize) -> u8 {
        self.leader().as_bytes().get(position).copied().unwrap_or(b' ')
    }

    pub fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        let fields = self.text.split(FIELD_END).skip(1);
        fields.filter_map(|field| field.split_at_checked(3)).map(|(tag, content)| Field { tag, content })
    }

    pub fn push(&mut self, tag: &str, content: &str) {
        if tag.len() == 3 && tag.is_ascii() {
            self.text.push_str(tag);
            self.text.extend(content.split(FIELD_END));
            self.text.push(FIELD_END);
        }
    }

    /// Adds a field with subfields, unless it has none.
    pub fn push_data<T: AsRef<str>>(
        &mut self,
        tag: &str,
        indicators: &str,
        subfields: impl IntoIterator<Item = (char, T)>,
    ) {
        let mut content: String = indicators.chars().chain("  ".chars()).take(2).collect();
        for (code, value) in subfields {
            content.extend([SUBFIELD, code]);
            content.extend(value.as_ref().split(SUBFIELD));
        }
        if content.contains(SUBFIELD) {
            self.push(tag, &content);
        }
    }
}

impl<'a> Field<'a> {
    pub fn is_control(&self) -> bool {
        self.tag.starts_with("00") && !self.content.contains(SUBFIELD)
    }

    pub fn indicator(&self, at: usize) -> char {
        self.content.chars().take_while(|&c| c != SUBFIELD).nth(at).unwrap_or(' ')
    }

    pub fn subfields(&self) -> impl Iterator<Item = (char, &'a str)> + use<'a> {
        self.content.split(SUBFIELD).skip(1).filter_map(|subfield| {
            let mut chars = subfield.chars();
            Some((chars.next()?, chars.as_str()))
        })
    }

    /// The values of the subfields with any of these codes, in the record's order.
    pub fn all(&self, codes: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.subfields()
            .filter(move |(code, value)| codes.contains(*code) && !value.trim().is_empty())
            .map(|(_, value)| value)
    }

    pub fn first(&self, codes: &'a str) -> Option<&'a str> {
        self.all(codes).next()
    }
}

/// Writes records in UTF-8, as ISO 2709 or as MARCXML.
pub struct RecordWriter<W: Write> {
    out: W,
    as_xml: bool,
}

impl<W: Write> RecordWriter<W> {
    pub fn new(as_xml: bool, mut out: W) -> Result<Self> {
        if as_xml {
            out.write_all(xml::OPENING.as_bytes())?;
        }
        Ok(Self { out, as_xml })
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        let text = if self.as_xml { xml::written(record) } else { iso2709::written(record)? };
        Ok(self.out.write_all(text.as_bytes())?)
    }

    /// Passes on a record that could not be read, as it was.
    pub fn write_raw(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.out.write_all(bytes)?)
    }

    pub fn finish(mut self) -> Result<()> {
        if self.as_xml {
            self.out.write_all(xml::CLOSING.as_bytes())?;
        }
        Ok(self.out.flush()?)
    }
}
