//! The header records of a PDB file that we use. One that is garbled is skipped.

use glam::Mat4;

use super::columns;
use crate::{
    base::{Date, PdbId, number, parse_date},
    geometry::Transform,
    structure::{
        Assembly, AssemblyPart, DepositedChain, Header, Operator, Problem, ResidueName,
        error::{MAX_ASSEMBLY_COPIES, MAX_CHAINS},
    },
};

#[derive(Debug, Default)]
pub(super) struct Reader {
    header: Header,
    methods: String,
    /// The rows so far of a `BIOMT` operator.
    rows: Vec<[f32; 4]>,
    copies: usize,
}

fn text(line: &[u8], first: usize, last: usize) -> &str {
    str::from_utf8(columns(line, first, last)).unwrap_or_default()
}

fn date(line: &[u8], first: usize) -> Option<Date> {
    parse_date(text(line, first, first + 8), None).ok()
}

fn listed_ids(line: &[u8]) -> impl Iterator<Item = PdbId> {
    text(line, 32, 75).split_whitespace().filter_map(|id| id.parse().ok())
}

impl Reader {
    pub fn read(&mut self, line: &[u8]) -> Result<(), Problem> {
        let header = &mut self.header;
        match columns(line, 1, 6) {
            b"HEADER" => {
                (header.id, header.deposited) = (text(line, 63, 66).to_owned(), date(line, 51))
            }
            b"REVDAT" => {
                header.revised = header.revised.max(date(line, 14));
                if columns(line, 8, 10) == b"1" {
                    header.released = header.released.or(date(line, 14));
                }
            }
            b"SPRSDE" => header.supersedes.extend(listed_ids(line)),
            b"OBSLTE" => header.obsoleted_by.get_or_insert_default().extend(listed_ids(line)),
            b"EXPDTA" => self.methods.extend([text(line, 11, 79), " "]),
            b"MODRES" => {
                let [modified, parent] =
                    [13, 25].map(|first| ResidueName::new(text(line, first, first + 2)));
                header.parents.insert(modified, parent);
            }
            b"SEQRES" => return self.read_sequence(line),
            b"REMARK" => match columns(line, 8, 10) {
                b"2" => self.read_resolution(text(line, 11, 80).strip_prefix("RESOLUTION.")),
                // Older electron microscopy entries give it only here.
                b"3" if header.resolution.is_none() => {
                    let value = text(line, 11, 80).strip_prefix("RESOLUTION (ANGSTROMS)");
                    self.read_resolution(value.map(|value| value.trim_start_matches([' ', ':'])));
                }
                b"350" => return self.read_assembly(text(line, 11, 80)),
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn read_resolution(&mut self, value: Option<&str>) {
        let number = value.and_then(|value| value.split_whitespace().next()?.parse::<f64>().ok());
        self.header.resolution =
            self.header.resolution.or(number.filter(|r| r.is_finite() && *r > 0.0));
    }

    fn read_sequence(&mut self, line: &[u8]) -> Result<(), Problem> {
        let (chain, sequences) = (text(line, 11, 12), &mut self.header.sequences);
        let residues = text(line, 20, 70).split_whitespace().map(ResidueName::new);
        match sequences.last_mut() {
            Some(last) if last.chain == chain => last.residues.extend(residues),
            _ => sequences
                .push(DepositedChain { chain: chain.to_owned(), residues: residues.collect() }),
        }
        if sequences.len() > MAX_CHAINS {
            Err(Problem::TooMany("chains", MAX_CHAINS))
        } else {
            Ok(())
        }
    }

    fn read_assembly(&mut self, remark: &str) -> Result<(), Problem> {
        if let Some(id) = remark.strip_prefix("BIOMOLECULE:") {
            self.header.assemblies.push(Assembly { id: id.trim().to_owned(), parts: Vec::new() });
        }
        let Some(Assembly { parts, .. }) = self.header.assemblies.last_mut() else { return Ok(()) };
        if remark.starts_with("APPLY THE FOLLOWING TO CHAINS") {
            parts.push(AssemblyPart { labels: Vec::new(), operators: Vec::new() });
        }
        let Some(part) = parts.last_mut() else { return Ok(()) };
        if let Some((_, chains)) = remark.split_once("CHAINS:") {
            part.labels
                .extend(chains.split([',', ' ']).filter(|id| !id.is_empty()).map(str::to_owned));
        } else if let Some(row) = remark.strip_prefix("BIOMT") {
            let words: Vec<&str> = row.split_whitespace().collect();
            let [axis, id, values @ ..] = &words[..] else { return Ok(()) };
            if *axis == "1" {
                self.rows.clear();
            }
            let values: Vec<f32> =
                values.iter().filter_map(|value| number::parse(value.as_bytes())).collect();
            self.rows.extend(
                <[f32; 4]>::try_from(values).ok().filter(|row| row.iter().all(|v| v.is_finite())),
            );
            if let ("3", &[x, y, z]) = (*axis, &self.rows[..]) {
                let matrix = Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose();
                part.operators.push(Operator {
                    id: (*id).to_owned(),
                    transform: Transform::from_mat4(matrix),
                });
                self.copies += part.labels.len();
            }
        }
        match self.copies > MAX_ASSEMBLY_COPIES {
            true => Err(Problem::TooMany("chain copies in assemblies", MAX_ASSEMBLY_COPIES)),
            false => Ok(()),
        }
    }

    pub fn finish(mut self) -> Header {
        self.header.methods = self
            .methods
            .split(';')
            .map(str::trim)
            .filter(|m| !m.is_empty())
            .map(str::to_owned)
            .collect();
        self.header
    }
}
