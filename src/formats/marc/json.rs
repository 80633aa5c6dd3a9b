//! MARC-in-JSON: `{"leader", "fields": [{"001": "…"}, {"245": {"ind1", "ind2", "subfields": [{"a": "…"}]}}]}`.

use serde_json::{Map, Value};

use super::{Numbered, Record, Unreadable};
use crate::error::Result;
use crate::formats::{OnEach, Source, json::each_object};

pub fn each_record(source: &Source, visit: OnEach<Numbered>) -> Result<()> {
    let mut number = 0;
    each_object(source, &mut |object| {
        number += 1;
        let unreadable = || Unreadable { reason: "it is not a MARC-in-JSON record".to_owned(), bytes: Vec::new() };
        visit((number, record(&object).ok_or_else(unreadable)))
    })
}

fn record(object: &Map<String, Value>) -> Option<Record> {
    let mut record = Record::new(object.get("leader")?.as_str()?);
    for (tag, field) in entries(object.get("fields")?)? {
        match field.as_str() {
            Some(value) => record.push(tag, value),
            None => {
                let indicator = |name: &str| field[name].as_str().and_then(|text| text.chars().next()).unwrap_or(' ');
                let subfields = entries(&field["subfields"])?
                    .filter_map(|(code, value)| Some((code.chars().next()?, value.as_str()?)));
                record.push_data(tag, &String::from_iter([indicator("ind1"), indicator("ind2")]), subfields);
            }
        }
    }
    Some(record)
}

fn entries(list: &Value) -> Option<impl Iterator<Item = (&String, &Value)>> {
    Some(list.as_array()?.iter().filter_map(Value::as_object).flatten())
}
