//! The mean pLDDT of the model's interface (Yin and Pierce 2024, doi:10.1002/pro.4865).

use itertools::Itertools;

use super::{Compute, Interface, Metric, Values};
use crate::structure::{AtomName, contacts};

const DISTANCE: f32 = 4.0;
const WITHOUT_CONTACT: f64 = 30.0;

pub(super) const METRIC: Metric =
    Metric::new("interface_plddt", &["interface_plddt"], Compute::Alone(compute)).with_plddt();

fn compute(interface: &Interface) -> Values {
    let [antibody, antigen] = &interface.sides;
    let found = contacts(antibody, antigen, DISTANCE);
    let paratope = found.iter().map(|contact| contact.a).sorted().dedup().map(|a| antibody[a]);
    let epitope = found.iter().map(|contact| contact.b).dedup().map(|b| antigen[b]);
    let mean = interface
        .mean_plddt(paratope.chain(epitope).filter_map(|residue| residue.atom(AtomName::CA)));
    vec![mean.map(|mean| if found.is_empty() { WITHOUT_CONTACT } else { mean })]
}
