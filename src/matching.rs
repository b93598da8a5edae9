//! Which residues of a model correspond to a reference complex's.
//!
//! Names and numbers play no part. Each part of the reference (a variable domain, an antigen chain)
//! is looked for by sequence in every chain of the model, so it may be a chain of its own, lie in a
//! merged one, or be split over several. Where the model has copies to spare, they are chosen by
//! the model's own contacts, without a look at the reference's pose. What is then still
//! interchangeable is left to the caller, which takes the order with the best DockQ.

mod copies;
mod layout;
mod occurrence;
mod pins;

use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use layout::Layout;
pub use pins::{Mapping, MappingError};

use crate::structure::{Chain, Complex, MAX_COMPLEX_CHAINS, Residue, Side, Structure};

/// How alike two sequences must be, unless told otherwise, to be one protein.
pub const DEFAULT_MIN_IDENTITY: f64 = 0.9;
/// The most protein residues in a model.
const MAX_RESIDUES: usize = 50_000;
/// The most in one amino acid, however modified.
const MAX_HEAVY_ATOMS: usize = 100;
/// How many distinct sets of sequences a matcher remembers.
const REMEMBERED: usize = 64;

/// Why a model cannot be laid against a reference.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MatchError {
    /// One side of the reference is not in the model.
    #[error(
        "no chain matches the reference's {side} ({chains}) by sequence; \
         check that the model is of this target, or lower --min-identity"
    )]
    Absent {
        /// `antibody` or `antigen`.
        side: &'static str,
        /// That side's chains in the reference.
        chains: String,
    },
    /// The model is past the limits.
    #[error(
        "it has more than {MAX_COMPLEX_CHAINS} protein chains, {MAX_HEAVY_ATOMS} atoms in an amino acid \
         or {MAX_RESIDUES} residues, which is the limit; keep the complex alone"
    )]
    TooLarge,
}

/// A model's protein residues in one run, so that an index names each.
#[derive(Debug)]
pub(crate) struct Model<'a> {
    pub residues: Vec<&'a Residue>,
    /// Each chain, with the index of its first residue.
    pub chains: Vec<(usize, &'a Chain)>,
}

impl<'a> Model<'a> {
    pub fn new(structure: &'a Structure) -> Self {
        let (mut residues, mut chains) = (Vec::new(), Vec::new());
        for chain in structure.proteins() {
            chains.push((residues.len(), chain));
            residues.extend(&chain.residues);
        }
        Self { residues, chains }
    }

    pub fn is_too_large(&self) -> bool {
        self.chains.len() > MAX_COMPLEX_CHAINS
            || self.residues.len() > MAX_RESIDUES
            || self.residues.iter().any(|residue| residue.atoms.len() > MAX_HEAVY_ATOMS)
    }

    pub fn select(&self, indices: &[usize]) -> Vec<&'a Residue> {
        indices.iter().map(|&index| self.residues[index]).collect()
    }

    /// The ids of the chains that hold some rising indices.
    pub fn chain_names(&self, indices: &[usize]) -> String {
        let holds = |(start, chain): &&(usize, &Chain)| {
            let first = indices.partition_point(|index| index < start);
            indices.get(first).is_some_and(|&index| index < start + chain.residues.len())
        };
        self.chains.iter().filter(holds).map(|(_, chain)| &chain.id).join("+")
    }
}

/// One antibody of a model with its antigen: for each part of the reference, a segment of the
/// [`Layout`] or none. Parts of one class may trade segments.
pub(crate) type Pose = Vec<Option<usize>>;

/// Each chain's id and sequence, and its breaks where those matter.
type LayoutKey = Vec<(String, String, Vec<bool>)>;

/// Matches models to one reference. Sequences are aligned once, however many models have them.
#[derive(Debug)]
pub(crate) struct Matcher {
    pub complex: Complex,
    min_identity: f64,
    mapping: Mapping,
    layouts: Mutex<FxHashMap<LayoutKey, Arc<Layout>>>,
}

impl Matcher {
    pub fn new(complex: Complex, min_identity: f64, mapping: Mapping) -> Self {
        Self { complex, min_identity, mapping, layouts: Mutex::default() }
    }

    /// Where the reference's parts are in the model, and each antibody copy with its antigen.
    pub fn poses(&self, model: &Model) -> Result<(Arc<Layout>, Vec<Pose>), MatchError> {
        if model.is_too_large() {
            return Err(MatchError::TooLarge);
        }
        // Breaks settle where a gap in the model lies. Most models have no gap, and false breaks.
        let mut layout = self.layout(model, false);
        if layout.has_gaps {
            layout = self.layout(model, true);
        }
        let sides = [
            (Side::Antibody, "antibody", self.complex.antibody_chains()),
            (Side::Antigen, "antigen", self.complex.antigen_chains()),
        ];
        for (side, name, chains) in sides {
            if !layout.classes.iter().any(|class| class.side == side && !class.segments.is_empty())
            {
                return Err(MatchError::Absent { side: name, chains: chains.join(",") });
            }
        }
        let poses = copies::choose(&layout, model, self.complex.parts.len());
        Ok((layout, poses))
    }

    fn layout(&self, model: &Model, with_breaks: bool) -> Arc<Layout> {
        let describe = |chain: &Chain| {
            (
                chain.id.clone(),
                chain.sequence(),
                if with_breaks { chain.breaks() } else { Vec::new() },
            )
        };
        let key: LayoutKey = model.chains.iter().map(|(_, chain)| describe(chain)).collect();
        if let Some(known) = self.layouts.lock().ok().and_then(|layouts| layouts.get(&key).cloned())
        {
            return known;
        }
        let layout = Arc::new(Layout::new(self, &key));
        if let Ok(mut layouts) = self.layouts.lock() {
            if layouts.len() >= REMEMBERED {
                layouts.clear();
            }
            layouts.insert(key, layout.clone());
        }
        layout
    }
}
