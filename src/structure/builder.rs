//! Gathers a stream of atoms into residues, chains and models, for every reader alike.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::{
    Atom, AtomName, Chain, ChainKind, Element, Header, ParseError, Problem, Residue, ResidueName,
    Structure,
    error::{MAX_ATOMS, MAX_ATOMS_PER_RESIDUE, MAX_CHAINS, MAX_COORDINATE, MAX_MODELS},
    parent_letter,
    residue_code::{is_nucleotide, is_water},
};
use crate::base::number;

/// Where the atoms that follow belong.
#[derive(Debug, Clone, Copy)]
pub(super) struct Site<'a> {
    pub chain: &'a [u8],
    pub label: &'a [u8],
    pub name: ResidueName,
    pub number: i32,
    pub insertion: Option<u8>,
    pub label_number: Option<u32>,
    pub hetero: bool,
}

#[derive(Debug, Default)]
pub(super) struct Builder {
    every_model: bool,
    models: Vec<Structure>,
    chains: Vec<Chain>,
    /// Where each author id's protein is in `chains`.
    proteins: FxHashMap<String, usize>,
    /// The author and label ids of `run`.
    run_ids: (Vec<u8>, Vec<u8>),
    /// Consecutive residues with the same ids. The last one's atoms are in `atoms`.
    run: Vec<Residue>,
    atoms: Vec<Atom>,
    atoms_in_model: usize,
    after_end_of_file: bool,
}

/// The coordinate in `text[start..end]`.
#[inline(always)]
pub(super) fn coordinate(text: &[u8], start: usize, end: usize) -> Result<f32, Problem> {
    match number::decimal(text, start, end) {
        Some(value) if value.abs() < MAX_COORDINATE => Ok(value),
        _ => Err(Problem::Coordinate(
            String::from_utf8_lossy(&text[start..end.min(start + 40)]).into_owned(),
        )),
    }
}

/// The element in a field's first two bytes, or none (all zeros) if they aren't letters.
#[inline(always)]
pub(super) fn element(symbol: [u8; 2]) -> Element {
    let upper = symbol.map(|byte| if byte.is_ascii_alphabetic() { byte & !0x20 } else { 0 });
    super::Name(if upper[0] == 0 { [upper[1], 0] } else { upper })
}

/// The element of an atom whose file doesn't say.
fn guess_element(atom: AtomName, residue: ResidueName) -> Element {
    let name = atom.as_str().trim_start_matches(|c: char| c.is_ascii_digit());
    let is_ion = name == residue.as_str() || (name == "SE" && residue.as_str() == "MSE");
    Element::from_bytes(
        name.as_bytes().get(..if is_ion { name.len() } else { 1 }).unwrap_or_default(),
    )
}

fn is_amino_acid(residue: &Residue) -> bool {
    residue.letter != b'X' || residue.name.as_str() == "UNK" || residue.backbone().is_some()
}

impl Builder {
    pub fn new(every_model: bool) -> Self {
        Self { every_model, ..Self::default() }
    }

    /// Whether the atoms that follow are of no interest.
    #[inline]
    pub fn is_full(&self) -> bool {
        !self.every_model && !self.models.is_empty()
    }

    pub fn site(&mut self, site: Site) -> Result<(), Problem> {
        let Site { chain, label, name, number, insertion, label_number, hetero } = site;
        if take(&mut self.after_end_of_file)
            && self.chains.first().is_some_and(|first| first.id.as_bytes() == chain)
        {
            self.end_model()?;
        }
        if !(self.run_ids.0.iter().eq(chain) && self.run_ids.1.iter().eq(label)) {
            self.end_chain()?;
            self.run_ids = (chain.to_vec(), label.to_vec());
        }
        let key = (name, number, insertion, label_number);
        if self
            .run
            .last()
            .is_none_or(|last| (last.name, last.number, last.insertion, last.label_number) != key)
        {
            self.end_residue()?;
            let letter = parent_letter(name).unwrap_or(b'X');
            self.run.push(Residue {
                name,
                letter,
                number,
                insertion,
                label_number,
                hetero,
                atoms: Vec::new(),
            });
        }
        Ok(())
    }

    /// Adds an atom to the latest site.
    #[inline(always)]
    pub fn atom(&mut self, atom: Atom) -> Result<(), Problem> {
        if (atom.name == AtomName::N && !self.atoms.is_empty())
            || self.atoms.len() >= MAX_ATOMS_PER_RESIDUE
        {
            self.split_if_repeated(&atom)?;
        }
        self.atoms.push(atom);
        Ok(())
    }

    /// Neighbours can share a name and a number once a tool has dropped the insertion codes.
    #[cold]
    fn split_if_repeated(&mut self, atom: &Atom) -> Result<(), Problem> {
        if self.atoms.len() >= MAX_ATOMS_PER_RESIDUE {
            return Err(Problem::TooMany("atoms in one residue", MAX_ATOMS_PER_RESIDUE));
        }
        if self
            .atoms
            .iter()
            .any(|other| (other.name, other.conformer) == (atom.name, atom.conformer))
        {
            let next = self.run.last().cloned();
            self.end_residue()?;
            self.run.extend(next);
        }
        Ok(())
    }

