//! Reading a query, a form or a JSON body as an operation's request, by that request's schema.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Error, Refusal, Result};
use crate::values::{Money, text};

const MAX_FORM_FIELDS: usize = 100;

/// The names and values of a query or a form, in order.
#[derive(Debug, Clone, Default)]
pub struct Fields(pub Vec<(String, String)>);

/// A request type's schema, with nothing left to look up elsewhere.
pub struct Shape(pub Value);

impl Fields {
    fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// What is still as the form showed it is left out, so that an edit keeps what others have changed meanwhile.
    pub fn of_form(body: &[u8]) -> Result<Self> {
        let all = Self::parse(body);
        if all.0.len() > MAX_FORM_FIELDS {
            return Err(invalid(format!("a form has at most {MAX_FORM_FIELDS} fields")));
        }
        let is_as_shown = |name: &str| all.find(&shown_as(name)).is_some_and(|shown| shown == all.get(name));
        Ok(Self(all.0.iter().filter(|(name, _)| !is_as_shown(name)).cloned().collect()))
    }

    /// A form sends its empty fields too, and in a query they mean nothing.
    pub fn of_query(query: &str) -> Self {
        Self(Self::parse(query.as_bytes()).0.into_iter().filter(|(_, value)| !value.trim().is_empty()).collect())
    }

    /// The last of that name, so that a ticked box overrules a hidden field before it.
    pub fn find(&self, name: &str) -> Option<&str> {
        self.0.iter().rev().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn get(&self, name: &str) -> &str {
        self.find(name).unwrap_or_default()
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        let value = self.find(name).map(str::to_owned);
        self.0.retain(|(known, _)| known != name);
        value
    }

    /// For a page, whose form has other fields beside the request's.
    pub fn decode<T: DeserializeOwned + JsonSchema>(&self) -> Result<T> {
        let shape = Shape::of::<T>();
        let known = self.0.iter().filter(|(name, _)| shape.property(name).is_some());
        shape.read(shape.typed(&Self(known.cloned().collect()))?)
    }
}

impl Shape {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let mut schema = settings.into_generator().subschema_for::<T>();
        schema.insert("additionalProperties".to_owned(), false.into());
        Self(schema.to_value())
    }

    fn property(&self, name: &str) -> Option<&Value> {
        self.0["properties"].get(name)
    }

    /// The fields as JSON. An empty one is left out, unless it is free text, where empty means "clear it".
    pub fn typed(&self, fields: &Fields) -> Result<Value> {
        let mut object = Map::new();
        for (name, given) in &fields.0 {
            let property = self.property(name).unwrap_or(&Value::Null);
            let kind = property["type"].get(0).unwrap_or(&property["type"]).as_str().unwrap_or("string");
            let is_text = kind == "string" && property["format"].is_null() && property["enum"].is_null();
            let unreadable = |what: &str| invalid(format!("{name}: \"{}\" is not {what}", text::excerpt(given, 40)));
            let value = match kind {
                "array" => {
                    let earlier = object.remove(name).and_then(|list| list.as_array().cloned()).unwrap_or_default();
                    earlier.into_iter().chain(given.split('\n').map(|line| line.trim().into())).collect()
                }
                _ if given.trim().is_empty() && !is_text => continue,
                _ if property["format"] == "minor-units" => given.parse::<Money>().map_err(invalid)?.0.into(),
                "integer" => given.trim().parse::<i64>().map_err(|_| unreadable("a whole number"))?.into(),
                "number" => given.trim().parse::<serde_json::Number>().map_err(|_| unreadable("a number"))?.into(),
                "boolean" => given.parse::<bool>().map_err(|_| unreadable("true or false"))?.into(),
                _ => given.as_str().into(),
            };
            object.insert(name.clone(), value);
        }
        Ok(object.into())
    }

    /// A field that the request lacks is refused: passed over, a misspelt one would change what is done.
    pub fn read<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        let object = value.as_object().ok_or_else(|| invalid("the body must be a JSON object".to_owned()))?;
        if let Some(name) = object.keys().find(|name| self.property(name).is_none()) {
            let known: Vec<&str> =
                self.0["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
            let others = if known.is_empty() { String::new() } else { format!("; there are {}", known.join(", ")) };
            return Err(invalid(format!("there is no field \"{}\"{others}", text::excerpt(name, 40))));
        }
        serde_path_to_error::deserialize(value).map_err(|error| invalid(error.to_string()))
    }
}

/// The hidden field that has what an edit's field began with.
pub fn shown_as(name: &str) -> String {
    format!("shown_{name}")
}

pub fn invalid(why: String) -> Error {
    Refusal::invalid("invalid_request", format!("That can't be read: {}.", text::excerpt(&why, 300))).into()
}

/// An address with a query, from which empty values are left out.
pub fn link<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let given = query.into_iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}
