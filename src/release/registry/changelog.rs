//! `CHANGELOG.md`, which is written from the index alone.

use itertools::Itertools;

use super::{Index, Published};
use crate::release::card::plain;

pub(super) fn markdown(index: &Index) -> String {
    format!("# Changelog\n{}", index.releases.iter().rev().map(section).join(""))
}

fn section(release: &Published) -> String {
    let (summary, changes) = release.changelog.split_at(release.changelog.len().min(1));
    let withdrawn = release.withdrawn.iter().map(|why| format!("**Withdrawn:** {}", plain(why)));
    let incomplete = (!release.complete).then(|| "**Incomplete:** leakage may be hidden.".into());
    let paragraphs = [format!("## {}", plain(&release.id()))]
        .into_iter()
        .chain(withdrawn)
        .chain(incomplete)
        .chain(summary.iter().map(|line| plain(line)))
        .chain([changes.iter().map(|line| format!("- {}", plain(line))).join("\n")])
        .chain([format!("Content hash: `{}`", release.content_hash)]);
    paragraphs.filter(|text| !text.is_empty()).map(|text| format!("\n{text}\n")).collect()
}
