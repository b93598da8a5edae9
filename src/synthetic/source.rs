//! A local source for a sync: a SAbDab summary, structures and sequences.

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use chrono::Days;
use itertools::Itertools;
use rand::prelude::*;
use rayon::prelude::*;
use strum::VariantArray;

use super::{Antibody, Antigen, Case, Complex, stream};
use crate::{
    base::{
        Date, PdbId,
        file::{FileContext, FileError, StagedDir},
    },
    structure::Structure,
};

const COLUMNS: &str = "pdb Hchain Lchain model antigen_chain antigen_type antigen_het_name \
    antigen_name short_header date compound organism heavy_species light_species antigen_species \
    authors resolution method r_free r_factor scfv engineered heavy_subclass light_subclass \
    light_ctype affinity delta_g affinity_method temperature pmid";

/// The recipe for a source. Each entry is one SAbDab instance, with an id like `pdb_sy000001`.
///
/// ```
/// use abag::synthetic::Source;
/// let folder = tempfile::tempdir()?;
/// let files = Source { clean: 2, ..Source::default() }.write(&folder.path().join("source"))?;
/// assert_eq!(files.planted.iter().filter(|entry| entry.case.rule().is_none()).count(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// Decides everything else.
    pub seed: u64,
    /// Prior entries fall in the twenty years up to this day, and candidates in the three after.
    pub cutoff: Date,
    /// Prior entries; at least one. As in SAbDab, many repeat an antibody or an antigen.
    pub prior: usize,
    /// How many of those have coordinates as well as sequences.
    pub prior_structures: usize,
    /// Fair candidates, of every format in turn; at least one.
    pub clean: usize,
    /// Candidates of each other [`Case`].
    pub per_case: usize,
}

impl Default for Source {
    fn default() -> Self {
        let cutoff = Date::from_ymd_opt(2021, 9, 30).unwrap_or_default();
        Self { seed: 1, cutoff, prior: 20, prior_structures: 0, clean: 6, per_case: 1 }
    }
}

/// A source on disk, and the truth about it.
#[derive(Debug, Clone)]
pub struct SourceFiles {
    /// `summary.tsv`.
    pub summary: PathBuf,
    /// `structures/`.
    pub structures: PathBuf,
    /// `pdb_seqres.txt`.
    pub sequences: PathBuf,
    /// Every candidate.
    pub planted: Vec<Planted>,
}

/// A candidate, and what was planted in it. Its heavy chain is `H`.
#[derive(Debug, Clone)]
pub struct Planted {
    /// Its entry.
    pub pdb: PdbId,
    /// What is special about it.
    pub case: Case,
    /// The entry that it leaks through, or is redundant with.
    pub nearest: Option<PdbId>,
    /// Its chains.
    pub complex: Complex,
}

struct Entry {
    planted: Planted,
    released: Date,
    resolution: Option<f64>,
}

fn id(index: usize) -> PdbId {
    format!("pdb_sy{:06x}", (index + 1) % (1 << 24)).parse().expect("it has an extended id's shape")
}

impl Source {
    /// Writes a new folder, whole or not at all.
    pub fn write(&self, folder: &Path) -> Result<SourceFiles, FileError> {
        let staged = StagedDir::new(folder)?;
        let put = |name: &str, text: &str| {
            fs::write(staged.path().join(name), text).at("write", &folder.join(name))
        };
        let mut entries = self.prior_entries();
        let prior = entries.len();
        self.add_candidates(&mut entries);

        let (mut summary, mut sequences) = (COLUMNS.replace(' ', "\t") + "\n", String::new());
        for entry in &entries {
            summary += &entry.summary_row();
            for (chain, sequence) in entry.sequences() {
                let (id, length) = (&entry.planted.pdb, sequence.len());
                _ = writeln!(
                    sequences,
                    ">{id}_{chain} mol:protein length:{length}  SYNTHETIC\n{sequence}"
                );
            }
        }
        put("summary.tsv", &summary)?;
        put("pdb_seqres.txt", &sequences)?;
        fs::create_dir(staged.path().join("structures")).at("create", folder)?;
        let solved =
            entries[..self.prior_structures.min(prior)].par_iter().chain(&entries[prior..]);
        solved.try_for_each(|entry| {
            put(&format!("structures/{}.cif", entry.planted.pdb), &entry.structure().to_mmcif())
        })?;
        staged.commit()?;
        Ok(SourceFiles {
            summary: folder.join("summary.tsv"),
            structures: folder.join("structures"),
            sequences: folder.join("pdb_seqres.txt"),
            planted: entries.drain(prior..).map(|entry| entry.planted).collect(),
        })
    }

    fn prior_entries(&self) -> Vec<Entry> {
        let (rng, mut entries) = (&mut stream(self.seed, 0), Vec::<Entry>::new());
        for index in 0..self.prior.max(1) {
            let mut complex = typical(index, rng);
            if index % 5 == 4 {
                complex.antigen = Antigen::Unbound;
            }
            // The first few stay unique, so that a planted leak has one source.
            let earlier = entries.get(self.per_case..).unwrap_or_default();
            if let Some(other) = earlier.choose(rng).map(|entry| &entry.planted.complex) {
                match rng.random_range(0..10) {
                    0..5 => complex = other.clone(),
                    5 => {
                        complex = other.clone();
                        complex.heavy.mutate();
                    }
                    6 | 7 => complex.antigens = other.antigens.clone(),
                    _ => {}
                }
            }
            entries.push(Entry {
                planted: Planted { pdb: id(index), case: Case::Clean, nearest: None, complex },
                released: self.cutoff - Days::new(rng.random_range(0..7300)),
                resolution: Some(f64::from(rng.random_range(15..35)) / 10.0),
            });
        }
        entries
    }

