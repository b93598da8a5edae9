//! What the catalogue knows of one PDB entry.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{CatalogError, coordinates::Coordinates};
use crate::{
    base::{Date, PdbId},
    sequence::Domain,
    structure::Structure,
};

/// A PDB entry that SAbDab lists, or once listed.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// Its id.
    pub id: PdbId,
    /// Its antibodies, by heavy and light chain id. NMR models and repeated rows count once.
    pub instances: Vec<Instance>,
    /// SAbDab's date, the earliest if its rows differ. It is only a lower bound on the release.
    pub listed: Option<Date>,
    /// The PDB's own facts, if a sync has read them.
    pub facts: Option<Facts>,
    /// The earliest released of the entries that this one replaces, directly or through others.
    pub predecessor: Option<Predecessor>,
    /// For an obsolete entry, those that replace it, which may be none.
    pub obsoleted_by: Option<Vec<PdbId>>,
    /// The protein chains whose sequence is known, by author id.
    pub chains: Vec<Chain>,
    /// Why it lacks any fact or chain that it lacks.
    pub lack: Lack,
    pub(super) coordinates: Result<Coordinates, Lack>,
}

/// Why the catalogue lacks something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lack {
    /// A sync could supply it.
    Unsynced,
    /// The PDB itself lacks it.
    Absent,
}

/// Where a fact came from.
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
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Origin {
    /// A SAbDab summary.
    Summary,
    /// A local folder of entries.
    Structures,
    /// A local FASTA file.
    Sequences,
    /// RCSB's Data API.
    Rcsb,
    /// An entry's file, downloaded from RCSB.
    Download,
    /// The wwPDB's list of removed entries.
    Removed,
}

/// What the PDB says of an entry.
#[derive(Debug, Clone, PartialEq)]
pub struct Facts {
    /// Where these came from.
    pub origin: Origin,
    /// The day of first release under this id; see [`Entry::released`].
    pub released: Option<Date>,
    /// The day of deposition.
    pub deposited: Option<Date>,
    /// As the PDB spells them, such as `X-RAY DIFFRACTION`.
    pub methods: Vec<String>,
    /// In ångströms; never 0.
    pub resolution: Option<f64>,
}

/// An entry that another replaces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Predecessor {
    /// Its id.
    pub id: PdbId,
    /// Its release date, else SAbDab's date for it. Without one, a sync from RCSB supplies it.
    pub date: Option<Date>,
}

/// One antibody of an entry. Chain ids are the PDB's author ids, whatever SAbDab calls them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    /// The chain with the heavy domain.
    pub heavy: Option<String>,
    /// The chain with the light domain; for an scFv, the same chain.
    pub light: Option<String>,
    /// What SAbDab lists as bound, each chain once, by id.
    pub antigens: Vec<Antigen>,
    /// Whether SAbDab calls it an scFv. A few of those span two chains.
    pub scfv: bool,
}

/// A neighbour of an antibody, which SAbDab calls its antigen.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Antigen {
    /// A polymer's author id. A small molecule's id is SAbDab's, and may equal a polymer's.
    pub chain: String,
    /// What it is.
    pub kind: AntigenKind,
}

/// What SAbDab says an antigen is.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AntigenKind {
    /// A protein.
    Protein,
    /// A chain of under about 50 amino acids.
    Peptide,
    /// DNA or RNA.
    NucleicAcid,
    /// A sugar.
    Carbohydrate,
    /// A small molecule.
    Hapten,
    /// An ion.
    Ion,
    /// Anything else, or unknown.
    Other,
}

impl AntigenKind {
    /// Whether it is a protein or a peptide.
    pub fn is_amino_acids(self) -> bool {
        matches!(self, Self::Protein | Self::Peptide)
    }
}

/// A protein chain.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chain {
    /// The author's id.
    pub id: String,
    /// The archive's id, where the source gives one.
    pub label: Option<String>,
    /// Modified residues are their parents, or `X`. Equal sequences share one allocation.
    pub sequence: Arc<str>,
    /// Whether that is the whole deposited sequence, and not only a domain or the resolved part.
    pub whole: bool,
    /// The index and component code of each nonstandard residue; `None` if the source hides them.
    pub modified: Option<Vec<(usize, String)>>,
    /// The stretches with no coordinates; `None` if the source doesn't say.
    pub unobserved: Option<Vec<Range<usize>>>,
    /// Its variable domains, found with no confidence floor if SAbDab calls it an antibody.
    pub domains: Arc<[Domain]>,
    /// Where it came from.
    pub origin: Origin,
}

impl Entry {
    /// The day the PDB first released this structure, under this id or one that it replaces.
    pub fn released(&self) -> Option<Date> {
        let own = self.facts.as_ref()?.released?;
        Some(self.inherited().map_or(own, |earlier| earlier.min(own)))
    }

    /// The date that places it before or after a cutoff: [`Entry::released`], else a lower bound.
    pub fn date(&self) -> Option<Date> {
        self.released().or_else(|| self.listed.into_iter().chain(self.inherited()).min())
    }

    fn inherited(&self) -> Option<Date> {
        self.predecessor.as_ref()?.date
    }

    /// The protein chain with this author id.
    pub fn chain(&self, id: &str) -> Option<&Chain> {
        self.chains.iter().find(|chain| chain.id == id)
    }

    /// Why there are no coordinates to read, or `None` if there are.
    pub fn lacks_coordinates(&self) -> Option<Lack> {
        match &self.coordinates {
            Ok(file) => (!file.path.is_file()).then_some(Lack::Unsynced),
            Err(lack) => Some(*lack),
        }
    }

    /// Reads the first model, as it was when synced and not yet [cleaned](Structure::clean).
    pub fn structure(&self) -> Result<Structure, CatalogError> {
        match &self.coordinates {
            Ok(file) => file.read(),
            Err(_) => Err(CatalogError::NoCoordinates(self.id.clone())),
        }
    }
}

impl Instance {
    /// The antibody's one or two chains.
    pub fn chains(&self) -> impl Iterator<Item = &str> {
        let light = self.light.as_deref().filter(|_| self.light != self.heavy);
        self.heavy.as_deref().into_iter().chain(light)
    }
}
