//! MARCXML, under any prefix and inside any wrapper.

use std::{cell::Cell, io::BufReader};

use quick_xml::{escape::escape, events::Event};

use super::{Numbered, Record, SUBFIELD};
use crate::error::Result;
use crate::formats::{MAX_RECORD_BYTES, OnEach, Source, record_limit::RecordLimit, xml::attribute, xml::referred_text};

const MAX_DEPTH: usize = 64;
pub const OPENING: &str =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<collection xmlns=\"http://www.loc.gov/MARC21/slim\">\n";
pub const CLOSING: &str = "</collection>\n";

pub fn each_record(source: &Source, visit: OnEach<Numbered>) -> Result<()> {
    let budget = Cell::new(MAX_RECORD_BYTES);
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(RecordLimit(source.text()?, &budget)));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut number = 0;
    let mut depth = 0;
    let mut leader = String::new();
    let mut fields = Record::new("");
    let mut tag = String::new();
    let mut content = String::new();
    let mut in_value = false;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(|error| match error {
            quick_xml::Error::Encoding(_) => source.wrong_encoding(number + 1),
            error => source.malformed(format!("record {}: {error}", number + 1)),
        })?;
        match event {
            Event::Start(_) if depth >= MAX_DEPTH => {
                return Err(source.malformed(format!("its elements nest deeper than the limit of {MAX_DEPTH}")).into());
            }
            Event::Start(element) => {
                depth += 1;
                let name = element.local_name().into_inner();
                in_value = matches!(name, "leader" | "controlfield" | "subfield");
                let letter = |name| attribute(&element, name).chars().next().unwrap_or(' ');
                match name {
                    "subfield" => content.extend([SUBFIELD, letter("code")]),
                    "datafield" => {
                        (tag, content) =
                            (attribute(&element, "tag"), String::from_iter([letter("ind1"), letter("ind2")]))
                    }
                    "leader" | "controlfield" => (tag, content) = (attribute(&element, "tag"), String::new()),
                    _ => {}
                }
            }
            Event::Text(text) if in_value => content.push_str(&text.xml10_content()),
            Event::CData(text) if in_value => content.push_str(&text.xml10_content()),
            Event::GeneralRef(reference) if in_value => content.push_str(&referred_text(&reference)),
            Event::End(element) => {
                (depth, in_value) = (depth.saturating_sub(1), false);
                match element.local_name().into_inner() {
                    "leader" => leader = std::mem::take(&mut content),
                    "controlfield" | "datafield" => fields.push(&tag, &content),
                    // OAI-PMH wraps each record in an element of the same name.
                    "record" if fields.fields().next().is_some() => {
                        let mut record = std::mem::replace(&mut fields, Record::new(""));
                        record.text.replace_range(..24, Record::new(&std::mem::take(&mut leader)).leader());
                        number += 1;
                        budget.set(MAX_RECORD_BYTES);
                        if visit((number, Ok(record)))?.is_break() {
                            return Ok(());
                        }
                    }
                    _ => {}
                }
            }
            Event::Eof if number == 0 => {
                return Err(source.malformed("it is XML or HTML, but holds no MARC record").into());
            }
            Event::Eof if depth > 0 => {
                return Err(source.malformed(format!("it is cut short after record {number}")).into());
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

pub fn written(record: &Record) -> String {
    // XML has no way to write most control characters.
    let safe =
        |text: &str| escape(text.replace(|c: char| c < ' ' || c == '\u{fffe}' || c == '\u{ffff}', "")).into_owned();
    let leader = record.leader();
    let mut xml =
        format!("<record>\n  <leader>{}</leader>\n", safe(&format!("{}a22{}4500", &leader[..9], &leader[12..20])));
    for field in record.fields() {
        let tag = safe(field.tag);
        if field.is_control() {
            xml += &format!("  <controlfield tag=\"{tag}\">{}</controlfield>\n", safe(field.content));
            continue;
        }
        let [first, second] = [0, 1].map(|at| safe(&field.indicator(at).to_string()));
        xml += &format!("  <datafield tag=\"{tag}\" ind1=\"{first}\" ind2=\"{second}\">\n");
        for (code, value) in field.subfields() {
            xml += &format!("    <subfield code=\"{}\">{}</subfield>\n", safe(&code.to_string()), safe(value));
        }
        xml += "  </datafield>\n";
    }
    xml + "</record>\n"
}
