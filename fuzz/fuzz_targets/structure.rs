//! The PDB and mmCIF readers never panic, and what they read can be cleaned and written.

#![no_main]

use abag::structure::Structure;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for mut structure in Structure::parse_models(bytes).unwrap_or_default() {
        _ = (structure.to_mmcif(), structure.to_pdb());
        structure.clean();
        for chain in structure.proteins() {
            _ = structure.header.deposited_sequence(&chain.id).map(|sequence| chain.locate(&sequence));
        }
    }
});
