//! Telling a list's layout, and reading it.

use itertools::Itertools;
use serde::Deserialize;

use super::{Chains, CopyId, ListError};
use crate::base::{
    PdbId, PdbIdError,
    table::{Row, Table, TableError},
};

type Item = (PdbId, Chains);

const ENTRY: [&str; 7] = ["pdb", "pdb_id", "pdb_code", "target", "target_id", "entry", "id"];
const HEAVY: [&str; 5] = ["heavy", "heavy_chain", "H chain(s)", "Hchain", "H"];
const LIGHT: [&str; 5] = ["light", "light_chain", "L chain(s)", "Lchain", "L"];
const ANTIGEN: [&str; 6] =
    ["antigen_source", "antigen", "antigen_chain", "antigen_chains", "A chain(s)", "Achain"];
/// FoldBench's, then AlphaFold 3's.
const INTERFACE: [[&str; 2]; 2] =
    [["interface_chain_id_1", "chain_id_1"], ["interface_chain_id_2", "chain_id_2"]];
const MAX_CHAINS: usize = 100;

pub(super) fn items(name: &str, text: &str) -> Result<Vec<Item>, ListError> {
    if text.trim_start().starts_with('[') {
        return aadam_json(text).map_err(|error| ListError::NoTargets {
            name: name.into(),
            problem: error.to_string(),
        });
    }
    let expected =
        [&ENTRY[..], &HEAVY[..4], &LIGHT[..4], &ANTIGEN, INTERFACE.as_flattened()].concat();
    match Table::parse(name.into(), text.into(), &expected) {
        Err(TableError::NoHeader { .. }) => Ok(bare_ids(name, text)?),
        table => Ok(rows(&table?)?),
    }
}

/// An entry's id, alone, with an assembly's number, or with a chain as in our target ids.
fn entry(word: &str) -> Result<Item, PdbIdError> {
    let lower = word.to_ascii_lowercase();
    let id = lower.split_once("-assembly").map_or(&*lower, |(id, _)| id);
    let length = if id.starts_with("pdb_") { 12 } else { 4 };
    match id.split_at_checked(length).and_then(|(pdb, rest)| Some((pdb, rest.strip_prefix('_')?))) {
        Some((pdb, chain)) => Ok((pdb.parse()?, Chains::Target(chain.into()))),
        None => Ok((
            id.parse().map_err(|error| word.parse::<PdbId>().err().unwrap_or(error))?,
            Chains::Unstated,
        )),
    }
}

/// Ids with anything between them, and `#` comments. Titles may come before the first.
fn bare_ids(name: &str, text: &str) -> Result<Vec<Item>, TableError> {
    let mut items = Vec::new();
    for (line, content) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let words =
            content.split('#').take(1).flat_map(|text| text.split([',', ';', '|', '"', '\'']));
        let found = words.flat_map(str::split_whitespace).map(entry).collect_vec();
        if items.is_empty()
            && matches!(found.first(), Some(Err(PdbIdError::Malformed(word))) if word.starts_with(char::is_alphabetic))
        {
            continue;
        }
        for item in found {
            items.push(item.map_err(|error| TableError::Row {
                table: name.into(),
                line,
                problem: format!(
                    "{error}. To name chains, add a header such as pdb,heavy,light,antigen"
                ),
            })?);
        }
    }
    Ok(items)
}

fn copies(cell: &str) -> Vec<CopyId> {
    cell.split(['|', ',', ';', '+'])
        .flat_map(str::split_whitespace)
        .map(CopyId::from)
        .unique()
        .collect()
}

fn rows(table: &Table) -> Result<Vec<Item>, TableError> {
    let id = table.any_column(&ENTRY).map_or_else(|| table.require(ENTRY[0]), Ok)?;
    let [heavy, light, antigen] =
        [&HEAVY[..], &LIGHT, &ANTIGEN].map(|names| table.any_column(names));
    let interface = INTERFACE.map(|names| table.any_column(&names));
    if heavy.is_none() && interface.contains(&None) && light.or(antigen).is_some() {
        table.require(HEAVY[0])?;
    }
    let item = |row: Row| {
        let (pdb, unstated) = entry(row.raw(id)).map_err(|error| row.error(error))?;
        let antigens = antigen.map(|column| copies(row.text(column).unwrap_or_default()));
        if antigens.as_ref().is_some_and(|antigens| antigens.len() > MAX_CHAINS) {
            return Err(row
                .error(format_args!("more than {MAX_CHAINS} antigen chains, which is the limit")));
        }
        let chains = match (interface.map(|column| row.text(column)), row.text(heavy)) {
            ([Some(a), Some(b)], _) => Chains::Interface([a.into(), b.into()]),
            (_, Some(heavy)) => {
                let light = light.map(|column| row.text(column).map(str::to_owned));
                Chains::Roles { heavy: heavy.into(), light, antigens }
            }
            _ => unstated,
        };
        Ok((pdb, chains))
    };
    let is_comment =
        |row: &Result<Row, _>| row.as_ref().is_ok_and(|row| row.raw(0).starts_with(['#', '`']));
    table.rows().filter(|row| !is_comment(row)).map(|row| item(row?)).collect()
}

/// AADaM's `fullDb.json`.
fn aadam_json(text: &str) -> serde_json::Result<Vec<Item>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Complex {
        #[serde(rename = "currPDB")]
        pdb: PdbId,
        curr_ab_h: String,
        curr_ab_l: String,
        curr_ag: String,
    }
    let item = |Complex { pdb, curr_ab_h: heavy, curr_ab_l: light, curr_ag }| {
        let light = Some(Some(light).filter(|light| !matches!(&**light, "" | "NA")));
        (pdb, Chains::Roles { heavy, light, antigens: Some(copies(&curr_ag)) })
    };
    Ok(serde_json::from_str::<Vec<Complex>>(text)?.into_iter().map(item).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_names_the_same_complex() {
        let ours = items("", "pdb,heavy,light,antigen\n8vyl,E,,B|A").unwrap();
        for text in [
            "pdb ID,A chain(s),H chain(s),L chain(s)\n8VYL,B | A,E,NA",
            "My list\n\nPDB;Hchain;Lchain;antigen_chain\n# a remark\npdb_00008vyl;E;;B, A",
            r#"[{"currPDB": "8vyl", "currAg": "B | A", "currAbH": "E", "currAbL": "NA", "more": 1}]"#,
        ] {
            assert_eq!(items("", text).unwrap(), ours, "{text}");
        }
    }

    #[test]
    fn bare_ids_take_any_separator_and_a_title() {
        let clean = items("", "8ejj\n5e03\n7unz_c").unwrap();
        assert_eq!(clean[2].1, Chains::Target("c".into()));
        for text in
            ["Targets for 2024\r\n\r\n8EJJ, 5e03;7UNZ_C # last", "\"8ejj-assembly1\"\t5e03 7unz_c"]
        {
            assert_eq!(items("", text).unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn faults_name_their_line() {
        for (text, message) in [
            ("5.00E+03\n8ejj", "line 1: \"5.00E+03\" looks like a PDB id that a spreadsheet"),
            ("8ejj\n8ejj,H,L,A", "line 2: \"H\" is not a PDB id"),
            ("pdb,heavy\n8ejj,H\n8ej,H", "line 3"),
            ("pdb,vh,antigen\n8ejj,H,A", "no column \"heavy\""),
        ] {
            let error = items("list", text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
