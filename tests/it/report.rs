//! `abag report`, on tables that are typed here, generated, or real.

mod inputs;
mod numbers;
mod page;
mod peers;
mod releases;

use std::{collections::BTreeMap, fmt::Write, fs};

use itertools::{Itertools, iproduct};
use rand::prelude::*;

use crate::support::{Row, Scratch, rows};

/// A table in our format, of methods that get steadily worse, with some failed and missing models.
fn generated(methods: &[&str], targets: usize, models: usize) -> String {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(11);
    let ease: Vec<f64> = (0..targets).map(|_| rng.random::<f64>().powi(3)).collect();
    let mut table = "method,target,kind,model,status,seed,rank,confidence,dockq,capri,epitope_f1,\
                     cdr_h3_rmsd,ae_confidence,format\n"
        .to_owned();
    for ((place, method), target) in iproduct!(methods.iter().enumerate(), 0..targets) {
        let start = format!("{method},8x{target:02}_h,{}", ["nanobody", "paired"][target % 3 / 2]);
        if (place, target) == (1, 2) {
            writeln!(table, "{start},,missing,,,,,,,,,1").unwrap();
            continue;
        }
        for model in 0..models {
            let [luck, quality, noise, error]: [f64; 4] = rng.random();
            let is_hit = luck < ease[target] / (1.0 + place as f64);
            let dockq = if is_hit { 0.2 + 0.75 * quality } else { 0.15 * quality };
            let class = [0.25, 0.5, 0.75].iter().filter(|&&least| dockq > least).count();
            let capri = ["incorrect", "acceptable", "medium", "high"][class];
            let order = format!("{},{},{:.2}", model / 5, model + 1, 0.3 * dockq + 0.7 * noise);
            match (target + model) % 37 {
                36 => writeln!(table, "{start},m{model},unreadable,{order},,,,,,1"),
                _ => writeln!(
                    table,
                    "{start},m{model},ok,{order},{dockq},{capri},{error},{error},{dockq},1"
                ),
            }
            .unwrap();
        }
    }
    table
}

impl Scratch {
    /// The one row of `out/NAME.csv` that has each `column=value` of the key.
    #[track_caller]
    fn row(&self, name: &str, key: &str) -> Row {
        let fits = |row: &Row| {
            key.split_whitespace().filter_map(|pair| pair.split_once('=')).all(|(c, v)| row[c] == v)
        };
        let all = rows(self.path(format!("out/{name}.csv")));
        all.into_iter().filter(fits).exactly_one().unwrap_or_else(|_| panic!("{name}: {key}"))
    }

    #[track_caller]
    fn number(&self, name: &str, key: &str, column: &str) -> f64 {
        self.row(name, key)[column].parse().unwrap()
    }

    /// Checks numbers in a row of `out/NAME.csv`.
    #[track_caller]
    fn expect(&self, name: &str, key: &str, numbers: &[(&str, f64)]) {
        for &(column, expected) in numbers {
            let found = self.number(name, key, column);
            assert!((found - expected).abs() < 1e-9, "{name} {key} {column}: {found} {expected}");
        }
    }

    /// The text of each file in a folder.
    fn texts(&self, dir: &str) -> BTreeMap<String, String> {
        let entries = fs::read_dir(self.path(dir)).unwrap().map(Result::unwrap);
        let read = |entry: fs::DirEntry| {
            (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
        };
        entries.map(read).collect()
    }

    /// Runs a report that must fail with this message, and write nothing.
    #[track_caller]
    fn refuses(&self, arguments: &str, message: &str) {
        let error = self.exits(1, &format!("report {arguments} --out refused")).err;
        assert!(error.contains(message), "{error}");
        assert!(!self.path("refused").exists());
    }
}
