//! Why an entry is in a release, or why it is not.

use itertools::Itertools;

use super::{Manifest, Release, ReleaseError};
use crate::{base::PdbId, catalog::Catalog};

/// How many displaced candidates are named.
const NAMED: usize = 12;

impl Release {
    /// What became of an entry, in sentences. The release stands by itself; `catalog` is asked for
    /// only to sharpen the answer for an entry that was no candidate.
    pub fn why(
        &self,
        pdb: &PdbId,
        catalog: impl FnOnce() -> Option<Catalog>,
    ) -> Result<Vec<String>, ReleaseError> {
        let (ledger, audit) = (self.ledger()?, self.audit()?);
        let own = ledger.iter().filter(|row| row.pdb == *pdb).collect_vec();
        let mut sentences = own.iter().map(ToString::to_string).collect_vec();
        if own.is_empty() {
            let reason = not_a_candidate(pdb, self.manifest(), catalog());
            sentences.push(format!("{pdb} is not a candidate: {reason}."));
        }
        let audited = audit.iter().filter(|row| row.pdb == *pdb && !own.contains(row));
        sentences.extend(audited.map(|row| format!("In the audit, {row}")));
        let is_near = |nearest: &str| PdbId::of_target(nearest).is_ok_and(|entry| entry == *pdb);
        let others = ledger.iter().filter(|row| row.pdb != *pdb && is_near(&row.nearest));
        let others = others.map(|row| &row.pdb).dedup().collect_vec();
        if !others.is_empty() {
            let more =
                (others.len() > NAMED).then(|| format!(" and {} more", others.len() - NAMED));
            sentences.push(format!(
                "It is the nearest entry in the exclusion of {}{}.",
                others.iter().take(NAMED).join(", "),
                more.unwrap_or_default()
            ));
        }
        Ok(sentences)
    }
}

fn not_a_candidate(pdb: &PdbId, manifest: &Manifest, catalog: Option<Catalog>) -> String {
    let Manifest { cutoff, until, list, .. } = manifest;
    let entry = catalog.as_ref().and_then(|catalog| catalog.entry(pdb));
    let whose = if entry.is_some_and(|entry| entry.released().is_some()) {
        "it was released on"
    } else {
        "SAbDab dates it"
    };
    match (list, entry.and_then(|entry| entry.date()), until) {
        (Some(list), ..) => format!("the list {list} does not name it"),
        (_, Some(date), _) if date <= *cutoff => format!(
            "{whose} {date}, not after the cutoff of {cutoff}, so it is prior to the benchmark"
        ),
        (_, Some(date), Some(until)) if date > *until => {
            format!("{whose} {date}, after the window's end of {until}")
        }
        _ => {
            let window = until.map(|until| format!(" or after {until}")).unwrap_or_default();
            format!(
                "SAbDab did not list it when the release was built, or it dates from on or before the cutoff of {cutoff}{window}"
            )
        }
    }
}
