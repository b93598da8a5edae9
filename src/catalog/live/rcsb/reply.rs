//! The Data API's replies. Any field may be null, and lists come in no fixed order.

use itertools::Itertools;
use serde::Deserialize;

use crate::{
    base::{Fault, PdbId, http::excerpt, parse_date},
    catalog::record::{ChainRecord, Record, joined},
    structure::{ResidueName, parent_letter, residue_name, standard_letter},
};

type List<T> = Option<Vec<Option<T>>>;

fn items<T>(list: List<T>) -> impl Iterator<Item = T> {
    list.into_iter().flatten().flatten()
}

#[derive(Deserialize)]
struct Reply {
    data: Option<Data>,
    errors: List<QueryError>,
}

#[derive(Deserialize)]
struct QueryError {
    message: String,
}

#[derive(Deserialize)]
struct Data {
    entries: List<Entry>,
    entry: Option<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    rcsb_id: PdbId,
    exptl: List<Experiment>,
    rcsb_accession_info: Accession,
    rcsb_entry_info: Option<Information>,
    polymer_entities: List<Entity>,
}

#[derive(Deserialize)]
struct Experiment {
    method: Option<String>,
}

#[derive(Deserialize)]
struct Accession {
    deposit_date: Option<String>,
    initial_release_date: Option<String>,
    revision_date: Option<String>,
    major_revision: Option<u32>,
    minor_revision: Option<u32>,
}

#[derive(Deserialize)]
struct Information {
    resolution_combined: List<f64>,
}

#[derive(Deserialize)]
struct Entity {
    entity_poly: Option<Polymer>,
    rcsb_polymer_entity_container_identifiers: Option<EntityIds>,
    polymer_entity_instances: List<Instance>,
}

#[derive(Deserialize)]
struct Polymer {
    r#type: Option<String>,
    pdbx_seq_one_letter_code: Option<String>,
    pdbx_seq_one_letter_code_can: Option<String>,
}

#[derive(Deserialize)]
struct EntityIds {
    auth_asym_ids: List<String>,
}

#[derive(Deserialize)]
struct Instance {
    rcsb_polymer_entity_instance_container_identifiers: Option<InstanceIds>,
    rcsb_polymer_instance_feature: List<Feature>,
}

#[derive(Deserialize)]
struct InstanceIds {
    asym_id: Option<String>,
    auth_asym_id: Option<String>,
}

#[derive(Deserialize)]
struct Feature {
    r#type: Option<String>,
    feature_positions: List<Stretch>,
}

#[derive(Deserialize)]
struct Stretch {
    beg_seq_id: Option<i64>,
    end_seq_id: Option<i64>,
}

/// The entries that a reply holds. With any error, even its data may be partial, and is refused.
pub(in crate::catalog) fn records(body: &[u8]) -> Result<Vec<(PdbId, Record)>, Fault> {
    let Reply { data, errors } = serde_json::from_slice(body)?;
    if let Some(error) = items(errors).next() {
        return Err(Fault::Query(excerpt(&error.message)));
    }
    let Data { entries, entry } =
        data.ok_or(Fault::Layout("it has neither data nor errors".into()))?;
    Ok(items(entries).chain(entry).map(Entry::record).collect())
}

impl Entry {
    fn record(self) -> (PdbId, Record) {
        let accession = &self.rcsb_accession_info;
        let date = |text: &Option<String>| parse_date(text.as_ref()?, None).ok();
        let [major, minor] =
            [accession.major_revision, accession.minor_revision].map(Option::unwrap_or_default);
        let resolutions = items(self.rcsb_entry_info.and_then(|info| info.resolution_combined));
        let record = Record {
            version: format!(
                "{major}.{minor} {}",
                date(&accession.revision_date).unwrap_or_default()
            ),
            released: date(&accession.initial_release_date),
            deposited: date(&accession.deposit_date),
            methods: items(self.exptl).filter_map(|experiment| experiment.method).collect(),
            resolution: resolutions.filter(|&value| value > 0.0).reduce(f64::min),
            chains: items(self.polymer_entities)
                .flat_map(Entity::chains)
                .sorted_by(|a, b| a.id.cmp(&b.id))
                .collect(),
            ..Record::default()
        };
        (self.rcsb_id, record)
    }
}

impl Entity {
    fn chains(self) -> Vec<ChainRecord> {
        let Some(chain) = self.entity_poly.and_then(Polymer::protein) else { return vec![] };
        let described =
            items(self.polymer_entity_instances).filter_map(|instance| instance.of(&chain));
        let named =
            items(self.rcsb_polymer_entity_container_identifiers.and_then(|ids| ids.auth_asym_ids));
        described
            .chain(named.map(|id| ChainRecord { id, ..chain.clone() }))
            .unique_by(|chain| chain.id.clone())
            .collect()
    }
}

