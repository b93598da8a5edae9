//! Sequences from a FASTA file in the form of the wwPDB's `pdb_seqres.txt`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use bio::io::fasta::{self, FastaRead};
use itertools::Itertools;

use super::{
    CatalogError, Origin,
    record::{ChainRecord, Record},
    sync::file_source,
    update::Update,
};
use crate::base::{
    PdbId,
    file::{self, FileContext, MAX_FILE_BYTES},
};

/// A header that ends in one of these marks only a part of the deposited sequence.
const PARTS: [&str; 3] = ["vdomain", "resolved", "trimmed"];
const HEADER_FORM: &str = "write headers like >1n8z_A, as pdb_seqres.txt has them";

pub(super) fn sync(
    path: &Path,
    listed: &BTreeSet<PdbId>,
    update: &mut Update,
) -> Result<(), CatalogError> {
    let packed = file::read_packed(path, MAX_FILE_BYTES)?;
    let source = file_source(Origin::Sequences, path, &packed);
    let stamp = file::sha256(format!("{} {}", source.sha256, listed.iter().join(" ")));
    update.state.sources.insert(Origin::Sequences, source);
    if update.state.stamps.remove(&Origin::Sequences).as_ref() != Some(&stamp) {
        let bytes = file::unpack(packed, MAX_FILE_BYTES).at("read", path)?;
        let name = path.display().to_string();
        let Sequences { entries, faults } = Sequences::parse(&file::decode(&bytes), listed)
            .map_err(|problem| CatalogError::Unusable { name: name.clone(), problem })?;
        for (id, mut chains) in entries {
            for earlier in
                update.get(&id, Origin::Sequences).into_iter().flat_map(|record| &record.chains)
            {
                chains.entry(earlier.id.clone()).or_insert_with(|| earlier.clone());
            }
            update.put(
                id,
                Origin::Sequences,
                Record { chains: chains.into_values().collect(), ..Record::default() },
            );
        }
        if !faults.is_empty() {
            update.report.faults.extend(faults.iter().map(|fault| format!("{name}: {fault}")));
            return Ok(());
        }
    }
    update.state.stamps.insert(Origin::Sequences, stamp);
    Ok(())
}

#[derive(Debug, Default)]
struct Sequences {
    entries: BTreeMap<PdbId, BTreeMap<String, ChainRecord>>,
    faults: Vec<String>,
}

impl Sequences {
    fn parse(text: &str, listed: &BTreeSet<PdbId>) -> Result<Self, String> {
        let text = if text.contains('\n') {
            text.into()
        } else {
            std::borrow::Cow::from(text.replace('\r', "\n"))
        };
        let start =
            text.find('>').ok_or_else(|| format!("it has no FASTA record; {HEADER_FORM}"))?;
        let mut reader = fasta::Reader::from_bufread(&text.as_bytes()[start..]);
        let (mut sequences, mut record, mut has_names) =
            (Self::default(), fasta::Record::new(), false);
        loop {
            reader.read(&mut record).map_err(|error| error.to_string())?;
            if record.is_empty() {
                break;
            }
            let header = format!("{} {}", record.id(), record.desc().unwrap_or_default());
            let mut words = header.split_whitespace();
            let name = words.next().unwrap_or_default();
            let read = entry_and_chain(name).and_then(|(id, chain)| {
                has_names = true;
                let chain =
                    if listed.contains(&id) { protein(chain, words, record.seq())? } else { None };
                chain.into_iter().for_each(|chain| sequences.add(id.clone(), chain));
                Ok(())
            });
            sequences
                .faults
                .extend(read.err().map(|problem| format!("record {name:?}: {problem}")));
        }
        if has_names {
            Ok(sequences)
        } else {
            Err(format!("no record names a PDB entry and chain; {HEADER_FORM}"))
        }
    }

    /// Of two records for one chain, the fuller stays, whichever came first.
    fn add(&mut self, id: PdbId, chain: ChainRecord) {
        let fullness =
            |chain: &ChainRecord| (chain.whole, chain.sequence.len(), chain.sequence.clone());
        let chains = self.entries.entry(id).or_default();
        if chains.get(&chain.id).is_none_or(|other| fullness(other) < fullness(&chain)) {
            chains.insert(chain.id.clone(), chain);
        }
    }
}

