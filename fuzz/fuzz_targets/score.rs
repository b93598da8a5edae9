//! Whatever is done to a model or a reference, scoring gives values in range or an error.

#![no_main]

use std::sync::LazyLock;

use abag::{
    geometry::Point,
    score::{Scorer, Settings},
    structure::{Chain, Complex, Region, Selection, Structure},
    synthetic::{self, Antibody, Antigen},
};

static WHOLE: LazyLock<Structure> =
    LazyLock::new(|| synthetic::Complex::new(Antibody::Scfv, Antigen::Homodimer, 1).with_antigen_length(40).structure());

/// Makes one edit for each four bytes.
fn edited(bytes: &[u8]) -> Structure {
    let mut structure = WHOLE.clone();
    for &[edit, chain, from, length] in bytes.as_chunks().0.iter().take(8) {
        let (chains, count) = (&mut structure.chains, usize::from(length));
        let index = usize::from(chain) % chains.len();
        let residues = &mut chains[index].residues;
        let start = usize::from(from).min(residues.len());
        let range = start..(start + count).min(residues.len());
        let atoms = residues[range.clone()].iter_mut().flat_map(|residue| &mut residue.atoms);
        match edit % 9 {
            0 => atoms.for_each(|atom| atom.position = Point::ZERO),
            1 => atoms.for_each(|atom| atom.position.x = 9000.0 - atom.position.x.abs()),
            2 => drop(residues.drain(range)),
            3 => residues[range].iter_mut().for_each(|residue| residue.letter = b'A' + chain % 26),
            4 => residues[range].iter_mut().for_each(|residue| residue.atoms.truncate(usize::from(chain % 4))),
            5 => residues.extend_from_within(range),
            6 => {
                let copy = residues[range].to_vec();
                chains.push(Chain::protein(&format!("c{}", chains.len()), copy));
            }
            7 => residues[range].reverse(),
            _ => structure.header = Default::default(),
        }
    }
    structure
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (reference, model) = bytes.split_at(bytes.len() / 2);
    let region = if bytes.len() % 2 == 0 { Region::Fv } else { Region::Chain };
    let Ok(complex) = Complex::new(edited(reference), &Selection { region, ..Selection::default() }) else { return };
    let mut settings = Settings::default();
    settings.per_chain = true;
    if let Ok(scores) = Scorer::new(complex, &settings).score(edited(model)) {
        for column in ["dockq", "fnat", "tm_score", "lddt", "aetm", "coverage"] {
            assert!(scores.get(column).is_none_or(|value| (0.0..=1.0001).contains(&value)), "{column}");
        }
    }
});
