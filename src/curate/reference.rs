//! A target's sequences and coordinates, as a release holds them.

use super::{
    Chosen, CurateError, Properties, Record,
    complex::{Piece, Solved},
};
use crate::{
    base::Date,
    structure::{
        AtomName, Chain, DepositedChain, Element, Residue, Structure, residue_name, standard_letter,
    },
};

/// What is written for one target.
#[derive(Debug)]
pub(crate) struct Built {
    pub records: Vec<Record>,
    /// One chain for each record, and no dates, so that a revision of those leaves its hash alone.
    pub reference: Structure,
    pub revised: Option<Date>,
    pub properties: Properties,
}

impl Chosen<'_> {
    /// Reads its entry again: a build holds no coordinates between its stages.
    pub fn build(&self) -> Result<Built, CurateError> {
        let solved = Solved::read(self.member.entry)?;
        let (mut records, mut reference) = (Vec::new(), Structure::default());
        reference.header.id = self.id.clone();
        for (piece, id) in self.complex.pieces.iter().zip(self.chain_ids()) {
            let record = record(&solved, piece, id);
            let mut names: Vec<_> = record.sequence.bytes().map(residue_name).collect();
            let mut residues = solved.residues(&piece.site, piece.range.clone());
            for residue in &mut residues {
                let index = residue.number as usize - 1;
                read_as(residue, record.sequence.as_bytes()[index]);
                if residue.name != names[index] {
                    reference.header.parents.insert(residue.name, names[index]);
                    names[index] = residue.name;
                }
            }
            reference
                .header
                .sequences
                .push(DepositedChain { chain: record.chain.clone(), residues: names });
            reference.chains.push(Chain::protein(&record.chain, residues));
            records.push(record);
        }
        let properties = Properties::of(self, &solved, &records, &reference);
        Ok(Built { records, reference, revised: solved.structure.header.revised, properties })
    }

    /// The author's ids where they are free; else letters, best ones that the entry does not use.
    fn chain_ids(&self) -> Vec<String> {
        let authors: Vec<&str> =
            self.complex.pieces.iter().map(|piece| &*piece.site.chain.id).collect();
        let letters = || ('A'..='Z').chain('a'..='z').map(String::from);
        let unused = letters().filter(|id| self.member.entry.chain(id).is_none());
        let mut spare = unused.chain(letters()).chain((1..).map(|number| format!("Z{number}")));
        let mut ids: Vec<String> = Vec::new();
        for &author in &authors {
            let is_plain = (1..=4).contains(&author.len())
                && author.bytes().all(|b| b.is_ascii_alphanumeric());
            let own = Some(author.to_owned()).filter(|id| is_plain && !ids.contains(id));
            ids.extend(
                own.or_else(|| spare.find(|id| !ids.contains(id) && !authors.contains(&&**id))),
            );
        }
        ids
    }
}

fn record(solved: &Solved, piece: &Piece, chain: String) -> Record {
    let own = piece.site.chain;
    let letter = |letter| char::from(standard_letter(residue_name(letter)).unwrap_or(b'X'));
    let label = solved.structure.protein(&own.id).map(|chain| &chain.label);
    Record {
        role: piece.role,
        chain,
        sequence: piece.sequence().bytes().map(letter).collect(),
        author_chain: own.id.clone(),
        label_chain: own.label.as_ref().or(label).unwrap_or(&own.id).clone(),
        operator: piece.site.id().operator,
    }
}

/// Selenomethionine becomes methionine. Other modified residues keep their names and atoms.
fn read_as(residue: &mut Residue, letter: u8) {
    residue.letter = letter;
    if residue.name.as_str() == "MSE" {
        for atom in residue.atoms.iter_mut().filter(|atom| atom.name == AtomName::new("SE")) {
            (atom.name, atom.element) = (AtomName::new("SD"), Element::new("S"));
        }
    }
    if residue.name.as_str() == "MSE" || letter == b'X' {
        (residue.name, residue.hetero) = (residue_name(letter), false);
    }
}
