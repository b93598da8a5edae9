//! `croissant.json`: Croissant 1.0.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Column, Manifest, PDB, SABDAB, TARGETS, columns, data_files, description, doi_url, media_type,
    tables,
};

/// The terms that the standard context puts in Croissant's own namespace.
const TERMS: &str = "citeAs column extract field fileProperty fileObject fileSet format includes \
    isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace \
    samplingRate separator source subField transform equivalentProperty";

fn context() -> Value {
    let mut context = json!({
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/",
        "rai": "http://mlcommons.org/croissant/RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "data": {"@id": "cr:data", "@type": "@json"},
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
        "examples": {"@id": "cr:examples", "@type": "@json"},
    });
    TERMS.split_whitespace().for_each(|term| context[term] = format!("cr:{term}").into());
    context
}

fn field(Column { name, kind, description }: Column) -> Value {
    let data_type = match kind {
        "integer" => "sc:Integer",
        "number" => "sc:Float",
        "boolean" => "sc:Boolean",
        "date" => "sc:Date",
        _ => "sc:Text",
    };
    json!({
        "@type": "cr:Field",
        "@id": format!("targets/{name}"),
        "name": name,
        "description": description,
        "dataType": data_type,
        "source": {"fileObject": {"@id": TARGETS}, "extract": {"column": name}},
    })
}

pub(super) fn describe(manifest: &Manifest) -> Value {
    let (credit, [(_, targets), ..]) = (&manifest.credit, tables());
    let creator = |name: &str| json!({"@type": if name.contains(',') { "sc:Person" } else { "sc:Organization" }, "name": name});
    let files = data_files(manifest).map(|(path, hash)| {
        json!({
            "@type": "cr:FileObject", "@id": path, "name": path, "contentUrl": path,
            "encodingFormat": media_type(path), "sha256": hash,
        })
    });
    let doi = credit.doi.as_deref().map(doi_url);
    json!({
        "@context": context(),
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": manifest.name,
        "version": manifest.version,
        "description": description(manifest),
        "license": credit.license_url(),
        "url": credit.url.as_ref().or(doi.as_ref()),
        "identifier": doi,
        "creator": credit.names().map(creator).collect_vec(),
        "datePublished": credit.date,
        "citeAs": format!("{}. {}, version {}.", credit.names().join("; "), manifest.name, manifest.version),
        "isBasedOn": ([SABDAB, PDB].map(|source| doi_url(source.doi))),
        "distribution": files.collect_vec(),
        "recordSet": [{
            "@type": "cr:RecordSet",
            "@id": "targets",
            "name": "targets",
            "key": {"@id": "targets/target"},
            "field": columns(&targets).map(field).collect_vec(),
        }],
    })
}
