//! Whether two antibodies sit in one place on related antigens.

use std::sync::{Arc, Mutex, PoisonError};

use bio::{
    alignment::{AlignmentOperation, pairwise::Aligner},
    scores::blosum62,
};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::complex::{Complex, Piece, Solved};
use crate::{
    geometry::{Point, rmsd, superpose},
    structure::AtomName,
};

/// A fit on fewer residues than this says little of where the rest lies.
const MIN_PAIRS: usize = 20;

/// A sequence, and the Cα of each of its residues that has one.
type Trace<'a> = (&'a str, Vec<Option<Point>>);
type Pairs = Arc<[(usize, usize)]>;

#[derive(Debug, Clone)]
pub(crate) struct Pose<'a> {
    heavy: Trace<'a>,
    antigens: Vec<Trace<'a>>,
}

impl<'a> Pose<'a> {
    pub fn new(solved: &Solved, complex: &Complex<'a>, min_length: usize) -> Self {
        let trace = |piece: &Piece<'a>| {
            let mut points = vec![None; piece.range.len()];
            for residue in solved.residues(&piece.site, piece.range.clone()) {
                points[residue.number as usize - 1] =
                    residue.atom(AtomName::CA).map(|atom| atom.position);
            }
            (piece.sequence(), points)
        };
        let antigens = complex.antigens().filter(|piece| piece.range.len() >= min_length);
        Self { heavy: trace(&complex.pieces[0]), antigens: antigens.map(trace).collect() }
    }
}

/// Compares poses, aligning each pair of sequences once.
#[derive(Debug, Default)]
pub(crate) struct Poses<'a>(Mutex<FxHashMap<(&'a str, &'a str), Pairs>>);

impl<'a> Poses<'a> {
    /// The least RMSD of the heavy domains after superposing any copies of these two antigen chains.
    pub fn distance(&self, a: &Pose<'a>, b: &Pose<'a>, antigens: (&str, &str)) -> Option<f64> {
        let (own, other) = (
            a.antigens.iter().filter(|t| t.0 == antigens.0),
            b.antigens.iter().filter(|t| t.0 == antigens.1),
        );
        let heavy = self.paired(&a.heavy, &b.heavy)?;
        let distances = own.cartesian_product(other).filter_map(|(own, other)| {
            rmsd(heavy.iter().copied(), &superpose(self.paired(own, other)?)?.transform)
        });
        distances.min_by(f64::total_cmp)
    }

    fn paired(&self, a: &Trace<'a>, b: &Trace<'a>) -> Option<Vec<(Point, Point)>> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let pairs = known().get(&(a.0, b.0)).cloned();
        let pairs = pairs.unwrap_or_else(|| aligned(a.0, b.0));
        known().insert((a.0, b.0), pairs.clone());
        let points = pairs.iter().filter_map(|&(i, j)| a.1[i].zip(b.1[j])).collect_vec();
        (points.len() >= MIN_PAIRS).then_some(points)
    }
}

pub(super) fn aligned(a: &str, b: &str) -> Pairs {
    if a == b {
        return (0..a.len()).map(|i| (i, i)).collect();
    }
    let path = Aligner::new(-11, -1, blosum62).local(a.as_bytes(), b.as_bytes()).path();
    let paired = path
        .into_iter()
        .filter(|step| matches!(step.2, AlignmentOperation::Match | AlignmentOperation::Subst));
    paired.map(|(i, j, _)| (i - 1, j - 1)).collect()
}
