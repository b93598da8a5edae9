//! Stands in for the live sources in a build without the `network` feature. It has no values.

use std::collections::BTreeSet;

use super::{CatalogError, Services, summary::Summary, update::Update};
use crate::base::{PdbId, Progress};

pub(super) enum Live {}

impl Live {
    pub fn new(_: &Services, _: &dyn Progress) -> Result<Self, CatalogError> {
        Err(CatalogError::NoNetwork)
    }

    pub fn summary(&self, _: &mut Update) -> Result<Option<Summary>, CatalogError> {
        match *self {}
    }

    pub fn refresh(&self, _: &BTreeSet<PdbId>, _: &mut Update) -> Result<(), CatalogError> {
        match *self {}
    }

    pub fn coordinates(&self, _: &[PdbId], _: &mut Update) -> Result<(), CatalogError> {
        match *self {}
    }

    pub fn finish(&self, _: &mut Update) {
        match *self {}
    }
}
