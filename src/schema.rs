//! The JSON Schemas of what abag reads and writes, made from the types that do so.
//!
//! A table's schema describes one row, as an object by column name. An empty cell is null, or the
//! empty string where the column takes no null.
//!
//! ```
//! assert_eq!(abag::schema::all()["manifest"]["title"], "Manifest");
//! ```

use std::collections::BTreeMap;

use schemars::schema_for;
use serde_json::{Value, json};

use crate::{
    curate::Protocol,
    predictor::Metadata,
    release::{self, Diff, Index, Manifest},
    score,
};

/// Each schema, by the name that it has in `schemas/` before `.schema.json`.
pub fn all() -> BTreeMap<&'static str, Value> {
    let documents = [
        ("manifest", schema_for!(Manifest).to_value()),
        ("protocol", protocol_file()),
        ("index", schema_for!(Index).to_value()),
        ("submission", schema_for!(Metadata).to_value()),
        ("diff", schema_for!(Diff).to_value()),
        ("scores", score_row("Score table", &score::columns())),
        ("chain-pairs", score_row("Table of chain pairs", &score::pair_columns())),
    ];
    let tables = release::tables().map(|(file, row)| (file.trim_end_matches(".csv"), row));
    documents.into_iter().chain(tables).collect()
}

/// A protocol's file may extend another, and then holds only the keys that differ.
fn protocol_file() -> Value {
    fn loosen(schema: &mut Value) {
        if let Some(keywords) = schema.as_object_mut() {
            keywords.shift_remove("required");
            keywords.values_mut().for_each(loosen);
        }
    }
    let mut schema = schema_for!(Protocol).to_value();
    loosen(&mut schema);
    schema["properties"]["extends"] = json!({"description": "The preset or the file that gives every other key.", "type": "string"});
    schema
}

fn score_row(title: &str, columns: &[&str]) -> Value {
    let column = |&name: &&str| {
        let kind = match name {
            "method" | "target" | "model" | "status" | "message" | "capri" | "receptor"
            | "mapping" | "region" | "scheme" | "release" | "target_hash" | "shard"
            | "antibody_chain" | "antigen_chain" => json!("string"),
            "seed" | "sample" | "rank" | "format" => json!(["integer", "null"]),
            _ => json!(["number", "null"]),
        };
        (name.to_owned(), json!({"type": kind}))
    };
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        "description": format!("One row, in format {}.", score::FORMAT),
        "type": "object",
        "properties": columns.iter().map(column).collect::<Value>(),
        "required": columns,
    })
}
