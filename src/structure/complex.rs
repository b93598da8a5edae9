//! An antibody with its antigen: the two sides that every metric compares.

mod find;

use std::ops::Range;

use itertools::Itertools;

use super::{AtomName, CONTACT_DISTANCE, Chain, Element, Header, Residue, Structure, contacts};
use crate::sequence::{Domain, DomainKind, find_antibody_domains};

/// How much of the antibody's chains counts.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Region {
    /// The variable domains.
    #[default]
    Fv,
    /// Whole chains, as DockQ takes them.
    Chain,
}

/// Which chains of a structure make the complex, by author id. An empty side is found.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// The antibody's chains, or those of any other binder.
    pub antibody: Vec<String>,
    /// The antigen's chains.
    pub antigen: Vec<String>,
    /// How much of the antibody counts.
    pub region: Region,
}

/// Why a structure gives no complex.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ComplexError {
    /// A named chain is absent.
    #[error("it has no protein chain {0:?} with N, CA and C atoms; its protein chains are {1}")]
    NoChain(String, String),
    /// A chain is named twice.
    #[error("chain {0:?} is named twice; name each chain once, on one side")]
    Repeated(String),
    /// No chain has a variable domain.
    #[error(
        "none of its protein chains ({0}) has an antibody's variable domain; name the binder's chains with --antibody"
    )]
    NoAntibody(String),
    /// No other protein touches the antibody.
    #[error(
        "no other protein chain touches the antibody ({0}); use the biological assembly, or name chains with --antibody and --antigen"
    )]
    NoAntigen(String),
    /// The named sides don't touch.
    #[error(
        "its antibody ({0}) and antigen ({1}) do not touch; check the chains, or use the biological assembly"
    )]
    Apart(String, String),
    /// There is more than one antibody to choose from.
    #[error("it has several different antibodies ({0}); name one with --antibody")]
    SeveralAntibodies(String),
    /// It has more chains than can be told apart quickly.
    #[error(
        "it has {0} protein chains, and the limit for a complex is {MAX_COMPLEX_CHAINS}; keep only those near the antibody"
    )]
    TooManyChains(usize),
}

/// The most protein chains in a complex, or in a model of one.
pub(crate) const MAX_COMPLEX_CHAINS: usize = 250;

const LONGEST_LINKER: usize = 30;

/// One of a complex's two sides.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Side {
    /// Its heavy and light chains together, or another binder.
    Antibody,
    /// All of its chains together.
    Antigen,
}

/// A stretch of one chain that is matched as a whole: a variable domain, or an antigen chain.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub side: Side,
    pub chain: String,
    /// Deposited where the file has it, so that gaps are known and not guessed.
    pub sequence: String,
    /// Where residues may be missing from `sequence`; empty when it is deposited.
    pub breaks: Vec<bool>,
    /// Its resolved residues, among the complex's.
    pub residues: Range<usize>,
    /// The index in `sequence` of each of those.
    pub places: Vec<usize>,
    /// Its variable domain, whose ranges are `offset` more than indices in `sequence`.
    pub domain: Option<Domain>,
    pub offset: usize,
    /// Whether the rest of its chain is left out.
    pub is_domain_only: bool,
}

impl Part {
    /// Those of the complex's residues that lie in one of the domain's ranges.
    pub fn residues_in(&self, range: &Range<usize>) -> Range<usize> {
        let first = |at: usize| {
            self.residues.start + self.places.partition_point(|place| place + self.offset < at)
        };
        first(range.start)..first(range.end)
    }

    pub fn role(&self) -> &'static str {
        match (self.side, self.domain.as_ref().map(|domain| domain.kind)) {
            (Side::Antigen, _) => "antigen",
            (_, Some(DomainKind::Heavy)) => "heavy",
            (_, Some(DomainKind::Light)) => "light",
            (_, None) => "binder",
        }
    }
}

