//! `datapackage.json`: a Data Package, version 2.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Column, Manifest, PDB, SABDAB, columns, data_files, description, doi_url, media_type, tables,
};

pub(super) fn describe(manifest: &Manifest) -> Value {
    let (credit, tables) = (&manifest.credit, tables());
    let resources = data_files(manifest).map(|(path, hash)| {
        let row = tables.iter().find(|(name, _)| name == path).map(|(_, row)| row);
        let field = |Column { name, kind, description }| {
            json!({"name": name, "type": kind, "description": description})
        };
        json!({
            "name": path.to_lowercase().replace('/', "-").trim_end_matches(".csv"),
            "path": path,
            "type": row.map(|_| "table"),
            "mediatype": media_type(path),
            "hash": format!("sha256:{hash}"),
            "encoding": row.map(|_| "utf-8"),
            "dialect": row.map(|_| json!({"delimiter": ","})),
            "schema": row.map(|row| json!({"fields": columns(row).map(field).collect_vec()})),
        })
    });
    json!({
        "$schema": "https://datapackage.org/profiles/2.0/datapackage.json",
        "name": manifest.name.to_lowercase(),
        "id": credit.doi.as_deref().map(doi_url),
        "title": manifest.name,
        "version": manifest.version,
        "description": description(manifest),
        "homepage": credit.url,
        "created": credit.date.map(|date| format!("{date}T00:00:00Z")),
        "licenses": [{"name": credit.license_id(), "path": credit.license_url()}],
        "contributors": credit.names().map(|name| json!({"title": name})).collect_vec(),
        "sources": ([SABDAB, PDB].map(|source| json!({
            "title": format!("{} ({}; {})", source.title, source.maker, source.license),
            "path": doi_url(source.doi),
        }))),
        "resources": resources.collect_vec(),
    })
}
