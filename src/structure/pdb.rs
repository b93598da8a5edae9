//! The fixed-column PDB format.

mod header;
mod write;

use super::{
    Atom, AtomName, Header, Name, ParseError, Problem, ResidueName,
    builder::{Builder, Site, coordinate, element},
};
use crate::{base::number, geometry::Point};

/// An atom's record must reach the end of its z coordinate.
const SHORTEST_ATOM: usize = 54;
const SPACES: u64 = u64::from_le_bytes([b' '; 8]);

/// The trimmed field in 1-based columns `first..=last`, as the format's manual counts them.
fn columns(line: &[u8], first: usize, last: usize) -> &[u8] {
    line.get(first - 1..last.min(line.len())).unwrap_or_default().trim_ascii()
}

pub(super) fn read(text: &[u8], builder: &mut Builder) -> Result<Header, ParseError> {
    let mut header = header::Reader::default();
    let (mut start, mut atom_width) = (0, 0);
    // The residue and chain columns of the last atom, and its segment where it has no chain.
    let mut last_site = None;
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        let line = &text[start..end];
        let step = if line.starts_with(b"ATOM") || line.starts_with(b"HETATM") {
            let cut_off =
                line.len() < SHORTEST_ATOM || (end == text.len() && line.len() + 3 < atom_width);
            atom_width = line.len().min(78);
            if cut_off { Err(Problem::Truncated) } else { read_atom(line, &mut last_site, builder) }
        } else if line.starts_with(b"ANISOU") {
            Ok(())
        } else if line.starts_with(b"TER") {
            last_site = None;
            builder.end_chain()
        } else if line.starts_with(b"MODEL") || line.starts_with(b"ENDMDL") {
            last_site = None;
            builder.end_model()
        } else if line.starts_with(b"END") {
            last_site = None;
            builder.end_file()
        } else if end == text.len()
            && !line.is_empty()
            && (b"ATOM".starts_with(line) || b"HETATM".starts_with(line))
        {
            Err(Problem::Truncated)
        } else {
            header.read(line)
        };
        step.map_err(|problem| problem.at(text, start))?;
        if builder.is_full() {
            break;
        }
        start = end + 1;
    }
    Ok(header.finish())
}

/// Where the field that ends at `end` begins, past its leading spaces.
#[inline(always)]
fn skip_spaces(line: &[u8], start: usize, end: usize) -> usize {
    (start + (number::word(line, start, end) ^ SPACES).trailing_zeros() as usize / 8).min(end)
}

#[inline(always)]
fn read_atom(
    line: &[u8],
    last_site: &mut Option<[u64; 2]>,
    builder: &mut Builder,
) -> Result<(), Problem> {
    let segment = if line[21] == b' ' { columns(line, 73, 76) } else { &[] };
    let site = Some([
        number::word(line, 17, 25),
        number::word(line, 25, 27) | number::word(segment, 0, segment.len()) << 16,
    ]);
    if *last_site != site {
        *last_site = site;
        let chain = if line[21] == b' ' { segment } else { columns(line, 21, 22) };
        builder.site(Site {
            chain,
            label: chain,
            name: ResidueName::from_bytes(columns(line, 18, 20)),
            number: residue_number(columns(line, 23, 26)),
            insertion: Some(line[26]).filter(u8::is_ascii_graphic),
            label_number: None,
            hetero: line[0] == b'H',
        })?;
    }
    builder.atom(Atom {
        position: Point::new(axis(line, 30)?, axis(line, 38)?, axis(line, 46)?),
        name: atom_name([line[12], line[13], line[14], line[15]]),
        element: element([76, 77].map(|i| line.get(i).copied().unwrap_or(0))),
        conformer: Some(line[16]).filter(u8::is_ascii_graphic),
        occupancy: optional(line, 54).unwrap_or(1.0),
        b_factor: optional(line, 60).unwrap_or(0.0),
    })
}

/// The coordinate in the eight columns from `start`.
#[inline(always)]
fn axis(line: &[u8], start: usize) -> Result<f32, Problem> {
    let end = start + line[start..start + 8].trim_ascii_end().len();
    coordinate(line, skip_spaces(line, start, end), end)
}

/// The number in the six columns from `start`, which may be blank or absent.
#[inline(always)]
fn optional(line: &[u8], start: usize) -> Option<f32> {
    match line.get(start + 5) {
        Some(b'0'..=b'9') => number::decimal(line, skip_spaces(line, start, start + 6), start + 6),
        _ => number::parse(columns(line, start + 1, start + 6)),
    }
}

/// The name, wherever in its four columns it stands.
#[inline(always)]
fn atom_name(field: [u8; 4]) -> AtomName {
    let packed = u32::from_le_bytes(field.map(|byte| if byte == b' ' { 0 } else { byte }));
    Name((packed >> (packed.trailing_zeros() & 24)).to_le_bytes())
}

/// A decimal number, or past 9999 a hybrid-36 one.
fn residue_number(field: &[u8]) -> i32 {
    let hybrid = || {
        Some(
            i32::from_str_radix(str::from_utf8(field).ok()?, 36).ok()? - 10 * 36 * 36 * 36 + 10_000,
        )
    };
    number::parse(field).or_else(hybrid).unwrap_or(0)
}
