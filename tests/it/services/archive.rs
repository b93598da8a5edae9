//! Entries in the live services' formats.

use std::{collections::BTreeMap, io::Write};

use abag::{
    base::PdbId,
    catalog::{AntigenKind, Catalog, Chain, Entry, Instance},
};
use itertools::Itertools;
use serde_json::{Value, json};

pub struct Held {
    pub entry: Entry,
    pub revision: u32,
    /// Whether SAbDab lists it.
    pub listed: bool,
    /// The method and resolution to give for an entry of which the PDB's are not known.
    pub stand_in: (String, Option<f64>),
}

pub struct Archive {
    pub entries: BTreeMap<PdbId, Held>,
    /// The list of removed entries. The Data API doesn't know them, but their files remain.
    pub removed: serde_json::Map<String, Value>,
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl Archive {
    /// Serves what a local sync found.
    pub fn of(catalog: &Catalog) -> Self {
        let held = |entry: &Entry| Held {
            entry: entry.clone(),
            revision: 0,
            listed: true,
            stand_in: ("X-RAY DIFFRACTION".into(), Some(2.0)),
        };
        Self {
            entries: catalog
                .entries()
                .iter()
                .map(|entry| (entry.id.clone(), held(entry)))
                .collect(),
            removed: Default::default(),
        }
    }

    pub fn held(&mut self, id: &PdbId) -> &mut Held {
        self.entries.get_mut(id).unwrap()
    }

    pub fn reply(&self, path: &str, body: &str) -> (u16, Vec<u8>) {
        let of_json = |value: Value| Some(value.to_string().into_bytes());
        let found = match path {
            "/api/stats/summary" => of_json(
                json!({"antibody_instances": self.instances().count(), "last_update": "Wed 11 Nov 2026 07:46:33"}),
            ),
            "/api/download/all-summary" => Some(self.summary()),
            "/api/rcsb-pdb-annotations" => of_json(self.instances().map(annotation).collect()),
            "/pub/pdb/holdings/all_removed_entries.json.gz" => {
                Some(gzip(json!(self.removed).to_string().as_bytes()))
            }
            "/graphql" => of_json(self.query(&serde_json::from_str(body).unwrap())),
            _ => self.file(path),
        };
        found.map_or((404, b"<html><h1>Not Found</h1></html>".to_vec()), |bytes| (200, bytes))
    }

    fn instances(&self) -> impl Iterator<Item = (&Entry, &Instance)> {
        let listed = self.entries.values().filter(|held| held.listed).map(|held| &held.entry);
        listed.flat_map(|entry| entry.instances.iter().map(move |instance| (entry, instance)))
    }

    fn summary(&self) -> Vec<u8> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record("PDB Hchain Lchain model antigen_chain antigen_type date compound chainsharing_construct light_ctype".split(' ')).unwrap();
        for (entry, instance) in self.instances() {
            let [heavy, light] = own_ids(instance).map(Option::unwrap_or_default);
            let date =
                entry.facts.as_ref().and_then(|facts| facts.deposited).or(entry.listed).unwrap();
            let chains = instance.antigens.iter().map(|antigen| &antigen.chain).join("|");
            let kinds =
                instance.antigens.iter().map(|antigen| kind_name(antigen.kind)).unique().join("|");
            let (id, date) = (entry.id.extended(), date.format("%Y/%m/%d").to_string());
            let construct = if instance.scfv { "SCFV" } else { "" };
            table
                .write_record([
                    &id,
                    &heavy,
                    &light,
                    "0",
                    &chains,
                    &kinds,
                    &date,
                    "A title, in quotes",
                    construct,
                    "",
                ])
                .unwrap();
        }
        table.into_inner().unwrap()
    }

    fn query(&self, request: &Value) -> Value {
        let ids =
            request["variables"]["ids"].as_array().unwrap().iter().map(|id| id.as_str().unwrap());
        let current = ids.filter(|id| !self.removed.contains_key(&id.to_uppercase()));
        let held = current
            .filter_map(|id| self.entries.get(&id.parse().unwrap()))
            .filter(|held| !held.entry.chains.is_empty());
        let in_full = request["query"].as_str().unwrap().contains("polymer_entities");
        json!({"data": {"entries": held.rev().map(|held| held.description(in_full)).collect_vec()}})
    }

