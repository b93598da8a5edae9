//! Which column of a summary is which, and what one row says.

use itertools::Itertools;

use super::ChainMap;
use crate::{
    base::{
        Date, DateError, DateOrder, PdbId, PdbIdError, parse_date,
        table::{Row, Table, TableError, fold},
    },
    catalog::{AntigenKind, instances::without_domain_number, record::Listing},
};

pub(super) struct Columns {
    pdb: usize,
    /// Heavy, then light.
    sides: [Side; 2],
    antigen_chain: usize,
    antigen_type: usize,
    date: usize,
    date_order: Option<DateOrder>,
    scfv: Option<usize>,
    /// Only SAbDab2 has it.
    construct: Option<usize>,
}

struct Side {
    chain: usize,
    sequence: Option<usize>,
    /// A column that is filled only if the chain exists.
    witness: Option<usize>,
}

impl Columns {
    pub fn find<'a>(
        table: &Table,
        rows: impl Iterator<Item = &'a Row<'a>> + Clone,
    ) -> Result<Self, TableError> {
        let side = |chain, sequence, witnesses: [&str; 2]| {
            table.require(chain).map(|chain| Side {
                chain,
                sequence: table.column(sequence),
                witness: table.any_column(&witnesses),
            })
        };
        let date = table.require("date")?;
        let mut dates = rows.filter_map(|row| row.text(date));
        // Dates that are still spelled as classic SAbDab wrote them have the month first.
        let is_classic = |text: &str| text.split('/').map(str::len).eq([2, 2, 2]);
        let date_order = DateOrder::shown_by(dates.clone())
            .or_else(|| dates.all(is_classic).then_some(DateOrder::MonthFirst));
        Ok(Self {
            pdb: table.require("pdb")?,
            sides: [
                side("Hchain", "VH", ["HEAVY_ID", "heavy_subclass"])?,
                side("Lchain", "VL", ["LIGHT_ID", "light_subclass"])?,
            ],
            antigen_chain: table.require("antigen_chain")?,
            antigen_type: table.require("antigen_type")?,
            date,
            date_order,
            scfv: table.column("scfv"),
            construct: table.column("chainsharing_construct"),
        })
    }

    /// Whether the row is a remark, such as a total: it has no id, no date and no chain.
    pub fn is_remark(&self, row: &Row) -> bool {
        self.sides.iter().all(|side| row.raw(side.chain).is_empty())
            && matches!(self.id(row), Err(PdbIdError::Malformed(_)))
            && self.date(row).is_err()
    }

    fn id(&self, row: &Row) -> Result<PdbId, PdbIdError> {
        // A spreadsheet makes 5000 of 5e03. That has an id's shape, but the PDB has no such entry.
        match row.raw(self.pdb) {
            cell if matches!(cell.as_bytes(), [b'1'..=b'9', b'0', b'0', b'0']) => {
                Err(PdbIdError::Mangled(cell.into()))
            }
            cell => cell.parse(),
        }
    }

    /// For the heavy and the light chain, its id in the row, and the sequence of its variable domain.
    pub fn domains<'a>(&self, row: &'a Row) -> [Option<(&'a str, &'a str)>; 2] {
        self.sides.each_ref().map(|side| Some((row.raw(side.chain), row.text(side.sequence)?)))
    }

    /// What is wrong with a row that can be read all the same.
    pub fn fault(&self, row: &Row) -> Option<TableError> {
        if let Err(problem) = self.date(row) {
            return Some(row.error(format_args!("column \"date\": {problem}")));
        }
        let unknown =
            items(row.text(self.antigen_type)).find(|name| antigen_kind(name).is_none())?;
        Some(row.error(format_args!("column \"antigen_type\": {unknown:?} is not one of SAbDab's types, such as protein, and counts as other")))
    }

    pub fn date(&self, row: &Row) -> Result<Date, DateError> {
        parse_date(row.raw(self.date), self.date_order)
    }

    pub fn listing(&self, row: &Row, map: &ChainMap) -> Result<(PdbId, Listing), TableError> {
        let id = self.id(row).map_err(|problem| row.error(problem))?;
        if row.width() <= self.date.max(self.antigen_chain).max(self.antigen_type) {
            return Err(row.error("the row is cut off; fetch or save the summary again"));
        }
        let [heavy, light] = self.sides.each_ref().map(|side| side.chain(row));
        if heavy.is_none() && light.is_none() {
            return Err(row.error("the row names neither a heavy nor a light chain"));
        }
        let is_true = |cell: &str| ["true", "1", "yes", "y", "t"].contains(&&*fold(cell));
        let scfv =
            is_true(row.raw(self.scfv)) || row.raw(self.construct).eq_ignore_ascii_case("scfv");
        let mapped = |chain: &str| map.get(&(id.clone(), chain.to_owned()));
        let own_ids = self.construct.is_some() && heavy.or(light).and_then(mapped).is_none();
        let [heavy_stem, light_stem] =
            [heavy, light].map(|chain| chain.and_then(without_domain_number));
        let shared = heavy_stem.filter(|_| {
            heavy != light && heavy_stem == light_stem && row.text(self.construct).is_some()
        });
        let author =
            |chain| mapped(chain).map_or(shared.unwrap_or(chain), |(author, _)| author).to_owned();
        let antigens = self.antigens(row).map(|(chain, kinds)| match mapped(chain) {
            Some((author, kind)) => (author.clone(), kind.map_or(kinds, |kind| vec![kind])),
            None => (chain.to_owned(), kinds),
        });
        let antigens = antigens.sorted().dedup().collect();
        let listing = Listing {
            heavy: heavy.map(author),
            light: light.map(author),
            antigens,
            scfv,
            own_ids,
            ..Listing::default()
        };
        Ok((id, listing))
    }

    /// Each antigen chain, with the kinds that it may be.
    fn antigens<'a>(&self, row: &'a Row) -> impl Iterator<Item = (&'a str, Vec<AntigenKind>)> {
        let kinds = items(row.text(self.antigen_type))
            .map(|name| antigen_kind(name).unwrap_or(AntigenKind::Other))
            .collect_vec();
        let chains = items(chain_cell(row, self.antigen_chain, !kinds.is_empty())).collect_vec();
        // SAbDab2 names each kind once, in the order that its chains come.
        let is_parallel = self.construct.is_none() && chains.len() == kinds.len();
        chains.into_iter().enumerate().filter(|(_, chain)| !chain.is_empty()).map(
            move |(at, chain)| {
                let likeliest = kinds.get(at).or(kinds.last());
                let others = kinds.iter().filter(|_| !is_parallel);
                (chain, likeliest.into_iter().chain(others).copied().unique().collect())
            },
        )
    }
}

