//! What a submission states about the method that made it.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::{
    Date, DateError,
    file::{self, FileError},
    parse_cutoff,
    table::fold,
};

const KEYS: [&str; 5] = ["format", "method", "version", "training_cutoff", "description"];
const MAX_BYTES: u64 = 1 << 20;

/// The method behind a submission, as `submission.json` states it.
///
/// ```
/// use abag::predictor::Metadata;
/// let stated = [("method", "MyFold"), ("version", "1.2"), ("training_cutoff", "alphafold3")];
/// assert_eq!(Metadata::from_fields(stated)?.training_cutoff.to_string(), "2021-09-30");
/// # Ok::<(), abag::predictor::MetadataError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Metadata {
    /// The version of this format.
    pub format: u32,
    /// The method's name.
    #[schemars(length(min = 1, max = 80))]
    pub method: String,
    /// The method's version.
    #[schemars(length(min = 1, max = 40))]
    pub version: String,
    /// The last PDB release date in its training data and its templates.
    pub training_cutoff: Date,
    /// How it was run.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    pub description: String,
}

/// Why a submission's statement is not accepted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MetadataError {
    /// The file cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The file is not a JSON object.
    #[error("expected a JSON object with method, version and training_cutoff: {0}")]
    Json(#[from] serde_json::Error),
    /// A later abag wrote it.
    #[error("it has format {0}, and this abag reads format {own}; upgrade abag", own = Metadata::FORMAT)]
    NewerFormat(u64),
    /// A value is absent.
    #[error("{0} is not stated; a submission needs a method, a version and a training_cutoff")]
    Missing(&'static str),
    /// A value is too long, or not plain text.
    #[error("{0} must be plain text of at most {1} characters")]
    Text(&'static str, usize),
    /// The cutoff is no date.
    #[error("the training cutoff {0}")]
    Cutoff(#[from] DateError),
}

/// Control characters act on a terminal, and these others reorder the text around them.
fn is_plain(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl Metadata {
    /// The version of the format that this library writes, and the newest that it reads.
    pub const FORMAT: u32 = 1;
    /// What the file is called, at the top of a submission's folder.
    pub const FILE: &str = "submission.json";

    /// From keys in any letter case and their values, of which the last counts. The cutoff is a
    /// date in any usual spelling, or a known model's name.
    pub fn from_fields(
        fields: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self, MetadataError> {
        let mut values = KEYS.map(|_| String::new());
        for (key, value) in fields {
            match KEYS.iter().position(|known| fold(known) == fold(key.as_ref())) {
                Some(slot) => {
                    values[slot] = value.as_ref().split_whitespace().collect::<Vec<_>>().join(" ")
                }
                None if key.as_ref() == "$schema" => {}
                None => tracing::warn!(
                    "{:?} is not part of a submission's metadata, and is left out",
                    key.as_ref()
                ),
            }
        }
        let [format, method, version, cutoff, description] = values;
        if let Some(newer) = format.parse().ok().filter(|&found| found > u64::from(Self::FORMAT)) {
            return Err(MetadataError::NewerFormat(newer));
        }
        let plain = |key, text: String, most| {
            let fits = text.chars().count() <= most && text.chars().all(is_plain);
            if fits { Ok(text) } else { Err(MetadataError::Text(key, most)) }
        };
        let needed = |key, text: String, most| match text.is_empty() {
            true => Err(MetadataError::Missing(key)),
            false => plain(key, text, most),
        };
        Ok(Self {
            format: Self::FORMAT,
            method: needed("method", method, 80)?,
            version: needed("version", version, 40)?,
            training_cutoff: parse_cutoff(&needed("training_cutoff", cutoff, 80)?)?,
            description: plain("description", description, 1000)?,
        })
    }

    /// The keys and values of a JSON file, for [`Metadata::from_fields`].
    pub fn read_fields(path: &Path) -> Result<Vec<(String, String)>, MetadataError> {
        use serde_json::value::RawValue;
        let bytes = file::read_limited(path, MAX_BYTES)?;
        let object: std::collections::BTreeMap<String, Box<RawValue>> =
            serde_json::from_str(&file::decode(&bytes))?;
        // A number keeps its spelling, since version 1.10 is not 1.1.
        let text = |raw: &RawValue| match serde_json::from_str(raw.get()) {
            Ok(Value::String(text)) => text,
            Ok(Value::Null) => String::new(),
            _ => raw.get().to_owned(),
        };
        Ok(object.into_iter().map(|(key, raw)| (key, text(&raw))).collect())
    }

    /// The method and its version, as tables name them.
    pub fn label(&self) -> String {
        format!("{} {}", self.method, self.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Metadata, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Metadata::read_fields(file.path())
            .and_then(Metadata::from_fields)
            .map_err(|e| e.to_string())
    }

    #[test]
    fn a_file_reads_as_people_type_it() {
        let typed = "\u{feff}{\"Method\": \" My  Fold\", \"VERSION\": 1.10,\r\n\"Training cutoff\": \"30 Sep 2021\"}";
        let metadata = read(typed).unwrap();
        assert_eq!(metadata.label(), "My Fold 1.10");
        assert_eq!(metadata.training_cutoff.to_string(), "2021-09-30");
        assert_eq!(read(&serde_json::to_string(&metadata).unwrap()), Ok(metadata));
    }

    #[test]
    fn each_fault_is_named() {
        for (text, fault) in [
            (r#"{"format": 2, "novel": 1}"#, "upgrade abag"),
            (r#"{"method": "a", "version": null}"#, "version is not stated"),
            (r#"{"method": "a\u001b[2J"}"#, "method must be plain text"),
            (r#"{"methd": "a"}"#, "method is not stated"),
            (r#"{"method": "a", "version": 1, "training_cutoff": "01/02/2024"}"#, "month first"),
            ("[]", "expected a JSON object"),
        ] {
            assert!(read(text).unwrap_err().contains(fault), "{text}");
        }
    }
}
