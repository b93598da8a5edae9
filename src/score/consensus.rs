//! PconsDock, as Fromm et al. use it: a model's mean DockQ against the other models of its target.
//!
//! The reference says only which stretches are the antibody and the antigen. All of their residues
//! count, resolved in the experiment or not, so the score is one that a user could have had.

use std::borrow::Cow;

use itertools::Itertools;

use super::{
    Scorer, Settings,
    comparison::Comparison,
    dockq::{Backbone, Candidate, Docked, Native, best_order},
};
use crate::{predictor::Prediction, structure::Complex};

/// The models that others are compared with.
#[derive(Debug)]
pub(super) struct Panel {
    /// Lays each model out along the same residues.
    frame: Scorer,
    /// Its sets of identical parts.
    classes: Vec<Vec<usize>>,
    /// Each antibody copy of each model, under the model's name.
    pub peers: Vec<(String, Native)>,
}

/// A model's own complex: the stretches of its first antibody copy.
pub(super) fn own_complex(scorer: &Scorer, prediction: &Prediction) -> Option<Complex> {
    let complex = scorer.with_copies(prediction, |model, copies| {
        let stretches = copies.first()?.stretches.iter().map(|stretch| model.select(stretch));
        Some(Complex::of_stretches(
            scorer.complex().parts.iter().map(|part| part.side).zip(stretches),
        ))
    });
    complex.ok().flatten()
}

struct LaidOut<'a>(&'a Complex, &'a Docked);

impl Candidate for LaidOut<'_> {
    fn backbone(&self, _: usize, source: usize) -> Cow<'_, [Backbone]> {
        self.1.backbone[self.0.parts[source].residues.clone()].into()
    }

    fn touch(&self, antibody: [usize; 3], antigen: [usize; 3]) -> bool {
        let pair = [antibody, antigen]
            .map(|[_, index, source]| self.0.parts[source].residues.start + index);
        self.1.contacts.binary_search(&pair).is_ok()
    }
}

impl Panel {
    pub fn new(frame: Complex, settings: &Settings) -> Self {
        let parts = frame
            .parts
            .iter()
            .enumerate()
            .map(|(index, part)| ((part.side as u8, &part.sequence, &part.places), index));
        let classes =
            parts.into_group_map().into_values().filter(|class| class.len() > 1).sorted().collect();
        let settings = Settings {
            metrics: super::Metrics::NONE,
            min_identity: settings.min_identity,
            ..Settings::default()
        };
        Self { frame: Scorer::new(frame, &settings), classes, peers: Vec::new() }
    }

    /// A model's antibody copies, for the panel.
    pub fn natives(&self, prediction: &Prediction) -> Vec<Native> {
        let native =
            |copy: &Comparison| Native::new(&copy.residues, copy.complex().antibody_length, None);
        self.frame
            .with_copies(prediction, |_, copies| copies.iter().map(native).collect())
            .unwrap_or_default()
    }

    /// `None` when the panel has no other model.
    pub fn consensus(&self, name: &str, prediction: &Prediction) -> Option<f64> {
        let complex = self.frame.complex();
        let dockq =
            |(copy, (_, peer)): (&Comparison, &(String, Native))| match self.classes.is_empty() {
                true => peer.quality(&copy.docked).dockq(),
                false => best_order(peer, complex, &self.classes, &LaidOut(complex, &copy.docked))
                    .1
                    .dockq(),
            };
        let mean = self.frame.with_copies(prediction, |_, copies| {
            let pairs =
                copies.iter().cartesian_product(self.peers.iter().filter(|(peer, _)| peer != name));
            let (count, sum) =
                pairs.map(dockq).fold((0, 0.0), |(count, sum), value| (count + 1, sum + value));
            (count > 0).then(|| sum / f64::from(count))
        });
        mean.ok().flatten()
    }
}
