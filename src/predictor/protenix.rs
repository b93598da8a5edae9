//! Protenix: `<job>/seed_<S>/predictions`, with each seed's models best first.

use itertools::Itertools;
use serde_json::json;

use super::{
    Confidence, Found, Location, PaeFile, Predictor, Tokens,
    input::{Batch, Input, InputFile},
    number_after, split_number,
};

pub(super) struct Protenix;

impl Predictor for Protenix {
    fn name(&self) -> &'static str {
        "Protenix"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let (prefix, index) = split_number(at.stem, "_sample_")?;
        let summary = format!("{prefix}_summary_confidence_sample_{index}.json");
        let in_folder =
            number_after(at.folder_name(1), "seed_").filter(|_| at.folder_name(0) == "predictions");
        let in_name = split_number(prefix, "_seed_");
        (in_folder.is_some() || at.exists(&summary)).then(|| Found {
            job: in_name.map_or(prefix, |split| split.0).to_owned(),
            depth: if in_folder.is_some() { 2 } else { 0 },
            named: Confidence {
                seed: in_folder.or(in_name.map(|split| split.1)),
                sample: Some(index),
                rank: index.checked_add(1),
                ..Confidence::default()
            },
            summary,
            pae: vec![PaeFile::new(
                format!("{prefix}_full_data_sample_{index}.json"),
                "token_pair_pae",
            )],
            ..Found::default()
        })
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::AlphaFold3, Tokens::ModifiedByAtom]
    }
}

impl Input for Protenix {
    fn models(&self) -> &'static [&'static str] {
        &["protenix", "protenix-20250630"]
    }

    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        let jobs = batch.jobs.iter().map(|job| {
            let sequences = job.entities.iter().map(|entity| {
                json!({"proteinChain": {"sequence": entity.sequence, "count": entity.ids.len()}})
            });
            json!({
                "name": job.name,
                "modelSeeds": batch.seeds.clone().collect_vec(),
                "sequences": sequences.collect_vec(),
            })
        });
        vec![InputFile {
            path: "jobs.json".into(),
            text: format!("{:#}\n", json!(jobs.collect_vec())),
        }]
    }

    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        let weights = batch.model.strip_prefix("protenix-").unwrap_or("default");
        format!(
            "protenix pred --input {}/jobs.json --out_dir {output} --seeds {} \
             --model_name protenix_base_{weights}_v1.0.0 --use_template false \
             --need_atom_confidence true",
            batch.folder,
            batch.seeds.clone().join(",")
        )
    }
}
