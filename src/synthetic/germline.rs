//! Sequences: germline frameworks around random CDRs, and random antigens.

use std::ops::Range;

use rand::prelude::*;

/// Frameworks and IMGT CDRs in turn. `.` is a random residue, and `*` a run of them.
type Template = [&'static str; 7];

#[rustfmt::skip]
pub(super) const HEAVY: &[Template] = &[
    // IGHV3-23, IGHV1-69, IGHV4-59 and IGHV5-51
    ["EVQLLESGGGLVQPGGSLRLSCAAS", "G..F....", "MSWVRQAPGKGLEWVSA", "I......T", "YYADSVKGRFTISRDNSKNTLYLQMNSLRAEDTAVYYC", "AK*DY", "WGQGTLVTVSS"],
    ["QVQLVQSGAEVKKPGSSVKVSCKAS", "G..F....", "ISWVRQAPGQGLEWMGG", "I......A", "NYAQKFQGRVTITADESTSTAYMELSSLRSEDTAVYYC", "AR*DV", "WGQGTTVTVSS"],
    ["QVQLQESGPGLVKPSETLSLTCTVS", "G..I....", "WSWIRQPPGKGLEWIGY", "I.....T", "NYNPSLKSRVTISVDTSKNQFSLKLSSVTAADTAVYYC", "AR*DI", "WGQGTMVTVSS"],
    ["EVQLVQSGAEVKKPGESLKISCKGS", "G..F....", "IGWVRQMPGKGLEWMGI", "I......T", "RYSPSFQGQVTISADKSISTAYLQWSSLKASDTAMYYC", "AR*DY", "WGQGTLVTVSS"],
];

#[rustfmt::skip]
pub(super) const SINGLE: &[Template] = &[
    ["QVQLVESGGGLVQAGGSLRLSCAAS", "G..F....", "MGWFRQAPGKEREFVAA", "I......T", "YYADSVKGRFTISRDNAKNTVYLQMNSLKPEDTAVYYC", "AA*DY", "WGQGTQVTVSS"],
];

#[rustfmt::skip]
pub(super) const LIGHT: &[Template] = &[
    // IGKV1-39 and IGKV3-20
    ["DIQMTQSPSSLSASVGDRVTITCRAS", "Q.I...", "LNWYQQKPGKAPKLLIY", "..S", "SLQSGVPSRFSGSGSGTDFTLTISSLQPEDFATYYC", "QQ....P.T", "FGQGTKVEIK"],
    ["EIVLTQSPGTLSLSPGERATLSCRAS", "Q.V....", "LAWYQQKPGQAPRLLIY", "..S", "SRATGIPDRFSGSGSGTDFTLTISRLEPEDFAVYYC", "QQ....P.T", "FGGGTKVEIK"],
];

/// The first constant domain of human IgG1.
pub(super) const HEAVY_CONSTANT: &str = "ASTKGPSVFPLAPSSKSTSGGTAALGCLVKDYFPEPVTVSWNSGALTSGVHTFPAVLQSSGLYSLSSVVTVPSSSLGTQTYICNVNHKPSNTKVDKKVEPKSC";
/// The human kappa constant domain.
pub(super) const LIGHT_CONSTANT: &str = "RTVAAPSVFIFPPSDEQLKSGTASVVCLLNNFYPREAKVQWKVDNALQSGNSQESVTEQDSKDSTYSLSSTLTLSKADYEKHKVYACEVTHQGLSSPVTKSFNRGEC";
pub(super) const LINKER: &str = "GGGGSGGGGSGGGGS";

/// Letters repeat by their frequency. Loops have no C or W, which anchor a numbering.
const LOOP_LETTERS: &[u8] = b"AADDEFGGGHIKLNNPQRRSSSTTVYYY";
const ANTIGEN_LETTERS: &[u8] = b"AAACDDEEEFFGGGHIIKKLLLLMNNPPQQRRSSSTTVVVWY";

/// A variable domain.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Variable {
    pub(super) sequence: String,
    pub(super) cdrs: [Range<usize>; 3],
}

impl Variable {
    pub(super) fn new(templates: &[Template], rng: &mut impl Rng) -> Self {
        let (mut sequence, mut starts) = (String::new(), Vec::new());
        for part in templates[rng.random_range(0..templates.len())] {
            starts.push(sequence.len());
            for letter in part.chars() {
                match letter {
                    '.' => sequence += &letters(LOOP_LETTERS, 1, rng),
                    '*' => sequence += &letters(LOOP_LETTERS, rng.random_range(6..15), rng),
                    _ => sequence.push(letter),
                }
            }
        }
        Self { sequence, cdrs: [1, 3, 5].map(|part| starts[part]..starts[part + 1]) }
    }

    /// Changes one residue in the middle of CDR3.
    pub(super) fn mutate(&mut self) {
        let at = self.cdrs[2].start.midpoint(self.cdrs[2].end);
        let other = if &self.sequence[at..=at] == "S" { "T" } else { "S" };
        self.sequence.replace_range(at..=at, other);
    }
}

pub(super) fn antigen(length: usize, rng: &mut impl Rng) -> String {
    letters(ANTIGEN_LETTERS, length, rng)
}

fn letters(alphabet: &[u8], length: usize, rng: &mut impl Rng) -> String {
    (0..length).map(|_| alphabet[rng.random_range(0..alphabet.len())] as char).collect()
}
