//! Reading and writing structure files.

use std::path::PathBuf;

use abag::structure::{AtomName, ChainKind, Problem, Structure, structure_file_stem};

use crate::support::{Scratch, data, oracle, parse_rows};

const PDB: &str = "\
HEADER    IMMUNE SYSTEM                           28-OCT-22   9XYZ
REVDAT   2   07-FEB-24 9XYZ    1
REVDAT   1   03-JAN-24 9XYZ    0
EXPDTA    X-RAY DIFFRACTION
REMARK   2 RESOLUTION.    2.90 ANGSTROMS.
REMARK 350 BIOMOLECULE: 1
REMARK 350 APPLY THE FOLLOWING TO CHAINS: H
REMARK 350   BIOMT1   1  0.000000 -1.000000  0.000000        5.00000
REMARK 350   BIOMT2   1  1.000000  0.000000  0.000000        0.00000
REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000
SEQRES   1 H    4  ALA SER ZZZ GLY
MODRES 9XYZ ZZZ H   52A CYS  SOMETHING NEW
CRYST1 this record is nonsense
ATOM      1  N   SER H  52       0.000   0.000   0.000  1.00 10.00           N
ATOM      2  CA ASER H  52       1.400   0.000   0.000  0.40 10.00           C
ATOM      3  CA BSER H  52       1.500   0.000   0.000  0.60 10.00           C
ATOM      4  C   SER H  52       2.500   1.000   0.000  1.00 10.00           C
ATOM      5  HA  SER H  52       1.500  -1.000   0.000  1.00 10.00           H
HETATM    6  N   ZZZ H  52A      3.800   1.000   0.000  1.00 10.00           N
HETATM    7  CA  ZZZ H  52A      5.000   1.000   0.000  1.00 10.00           C
HETATM    8  C   ZZZ H  52A      6.000   2.000   0.000  1.00 10.00           C
HETATM    9 CA    CA H 201      20.000  20.000  20.000  1.00 10.00          CA
HETATM   10  O   HOH H 301     -30.000  20.000  20.000  1.00 10.00           O
END
";

fn parse(text: &str) -> Structure {
    Structure::parse(text.as_bytes()).unwrap()
}

#[test]
fn a_pdb_file_gives_its_header_chains_and_conformers() {
    let mut structure = parse(PDB);
    let header = &structure.header;
    assert_eq!(header.released.unwrap().to_string(), "2024-01-03");
    assert_eq!(header.deposited.unwrap().to_string(), "2022-10-28");
    assert_eq!(
        (header.resolution, &header.methods[..]),
        (Some(2.9), &["X-RAY DIFFRACTION".to_owned()][..])
    );
    assert_eq!(header.deposited_sequence("H").unwrap(), "ASCG");
    let operator = header.assemblies[0].parts[0].operators[0].transform;
    assert_eq!(operator.transform_point3([1.0, 0.0, 0.0].into()).to_array(), [5.0, 1.0, 0.0]);
    let kinds: Vec<_> = structure.chains.iter().map(|chain| chain.kind).collect();
    assert_eq!(kinds, [ChainKind::Protein, ChainKind::Ligand, ChainKind::Water]);
    structure.clean();
    let chain = structure.protein("H").unwrap();
    assert_eq!((chain.sequence().as_str(), chain.locate("ASCG")), ("SC", vec![Some(1), Some(2)]));
    assert_eq!(
        (chain.residues[0].atoms.len(), chain.residues[0].atom(AtomName::CA).unwrap().position.x),
        (3, 1.5)
    );
}

#[test]
fn files_as_other_tools_save_them_give_the_same_atoms() {
    let edit = |change: &dyn Fn(&str) -> String| {
        let is_atom = |line: &str| line.starts_with("ATOM") || line.starts_with("HETATM");
        PDB.lines()
            .map(|line| if is_atom(line) { change(line) } else { line.to_owned() } + "\n")
            .collect::<String>()
    };
    let variants = [
        PDB.replace('\n', "\r\n"),
        PDB.replace('\n', "\r"),
        format!("\u{feff}{PDB}"),
        PDB.replace("END\n", ""),
        edit(&|line| line[..66].to_owned()),
        edit(&|line| format!("{}{:<4}{}", &line[..12], line[12..16].trim(), &line[16..])),
    ];
    for text in variants {
        assert_eq!(parse(&text), parse(PDB), "{text}");
    }
    let unnamed = parse(&edit(&|line| format!("{} {}", &line[..21], &line[22..])));
    assert_eq!(unnamed.chains[0].residues, parse(PDB).chains[0].residues);
}

#[test]
fn both_writers_round_trip() {
    let structure = parse(PDB);
    assert_eq!(
        parse(&structure.to_pdb().unwrap()).chains[0].atoms().collect::<Vec<_>>(),
        structure.chains[0].atoms().collect::<Vec<_>>()
    );
    let text = structure.to_mmcif();
    assert_eq!(parse(&text), structure);
    let mut relabelled = structure.clone();
    relabelled.chains[0].label = "B".into();
    relabelled.chains[0]
        .residues
        .iter_mut()
        .zip(2..)
        .for_each(|(residue, place)| residue.label_number = Some(place));
    assert_eq!(parse(&relabelled.to_mmcif()), relabelled);
    // Rows wrapped over lines, quoted values and Windows line ends.
    let awkward = text.replace(" SER H ", "\n'SER' \"H\"\t").replace('\n', "\r\n");
    assert_eq!(parse(&awkward), structure);
}

