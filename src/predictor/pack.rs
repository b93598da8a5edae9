//! A submission as one zip, with no more in it than scoring needs.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, BufWriter, Cursor, Write},
    path::Path,
    sync::{Mutex, PoisonError},
};

use itertools::Itertools;
use rayon::prelude::*;
use zip::{DateTime, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{Confidence, Submission, SubmissionError};
use crate::base::{
    Progress,
    file::{FileContext, MAX_FILE_BYTES},
};

/// Files that each thread holds in memory at once.
const FILES_PER_THREAD: usize = 16;

/// A model to pack, as scoring found it.
#[derive(Debug, Clone)]
pub(crate) struct Packed {
    pub target: String,
    /// Its file's path, with `#N` if that holds several.
    pub model: String,
    pub confidence: Confidence,
}

/// Every model's confidences, which frees them from files that also hold a PAE, and from the
/// names of the folders above the submission. Only scoring reads it, so no cell is escaped.
fn ranking_table(models: &[Packed]) -> csv::Result<Vec<u8>> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    table.write_record([
        "target",
        "model",
        "seed",
        "sample",
        "rank",
        "confidence",
        "ptm",
        "iptm",
    ])?;
    for Packed { target, model, confidence } in models {
        let Confidence { seed, sample, rank, score, ptm, iptm } = confidence;
        table.serialize((target, model, seed, sample, rank, score, ptm, iptm))?;
    }
    table.into_inner().map_err(|error| error.into_error().into())
}

/// A zip of one file, so that threads can share the work of compressing.
fn zipped(name: &str, bytes: &[u8]) -> io::Result<ZipArchive<Cursor<Vec<u8>>>> {
    let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, options.compression_level(Some(2)))?;
    zip.write_all(bytes)?;
    Ok(zip.finish_into_readable()?)
}

impl Submission {
    /// The models' own files, those by which their predictor is known, their pLDDT, and their PAE
    /// if that is wanted.
    fn needed_files(&mut self, models: &[Packed], with_pae: bool) -> BTreeSet<String> {
        self.watch = Some(Mutex::default());
        let own: BTreeSet<&str> = self.paths().chain(self.faulty_paths()).collect();
        let file_of = |model: &Packed| {
            own.get(&*model.model).or_else(|| own.get(model.model.rsplit_once('#')?.0)).copied()
        };
        let (mut needed, mut pae) = (BTreeSet::new(), BTreeSet::new());
        for path in models.iter().filter_map(file_of).dedup() {
            let output = self.output(path);
            needed.insert(path.to_owned());
            needed.extend(output.found.plddt.iter().filter_map(|name| output.at.find(name)));
            pae.extend(output.found.pae.iter().filter_map(|file| output.at.find(&file.name)));
        }
        let found = self.watch.take().unwrap_or_default();
        needed.extend(found.into_inner().unwrap_or_else(PoisonError::into_inner));
        needed.retain(|path| with_pae || !pae.contains(path));
        needed
    }

    /// Writes a zip in which these models score as they do here. The same files give the same bytes.
    pub(crate) fn pack(
        mut self,
        models: &[Packed],
        with_pae: bool,
        out: &Path,
        progress: &dyn Progress,
    ) -> Result<(), SubmissionError> {
        let paths = self.needed_files(models, with_pae).into_iter().collect_vec();
        progress.stage("Packing", paths.len() as u64);
        // A file that cannot be read goes empty, and so still counts against its target.
        let part = |path: &String| {
            progress.advance(1);
            zipped(path, &self.files.read(path, MAX_FILE_BYTES).unwrap_or_default())
        };
        let write = || -> io::Result<()> {
            let mut zip = ZipWriter::new(BufWriter::new(File::create(out)?));
            zip.merge_archive(zipped("ranking.csv", &ranking_table(models)?)?)?;
            for batch in paths.chunks(FILES_PER_THREAD * rayon::current_num_threads()) {
                let parts: Vec<_> = batch.par_iter().map(part).collect::<io::Result<_>>()?;
                parts.into_iter().try_for_each(|part| zip.merge_archive(part))?;
            }
            zip.finish()?.flush()
        };
        Ok(write().at("write", out)?)
    }
}
