//! Residue names and their one-letter codes.

use super::ResidueName;

const STANDARD: [(&str, u8); 20] = [
    ("ALA", b'A'),
    ("ARG", b'R'),
    ("ASN", b'N'),
    ("ASP", b'D'),
    ("CYS", b'C'),
    ("GLN", b'Q'),
    ("GLU", b'E'),
    ("GLY", b'G'),
    ("HIS", b'H'),
    ("ILE", b'I'),
    ("LEU", b'L'),
    ("LYS", b'K'),
    ("MET", b'M'),
    ("PHE", b'F'),
    ("PRO", b'P'),
    ("SER", b'S'),
    ("THR", b'T'),
    ("TRP", b'W'),
    ("TYR", b'Y'),
    ("VAL", b'V'),
];

const STANDARD_NAMES: [ResidueName; 20] = {
    let (mut names, mut i) = ([ResidueName::new(""); 20], 0);
    while i < 20 {
        names[i] = ResidueName::new(STANDARD[i].0);
        i += 1;
    }
    names
};

/// The letter of one of the twenty standard amino acids.
#[inline]
pub fn standard_letter(name: ResidueName) -> Option<u8> {
    STANDARD_NAMES.iter().position(|&known| known == name).map(|i| STANDARD[i].1)
}

/// The letter of a standard amino acid, or of the parent of a common modified or force-field one.
#[inline]
pub fn parent_letter(name: ResidueName) -> Option<u8> {
    standard_letter(name).or_else(|| {
        Some(match name.as_str() {
            "DAL" | "AIB" | "ABA" | "AYA" => b'A',
            "DAR" | "CIR" | "AGM" | "2MR" => b'R',
            "DSG" | "MEN" | "NLN" => b'N',
            "DAS" | "ASH" | "IAS" | "BHD" | "PHD" => b'D',
            "DCY" | "CYX" | "CYM" | "CYF" | "CSO" | "CSD" | "CME" | "OCS" | "CSX" | "CSS"
            | "CAS" | "YCM" | "SMC" | "SNC" | "P1L" | "SEC" => b'C',
            "DGN" | "PCA" => b'Q',
            "DGL" | "GLH" | "CGU" => b'E',
            "SAR" => b'G',
            "DHI" | "HID" | "HIE" | "HIP" | "HSD" | "HSE" | "HSP" | "HIC" | "NEP" => b'H',
            "DIL" => b'I',
            "DLE" | "NLE" | "MLE" => b'L',
            "DLY" | "LYN" | "MLY" | "MLZ" | "M3L" | "ALY" | "KCX" | "LLP" | "PYL" => b'K',
            "MSE" | "FME" | "SME" | "MHO" | "CXM" => b'M',
            "DPN" | "PHI" => b'F',
            "DPR" | "HYP" => b'P',
            "DSN" | "SEP" | "SAC" => b'S',
            "DTH" | "TPO" => b'T',
            "DTR" | "TRO" => b'W',
            "DTY" | "PTR" | "TYS" | "TPQ" | "NIY" => b'Y',
            "DVA" | "MVA" => b'V',
            _ => return None,
        })
    })
}

/// The name of the standard amino acid with this letter, else `UNK`.
pub fn residue_name(letter: u8) -> ResidueName {
    ResidueName::new(STANDARD.iter().find(|known| known.1 == letter).map_or("UNK", |known| known.0))
}

pub(super) fn is_water(name: ResidueName) -> bool {
    matches!(name.as_str(), "HOH" | "DOD" | "WAT" | "H2O" | "TIP" | "TIP3" | "SOL")
}

pub(crate) fn is_nucleotide(name: ResidueName) -> bool {
    matches!(name.as_str(), "A" | "C" | "G" | "U" | "N" | "DA" | "DC" | "DG" | "DT" | "DN")
}
