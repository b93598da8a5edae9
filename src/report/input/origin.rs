//! What the tables were made from, and whether they compare.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::Targets;
use crate::{
    release::Release,
    report::{ReportError, format::some_of},
};

/// What a row says of how it was scored. Empty text says nothing.
#[derive(Debug)]
pub(super) struct Origin {
    region: String,
    scheme: String,
    release: String,
    target_hash: String,
    /// Which, from 1, and of how many.
    shard: Option<(u32, u32)>,
}

impl Origin {
    pub fn new(
        region: &str,
        scheme: &str,
        release: &str,
        target_hash: &str,
        shard: &str,
    ) -> Result<Self, String> {
        let numbers = |(i, n): (&str, &str)| Some((i.parse().ok()?, n.parse().ok()?));
        let parsed = shard.split_once('/').and_then(numbers).filter(|(i, n)| (1..=*n).contains(i));
        if parsed.is_none() && !shard.is_empty() {
            return Err(format!(
                "shard {shard:?} is not like 1/4; a spreadsheet may have changed it"
            ));
        }
        let [region, scheme, release, target_hash] =
            [region, scheme, release, target_hash].map(str::to_ascii_lowercase);
        Ok(Self { region, scheme, release, target_hash, shard: parsed })
    }
}

/// Each value of a column, with the first table that has it.
#[derive(Debug, Default)]
struct Seen(BTreeMap<String, PathBuf>);

impl Seen {
    fn add(&mut self, value: String, path: &Path) {
        if !value.is_empty() {
            self.0.entry(value).or_insert_with(|| path.to_owned());
        }
    }

    /// The one value, if any; or else words for the disagreement.
    fn only(&self) -> Result<Option<&String>, String> {
        let place =
            |(value, path): (&String, &PathBuf)| format!("{value:.12} in {}", path.display());
        self.0.keys().at_most_one().map_err(|_| self.0.iter().take(2).map(place).join(", but "))
    }
}

#[derive(Debug, Default)]
struct RunOrigin {
    releases: BTreeSet<String>,
    targets: BTreeSet<String>,
    /// The targets of each of our own tables that is not a shard.
    whole_tables: BTreeMap<PathBuf, BTreeSet<String>>,
    /// For each number of shards, those seen.
    shards: BTreeMap<u32, BTreeSet<u32>>,
}

#[derive(Debug, Default)]
pub(super) struct Origins {
    regions: Seen,
    schemes: Seen,
    hashes: BTreeMap<String, Seen>,
    runs: BTreeMap<String, RunOrigin>,
    /// With more shards than targets, the last ones are a header and no rows.
    pub empty_tables: usize,
}

impl Origins {
    pub fn add(&mut self, origin: Origin, method: &str, target: &str, path: &Path) {
        self.regions.add(origin.region, path);
        self.schemes.add(origin.scheme, path);
        let is_whole = !origin.target_hash.is_empty() && origin.shard.is_none();
        if !origin.target_hash.is_empty() {
            self.hashes.entry(target.to_lowercase()).or_default().add(origin.target_hash, path);
        }
        let run = self.runs.entry(method.to_owned()).or_default();
        if is_whole {
            run.whole_tables.entry(path.to_owned()).or_default().insert(target.to_lowercase());
        }
        if !origin.release.is_empty() {
            run.releases.insert(origin.release);
            run.targets.insert(target.to_lowercase());
        }
        if let Some((shard, shards)) = origin.shard {
            run.shards.entry(shards).or_default().insert(shard);
        }
    }

    pub fn check_shards(&self) -> Result<(), ReportError> {
        let mut spare = self.empty_tables;
        for (method, run) in &self.runs {
            for (&count, seen) in &run.shards {
                let absent = count as usize - seen.len();
                let error = || {
                    let names = (1..=count).filter(|shard| !seen.contains(shard)).take(8);
                    let names = names.map(|shard| format!("{shard}/{count}")).join(", ");
                    let more = if absent > 8 { " and more" } else { "" };
                    let problem = format!("missing {names}{more}; give every shard's table");
                    ReportError::Shards { method: method.clone(), problem }
                };
                let has_gap = seen.last() != Some(&(seen.len() as u32));
                spare = spare.checked_sub(absent).filter(|_| !has_gap).ok_or_else(error)?;
            }
        }
        Ok(())
    }

