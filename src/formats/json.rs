//! JSON as a stream of objects.
//!
//! Every object at the top or in a list at the top is a record, unless the whole file is one object with a list
//! under one of `RECORD_LISTS`: then that list has the records.

use std::{cell::Cell, fmt, io, ops::ControlFlow};

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{MAX_COLUMNS, MAX_RECORD_BYTES, OnEach, Row, Source, join_list, record_limit::RecordLimit};
use crate::error::{Error, Result};

type Object = Map<String, Value>;

/// Keys whose arrays are a record's copies, each of which gets a row.
const COPY_LISTS: [&str; 3] = ["copies", "items", "holdings"];
const RECORD_LISTS: [&str; 12] =
    ["books", "titles", "records", "results", "data", "rows", "docs", "items", "library", "members", "loans", "holds"];

pub fn each_row(source: &Source, visit: OnEach<Row>) -> Result<()> {
    let keys = source.json_keys.get().cloned().map_or_else(|| keys(source), Ok)?;
    let keys = source.json_keys.get_or_init(|| keys);
    if visit(Row { number: 0, cells: keys.clone() })?.is_break() {
        return Ok(());
    }
    let mut number = 0;
    each_object(source, &mut |object| {
        number += 1;
        let (record, copies) = with_copies_apart(object);
        for copy in copies {
            let cell = |key: &String| record.get(key).or_else(|| copy.get(key)).map(as_text).unwrap_or_default();
            let cells = keys.iter().map(cell).collect();
            if visit(Row { number, cells })?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    })
}

pub fn each_object(source: &Source, visit: OnEach<Object>) -> Result<()> {
    let budget = Cell::new(MAX_RECORD_BYTES);
    let mut reader = serde_json::Deserializer::from_reader(io::BufReader::new(RecordLimit(source.text()?, &budget)));
    let mut stream = Stream { source, visit, budget: &budget, count: 0, stopped: None };
    let outcome = loop {
        match stream.at(Place::Top).deserialize(&mut reader) {
            Ok(_) if reader.end().is_err() => {}
            outcome => break outcome.map(drop),
        }
    };
    match (stream.stopped, outcome) {
        (Some(stopped), _) => stopped,
        (None, Err(error)) if error.to_string().starts_with("invalid unicode") => {
            Err(source.wrong_encoding(stream.count + 1).into())
        }
        (None, outcome) => outcome.map_err(|error| source.malformed(error).into()),
    }
}

/// A file that is cut short counts as one, so that the error names the real fault.
fn is_one_value(source: &Source) -> bool {
    *source.is_one_json_value.get_or_init(|| {
        source.text().is_ok_and(|text| {
            let mut reader = serde_json::Deserializer::from_reader(text);
            IgnoredAny::deserialize(&mut reader).is_err() || reader.end().is_ok()
        })
    })
}

fn keys(source: &Source) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    let mut known = foldhash::HashSet::default();
    each_object(source, &mut |object| {
        let (record, copies) = with_copies_apart(object);
        for key in copies.iter().chain([&record]).flat_map(Object::keys) {
            if !known.contains(key) {
                known.insert(key.clone());
                keys.push(key.clone());
            }
        }
        if keys.len() > MAX_COLUMNS {
            return Err(source.malformed(format!("it has more than {MAX_COLUMNS} different keys")).into());
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(keys)
}

/// The record, and for each of its rows what a copy adds to it.
fn with_copies_apart(mut object: Object) -> (Object, Vec<Object>) {
    let is_copy_list =
        |key: &&str| object.get(*key).and_then(Value::as_array).is_some_and(|list| list.iter().all(Value::is_object));
    let Some(Value::Array(copies)) = COPY_LISTS.into_iter().find(is_copy_list).and_then(|key| object.shift_remove(key))
    else {
        return (object, vec![Object::new()]);
    };
    object.insert("copies".to_owned(), copies.len().min(1).into());
    let mut copies: Vec<Object> =
        copies.into_iter().map(|copy| if let Value::Object(copy) = copy { copy } else { Object::new() }).collect();
    copies.resize(copies.len().max(1), Object::new());
    (object, copies)
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => join_list(items.iter().map(as_text)),
        Value::Object(object) => object.get("name").map_or_else(|| join_list(object.values().map(as_text)), as_text),
        other => other.to_string(),
    }
}

/// Hands on each record as soon as it is read, so that a file of any size takes little memory.
struct Stream<'a, 'v> {
    source: &'a Source,
    visit: OnEach<'v, Object>,
    budget: &'a Cell<usize>,
    count: usize,
    stopped: Option<Result<(), Error>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Top,
    InList,
    UnderListKey,
}

/// Reads one value, and gives it back if it is neither a record nor a list of them.
struct Reading<'s, 'a, 'v>(&'s mut Stream<'a, 'v>, Place);

impl<'a, 'v> Stream<'a, 'v> {
    fn at(&mut self, place: Place) -> Reading<'_, 'a, 'v> {
        Reading(self, place)
    }
}

impl<'de> DeserializeSeed<'de> for Reading<'_, '_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! as_field {
    ($($method:ident: $kind:ty),+) => {$(
        fn $method<E: serde::de::Error>(self, value: $kind) -> Result<Self::Value, E> {
            let is_field = self.1 == Place::UnderListKey;
            is_field.then(|| Some(value.into())).ok_or_else(|| E::custom("expected an object for each record"))
        }
    )+};
}

impl<'de> Visitor<'de> for Reading<'_, '_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object for each record")
    }

    as_field!(visit_str: &str, visit_bool: bool, visit_u64: u64, visit_i64: i64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        while items.next_element_seed(self.0.at(Place::InList))?.is_some() {}
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let Self(stream, place) = self;
        let before = stream.count;
        let mut object = Object::new();
        while let Some(key) = entries.next_key::<String>()? {
            let is_list_key = place != Place::InList && RECORD_LISTS.contains(&key.to_lowercase().as_str());
            let field = match is_list_key && is_one_value(stream.source) {
                true => entries.next_value_seed(stream.at(Place::UnderListKey))?,
                false => Some(entries.next_value()?),
            };
            object.extend(field.map(|value| (key, value)));
        }
        if stream.count > before || place == Place::UnderListKey {
            return Ok(Some(object.into()));
        }
        stream.count += 1;
        stream.budget.set(MAX_RECORD_BYTES);
        match (stream.visit)(object) {
            Ok(ControlFlow::Continue(())) => Ok(None),
            stopped => {
                stream.stopped = Some(stopped.map(drop));
                Err(A::Error::custom("stopped"))
            }
        }
    }
}
