//! Reading files, compressed or not, and writing them whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

/// The most that one input file may hold once unpacked: 1 GiB.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

const STAGED_PREFIX: &str = ".abag-";
const STAGED_SUFFIX: &str = ".partial";

pub(crate) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
pub(crate) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// A file operation that failed.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    /// What was tried, as a verb.
    pub action: &'static str,
    /// The file or folder.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}

/// Names the action and the path in an I/O error.
pub(crate) trait FileContext<T> {
    fn at(self, action: &'static str, path: &Path) -> Result<T, FileError>;
}

impl<T, E: Into<io::Error>> FileContext<T> for Result<T, E> {
    fn at(self, action: &'static str, path: &Path) -> Result<T, FileError> {
        self.map_err(|cause| FileError { action, path: path.to_owned(), cause: cause.into() })
    }
}

/// Whether the system has no room for more: on the disk, in a quota or in one file.
pub(crate) fn is_disk_full(error: &io::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    // Our own limits are `FileTooLarge` too, but have no code.
    matches!(error.kind(), StorageFull | QuotaExceeded)
        || error.kind() == FileTooLarge && error.raw_os_error().is_some()
}

/// Reads a whole file, unpacking gzip and zstd.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    read_limited(path, MAX_FILE_BYTES)
}

/// Reads a whole file that holds at most `limit` bytes, packed and unpacked.
pub(crate) fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    unpack(read_packed(path, limit)?, limit).at("read", path)
}

/// Reads a file of at most `limit` bytes as it lies on disk.
pub(crate) fn read_packed(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        read_to_limit(file, size, limit)
    };
    read().at("read", path)
}

/// Opens a file to read it bit by bit, unpacking gzip and zstd.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read + Send>, FileError> {
    let open = || -> io::Result<Box<dyn Read + Send>> {
        let mut file = io::BufReader::new(File::open(path)?);
        let start = io::BufRead::fill_buf(&mut file)?;
        Ok(if start.starts_with(&GZIP_MAGIC) {
            Box::new(flate2::bufread::MultiGzDecoder::new(file))
        } else if start.starts_with(&ZSTD_MAGIC) {
            Box::new(zstd::Decoder::with_buffer(file)?)
        } else {
            Box::new(file)
        })
    };
    open().at("read", path)
}

/// Reads a whole file as text.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    Ok(decode(&read(path)?).into_owned())
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Unpacks gzip or zstd to at most `limit` bytes; other bytes pass through.
pub(crate) fn unpack(bytes: Vec<u8>, limit: u64) -> io::Result<Vec<u8>> {
    // Structures and tables pack about fivefold.
    let guess = (bytes.len() as u64 * 5).min(limit);
    if bytes.starts_with(&GZIP_MAGIC) {
        read_to_limit(flate2::bufread::MultiGzDecoder::new(&bytes[..]), guess, limit)
    } else if bytes.starts_with(&ZSTD_MAGIC) {
        read_to_limit(zstd::Decoder::with_buffer(&bytes[..])?, guess, limit)
    } else {
        Ok(bytes)
    }
}

pub(crate) fn read_to_limit(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let message = format!("it holds more than the limit of {} MiB", limit >> 20);
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    if expected > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    match reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        true => Err(too_large()),
        false => Ok(bytes),
    }
}

/// A file's name without `.gz` or `.zst`.
pub(crate) fn without_packing(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((rest, last))
            if ["gz", "zst"].iter().any(|known| last.eq_ignore_ascii_case(known)) =>
        {
            rest
        }
        _ => name,
    }
}

/// The SHA-256 of some bytes, in hexadecimal.
pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Gzips to the same bytes on every run, at a low level: the higher ones were an eighth of a build.
pub(crate) fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(2));
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// Writes a file whole or not at all, making its folder if need be.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), FileError> {
    stage(path, bytes)?.commit()
}

