//! One antibody of a model with its antigen, residue for residue beside the reference.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Scorer,
    dockq::{Backbone, Candidate, Docked, best_order},
    interface::Interface,
};
use crate::{
    matching::{Layout, Model, Pose},
    predictor::Prediction,
    structure::{CONTACT_DISTANCE, Complex, Part, Residue, Side, contacts},
};

/// A model may lack this many of the reference's resolved residues at each end of a chain.
pub(super) const SPARE_AT_ENDS: usize = 5;

/// What a metric is computed from.
pub(super) struct Comparison<'a> {
    pub scorer: &'a Scorer,
    /// For each of the reference's residues, the model's index for it.
    pub indices: Vec<Option<usize>>,
    /// And the residue itself.
    pub residues: Vec<Option<&'a Residue>>,
    pub docked: Docked,
    /// The model's own two sides, for the metrics that need no reference.
    pub interface: Interface<'a>,
    /// For each part, the model's residues in its stretch.
    pub stretches: Vec<&'a [usize]>,
}

/// A pose whose interchangeable stretches are still in any order.
struct Unordered<'a> {
    complex: &'a Complex,
    model: &'a Model<'a>,
    layout: &'a Layout,
    pose: &'a Pose,
    contacts: FxHashSet<[usize; 2]>,
}

/// The model's resolved residue for each of a part's, when `segment` stands for it.
fn paired<'a>(
    model: &'a Model,
    layout: &'a Layout,
    (index, part): (usize, &Part),
    segment: Option<usize>,
) -> impl Iterator<Item = Option<usize>> + use<'a> {
    let residues = layout.residues(index, segment).unwrap_or_default();
    (0..part.residues.len()).map(|i| {
        residues.get(i).copied().flatten().filter(|&r| model.residues[r].backbone().is_some())
    })
}

impl Candidate for Unordered<'_> {
    fn backbone(&self, part: usize, source: usize) -> Cow<'_, [Backbone]> {
        let indices =
            paired(self.model, self.layout, (part, &self.complex.parts[part]), self.pose[source]);
        indices.map(|index| Backbone::new(index.map(|i| self.model.residues[i]))).collect()
    }

    fn touch(&self, antibody: [usize; 3], antigen: [usize; 3]) -> bool {
        let residue = |[part, index, source]: [usize; 3]| {
            self.layout.residues(part, self.pose[source])?[index]
        };
        residue(antibody)
            .zip(residue(antigen))
            .is_some_and(|(a, b)| self.contacts.contains(&[a, b]))
    }
}

/// The model's resolved residues on each side.
fn sides(complex: &Complex, model: &Model, layout: &Layout, pose: &Pose) -> [Vec<usize>; 2] {
    [Side::Antibody, Side::Antigen].map(|side| {
        let segments = complex
            .parts
            .iter()
            .zip(pose)
            .filter(|(part, _)| part.side == side)
            .filter_map(|(_, segment)| *segment);
        let residues = segments.sorted().flat_map(|segment| &layout.segments[segment]).copied();
        residues.filter(|&residue| model.residues[residue].backbone().is_some()).collect()
    })
}

impl<'a> Comparison<'a> {
    pub fn new(
        scorer: &'a Scorer,
        prediction: &'a Prediction,
        model: &'a Model<'a>,
        layout: &'a Layout,
        mut pose: Pose,
    ) -> Self {
        let complex = scorer.complex();
        let sides = sides(complex, model, layout, &pose);
        let classes = layout
            .classes
            .iter()
            .filter(|class| class.parts.len() > 1)
            .map(|class| class.parts.clone())
            .collect_vec();
        if !classes.is_empty() {
            let found =
                contacts(&model.select(&sides[0]), &model.select(&sides[1]), CONTACT_DISTANCE);
            let contacts =
                found.iter().map(|contact| [sides[0][contact.a], sides[1][contact.b]]).collect();
            let (order, _) = best_order(
                &scorer.native,
                complex,
                &classes,
                &Unordered { complex, model, layout, pose: &pose, contacts },
            );
            pose = order.into_iter().map(|source| pose[source]).collect();
        }
        let indices = complex
            .parts
            .iter()
            .enumerate()
            .flat_map(|part| paired(model, layout, part, pose[part.0]))
            .collect_vec();
        let residues = indices.iter().map(|index| index.map(|i| model.residues[i])).collect_vec();
        Self {
            scorer,
            docked: Docked::new(&residues, complex.antibody_length),
            interface: Interface::new(prediction, model, sides),
            stretches: pose
                .iter()
                .map(|segment| segment.map_or(&[][..], |segment| &layout.segments[segment]))
                .collect(),
            indices,
            residues,
        }
    }

    pub fn complex(&self) -> &'a Complex {
        self.scorer.complex()
    }

    /// The model's backbone and the reference's.
    pub fn backbones(&self) -> (&[Backbone], &'a [Backbone]) {
        (&self.docked.backbone, &self.scorer.native.docked.backbone)
    }

    /// The reference's residues that the model has.
    pub fn shared(&self) -> impl Iterator<Item = usize> + Clone {
        self.indices.iter().positions(Option::is_some)
    }

    pub fn coverage(&self) -> f64 {
        self.shared().count() as f64 / self.indices.len() as f64
    }

    /// The first part that lacks residues away from its ends, with those residues.
    pub fn first_gap(&self) -> Option<(&'a Part, Vec<usize>)> {
        self.complex().parts.iter().find_map(|part| {
            let absent = part
                .residues
                .clone()
                .filter(|&residue| self.indices[residue].is_none())
                .collect_vec();
            let inner = part.residues.start + SPARE_AT_ENDS
                ..part.residues.end.saturating_sub(SPARE_AT_ENDS);
            (absent.len() == part.residues.len()
                || absent.iter().any(|residue| inner.contains(residue)))
            .then_some((part, absent))
        })
    }
}
