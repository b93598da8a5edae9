//! Values that parse, but make no sense.

use super::{AntigenTest, Likeness, Protocol};

impl Protocol {
    /// The first key whose value makes no sense, and why.
    pub(super) fn fault(&self) -> Option<(&'static str, String)> {
        let Self { leakage, redundancy, missing, .. } = self;
        let (pose, large) = (redundancy.pose.as_ref(), missing.large.as_ref());
        let shares = [
            ("assembly.min_share", Some(self.assembly.min_share)),
            ("missing.max_share", Some(missing.max_share)),
            ("missing.large.max_share", large.map(|large| large.max_share)),
            ("novelty.max_complex_tm", self.novelty.max_complex_tm),
            ("novelty.max_interface_tm", self.novelty.max_interface_tm),
            ("novelty.max_epitope_overlap", self.novelty.max_epitope_overlap),
            ("leakage.unnumbered", Some(leakage.unnumbered)),
            ("leakage.antibody.threshold", Some(leakage.antibody.threshold)),
            ("leakage.antigen.threshold", Some(leakage.antigen.threshold)),
            ("redundancy.antibody.threshold", Some(redundancy.antibody.threshold)),
            ("redundancy.antigen.threshold", Some(redundancy.antigen.threshold)),
            ("redundancy.pose.threshold", pose.map(|pose| pose.threshold)),
        ];
        let lengths = [
            ("entry.max_resolution", Some(self.entry.max_resolution)),
            ("prior.max_resolution", self.prior.max_resolution),
            ("redundancy.pose.max_rmsd", pose.map(|pose| pose.max_rmsd)),
        ];
        let lists = [
            ("antibody.kinds", self.antibody.kinds.is_empty()),
            ("leakage.antibody.regions", leakage.antibody.regions.is_empty()),
            ("redundancy.antibody.regions", redundancy.antibody.regions.is_empty()),
            ("redundancy.pose.regions", pose.is_some_and(|pose| pose.regions.is_empty())),
        ];
        let measures = [
            ("leakage.antibody.measure", leakage.antibody.measure == Likeness::Local),
            ("redundancy.antibody.measure", redundancy.antibody.measure == Likeness::Local),
        ];
        let antigens = [
            ("leakage.antigen.threshold", &leakage.antigen),
            ("redundancy.antigen.threshold", &redundancy.antigen),
        ];
        let not_share = |x: f64| !(0.0..=1.0).contains(&x);
        let not_length = |x: f64| !(x > 0.0 && x.is_finite());
        let not_evalue =
            |test: &AntigenTest| test.measure == Likeness::Local && test.threshold > 0.1;
        let checks: [(&[_], &str); 5] = [
            (
                &shares.map(|(key, x)| (key, x.is_some_and(not_share))),
                "must lie from 0 to 1; write 0.8 for 80%",
            ),
            (
                &lengths.map(|(key, x)| (key, x.is_some_and(not_length))),
                "must be a number of ångströms above 0",
            ),
            (&lists, "must name at least one"),
            (&measures, "must be \"identity\" or \"lcs\""),
            (
                &antigens.map(|(key, test)| (key, not_evalue(test))),
                "is an E-value under \"local\", and must be at most 0.1",
            ),
        ];
        checks.into_iter().find_map(|(keys, problem)| {
            keys.iter().find(|(_, wrong)| *wrong).map(|&(key, _)| (key, format!("{key} {problem}")))
        })
    }
}
