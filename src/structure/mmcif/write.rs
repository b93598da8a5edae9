//! Writing mmCIF.

use std::fmt::{self, Display, Write};

use itertools::Itertools;

use super::{assembly::OPERATOR_ITEMS, lexer::starts_item};
use crate::{
    base::number::Fixed,
    structure::{ChainKind, Header, Structure},
};

const ATOM_ITEMS: [&str; 18] = [
    "group_PDB",
    "id",
    "type_symbol",
    "label_atom_id",
    "label_alt_id",
    "label_comp_id",
    "label_asym_id",
    "label_entity_id",
    "label_seq_id",
    "pdbx_PDB_ins_code",
    "Cartn_x",
    "Cartn_y",
    "Cartn_z",
    "occupancy",
    "B_iso_or_equiv",
    "auth_seq_id",
    "auth_asym_id",
    "pdbx_PDB_model_num",
];

/// Text as one CIF value.
struct Value<'a>(&'a str);

impl Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.0.bytes().all(|b| b.is_ascii_alphanumeric() || b"-,_".contains(&b));
        match self.0 {
            "" => f.write_str("?"),
            text if plain && !starts_item(text.as_bytes()) => f.write_str(text),
            text => write!(f, "\"{}\"", text.replace('"', "'").replace(char::is_control, " ")),
        }
    }
}

/// Appends a loop, unless it has no rows.
fn table(
    text: &mut String,
    category: &str,
    items: &[&str],
    rows: impl IntoIterator<Item = String>,
) {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_some() {
        text.push_str("loop_\n");
        text.extend(items.iter().map(|item| format!("_{category}.{item}\n")));
        rows.for_each(|row| text.extend([&row, "\n"]));
        text.push_str("#\n");
    }
}

impl Structure {
    /// The structure and its header as mmCIF text. Each deposited sequence is an entity of its own.
    pub fn to_mmcif(&self) -> String {
        let name = self.header.id.replace(|c: char| !c.is_ascii_graphic(), "_");
        let name = if name.is_empty() { "model" } else { &name };
        let mut text = format!("data_{name}\n#\n_entry.id {}\n#\n", Value(name));
        write_history(&mut text, &self.header, name);
        let entities = self.write_entities(&mut text);
        write_assemblies(&mut text, &self.header);
        let (mut rows, mut serial) = (String::new(), 0);
        let flag = |flag: Option<u8>, null| {
            flag.filter(u8::is_ascii_alphanumeric).map_or(null, char::from)
        };
        for (chain, entity) in self.chains.iter().zip(entities) {
            for residue in &chain.residues {
                let group = if residue.hetero { "HETATM" } else { "ATOM" };
                let place = residue.label_number.map_or(".".into(), |number| number.to_string());
                let site = format!(
                    "{} {} {entity} {place} {}",
                    Value(residue.name.as_str()),
                    Value(&chain.label),
                    flag(residue.insertion, '?')
                );
                let author = format!("{} {} 1", residue.number, Value(&chain.id));
                for atom in &residue.atoms {
                    serial += 1;
                    let [x, y, z] = atom.position.to_array().map(Fixed::<3>);
                    let (element, name) = (Value(atom.element.as_str()), Value(atom.name.as_str()));
                    _ = writeln!(
                        rows,
                        "{group} {serial} {element} {name} {} {site} {x} {y} {z} {} {} {author}",
                        flag(atom.conformer, '.'),
                        Fixed::<2>(atom.occupancy),
                        Fixed::<2>(atom.b_factor),
                    );
                }
            }
        }
        table(&mut text, "atom_site", &ATOM_ITEMS, rows.pop().map(|_| rows));
        text
    }

