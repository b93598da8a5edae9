//! An antibody's variable domains, and the regions by which antibodies are compared.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Kind;
use crate::{
    catalog::Chain,
    sequence::{Domain, DomainKind},
};

/// A stretch of an antibody, or several joined. CDRs have IMGT's limits.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::VariantArray,
    strum::EnumCount,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Region {
    Heavy,
    Light,
    Fv,
    HeavyCdrs,
    LightCdrs,
    AllCdrs,
    CdrH1,
    CdrH2,
    CdrH3,
    CdrL1,
    CdrL2,
    CdrL3,
}

/// A variable domain on its chain.
#[derive(Debug, Clone)]
pub(crate) struct Variable<'a> {
    pub chain: &'a Chain,
    pub domain: &'a Domain,
    /// The domain, less any residues trimmed from its ends.
    pub range: Range<usize>,
}

/// A candidate always has a heavy domain; a prior antibody may lack either.
#[derive(Debug, Clone, Default)]
pub(crate) struct Antibody<'a> {
    pub heavy: Option<Variable<'a>>,
    pub light: Option<Variable<'a>>,
}

impl<'a> Variable<'a> {
    /// A chain's domains of one kind.
    pub fn on(chain: &'a Chain, kind: DomainKind) -> impl Iterator<Item = Self> + Clone {
        let domains = chain.domains.iter().filter(move |domain| domain.kind == kind);
        domains.map(move |domain| Self { chain, domain, range: domain.range.clone() })
    }

    pub fn sequence(&self) -> &'a str {
        &self.chain.sequence[self.range.clone()]
    }

    /// Whether only its resolved residues are known, and its loops are too short to be all there.
    pub fn lacks_loops(&self) -> bool {
        let shortest = if self.domain.kind == DomainKind::Heavy { [7, 6, 3] } else { [4, 2, 3] };
        !self.chain.whole
            && self.domain.cdrs.iter().zip(shortest).any(|(cdr, least)| cdr.len() < least)
    }

    fn cdrs(&self) -> [&'a str; 3] {
        self.domain.cdrs.clone().map(|cdr| &self.chain.sequence[cdr])
    }
}

impl<'a> Antibody<'a> {
    pub fn domains(&self) -> impl Iterator<Item = &Variable<'a>> {
        self.heavy.iter().chain(&self.light)
    }

    pub fn kind(&self) -> Kind {
        match (&self.heavy, &self.light) {
            (Some(heavy), Some(light)) if heavy.chain.id == light.chain.id => Kind::Scfv,
            (_, Some(_)) => Kind::Paired,
            (_, None) => Kind::Nanobody,
        }
    }

    /// Empty where the antibody lacks the region.
    pub fn region(&self, region: Region) -> String {
        let sides = [&self.heavy, &self.light];
        let [heavy, light] = sides.map(|side| side.as_ref().map_or("", Variable::sequence));
        let [h, l] = sides.map(|side| side.as_ref().map_or([""; 3], Variable::cdrs));
        match region {
            Region::Heavy => heavy.into(),
            Region::Light => light.into(),
            Region::Fv => [heavy, light].concat(),
            Region::HeavyCdrs => h.concat(),
            Region::LightCdrs => l.concat(),
            Region::AllCdrs => [h, l].as_flattened().concat(),
            Region::CdrH1 => h[0].into(),
            Region::CdrH2 => h[1].into(),
            Region::CdrH3 => h[2].into(),
            Region::CdrL1 => l[0].into(),
            Region::CdrL2 => l[1].into(),
            Region::CdrL3 => l[2].into(),
        }
    }

    /// The ids of the chains that hold a region.
    pub fn chains_of(&self, region: Region) -> String {
        use Region::*;
        let domains = match region {
            Heavy | HeavyCdrs | CdrH1 | CdrH2 | CdrH3 => [&self.heavy, &None],
            Light | LightCdrs | CdrL1 | CdrL2 | CdrL3 => [&self.light, &None],
            Fv | AllCdrs => [&self.heavy, &self.light],
        };
        let mut ids: Vec<&str> =
            domains.into_iter().flatten().map(|v| v.chain.id.as_str()).collect();
        ids.dedup();
        ids.join("+")
    }
}
