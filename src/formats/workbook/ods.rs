//! OpenDocument spreadsheets, a cell at a time. calamine would first fill in every empty cell up to the last value.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;

use calamine::Data;
use quick_xml::events::{BytesStart, Event};

use super::{Archive, as_text, broken, rows::Rows};
use crate::error::Result;
use crate::formats::xml::{attribute, referred_text};
use crate::formats::{MAX_RECORD_BYTES, Source};

pub const CONTENT: &str = "content.xml";
/// More than any spreadsheet program allows, in either direction.
const MAX_REPEATS: usize = 1 << 24;

pub fn visible_sheets(source: &Source, archive: &mut Archive) -> Result<Vec<String>> {
    let mut content = Content::of(source, archive)?;
    let mut style = String::new();
    let mut hiding_styles = Vec::new();
    let mut names = Vec::new();
    loop {
        match content.next()? {
            Event::Start(element) => match element.local_name().into_inner() {
                "style" => style = attribute(&element, "style:name"),
                "table-properties" if attribute(&element, "table:display") == "false" => {
                    hiding_styles.push(style.clone())
                }
                "table" if !hiding_styles.contains(&attribute(&element, "table:style-name")) => {
                    names.push(attribute(&element, "table:name"));
                }
                _ => {}
            },
            Event::Eof => return Ok(names),
            _ => {}
        }
    }
}

pub fn each_row(source: &Source, archive: &mut Archive, sheet: &str, mut rows: Rows) -> Result<()> {
    let mut content = Content::of(source, archive)?;
    let mut is_in_sheet = false;
    let mut row = 0;
    let mut column = 0;
    let mut row_repeats = 1;
    loop {
        match content.next()? {
            Event::Start(element) => match element.local_name().into_inner() {
                "table" => is_in_sheet = attribute(&element, "table:name") == sheet,
                "table-row" => (column, row_repeats) = (0, count(&element, "table:number-rows-repeated")),
                "table-cell" | "covered-table-cell" if is_in_sheet => {
                    let columns = column..column + count(&element, "table:number-columns-repeated");
                    column = columns.end;
                    let value = stated_value(&element);
                    let shown = content.cell_text()?;
                    let text = value.unwrap_or(shown);
                    for column in columns.take_while(|_| !text.trim().is_empty()) {
                        let (ControlFlow::Continue(()) | ControlFlow::Break(())) =
                            rows.put(row, column, text.clone())?;
                    }
                }
                _ => {}
            },
            Event::End(element) if is_in_sheet => match element.local_name().into_inner() {
                "table-row" if rows.end_row(row_repeats)?.is_break() => return Ok(()),
                "table-row" => row += row_repeats,
                "table" => return Ok(()),
                _ => {}
            },
            Event::Eof => return Err(broken(source, "it is cut short")),
            _ => {}
        }
    }
}

fn count(element: &BytesStart, name: &str) -> usize {
    attribute(element, name).parse().unwrap_or(1).clamp(1, MAX_REPEATS)
}

/// A number, date or truth value, whose text is only how the cell shows it.
fn stated_value(cell: &BytesStart) -> Option<String> {
    let value = match attribute(cell, "office:value-type").as_str() {
        "float" | "percentage" | "currency" => as_text(&Data::Float(attribute(cell, "office:value").parse().ok()?)),
        kind => attribute(cell, &format!("office:{kind}-value")),
    };
    Some(value).filter(|value| !value.is_empty())
}

struct Content<'a> {
    source: &'a Source,
    reader: quick_xml::Reader<Box<dyn BufRead + 'a>>,
    buffer: Vec<u8>,
}

impl<'a> Content<'a> {
    fn of(source: &'a Source, archive: &'a mut Archive) -> Result<Self> {
        let part = archive.by_name(CONTENT).map_err(|error| broken(source, error))?;
        let mut reader = quick_xml::Reader::from_reader(Box::new(BufReader::new(part)) as Box<dyn BufRead>);
        reader.config_mut().expand_empty_elements = true;
        Ok(Self { source, reader, buffer: Vec::new() })
    }

    fn next(&mut self) -> Result<Event<'_>> {
        self.buffer.clear();
        self.reader.read_event_into(&mut self.buffer).map_err(|error| broken(self.source, error))
    }

    /// The cell's own paragraphs, up to its end; not those of a comment or a drawing in it.
    fn cell_text(&mut self) -> Result<String> {
        let source = self.source;
        let mut text = String::new();
        let mut depth = 0;
        let mut is_in_paragraph = false;
        while text.len() <= MAX_RECORD_BYTES {
            match self.next()? {
                Event::Start(element) => {
                    match element.local_name().into_inner() {
                        name if depth == 0 => {
                            is_in_paragraph = name == "p";
                            text.extend((is_in_paragraph && !text.is_empty()).then_some('\n'));
                        }
                        _ if !is_in_paragraph => {}
                        // However many spaces it stands for, stored text has one.
                        "s" => text.push(' '),
                        "tab" => text.push('\t'),
                        "line-break" => text.push('\n'),
                        _ => {}
                    }
                    depth += 1;
                }
                Event::End(_) if depth == 0 => return Ok(text),
                Event::End(_) => depth -= 1,
                Event::Text(part) if is_in_paragraph && depth > 0 => text += &part.xml10_content(),
                Event::GeneralRef(reference) if is_in_paragraph && depth > 0 => text += &referred_text(&reference),
                Event::Eof => return Err(broken(source, "it is cut short")),
                _ => {}
            }
        }
        Err(source.malformed("a cell is longer than the limit of 1 MB").into())
    }
}