    /// A method is named after its folder by default, so two methods can share a name by chance.
    fn check_names(&self) -> Result<(), ReportError> {
        for (method, run) in &self.runs {
            let mut by_targets = BTreeMap::new();
            for (path, targets) in &run.whole_tables {
                if let Some(other) = by_targets.insert(targets, path) {
                    let problem = format!(
                        "the method {method:?} appears twice, in {} and in {}; score each with a --method \
                         of its own, and add --pool if they are runs of one method",
                        other.display(),
                        path.display()
                    );
                    return Err(ReportError::Option { option: "tables", problem });
                }
            }
        }
        Ok(())
    }

    /// Refuses tables that do not compare on the `kept` targets, and says what the rest share.
    pub fn check(
        &self,
        targets: &Targets,
        kept: &[usize],
        release: Option<&Release>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<String>, ReportError> {
        let mut shared: Vec<String> = release.map(describe).into_iter().collect();
        for (name, seen) in [("region", &self.regions), ("scheme", &self.schemes)] {
            let value = seen.only().map_err(|places| {
                ReportError::Unlike(format!("the {name} is {places}; score all with one {name}"))
            })?;
            shared.extend(value.map(|value| format!("Scored with {name} {value}.")));
        }
        let kept: Vec<String> = kept.iter().map(|&t| targets.names[t].to_lowercase()).collect();
        kept.iter().try_for_each(|target| self.check_hash(target, release))?;

        let given = release.map(|release| &release.manifest().content_hash);
        let releases = self.runs.values().flat_map(|run| &run.releases).chain(given);
        if !releases.into_iter().all_equal() {
            self.check_coverage(&kept, given)?;
            notes.push(
                "The tables and any --release are of different releases, which agree on these targets.".into(),
            );
        }
        if release.is_some_and(|release| !release.manifest().complete) {
            notes
                .push("The release was built from incomplete data, so it may hide leakage.".into());
        }
        self.check_names()?;
        Ok(shared)
    }

    fn check_hash(&self, target: &str, release: Option<&Release>) -> Result<(), ReportError> {
        let Some(seen) = self.hashes.get(target) else { return Ok(()) };
        let unlike = |places| {
            ReportError::Unlike(format!(
                "target {target} has the hash {places}, so its references differ; score all against \
                 one release, or leave it out with --subset"
            ))
        };
        seen.only().map_err(unlike)?;
        let expected = release.and_then(|release| release.target(target));
        match expected.zip(seen.0.first_key_value()) {
            Some((target, (hash, path))) if target.hash != *hash => Err(unlike(format!(
                "{hash:.12} in {}, but {:.12} in the release",
                path.display(),
                target.hash
            ))),
            _ => Ok(()),
        }
    }

    /// A target that a method's own release lacked must not count as its failure.
    fn check_coverage(&self, kept: &[String], given: Option<&String>) -> Result<(), ReportError> {
        for (method, run) in &self.runs {
            let Some(other) = run.releases.iter().find(|&own| Some(own) != given) else { continue };
            let absent: Vec<_> = kept.iter().filter(|&t| !run.targets.contains(t)).collect();
            if !absent.is_empty() {
                return Err(ReportError::Unlike(format!(
                    "method {method:?} was scored against another release ({other:.12}), which \
                     lacks {}; score all against one release, or keep to the shared targets with \
                     --subset or --after",
                    some_of(&absent)
                )));
            }
        }
        Ok(())
    }
}

fn describe(release: &Release) -> String {
    let manifest = release.manifest();
    format!(
        "Release {} {}, cutoff {}, content hash {:.12}.",
        manifest.name, manifest.version, manifest.cutoff, manifest.content_hash
    )
}
