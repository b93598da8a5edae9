//! What became of each candidate, and why.

use std::{fmt, path::Path};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    base::{
        PdbId,
        file::{self, FileContext, FileError},
        table::{Table, TableError, escape},
    },
    catalog::Lack,
};

const COLUMNS: [&str; 11] = [
    "pdb",
    "heavy",
    "light",
    "antigen",
    "outcome",
    "rule",
    "value",
    "threshold",
    "nearest",
    "target",
    "detail",
];

/// The rules, in the order in which they run.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Rule {
    /// The catalogue lacks what some rule needs.
    NoData,
    /// Released outside the window of dates. Only an audit can fail it.
    Date,
    /// The PDB has withdrawn the entry.
    Obsolete,
    /// The experimental method.
    Method,
    /// The resolution.
    Resolution,
    /// The antibody's domains.
    Antibody,
    /// A protein antigen, long enough.
    Antigen,
    /// Too like a complex from before the cutoff.
    Leakage,
    /// The contacts in the biological assembly.
    Assembly,
    /// A residue that a FASTA file cannot express.
    Nonstandard,
    /// Too many residues with no coordinates.
    Missing,
    /// Too like a prior complex in structure or epitope, where the protocol sets a limit.
    Novelty,
    /// Too like a better candidate.
    Redundant,
}

/// Whether a candidate became a target.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// It did.
    Kept,
    /// It failed a rule.
    Excluded,
}

/// One row of a ledger or an audit. What does not apply is empty.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// The entry.
    pub pdb: PdbId,
    /// The author's id of the heavy chain.
    pub heavy: String,
    /// The author's id of the light chain.
    pub light: String,
    /// The listed antigen chains, joined by `|`.
    pub antigen: String,
    /// Whether it became a target.
    pub outcome: Outcome,
    /// The rule that it failed; in a ledger, the first.
    pub rule: Option<Rule>,
    /// Its worst value under that rule. Identities and shares run from 0 to 1.
    pub value: String,
    /// The limit on that value.
    pub threshold: String,
    /// The prior entry that it leaks through, or the target that it is redundant with.
    pub nearest: String,
    /// Its target id, which it has whether or not it is kept.
    pub target: String,
    /// The reason, in words.
    pub detail: String,
}

/// A rule's objection to one candidate.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Failure {
    pub rule: Rule,
    /// Set when the rule could not be judged.
    pub lack: Option<Lack>,
    pub value: String,
    pub threshold: String,
    pub nearest: String,
    pub detail: String,
}

impl Failure {
    pub fn new(rule: Rule, detail: impl Into<String>) -> Self {
        let (value, threshold, nearest) = Default::default();
        Self { rule, lack: None, value, threshold, nearest, detail: detail.into() }
    }

    /// The rule cannot be judged without `what`.
    pub fn lacks(rule: Rule, lack: Lack, what: impl fmt::Display) -> Self {
        let who = if lack == Lack::Unsynced { "catalogue" } else { "PDB" };
        let detail = format!("the {who} lacks {what}, which the rule `{rule}` needs");
        Self { lack: Some(lack), ..Self::new(rule, detail) }
    }

    pub fn measured(self, value: impl ToString, threshold: impl ToString) -> Self {
        Self { value: value.to_string(), threshold: threshold.to_string(), ..self }
    }

    pub fn near(self, nearest: impl ToString) -> Self {
        Self { nearest: nearest.to_string(), ..self }
    }
}

/// A share in words, with enough decimals to tell it from a round threshold beside it.
pub(crate) fn percent(share: f64) -> String {
    let value = share * 100.0;
    let decimals = if (value - value.round()).abs() < 0.05 { 2 } else { 1 };
    format!("{}%", format!("{value:.decimals$}").trim_end_matches(".00"))
}

impl fmt::Display for Decision {
    /// The candidate, what became of it, and why.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chains = [("heavy", &self.heavy), ("light", &self.light), ("antigen", &self.antigen)];
        let chains = chains.iter().filter(|(_, ids)| !ids.is_empty());
        let chains = chains.map(|(role, ids)| format!("{role} {ids}")).join(", ");
        write!(f, "{}", self.pdb)?;
        if !chains.is_empty() {
            write!(f, " ({chains})")?;
        }
        match self.rule {
            Some(rule) => write!(f, " fails {rule}: {}.", self.detail),
            None => write!(f, " is kept as {}: {}.", self.target, self.detail),
        }
    }
}

pub(crate) fn ledger_csv(decisions: &[Decision]) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    for row in decisions {
        let (outcome, rule) = (row.outcome.to_string(), row.rule.iter().join(""));
        let Decision { heavy, light, antigen, value, threshold, nearest, target, detail, .. } = row;
        let cells = [
            row.pdb.as_str(),
            heavy,
            light,
            antigen,
            &outcome,
            &rule,
            value,
            threshold,
            nearest,
            target,
            detail,
        ];
        writer.write_record(cells.map(|cell| escape(cell).into_owned()))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

/// Writes decisions as CSV, whole or not at all.
pub fn write_ledger(path: &Path, decisions: &[Decision]) -> Result<(), FileError> {
    file::write(path, ledger_csv(decisions).at("write", path)?)
}

/// Reads a ledger or an audit.
pub fn read_ledger(path: &Path) -> Result<Vec<Decision>, TableError> {
    let table = Table::read(path, &COLUMNS)?;
    let columns: Vec<usize> = COLUMNS.iter().map(|name| table.require(name)).try_collect()?;
    let decisions = table.rows().map(|row| {
        let row = row?;
        let [_, heavy, light, antigen, _, _, value, threshold, nearest, target, detail] =
            std::array::from_fn(|i| row.raw(columns[i]).to_owned());
        let empty = || row.error("pdb and outcome must not be empty");
        let pdb = row.parse(columns[0])?.ok_or_else(empty)?;
        let (outcome, rule) = (row.parse(columns[4])?.ok_or_else(empty)?, row.parse(columns[5])?);
        Ok(Decision {
            pdb,
            heavy,
            light,
            antigen,
            outcome,
            rule,
            value,
            threshold,
            nearest,
            target,
            detail,
        })
    });
    decisions.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_share_over_a_threshold_never_reads_as_equal_to_it() {
        assert_eq!(
            [0.8, 0.8003, 0.8125, 1.0].map(super::percent),
            ["80%", "80.03%", "81.2%", "100%"]
        );
    }
}
