//! How two releases differ, and why.

mod cause;

use std::{collections::BTreeMap, fmt};

use itertools::{EitherOrBoth, Itertools};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use cause::Cause;
use cause::{Age, Side};

use super::{Manifest, Release, ReleaseError};

/// How a newer release differs from an older one. It displays as plain text.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Diff {
    /// The older release, as `NAME@VERSION`.
    pub old: String,
    /// The newer release.
    pub new: String,
    /// The dates, protocol keys and sources that differ.
    pub settings: Vec<Setting>,
    /// The targets that only the newer release has.
    pub added: Vec<Change>,
    /// The targets that only the older release has.
    pub removed: Vec<Change>,
    /// The targets whose sequences or coordinates differ.
    pub changed: Vec<Change>,
    /// How many targets are the same in both. Their scores carry over.
    pub unchanged: usize,
    /// Whether the content hashes are equal, so that results over all targets compare.
    pub scores_compare: bool,
}

/// One target that was added, removed or changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// Its id.
    pub target: String,
    /// The kind of reason.
    pub cause: Cause,
    /// The reason, in words.
    pub detail: String,
}

/// One thing that the two releases were built with, and that differs.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Setting {
    /// Such as `cutoff` or `protocol.entry.max_resolution`.
    pub key: String,
    /// The older value; null if it was not set.
    pub old: Value,
    /// The newer value.
    pub new: Value,
}

impl Diff {
    /// Compares two releases, which must be unaltered.
    pub fn new(old: &Release, new: &Release) -> Result<Self, ReleaseError> {
        let settings = settings(old.manifest(), new.manifest());
        let (before, after) = (Side::new(old, Age::Old)?, Side::new(new, Age::New)?);
        let (mut added, mut removed, mut changed) = (Vec::new(), Vec::new(), Vec::new());
        for pair in old.targets().iter().merge_join_by(new.targets(), |a, b| a.id.cmp(&b.id)) {
            match pair {
                EitherOrBoth::Left(gone) => removed.push(after.lacks(gone, &before, &settings)),
                EitherOrBoth::Right(come) => added.push(before.lacks(come, &after, &settings)),
                EitherOrBoth::Both(a, b) if a.hash == b.hash => {}
                EitherOrBoth::Both(a, b) => changed.push(cause::changed(a, b, &settings)),
            }
        }
        Ok(Self {
            old: old.manifest().id(),
            new: new.manifest().id(),
            unchanged: old.targets().len() - removed.len() - changed.len(),
            scores_compare: old.manifest().content_hash == new.manifest().content_hash,
            settings,
            added,
            removed,
            changed,
        })
    }

    /// The counts, and whether old scores still compare.
    pub fn summary(&self) -> String {
        let Self { old, new, unchanged, .. } = self;
        let [added, removed, changed] = [&self.added, &self.removed, &self.changed].map(Vec::len);
        let verdict = match (self.scores_compare, unchanged) {
            (true, _) => "The targets are the same, so old scores still compare.".into(),
            (_, 0) => "Old scores do not compare: no target is the same.".into(),
            _ => format!(
                "Old scores hold for the {unchanged} unchanged targets, but results over all \
                 targets do not compare."
            ),
        };
        format!(
            "From {old} to {new}: {added} added, {removed} removed, {changed} changed, \
             {unchanged} unchanged. {verdict}"
        )
    }

    /// One line for each setting and each target.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let shown = |value: &Value| match value {
            Value::Null => "unset".into(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let settings = self.settings.iter().map(move |Setting { key, old, new }| {
            format!("{key}: {} to {}", shown(old), shown(new))
        });
        let groups =
            [("added", &self.added), ("removed", &self.removed), ("changed", &self.changed)];
        let targets = groups.into_iter().flat_map(|(verb, changes)| {
            changes.iter().map(move |Change { target, cause, detail }| {
                format!("{verb} {target} ({cause}): {detail}")
            })
        });
        // These go to terminals, and quote the text of releases from anywhere.
        settings.chain(targets).map(|line| line.replace(char::is_control, " "))
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.lines().chain([self.summary()]).format("\n"))
    }
}

fn settings(old: &Manifest, new: &Manifest) -> Vec<Setting> {
    let [old, new] = [old, new].map(|manifest| {
        let Manifest { cutoff, until, protocol, list, kept_from, complete, .. } = manifest;
        let mut all = serde_json::json!({
            "cutoff": cutoff, "until": until, "protocol": protocol, "list": list,
            "kept_from": kept_from, "complete": complete,
        });
        for source in &manifest.sources {
            let origin = serde_json::json!(source.origin);
            all["source"][origin.as_str().unwrap_or_default()] =
                format!("{} ({:.12})", source.name, source.sha256).into();
        }
        let mut flat = BTreeMap::new();
        flatten("", all, &mut flat);
        flat
    });
    let setting = |key: &String| {
        let [old, new] = [&old, &new].map(|side| side.get(key).cloned().unwrap_or_default());
        (old != new).then(|| Setting { key: key.clone(), old, new })
    };
    old.keys().merge(new.keys()).dedup().filter_map(setting).collect()
}

fn flatten(key: &str, value: Value, into: &mut BTreeMap<String, Value>) {
    let Value::Object(fields) = value else {
        into.insert(key.trim_start_matches('.').to_owned(), value);
        return;
    };
    fields.into_iter().for_each(|(name, value)| flatten(&format!("{key}.{name}"), value, into));
}
