//! Entries' files, downloaded on demand and kept beside the catalogue.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

use chrono::Utc;
use itertools::Itertools;

use super::Live;
use crate::{
    base::{
        Fault, HttpError, PdbId, file,
        http::{excerpt, join, without_password},
    },
    catalog::{
        CatalogError, Origin, coordinates::Coordinates, merge::History, record::Record,
        store::Stage, update::Update,
    },
    structure::{MAX_STRUCTURE_BYTES, Structure},
};

const FOLDER: &str = "structures";
const DOWNLOADS_AT_ONCE: usize = 6;
const FILES_PER_SAVE: usize = 20;
/// Every entry of the Data API has a file. If this many lack theirs, and none has ever come, the
/// fault is the address's.
const TOO_MANY_TO_BE_ABSENT: usize = 3;

enum Download {
    File(Vec<u8>, Box<Structure>),
    NotFound,
    /// The archive's own file, which a second try would not mend.
    Unreadable(String),
}

impl Live<'_> {
    /// Downloads the coordinates that these entries lack.
    pub fn coordinates(&self, ids: &[PdbId], update: &mut Update) -> Result<(), CatalogError> {
        let is_held = |id, origin| held_file(id, origin, update).is_some();
        let is_lost = |id| {
            update.get(id, Origin::Download).and_then(Record::path).is_some()
                && !is_held(id, Origin::Download)
        };
        let absent = update
            .from(Origin::Download)
            .filter(|(_, record)| record.file.is_none())
            .map(|(id, _)| id);
        let wanted = ids.iter().chain(absent).filter(|id| {
            !is_held(id, Origin::Structures) && (self.is_stale(id, update) || is_lost(id))
        });
        self.download(&wanted.cloned().collect(), Stage::Committed, update)
    }

    /// Downloads again what was revised, and the files that are the only source of an entry's dates
    /// and sequences: the Data API drops obsolete entries.
    pub(super) fn outstanding_files(
        &self,
        listed: &BTreeSet<PdbId>,
        update: &mut Update,
    ) -> Result<(), CatalogError> {
        let history = History::new(&update.records);
        let undescribed = listed.iter().filter(|id| {
            update.get(id, Origin::Rcsb).is_none()
                && !update.get(id, Origin::Structures).is_some_and(Record::is_full)
        });
        let undated = listed
            .iter()
            .flat_map(|id| history.predecessors(id))
            .filter(|id| history.released(id).is_none());
        let cached = update.from(Origin::Download).map(|(id, _)| id);
        let wanted =
            undescribed.chain(undated).chain(cached).filter(|id| self.is_stale(id, update));
        self.download(&wanted.cloned().collect(), Stage::Pending, update)
    }

    /// A file holds for one revision of its entry; the word that there is none, for one day and address.
    fn version(&self, id: &PdbId, exists: bool, update: &Update) -> String {
        let revision = update.get(id, Origin::Rcsb).map_or("", |record| &record.version);
        match exists {
            true => revision.to_owned(),
            false => format!(
                "{revision} absent {} {}",
                Utc::now().date_naive(),
                &file::sha256(&self.services.files)[..8]
            ),
        }
    }

    fn is_stale(&self, id: &PdbId, update: &Update) -> bool {
        update
            .get(id, Origin::Download)
            .is_none_or(|known| known.version != self.version(id, known.file.is_some(), update))
    }

    fn download(
        &self,
        ids: &BTreeSet<PdbId>,
        stage: Stage,
        update: &mut Update,
    ) -> Result<(), CatalogError> {
        self.progress.stage("Downloading coordinates", ids.len() as u64);
        let (mut not_found, mut unreadable) = (Vec::new(), Vec::new());
        let result = self.each(
            ids.iter().map(|id| self.entry_file(id)),
            DOWNLOADS_AT_ONCE,
            |(id, download)| {
                self.progress.advance(1);
                match download {
                    Download::File(bytes, structure) => {
                        return self.keep(id, &bytes, *structure, stage, update);
                    }
                    Download::NotFound => not_found.push(id),
                    Download::Unreadable(problem) => {
                        update.report.faults.push(format!(
                            "the PDB's file of {id} cannot be read, and counts as absent: {problem}"
                        ));
                        unreadable.push(id);
                    }
                }
                Ok(())
            },
        );
        update.save(stage)?;
        result?;
        self.believe_not_found(&not_found, update)?;
        // A file that was once had is kept.
        for id in not_found
            .into_iter()
            .chain(unreadable)
            .filter(|id| held_file(id, Origin::Download, update).is_none())
            .collect_vec()
        {
            let known = update.get(id, Origin::Download).cloned().unwrap_or_default();
            update.put(
                id.clone(),
                Origin::Download,
                Record { version: self.version(id, false, update), file: None, ..known },
            );
        }
        update.save(stage)
    }

    async fn entry_file<'i>(&self, id: &'i PdbId) -> Result<(&'i PdbId, Download), HttpError> {
        let url = join(&self.services.files, &format!("{id}.cif.gz"));
        let download = self.http.get(&url, MAX_STRUCTURE_BYTES, |body| read(id, body)).await;
        let download = download.or_else(|error| match error.fault {
            Fault::NotFound(_) => Ok(Download::NotFound),
            Fault::TooLarge(_) => Ok(Download::Unreadable(error.fault.to_string())),
            _ => Err(error),
        });
        Ok((id, download?))
    }

    fn keep(
        &self,
        id: &PdbId,
        bytes: &[u8],
        structure: Structure,
        stage: Stage,
        update: &mut Update,
    ) -> Result<(), CatalogError> {
        // The hash in the name leaves an earlier revision in place until this one is committed.
        let sha256 = file::sha256(bytes);
        let path = Path::new(FOLDER).join(format!("{id}-{}.cif.gz", &sha256[..12]));
        file::write(&update.files.join(&path), bytes)?;
        let record = Record::of_structure(
            structure,
            Coordinates { path, sha256 },
            self.version(id, true, update),
        );
        update.put(id.clone(), Origin::Download, record);
        update.report.files_fetched += 1;
        if update.report.files_fetched.is_multiple_of(FILES_PER_SAVE) {
            update.save(stage)
        } else {
            Ok(())
        }
    }

    /// A server that has moved or is down also answers 404, but to everything.
    fn believe_not_found(&self, ids: &[&PdbId], update: &Update) -> Result<(), CatalogError> {
        if ids.is_empty() || update.report.files_fetched > 0 {
            return Ok(());
        }
        let is_sound = match update.from(Origin::Download).find(|(_, record)| record.file.is_some())
        {
            Some((known, _)) => {
                !matches!(self.runtime.block_on(self.entry_file(known))?.1, Download::NotFound)
            }
            None => {
                ids.iter().filter(|id| update.get(id, Origin::Rcsb).is_some()).count()
                    < TOO_MANY_TO_BE_ABSENT
            }
        };
        is_sound.then_some(()).ok_or_else(|| CatalogError::Unusable {
            name: without_password(&self.services.files),
            problem:
                "it answers 404 to every file asked for; check the address, or try again later"
                    .into(),
        })
    }
}

