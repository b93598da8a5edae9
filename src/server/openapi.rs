//! The API's description, made from the table of routes and the Rust types.

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use super::{
    call::COOKIE,
    routes::{Handler, operations},
};
use crate::api::Problem;

type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

#[derive(Clone, Copy)]
pub(super) enum Access {
    Anyone,
    OwnerOrPublished,
    Token,
}

enum Content {
    Nothing,
    Json(SchemaOf),
    File(&'static str),
}

pub(super) struct Operation {
    pub method: &'static str,
    pub path: &'static str,
    /// `None` for the upload, which streams.
    pub handler: Option<Handler>,
    summary: &'static str,
    access: Access,
    query: Option<SchemaOf>,
    reply: Content,
}

impl Operation {
    pub fn new(
        method: &'static str,
        path: &'static str,
        summary: &'static str,
        handler: Option<Handler>,
    ) -> Self {
        Self {
            method,
            path,
            handler,
            summary,
            access: Access::Anyone,
            query: None,
            reply: Content::Nothing,
        }
    }

    pub fn access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    pub fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    pub fn json<T: JsonSchema>(self) -> Self {
        Self { reply: Content::Json(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn file(self, media_type: &'static str) -> Self {
        Self { reply: Content::File(media_type), ..self }
    }

    fn parameters(&self, schemas: &mut SchemaGenerator) -> Vec<Value> {
        let names =
            self.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let in_path = names.map(|name| {
            json!({"name": name.trim_start_matches('*'), "in": "path", "required": true, "schema": {"type": "string"}})
        });
        let query = self.query.map(|of| of(schemas).to_value()).unwrap_or_default();
        let in_query =
            query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
                let is_required =
                    query["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
                json!({"name": name, "in": "query", "required": is_required, "schema": schema})
            });
        in_path.chain(in_query).collect()
    }

    fn describe(&self, schemas: &mut SchemaGenerator) -> Value {
        let as_json = |about: &str, schema: Schema| json!({"description": about, "content": {"application/json": {"schema": schema}}});
        let mut responses = match self.reply {
            Content::Nothing => json!({"204": {"description": "Done"}}),
            Content::Json(of) => json!({"200": as_json("The answer", of(schemas))}),
            Content::File(kind) => {
                json!({"200": {"description": "The file", "content": {kind: {}}}})
            }
        };
        responses["default"] =
            as_json("A refusal, with its reason", schemas.subschema_for::<Problem>());
        let security = match self.access {
            Access::Anyone => json!([]),
            Access::OwnerOrPublished => json!([{}, {"token": []}, {"session": []}]),
            Access::Token => json!([{"token": []}, {"session": []}]),
        };
        let mut operation = json!({
            "summary": self.summary, "security": security, "parameters": self.parameters(schemas), "responses": responses,
        });
        if self.handler.is_none() {
            operation["responses"]["202"] = operation["responses"]["200"].clone();
            operation["requestBody"] =
                json!({"required": true, "content": {"application/octet-stream": {}}});
        }
        operation
    }
}

pub(super) fn document() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let (mut schemas, mut paths) = (settings.into_generator(), Map::new());
    for operation in operations() {
        paths.entry(operation.path.replace('*', "")).or_insert(json!({}))[operation.method] =
            operation.describe(&mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "abag", "version": env!("CARGO_PKG_VERSION"), "description": "Releases, submissions and leaderboards of antibody-antigen benchmarks."},
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "session": {"type": "apiKey", "in": "cookie", "name": COOKIE, "description": "A change also needs the header X-Abag-Page."},
            },
        },
    })
}