    /// Writes the entities and their sequences, and gives each chain's entity.
    fn write_entities(&self, text: &mut String) -> Vec<usize> {
        let sequences = &self.header.sequences;
        let mut kinds = vec![ChainKind::Protein; sequences.len()];
        let entities = self.chains.iter().map(|chain| {
            let is_polymer = matches!(chain.kind, ChainKind::Protein | ChainKind::Nucleic);
            let index = sequences
                .iter()
                .position(|s| is_polymer && s.chain == chain.id)
                .unwrap_or(kinds.len());
            kinds.resize(kinds.len().max(index + 1), chain.kind);
            kinds[index] = chain.kind;
            index + 1
        });
        let entities = entities.collect_vec();
        let types = kinds.iter().map(|kind| match kind {
            ChainKind::Protein | ChainKind::Nucleic => "polymer",
            ChainKind::Ligand => "non-polymer",
            ChainKind::Water => "water",
        });
        table(
            text,
            "entity",
            &["id", "type"],
            types.zip(1..).map(|(kind, id)| format!("{id} {kind}")),
        );
        let polymers = sequences.iter().zip(&kinds).zip(1..).map(|((sequence, kind), id)| {
            let kind = if *kind == ChainKind::Protein { "'polypeptide(L)'" } else { "other" };
            format!("{id} {kind} {}", Value(&sequence.chain))
        });
        table(text, "entity_poly", &["entity_id", "type", "pdbx_strand_id"], polymers);
        let positions = sequences.iter().zip(1..).flat_map(|(sequence, id)| {
            sequence
                .residues
                .iter()
                .zip(1..)
                .map(move |(name, place)| format!("{id} {place} {}", Value(name.as_str())))
        });
        table(text, "entity_poly_seq", &["entity_id", "num", "mon_id"], positions);
        let labels = self.chains.iter().zip(&entities).unique_by(|(chain, _)| &chain.label);
        table(
            text,
            "struct_asym",
            &["id", "entity_id"],
            labels.map(|(chain, id)| format!("{} {id}", Value(&chain.label))),
        );
        let parents = self.header.parents.iter().zip(1..);
        let parents = parents.map(|((name, parent), id)| {
            format!("{id} {} {}", Value(name.as_str()), Value(parent.as_str()))
        });
        table(text, "pdbx_struct_mod_residue", &["id", "label_comp_id", "parent_comp_id"], parents);
        entities
    }
}

fn write_history(text: &mut String, header: &Header, name: &str) {
    let name = Value(name);
    let deposited = header.deposited.map(|date| format!("{name} {date}"));
    table(text, "pdbx_database_status", &["entry_id", "recvd_initial_deposition_date"], deposited);
    let revisions =
        header.released.iter().flat_map(|first| [first].into_iter().chain(&header.revised)).dedup();
    let revisions = revisions.zip(1..).map(|(date, ordinal)| format!("{ordinal} {date}"));
    table(text, "pdbx_audit_revision_history", &["ordinal", "revision_date"], revisions);
    let older = header.supersedes.iter().map(|older| format!("SPRSDE {name} {older}"));
    let newer = header
        .obsoleted_by
        .iter()
        .map(|newer| format!("OBSLTE {} {name}", Value(&newer.iter().join(" "))));
    table(
        text,
        "pdbx_database_PDB_obs_spr",
        &["id", "pdb_id", "replace_pdb_id"],
        older.chain(newer),
    );
    table(
        text,
        "exptl",
        &["entry_id", "method"],
        header.methods.iter().map(|method| format!("{name} {}", Value(method))),
    );
    table(
        text,
        "refine",
        &["entry_id", "ls_d_res_high"],
        header.resolution.map(|value| format!("{name} {value}")),
    );
}

fn write_assemblies(text: &mut String, header: &Header) {
    let assemblies = &header.assemblies;
    // gemmi reads no assembly unless these items and the operators' `type` are there.
    let items = ["id", "details", "method_details", "oligomeric_details", "oligomeric_count"];
    table(
        text,
        "pdbx_struct_assembly",
        &items,
        assemblies.iter().map(|a| format!("{} ? ? ? ?", Value(&a.id))),
    );
    // A PDB file numbers its operators afresh in each assembly, so ids are given anew.
    let (mut operators, mut recipes) = (Vec::new(), Vec::new());
    for (assembly, part) in
        assemblies.iter().flat_map(|a| a.parts.iter().map(move |part| (a, part)))
    {
        let mut ids = operators.len() + 1..operators.len() + 1 + part.operators.len();
        operators.extend(part.operators.iter().map(|operator| operator.transform.to_cols_array()));
        recipes.push(format!(
            "{} {} {}",
            Value(&assembly.id),
            Value(&ids.join(",")),
            Value(&part.labels.join(","))
        ));
    }
    table(
        text,
        "pdbx_struct_assembly_gen",
        &["assembly_id", "oper_expression", "asym_id_list"],
        recipes,
    );
    let operators =
        operators.iter().zip(1..).map(|(values, id)| format!("{id} {} ?", values.iter().join(" ")));
    table(text, "pdbx_struct_oper_list", &[&OPERATOR_ITEMS[..], &["type"]].concat(), operators);
}
