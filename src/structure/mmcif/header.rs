//! The metadata of a mmCIF entry. A value that is garbled is left empty.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Block, assembly};
use crate::{
    base::parse_date,
    structure::{Chain, ChainKind, DepositedChain, Header, Problem, ResidueName, error::MAX_ATOMS},
};

pub(super) const CATEGORIES: [&str; 16] = [
    "database_PDB_rev",
    "em_3d_reconstruction",
    "entity_poly",
    "entity_poly_seq",
    "entry",
    "exptl",
    "pdbx_audit_revision_history",
    "pdbx_database_PDB_obs_spr",
    "pdbx_database_status",
    "pdbx_struct_assembly",
    "pdbx_struct_assembly_gen",
    "pdbx_struct_mod_residue",
    "pdbx_struct_oper_list",
    "refine",
    "reflns",
    "struct_asym",
];

pub(super) fn read(block: &Block, chains: &[Chain]) -> Result<Header, Problem> {
    let values = |category, item| {
        block.rows(category, [item]).map(|[value]| value).filter(|value| !value.is_empty())
    };
    let dates =
        |category, item| values(category, item).filter_map(|date| parse_date(date, None).ok());
    let revisions = || {
        dates("pdbx_audit_revision_history", "revision_date")
            .chain(dates("database_PDB_rev", "date"))
    };
    let replacements = |kind: &'static str| {
        let rows = block.rows("pdbx_database_PDB_obs_spr", ["id", "pdb_id", "replace_pdb_id"]);
        rows.filter(move |[id, ..]| id.eq_ignore_ascii_case(kind))
    };
    let ids = |list: &str| list.split([' ', ',']).filter_map(|id| id.parse().ok()).collect_vec();
    let obsolete = replacements("OBSLTE").next().is_some()
        || values("pdbx_database_status", "status_code").contains(&"OBS");
    let resolutions = [
        ("refine", "ls_d_res_high"),
        ("em_3d_reconstruction", "resolution"),
        ("reflns", "d_resolution_high"),
    ];
    Ok(Header {
        id: values("entry", "id")
            .next()
            .map_or_else(|| String::from_utf8_lossy(block.name).into_owned(), str::to_owned),
        deposited: dates("pdbx_database_status", "recvd_initial_deposition_date").next(),
        released: revisions().min(),
        revised: revisions().max(),
        methods: values("exptl", "method").map(str::to_owned).collect(),
        resolution: resolutions
            .into_iter()
            .flat_map(|(category, item)| values(category, item))
            .find_map(|value| value.parse().ok().filter(|r: &f64| r.is_finite() && *r > 0.0)),
        supersedes: replacements("SPRSDE").flat_map(|[_, _, older]| ids(older)).collect(),
        obsoleted_by: obsolete
            .then(|| replacements("OBSLTE").flat_map(|[_, newer, _]| ids(newer)).collect()),
        sequences: sequences(block, chains)?,
        parents: block
            .rows("pdbx_struct_mod_residue", ["label_comp_id", "parent_comp_id"])
            .map(|[modified, parent]| (ResidueName::new(modified), ResidueName::new(parent)))
            .collect(),
        assemblies: assembly::read(block)?,
    })
}

fn sequences(block: &Block, chains: &[Chain]) -> Result<Vec<DepositedChain>, Problem> {
    let mut entities: FxHashMap<&str, Vec<ResidueName>> = FxHashMap::default();
    // A position with several residues is listed once for each; the first stands for it.
    let positions = block
        .rows("entity_poly_seq", ["entity_id", "num", "mon_id"])
        .dedup_by(|a, b| a[..2] == b[..2]);
    for (entity, rows) in &positions.chunk_by(|row| row[0]) {
        entities.entry(entity).or_default().extend(rows.map(|row| ResidueName::new(row[2])));
    }
    let entity_of_label: FxHashMap<_, _> =
        block.rows("struct_asym", ["id", "entity_id"]).map(|[id, entity]| (id, entity)).collect();
    let polymers =
        chains.iter().filter(|chain| matches!(chain.kind, ChainKind::Protein | ChainKind::Nucleic));
    let modelled = polymers
        .filter_map(|chain| Some((chain.id.as_str(), *entity_of_label.get(chain.label.as_str())?)));
    let declared =
        block.rows("entity_poly", ["entity_id", "pdbx_strand_id"]).flat_map(|[entity, strands]| {
            strands.split(',').map(move |strand| (strand.trim(), entity))
        });
    let (mut sequences, mut total) = (Vec::new(), 0);
    for (chain, entity) in
        modelled.chain(declared).filter(|(chain, _)| !chain.is_empty()).unique_by(|pair| pair.0)
    {
        let Some(residues) = entities.get(entity) else { continue };
        total += residues.len();
        if total > MAX_ATOMS {
            return Err(Problem::TooMany("deposited residues", MAX_ATOMS));
        }
        sequences.push(DepositedChain { chain: chain.to_owned(), residues: residues.clone() });
    }
    Ok(sequences)
}
