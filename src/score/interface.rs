//! A model's own two sides, with its confidences. No reference is in sight here.

use std::cell::OnceCell;

use crate::{
    matching::Model,
    predictor::Prediction,
    structure::{Atom, Residue},
};

/// The PAE from each residue of one side (the rows) to each of the other.
#[derive(Debug)]
pub(super) struct Block {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Block {
    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.width.max(1))
    }
}

pub(super) struct Interface<'a> {
    prediction: &'a Prediction,
    /// The model's indices on each side: the antibody, then the antigen.
    indices: [Vec<usize>; 2],
    pub sides: [Vec<&'a Residue>; 2],
    blocks: OnceCell<Option<[Block; 2]>>,
}

impl<'a> Interface<'a> {
    pub fn new(prediction: &'a Prediction, model: &Model<'a>, indices: [Vec<usize>; 2]) -> Self {
        Self {
            prediction,
            sides: indices.each_ref().map(|side| model.select(side)),
            indices,
            blocks: OnceCell::new(),
        }
    }

    /// The mean pLDDT of some atoms, 0 to 100; `None` when the model has none.
    pub fn mean_plddt(&self, atoms: impl Iterator<Item = &'a Atom>) -> Option<f64> {
        let (count, sum) = atoms
            .fold((0u32, 0.0), |(count, sum), atom| (count + 1, sum + f64::from(atom.b_factor)));
        Some(f64::from(self.prediction.plddt_scale?) * sum / f64::from(count.max(1)))
    }

    /// The PAE from one of the model's residues to each of some others.
    pub fn pae_row(
        &self,
        from: usize,
        to: &'a [usize],
    ) -> Option<impl Iterator<Item = f32> + use<'a>> {
        let (pae, tokens) = self.prediction.pae.as_ref()?;
        let row = pae.row(tokens[from]);
        Some(to.iter().map(|&residue| row[tokens[residue]]))
    }

    /// Aligned on the antibody, then aligned on the antigen.
    pub fn blocks(&self) -> Option<&[Block; 2]> {
        let block = |rows: &[usize], columns: &[usize]| {
            let (pae, tokens) = self.prediction.pae.as_ref()?;
            let tokens_to: Vec<usize> = columns.iter().map(|&residue| tokens[residue]).collect();
            let runs: Vec<_> = tokens_to
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| run[0]..run[0] + run.len())
                .collect();
            let mut values = Vec::with_capacity(rows.len() * columns.len());
            for row in rows.iter().map(|&residue| pae.row(tokens[residue])) {
                runs.iter().for_each(|run| values.extend_from_slice(&row[run.clone()]));
            }
            (!values.is_empty()).then_some(Block { values, width: columns.len() })
        };
        let [antibody, antigen] = &self.indices;
        self.blocks
            .get_or_init(|| Some([block(antibody, antigen)?, block(antigen, antibody)?]))
            .as_ref()
    }
}
