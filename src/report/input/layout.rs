//! Which columns a report needs, and where a table has them.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Covariates, rows::KEYS};
use crate::{
    base::table::{Table, fold},
    report::{
        Options, Ranker, ReportError,
        scores::{MEASURES, RankColumn},
    },
};

/// The columns that say which model a row is, and how it did.
const BASICS: [&str; 8] =
    ["target", "dockq", "method", "model", "status", "seed", "sample", "capri"];
const USUAL_RANKERS: [&str; 12] = [
    "confidence",
    "iptm",
    "ptm",
    "interface_plddt",
    "ipsae",
    "pdockq",
    "pdockq2",
    "lis",
    "consensus",
    "ae_confidence",
    "aeitm",
    "aetm",
];
/// With every RMSD, the scores that cannot be had without the reference.
const NEED_REFERENCE: [&str; 13] = [
    "dockq",
    "fnat",
    "fnonnat",
    "tm_score",
    "lddt",
    "ilddt",
    "epitope_f1",
    "paratope_f1",
    "aetm",
    "aeitm",
    "ae_confidence",
    "pae_error_ab_ag",
    "pae_error_ag_ab",
];
/// The release's columns that results are split on unless others are named.
const USUAL_GROUPINGS: [&str; 5] =
    ["kind", "interface_glycans", "antigen_length", "all_cdrs_identity", "antigen_identity"];
/// Properties of a target that a score table may carry itself.
const TARGET_LABELS: [&str; 3] = ["kind", "released", "antigen_cluster"];
/// How many covariates are split on unasked.
const MAX_UNASKED: usize = 8;

#[derive(Debug)]
pub(super) struct Layout<'a> {
    options: &'a Options,
    pub rankers: Vec<RankColumn>,
    /// The names of a model's numbers.
    pub numbers: Vec<String>,
    /// The names of a model's labels.
    pub labels: Vec<String>,
    pub groupings: Vec<String>,
}

fn same(a: &str, b: &str) -> bool {
    fold(a) == fold(b)
}

impl<'a> Layout<'a> {
    pub fn new(options: &'a Options, covariates: &[Covariates]) -> Result<Self, ReportError> {
        let usual =
            USUAL_RANKERS.map(|name| Ranker { column: name.into(), lower_is_better: false });
        let chosen = if options.rank_by.is_empty() { &usual[..] } else { &options.rank_by };
        let names = chosen.iter().map(|ranker| ranker.column.as_str());
        if let Some(name) = names.chain(["oracle", "random"]).duplicates().next() {
            let problem = format!("{name:?} is taken; name each ranker once, or rename its column");
            return Err(ReportError::Option { option: "--rank-by", problem });
        }
        let column = |(ranker, slot): (&Ranker, usize)| {
            let aliases = options.columns.iter().filter(|(_, theirs)| same(theirs, &ranker.column));
            let mut names = aliases.map(|(ours, _)| ours).chain([&ranker.column]);
            RankColumn {
                name: ranker.column.clone(),
                slot,
                lower_is_better: ranker.lower_is_better,
                is_own: same(&ranker.column, "confidence"),
                needs_reference: names.any(|name| needs_reference(name)),
            }
        };
        let rankers: Vec<RankColumn> = chosen.iter().zip(MEASURES.len()..).map(column).collect();
        let numbers: Vec<String> = (MEASURES.into_iter().map(String::from))
            .chain(rankers.iter().map(|ranker| ranker.name.clone()))
            .collect();

        let own = covariates.iter().filter(|table| !table.is_release).flat_map(Covariates::names);
        let has_a_use = |name: &&str| {
            let mut used = numbers.iter().map(String::as_str).chain(TARGET_LABELS).chain(BASICS);
            used.any(|used| same(used, name))
        };
        let unasked = own.filter(|name| !has_a_use(name));
        let usual = USUAL_GROUPINGS.into_iter().chain(unasked.take(MAX_UNASKED));
        let groupings: Vec<String> = match options.group_by.is_empty() {
            true => usual.map(String::from).collect(),
            false => options.group_by.clone(),
        };
        let groupings: Vec<String> = groupings.into_iter().unique_by(|name| fold(name)).collect();
        let labels = groupings.iter().cloned().chain(TARGET_LABELS.map(String::from));
        let labels = labels.unique_by(|name| fold(name)).collect();
        Ok(Self { options, rankers, numbers, labels, groupings })
    }

    /// The other names that the user gave to one of our columns.
    fn aliases(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let given = self.options.columns.iter().filter(move |(ours, _)| same(ours, name));
        given.map(|(_, theirs)| theirs.as_str())
    }

    /// The names that show which line of a score table is its header.
    pub fn expected(&self) -> Vec<&str> {
        let theirs = self.options.columns.iter().map(|(_, theirs)| theirs.as_str());
        let rankers = self.options.rank_by.iter().map(|ranker| ranker.column.as_str());
        theirs.chain(BASICS).chain(rankers).filter(|name| !name.is_empty()).unique().collect()
    }

    /// Where a table has the column that we call `name`.
    pub fn find(&self, table: &Table, name: &str) -> Option<usize> {
        if self.aliases(name).any(str::is_empty) {
            return None;
        }
        let options = self.options;
        let asked = options.rank_by.iter().map(|ranker| &ranker.column).chain(&options.group_by);
        // A column that the user gave one meaning does not also get the meaning of its name.
        let is_free = |&column: &usize| {
            let mut taken = options.columns.iter().filter(|(_, theirs)| !theirs.is_empty());
            asked.clone().any(|asked| asked == name)
                || !taken.any(|(_, theirs)| table.column(theirs) == Some(column))
        };
        let aliased = self.aliases(name).find_map(|alias| table.column(alias));
        aliased.or_else(|| table.column(name).filter(is_free))
    }

    /// Refuses options that name a column which no table has.
    pub fn check(
        &self,
        columns: &BTreeSet<String>,
        covariates: &[Covariates],
    ) -> Result<(), ReportError> {
        let joined = covariates.iter().flat_map(Covariates::columns);
        let all: Vec<&String> = columns.iter().chain(joined).unique().collect();
        let exists = |name: &str| all.iter().any(|column| same(column, name));
        let require = |option, name: &str| match exists(name) || self.aliases(name).any(exists) {
            true => Ok(()),
            false => Err(ReportError::NoColumn {
                option,
                column: name.to_owned(),
                found: all.iter().filter(|column| !column.is_empty()).join(", "),
            }),
        };
        let used = BASICS.into_iter().chain(USUAL_RANKERS).chain(NEED_REFERENCE);
        let used = used.chain(self.numbers.iter().chain(&self.labels).map(String::as_str));
        let used: Vec<&str> =
            used.chain(KEYS).chain(["irmsd", "lrmsd", "format"]).unique().collect();
        for (ours, theirs) in &self.options.columns {
            if !used.iter().any(|name| same(name, ours)) {
                let problem = format!("write OURS=THEIRS; {ours:?} is none of {}", used.join(", "));
                return Err(ReportError::Option { option: "--columns", problem });
            }
            if !theirs.is_empty() {
                require("--columns", theirs)?;
            }
        }
        self.options.rank_by.iter().try_for_each(|ranker| require("--rank-by", &ranker.column))?;
        self.options.group_by.iter().try_for_each(|name| require("--group-by", name))
    }
}

fn needs_reference(name: &str) -> bool {
    let folded = fold(name);
    NEED_REFERENCE.iter().any(|known| fold(known) == folded)
        || ["rms", "rmsd"].iter().any(|end| folded.ends_with(end))
}