/// An antibody and its antigen: heavy atoms of the residues that have N, CA and C.
#[derive(Debug, Clone, Default)]
pub struct Complex {
    /// The antibody's parts, then the antigen's.
    pub(crate) parts: Vec<Part>,
    pub(crate) residues: Vec<Residue>,
    /// How many of the residues are the antibody's.
    pub(crate) antibody_length: usize,
    pub(crate) region: Region,
}

/// A chain with its sequence worked out.
struct Located {
    id: String,
    sequence: String,
    breaks: Vec<bool>,
    residues: Vec<(usize, Residue)>,
}

impl Located {
    fn new(chain: &Chain, header: &Header) -> Self {
        let deposited = header.deposited_sequence(&chain.id).and_then(|sequence| {
            let places: Option<Vec<usize>> = chain.locate(&sequence).into_iter().collect();
            Some((sequence, Vec::new(), places?))
        });
        let observed = || (chain.sequence(), chain.breaks(), (0..chain.residues.len()).collect());
        let (sequence, breaks, places) = deposited.unwrap_or_else(observed);
        let resolved = places
            .into_iter()
            .zip(&chain.residues)
            .filter(|(_, residue)| residue.backbone().is_some());
        Self {
            id: chain.id.clone(),
            sequence,
            breaks,
            residues: resolved.map(|(place, r)| (place, as_parent(r))).collect(),
        }
    }

    /// Where to part two domains: at a break shortly before the second, else at its start. What is
    /// resolved of a linker then stays with the domain that fixes its place in the repeats.
    fn cut_between(&self, first_end: usize, second_start: usize) -> usize {
        let breaks = self
            .residues
            .windows(2)
            .filter(|pair| !pair[0].1.is_bonded_to(&pair[1].1))
            .map(|pair| pair[1].0);
        let linker = first_end.max(second_start.saturating_sub(LONGEST_LINKER))..second_start + 1;
        breaks.rev().find(|place| linker.contains(place)).unwrap_or(second_start)
    }
}

/// The residue with selenomethionine's selenium as the sulphur that a predictor would give it.
fn as_parent(residue: &Residue) -> Residue {
    let mut residue = residue.clone();
    for atom in residue
        .atoms
        .iter_mut()
        .filter(|atom| atom.name == AtomName::new("SE") && residue.letter == b'M')
    {
        (atom.name, atom.element) = (AtomName::new("SD"), Element::new("S"));
    }
    residue
}

impl Complex {
    /// The complex in an experimental structure. Unless named, the antibody is the copy with the
    /// most contacts, and the antigen is the other protein chains that it touches.
    pub fn new(structure: Structure, selection: &Selection) -> Result<Self, ComplexError> {
        Self::like(structure, selection, &[])
    }

    /// As [`Complex::new`], choosing among different antibodies the one in a model's `sequences`.
    pub(crate) fn like(
        mut structure: Structure,
        selection: &Selection,
        sequences: &[String],
    ) -> Result<Self, ComplexError> {
        structure.clean();
        let finder = find::Finder::new(&structure, selection)?;
        let antibody = finder.antibody(sequences)?;
        finder.complex(&antibody, &finder.antigen_touching(&antibody)?)
    }

    /// The complex in a model, whose antigen is every other protein chain, touched or not.
    pub(crate) fn modelled(
        structure: &Structure,
        selection: &Selection,
    ) -> Result<Self, ComplexError> {
        let finder = find::Finder::new(structure, selection)?;
        let antibody = finder.antibody(&[])?;
        finder.complex(&antibody, &finder.antigen_anywhere(&antibody)?)
    }

    /// A complex with one part for each stretch of residues, the antibody's first.
    pub(crate) fn of_stretches<'a>(
        stretches: impl Iterator<Item = (Side, Vec<&'a Residue>)>,
    ) -> Self {
        let mut complex = Self::default();
        for (side, residues) in stretches {
            let chain = Located::new(
                &Chain::protein("", residues.into_iter().cloned().collect()),
                &Header::default(),
            );
            complex.push(side, &chain, 0..chain.sequence.len(), None);
        }
        complex
    }

