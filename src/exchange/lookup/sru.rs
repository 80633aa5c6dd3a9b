//! A library's catalogue that answers SRU 1.1 with MARCXML.

use std::ops::ControlFlow;

use anyhow::{Result, anyhow, bail};
use reqwest::Url;

use super::pacing;
use crate::exchange::import::{Import, marc_titles::MarcReading};
use crate::formats::Source;
use crate::operations::cataloguing::titles::TitleFields;
use crate::values::{Isbn, text};

/// The source's address may give any of these itself.
const DEFAULTS: [(&str, &str); 5] = [
    ("version", "1.1"),
    ("operation", "searchRetrieve"),
    ("query", "bath.isbn={isbn}"),
    ("maximumRecords", "10"),
    ("recordSchema", "marcxml"),
];

pub async fn look_up(address: Option<&str>, isbn: &Isbn) -> Result<Option<TitleFields>> {
    let Some(address) = address else { return Ok(None) };
    let Some(reply) = pacing::get(search_address(address, isbn)?).await? else { bail!("it answered 404 Not Found") };
    let said = String::from_utf8_lossy(&reply);
    if !said.contains("datafield") {
        return match (element(&said, "message"), element(&said, "numberOfRecords")) {
            (None, Some("0")) => Ok(None),
            (Some(complaint), _) => bail!("it said \"{}\"", text::excerpt(complaint, 100)),
            _ => bail!("its reply has no MARCXML record"),
        };
    }
    record_of(&reply, isbn).map_err(|why| anyhow!("{why}"))
}

fn search_address(address: &str, isbn: &Isbn) -> Result<Url> {
    let mut url = Url::parse(address)?;
    let mut pairs: Vec<(String, String)> = url.query_pairs().into_owned().collect();
    let lacking = DEFAULTS.into_iter().filter(|(name, _)| url.query_pairs().all(|(given, _)| given != *name));
    pairs.extend(lacking.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let pairs = pairs.iter().map(|(name, value)| (name, value.replace("{isbn}", isbn.as_str())));
    url.query_pairs_mut().clear().extend_pairs(pairs);
    Ok(url)
}

/// A source may answer with a record that only mentions the ISBN, or with any at all.
fn record_of(reply: &[u8], isbn: &Isbn) -> crate::error::Result<Option<TitleFields>> {
    let reading = MarcReading::new(&Import::default())?;
    let mut found = None;
    Source::from_reader("its reply", reply, None)?.each_record(&mut |(_, record)| {
        let listing = record.ok().and_then(|record| reading.read(&record, &mut Vec::new()).ok());
        found = listing.filter(|listing| listing.title.isbns.contains(isbn));
        Ok(if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    Ok(found.map(|listing| TitleFields::describing(listing.title, listing.summary)))
}

/// The text of the first element of that name, under any prefix.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let mut tags = xml.split('<').filter_map(|part| part.split_once('>'));
    let is_named = |tag: &str| tag.split(' ').next().and_then(|tag| tag.rsplit(':').next()) == Some(name);
    tags.find(|(tag, _)| is_named(tag)).map(|(_, text)| text.trim())
}
