//! Where novelty enters a build or an audit.

use itertools::Itertools;

use super::PriorComplexes;
use crate::{
    base::Progress,
    curate::{
        Chosen, CurateError,
        judge::{Case, Judge},
    },
};

impl<'a> Judge<'a> {
    /// Reads the prior complexes if the protocol needs them, and applies its limits.
    pub fn limit_novelty(
        &self,
        cases: &mut [Case<'a>],
        progress: &dyn Progress,
    ) -> Result<(), CurateError> {
        let (protocol, rules) = (&self.plan.protocol, &self.plan.protocol.novelty);
        if !rules.is_on() {
            return Ok(());
        }
        let prior = self
            .complexes
            .get_or_init(|| PriorComplexes::read(&self.prior, &protocol.assembly, progress));
        if rules.excludes() {
            // A refusal should come before the long search.
            self.gaps(cases)?;
            let cases = cases
                .iter_mut()
                .filter(|case| self.goes_on(case) && case.complex.is_some())
                .collect_vec();
            let complexes =
                cases.iter().filter_map(|case| case.member.as_ref().zip(case.complex.as_ref()));
            let found = prior.measure(&complexes.collect_vec(), progress)?;
            for (case, novelty) in cases.into_iter().zip(found) {
                case.note(rules.check(&novelty));
                case.novelty = Some(novelty);
            }
        }
        Ok(())
    }

    /// Gives the targets their values, where the protocol asks and a limit has not found them.
    pub fn measure_novelty(
        &self,
        targets: &mut [Chosen<'a>],
        progress: &dyn Progress,
    ) -> Result<(), CurateError> {
        let targets = targets.iter_mut().filter(|target| target.novelty.is_none()).collect_vec();
        if let Some(prior) = self.complexes.get().filter(|_| !targets.is_empty()) {
            let complexes =
                targets.iter().map(|target| (&target.member, &target.complex)).collect_vec();
            let found = prior.measure(&complexes, progress)?;
            targets
                .into_iter()
                .zip(found)
                .for_each(|(target, novelty)| target.novelty = Some(novelty));
        }
        Ok(())
    }
}
