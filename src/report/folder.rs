//! Writing a report into a folder that may hold an earlier one, and the user's own files.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::Write,
    path::Path,
};

use super::{ReportError, page::PAGE};
use crate::base::file::{self, FileContext, FileError, StagedFile, sha256};

/// Lists the files that reports wrote here, each as `SHA-256  name`.
const RECORD: &str = ".abag-report";

fn line(name: &str, bytes: impl AsRef<[u8]>) -> String {
    format!("{}  {name}", sha256(bytes))
}

/// Replaces or removes each file that is still as a report left it, and touches no other.
///
/// All is on disk before anything is replaced, and the page goes first and comes back last, so
/// that a folder with a page always holds one whole report.
pub(super) fn write(dir: &Path, files: &BTreeMap<String, String>) -> Result<(), ReportError> {
    let record = dir.join(RECORD);
    let earlier = if record.is_file() { file::read_text(&record)? } else { String::new() };
    let now: Vec<String> = files.iter().map(|(name, text)| line(name, text)).collect();
    let ours: BTreeSet<&str> = earlier.lines().chain(now.iter().map(String::as_str)).collect();
    let names: BTreeSet<&str> =
        ours.iter().filter_map(|line| Some(line.split_once("  ")?.1)).collect();

    fs::create_dir_all(dir).at("create", dir)?;
    let mut obsolete = Vec::new();
    for entry in fs::read_dir(dir).at("read", dir)? {
        let entry = entry.at("read", dir)?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_ours = names.contains(&*name)
            && path.is_file()
            && ours.contains(&*line(&name, fs::read(&path).at("read", &path)?));
        match (is_ours, files.contains_key(&name)) {
            (false, true) => return Err(ReportError::InTheWay(path)),
            (true, false) => obsolete.push(path),
            (true, true) if name == PAGE => obsolete.insert(0, path),
            _ => {}
        }
    }

    let stage = |(name, text): (&String, &String)| {
        let path = dir.join(name);
        let mut staged = StagedFile::new(&path)?;
        staged.write_all(text.as_bytes()).and_then(|()| staged.flush()).at("write", &path)?;
        Ok((name == PAGE, staged))
    };
    let mut staged: Vec<_> = files.iter().map(stage).collect::<Result<_, FileError>>()?;
    staged.sort_by_key(|&(is_page, _)| is_page);
    file::write(&record, Vec::from_iter(ours).join("\n") + "\n")?;
    obsolete.iter().try_for_each(|path| fs::remove_file(path).at("remove", path))?;
    staged.into_iter().try_for_each(|(_, file)| file.commit())?;
    Ok(file::write(&record, now.join("\n") + "\n")?)
}
