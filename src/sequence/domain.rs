//! Variable domains, and where each numbering scheme puts their CDRs.

use std::ops::{Range, RangeInclusive};

use immunum::{Chain, alignment::AlignedPosition, numbering::apply_numbering};
use serde::{Deserialize, Serialize};

/// Which half of an Fv a variable domain is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DomainKind {
    /// VH, or a nanobody's VHH.
    Heavy,
    /// Kappa or lambda.
    Light,
}

/// A numbering scheme, with its CDR limits.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Scheme {
    /// 27-38, 56-65 and 105-117.
    #[default]
    Imgt,
    /// Heavy 31-35, 50-65 and 95-102; light 24-34, 50-56 and 89-97.
    Kabat,
    /// Heavy 26-32, 52-56 and 95-102; light 24-34, 50-56 and 89-97.
    Chothia,
    /// 24-42, 57-76 and 107-138, the limits that Yin and Pierce used.
    Aho,
}

impl Scheme {
    fn limits(self, kind: DomainKind) -> [RangeInclusive<u8>; 3] {
        match (self, kind) {
            (Self::Imgt, _) => [27..=38, 56..=65, 105..=117],
            (Self::Kabat, DomainKind::Heavy) => [31..=35, 50..=65, 95..=102],
            (Self::Chothia, DomainKind::Heavy) => [26..=32, 52..=56, 95..=102],
            (Self::Kabat | Self::Chothia, DomainKind::Light) => [24..=34, 50..=56, 89..=97],
            (Self::Aho, _) => [24..=42, 57..=76, 107..=138],
        }
    }

    fn rules(self) -> immunum::Scheme {
        match self {
            Self::Imgt => immunum::Scheme::IMGT,
            Self::Kabat => immunum::Scheme::Kabat,
            Self::Chothia => immunum::Scheme::Chothia,
            Self::Aho => immunum::Scheme::Aho,
        }
    }
}

type Cdrs = [Range<usize>; 3];

/// An antibody's variable domain. Its ranges are 0-based indices into its chain's sequence.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Domain {
    /// Heavy or light.
    pub kind: DomainKind,
    /// The whole domain.
    pub range: Range<usize>,
    /// The three CDRs, with IMGT's limits. One that a truncated domain lacks is empty.
    pub cdrs: [Range<usize>; 3],
    kabat: Cdrs,
    chothia: Cdrs,
    aho: Cdrs,
}

impl Domain {
    /// The domain whose residues, from `start` on, are aligned to `chain`'s profile as `states` says.
    pub(super) fn new(chain: Chain, start: usize, states: &[AlignedPosition]) -> Self {
        let kind = if chain == Chain::IGH { DomainKind::Heavy } else { DomainKind::Light };
        let cdrs = |scheme: Scheme| {
            let numbers = apply_numbering(states, scheme.rules(), chain);
            scheme.limits(kind).map(|limits| {
                let first = numbers.partition_point(|at| at.number < *limits.start());
                let end = numbers.partition_point(|at| at.number <= *limits.end());
                start + first..start + end
            })
        };
        Self {
            kind,
            range: start..start + states.len(),
            cdrs: cdrs(Scheme::Imgt),
            kabat: cdrs(Scheme::Kabat),
            chothia: cdrs(Scheme::Chothia),
            aho: cdrs(Scheme::Aho),
        }
    }

    /// The three CDRs under a scheme.
    pub fn cdrs_in(&self, scheme: Scheme) -> [Range<usize>; 3] {
        match scheme {
            Scheme::Imgt => self.cdrs.clone(),
            Scheme::Kabat => self.kabat.clone(),
            Scheme::Chothia => self.chothia.clone(),
            Scheme::Aho => self.aho.clone(),
        }
    }
}
