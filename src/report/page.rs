//! A whole report, in memory.

use std::{collections::BTreeMap, path::Path};

use minijinja::{Value, context};
use rayon::prelude::*;

use super::{
    Leaderboard, Options, ReportError, Scores, folder,
    format::{decimal, percent},
    sections::{self, Section, Study},
};
use crate::{base::Progress, plot::page};

pub(super) const PAGE: &str = "index.html";

/// The page, each figure as SVG, and the numbers as CSV.
#[derive(Debug, Clone)]
pub struct Report {
    leaderboard: Leaderboard,
    notes: Vec<String>,
    files: BTreeMap<String, String>,
}

impl Report {
    /// Analyses and draws everything that the scores allow.
    pub fn new(
        scores: &Scores,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Self, ReportError> {
        progress.stage("Analysing", sections::ALL.len() as u64);
        let leaderboard = Leaderboard::new(scores, options.budget);
        let study = Study::new(scores, &leaderboard, options);
        let make = |section: &sections::Maker| section(&study).inspect(|_| progress.advance(1));
        let sections: Vec<Result<Section, _>> = sections::ALL.par_iter().map(make).collect();
        let mut sections: Vec<Section> = sections.into_iter().collect::<Result<_, _>>()?;

        let mut files = BTreeMap::from_iter(sections.iter_mut().flat_map(Section::take_files));
        let mut notes = [scores.notes.clone(), study.cautions()].concat();
        sections.iter_mut().for_each(|section| notes.append(&mut section.notes));
        let values = context! {
            title => title(&leaderboard),
            verdict => leaderboard.verdict().join(" "),
            cards => cards(&leaderboard),
            notes => notes.clone(),
            sections => sections.into_iter().filter_map(Section::into_value).collect::<Value>(),
            files => files.keys().cloned().collect::<Value>(),
            version => env!("CARGO_PKG_VERSION"),
        };
        files.insert(PAGE.into(), page::render(include_str!("page.html"), values)?);
        Ok(Self { leaderboard, notes, files })
    }

    /// The methods in order.
    pub fn leaderboard(&self) -> &Leaderboard {
        &self.leaderboard
    }

    /// What a reader should know before trusting it: rows left out, and uneven sampling.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Each file's text by its name. `index.html` needs no other file, but links to them.
    pub fn files(&self) -> &BTreeMap<String, String> {
        &self.files
    }

    /// Writes the files into `dir`, in place of any earlier report. Other files there are kept,
    /// and one that is in the way is an error.
    pub fn write(&self, dir: &Path) -> Result<(), ReportError> {
        folder::write(dir, &self.files)
    }
}

fn title(board: &Leaderboard) -> String {
    let leader = board.standings.first().map_or("", |standing| &standing.method);
    match board.top_comparisons.first() {
        None => format!("How {leader} samples and ranks"),
        Some(pair) if pair.is_clear() => format!("{leader} leads"),
        Some(pair) if pair.difference.mean == 0.0 => format!("{leader} ties with {}", pair.second),
        Some(pair) => format!("{leader} leads, but not clearly ahead of {}", pair.second),
    }
}

fn cards(board: &Leaderboard) -> Value {
    let Some(leader) = board.standings.first() else { return Value::from(()) };
    let pick = if leader.ranker.is_some() { "top-ranked" } else { "random" };
    let lead = board.top_comparisons.first();
    let cards = [
        Some((decimal(leader.top.mean), format!("mean DockQ of the {pick} model"))),
        lead.map(|pair| (decimal(pair.difference.mean), format!("ahead of {}", pair.second))),
        Some((percent(leader.success.mean), format!("of targets have an acceptable {pick} model"))),
        Some((decimal(leader.gap.mean), "DockQ lost against a perfect ranker".into())),
    ];
    cards.into_iter().flatten().map(|(value, label)| context!(value, label)).collect()
}
