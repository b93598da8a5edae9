//! The library's side of the benchmarks that have no command. `benches/run` times it beside the peers.
//!
//! Each job prints a checksum of its results, which the driver compares with the peer's.

use std::{env, error::Error, fs};

use abag::{
    sequence::{Index, Measure, align},
    structure::Structure,
};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let checksum: usize = match &arguments[..] {
        [job, paths @ ..] if job == "read" => {
            let atoms = |structure: Structure| {
                structure.chains.iter().flat_map(|chain| chain.atoms()).count()
            };
            paths.iter().map(|path| Structure::read(path).map(atoms)).sum::<Result<_, _>>()?
        }
        [job, queries, others] => {
            let (queries, others) = (fs::read_to_string(queries)?, fs::read_to_string(others)?);
            let others: Vec<&str> = others.lines().collect();
            if job == "align" {
                queries
                    .lines()
                    .flat_map(|query| align(query, &others))
                    .map(|found| found.identical)
                    .sum()
            } else {
                let index: Index = others.iter().collect();
                queries
                    .lines()
                    .filter_map(|query| index.nearest(query, Measure::OverLonger))
                    .map(|hit| hit.id + hit.count)
                    .sum()
            }
        }
        _ => {
            println!("Run benches/run, which times this beside the peers.");
            return Ok(());
        }
    };
    println!("{checksum}");
    Ok(())
}