    /// Itself, if its sides touch; DockQ means nothing otherwise.
    pub(crate) fn in_contact(self) -> Result<Self, ComplexError> {
        let [antibody, antigen] = [Side::Antibody, Side::Antigen]
            .map(|side| self.residues[self.side(side)].iter().collect_vec());
        match contacts(&antibody, &antigen, CONTACT_DISTANCE).is_empty() {
            true => Err(ComplexError::Apart(
                self.antibody_chains().join(","),
                self.antigen_chains().join(","),
            )),
            false => Ok(self),
        }
    }

    /// Bytes that differ whenever the parts or their atoms do.
    pub(crate) fn fingerprint(&self) -> Vec<u8> {
        let describe = |part: &Part| {
            format!("{} {} {} {:?}", part.role(), part.chain, part.sequence, part.residues)
        };
        let mut bytes = self.parts.iter().map(describe).join("\n").into_bytes();
        for atom in self.residues.iter().flat_map(|residue| &residue.atoms) {
            bytes.extend_from_slice(atom.position.to_array().map(f32::to_le_bytes).as_flattened());
        }
        bytes
    }

    /// Adds a chain as it is, as one part. The antibody's come first.
    pub(crate) fn push_whole(&mut self, side: Side, chain: &Chain, header: &Header) {
        let chain = Located::new(chain, header);
        let domain = (side == Side::Antibody)
            .then(|| find_antibody_domains(&chain.sequence).into_iter().next())
            .flatten();
        self.push(side, &chain, 0..chain.sequence.len(), domain);
    }

    /// Adds a chain as one part for each domain. Whole chains are cut between their domains.
    fn push_domains(&mut self, chain: &Located, domains: &[Domain]) {
        let cuts = domains
            .windows(2)
            .map(|pair| chain.cut_between(pair[0].range.end, pair[1].range.start));
        let wholes = [0].into_iter().chain(cuts).chain([chain.sequence.len()]).tuple_windows();
        for (domain, (start, end)) in domains.iter().zip(wholes) {
            let range = if self.region == Region::Fv { domain.range.clone() } else { start..end };
            self.push(Side::Antibody, chain, range, Some(domain.clone()));
        }
    }

    fn push(&mut self, side: Side, chain: &Located, range: Range<usize>, domain: Option<Domain>) {
        let inside = chain.residues.iter().filter(|(place, _)| range.contains(place));
        let (places, residues): (Vec<_>, Vec<_>) =
            inside.map(|(place, r)| (place - range.start, r.clone())).unzip();
        if residues.is_empty() {
            return;
        }
        let start = self.residues.len();
        self.residues.extend(residues);
        if side == Side::Antibody {
            self.antibody_length = self.residues.len();
        }
        self.parts.push(Part {
            side,
            chain: chain.id.clone(),
            sequence: chain.sequence[range.clone()].to_owned(),
            breaks: chain.breaks.get(range.clone()).unwrap_or_default().to_vec(),
            residues: start..self.residues.len(),
            places,
            is_domain_only: domain.is_some() && self.region == Region::Fv,
            domain,
            offset: range.start,
        });
    }

    /// The author ids of the antibody's chains.
    pub fn antibody_chains(&self) -> Vec<&str> {
        self.chains(Side::Antibody)
    }

    /// The author ids of the antigen's chains.
    pub fn antigen_chains(&self) -> Vec<&str> {
        self.chains(Side::Antigen)
    }

    fn chains(&self, side: Side) -> Vec<&str> {
        self.parts
            .iter()
            .filter(|part| part.side == side)
            .map(|part| part.chain.as_str())
            .dedup()
            .collect()
    }

    /// One side's residues.
    pub(crate) fn side(&self, side: Side) -> Range<usize> {
        match side {
            Side::Antibody => 0..self.antibody_length,
            Side::Antigen => self.antibody_length..self.residues.len(),
        }
    }

    /// The index of the part that holds a residue.
    pub(crate) fn part_of(&self, residue: usize) -> usize {
        self.parts.partition_point(|part| part.residues.end <= residue)
    }
}
