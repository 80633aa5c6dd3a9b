//! The OpenAPI 3.1 document, whose schemas are JSON Schema 2020-12 as schemars writes it.

use axum::http::Method;
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde::Serialize;
use serde_json::{Value, json};

use crate::access::{Action, Needs};
use crate::error::Refusal;

pub struct Document {
    paths: Value,
    receipts: SchemaGenerator,
}

pub struct Described<'a> {
    pub method: &'a Method,
    pub path: &'a str,
    pub action: Action,
    pub summary: &'a str,
    pub input: Input,
    pub request: &'a Value,
    /// Nothing, for a file.
    pub receipt: Option<Value>,
}

impl Default for Document {
    fn default() -> Self {
        let in_components = |settings: &mut SchemaSettings| settings.definitions_path = "/components/schemas".into();
        Self {
            paths: json!({}),
            receipts: SchemaSettings::draft2020_12().for_serialize().with(in_components).into_generator(),
        }
    }
}

impl Document {
    pub fn schema_of<T: JsonSchema>(&mut self) -> Value {
        self.receipts.subschema_for::<T>().to_value()
    }

    pub fn add(&mut self, route: Described) {
        let Described { method, path, action, summary, input, request, receipt } = route;
        let file = json!({"schema": {"type": "string", "format": "binary"}});
        let as_json = |schema: &Value| json!({"application/json": {"schema": schema}});
        let content =
            receipt.as_ref().map_or_else(|| json!({"text/csv": file, "application/octet-stream": file}), as_json);
        let mut operation = json!({
            "operationId": format!("{method}{path}").to_lowercase().replace(['{', '}'], "").replace("/api", "").replace(['/', '-'], "_"),
            "summary": summary,
            "security": match action.needs() {
                Needs::Nothing => json!([]),
                Needs::OwnerOr(least) | Needs::Staff(least) => json!([{"token": [least]}]),
            },
            "parameters": parameters(path, (input != Input::Json).then_some(request), can_rehearse(method, action)),
            "responses": {
                "200": {"description": "Done", "content": content},
                "default": {"description": "Refused, or failed", "content": as_json(&self.schema_of::<Failure>())},
            },
        });
        match input {
            Input::Json => {
                operation["requestBody"] =
                    json!({"required": request["required"].is_array(), "content": as_json(request)})
            }
            Input::File => {
                operation["requestBody"] = json!({"required": true, "content": {"application/octet-stream": file}})
            }
            Input::Query => {}
        }
        self.paths[path][method.as_str().to_lowercase()] = operation;
    }

    pub fn finish(mut self) -> Value {
        json!({
            "openapi": "3.1.0",
            "info": {
                "title": "bookdesk",
                "version": env!("CARGO_PKG_VERSION"),
                "description": "A library's catalogue and lending desk. Dates are YYYY-MM-DD, and money is in minor units.",
            },
            "paths": self.paths,
            "components": {
                "schemas": self.receipts.take_definitions(true),
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        })
    }
}

fn parameters(path: &str, query: Option<&Value>, can_rehearse: bool) -> Vec<Value> {
    let subject = path.split(['{', '}']).nth(1);
    let subject = subject.map(
        |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string", "minLength": 1}}),
    );
    let query = query.unwrap_or(&Value::Null);
    let parameter = |(name, schema): (&String, &Value)| {
        // A query has no null.
        let mut schema = schema.clone();
        schema["type"] = schema["type"].get(0).unwrap_or(&schema["type"]).clone();
        schema
            .get_mut("enum")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|words| words.retain(Value::is_string));
        let is_required = query["required"].as_array().is_some_and(|names| names.iter().any(|known| known == name));
        json!({"name": name, "in": "query", "required": is_required, "schema": schema})
    };
    let dry_run = json!({"name": "dry_run", "in": "query", "description": "Give the receipt, and keep nothing", "schema": {"type": "boolean"}});
    let fields = query["properties"].as_object().into_iter().flatten().map(parameter);
    subject.into_iter().chain(fields).chain(can_rehearse.then_some(dry_run)).collect()
}

/// The one shape of every error.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    pub error: Refusal,
}

/// Where a route's request is read from.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Query,
    Json,
    /// The query, with a file for the body.
    File,
}

/// Whether a route takes `?dry_run=true`.
pub fn can_rehearse(method: &Method, action: Action) -> bool {
    !method.is_safe() && action.needs() != Needs::Nothing
}