#[test]
fn damage_is_an_error_that_names_the_line() {
    let cif = parse(PDB).to_mmcif();
    for text in [PDB, &cif] {
        let at = text.find("1.400").unwrap();
        let line = Some(text[..at].lines().count());
        let cut = Structure::parse(&text.as_bytes()[..at + 3]).unwrap_err();
        assert_eq!((cut.line, cut.problem), (line, Problem::Truncated));
        for bad in ["  nan", "  inf", "1e+30", "*****"] {
            let error = Structure::parse(text.replace("1.400", bad).as_bytes()).unwrap_err();
            assert_eq!((error.line, error.problem), (line, Problem::Coordinate(bad.trim().into())));
        }
    }
    assert_eq!(Structure::parse(b"<html>").unwrap_err().problem, Problem::NoAtoms);
}

#[test]
fn vast_assemblies_and_chain_counts_are_refused() {
    let cif = parse(PDB).to_mmcif();
    for expression in ["(1-4000000000)", "(1-999)(1-999)(1-999)"] {
        let vast = cif.replace("\n1 1 H\n", &format!("\n1 {expression} H\n"));
        assert!(matches!(
            Structure::parse(vast.as_bytes()).unwrap_err().problem,
            Problem::TooMany(..)
        ));
    }
    let rows: String = (0..30_000)
        .map(|i| format!("ATOM 1 C CA . GLY c{i} 1 1 ? 0.0 0.0 0.0 1 0 1 c{i} 1\n"))
        .collect();
    assert_eq!(
        Structure::parse((cif + &rows).as_bytes()).unwrap_err().problem,
        Problem::TooMany("chains", 20_000)
    );
}

#[test]
fn models_are_split_and_joined_files_are_not() {
    let atoms: String = PDB
        .lines()
        .filter(|line| line.starts_with("ATOM"))
        .map(|line| format!("{line}\n"))
        .collect();
    let count = |text: String| Structure::parse_models(text.as_bytes()).unwrap().len();
    assert_eq!(count(format!("MODEL 1\n{atoms}ENDMDL\nMODEL 2\n{atoms}ENDMDL\nEND\n")), 2);
    assert_eq!(count(format!("{atoms}END\n{atoms}END\n")), 2);
    assert_eq!(count(format!("{atoms}END\n{}END\n", atoms.replace(" H  52", " L  52"))), 1);
}

fn real_structures() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(data(""))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| path.is_file() && structure_file_stem(path.to_str().unwrap()).is_some())
        .collect()
}

fn assert_gemmi_agrees(paths: &[PathBuf], originals: &[PathBuf]) {
    let found = parse_rows(&oracle("atoms.py", paths));
    assert_eq!(found.len(), originals.len());
    for (row, path) in found.iter().zip(originals) {
        let structure = Structure::read(path).unwrap();
        let atoms = || structure.chains.iter().flat_map(|chain| chain.atoms());
        let parts = structure.header.assemblies.iter().flat_map(|assembly| &assembly.parts);
        let number = |column: &str| row[column].parse::<i64>().unwrap();
        let counts = [
            atoms().count(),
            atoms().filter(|atom| atom.conformer.is_some()).count(),
            atoms().filter(|atom| atom.name == AtomName::CA).count(),
            parts.map(|part| part.labels.len() * part.operators.len()).sum(),
        ];
        assert_eq!(
            counts.map(|n| n as i64),
            ["atoms", "alternate", "alpha", "copies"].map(number),
            "{path:?}"
        );
        // gemmi gives no sequences for a file that lacks `_entity`.
        let longest = structure.header.sequences.iter().map(|s| s.residues.len()).max();
        assert!([0, longest.unwrap_or(0) as i64].contains(&number("longest")), "{path:?}");
        let sum: f64 = atoms()
            .flat_map(|atom| atom.position.to_array())
            .map(|v| (f64::from(v) * 1e3).round())
            .sum();
        // Files with more than three decimals round a few values the other way.
        assert!((sum as i64 - number("thousandths")).abs() <= number("atoms") / 100, "{path:?}");
    }
}

#[test]
#[ignore = "needs the real data and gemmi"]
fn every_real_structure_has_the_atoms_that_gemmi_finds() {
    let paths = real_structures();
    assert!(paths.len() >= 263);
    assert_gemmi_agrees(&paths, &paths);
}

#[test]
#[ignore = "needs the real data and gemmi"]
fn gemmi_and_pdbtbx_read_what_we_write() {
    let scratch = Scratch::new();
    let originals: Vec<_> = real_structures().into_iter().step_by(7).collect();
    let write =
        |(i, path)| scratch.write(&format!("{i}.cif"), Structure::read(path).unwrap().to_mmcif());
    let written: Vec<_> = originals.iter().enumerate().map(write).collect();
    assert_gemmi_agrees(&written, &originals);
    for path in &written {
        let mut ours = Structure::read(path).unwrap();
        ours.clean();
        let text = ours.to_mmcif();
        let mut options = pdbtbx::ReadOptions::new();
        options.set_format(pdbtbx::Format::Mmcif).set_level(pdbtbx::StrictnessLevel::Loose);
        let (theirs, _) = options.read_raw(std::io::BufReader::new(text.as_bytes())).unwrap();
        assert_eq!(
            theirs.atom_count(),
            ours.chains.iter().flat_map(|chain| chain.atoms()).count(),
            "{path:?}"
        );
    }
}
