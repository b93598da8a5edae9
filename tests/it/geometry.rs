//! TM-scores and surface areas of real structures, against other tools.

use std::path::{Path, PathBuf};

use abag::structure::{Structure, buried_area};
use itertools::Itertools;

use crate::support::{data, oracle, parse_rows};

/// The mirror's PDB files.
fn files() -> Vec<PathBuf> {
    let entries = data("mirror/structures").read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.to_string_lossy().ends_with(".pdb.gz")).sorted().collect()
}

fn read(path: impl AsRef<Path>) -> Structure {
    let mut structure = Structure::read(path.as_ref()).unwrap();
    structure.clean();
    structure
}

#[test]
#[ignore = "needs the real data and biotite"]
fn buried_areas_are_within_two_percent_of_biotite() {
    let rows = parse_rows(&oracle("buried_area.py", files().iter().step_by(4)));
    assert!(rows.len() > 25);
    let differences = rows.iter().map(|row| {
        let structure = read(&row["path"]);
        let [a, b] =
            ["a", "b"].map(|side| Vec::from_iter(&structure.protein(&row[side]).unwrap().residues));
        (buried_area(&a, &b) / row["area"].parse::<f64>().unwrap() - 1.0).abs()
    });
    let worst = differences.fold(0.0, f64::max);
    println!("{} interfaces, at worst {:.2}% apart", rows.len(), 100.0 * worst);
    assert!(worst < 0.02);
}
