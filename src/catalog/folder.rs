//! Entries from a local folder: flat, the wwPDB's divided tree, or its tree of extended ids.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use itertools::Itertools;
use rayon::prelude::*;
use tracing::warn;
use walkdir::WalkDir;

use super::{
    CatalogError, Origin, Source,
    coordinates::Coordinates,
    record::Record,
    store::Stage,
    sync::{digest, file_name},
    update::Update,
};
use crate::{
    base::{
        PdbId, Progress,
        file::{self, FileContext},
    },
    structure::structure_file_stem,
};

/// How many files are read between one save and the next.
const FILES_PER_SAVE: usize = 500;

pub(super) fn sync(
    folder: &Path,
    listed: &BTreeSet<PdbId>,
    update: &mut Update,
    progress: &dyn Progress,
) -> Result<(), CatalogError> {
    let root = fs::canonicalize(folder).at("read", folder)?;
    fs::read_dir(&root).at("read", folder)?;
    let found = find(&root, listed, &mut update.report.faults);
    if found.is_empty() {
        warn!(
            "{} has no file of a listed entry; expected names like 1n8z.cif.gz or pdb1n8z.ent",
            folder.display()
        );
    }
    let is_synced = |id: &PdbId, path: &PathBuf| {
        update
            .get(id, Origin::Structures)
            .is_some_and(|record| record.path() == Some(path) && record.version == version(path))
    };
    let changed: Vec<_> = found.iter().filter(|(id, paths)| !is_synced(id, &paths[0])).collect();
    progress.stage("Reading structures", changed.len() as u64);
    for (turn, batch) in changed.chunks(FILES_PER_SAVE).enumerate() {
        if turn > 0 {
            update.save(Stage::Pending)?;
        }
        let read = batch.par_iter().with_max_len(1).map(|(id, paths)| (*id, read_first(id, paths)));
        for (id, (record, faults)) in read.inspect(|_| progress.advance(1)).collect::<Vec<_>>() {
            update.report.faults.extend(faults);
            if let Some(record) = record {
                update.report.files_read += 1;
                update.put(id.clone(), Origin::Structures, record);
            }
        }
    }
    let hashes = update
        .from(Origin::Structures)
        .filter_map(|(id, record)| Some((id, &record.file.as_ref()?.sha256)));
    let source = Source {
        origin: Origin::Structures,
        name: file_name(&root),
        sha256: digest(hashes),
        updated: None,
    };
    update.state.sources.insert(Origin::Structures, source);
    Ok(())
}

/// The files of each listed entry, the best first.
fn find(
    root: &Path,
    listed: &BTreeSet<PdbId>,
    faults: &mut Vec<String>,
) -> BTreeMap<PdbId, Vec<PathBuf>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for item in WalkDir::new(root).follow_links(true) {
        match item {
            Ok(item) if item.file_type().is_file() => {
                let id =
                    item.file_name().to_str().and_then(entry_of).filter(|id| listed.contains(id));
                if let Some(id) = id {
                    found.entry(id).or_default().push(item.into_path());
                }
            }
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => faults.push(format!("cannot read {}", error)),
        }
    }
    for paths in found.values_mut() {
        // mmCIF is the archive's master format: it alone has label ids and every large entry.
        paths.sort_by_cached_key(|path| {
            (!file_name(path).to_ascii_lowercase().contains("cif"), path.clone())
        });
    }
    found
}

/// The entry that a file holds as deposited. Assemblies (`1n8z.pdb1`, `1n8z-assembly1.cif`) and
/// SAbDab2's renumbered files have other chains, and don't count.
fn entry_of(name: &str) -> Option<PdbId> {
    let stem = structure_file_stem(name)?.to_ascii_lowercase();
    let is_assembly = file::without_packing(name).ends_with(|c: char| c.is_ascii_digit());
    stem.parse().ok().or_else(|| stem.strip_prefix("pdb")?.parse().ok()).filter(|_| !is_assembly)
}

/// Size and time of change, which tell a changed file without reading it.
fn version(path: &Path) -> String {
    let facts = fs::metadata(path).ok();
    let changed =
        facts.as_ref().and_then(|facts| facts.modified().ok()?.duration_since(UNIX_EPOCH).ok());
    facts
        .map(|facts| u128::from(facts.len()))
        .into_iter()
        .chain(changed.map(|time| time.as_nanos()))
        .join(" ")
}

/// The first of an entry's files that reads, and what was wrong with those before it.
fn read_first(id: &PdbId, paths: &[PathBuf]) -> (Option<Record>, Vec<String>) {
    let mut faults = Vec::new();
    let record =
        paths.iter().find_map(|path| read(id, path).map_err(|fault| faults.push(fault)).ok());
    (record, faults)
}

fn read(id: &PdbId, path: &Path) -> Result<Record, String> {
    let name = path
        .to_str()
        .ok_or_else(|| format!("{}: the path is not UTF-8; rename it", path.display()))?;
    let version = version(path);
    let (file, structure) = Coordinates::open(path).map_err(|error| error.to_string())?;
    match structure.header.id.parse::<PdbId>() {
        Ok(held) if held != *id => {
            Err(format!("{name}: it holds entry {held}; rename or replace it"))
        }
        _ => Ok(Record::of_structure(structure, file, version)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_known_by_name() {
        for name in ["1n8z.cif", "1N8Z.PDB.GZ", "pdb1n8z.ent.gz", "pdb_00001n8z.cif.zst"] {
            assert_eq!(entry_of(name).unwrap().as_str(), "1n8z", "{name}");
        }
        for name in [
            "1n8z.pdb1.gz",
            "1n8z-assembly1.cif",
            "1n8z-sf.cif",
            "pdb_00001n8z_sabdab.cif",
            "._1n8z.cif",
            "1n8z.txt",
        ] {
            assert_eq!(entry_of(name), None, "{name}");
        }
    }
}