    fn end_residue(&mut self) -> Result<(), Problem> {
        self.atoms_in_model += self.atoms.len();
        if let Some(residue) = self.run.last_mut() {
            for atom in self.atoms.iter_mut().filter(|atom| atom.element.0[0] == 0) {
                atom.element = guess_element(atom.name, residue.name);
            }
            residue.atoms = self.atoms.clone();
        }
        self.atoms.clear();
        if self.atoms_in_model > MAX_ATOMS {
            Err(Problem::TooMany("atoms", MAX_ATOMS))
        } else {
            Ok(())
        }
    }

    /// Ends a run, and sorts it into a polymer and the small molecules after it.
    pub fn end_chain(&mut self) -> Result<(), Problem> {
        self.end_residue()?;
        let mut run = take(&mut self.run);
        reunite_scattered_atoms(&mut run);
        let [id, label] = [&self.run_ids.0, &self.run_ids.1].map(|id| match id.is_empty() {
            true => format!("_{}", self.proteins.len() + 1),
            false => String::from_utf8_lossy(id).into_owned(),
        });
        let declared_polymer = |r: &Residue| !r.hetero || r.label_number.is_some();
        let all_hetero_peptide = || {
            !self.proteins.contains_key(&id)
                && run.iter().filter(|r| r.backbone().is_some()).count() > 1
        };
        let (kind, length) = if let Some(last) =
            run.iter().rposition(|r| declared_polymer(r) && is_amino_acid(r))
        {
            // Modified residues and caps at the end, but not a free amino acid that follows.
            let continues =
                |pair: &[Residue]| pair[1].label_number.is_some() || pair[0].is_bonded_to(&pair[1]);
            (
                ChainKind::Protein,
                last + 1 + run[last..].windows(2).take_while(|pair| continues(pair)).count(),
            )
        } else if let Some(last) =
            run.iter().rposition(|r| declared_polymer(r) && is_nucleotide(r.name))
        {
            (ChainKind::Nucleic, last + 1)
        } else if all_hetero_peptide() {
            (ChainKind::Protein, run.iter().rposition(is_amino_acid).map_or(0, |last| last + 1))
        } else {
            (ChainKind::Ligand, 0)
        };
        let small_molecules = run.split_off(length);
        self.add(&id, &label, kind, run)?;
        for group in small_molecules.chunk_by(|a, b| is_water(a.name) == is_water(b.name)) {
            let kind = if is_water(group[0].name) { ChainKind::Water } else { ChainKind::Ligand };
            self.add(&id, &label, kind, group.to_vec())?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        id: &str,
        label: &str,
        kind: ChainKind,
        residues: Vec<Residue>,
    ) -> Result<(), Problem> {
        if residues.is_empty() {
            return Ok(());
        }
        if kind == ChainKind::Protein {
            if let Some(&earlier) = self.proteins.get(id) {
                self.chains[earlier].residues.extend(residues);
                return Ok(());
            }
            self.proteins.insert(id.to_owned(), self.chains.len());
        }
        self.chains.push(Chain { id: id.to_owned(), label: label.to_owned(), kind, residues });
        if self.chains.len() > MAX_CHAINS {
            Err(Problem::TooMany("chains", MAX_CHAINS))
        } else {
            Ok(())
        }
    }

    /// Files get joined end to end: what follows is another model if it begins with the same
    /// chain, and else more of this one.
    pub fn end_file(&mut self) -> Result<(), Problem> {
        self.after_end_of_file = true;
        self.end_chain()
    }

    pub fn end_model(&mut self) -> Result<(), Problem> {
        self.end_chain()?;
        self.proteins.clear();
        self.atoms_in_model = 0;
        if !self.chains.is_empty() {
            self.models
                .push(Structure { header: Header::default(), chains: take(&mut self.chains) });
        }
        if self.models.len() > MAX_MODELS {
            Err(Problem::TooMany("models", MAX_MODELS))
        } else {
            Ok(())
        }
    }

    /// The models, the first with the header that `header` makes from its chains.
    pub fn finish(
        mut self,
        header: impl FnOnce(&[Chain]) -> Result<Header, Problem>,
    ) -> Result<Vec<Structure>, ParseError> {
        self.end_model()?;
        let header = header(&self.models.first().ok_or(Problem::NoAtoms)?.chains)?;
        if !header.parents.is_empty() {
            let chains = self.models.iter_mut().flat_map(|model| &mut model.chains);
            chains
                .flat_map(|chain| &mut chain.residues)
                .for_each(|residue| residue.letter = header.letter(residue.name));
        }
        self.models[0].header = header;
        self.models.truncate(if self.every_model { MAX_MODELS } else { 1 });
        Ok(self.models)
    }
}

/// Joins pieces of one residue that a file lists apart, as with hydrogens added at the end.
fn reunite_scattered_atoms(run: &mut Vec<Residue>) {
    if run.is_sorted_by(|a, b| (a.number, a.insertion) < (b.number, b.insertion)) {
        return;
    }
    let mut latest = FxHashMap::default();
    for index in 0..run.len() {
        let (earlier, [piece, ..]) = run.split_at_mut(index) else { break };
        let first = latest
            .entry((piece.name, piece.number, piece.insertion, piece.label_number))
            .or_insert(index);
        let repeats = |home: &Residue| {
            piece
                .atoms
                .iter()
                .any(|a| home.atoms.iter().any(|b| (a.name, a.conformer) == (b.name, b.conformer)))
        };
        match earlier.get_mut(*first) {
            Some(home) if home.atoms.len() < MAX_ATOMS_PER_RESIDUE && !repeats(home) => {
                home.atoms.append(&mut piece.atoms)
            }
            _ => *first = index,
        }
    }
    run.retain(|residue| !residue.atoms.is_empty());
}