    fn add_candidates(&self, entries: &mut Vec<Entry>) {
        let (rng, prior, clean) = (&mut stream(self.seed, 1), entries.len(), self.clean.max(1));
        for &case in Case::VARIANTS {
            for turn in 0..if case == Case::Clean { clean } else { self.per_case } {
                let (mut complex, mut nearest) = (typical(turn, rng), None);
                let mut resolution = Some(f64::from(rng.random_range(16..29)) / 10.0);
                let mut bind = |antigen| Complex::new(complex.antibody, antigen, rng.random());
                match case {
                    Case::Leak => {
                        let Planted { pdb, complex: seen, .. } = &entries[turn % prior].planted;
                        complex.antibody = seen.antibody;
                        (complex.heavy, complex.light) = (seen.heavy.clone(), seen.light.clone());
                        complex.heavy.mutate();
                        nearest = Some(pdb.clone());
                    }
                    Case::Redundant => {
                        let Planted { pdb, complex: kept, .. } =
                            &entries[prior + turn % clean].planted;
                        (complex.antigen, complex.antigens) = (kept.antigen, kept.antigens.clone());
                        (nearest, resolution) = (Some(pdb.clone()), Some(2.95));
                    }
                    Case::PoorResolution => resolution = Some(4.6),
                    Case::Nmr => resolution = None,
                    Case::Unbound => complex = bind(Antigen::Unbound),
                    Case::PeptideAntigen => complex = bind(Antigen::Peptide),
                    Case::SymmetryCopy => complex = bind(Antigen::Homodimer),
                    Case::NonstandardResidue | Case::MissingResidues => {
                        complex = bind(Antigen::Monomer)
                    }
                    Case::Clean => {}
                }
                let planted = Planted { pdb: id(entries.len()), case, nearest, complex };
                let released = self.cutoff + Days::new(rng.random_range(1..1100));
                entries.push(Entry { planted, released, resolution });
            }
        }
    }
}

/// Every format within six turns, and later in about SAbDab's proportions.
fn typical(turn: usize, rng: &mut impl Rng) -> Complex {
    use {Antibody::*, Antigen::*};
    let antibody = [Fv, Nanobody, Fab, Scfv, Fab, Nanobody, Fab, Fv][turn % 8];
    let antigen = [Monomer, Monomer, Monomer, Monomer, Heterodimer, Homodimer, Monomer][turn % 7];
    Complex::new(antibody, antigen, rng.random())
}

impl Entry {
    fn method(&self) -> &'static str {
        if self.resolution.is_some() { "X-RAY DIFFRACTION" } else { "SOLUTION NMR" }
    }

    /// The deposited chains.
    fn sequences(&self) -> Vec<(&'static str, String)> {
        let mut sequences = self.planted.complex.sequences();
        sequences.retain(|(chain, _)| self.planted.case != Case::SymmetryCopy || *chain != "B");
        sequences
    }

    fn structure(&self) -> Structure {
        let mut structure = self.planted.complex.structure();
        self.planted.case.plant(&mut structure);
        let header = &mut structure.header;
        header.id = self.planted.pdb.to_string();
        header.deposited = Some(self.released - Days::new(150));
        (header.released, header.revised) = (Some(self.released), Some(self.released));
        (header.methods, header.resolution) = (vec![self.method().into()], self.resolution);
        structure
    }

    fn summary_row(&self) -> String {
        let complex = &self.planted.complex;
        let listed = &self.sequences()[complex.antibody_chains().len()..];
        let kind = if complex.antigen == Antigen::Peptide { "peptide" } else { "protein" };
        let cell = |column| match column {
            "pdb" => self.planted.pdb.to_string(),
            "Hchain" => "H".into(),
            "Lchain" if complex.antibody == Antibody::Scfv => "h".into(),
            "Lchain" if complex.antibody != Antibody::Nanobody => "L".into(),
            "model" => "0".into(),
            "antigen_chain" if !listed.is_empty() => listed.iter().map(|chain| chain.0).join(" | "),
            "antigen_type" if !listed.is_empty() => listed.iter().map(|_| kind).join(" | "),
            "antigen_name" if !listed.is_empty() => {
                listed.iter().map(|_| "synthetic antigen").join(" | ")
            }
            "short_header" | "compound" => "SYNTHETIC".into(),
            "date" => self.released.format("%m/%d/%y").to_string(),
            "resolution" => self.resolution.map_or("NOT".into(), |value| value.to_string()),
            "method" => self.method().into(),
            "scfv" if complex.antibody == Antibody::Scfv => "True".into(),
            "scfv" | "engineered" => "False".into(),
            _ => "NA".into(),
        };
        COLUMNS.split(' ').map(cell).join("\t") + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_files_agree() {
        let folder = tempfile::tempdir().unwrap();
        let source = Source::default();
        let files = source.write(&folder.path().join("source")).unwrap();
        let summary = fs::read_to_string(files.summary).unwrap();
        assert!(summary.lines().all(|row| row.split('\t').count() == 30));
        assert_eq!(summary.lines().count(), 1 + source.prior + files.planted.len());
        let sequences = fs::read_to_string(files.sequences).unwrap();
        for Planted { pdb, case, .. } in files.planted {
            let structure = Structure::read(files.structures.join(format!("{pdb}.cif"))).unwrap();
            assert!(structure.header.released.unwrap() > source.cutoff);
            assert_eq!(sequences.matches(&format!(">{pdb}_")).count(), structure.chains.len());
            let is_whole = structure.chains.iter().all(|chain| {
                structure.header.deposited_sequence(&chain.id).unwrap() == chain.sequence()
            });
            assert_eq!(is_whole, case != Case::MissingResidues);
        }
    }
}
