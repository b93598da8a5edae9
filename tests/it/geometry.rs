//! TM-scores and surface areas of real structures, against other tools.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use abag::{
    geometry::{Point, tm_align, tm_score},
    sequence::find_domains,
    structure::{AtomName, Chain, Residue, Structure, buried_area},
    synthetic::{Model, Quality},
};
use itertools::Itertools;
use rand::prelude::*;
use rayon::prelude::*;

use crate::support::{Scratch, data, oracle, parse_rows};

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

fn trace<'a>(chains: impl IntoIterator<Item = &'a Chain>) -> Vec<Point> {
    let residues = chains.into_iter().flat_map(|chain| &chain.residues);
    residues.filter_map(|residue| Some(residue.atom(AtomName::CA)?.position)).collect()
}

/// The score that `program` prints last after `label`, for two traces.
fn peer_score(program: &str, label: &str, traces: [&[Point]; 2]) -> f64 {
    let scratch = Scratch::new();
    let paths = traces.iter().zip(["a.pdb", "b.pdb"]).map(|(trace, name)| {
        let residue = |(&at, number)| {
            Residue::amino_acid(b'A', number, vec![abag::structure::Atom::new("CA", at)])
        };
        let chains = vec![Chain::protein("A", trace.iter().zip(1..).map(residue).collect())];
        scratch.write(name, Structure { chains, ..Structure::default() }.to_pdb().unwrap())
    });
    let output =
        String::from_utf8(Command::new(program).args(paths).output().unwrap().stdout).unwrap();
    let line = output.lines().filter_map(|line| line.strip_prefix(label)).next_back().unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs the real data and TMscore"]
fn tm_scores_are_never_below_those_of_tmscore() {
    let cases = files().into_iter().step_by(3).zip(0..).collect_vec();
    let gains = cases.par_iter().map(|(path, seed)| {
        let mut reference = read(path);
        reference.chains = reference.proteins().take(3).cloned().collect();
        let quality = Quality::displaced([1.0, 4.0, 8.0, 14.0, 30.0][*seed as usize % 5]);
        let model = Model::new(&reference, &[&reference.chains[0].id], quality, *seed);
        let (model, reference) = (trace(&model.structure.chains), trace(&reference.chains));
        tm_score(&model, &reference, reference.len())
            - peer_score("TMscore", "TM-score    =", [&model, &reference])
    });
    let gains: Vec<f64> = gains.collect();
    assert!(
        gains.len() > 30 && gains.iter().all(|gain| (-0.0002..0.005).contains(gain)),
        "{gains:?}"
    );
}

#[test]
#[ignore = "needs the real data and TMalign"]
fn free_alignments_score_within_two_hundredths_of_tmalign() {
    let chains =
        files().iter().flat_map(|path| read(path).proteins().cloned().collect_vec()).collect_vec();
    let chains = chains.iter().filter(|chain| (40..600).contains(&chain.residues.len()));
    let (antibodies, antigens): (Vec<_>, Vec<_>) = chains
        .unique_by(|chain| chain.sequence())
        .partition(|chain| !find_domains(chain.sequence()).is_empty());
    let [antibodies, antigens] =
        [antibodies, antigens].map(|set| set.into_iter().map(|c| trace([c])).collect_vec());
    let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(1);
    // Antigens of like size are the ones that may share a fold.
    let alike = antigens.iter().sorted_by_key(|trace| trace.len()).tuple_windows::<(_, _)>();
    let random = (0..380).map(|_| [(); 2].map(|()| antibodies.choose(rng).unwrap()).into());
    let pairs = alike.chain(random).collect_vec();
    let gaps = pairs.par_iter().filter_map(|(a, b)| {
        let expected = peer_score("TMalign", "TM-score=", [a, b]);
        (expected > 0.5).then(|| (tm_align(a, b).score - expected).abs())
    });
    let gaps: Vec<f64> = gaps.collect();
    let close = gaps.iter().filter(|&&gap| gap <= 0.02).count();
    println!(
        "{close} of {} within 0.02, at worst {:.4}",
        gaps.len(),
        gaps.iter().fold(0.0, |a, b| b.max(a))
    );
    assert!(gaps.len() >= 300 && close * 100 >= gaps.len() * 95);
}
