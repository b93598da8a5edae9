//! The registry's own files, at the paths that a static host would give them, and files of a release.

use std::{
    io::{Cursor, Write},
    path::Path,
};

use schemars::JsonSchema;
use serde::Serialize;
use zip::write::SimpleFileOptions;

use crate::{
    base::{file, size::in_units},
    predictor::{InputFile, InputFormat},
    release::{Index, InputError, InputOptions, Inputs, Published, Release, Seen},
    report::format::counted,
    server::{
        call::{Answer, Call, Reply},
        error::Refusal,
        lock,
    },
};

/// A file to fetch.
#[derive(Serialize, JsonSchema)]
pub(super) struct Download {
    name: String,
    /// Its address on this site.
    path: String,
    /// What to know about it.
    note: String,
}

fn below(entry: &Published, path: &str) -> String {
    format!("/api/v1/releases/{}/{}/{path}", entry.name, entry.version)
}

pub(super) fn of_release(entry: &Published) -> Vec<Download> {
    let archive = format!("the whole release with its references, {}", in_units(entry.bytes));
    let files = [
        ("Archive", format!("/{}", entry.archive), &*archive),
        ("FASTA", below(entry, "fasta"), "every target's chains"),
        ("targets.csv", below(entry, "files/targets.csv"), "their properties"),
        ("ledger.csv", below(entry, "files/ledger.csv"), "what became of every candidate"),
        ("README.md", below(entry, "files/README.md"), "the data card"),
        ("manifest.json", below(entry, "files/manifest.json"), "protocol, sources and hashes"),
    ];
    files.map(|(name, path, note)| Download { name: name.into(), path, note: note.into() }).into()
}

pub(super) fn of_predictors(entry: &Published, release: &Release) -> Vec<Download> {
    let download = |format: InputFormat| {
        let cutoff = format.training_cutoff();
        let note = match release.seen_by(cutoff) {
            0 if cutoff > entry.cutoff => ", after this release's cutoff".into(),
            0 => String::new(),
            seen => format!(", so it may have seen {}", counted(seen, "target")),
        };
        Download {
            name: format.title().into(),
            path: below(entry, &format!("inputs/{}", format.id())),
            note: format!("trained to {cutoff}{note}"),
        }
    };
    InputFormat::all().map(download).collect()
}

pub(super) fn index(call: &Call) -> Answer {
    Ok(Reply::File(call.site.shelf.registry.dir().join(Index::FILE), None))
}

pub(super) fn changelog(call: &Call) -> Answer {
    Ok(Reply::File(call.site.shelf.registry.dir().join("CHANGELOG.md"), None))
}

/// Only what the index lists is served, whatever else lies in the folder.
pub(super) fn archive(call: &Call) -> Answer {
    let (path, shelf) = (format!("archives/{}", call.parameter("path")), &call.site.shelf);
    match shelf.index()?.releases.iter().any(|entry| entry.archive == path) {
        true => Ok(Reply::File(shelf.registry.dir().join(path), None)),
        false => Err(Refusal::absent("the registry has no such archive")),
    }
}

pub(super) fn file(call: &Call) -> Answer {
    let (release, path) =
        (&call.site.shelf.unpacked(&call.release()?)?.release, call.parameter("path"));
    match path == "manifest.json" || release.manifest().files.contains_key(path) {
        true => Ok(Reply::File(release.dir().join(path), None)),
        false => Err(Refusal::absent("the release has no such file")),
    }
}

/// A download that is made from a release when it is first asked for.
fn made(
    call: &Call,
    name: &str,
    make: impl FnOnce(&Release, &Path) -> Result<(), Refusal>,
) -> Answer {
    let entry = call.release()?;
    let unpacked = call.site.shelf.unpacked(&entry)?;
    let (path, _making) = (unpacked.release.dir().with_extension(name), lock(&unpacked.making));
    if !path.exists() {
        make(&unpacked.release, &path)?;
    }
    Ok(Reply::File(path, Some(format!("{}-{}-{name}", entry.name, entry.version))))
}

pub(super) fn fasta(call: &Call) -> Answer {
    made(call, "targets.fasta", |release, path| {
        Ok(file::write(
            path,
            release.targets().iter().map(|target| target.fasta()).collect::<String>(),
        )?)
    })
}

/// The jobs, and a note on how to run them and on what the model may have seen.
fn zip_of(inputs: &Inputs) -> zip::result::ZipResult<Vec<u8>> {
    // The later commands name the server's copy of the release.
    let mut lines = inputs.commands.iter().take(1).chain(&inputs.notes);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("README.txt", SimpleFileOptions::default())?;
    lines.try_for_each(|line| write!(zip, "{line}\n\n"))?;
    for InputFile { path, text } in &inputs.files {
        zip.start_file(format!("jobs/{path}"), SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

pub(super) fn inputs(call: &Call) -> Answer {
    let format: InputFormat = call.parameter("predictor").parse().map_err(Refusal::absent)?;
    made(call, &format!("{}.zip", format.id()), |release, path| {
        let options =
            InputOptions { seen: Seen::Keep, folder: "jobs".into(), ..Default::default() };
        let inputs = release.inputs(format, &options).map_err(|error| match error {
            InputError::Empty(_) => Refusal::conflict(error),
            other => Refusal::internal(other),
        })?;
        Ok(file::write(path, zip_of(&inputs).map_err(Refusal::internal)?)?)
    })
}
