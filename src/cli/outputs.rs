//! Keeps a command from writing over what it reads.

use std::path::{Path, PathBuf};

use abag::release::Release;
use anyhow::ensure;

use super::Usage;

/// The path with its links followed, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let through =
        |known: &Path| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
}

/// Refuses an output that is an input, another output, or inside a release that is read.
pub fn keep_apart<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    let mut outputs = outputs.into_iter().peekable();
    let mut taken: Vec<PathBuf> = match outputs.peek() {
        Some(_) => inputs.into_iter().map(|path| resolved(path)).collect(),
        None => return Ok(()),
    };
    for output in outputs {
        let path = resolved(output);
        let is_spoiled = |other: &PathBuf| {
            *other == path || (path.starts_with(other) && Release::open(other).is_ok())
        };
        let message = || {
            format!(
                "writing {} would change something else that this command uses; choose another name",
                output.display()
            )
        };
        ensure!(!taken.iter().any(is_spoiled), Usage(message()));
        taken.push(path);
    }
    Ok(())
}
