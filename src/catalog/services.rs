//! Where the live sources are, and how hard to press them.

use std::{num::NonZeroU32, time::Duration};

/// The live sources. Proxies are taken from the environment (`HTTPS_PROXY`, `NO_PROXY`).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Services {
    /// The base of SAbDab2's API.
    pub sabdab: String,
    /// The base of RCSB's Data API, which has `/graphql`.
    pub rcsb: String,
    /// The folder that has `<id>.cif.gz`.
    pub files: String,
    /// The root of the wwPDB's archive, which has `holdings/`.
    pub archive: String,
    /// The most requests in a second, to all of them together.
    pub rate: NonZeroU32,
    /// How many times a request is repeated after a passing fault.
    pub retries: u8,
    /// How long a server may stay silent.
    pub timeout: Duration,
}

impl Default for Services {
    fn default() -> Self {
        Self {
            sabdab: "https://sabdab.opig.stats.ox.ac.uk/api".into(),
            rcsb: "https://data.rcsb.org".into(),
            files: "https://files.rcsb.org/download".into(),
            archive: "https://files.wwpdb.org/pub/pdb".into(),
            rate: const { NonZeroU32::new(15).unwrap() },
            retries: 5,
            timeout: Duration::from_secs(300),
        }
    }
}
