//! Presets, and protocol files that extend them.

use std::path::Path;

use itertools::Itertools;
use toml::{Table, Value};

use super::Protocol;
use crate::base::{
    file::{self, FileError},
    table::fold,
};

macro_rules! presets {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../datasets/protocols/", $name, ".toml")))),*]
    };
}

pub(super) const PRESETS: [(&str, &str); 5] =
    presets!("standard", "diverse", "strict", "fromm-2025", "yin-2024");
const MAX_BYTES: u64 = 1 << 20;
const MAX_EXTENDS: usize = 8;

/// Why a protocol cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProtocolError {
    /// Its file.
    #[error(transparent)]
    File(#[from] FileError),
    /// The name is of nothing.
    #[error("{0:?} is neither a protocol file nor a preset ({presets})", presets = Protocol::presets().join(", "))]
    Unknown(String),
    /// Its contents are at fault.
    #[error("{place}: {problem}; `abag protocol standard` explains every key")]
    Invalid {
        /// The file, and the line where one is to blame.
        place: String,
        /// What is wrong.
        problem: String,
    },
}

/// The text of a preset or a file.
struct Source {
    /// For messages, and to find what it extends.
    path: String,
    name: String,
    text: String,
    is_preset: bool,
}

impl Default for Protocol {
    /// The `standard` preset.
    fn default() -> Self {
        Self::load(PRESETS[0].0).expect("a test loads every preset")
    }
}

impl Protocol {
    /// The names of the built-in protocols.
    pub fn presets() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.0)
    }

    /// A preset by its name, or else a TOML file by its path.
    ///
    /// ```
    /// use abag::curate::Protocol;
    /// assert_eq!(Protocol::load("standard")?, Protocol::default());
    /// # Ok::<(), abag::curate::ProtocolError>(())
    /// ```
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, ProtocolError> {
        Source::find(name_or_path.as_ref(), Path::new(""))?.resolve(0)
    }

    /// A protocol from TOML text.
    ///
    /// ```
    /// let text = "extends = 'diverse'\nentry.max_resolution = 2.5";
    /// assert_eq!(abag::curate::Protocol::parse("sharp", text)?.name(), "sharp");
    /// # Ok::<(), abag::curate::ProtocolError>(())
    /// ```
    pub fn parse(name: &str, text: &str) -> Result<Self, ProtocolError> {
        Source { path: name.into(), name: name.into(), text: text.into(), is_preset: false }
            .resolve(0)
    }
}

impl Source {
    fn find(name: &Path, folder: &Path) -> Result<Self, ProtocolError> {
        let (typed, path) = (name.to_string_lossy(), folder.join(name));
        let is_preset = |preset: &&(&str, &str)| {
            preset.0 == typed || (fold(preset.0) == fold(&typed) && !path.is_file())
        };
        if let Some(&(name, text)) = PRESETS.iter().find(is_preset) {
            let (path, name) = (name.into(), name.into());
            return Ok(Self { path, name, text: text.into(), is_preset: true });
        }
        if !path.exists() {
            return Err(ProtocolError::Unknown(path.display().to_string()));
        }
        let text = file::decode(&file::read_limited(&path, MAX_BYTES)?).into_owned();
        Ok(Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            path: path.display().to_string(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            is_preset: false,
        })
    }

    fn resolve(&self, depth: usize) -> Result<Protocol, ProtocolError> {
        let mut own: Table = self.text.parse().map_err(|error: toml::de::Error| {
            self.invalid(error.span().map(|span| span.start), error.message())
        })?;
        let mut table = self.inherited(own.remove("extends"), depth)?;
        table.insert("name".into(), self.name.as_str().into());
        merge(&mut table, own);
        let mut protocol: Protocol = table.try_into().map_err(|error| self.unfit(&error))?;
        if let Some((key, problem)) = protocol.fault() {
            return Err(self.invalid(self.offset_of(key), &problem));
        }
        if !self.is_preset {
            protocol.own_up_to_changes();
        }
        Ok(protocol)
    }

    fn inherited(&self, extends: Option<Value>, depth: usize) -> Result<Table, ProtocolError> {
        let at_extends = |problem: &str| self.invalid(self.offset_of("extends"), problem);
        let parent = match &extends {
            None if self.is_preset => return Ok(Table::new()),
            None => PRESETS[0].0,
            Some(_) if depth >= MAX_EXTENDS => {
                return Err(at_extends(
                    "`extends` goes round in a circle, or more than 8 files deep",
                ));
            }
            Some(Value::String(parent)) => parent,
            Some(_) => return Err(at_extends("`extends` must name a preset or a file, in quotes")),
        };
        let folder = Path::new(&self.path).parent().unwrap_or(Path::new(""));
        let parent = Self::find(Path::new(parent), folder)
            .map_err(|error| at_extends(&error.to_string()))?
            .resolve(depth + 1)?;
        Table::try_from(parent).map_err(|error| self.invalid(None, &error.to_string()))
    }

