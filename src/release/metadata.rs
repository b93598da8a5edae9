//! The files by which other tools find, check and cite a release.

mod citation;
mod credit;
mod croissant;
mod package;

use serde_json::Value;

pub use credit::{Credit, CreditError};

use super::{
    Manifest,
    open::{AUDIT, LEDGER, TARGETS},
};
use crate::curate::{Alternative, Decision, Nearest, Properties};

const SABDAB: Upstream = Upstream {
    title: "SAbDab: the structural antibody database",
    maker: "Oxford Protein Informatics Group",
    doi: "10.1093/nar/gkt1043",
    license: "CC-BY-4.0",
};
const PDB: Upstream = Upstream {
    title: "Protein Data Bank",
    maker: "wwPDB consortium",
    doi: "10.1093/nar/gky949",
    license: "CC0-1.0",
};

/// A source that every release must credit.
struct Upstream {
    title: &'static str,
    maker: &'static str,
    doi: &'static str,
    license: &'static str,
}

fn doi_url(doi: &str) -> String {
    format!("https://doi.org/{doi}")
}

/// The name and the text of each file. They hash every file that the manifest lists so far.
pub(super) fn files(manifest: &Manifest) -> [(&'static str, String); 3] {
    [
        ("datapackage.json", format!("{:#}\n", without_nulls(package::describe(manifest)))),
        ("croissant.json", format!("{:#}\n", without_nulls(croissant::describe(manifest)))),
        ("CITATION.cff", citation::text(manifest)),
    ]
}

/// Each table that a release may have, and the JSON Schema of its rows.
pub(crate) fn tables() -> [(&'static str, Value); 5] {
    use schemars::schema_for;
    let tables = [
        (TARGETS, schema_for!(Properties)),
        (LEDGER, schema_for!(Decision)),
        (AUDIT, schema_for!(Decision)),
        ("identity.csv", schema_for!(Nearest)),
        ("alternatives.csv", schema_for!(Alternative)),
    ];
    tables.map(|(name, schema)| (name, schema.to_value()))
}

/// A column of a table.
struct Column<'a> {
    name: &'a str,
    /// `string`, `date`, `integer`, `number` or `boolean`.
    kind: &'a str,
    description: Option<&'a str>,
}

fn columns<'a>(row: &'a Value) -> impl Iterator<Item = Column<'a>> {
    row["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let kind = schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("string");
        let kind = if schema["format"] == "date" { "date" } else { kind };
        Column { name, kind, description: schema["description"].as_str() }
    })
}

fn description(manifest: &Manifest) -> String {
    let Manifest { targets, cutoff, content_hash, .. } = manifest;
    let warning = if manifest.complete { "" } else { " Incomplete: leakage may be hidden." };
    format!(
        "{} antibody-antigen complexes from SAbDab and the Protein Data Bank, for testing structure \
         predictors that were trained on entries released up to {cutoff}.{warning} Content hash: \
         {content_hash}.",
        targets.len()
    )
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("csv") => "text/csv",
        Some("gz") => "application/gzip",
        _ => "text/plain",
    }
}

/// The files that hold data, and their hashes.
fn data_files(manifest: &Manifest) -> impl Iterator<Item = (&String, &String)> {
    manifest.files.iter().filter(|(path, _)| !path.ends_with(".html") && !path.ends_with(".md"))
}

/// These formats say that something is unknown by leaving its key out.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(fields) => {
            let known = fields.into_iter().filter(|(_, value)| !value.is_null());
            known.map(|(key, value)| (key, without_nulls(value))).collect()
        }
        other => other,
    }
}