impl Side {
    fn chain<'a>(&self, row: &'a Row) -> Option<&'a str> {
        let exists =
            || row.text(self.witness).is_some_and(|cell| !cell.eq_ignore_ascii_case("unknown"));
        chain_cell(row, self.chain, exists())
    }
}

/// `NA` is a null, unless the rest of the row shows that a chain of that name is meant.
fn chain_cell<'a>(row: &'a Row, column: usize, exists: bool) -> Option<&'a str> {
    row.text(column)
        .or_else(|| Some(row.raw(column)).filter(|cell| exists && cell.eq_ignore_ascii_case("NA")))
}

fn items(cell: Option<&str>) -> impl Iterator<Item = &str> {
    cell.into_iter().flat_map(|cell| cell.split('|')).map(str::trim)
}

pub(in crate::catalog) fn antigen_kind(name: &str) -> Option<AntigenKind> {
    Some(match &*fold(name) {
        "protein" => AntigenKind::Protein,
        "peptide" => AntigenKind::Peptide,
        "nucleicacid" | "dna" | "rna" => AntigenKind::NucleicAcid,
        "carbohydrate" | "sugar" => AntigenKind::Carbohydrate,
        "hapten" | "nucleotide" => AntigenKind::Hapten,
        "ion" => AntigenKind::Ion,
        "other" | "unknown" | "na" | "" => AntigenKind::Other,
        _ => return None,
    })
}