fn held_file(id: &PdbId, origin: Origin, update: &Update) -> Option<PathBuf> {
    Some(update.files.join(update.get(id, origin)?.path()?)).filter(|path| path.is_file())
}

pub(super) fn unpack(body: Vec<u8>, limit: u64) -> Result<Vec<u8>, Fault> {
    file::unpack(body, limit).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => Fault::TooLarge(limit),
        _ => Fault::CutOff(error.to_string()),
    })
}

fn read(id: &PdbId, body: Vec<u8>) -> Result<Download, Fault> {
    let text = unpack(body.clone(), MAX_STRUCTURE_BYTES)?;
    if text.is_empty() {
        return Err(Fault::CutOff("it is empty".into()));
    }
    let is_mmcif = text.trim_ascii_start().starts_with(b"data_");
    match Structure::parse(&text) {
        Ok(structure) => match structure.header.id.parse::<PdbId>() {
            Ok(held) if held != *id => Err(Fault::Layout(format!("it holds entry {held}"))),
            _ => Ok(Download::File(body, structure.into())),
        },
        // Only gzip's checksum proves that all of it came.
        Err(error) if is_mmcif && text != body => {
            Ok(Download::Unreadable(excerpt(&error.to_string())))
        }
        Err(error) => Err(Fault::Layout(excerpt(&error.to_string()))),
    }
}

/// Deletes replaced revisions, and what a killed download left.
pub(super) fn remove_unused_files(update: &Update) {
    let used: BTreeSet<PathBuf> = update
        .from(Origin::Download)
        .filter_map(|(_, record)| Some(update.files.join(record.path()?)))
        .collect();
    let files = fs::read_dir(update.files.join(FOLDER)).into_iter().flatten().flatten();
    for path in files.map(|item| item.path()).filter(|path| !used.contains(path)) {
        _ = fs::remove_file(path);
    }
}