impl Polymer {
    fn protein(self) -> Option<ChainRecord> {
        if self.r#type.is_some_and(|kind| !kind.starts_with("polypeptide")) {
            return None;
        }
        let canonical = self.pdbx_seq_one_letter_code_can.unwrap_or_default();
        let canonical = canonical.bytes().filter(u8::is_ascii_uppercase).collect_vec();
        let names = self.pdbx_seq_one_letter_code.as_deref().map(residue_names);
        // The canonical sequence has a modified residue's parent, but may give a fused one several letters.
        let letters = match &names {
            Some(names) if names.len() != canonical.len() => {
                names.iter().map(|&name| parent_letter(name).unwrap_or(b'X')).collect()
            }
            _ => canonical,
        };
        let modified = names.map(|names| {
            let nonstandard =
                names.into_iter().enumerate().filter(|&(_, name)| standard_letter(name).is_none());
            nonstandard.map(|(at, name)| (at, name.to_string())).collect()
        });
        let sequence = String::from_utf8(letters).ok().filter(|letters| !letters.is_empty())?;
        Some(ChainRecord {
            sequence: sequence.into(),
            whole: true,
            modified,
            ..ChainRecord::default()
        })
    }
}

/// Reads letters, with modified residues in brackets: `AC(CSO)G`.
fn residue_names(mut text: &str) -> Vec<ResidueName> {
    let mut names = Vec::new();
    loop {
        let (letters, rest) = text.split_once('(').unwrap_or((text, ""));
        names.extend(letters.bytes().filter(u8::is_ascii_uppercase).map(residue_name));
        let Some((name, rest)) = rest.split_once(')') else { return names };
        names.push(ResidueName::new(name));
        text = rest;
    }
}

impl Instance {
    fn of(self, entity: &ChainRecord) -> Option<ChainRecord> {
        let ids = self.rcsb_polymer_entity_instance_container_identifiers?;
        let features = items(self.rcsb_polymer_instance_feature);
        let gaps =
            features.filter(|feature| feature.r#type.as_deref() == Some("UNOBSERVED_RESIDUE_XYZ"));
        let index = |place: i64| place.clamp(0, entity.sequence.len() as i64) as usize;
        let gaps =
            gaps.flat_map(|feature| items(feature.feature_positions)).filter_map(|stretch| {
                let first = stretch.beg_seq_id?;
                Some(index(first.saturating_sub(1))..index(stretch.end_seq_id.unwrap_or(first)))
            });
        Some(ChainRecord {
            id: ids.auth_asym_id?,
            label: ids.asym_id,
            unobserved: Some(joined(gaps)),
            ..entity.clone()
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn chains_keep_their_modified_and_unobserved_residues() {
        let stretches =
            json!([{"beg_seq_id": 5, "end_seq_id": null}, {"beg_seq_id": 1, "end_seq_id": 2}]);
        let entity = |kind, spelled, canonical, chain| {
            json!({
            "entity_poly": {"type": kind, "pdbx_seq_one_letter_code": spelled, "pdbx_seq_one_letter_code_can": canonical},
            "polymer_entity_instances": [{
                "rcsb_polymer_entity_instance_container_identifiers": {"asym_id": "C", "auth_asym_id": chain},
                "rcsb_polymer_instance_feature": [
                    {"type": "HELIX_P", "feature_positions": [{"beg_seq_id": 3, "end_seq_id": 4}]},
                    {"type": "UNOBSERVED_RESIDUE_XYZ", "feature_positions": stretches}]}]})
        };
        let reply = json!({"data": {"entries": [null, {
            "rcsb_id": "pdb_1000AXYZ", "exptl": null, "rcsb_entry_info": {"resolution_combined": [3.1, 2.4]},
            "rcsb_accession_info": {"initial_release_date": "2028-01-05T00:00:00Z"},
            "polymer_entities": [
                entity("polypeptide(L)", "MK(CRO)(MSE)G", "MKTYGMG", "G"),
                entity("polyribonucleotide", "ACGU", "ACGU", "R"),
                entity("polypeptide(L)", "AC(CSO)\nGG", "ACCGG", "A")]}]}});
        let [(id, record)] = &records(reply.to_string().as_bytes()).unwrap()[..] else { panic!() };
        assert_eq!((id.as_str(), record.resolution), ("pdb_1000axyz", Some(2.4)));
        let [plain, fused] = &record.chains[..] else { panic!("{record:?}") };
        assert_eq!(
            (&*plain.id, plain.label.as_deref(), &*plain.sequence),
            ("A", Some("C"), "ACCGG")
        );
        assert_eq!(plain.modified, Some(vec![(2, "CSO".into())]));
        assert_eq!(plain.unobserved, Some(vec![0..2, 4..5]));
        assert_eq!(&*fused.sequence, "MKXMG");
    }
}