/// Writes a file, short of giving it its name.
pub(crate) fn stage(path: &Path, bytes: impl AsRef<[u8]>) -> Result<StagedFile, FileError> {
    let mut file = StagedFile::new(path)?;
    file.write_all(bytes.as_ref()).and_then(|()| file.flush()).at("write", path)?;
    Ok(file)
}

/// Whether this is unfinished work, of a writer that is running or was killed.
pub(crate) fn is_staged(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(STAGED_PREFIX) && name.ends_with(STAGED_SUFFIX)
}

/// Makes the folder of `path`, and a builder of hidden siblings with ordinary permissions.
fn stage_beside(
    path: &Path,
    mode: u32,
) -> Result<(tempfile::Builder<'static, 'static>, &Path), FileError> {
    let parent = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(parent).at("create", parent)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(STAGED_PREFIX).suffix(STAGED_SUFFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    let _ = mode;
    Ok((builder, parent))
}

/// A file that takes its name only once it is whole. Dropped earlier, it leaves nothing.
#[derive(Debug)]
pub struct StagedFile {
    file: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl StagedFile {
    /// Starts a file that will replace `path`.
    pub fn new(path: &Path) -> Result<Self, FileError> {
        // Renaming over a device or a pipe would destroy it, not write to it.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file; choose a file name"))
                .at("write", path);
        }
        let (builder, parent) = stage_beside(path, 0o666)?;
        let file = builder.tempfile_in(parent).at("write", path)?;
        Ok(Self { file: BufWriter::new(file), path: path.to_owned() })
    }

    /// Flushes the file to disk and gives it its name.
    pub fn commit(self) -> Result<(), FileError> {
        let file = self.file.into_inner().map_err(|e| e.into_error()).at("write", &self.path)?;
        file.as_file().sync_all().at("write", &self.path)?;
        file.persist(&self.path).map(drop).at("write", &self.path)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A folder that takes its name only once it is whole, and never replaces one with contents.
#[derive(Debug)]
pub(crate) struct StagedDir {
    dir: TempDir,
    path: PathBuf,
}

impl StagedDir {
    pub(crate) fn new(path: &Path) -> Result<Self, FileError> {
        if path.exists() && !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
            let message = "it already exists; choose another name, or remove it";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, message)).at("create", path);
        }
        let (builder, parent) = stage_beside(path, 0o777)?;
        Ok(Self { dir: builder.tempdir_in(parent).at("create", path)?, path: path.to_owned() })
    }

    /// Where the contents go until the commit.
    pub(crate) fn path(&self) -> &Path {
        self.dir.path()
    }

    pub(crate) fn commit(mut self) -> Result<(), FileError> {
        fs::rename(self.dir.path(), &self.path).at("create", &self.path)?;
        self.dir.disable_cleanup(true);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_bytes_unpack_up_to_the_limit() {
        let text = vec![b'a'; 5000];
        for packed in [gzip(&text).unwrap(), zstd::encode_all(&text[..], 1).unwrap()] {
            assert_eq!(unpack(packed.clone(), 5000).unwrap(), text);
            assert_eq!(
                unpack(packed.clone(), 4999).unwrap_err().kind(),
                io::ErrorKind::FileTooLarge
            );
            assert!(unpack(packed[..packed.len() - 3].to_vec(), 5000).is_err());
        }
    }

    #[test]
    fn abandoned_work_leaves_nothing() {
        let dir = tempfile::tempdir().unwrap();
        StagedFile::new(&dir.path().join("a")).unwrap().write_all(b"half").unwrap();
        drop(StagedDir::new(&dir.path().join("b")).unwrap());
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_folder_with_contents_is_never_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let out = dir.path().join("out");
        let (first, second) = (StagedDir::new(&out).unwrap(), StagedDir::new(&out).unwrap());
        write(&first.path().join("x"), "1").unwrap();
        first.commit().unwrap();
        assert!(second.commit().is_err() && StagedDir::new(&out).is_err());
        assert_eq!(read(&out.join("x")).unwrap(), b"1");
    }
}
