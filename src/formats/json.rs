//! JSON as a stream of objects: an array of them, one to a line, or an array inside a wrapper.

use std::{cell::Cell, fmt, io, ops::ControlFlow};

use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{MAX_COLUMNS, MAX_RECORD_BYTES, OnEach, Row, Source, join_list, record_limit::RecordLimit};
use crate::error::{Error, Result};

type Object = Map<String, Value>;

/// Keys whose arrays are a record's copies, each of which gets a row.
const COPY_LISTS: [&str; 3] = ["copies", "items", "holdings"];
/// Keys of a wrapper under which the records stand.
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
    let mut stream = Stream { visit, budget: &budget, depth: 0, count: 0, stopped: None };
    let outcome = loop {
        match (&mut stream).deserialize(&mut reader) {
            Ok(()) if reader.end().is_err() => {}
            outcome => break outcome,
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

fn keys(source: &Source) -> Result<Vec<String>> {
    let (mut keys, mut known) = (Vec::new(), foldhash::HashSet::default());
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
    visit: OnEach<'v, Object>,
    budget: &'a Cell<usize>,
    /// How many arrays enclose the value being read.
    depth: usize,
    count: usize,
    stopped: Option<Result<(), Error>>,
}

impl<'de> DeserializeSeed<'de> for &mut Stream<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Stream<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object for each record")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.depth += 1;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.depth -= 1;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (mut object, before) = (Object::new(), self.count);
        while let Some(key) = entries.next_key::<String>()? {
            // Only the file's first value can be a wrapper, and a book's own "items" are its copies.
            let is_book =
                object.contains_key("title") && (object.contains_key("author") || object.contains_key("isbn"));
            let wraps = self.depth == 0 && self.count == 0 && RECORD_LISTS.contains(&key.to_lowercase().as_str());
            let field = match wraps && !is_book {
                true => entries.next_value_seed(RecordsOrField(self))?,
                false => Some(entries.next_value()?),
            };
            object.extend(field.map(|value| (key, value)));
        }
        if self.count > before {
            return Ok(());
        }
        self.count += 1;
        self.budget.set(MAX_RECORD_BYTES);
        match (self.visit)(object) {
            Ok(ControlFlow::Continue(())) => Ok(()),
            stopped => {
                self.stopped = Some(stopped.map(drop));
                Err(A::Error::custom("stopped"))
            }
        }
    }
}

/// Under a wrapper's key stand the records, unless it is a record's own field, as in `"library": "Central"`.
struct RecordsOrField<'s, 'a, 'v>(&'s mut Stream<'a, 'v>);

impl<'de> DeserializeSeed<'de> for RecordsOrField<'_, '_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! as_field {
    ($($method:ident: $kind:ty),+) => {$(
        fn $method<E>(self, value: $kind) -> Result<Self::Value, E> {
            Ok(Some(value.into()))
        }
    )+};
}

impl<'de> Visitor<'de> for RecordsOrField<'_, '_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("records or a field")
    }

    as_field!(visit_str: &str, visit_bool: bool, visit_u64: u64, visit_i64: i64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        self.0.visit_seq(items).map(|()| None)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        self.0.visit_map(entries).map(|()| None)
    }
}
