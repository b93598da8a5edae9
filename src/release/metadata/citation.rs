//! `CITATION.cff`, version 1.2.0.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Manifest, PDB, SABDAB, Upstream, description, without_nulls};

/// Each value is written as JSON, which is YAML that no reader takes for a date or a number.
pub(super) fn text(manifest: &Manifest) -> String {
    let credit = &manifest.credit;
    let author = |name: &str| match name.split_once(", ") {
        Some((family, given)) => json!({"family-names": family, "given-names": given}),
        None => json!({"name": name}),
    };
    let references = [SABDAB, PDB].map(|Upstream { title, maker, doi, license }| {
        json!({
            "type": "database", "title": title, "authors": [{"name": maker}], "doi": doi,
            "license": license,
        })
    });
    let citation = without_nulls(json!({
        "cff-version": "1.2.0",
        "message": "If you use this benchmark, cite it with its version, and cite SAbDab and the PDB.",
        "type": "dataset",
        "title": manifest.name,
        "version": manifest.version,
        "abstract": description(manifest),
        "authors": credit.names().map(author).collect_vec(),
        "license": credit.license_id(),
        "license-url": credit.license_url(),
        "url": credit.url,
        "doi": credit.doi,
        "date-released": credit.date,
        "references": references,
    }));
    let entry = |(key, value): (&String, &Value)| match value.as_array() {
        Some(items) => format!("{key}:\n  - {}\n", items.iter().join("\n  - ")),
        None => format!("{key}: {value}\n"),
    };
    citation.as_object().into_iter().flatten().map(entry).collect()
}
