//! The data card, and the facts that it shares with the release's page.

use itertools::Itertools;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context, value::Serde};

use super::Manifest;
use crate::{
    curate::{Alternative, Properties, Selection},
    plot::PlotError,
};

/// The threshold at which the card compares the alternatives.
const USUAL_THRESHOLD: f64 = 0.8;

pub(super) fn facts(manifest: &Manifest, selection: &Selection, rows: &[Properties]) -> Value {
    let kinds = rows.iter().map(|row| row.kind).counts().into_iter().sorted();
    let count = |is: &dyn Fn(&Properties) -> bool| rows.iter().filter(|row| is(row)).count();
    let usual = selection.alternatives.iter().filter(|row| row.threshold == USUAL_THRESHOLD);
    let alternatives = usual.tuples().map(|(on, off): (&Alternative, &Alternative)| {
        context!(regions => on.regions, on => on.targets, off => off.targets, unjudged => on.unjudged)
    });
    let audit = selection.audit.iter().flat_map(|audit| audit.by_rule());
    let audit = audit.map(|(rule, rows)| {
        let entries = rows.iter().map(|row| &row.pdb).dedup().join(", ");
        context!(rule => rule.to_string(), count => rows.len(), entries)
    });
    context!(
        manifest => Serde(Manifest { targets: Vec::new(), files: Default::default(), ..manifest.clone() }),
        targets => rows.len(),
        kinds => Serde(kinds.collect_vec()),
        clusters => rows.iter().map(|row| &row.antigen_cluster).unique().count(),
        repaired => count(&|row| row.repaired),
        seen_antigens => count(&|row| row.antigen_identity > Some(USUAL_THRESHOLD)),
        straddling => count(&|row| row.deposited.is_some_and(|date| date <= manifest.cutoff)),
        shortfalls => manifest.gaps.shortfalls(),
        funnel => Serde(manifest.funnel.steps().collect_vec()),
        alternatives => alternatives.collect_vec(),
        audit => audit.collect_vec(),
    )
}

pub(super) fn text(
    manifest: &Manifest,
    selection: &Selection,
    rows: &[Properties],
) -> Result<String, PlotError> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.add_filter("plain", |text: &str| plain(text));
    Ok(environment.render_str(include_str!("card.md"), facts(manifest, selection, rows))? + "\n")
}

/// Users' text, on one line and with no meaning in Markdown.
pub(super) fn plain(text: &str) -> String {
    let escaped = |c: char| "\\`*_[]<>|#&".contains(c).then_some('\\').into_iter().chain([c]);
    text.split_whitespace().join(" ").chars().flat_map(escaped).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_stays_text() {
        assert_eq!(super::plain("<b>\n# [x](y)"), r"\<b\> \# \[x\](y)");
    }
}
