//! What `targets.csv` says of each target.

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Chosen, Kind, Record, Region, Role,
    complex::Solved,
    novelty::Novelty,
    protocol::MissingScope,
    rules::{assembly, missing},
};
use crate::{
    base::{Date, PdbId, table::escape},
    structure::{CONTACT_DISTANCE, ChainKind, Residue, Structure, buried_area, contacts},
};

/// How far a glycan's residue, or an asparagine that could bear one, may lie and still matter.
const GLYCAN_REACH: f32 = 10.0;
/// The sugars of N- and O-linked glycans, by component code.
const SUGARS: [&str; 16] = [
    "NAG", "NDG", "BMA", "MAN", "FUC", "FUL", "GAL", "GLA", "GLC", "BGC", "SIA", "SLB", "NGC",
    "NGA", "A2G", "XYP",
];

/// One row of `targets.csv`. Lists are joined by `|`, and identities run from 0 to 1.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Properties {
    pub target: String,
    pub pdb: PdbId,
    /// The author's id of the heavy chain.
    pub heavy: String,
    /// The author's id of the light chain; for an scFv, the same.
    pub light: String,
    /// The antigen's chains in the reference.
    pub antigen: String,
    pub kind: Kind,
    pub released: Date,
    pub method: String,
    /// In ångströms.
    pub resolution: Option<f64>,
    pub deposited: Option<Date>,
    /// Every chain of the reference, in order.
    pub chains: String,
    /// Their label ids in the entry.
    pub label_chains: String,
    /// The author's id of each antigen chain, and after a hyphen any operator that places it.
    pub antigen_source: String,
    /// The biological assembly that it was judged in.
    pub assembly: String,
    /// Whether its antigen differs from the listed one as deposited.
    pub repaired: bool,
    /// The assembly's antigen chains that have a copy which the target lacks.
    pub left_out: String,
    pub antibody_length: usize,
    pub antigen_length: usize,
    pub antigen_chains: usize,
    pub cdr_h3_length: usize,
    /// The lowest share of resolved residues in any of its chains.
    pub least_resolved: f64,
    pub unresolved_cdr_residues: usize,
    /// Residue pairs across the interface within 5 Å.
    pub contacts: usize,
    /// The solvent-accessible area that binding buries on both sides, in Å².
    pub buried_area: u32,
    /// Sugar residues within 5 Å of the antibody and 10 Å of the antigen.
    pub interface_glycans: usize,
    /// Other molecules within 5 Å of both sides, by component code.
    pub interface_ligands: String,
    /// N-glycosylation motifs of the antigen within 10 Å of the epitope.
    pub epitope_glycosylation_motifs: usize,
    /// The lowest id among the targets that antigens over 80% identical join it to.
    pub antigen_cluster: String,
    /// The highest identities to the prior set.
    pub heavy_cdrs_identity: Option<f64>,
    pub all_cdrs_identity: Option<f64>,
    pub cdr_h3_identity: Option<f64>,
    pub antigen_identity: Option<f64>,
    /// The prior entry with the nearest antigen.
    pub antigen_nearest: Option<PdbId>,
    /// With `--novelty`: the highest TM-score to a prior complex.
    pub complex_tm: Option<f64>,
    pub complex_tm_nearest: Option<PdbId>,
    /// The same for the residues within 12 Å of the other side.
    pub interface_tm: Option<f64>,
    pub interface_tm_nearest: Option<PdbId>,
    /// The highest share of the epitope that one prior antibody binds on a homologous antigen.
    pub epitope_overlap: Option<f64>,
    pub epitope_overlap_nearest: Option<PdbId>,
}

fn joined(cells: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    escape(&cells.into_iter().join("|")).into_owned()
}

