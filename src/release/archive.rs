//! A release as one `.tar.gz`, with the same bytes on every run.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use tar::{EntryType, Header};

use super::{Release, ReleaseError, label::is_plain_path};
use crate::base::file::{FileContext, FileError};

/// The largest archive: 1 GiB, which is some 15,000 targets.
pub(super) const MAX_ARCHIVE_BYTES: u64 = 1 << 30;
const MAX_FILES: usize = 100_000;
/// Most of a release is already compressed, so that a real one grows less than threefold.
const MAX_GROWTH: u64 = 20;
const ALWAYS_ALLOWED: u64 = 128 << 20;
const NEVER_ALLOWED: u64 = 4 << 30;

/// Packs the files in the manifest's order, under `root`, with no owner and no time.
pub(super) fn pack(release: &Release, root: &str) -> Result<Vec<u8>, ReleaseError> {
    let dir = release.dir();
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for file in release.file_names() {
        let altered = |flaw: super::Flaw| ReleaseError::Altered {
            path: dir.to_owned(),
            problem: flaw.to_string(),
        };
        let bytes = release.unaltered_bytes_of(file).map_err(altered)?;
        let mut header = Header::new_gnu();
        header.set_entry_type(EntryType::Regular);
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        archive.append_data(&mut header, format!("{root}/{file}"), &bytes[..]).at("pack", dir)?;
    }
    let packed = archive.into_inner().and_then(GzEncoder::finish).at("pack", dir)?;
    if packed.len() as u64 > MAX_ARCHIVE_BYTES || release.file_names().count() > MAX_FILES {
        let limits = format!("it is over the limit of 1 GiB or {MAX_FILES} files");
        return Ok(Err(io::Error::other(limits)).at("pack", dir)?);
    }
    Ok(packed)
}

/// Why unpacking stopped.
#[derive(Debug, thiserror::Error)]
pub(super) enum UnpackError {
    /// The archive is at fault.
    #[error(transparent)]
    Archive(#[from] io::Error),
    /// The disk is.
    #[error(transparent)]
    Disk(#[from] FileError),
}

/// Unpacks what lies under `root` into the empty folder `dir`, which messages call `shown`. Only
/// plain files with plain names are made, so that nothing can reach outside.
pub(super) fn unpack(
    packed: &[u8],
    root: &str,
    dir: &Path,
    shown: &Path,
) -> Result<(), UnpackError> {
    let refuse = |problem: String| Err(io::Error::other(problem).into());
    let limit = (packed.len() as u64 * MAX_GROWTH).clamp(ALWAYS_ALLOWED, NEVER_ALLOWED);
    let mut archive = tar::Archive::new(GzDecoder::new(packed).take(limit));
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        if count >= MAX_FILES || entry.raw_file_position().saturating_add(entry.size()) > limit {
            return refuse(format!("it unpacks to over {} MiB or {MAX_FILES} files", limit >> 20));
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let file = name.strip_prefix(root).and_then(|rest| rest.strip_prefix('/'));
        let (file, kind) = (file.filter(|file| is_plain_path(file)), entry.header().entry_type());
        if kind.is_dir() {
            continue;
        }
        let Some(file) = file.filter(|_| kind.is_file()) else {
            return refuse(format!("it holds {name:.200?}, which is no plain file inside {root}/"));
        };
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        put(&dir.join(file), &bytes).at("write", &shown.join(file))?;
    }
    Ok(())
}

fn put(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut file = File::create_new(path)?;
    io::Write::write_all(&mut file, bytes)?;
    file.sync_data()
}
