//! Real replies, as other projects recorded them, must read to the right values.

use std::{env, path::Path};

use itertools::Itertools;

use super::{
    rcsb::reply::records,
    sabdab::{Statistics, chain_map},
};
use crate::{
    base::{Fault, file},
    catalog::{
        AntigenKind::{Hapten, Ion, Protein},
        summary::{ChainMap, Summary},
    },
};

fn recorded(name: &str) -> Vec<u8> {
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let data = env::var_os("ABAG_TEST_DATA").map_or(default, Into::into);
    file::read(&data.join("service-replies").join(name)).unwrap()
}

fn annotations() -> ChainMap {
    chain_map(&recorded("sabdab2/rcsb-pdb-annotations.2026-09-30.subset.json")).unwrap()
}

#[test]
#[ignore = "needs the real data"]
fn annotations_map_to_author_ids() {
    let map = annotations();
    for (entry, own, author, kind) in [
        ("1yy9", "D", "D", None),
        ("1yy9", "C", "C", None),
        ("1yy9", "A", "A", Some(Protein)),
        ("9ijr", "H1", "H", None),
        ("9ijr", "H2", "H", None),
        ("9ijr", "C", "C", Some(Protein)),
        ("9mqi", "C", "C", Some(Protein)),
        ("10bt", "I", "I", Some(Hapten)),
        ("10bt", "J", "J", Some(Ion)),
    ] {
        assert_eq!(
            map[&(entry.parse().unwrap(), own.into())],
            (author.into(), kind),
            "{entry} {own}"
        );
    }
    assert!(!map.contains_key(&("1yy9".parse().unwrap(), "B".into())), "B is only a label id");
}

#[test]
#[ignore = "needs the real data"]
fn annotations_settle_the_kinds_in_a_summary() {
    let summary =
        Summary::parse("", &recorded("sabdab2/all-summary.2026-10-15.excerpt.csv"), &annotations())
            .unwrap();
    assert_eq!((summary.rows, summary.ends_early), (12, false));
    let row = &summary.entries[&"10bt".parse().unwrap()].rows[0];
    assert_eq!(row.antigens, [("I".into(), vec![Hapten]), ("J".into(), vec![Ion])]);
}

#[test]
#[ignore = "needs the real data"]
fn statistics_give_the_count_and_the_stamp() {
    let expected =
        Statistics { antibody_instances: 22828, last_update: "Wed 11 Nov 2026 07:46:33".into() };
    assert_eq!(
        serde_json::from_slice::<Statistics>(&recorded("sabdab2/stats_summary.json")).unwrap(),
        expected
    );
}

#[test]
#[ignore = "needs the real data"]
fn an_entry_has_its_dates_and_chains() {
    let [(id, record)] = &records(&recorded("rcsb/graphql_entry_7kn5.json")).unwrap()[..] else {
        panic!()
    };
    let dates = [record.deposited, record.released].map(|date| date.unwrap().to_string());
    assert_eq!((id.as_str(), dates), ("7kn5", ["2020-11-04".into(), "2021-01-20".into()]));
    assert_eq!(
        (&record.methods[..], record.resolution),
        (&["X-RAY DIFFRACTION".into()][..], Some(1.87))
    );
    let chains =
        record.chains.iter().map(|chain| format!("{}{}", chain.id, chain.sequence.len())).join(" ");
    assert_eq!(chains, "A231 B231 C129 D129 E126 F126");
}

#[test]
#[ignore = "needs the real data"]
fn an_unknown_entry_is_no_fault_and_a_bad_query_is() {
    assert_eq!(records(&recorded("rcsb/graphql_entry_missing.200.json")), Ok(vec![]));
    let fault = records(&recorded("rcsb/graphql_undefined_field.200.json")).unwrap_err();
    assert!(matches!(fault, Fault::Query(message) if message.contains("no_such_field")));
}