fn entry_and_chain(name: &str) -> Result<(PdbId, &str), String> {
    // RCSB's own downloads are named by entity (`1N8Z_1|Chain A|...`), which must not pass for a chain.
    let (id, chain) = (name.rsplit_once(['_', ':']))
        .filter(|(_, chain)| !chain.is_empty() && chain.bytes().all(|b| b.is_ascii_alphanumeric()))
        .ok_or(HEADER_FORM)?;
    Ok((id.parse().map_err(|error| format!("{error}"))?, chain))
}

/// The chain, unless it is a nucleic acid.
fn protein<'a>(
    id: &str,
    words: impl Iterator<Item = &'a str>,
    letters: &[u8],
) -> Result<Option<ChainRecord>, String> {
    let words = words.map(str::to_ascii_lowercase).collect_vec();
    if words.iter().any(|word| word == "mol:na") {
        return Ok(None);
    }
    let mut letters = letters.to_ascii_uppercase();
    letters.retain(|letter| !letter.is_ascii_whitespace());
    letters.pop_if(|last| *last == b'*');
    let sequence = str::from_utf8(&letters)
        .ok()
        .filter(|text| !text.is_empty() && letters.iter().all(u8::is_ascii_uppercase));
    let sequence =
        sequence.ok_or("its sequence is empty, or holds other characters than letters")?;
    let stated = words.iter().find_map(|word| word.strip_prefix("length:")?.parse::<usize>().ok());
    if let Some(stated) = stated.filter(|&stated| stated != letters.len()) {
        return Err(format!(
            "it has {} residues, and its header says {stated}; the file may be cut off",
            letters.len()
        ));
    }
    let whole = !words.last().is_some_and(|word| PARTS.contains(&word.as_str()));
    Ok(Some(ChainRecord {
        id: id.to_owned(),
        sequence: sequence.into(),
        whole,
        ..ChainRecord::default()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Sequences, String> {
        Sequences::parse(text, &["1abc", "pdb_1000axyz"].map(|id| id.parse().unwrap()).into())
    }

    fn chains(text: &str) -> Vec<String> {
        let sequences = parse(text).unwrap();
        assert_eq!(sequences.faults, [""; 0]);
        let of_entry = |(id, chains): (PdbId, BTreeMap<_, ChainRecord>)| {
            chains
                .into_values()
                .map(move |chain| format!("{id} {} {} {}", chain.id, chain.sequence, chain.whole))
        };
        sequences.entries.into_iter().flat_map(of_entry).collect()
    }

    #[test]
    fn every_spelling_gives_the_clean_result() {
        let clean = ["1abc A MKV true", "1abc a GS false", "pdb_1000axyz B QV true"];
        for text in [
            ">1abc_A mol:protein length:3  LYSOZYME\nMKV\n>1abc_a vdomain\nGS\n>1abc_C mol:na\nACGU\n>2xyz_A\nW\n>pdb_1000axyz_B\nQV\n",
            "My chains\r\n\r\n> PDB_00001ABC_A\r\nm k\r\nv*\r\n\r\n>1ABC:a VDOMAIN\r\nGS\r\n>PDB_1000AXYZ_B\r\nQV",
            ">1abc_A resolved\rMK\r>1abc_A\rMKV\r>1abc_a trimmed\rGS\r>pdb_1000axyz_B\rQV\r",
        ] {
            assert_eq!(chains(text), clean, "{text:?}");
        }
    }

    #[test]
    fn bad_records_are_named_and_the_rest_are_read() {
        let read =
            parse(">6E+063_A\nMK\n>1abc_A\nMKV\n>1abc_B\nM-K\n>1abc_C length:9\nMK").unwrap();
        assert_eq!(read.entries.values().flatten().count(), 1);
        for (fault, cause) in
            read.faults.iter().zip_eq(["spreadsheet", "other characters", "cut off"])
        {
            assert!(fault.contains(cause), "{fault}");
        }
        for text in ["", ">1ABC_1|Chain A|Lysozyme\nMKV\n"] {
            assert!(parse(text).unwrap_err().contains(HEADER_FORM));
        }
    }
}
