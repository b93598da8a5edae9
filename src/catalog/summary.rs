//! SAbDab's summaries, read by column name: the classic 30 columns, and SAbDab2's 45 and 53.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    AntigenKind, CatalogError, UnreadRow,
    instances::without_domain_number,
    record::{ChainRecord, Listing, Record},
};
use crate::base::{
    Date, DateOrder, PdbId, file, parse_date,
    table::{Row, Table, TableError, fold},
};

const NEEDED: [&str; 6] = ["pdb", "Hchain", "Lchain", "antigen_chain", "antigen_type", "date"];
/// More unreadable rows than this mean that the file is not what it seems.
const MAX_UNREAD: usize = 1000;

/// For an entry and a SAbDab2 chain id, the PDB's author id and, of an antigen, its kind.
pub(super) type ChainMap = BTreeMap<(PdbId, String), (String, Option<AntigenKind>)>;

#[derive(Debug, Default)]
pub(super) struct Summary {
    pub entries: BTreeMap<PdbId, Record>,
    /// How many rows it has, read or not.
    pub rows: usize,
    /// Whether the last row has fewer cells than the header.
    pub ends_early: bool,
    pub unread: Vec<UnreadRow>,
    /// Faults in rows that were read all the same.
    pub faults: Vec<String>,
}

struct Columns {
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

impl Summary {
    pub fn parse(name: &str, bytes: &[u8], map: &ChainMap) -> Result<Self, CatalogError> {
        let unusable = |problem: String| CatalogError::Unusable { name: name.to_owned(), problem };
        if bytes.trim_ascii_start().starts_with(b"<") {
            return Err(unusable("it is a web page, not a summary; SAbDab's old addresses now lead to one. Run `abag sync` without --summary to get the current summary".into()));
        }
        let table = Table::parse(name.to_owned(), file::decode(bytes).into_owned(), &NEEDED)?;
        let rows = table.rows().take_while(unreadable_at_most(MAX_UNREAD + 1)).collect_vec();
        let columns = Columns::find(&table, rows.iter().flatten())?;
        let ends_early =
            matches!(rows.last(), Some(Ok(row)) if row.width() < table.columns().len());
        let mut summary = Self { rows: rows.len(), ends_early, ..Self::default() };
        let mut domains = BTreeMap::new();
        for row in rows {
            match row {
                Ok(row) => summary.add(&row, &columns, map, &mut domains),
                Err(error) => {
                    summary.unread.push(UnreadRow { message: error.to_string(), listed: None })
                }
            }
            if summary.unread.len() > MAX_UNREAD {
                let first = &summary.unread[0].message;
                return Err(unusable(format!(
                    "over {MAX_UNREAD} rows cannot be read. The first: {first}"
                )));
            }
        }
        if summary.entries.is_empty() {
            let first = summary.unread.first().map(|row| format!(". {}", row.message));
            return Err(unusable(format!("it lists no antibody{}", first.unwrap_or_default())));
        }
        summary.finish(domains);
        Ok(summary)
    }

    fn add(&mut self, row: &Row, columns: &Columns, map: &ChainMap, domains: &mut Domains) {
        let date = columns.date(row);
        let listed = date.as_ref().ok().copied();
        match columns.listing(row, map) {
            Ok((id, listing)) => {
                for (side, chain) in columns.sides.iter().zip([&listing.heavy, &listing.light]) {
                    if let (Some(chain), Some(letters)) = (chain, row.text(side.sequence)) {
                        let of_chain = domains.entry((id.clone(), chain.clone())).or_default();
                        of_chain
                            .push((row.raw(side.chain).to_owned(), letters.to_ascii_uppercase()));
                    }
                }
                self.entries.entry(id).or_default().rows.push(Listing { date: listed, ..listing });
                if let (Err(problem), ..MAX_UNREAD) = (date, self.faults.len()) {
                    self.faults
                        .push(row.error(format_args!("column \"date\": {problem}")).to_string());
                }
            }
            Err(error) => self.unread.push(UnreadRow { message: error.to_string(), listed }),
        }
    }

    fn finish(&mut self, domains: Domains) {
        for ((id, chain), parts) in domains {
            let sequence: String =
                parts.into_iter().sorted().dedup().map(|(_, letters)| letters).collect();
            if sequence.bytes().all(|letter| letter.is_ascii_uppercase()) {
                let chain =
                    ChainRecord { id: chain, sequence: sequence.into(), ..ChainRecord::default() };
                self.entries.entry(id).or_default().chains.push(chain);
            }
        }
        for record in self.entries.values_mut() {
            record.rows.sort();
            record.rows.dedup();
        }
    }
}

/// For each chain, its variable domains' sequences under SAbDab2's ids, which sort in chain order.
type Domains = BTreeMap<(PdbId, String), Vec<(String, String)>>;

fn unreadable_at_most<T, E>(mut left: usize) -> impl FnMut(&Result<T, E>) -> bool {
    move |row| {
        let go_on = left > 0;
        left = left.saturating_sub(row.is_err().into());
        go_on
    }
}

impl Columns {
    fn find<'a>(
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

    fn date(&self, row: &Row) -> Result<Date, crate::base::DateError> {
        parse_date(row.raw(self.date), self.date_order)
    }

    fn listing(&self, row: &Row, map: &ChainMap) -> Result<(PdbId, Listing), TableError> {
        let id: PdbId = row.raw(self.pdb).parse().map_err(|problem| row.error(problem))?;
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
        let items = |cell: Option<&'a str>| {
            cell.into_iter().flat_map(|cell| cell.split('|')).map(str::trim)
        };
        let kinds = items(row.text(self.antigen_type)).map(antigen_kind).collect_vec();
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

pub(super) fn antigen_kind(name: &str) -> AntigenKind {
    match &*fold(name) {
        "protein" => AntigenKind::Protein,
        "peptide" => AntigenKind::Peptide,
        "nucleicacid" | "dna" | "rna" => AntigenKind::NucleicAcid,
        "carbohydrate" | "sugar" => AntigenKind::Carbohydrate,
        "hapten" | "nucleotide" => AntigenKind::Hapten,
        "ion" => AntigenKind::Ion,
        _ => AntigenKind::Other,
    }
}