    fn file(&self, path: &str) -> Option<Vec<u8>> {
        let id = path.strip_prefix("/download/")?.strip_suffix(".cif.gz")?.parse().ok()?;
        let held = self.entries.get(&id)?;
        Some(gzip(
            format!("{}# revision {}\n", held.entry.structure().ok()?.to_mmcif(), held.revision)
                .as_bytes(),
        ))
    }
}

impl Held {
    fn description(&self, in_full: bool) -> Value {
        let Self { entry, revision, .. } = self;
        let mut description = json!({
            "rcsb_id": entry.id.as_str().to_uppercase(),
            "rcsb_accession_info": {"revision_date": "2026-01-07T00:00:00Z", "major_revision": 1, "minor_revision": revision},
        });
        if in_full {
            let facts = entry.facts.as_ref();
            let released = facts.and_then(|facts| facts.released).or(entry.listed).unwrap();
            let (methods, resolution) = facts
                .map_or((vec![self.stand_in.0.clone()], self.stand_in.1), |facts| {
                    (facts.methods.clone(), facts.resolution)
                });
            description["rcsb_accession_info"]["initial_release_date"] =
                json!(format!("{released}T00:00:00Z"));
            description["rcsb_accession_info"]["deposit_date"] =
                json!(facts.and_then(|facts| facts.deposited));
            description["exptl"] = methods.iter().map(|method| json!({"method": method})).collect();
            description["rcsb_entry_info"] =
                json!({"resolution_combined": resolution.map(|value| [value])});
            description["polymer_entities"] = entry.chains.iter().rev().map(entity).collect();
        }
        description
    }
}

fn entity(chain: &Chain) -> Value {
    let mut spelled = chain.sequence.chars().map(String::from).collect_vec();
    for (at, name) in chain.modified.iter().flatten() {
        spelled[*at] = format!("({name})");
    }
    let gaps = chain
        .unobserved
        .iter()
        .flatten()
        .map(|gap| json!({"beg_seq_id": gap.start + 1, "end_seq_id": gap.end}));
    json!({
        "entity_poly": {"type": "polypeptide(L)", "pdbx_seq_one_letter_code": spelled.concat(), "pdbx_seq_one_letter_code_can": chain.sequence},
        "polymer_entity_instances": [{
            "rcsb_polymer_entity_instance_container_identifiers": {"asym_id": chain.label, "auth_asym_id": chain.id},
            "rcsb_polymer_instance_feature": [{"type": "UNOBSERVED_RESIDUE_XYZ", "feature_positions": gaps.collect_vec()}],
        }],
    })
}

/// SAbDab2 numbers the domains that share a chain.
fn own_ids(instance: &Instance) -> [Option<String>; 2] {
    match (instance.heavy.clone(), instance.light.clone()) {
        (Some(heavy), Some(light)) if heavy == light => [Some(heavy + "1"), Some(light + "2")],
        (heavy, light) => [heavy, light],
    }
}

fn annotation((entry, instance): (&Entry, &Instance)) -> Value {
    let chain = |own: Option<String>, author: &Option<String>| {
        own.map(|own| json!({"SAbDab auth_asym_id": own, "PDB auth_asym_id": author}))
    };
    let [heavy, light] = own_ids(instance);
    // Classic SAbDab gives a small molecule a polymer's id, which SAbDab2 never does.
    let antigens = instance.antigens.iter().filter(|antigen| antigen.kind.is_amino_acids()).map(|antigen| {
        json!({"SAbDab auth_asym_id": antigen.chain, "PDB auth_asym_id": antigen.chain, "entity type": kind_name(antigen.kind)})
    });
    json!({
        "PDB ID": entry.id.extended(),
        "heavy chain": chain(heavy, &instance.heavy),
        "light chain": chain(light, &instance.light),
        "antigen_instances": antigens.collect_vec(),
    })
}

fn kind_name(kind: AntigenKind) -> String {
    match kind {
        AntigenKind::NucleicAcid => "DNA".into(),
        AntigenKind::Carbohydrate => "SUGAR".into(),
        kind => kind.to_string().to_uppercase(),
    }
}
