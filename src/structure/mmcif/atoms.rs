//! The `_atom_site` loop, which is nearly all of a file.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::lexer::{Lexer, starts_item};
use crate::{
    base::number,
    geometry::Point,
    structure::{
        Atom, Name, ParseError, Problem, ResidueName,
        builder::{Builder, Site, coordinate, element},
    },
};

/// Columns are numbered in a byte, with the last number kept for those that are absent.
const ABSENT: u8 = 127;

/// The start and end of each value of a row, counted from `origin`.
struct Row<'a> {
    text: &'a [u8],
    origin: usize,
    edges: [u32; 256],
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn span(&self, column: u8) -> (usize, usize) {
        let first = usize::from(column & ABSENT) * 2;
        (self.origin + self.edges[first] as usize, self.origin + self.edges[first + 1] as usize)
    }

    #[inline(always)]
    fn word(&self, column: u8) -> u64 {
        let (start, end) = self.span(column);
        number::word(self.text, start, end)
    }

    #[inline(always)]
    fn decimal(&self, column: u8) -> Option<f32> {
        let (start, end) = self.span(column);
        if start == end { None } else { number::decimal(self.text, start, end) }
    }

    #[inline(always)]
    fn flag(&self, column: u8) -> Option<u8> {
        Some(self.word(column) as u8)
            .filter(|&flag| flag.is_ascii_graphic() && flag != b'.' && flag != b'?')
    }

    fn value(&self, column: u8) -> Option<&'a [u8]> {
        let (start, end) = self.span(column);
        Some(&self.text[start..end]).filter(|value| !matches!(value, [] | [b'.' | b'?']))
    }
}

#[derive(Debug, Clone, Copy)]
struct Columns {
    count: usize,
    group: u8,
    element: u8,
    atom: u8,
    conformer: u8,
    residue: u8,
    chain: u8,
    label: u8,
    number: u8,
    label_number: u8,
    insertion: u8,
    xyz: [u8; 3],
    occupancy: u8,
    b_factor: u8,
    model: u8,
}

impl Columns {
    fn new(items: &[&[u8]]) -> Result<Self, Problem> {
        if items.len() >= ABSENT.into() {
            return Err(Problem::TooMany("_atom_site columns", usize::from(ABSENT) - 1));
        }
        let find = |name: &str| {
            items
                .iter()
                .position(|item| item.eq_ignore_ascii_case(name.as_bytes()))
                .map(|i| i as u8)
        };
        let optional = |name| find(name).unwrap_or(ABSENT);
        let either =
            |name, other| find(name).or_else(|| find(other)).ok_or(Problem::MissingColumn(name));
        let required = |name| either(name, name);
        Ok(Self {
            count: items.len(),
            group: optional("group_PDB"),
            element: optional("type_symbol"),
            atom: either("label_atom_id", "auth_atom_id")?,
            conformer: optional("label_alt_id"),
            residue: either("label_comp_id", "auth_comp_id")?,
            chain: optional("auth_asym_id"),
            label: optional("label_asym_id"),
            number: optional("auth_seq_id"),
            label_number: optional("label_seq_id"),
            insertion: optional("pdbx_PDB_ins_code"),
            xyz: [required("Cartn_x")?, required("Cartn_y")?, required("Cartn_z")?],
            occupancy: optional("occupancy"),
            b_factor: optional("B_iso_or_equiv"),
            model: optional("pdbx_PDB_model_num"),
        })
    }

    fn site<'a>(&self, row: &Row<'a>) -> Site<'a> {
        let (chain, label) = (row.value(self.chain), row.value(self.label));
        let label_number = row.value(self.label_number).and_then(number::parse::<u32>);
        Site {
            chain: chain.or(label).unwrap_or_default(),
            label: label.or(chain).unwrap_or_default(),
            name: ResidueName::from_bytes(&row.word(self.residue).to_le_bytes()),
            number: row
                .value(self.number)
                .and_then(number::parse)
                .or(label_number.map(|n| n as i32))
                .unwrap_or(0),
            insertion: row.flag(self.insertion),
            label_number,
            hetero: row.word(self.group) as u8 == b'H',
        }
    }

    #[inline(always)]
    fn atom(&self, row: &Row) -> Result<Atom, Problem> {
        let [(x, x_end), (y, y_end), (z, z_end)] =
            [row.span(self.xyz[0]), row.span(self.xyz[1]), row.span(self.xyz[2])];
        Ok(Atom {
            position: Point::new(
                coordinate(row.text, x, x_end)?,
                coordinate(row.text, y, y_end)?,
                coordinate(row.text, z, z_end)?,
            ),
            name: Name((row.word(self.atom) as u32).to_le_bytes()),
            element: element((row.word(self.element) as u16).to_le_bytes()),
            conformer: row.flag(self.conformer),
            occupancy: row.decimal(self.occupancy).unwrap_or(1.0),
            b_factor: row.decimal(self.b_factor).unwrap_or(0.0),
        })
    }
}

