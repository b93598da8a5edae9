//! An imaginary predictor's models of a release.

use std::{fmt::Write, fs, path::Path};

use rand::prelude::*;
use rayon::prelude::*;

use super::{Model, Quality, stream};
use crate::{
    base::file::{FileContext, FileError, StagedDir},
    release::{Release, ReleaseError, Role, Target},
};

/// How a submission's files are laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `<target>/seed-1_sample-0.cif`, and `ranking.csv` (`target,model,confidence`) at the top.
    Plain,
    /// AlphaFold 3's folders, with PAE.
    AlphaFold3,
    /// The same, with the large files packed by zstd, as `--compress_large_output_files` does.
    AlphaFold3Packed,
}

/// The recipe for a submission.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Submission {
    /// Decides everything else.
    pub seed: u64,
    /// How the files are laid out.
    pub layout: Layout,
    /// The predictor's seeds for each target.
    pub seeds: u32,
    /// Models for each seed.
    pub samples: u32,
    /// The median [`Quality::displacement`]. Targets, seeds and samples each vary around it.
    pub displacement: f32,
}

impl Default for Submission {
    fn default() -> Self {
        Self { seed: 1, layout: Layout::Plain, seeds: 2, samples: 2, displacement: 5.0 }
    }
}

/// Why a submission was not written.
#[derive(Debug, thiserror::Error)]
pub enum SubmissionError {
    /// A reference could not be read.
    #[error(transparent)]
    Release(#[from] ReleaseError),
    /// A file could not be written.
    #[error(transparent)]
    File(#[from] FileError),
}

impl Submission {
    /// Writes a new folder with models of every target, whole or not at all.
    pub fn write(&self, release: &Release, folder: &Path) -> Result<(), SubmissionError> {
        let staged = StagedDir::new(folder)?;
        let targets = release.targets().par_iter().enumerate();
        let rows = targets
            .map(|(index, target)| self.write_target(release, target, index as u64, staged.path()));
        let rows: String = rows.collect::<Result<_, _>>()?;
        if self.layout == Layout::Plain {
            put(&staged.path().join("ranking.csv"), format!("target,model,confidence\n{rows}"))?;
        }
        Ok(staged.commit()?)
    }

    /// Writes one target's folder, and gives its rows of the ranking table.
    fn write_target(
        &self,
        release: &Release,
        target: &Target,
        index: u64,
        folder: &Path,
    ) -> Result<String, SubmissionError> {
        let (reference, id) = (release.reference(target)?, &target.id);
        let antibody = target.records.iter().filter(|record| record.role != Role::Antigen);
        let antibody: Vec<&str> = antibody.map(|record| record.chain.as_str()).collect();
        // A hard target is hard for every predictor.
        let difficulty = stream(0, index).random_range(-1.5..1.5f32);
        let (rng, folder, mut rows) =
            (&mut stream(self.seed, index + 1), folder.join(id), String::new());
        let difficulty = difficulty + rng.random_range(-0.6..0.6);
        for seed in 1..=self.seeds {
            let luck = rng.random_range(-1.2..1.2);
            for sample in 0..self.samples {
                let factor = (difficulty + luck + rng.random_range(-0.5..0.5)).exp();
                let quality = Quality::displaced(self.displacement * factor);
                let model = Model::new(&reference, &antibody, quality, rng.random());
                let (name, confidence) =
                    (format!("seed-{seed}_sample-{sample}"), model.confidence());
                if self.layout == Layout::Plain {
                    put(&folder.join(format!("{name}.cif")), model.structure.to_mmcif())?;
                    _ = writeln!(rows, "{id},{id}/{name}.cif,{confidence}");
                } else {
                    self.write_alphafold3(&model, &folder.join(&name), &format!("{id}_{name}"))?;
                    _ = writeln!(rows, "{seed},{sample},{confidence}");
                }
            }
        }
        if self.layout != Layout::Plain {
            let table = format!("seed,sample,ranking_score\n{rows}");
            put(&folder.join(format!("{id}_ranking_scores.csv")), table)?;
        }
        Ok(rows)
    }

    fn write_alphafold3(
        &self,
        model: &Model,
        folder: &Path,
        prefix: &str,
    ) -> Result<(), FileError> {
        let path = |name: &str| folder.join(format!("{prefix}_{name}"));
        put(&path("summary_confidences.json"), model.alphafold3_summary())?;
        let large = [
            ("model.cif", model.structure.to_mmcif()),
            ("confidences.json", model.alphafold3_confidences()),
        ];
        large.into_iter().try_for_each(|(name, text)| match self.layout {
            Layout::AlphaFold3Packed => {
                let path = path(&format!("{name}.zst"));
                put(&path, zstd::bulk::compress(text.as_bytes(), 1).at("write", &path)?)
            }
            _ => put(&path(name), text),
        })
    }
}

/// The folder is staged as a whole, so its files need no staging of their own.
fn put(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), FileError> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, bytes))
        .at("write", path)
}
