//! Random access to the members of a zip or a tar.

use std::{
    cell::Cell,
    collections::BTreeMap,
    fs::File,
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use tempfile::{NamedTempFile, TempPath};
use zip::ZipArchive;

use super::{Limits, is_clutter};
use crate::{base::file, structure::structure_file_stem};

/// A zip of zips is what several server downloads become; deeper nesting is refused.
const MAX_DEPTH: usize = 2;
const MAX_NAME_BYTES: usize = 4096;
const MAX_TAR_HEADER_BYTES: u64 = 1 << 20;
const SIDE_FILE_ENDINGS: [&str; 6] = [".json", ".npz", ".npy", ".csv", ".tsv", ".txt"];

/// A file's path without its extensions, if they are an archive's.
pub(super) fn stem(path: &str) -> Option<&str> {
    let (stem, extension) = file::without_packing(path).rsplit_once('.')?;
    ["zip", "tar", "tgz", "tzst"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
        .then_some(stem)
}

/// What is left of the limits.
#[derive(Debug)]
pub(super) struct Budget {
    limits: Limits,
    files: u64,
    bytes: u64,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, files: 0, bytes: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.files > self.limits.files || self.bytes > self.limits.unpacked_bytes
    }

    fn spend(&mut self, bytes: u64) -> io::Result<()> {
        (self.files, self.bytes) = (self.files + 1, self.bytes.saturating_add(bytes));
        let Limits { files, unpacked_bytes } = self.limits;
        let message = || {
            format!(
                "it unpacks to more than the limit of {files} files or {}",
                crate::base::size::in_units(unpacked_bytes)
            )
        };
        if self.is_spent() {
            Err(io::Error::new(io::ErrorKind::FileTooLarge, message()))
        } else {
            Ok(())
        }
    }
}

/// A file that each clone opens for itself, so that threads share no position and thousands of
/// archives hold no descriptor.
#[derive(Debug)]
struct Reopened(Arc<PathBuf>, Option<BufReader<File>>);

impl Clone for Reopened {
    fn clone(&self) -> Self {
        Self(self.0.clone(), None)
    }
}

impl Reopened {
    fn file(&mut self) -> io::Result<&mut BufReader<File>> {
        let file = self.1.take().map_or_else(|| File::open(&*self.0).map(BufReader::new), Ok)?;
        Ok(self.1.insert(file))
    }
}

impl Read for Reopened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file()?.read(buffer)
    }
}

impl Seek for Reopened {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file()?.seek(to)
    }
}

/// A stream that fails once its allowance is used up. The tar reader would keep a name of any length in memory.
struct Metered<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(
            left.ok_or_else(|| io::Error::other("a member's header is past the limit of 1 MiB"))?,
        );
        Ok(count)
    }
}

#[derive(Debug)]
enum Store {
    Zip(ZipArchive<Reopened>),
    /// A plain tar, or the members of a packed one laid end to end.
    Flat(Reopened),
}

#[derive(Debug, Clone, Copy)]
struct Member {
    /// Its index in a zip, or its offset.
    at: u64,
    size: u64,
    /// A zip member's checksum, or else something of its archive's stamp.
    version: u64,
}

#[derive(Debug)]
pub(super) struct Archive {
    store: Store,
    members: BTreeMap<String, Member>,
    depth: usize,
    /// Scratch files that the store reads from, removed with the archive.
    scratch: Vec<TempPath>,
}

/// A member's name as a plain relative path, if it is one that we would ever read.
fn wanted(name: &str) -> Option<String> {
    let parts: Vec<&str> =
        name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let last = file::without_packing(parts.last()?).to_ascii_lowercase();
    let matters = structure_file_stem(&last).or(stem(&last)).is_some()
        || SIDE_FILE_ENDINGS.iter().any(|end| last.ends_with(end));
    (matters && name.len() <= MAX_NAME_BYTES && !parts.iter().any(|part| is_clutter(part)))
        .then(|| parts.join("/"))
}

impl Archive {
    pub fn open(path: &Path, budget: &mut Budget) -> io::Result<Self> {
        let mut file = Reopened(Arc::new(path.to_owned()), None);
        let version = super::stamp(&std::fs::metadata(path)?)
            .iter()
            .fold(0, |all: u64, part| all.rotate_left(21) ^ part);
        let mut magic = [0; 4];
        file.read_exact(&mut magic)?;
        file.rewind()?;
        match magic {
            [b'P', b'K', ..] => Self::zip(file, budget),
            file::ZSTD_MAGIC => Self::packed_tar(zstd::Decoder::new(file)?, version, budget),
            _ if magic.starts_with(&file::GZIP_MAGIC) => {
                Self::packed_tar(flate2::read::MultiGzDecoder::new(file), version, budget)
            }
            _ => {
                let (store, length) = (Store::Flat(file.clone()), std::fs::metadata(path)?.len());
                let members = list_tar(
                    tar::Archive::new(file).entries_with_seek()?,
                    version,
                    budget,
                    |entry| {
                        let is_whole =
                            entry.raw_file_position().saturating_add(entry.size()) <= length;
                        if is_whole {
                            Ok(entry.raw_file_position())
                        } else {
                            Err(io::ErrorKind::UnexpectedEof.into())
                        }
                    },
                )?;
                Ok(Self { store, members, depth: 1, scratch: Vec::new() })
            }
        }
    }

