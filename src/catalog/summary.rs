//! SAbDab's summaries, read by column name: the classic 30 columns, and SAbDab2's 45 and 53.

pub(super) mod columns;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    AntigenKind, CatalogError, UnreadRow,
    record::{ChainRecord, Listing, Record},
};
use crate::base::{
    PdbId, file,
    table::{Row, Table},
};
use columns::Columns;

const NEEDED: [&str; 6] = ["pdb", "Hchain", "Lchain", "antigen_chain", "antigen_type", "date"];
/// More unreadable rows than this mean that the file is not what it seems.
const MAX_UNREAD: usize = 1000;

/// For an entry and a SAbDab2 chain id, the PDB's author id and, of an antigen, its kind.
pub(super) type ChainMap = BTreeMap<(PdbId, String), (String, Option<AntigenKind>)>;

#[derive(Debug, Default)]
pub(super) struct Summary {
    pub entries: BTreeMap<PdbId, Record>,
    /// How many rows it has, read or not.
    #[cfg_attr(not(feature = "network"), expect(dead_code))]
    pub rows: usize,
    /// Whether the last row has fewer cells than the header.
    #[cfg_attr(not(feature = "network"), expect(dead_code))]
    pub ends_early: bool,
    pub unread: Vec<UnreadRow>,
    /// Faults in rows that were read all the same.
    pub faults: Vec<String>,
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
                Ok(row) if columns.is_remark(&row) => {}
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
        let listed = columns.date(row).ok();
        match columns.listing(row, map) {
            Ok((id, listing)) => {
                for (domain, chain) in
                    columns.domains(row).into_iter().zip([&listing.heavy, &listing.light])
                {
                    if let (Some((own_id, letters)), Some(chain)) = (domain, chain) {
                        let of_chain = domains.entry((id.clone(), chain.clone())).or_default();
                        of_chain.push((own_id.to_owned(), letters.to_ascii_uppercase()));
                    }
                }
                self.entries.entry(id).or_default().rows.push(Listing { date: listed, ..listing });
                if self.faults.len() < MAX_UNREAD {
                    self.faults.extend(columns.fault(row).map(|fault| fault.to_string()));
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