    /// The error reads "PROBLEM\nin `a.b`", and an unknown key is the first that it quotes.
    fn unfit(&self, error: &toml::de::Error) -> ProtocolError {
        let text = error.to_string().replace("unknown field", "unknown key");
        let quoted = || text.split('`').skip(1).step_by(2);
        let section = quoted().last().filter(|_| text.contains("\nin `"));
        let key = quoted().next().filter(|_| text.starts_with("unknown key"));
        let offset = self.offset_of(&section.into_iter().chain(key).join("."));
        self.invalid(offset, &text.split_whitespace().join(" "))
    }

    /// Where the text sets a dotted key.
    fn offset_of(&self, key: &str) -> Option<usize> {
        let root = toml::de::DeTable::parse(&self.text).ok()?;
        let (mut table, mut offset) = (Some(root.get_ref()), None);
        for part in key.split('.') {
            let (name, value) = table?.iter().find(|(name, _)| name.get_ref() == part)?;
            (table, offset) = (value.get_ref().as_table(), Some(name.span().start));
        }
        offset
    }

    fn invalid(&self, offset: Option<usize>, problem: &str) -> ProtocolError {
        let line = |offset| 1 + self.text.bytes().take(offset).filter(|&b| b == b'\n').count();
        let line = offset.map(|offset| format!(", line {}", line(offset))).unwrap_or_default();
        ProtocolError::Invalid { place: format!("{}{line}", self.path), problem: problem.into() }
    }
}

impl Protocol {
    /// Changed rules must not pass under a preset's name, or with its promise.
    fn own_up_to_changes(&mut self) {
        for preset in Self::presets().filter_map(|name| Self::load(name).ok()) {
            let (name, description) = (preset.name.clone(), preset.description.clone());
            if (Self { name, description, ..self.clone() }) == preset {
                continue;
            }
            if self.name == preset.name {
                self.name += "-changed";
            }
            if self.description == preset.description {
                self.description = format!("The {} preset, with changes.", preset.name);
            }
        }
    }
}

fn merge(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(base)), Value::Table(changes)) => merge(base, changes),
            (_, change) => _ = base.insert(key, change),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_changes_only_what_it_names() {
        let text = "extends = 'yin-2024'\n[leakage.antibody]\nthreshold = 1";
        let (own, yin) =
            (Protocol::parse("own", text).unwrap(), Protocol::load("Yin_2024").unwrap());
        assert_eq!((own.leakage.antibody.threshold, yin.leakage.antibody.threshold), (1.0, 0.9));
        assert_eq!(own.leakage.antibody.regions, yin.leakage.antibody.regions);
        assert_eq!(own.redundancy, yin.redundancy);
        assert_eq!(own.description, "The yin-2024 preset, with changes.");
    }

    #[test]
    fn changed_rules_lose_a_presets_name() {
        let changed = Protocol::parse("standard", "leakage.when = 'never'").unwrap();
        assert_eq!(changed.name, "standard-changed");
        assert_eq!(Protocol::parse("standard", "").unwrap(), Protocol::default());
    }

    #[test]
    fn faults_name_their_line_and_key() {
        for (text, message) in [
            ("\n[entry]\nmax_resolutoin = 3", "own, line 3: unknown key `max_resolutoin`"),
            ("\nresolution = 3", "own, line 2: unknown key `resolution`"),
            ("[leakage.antibody]\nregions = ['h3']", "line 2: unknown variant `h3`"),
            ("[leakage.antibody]\n\nthreshold = 80", "line 3: leakage.antibody.threshold must lie"),
            ("leakage.antibody.regions = []", "must name at least one"),
            ("leakage.antigen.measure = 'local'", "is an E-value"),
            ("entry.max_resolution = nan", "above 0"),
            ("\nentry.max_resolution = 3,5", "own, line 2"),
            ("extends = 'nosuch'", "line 1: \"nosuch\" is neither"),
        ] {
            let error = Protocol::parse("own", text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn files_extend_files_but_not_in_a_circle() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| file::write(&folder.path().join(name), text).unwrap();
        write("a.toml", "extends = 'b.toml'");
        write("b.toml", "antigen.min_length = 5");
        assert_eq!(Protocol::load(folder.path().join("a.toml")).unwrap().antigen.min_length, 5);
        write("b.toml", "extends = 'a.toml'");
        let error = Protocol::load(folder.path().join("a.toml")).unwrap_err();
        assert!(error.to_string().contains("circle"));
    }
}