impl Properties {
    pub(super) fn of(
        target: &Chosen,
        solved: &Solved,
        records: &[Record],
        reference: &Structure,
    ) -> Self {
        let (entry, complex, antibody) = (solved.entry, &target.complex, &target.member.antibody);
        let facts = entry.facts.as_ref();
        let playing = |role| records.iter().filter(move |record| record.role == role);
        let identity = |region| target.nearest_in(region)?.identity;
        let interface = Interface::new(reference, antibody.domains().count());
        let (glycans, ligands) = interface.bystanders(target, solved);
        let [whole, near, epitope] =
            target.novelty.as_ref().map(Novelty::cells).unwrap_or_default();
        Self {
            complex_tm: whole.0,
            complex_tm_nearest: whole.1,
            interface_tm: near.0,
            interface_tm_nearest: near.1,
            epitope_overlap: epitope.0,
            epitope_overlap_nearest: epitope.1,
            target: target.id.clone(),
            pdb: entry.id.clone(),
            heavy: joined(playing(Role::Heavy).map(|record| &record.author_chain)),
            light: joined(playing(Role::Light).map(|record| &record.author_chain)),
            antigen: joined(playing(Role::Antigen).map(|record| &record.chain)),
            kind: antibody.kind(),
            released: target.released,
            method: joined(facts.iter().flat_map(|facts| &facts.methods)),
            resolution: facts.and_then(|facts| facts.resolution),
            deposited: facts.and_then(|facts| facts.deposited),
            chains: joined(records.iter().map(|record| &record.chain)),
            label_chains: joined(records.iter().map(|record| &record.label_chain)),
            antigen_source: joined(complex.antigens().map(|piece| piece.site.id())),
            assembly: joined(
                complex.assembly.map(|place| &solved.structure.header.assemblies[place].id),
            ),
            repaired: complex.repaired,
            left_out: joined(&complex.left_out),
            antibody_length: antibody.region(Region::Fv).len(),
            antigen_length: complex.antigen_length(),
            antigen_chains: complex.antigens().count(),
            cdr_h3_length: antibody.region(Region::CdrH3).len(),
            least_resolved: missing::least_resolved(&complex.pieces, MissingScope::Domains),
            unresolved_cdr_residues: unresolved_cdr_residues(target, reference),
            contacts: contacts(&interface.antibody, &interface.antigen, CONTACT_DISTANCE).len(),
            buried_area: buried_area(&interface.antibody, &interface.antigen).round() as u32,
            interface_glycans: glycans,
            interface_ligands: joined(ligands),
            epitope_glycosylation_motifs: interface.motifs_near_epitope(records, reference),
            antigen_cluster: target.antigen_cluster.clone(),
            heavy_cdrs_identity: identity("heavy-cdrs"),
            all_cdrs_identity: identity("all-cdrs"),
            cdr_h3_identity: identity("cdr-h3"),
            antigen_identity: identity("antigen"),
            antigen_nearest: target.nearest_in("antigen").and_then(|row| row.nearest.clone()),
        }
    }
}

fn unresolved_cdr_residues(target: &Chosen, reference: &Structure) -> usize {
    let unresolved =
        target.member.antibody.domains().zip(&reference.chains).map(|(variable, chain)| {
            let resolved = chain.residues.iter().filter(|residue| residue.backbone().is_some());
            let resolved: BTreeSet<usize> =
                resolved.map(|r| variable.range.start + r.number as usize - 1).collect();
            variable
                .domain
                .cdrs
                .iter()
                .cloned()
                .flatten()
                .filter(|index| !resolved.contains(index))
                .count()
        });
    unresolved.sum()
}

/// The two sides of a reference.
struct Interface<'a> {
    antibody: Vec<&'a Residue>,
    antigen: Vec<&'a Residue>,
}

/// Those of `residues` that lie within `distance` of any of `others`.
fn near<'a>(residues: &[&'a Residue], others: &[&Residue], distance: f32) -> Vec<&'a Residue> {
    contacts(others, residues, distance)
        .iter()
        .map(|contact| contact.b)
        .dedup()
        .map(|b| residues[b])
        .collect()
}

impl<'a> Interface<'a> {
    fn new(reference: &'a Structure, domains: usize) -> Self {
        let [antibody, antigen] = <[_; 2]>::from(reference.chains.split_at(domains))
            .map(|chains| chains.iter().flat_map(|chain| &chain.residues).collect());
        Self { antibody, antigen }
    }

    /// How many sugar residues lie at the interface, and the names of the other molecules there.
    fn bystanders(&self, target: &Chosen, solved: &Solved) -> (usize, BTreeSet<String>) {
        let (structure, heavy) = (&solved.structure, &target.complex.pieces[0].site.chain.id);
        let assembly = target.complex.assembly.map(|place| &structure.header.assemblies[place]);
        let Some((heavy, copies)) = assembly::around(structure.copies(assembly), heavy) else {
            return Default::default();
        };
        // The light domain's far side is within this of the heavy chain.
        let others = copies
            .iter()
            .filter(|copy| copy.chain.kind != ChainKind::Protein && copy.could_reach(&heavy, 40.0));
        let others = others.flat_map(|copy| copy.to_chain().residues).collect_vec();
        let touching = near(&others.iter().collect_vec(), &self.antibody, CONTACT_DISTANCE);
        let (sugars, ligands): (Vec<_>, Vec<_>) =
            touching.into_iter().partition(|r| SUGARS.contains(&r.name.as_str()));
        let ligands = near(&ligands, &self.antigen, CONTACT_DISTANCE);
        (
            near(&sugars, &self.antigen, GLYCAN_REACH).len(),
            ligands.iter().map(|r| r.name.to_string()).collect(),
        )
    }

    fn motifs_near_epitope(&self, records: &[Record], reference: &Structure) -> usize {
        let antigens = records
            .iter()
            .zip(&reference.chains)
            .filter(|(record, _)| record.role == Role::Antigen);
        let asparagines = antigens.flat_map(|(record, chain)| {
            chain.residues.iter().filter(|residue| {
                let onward = &record.sequence.as_bytes()[residue.number as usize - 1..];
                matches!(onward, [b'N', middle, b'S' | b'T', ..] if *middle != b'P')
            })
        });
        let epitope = near(&self.antigen, &self.antibody, CONTACT_DISTANCE);
        near(&asparagines.collect_vec(), &epitope, GLYCAN_REACH).len()
    }
}
