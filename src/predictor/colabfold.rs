//! ColabFold: one flat folder for many jobs, with a structure and a score file for each model.

use itertools::Itertools;

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError, Tokens,
    input::{Batch, Input, InputFile},
    json,
};

pub(super) struct ColabFold;

/// The number after `label` among a name's words, wherever users have added others.
fn labelled(name: &str, label: &str) -> Option<u64> {
    name.split('_').skip_while(|word| *word != label).nth(1)?.parse().ok()
}

impl Predictor for ColabFold {
    fn name(&self) -> &'static str {
        "ColabFold"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let unrelaxed = at.stem.rsplit_once("_unrelaxed_");
        let (job, tag) = unrelaxed.or_else(|| at.stem.rsplit_once("_relaxed_"))?;
        let named = Confidence {
            seed: labelled(tag, "seed"),
            sample: Some(labelled(tag, "model")?),
            rank: labelled(tag, "rank"),
            ..Confidence::default()
        };
        let summary = format!("{job}_scores_{tag}.json");
        let mut pae = vec![PaeFile::new(summary.clone(), "pae")];
        if named.rank == Some(1) {
            pae.push(PaeFile::new(
                format!("{job}_predicted_aligned_error_v1.json"),
                "predicted_aligned_error",
            ));
        }
        let is_twin = unrelaxed.is_none() && at.has_structure(&format!("{job}_unrelaxed_{tag}."));
        Some(Found { job: job.to_owned(), is_twin, named, summary, pae, ..Found::default() })
    }

    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        let Some(scores) = at.read(&found.summary)? else { return Ok(()) };
        (into.ptm, into.iptm) = (json::value(&scores, "ptm"), json::value(&scores, "iptm"));
        let mean_plddt = || {
            json::value::<Vec<f64>>(&scores, "plddt")
                .map(|all| all.iter().sum::<f64>() / all.len().max(1) as f64)
        };
        // The score itself is not stored, only what it was made from.
        let config = at.read("config.json")?.unwrap_or_default();
        into.score =
            match (json::value::<String>(&config, "rank_by").as_deref(), into.iptm.zip(into.ptm)) {
                (Some("ptm"), _) => into.ptm,
                (Some("iptm"), _) => into.iptm,
                (Some("plddt"), _) | (_, None) => mean_plddt(),
                (_, Some((iptm, ptm))) => Some(0.8 * iptm + 0.2 * ptm),
            };
        Ok(())
    }

    fn tokens(&self) -> &'static [Tokens] {
        &[Tokens::ModifiedWhole]
    }
}

impl Input for ColabFold {
    fn models(&self) -> &'static [&'static str] {
        &["colabfold"]
    }

    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        batch.each("fasta", |job| {
            format!(">{}\n{}\n", job.name, job.chains().map(|(_, sequence)| sequence).join(":"))
        })
    }

    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        let (folder, seeds) = (&batch.folder, batch.seeds.end());
        format!(
            "colabfold_batch --model-type alphafold2_multimer_v3 --num-seeds {seeds} {folder} {output}"
        )
    }
}
