//! Tables that rank models: a predictor's own, or the user's `ranking.csv`.

use rustc_hash::FxHashMap;

use super::{Confidence, SubmissionError};
use crate::{
    base::{
        file,
        table::{Row, Table, TableError},
    },
    structure::structure_file_stem,
};

const MODEL: [&str; 6] = ["model", "file", "filename", "path", "name", "structure"];
const HIGHER_IS_BETTER: [&str; 4] =
    ["confidence", "ranking_score", "ranking_confidence", "confidence_score"];
const LOWER_IS_BETTER: [&str; 2] = ["energy", "total_score"];

/// Confidences by model.
#[derive(Debug, Default)]
pub(super) struct Ranking(FxHashMap<String, Confidence>);

impl FromIterator<(String, Confidence)> for Ranking {
    fn from_iter<I: IntoIterator<Item = (String, Confidence)>>(rows: I) -> Self {
        Self(rows.into_iter().collect())
    }
}

fn parse(name: &str, bytes: &[u8]) -> Result<Table, TableError> {
    let expected =
        [&MODEL[..], &HIGHER_IS_BETTER, &LOWER_IS_BETTER, &["target", "rank", "score"]].concat();
    Table::parse(name.to_owned(), file::decode(bytes).into_owned(), &expected)
}

/// A whole number, even where a spreadsheet wrote it as `3.0`.
fn count(row: &Row, column: Option<usize>) -> Result<Option<u64>, TableError> {
    row.parse(column).or_else(|error| match row.number(column) {
        Ok(Some(number)) if number >= 0.0 && number.fract() == 0.0 => Ok(Some(number as u64)),
        _ => Err(error),
    })
}

/// A path as tables and files are compared: no case, no extension, forward slashes.
pub(super) fn normalised(path: &str) -> String {
    let path = path.replace('\\', "/").to_lowercase();
    let (file, number) =
        path.rsplit_once('#').map_or((&path[..], None), |(file, number)| (file, Some(number)));
    let file =
        structure_file_stem(file).unwrap_or(file).trim_start_matches("./").trim_start_matches('/');
    number.map_or(file.to_owned(), |number| format!("{file}#{number}"))
}

impl Ranking {
    /// Reads the score (negated if it is an energy) and the rest of each row, filed under `key`.
    fn read(
        table: &Table,
        [score, energy, rank]: [Option<usize>; 3],
        key: impl Fn(&Confidence, &Row) -> Option<String>,
    ) -> Result<Self, SubmissionError> {
        let [seed, sample, ptm, iptm] =
            ["seed", "sample", "ptm", "iptm"].map(|name| table.column(name));
        let mut rows = FxHashMap::default();
        for row in table.rows() {
            let row = row?;
            let confidence = Confidence {
                seed: count(&row, seed)?,
                sample: count(&row, sample)?,
                rank: count(&row, rank)?,
                score: row.number(score)?.or(row.number(energy)?.map(|energy| -energy)),
                ptm: row.number(ptm)?,
                iptm: row.number(iptm)?,
            };
            let Some(key) = key(&confidence, &row) else { continue };
            if rows.insert(key.clone(), confidence).is_some_and(|earlier| earlier != confidence) {
                return Err(row
                    .error(format_args!(
                        "{key} is ranked twice; give each model's path, or add a target column"
                    ))
                    .into());
            }
        }
        Ok(Self(rows))
    }

    /// A predictor's table of scores, by a `key` made from each row's values.
    pub fn from_table(
        name: &str,
        bytes: &[u8],
        key: impl Fn(&Confidence) -> Option<String>,
    ) -> Result<Self, SubmissionError> {
        let table = parse(name, bytes)?;
        Self::read(&table, [table.any_column(&HIGHER_IS_BETTER), None, None], |values, _| {
            key(values)
        })
    }

    /// A predictor's table in which lower is better, by a `key` made from each model's path.
    pub fn from_energies(
        name: &str,
        bytes: &[u8],
        energy: &str,
        rank: &str,
        key: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, SubmissionError> {
        let table = parse(name, bytes)?;
        let model = table.require("model")?;
        Self::read(&table, [None, table.column(energy), table.column(rank)], |_, row| {
            key(row.raw(model))
        })
    }

    /// The user's table, by `model` or `target/model`.
    pub fn from_user(name: &str, bytes: &[u8]) -> Result<Self, SubmissionError> {
        let table = parse(name, bytes)?;
        let model = table.any_column(&MODEL).map_or_else(|| table.require("model"), Ok)?;
        let columns = [
            table.any_column(&HIGHER_IS_BETTER),
            table.any_column(&LOWER_IS_BETTER),
            table.column("rank"),
        ];
        if columns == [None; 3] {
            return Err(SubmissionError::NoRanker(name.to_owned()));
        }
        let target = table.column("target");
        Self::read(&table, columns, |_, row| {
            let model = normalised(row.text(model)?);
            Some(
                row.text(target)
                    .map_or(model.clone(), |target| format!("{}:{model}", target.to_lowercase())),
            )
        })
    }

    pub fn get(&self, key: &str) -> Option<Confidence> {
        self.0.get(key).copied()
    }

    /// The row for a model's full path, by as much of the path's end as the table gives. A row with a
    /// target is for the models of that target, or in a folder of that name.
    pub fn find(&self, path: &str, target: &str) -> Option<Confidence> {
        let path = normalised(path);
        let ends = || {
            [&path[..]].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
        };
        let mut targets = [target].into_iter().chain(path.rsplit('/').skip(1));
        let with_target =
            targets.find_map(|target| ends().find_map(|end| self.get(&format!("{target}:{end}"))));
        with_target.or_else(|| ends().find_map(|end| self.get(end)))
    }

    /// The row with the highest score; of equals, the first sampled.
    pub fn best(&self) -> Option<Confidence> {
        let order = |a: &&Confidence, b: &&Confidence| {
            a.score
                .partial_cmp(&b.score)
                .unwrap_or(std::cmp::Ordering::Equal)
                .then((b.seed, b.sample).cmp(&(a.seed, a.sample)))
        };
        self.0.values().max_by(order).copied()
    }

    pub fn key_of_rank(&self, rank: u64) -> Option<String> {
        self.0.iter().find(|(_, row)| row.rank == Some(rank)).map(|(key, _)| key.clone())
    }
}