    fn zip(file: Reopened, budget: &mut Budget) -> io::Result<Self> {
        let (mut zip, mut members) = (ZipArchive::new(file)?, BTreeMap::new());
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            budget.spend(entry.size())?;
            if let Some(name) = wanted(&entry.name()?).filter(|_| entry.is_file()) {
                members.insert(
                    name,
                    Member { at: index as u64, size: entry.size(), version: entry.crc32().into() },
                );
            }
        }
        // The clone has no open file.
        Ok(Self { store: Store::Zip(zip.clone()), members, depth: 1, scratch: Vec::new() })
    }

    /// A packed tar can only be read in order, so what matters in it is copied to a scratch file.
    fn packed_tar(stream: impl Read, version: u64, budget: &mut Budget) -> io::Result<Self> {
        let (mut copy, mut length) = (BufWriter::new(NamedTempFile::new()?), 0);
        let allowance = Cell::new(MAX_TAR_HEADER_BYTES);
        let mut tar = tar::Archive::new(Metered { stream, allowance: &allowance });
        let allow = |entry: &io::Result<tar::Entry<_>>| {
            allowance.set(
                entry.as_ref().map_or(0, tar::Entry::size).saturating_add(MAX_TAR_HEADER_BYTES),
            );
        };
        let members = list_tar(tar.entries()?.inspect(allow), version, budget, |entry| {
            let start = length;
            length += io::copy(entry, &mut copy)?;
            if length - start == entry.size() {
                Ok(start)
            } else {
                Err(io::ErrorKind::UnexpectedEof.into())
            }
        })?;
        // The checksum comes after the last member's padding.
        io::copy(&mut tar.into_inner().stream.take(1 << 20), &mut io::sink())?;
        copy.flush()?;
        let scratch = copy.into_inner()?.into_temp_path();
        Ok(Self {
            store: Store::Flat(Reopened(Arc::new(scratch.to_path_buf()), None)),
            members,
            depth: 1,
            scratch: vec![scratch],
        })
    }

    pub fn open_inner(&self, name: &str, budget: &mut Budget) -> io::Result<Self> {
        if self.depth >= MAX_DEPTH {
            return Err(io::Error::other(format!(
                "archives are nested more than {MAX_DEPTH} deep; unpack this one"
            )));
        }
        let mut copy = NamedTempFile::new()?;
        self.with_member(name, |member, _| io::copy(member, &mut copy))?;
        let mut inner = Self::open(copy.path(), budget)?;
        inner.depth = self.depth + 1;
        inner.scratch.push(copy.into_temp_path());
        Ok(inner)
    }

    /// Charges each member at what it unpacks to. A damaged one fails later, in a row of its own.
    pub fn spend_in_full(&self, budget: &mut Budget) -> io::Result<()> {
        for (name, member) in self.members.iter().filter(|(name, _)| stem(name).is_none()) {
            let most = budget.limits.unpacked_bytes.saturating_sub(budget.bytes).saturating_add(1);
            let mut left = most;
            _ = self.with_member(name, |bytes, _| {
                let mut bytes = BufReader::with_capacity(64, bytes);
                let start = io::BufRead::fill_buf(&mut bytes)?;
                let unpacked: Box<dyn Read> = if start.starts_with(&file::GZIP_MAGIC) {
                    Box::new(flate2::read::MultiGzDecoder::new(bytes))
                } else if start.starts_with(&file::ZSTD_MAGIC) {
                    Box::new(zstd::Decoder::new(bytes)?)
                } else {
                    return Ok(0);
                };
                let mut unpacked = unpacked.take(most);
                let copied = io::copy(&mut unpacked, &mut io::sink());
                left = unpacked.limit();
                copied
            });
            budget.spend(member.size.max(most - left))?;
        }
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(String::as_str)
    }

    pub fn stamp(&self, name: &str) -> Option<[u64; 3]> {
        self.members.get(name).map(|member| [member.size, member.version, 0])
    }

    pub fn read(&self, name: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.with_member(name, |member, size| file::read_to_limit(member, size, limit))
    }

    /// Gives `read` a member, which ends at the size that the budget was charged for.
    fn with_member<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut dyn Read, u64) -> io::Result<T>,
    ) -> io::Result<T> {
        let &Member { at, size, .. } = self.members.get(name).ok_or(io::ErrorKind::NotFound)?;
        match &self.store {
            // One byte more lets the reader reach the end, where it checks the checksum.
            Store::Zip(zip) => {
                read(&mut zip.clone().by_index(at as usize)?.take(size.saturating_add(1)), size)
            }
            Store::Flat(file) => {
                let mut file = file.clone();
                file.seek(SeekFrom::Start(at))?;
                read(&mut file.take(size), size)
            }
        }
    }
}

/// The wanted regular files of a tar, each at the offset that `place` gives it.
fn list_tar<'a, R: Read + 'a>(
    entries: impl Iterator<Item = io::Result<tar::Entry<'a, R>>>,
    version: u64,
    budget: &mut Budget,
    mut place: impl FnMut(&mut tar::Entry<R>) -> io::Result<u64>,
) -> io::Result<BTreeMap<String, Member>> {
    let mut members: BTreeMap<String, Member> = BTreeMap::new();
    for entry in entries {
        let mut entry = entry?;
        budget.spend(entry.size())?;
        let Some(name) = wanted(&String::from_utf8_lossy(&entry.path_bytes())) else { continue };
        let kind = entry.header().entry_type();
        // Tar stores a file's second name as a hard link; a symbolic link leads nowhere here.
        let first_name =
            entry.link_name_bytes().and_then(|name| wanted(&String::from_utf8_lossy(&name)));
        let member =
            match first_name.and_then(|name| members.get(&name)).filter(|_| kind.is_hard_link()) {
                Some(&first) => budget.spend(first.size).map(|()| first)?,
                None if kind.is_file() => {
                    Member { at: place(&mut entry)?, size: entry.size(), version }
                }
                None if kind.is_dir() => continue,
                None => Member { at: 0, size: 0, version },
            };
        members.insert(name, member);
    }
    Ok(members)
}