pub(super) fn read(
    lexer: &mut Lexer,
    items: &[&[u8]],
    builder: &mut Builder,
) -> Result<(), ParseError> {
    let mut row = Row { text: lexer.text, origin: lexer.at, edges: [0; 256] };
    let result = Columns::new(items).and_then(|columns| dispatch!(Level::new(), simd => read_rows(simd, lexer, &columns, &mut row, builder)));
    result.map_err(|problem| problem.at(row.text, row.span(0).0))
}

#[simd]
fn read_rows<S: Simd>(
    simd: S,
    lexer: &mut Lexer,
    columns: &Columns,
    row: &mut Row,
    builder: &mut Builder,
) -> Result<(), Problem> {
    let (mut last_site, mut last_model) = ([u64::MAX; 6], None);
    while split_plain_line(simd, lexer, columns.count, row)
        || split_any_row(lexer, columns.count, row)?
    {
        let model = row.word(columns.model);
        if last_model.replace(model).is_some_and(|last| last != model) {
            builder.end_model()?;
            last_site = [u64::MAX; 6];
            if builder.is_full() {
                lexer.skip_values();
                break;
            }
        }
        let site = [
            row.word(columns.chain),
            row.word(columns.label),
            row.word(columns.residue),
            row.word(columns.number),
            row.word(columns.label_number),
            row.word(columns.insertion),
        ];
        // A word holds eight bytes, so longer ids need the builder's own comparison.
        if site != last_site || (site[0] | site[1]) >> 56 != 0 {
            last_site = site;
            builder.site(columns.site(row))?;
        }
        builder.atom(columns.atom(row)?)?;
    }
    builder.end_model()
}

/// Splits the next line 64 bytes at a time, if it is exactly one row of unquoted values.
#[inline(always)]
fn split_plain_line<S: Simd>(simd: S, lexer: &mut Lexer, count: usize, row: &mut Row) -> bool {
    let (line, mut found, mut in_value) = (&lexer.text[lexer.at..], 0, 0);
    for (block, bytes) in line.as_chunks::<64>().0.iter().take(3).enumerate() {
        let bytes = u8x64::from_slice(simd, bytes);
        let line_ends = bytes.simd_eq(b'\n').to_bitmask();
        let on_line = line_ends.wrapping_sub(1) & !line_ends;
        let filled = bytes.simd_gt(b' ').to_bitmask() & on_line;
        // Quotes and `#` sort before `(`, and nothing in an ordinary row does.
        let special =
            (bytes.simd_lt(b'(') | bytes.simd_eq(b';') | bytes.simd_eq(b'_')).to_bitmask();
        let mut edges = filled ^ (filled << 1 | in_value);
        if special & filled & edges != 0 {
            return false;
        }
        in_value = filled >> 63;
        while edges != 0 {
            row.edges[found & 255] = block as u32 * 64 + edges.trailing_zeros();
            found += 1;
            edges &= edges - 1;
        }
        if line_ends != 0 {
            let is_row = found == 2 * count && !starts_item(line);
            if is_row {
                row.origin = lexer.at;
                lexer.at += block * 64 + line_ends.trailing_zeros() as usize + 1;
            }
            return is_row;
        }
    }
    false
}

/// Splits the next row however it is quoted or wrapped; `false` when the loop has ended.
#[inline(never)]
fn split_any_row(lexer: &mut Lexer, count: usize, row: &mut Row) -> Result<bool, Problem> {
    row.origin = lexer.at;
    for column in 0..count {
        let Some(span) = lexer.next_value() else {
            return if column == 0 { Ok(false) } else { Err(Problem::Truncated) };
        };
        row.edges[2 * column] = (span.start - row.origin) as u32;
        row.edges[2 * column + 1] = (span.end - row.origin) as u32;
    }
    let rest = &lexer.text[lexer.at..];
    let spaces = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\r')).count();
    lexer.at += spaces + usize::from(rest.get(spaces) == Some(&b'\n'));
    Ok(true)
}
