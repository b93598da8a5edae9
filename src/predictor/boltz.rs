//! Boltz-1 and Boltz-2: a folder for each job under `predictions`, best model first.

use serde_json::json;

use super::{
    Confidence, Found, Location, PaeFile, Predictor, Tokens,
    input::{Batch, Input, InputFile},
    split_number,
};

pub(super) struct Boltz;

impl Predictor for Boltz {
    fn name(&self) -> &'static str {
        "Boltz"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let (job, index) = split_number(at.stem, "_model_")?;
        let (summary, pae) =
            (format!("confidence_{}.json", at.stem), format!("pae_{}.npz", at.stem));
        let in_place = (at.folder_name(1), at.folder_name(0)) == ("predictions", job)
            && !job.starts_with("fold_");
        (at.exists(&summary) || at.exists(&pae) || in_place).then(|| Found {
            job: job.to_owned(),
            named: Confidence {
                sample: Some(index),
                rank: index.checked_add(1),
                ..Confidence::default()
            },
            summary,
            pae: vec![PaeFile::new(pae, "pae")],
            plddt: Some(format!("plddt_{}.npz", at.stem)),
            ..Found::default()
        })
    }

    fn score_key(&self) -> &'static str {
        "confidence_score"
    }

    /// Boltz-1's way, then Boltz-2's. Nothing in the output says which ran, but only one can fit.
    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::ModifiedByAtom, Tokens::ModifiedWhole]
    }
}

impl Input for Boltz {
    fn models(&self) -> &'static [&'static str] {
        &["boltz", "boltz-2", "boltz-1"]
    }

    /// Every value is quoted, since YAML reads the ids N and Y as booleans.
    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        batch.each("yaml", |job| {
            let proteins = job.entities.iter().map(|entity| {
                let (ids, sequence) = (json!(entity.ids), json!(entity.sequence));
                format!("  - protein:\n      id: {ids}\n      sequence: {sequence}\n")
            });
            format!("version: 1\nsequences:\n{}", proteins.collect::<String>())
        })
    }

    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        let model = if batch.model == "boltz-1" { "boltz1" } else { "boltz2" };
        batch.for_each_seed(&format!(
            "boltz predict {} --model {model} --use_msa_server --diffusion_samples 5 \
             --write_full_pae --seed $seed --out_dir {output}/seed_$seed",
            batch.folder
        ))
    }
}
