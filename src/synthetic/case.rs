//! Faults planted in entries, each of which one rule should catch.

use super::complex::half_turn;
use crate::structure::{Operator, ResidueName, Structure};

/// What is special about a generated entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantArray)]
pub enum Case {
    /// Nothing: a fair target.
    Clean,
    /// Its antibody is one CDR-H3 residue from a prior entry's.
    Leak,
    /// A clean entry with a better resolution has the same antigen.
    Redundant,
    /// Its resolution is 4.6 Å.
    PoorResolution,
    /// It was solved by NMR.
    Nmr,
    /// It has no antigen.
    Unbound,
    /// Its antigen is a short peptide.
    PeptideAntigen,
    /// There is a phosphoserine in the middle of its antigen.
    NonstandardResidue,
    /// The last quarter of its antigen has no coordinates.
    MissingResidues,
    /// It binds chain `A` and a copy of `A` that only the assembly has.
    SymmetryCopy,
}

impl Case {
    /// The rule of the `standard` protocol that excludes it, if any does.
    pub fn rule(self) -> Option<&'static str> {
        match self {
            Self::Clean | Self::SymmetryCopy => None,
            Self::Leak => Some("leakage"),
            Self::Redundant => Some("redundant"),
            Self::PoorResolution => Some("resolution"),
            Self::Nmr => Some("method"),
            Self::Unbound | Self::PeptideAntigen => Some("antigen"),
            Self::NonstandardResidue => Some("nonstandard"),
            Self::MissingResidues => Some("missing"),
        }
    }

    /// Makes the changes that lie in the coordinates, to the last chain.
    pub(super) fn plant(self, Structure { header, chains }: &mut Structure) {
        let (Some(chain), Some(deposited)) = (chains.last_mut(), header.sequences.last_mut())
        else {
            return;
        };
        let length = chain.residues.len();
        match self {
            Self::NonstandardResidue => {
                let (name, residue) = (ResidueName::new("SEP"), &mut chain.residues[length / 2]);
                (residue.name, residue.letter, residue.hetero) = (name, b'S', true);
                deposited.residues[length / 2] = name;
                header.parents.insert(name, ResidueName::new("SER"));
            }
            Self::MissingResidues => chain.residues.truncate(length * 3 / 4),
            Self::SymmetryCopy => {
                chains.pop();
                header.sequences.pop();
                let parts = &mut header.assemblies[0].parts;
                parts[0].labels.pop();
                let operators = vec![Operator { id: "2".into(), transform: half_turn() }];
                parts.push(crate::structure::AssemblyPart { labels: vec!["A".into()], operators });
            }
            _ => {}
        }
    }
}
