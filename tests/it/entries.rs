//! Small sources made to order, for testing one rule at a time.

use std::{collections::BTreeMap, ops::Range, path::Path};

use abag::{
    base::{Date, parse_date},
    sequence::find_domains,
    structure::{Structure, residue_name},
    synthetic::{Antibody, Antigen, Complex},
};
use itertools::Itertools;

use crate::support::{Row, Scratch, rows};

pub const BEFORE: &str = "2020-01-01";
pub const AFTER: &str = "2023-01-01";

pub fn date(text: &str) -> Option<Date> {
    parse_date(text, None).ok()
}

/// An Fv on chains H and L, bound to chain A.
pub fn complex(seed: u64) -> Structure {
    Complex::new(Antibody::Fv, Antigen::Monomer, seed).with_antigen_length(100).structure()
}

/// Rewrites the letters of a chain from `start` on, and leaves its atoms where they are.
pub fn respell(structure: &mut Structure, id: &str, start: usize, letters: &str) {
    let chain = structure.chains.iter_mut().find(|chain| chain.id == id).unwrap();
    let deposited = structure.header.sequences.iter_mut().find(|s| s.chain == id).unwrap();
    for (index, letter) in (start..).zip(letters.bytes()) {
        (chain.residues[index].name, chain.residues[index].letter) = (residue_name(letter), letter);
        deposited.residues[index] = residue_name(letter);
    }
}

/// Changes the residues at these indices to tryptophan, or from it.
pub fn mutate(structure: &mut Structure, id: &str, indices: impl IntoIterator<Item = usize>) {
    let sequence = structure.protein(id).unwrap().sequence();
    for index in indices {
        respell(structure, id, index, if &sequence[index..=index] == "W" { "H" } else { "W" });
    }
}

pub fn cdrs(structure: &Structure, id: &str) -> [Range<usize>; 3] {
    find_domains(structure.protein(id).unwrap().sequence())[0].cdrs.clone()
}

/// Gives `structure` another's antigen sequence.
pub fn with_antigen_of(mut structure: Structure, other: &Structure) -> Structure {
    respell(&mut structure, "A", 0, &other.protein("A").unwrap().sequence());
    structure
}

pub struct Entries {
    pub scratch: Scratch,
    summary: String,
}

impl Entries {
    /// It starts with one unrelated prior entry.
    pub fn new() -> Self {
        let summary = "pdb\tHchain\tLchain\tantigen_chain\tantigen_type\tdate\n".into();
        let mut entries = Self { scratch: Scratch::new(), summary };
        entries.add("1old", BEFORE, complex(1000));
        entries
    }

    pub fn add(&mut self, id: &str, released: &str, structure: Structure) {
        self.add_listing(id, released, structure, ["H", "L", "A"]);
    }

    /// `chains` are SAbDab's heavy, light and antigen cells.
    pub fn add_listing(
        &mut self,
        id: &str,
        released: &str,
        mut structure: Structure,
        chains: [&str; 3],
    ) {
        let header = &mut structure.header;
        (header.id, header.released, header.revised) = (id.into(), date(released), date(released));
        self.scratch.write(&format!("structures/{id}.cif"), structure.to_mmcif());
        self.list(id, released, chains);
    }

    /// A row of the summary, with no structure.
    pub fn list(&mut self, id: &str, listed: &str, [heavy, light, antigen]: [&str; 3]) {
        let kinds =
            antigen.split('|').map(|id| if id == "NA" { "NA" } else { "protein" }).join("|");
        self.summary += &format!("{id}\t{heavy}\t{light}\t{antigen}\t{kinds}\t{listed}\n");
    }

    pub fn sync(self) -> Scratch {
        self.scratch.write("summary.tsv", &self.summary);
        self.scratch.run("sync --offline --summary summary.tsv --structures structures");
        self.scratch
    }
}

/// Builds at the cutoff of 2021-09-30, and gives the ledger by target id.
#[track_caller]
pub fn build(scratch: &Scratch, out: &str, options: &str) -> BTreeMap<String, Row> {
    scratch.run(&format!("build --offline --cutoff 2021-09-30 --out {out} {options}"));
    rows(scratch.path(out).join("ledger.csv"))
        .into_iter()
        .map(|row| (row["target"].clone(), row))
        .collect()
}

/// Such as `1abc_h leakage 1old, 2abc_h kept`.
pub fn verdicts<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    let verdict = |row: &Row| {
        let rule = if row["rule"].is_empty() { &row["outcome"] } else { &row["rule"] };
        format!("{} {rule} {}", row["target"], row["nearest"]).trim_end().to_owned()
    };
    rows.into_iter().map(verdict).join(", ")
}

/// Every file under a folder, by its path there.
pub fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let found = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let found = found.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    found.map(|path| (name(&path), std::fs::read(path).unwrap())).collect()
}
