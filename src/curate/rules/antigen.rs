//! The antigen must have a protein chain that is long enough and is no part of an antibody.

use itertools::Itertools;

use super::{Failure, Rule, Verdict, listed_chain};
use crate::{
    catalog::{Chain, Entry},
    curate::{protocol::AntigenRules, subject::Subject},
    sequence::Measure,
    structure::{self, AtomName, Structure},
};

/// Human and mouse CH1 of IgG1, Cκ and Cλ.
const FAB_CONSTANTS: [&str; 6] = [
    "ASTKGPSVFPLAPSSKSTSGGTAALGCLVKDYFPEPVTVSWNSGALTSGVHTFPAVLQSSGLYSLSSVVTVPSSSLGTQTYICNVNHKPSNTKVDKKV",
    "AKTTPPSVYPLAPGSAAQTNSMVTLGCLVKGYFPEPVTVTWNSGSLSSGVHTFPAVLQSDLYTLSSSVTVPSSTWPSETVTCNVAHPASSTKVDKKI",
    "RTVAAPSVFIFPPSDEQLKSGTASVVCLLNNFYPREAKVQWKVDNALQSGNSQESVTEQDSKDSTYSLSSTLTLSKADYEKHKVYACEVTHQGLSSPVTKSFNRGEC",
    "RADAAPTVSIFPPSSEQLTSGGASVVCFLNNFYPKDINVKWKIDGSERQNGVLNSWTDQDSKDSTYSMSSTLTLTKDEYERHNSYTCEATHKTSTSPIVKSFNRNEC",
    "GQPKAAPSVTLFPPSSEELQANKATLVCLISDFYPGAVTVAWKADSSPVKAGVETTTPSKQSNNKYAASSYLSLTPEQWKSHRSYSCQVTHEGSTVEKTVAPTECS",
    "GQPKSSPSVTLFPPSSEELETNKATLVCTITDFYPGVVTVDWKVDGTPVTQGMETTQPSKQSNNKYMASSYLTLTARAWERHSSYSCQVTHEGHTVEKSLSRADCS",
];
/// An Fc, β2-microglobulin and a T-cell receptor's constant domains all stay under this.
const CONSTANT_IDENTITY: f64 = 0.45;
/// How far a constant chain's start may lie from the end of its variable domain, in ångströms.
const ELBOW_REACH: f32 = 25.0;

/// The listed chains that could be antigen.
pub fn find<'a>(entry: &'a Entry, subject: &Subject) -> Verdict<Vec<&'a Chain>> {
    let ids = subject.antigens.iter().map(|copy| &copy.chain).unique();
    let listed: Vec<&Chain> = ids.map(|id| listed_chain(entry, id, Rule::Antigen)).try_collect()?;
    let chains = listed.iter().copied().filter(|chain| !is_antibody(chain, subject)).collect_vec();
    let detail = match listed.first() {
        _ if !chains.is_empty() => return Ok(chains),
        Some(chain) => {
            format!("its listed antigen, chain {}, has an antibody variable domain", chain.id)
        }
        None if subject.other_antigens.is_empty() => "no antigen is listed".into(),
        None => "its listed antigen is not a protein".into(),
    };
    Err(Failure::new(Rule::Antigen, detail))
}

pub fn check(chains: &[&Chain], rules: &AntigenRules) -> Verdict {
    let (longest, limit) =
        (chains.iter().map(|c| c.sequence.len()).max().unwrap_or(0), rules.min_length);
    if longest >= limit {
        return Ok(());
    }
    let detail = format!("its longest antigen chain has {longest} residues, and needs {limit}");
    Err(Failure::new(Rule::Antigen, detail).measured(longest, limit))
}

pub fn is_antibody(chain: &Chain, subject: &Subject) -> bool {
    !chain.domains.is_empty()
        || [&subject.heavy, &subject.light].iter().any(|id| id.as_ref() == Some(&chain.id))
}

/// Whether a chain is the constant half of a Fab that was deposited in pieces: it reads like one,
/// and starts where a variable domain's chain ends.
pub fn is_fab_constant(chain: &Chain, entry: &Entry, structure: &Structure) -> bool {
    let alpha = |residue: Option<&structure::Residue>| Some(residue?.atom(AtomName::CA)?.position);
    let start = structure.protein(&chain.id).and_then(|chain| alpha(chain.residues.first()));
    let variable = entry.chains.iter().filter(|chain| !chain.domains.is_empty());
    let mut ends =
        variable.filter_map(|chain| alpha(structure.protein(&chain.id)?.residues.last()));
    let head = chain.sequence.get(..130).unwrap_or(&chain.sequence);
    let reads_like =
        |constant: &&str| Measure::OverLonger.between(head, constant) > CONSTANT_IDENTITY;
    start.is_some_and(|start| ends.any(|end| end.distance(start) < ELBOW_REACH))
        && FAB_CONSTANTS.iter().any(reads_like)
}
