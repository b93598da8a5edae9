//! Writes a synthetic source for `abag sync`, to time a build at any size.
//!
//! cargo run --release --example generate_source -- FOLDER INSTANCES

use abag::synthetic::Source;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, instances] = &arguments[..] else {
        return Err("expected FOLDER INSTANCES".into());
    };
    // One in twenty is a candidate, with coordinates; 55% of those are fair, and the rest have one
    // of nine planted cases.
    let candidates = instances.parse::<usize>()? / 20;
    let per_case = candidates / 20;
    let source = Source {
        prior: 19 * candidates,
        clean: candidates - 9 * per_case,
        per_case,
        ..Source::default()
    };
    source.write(folder.as_ref())?;
    Ok(())
}
