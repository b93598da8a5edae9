//! Why one release lacks a target that the other has, by its own ledger.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Change, Setting};
use crate::{
    base::PdbId,
    curate::{Decision, Rule},
    release::{Manifest, Release, ReleaseError, Target},
};

/// Why a target was added, removed or changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    /// The older catalogue did not list the entry.
    #[strum(to_string = "new entry")]
    NewEntry,
    /// The window of dates moved, and with it the prior set.
    Cutoff,
    /// A rule changed, or a frozen list chose the targets.
    Protocol,
    /// The entry's data changed.
    Revised,
    /// The entry was withdrawn, or the newer catalogue no longer lists it.
    Obsolete,
    /// Another candidate stands for its cluster in one of the releases.
    Displaced,
    /// One of the catalogues lacked its data, or had other prior entries.
    Catalogue,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Age {
    Old,
    New,
}

/// One of the two releases.
pub(super) struct Side<'a> {
    manifest: &'a Manifest,
    age: Age,
    /// For each target id, the candidate that passed the most rules.
    decisions: BTreeMap<String, Decision>,
    entries: BTreeSet<PdbId>,
}

impl<'a> Side<'a> {
    pub fn new(release: &'a Release, age: Age) -> Result<Self, ReleaseError> {
        release.ensure_unaltered()?;
        let ledger = release.ledger()?;
        let entries = ledger.iter().map(|row| row.pdb.clone()).collect();
        let rows = ledger.into_iter().sorted_by_key(|row| row.rule);
        let decisions = rows.map(|row| (row.target.clone(), row)).collect();
        Ok(Self { manifest: release.manifest(), age, decisions, entries })
    }

    /// Why this release lacks a target of the other.
    pub fn lacks(&self, target: &Target, other: &Self, settings: &[Setting]) -> Change {
        let failed = self.decisions.get(&target.id).and_then(|row| Some((row, row.rule?)));
        let (cause, detail) = match failed {
            Some((row, rule)) => (
                self.cause_of(row, rule, other, settings),
                format!("in the {} release it fails {rule}: {}", self.age, row.detail),
            ),
            None => self.never_judged(target),
        };
        Change { target: target.id.clone(), cause, detail }
    }

    fn cause_of(&self, row: &Decision, rule: Rule, other: &Self, settings: &[Setting]) -> Cause {
        // The prior set only grows with the cutoff.
        let sees_more = self.manifest.cutoff > other.manifest.cutoff;
        let was_later = row.nearest.parse().is_ok_and(|nearest| other.entries.contains(&nearest));
        match rule {
            Rule::Leakage | Rule::Novelty if sees_more && was_later => Cause::Cutoff,
            Rule::Obsolete => Cause::Obsolete,
            Rule::NoData => Cause::Catalogue,
            Rule::Date => Cause::Cutoff,
            _ if differ(settings, sections(rule)) => Cause::Protocol,
            Rule::Leakage | Rule::Novelty if sees_more => Cause::Cutoff,
            Rule::Leakage | Rule::Novelty => Cause::Catalogue,
            Rule::Redundant => Cause::Displaced,
            _ => Cause::Revised,
        }
    }

    fn never_judged(&self, target: &Target) -> (Cause, String) {
        let (Manifest { cutoff, until, list, .. }, age) = (self.manifest, self.age);
        let Target { pdb, released, .. } = target;
        if let Some(list) = list {
            (Cause::Protocol, format!("the {age} release's list, {list}, does not name it"))
        } else if released <= cutoff {
            (
                Cause::Cutoff,
                format!("released on {released}, not after the {age} cutoff of {cutoff}"),
            )
        } else if let Some(end) = until.filter(|end| end < released) {
            (
                Cause::Cutoff,
                format!("released on {released}, after the {age} window's end of {end}"),
            )
        } else if self.entries.contains(pdb) {
            (Cause::Revised, format!("the {age} catalogue lists {pdb} with other chains"))
        } else if age == Age::Old {
            (Cause::NewEntry, format!("released on {released}, and not in the {age} catalogue"))
        } else {
            (Cause::Obsolete, format!("the {age} catalogue no longer lists {pdb} in its window"))
        }
    }
}

/// The settings that a rule depends on.
fn sections(rule: Rule) -> &'static [&'static str] {
    match rule {
        Rule::Method => &["list", "protocol.entry.methods"],
        Rule::Resolution => &["list", "protocol.entry.max_resolution"],
        Rule::Antibody => &["list", "protocol.antibody"],
        Rule::Leakage => &["list", "protocol.leakage", "protocol.prior"],
        Rule::Novelty => &["list", "protocol.novelty", "protocol.prior"],
        Rule::Redundant => &["list", "protocol.redundancy"],
        Rule::Missing => &["list", "protocol.missing", "protocol.assembly"],
        _ => CHAINS,
    }
}

/// The settings that decide which chains and residues a target has.
const CHAINS: &[&str] = &["list", "protocol.antigen", "protocol.assembly", "protocol.nonstandard"];

fn differ(settings: &[Setting], sections: &[&str]) -> bool {
    settings.iter().any(|setting| sections.iter().any(|section| setting.key.starts_with(section)))
}

/// Why a target's hash differs.
pub(super) fn changed(old: &Target, new: &Target, settings: &[Setting]) -> Change {
    let what = if old.fasta() == new.fasta() { "coordinates" } else { "chains or sequences" };
    let (cause, why) = match new.revised.filter(|_| old.revised != new.revised) {
        Some(date) => (Cause::Revised, format!("the entry was revised on {date}")),
        None if differ(settings, CHAINS) => (Cause::Protocol, "the rules for them changed".into()),
        None => (Cause::Revised, "the catalogues hold other data for the entry".into()),
    };
    Change { target: new.id.clone(), cause, detail: format!("its {what} differ: {why}") }
}
