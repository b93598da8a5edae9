//! Chai-1: a flat folder with no job name. Local runs number their samples, and the web server its ranks.

use super::{
    Confidence, Found, Location, PaeFile, Predictor, SubmissionError,
    input::{Batch, Input, InputFile},
    number_after, numpy,
};

pub(super) struct Chai;

impl Predictor for Chai {
    fn name(&self) -> &'static str {
        "Chai-1"
    }

    fn input(&self) -> Option<&'static dyn Input> {
        Some(&Self)
    }

    fn recognise(&self, at: &Location) -> Option<Found> {
        let (job, tag) = at.stem.rsplit_once("pred.")?;
        let (index, rank) = (number_after(tag, "model_idx_"), number_after(tag, "rank_"));
        let named = Confidence {
            sample: Some(index.or(rank)?),
            rank: rank.and_then(|r| r.checked_add(1)),
            ..Confidence::default()
        };
        // A local run writes no PAE; these are the names that the server and wrappers give it.
        let names = [".", "_"]
            .iter()
            .flat_map(|joint| ["npy", "npz"].map(|kind| format!("{job}pae{joint}{tag}.{kind}")));
        Some(Found {
            job: job.to_owned(),
            depth: usize::from(at.folder_name(0).starts_with("trunk_")),
            named,
            summary: format!("{job}scores.{tag}.{}", if rank.is_some() { "json" } else { "npz" }),
            pae: names.map(|name| PaeFile::new(name, "pae")).collect(),
            ..Found::default()
        })
    }

    fn read_confidence(
        &self,
        at: &Location,
        found: &Found,
        into: &mut Confidence,
    ) -> Result<(), SubmissionError> {
        if found.summary.ends_with(".json") {
            return at.read_summary(&found.summary, "aggregate_score", into);
        }
        let Some(scores) = at.read(&found.summary)? else { return Ok(()) };
        let scalar = |key| {
            let array =
                numpy::read(&scores, key).map_err(|cause| at.fault(&found.summary, cause))?;
            Ok::<_, SubmissionError>(
                array
                    .and_then(|a| a.values.first().copied().map(f64::from))
                    .filter(|v| v.is_finite()),
            )
        };
        (into.score, into.ptm, into.iptm) =
            (scalar("aggregate_score")?, scalar("ptm")?, scalar("iptm")?);
        Ok(())
    }
}

impl Input for Chai {
    fn models(&self) -> &'static [&'static str] {
        &["chai-1"]
    }

    fn files(&self, batch: &Batch) -> Vec<InputFile> {
        batch.each("fasta", |job| {
            job.chains().map(|(id, sequence)| format!(">protein|name={id}\n{sequence}\n")).collect()
        })
    }

    /// Its files have no job name, so each job gets a folder that has.
    fn command(&self, batch: &Batch) -> String {
        let output = batch.output();
        batch.for_each_seed(&format!(
            "for job in {}/*.fasta; do chai-lab fold --use-msa-server --seed $seed \"$job\" \
             {output}/$(basename \"$job\" .fasta)/seed_$seed; done",
            batch.folder
        ))
    }
}
