//! Variable domains of real chains, against ANARCI's.

use abag::{
    base::file::read_text,
    sequence::{DomainKind, find_antibody_domains, find_domains},
};
use serde_json::Value;

use crate::support::data;

#[test]
#[ignore = "needs the real data"]
fn domains_and_heavy_cdrs_agree_with_anarci() {
    let text = read_text(&data("benchmarks/fromm_fullDb.json.gz")).unwrap();
    let targets: Vec<Value> = serde_json::from_str(&text).unwrap();
    let mut other_loops = Vec::new();
    for target in &targets {
        let field = |name: &str| target[name].as_str().unwrap();
        for (name, kind) in [("hSeq", DomainKind::Heavy), ("lSeq", DomainKind::Light)] {
            let chain = field(name);
            if chain.is_empty() {
                continue;
            }
            let domains = find_antibody_domains(chain);
            let [domain] = &domains[..] else { panic!("{chain}: {domains:?}") };
            assert_eq!(domain.kind, kind, "{chain}");
            assert!(chain.len() - domain.range.len() <= 2, "{chain}: {domain:?}");
            let loops = domain.cdrs.clone().map(|cdr| &chain[cdr]).concat();
            if kind == DomainKind::Heavy && loops != field("hLoopSeqs") {
                other_loops.push(field("currPDB"));
            }
        }
        for antigen in target["aSeq"].as_array().unwrap() {
            assert_eq!(find_domains(antigen.as_str().unwrap()), [], "{}", field("currPDB"));
        }
    }
    assert!(targets.len() > 100);
    // The published loops of the first two are shifted: they hold the conserved cysteine 104.
    // 8gsf lacks a residue before CDR-H1, and the two tools put the gap on different sides of its limit.
    assert_eq!(other_loops, ["8sic", "8tnt", "8gsf"]);
}
