//! A protocol: every choice that curation makes, as data.
//!
//! The fields are the keys of the TOML file, which `datasets/protocols/standard.toml` explains.

mod check;
mod load;
mod print;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use load::ProtocolError;

use super::{Kind, Region, novelty::NoveltyRules};

macro_rules! sections {
    ($($section:item)*) => {$(
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        $section
    )*};
}

macro_rules! choices {
    ($($choice:item)*) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        $choice
    )*};
}

sections! {
    /// Which complexes make a benchmark. Shares run from 0 to 1.
    pub struct Protocol {
        /// The preset's name, else the file's.
        pub(crate) name: String,
        /// What it guarantees, in a sentence.
        pub(crate) description: String,
        pub(crate) entry: EntryRules,
        pub(crate) antibody: AntibodyRules,
        pub(crate) antigen: AntigenRules,
        pub(crate) assembly: AssemblyRules,
        pub(crate) nonstandard: NonstandardRules,
        pub(crate) missing: MissingRules,
        pub(crate) prior: PriorRules,
        pub(crate) leakage: LeakageRules,
        pub(crate) novelty: NoveltyRules,
        pub(crate) redundancy: RedundancyRules,
    }

    /// The experiment.
    pub(crate) struct EntryRules {
        /// As the PDB spells them; empty for any.
        pub methods: Vec<String>,
        /// In ångströms.
        pub max_resolution: f64,
    }

    /// The antibody's form.
    pub(crate) struct AntibodyRules {
        pub kinds: Vec<Kind>,
    }

    /// The antigen's size.
    pub(crate) struct AntigenRules {
        /// The antigen needs a chain this long, and shorter ones are left out of comparisons.
        pub min_length: usize,
    }

    /// The complex in its biological assembly.
    pub(crate) struct AssemblyRules {
        pub mode: AssemblyMode,
        /// The residue contacts that the listed antigen must have.
        pub min_contacts: usize,
        /// The share of all contacts from which another chain copy is antigen too.
        pub min_share: f64,
    }

    /// Residues other than the twenty amino acids.
    pub(crate) struct NonstandardRules {
        pub check: bool,
        /// Component codes that are read as their parents.
        pub allowed: Vec<String>,
    }

    /// Residues with no coordinates.
    pub(crate) struct MissingRules {
        pub scope: MissingScope,
        pub max_share: f64,
        pub large: Option<Large>,
    }

    /// Another limit, for what has more than `resolved` resolved residues.
    pub(crate) struct Large {
        pub resolved: usize,
        pub max_share: f64,
    }

    /// Which antibodies from before the cutoff count as seen.
    pub(crate) struct PriorRules {
        pub set: PriorSet,
        /// Leaves out entries that are known to be worse than this.
        pub max_resolution: Option<f64>,
    }

    /// When a candidate is too like a prior complex.
    pub(crate) struct LeakageRules {
        pub when: When,
        /// The highest identity of a heavy domain to part of a prior chain that cannot be numbered.
        pub unnumbered: f64,
        pub antibody: AntibodyTest,
        pub antigen: AntigenTest,
    }

    /// When two candidates are too like each other.
    pub(crate) struct RedundancyRules {
        pub when: When,
        pub pose: Option<PoseTest>,
        pub antibody: AntibodyTest,
        pub antigen: AntigenTest,
    }

    /// Two antibodies are similar when any of the regions is.
    pub(crate) struct AntibodyTest {
        pub regions: Vec<Region>,
        pub measure: Likeness,
        pub threshold: f64,
        /// Whether a pair that lies on the threshold is similar.
        pub inclusive: bool,
    }

    /// Two antigens are similar when any pair of their chains is.
    pub(crate) struct AntigenTest {
        pub measure: Likeness,
        /// A share; for `local`, the highest E-value.
        pub threshold: f64,
        /// Whether a pair that lies on the threshold is similar.
        pub inclusive: bool,
    }

    /// Related antibodies that bind in one pose.
    pub(crate) struct PoseTest {
        /// One of these must exceed the threshold.
        pub regions: Vec<Region>,
        pub threshold: f64,
        /// Of the heavy domains' Cα atoms once the antigens are superposed, in ångströms.
        pub max_rmsd: f64,
    }
}

choices! {
    pub(crate) enum AssemblyMode { Repair, Exclude, Off }

    pub(crate) enum MissingScope { Domains, Chains, Antigen }

    pub(crate) enum PriorSet { All, Bound }

    pub(crate) enum When { Antibody, Antigen, AntibodyOrAntigen, AntibodyAndAntigen, Never }

    pub(crate) enum Likeness { Identity, Lcs, Local }
}

impl When {
    pub(crate) fn reads_antibody(self) -> bool {
        !matches!(self, Self::Antigen | Self::Never)
    }

    pub(crate) fn reads_antigen(self) -> bool {
        !matches!(self, Self::Antibody | Self::Never)
    }
}

impl Protocol {
    /// The preset's name, else the file's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Has each target's structural novelty measured, as `measure` under `[novelty]` does.
    pub fn measure_novelty(&mut self) {
        self.novelty.measure = true;
    }

    /// What it guarantees, in a sentence.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The identity at which a region, or the `antigen`, leaks whatever the rest is like.
    pub(crate) fn leakage_threshold(&self, part: &str) -> Option<f64> {
        let LeakageRules { when, antibody, antigen, .. } = &self.leakage;
        let is_tested = antibody.regions.iter().any(|region| region.to_string() == part);
        let test = match part {
            _ if *when == When::AntibodyAndAntigen => None,
            "antigen" => when.reads_antigen().then_some((antigen.measure, antigen.threshold)),
            _ => (when.reads_antibody() && is_tested)
                .then_some((antibody.measure, antibody.threshold)),
        };
        test.filter(|test| test.0 == Likeness::Identity).map(|test| test.1)
    }
}
