//! What the report was made from, and how.

use super::{Section, Study};
use crate::report::{
    ReportError,
    format::{counted, whole},
};

pub(super) fn section(study: &Study) -> Result<Section, ReportError> {
    let (mut section, scores) = (Section::new("about", "About"), study.scores);
    let models = scores.methods.iter().flat_map(|method| &method.trials).map(|t| t.size()).sum();
    let (methods, targets) = (scores.methods.len(), scores.targets.len());
    let [models, methods, all_targets] =
        [(models, "model"), (methods, "method"), (targets, "target")]
            .map(|(n, noun)| counted(n, noun));
    section.text(
        format!("{models} of {all_targets}, from {methods}. {}", scores.origin.join(" ")).trim(),
    );
    let units = match study.bootstrap.clusters() {
        clusters if clusters < targets => counted(clusters, "antigen cluster"),
        _ => all_targets,
    };
    let intervals = match study.bootstrap.resamples() {
        0 => format!("There are no intervals, since {units} cannot be resampled."),
        count => format!(
            "Intervals are percentiles of {} bootstrap resamples of the {units}, with seed {}.",
            whole(count),
            scores.seed
        ),
    };
    section.text(&format!(
        "Every mean is over targets, and no target leaves it: failed and missing models count as \
         DockQ 0. Curves and success rates are exact expectations, in which tied models share their \
         chance and a model with no score ranks last. {intervals}"
    ));
    Ok(section)
}
