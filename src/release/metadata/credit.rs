//! Who made a release, and on what terms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Date, table::fold};

/// The SPDX ids that data is usually published under. Any other licence goes by its address.
const LICENSES: [&str; 13] = [
    "CC-BY-4.0",
    "CC-BY-SA-4.0",
    "CC-BY-NC-4.0",
    "CC-BY-ND-4.0",
    "CC-BY-NC-SA-4.0",
    "CC-BY-NC-ND-4.0",
    "CC0-1.0",
    "ODC-By-1.0",
    "ODbL-1.0",
    "PDDL-1.0",
    "MIT",
    "Apache-2.0",
    "BSD-3-Clause",
];

/// Who made a release, and on what terms. None of it affects the content hash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Credit {
    /// People as `Family, Given`, and groups by a name with no comma.
    pub authors: Vec<String>,
    /// An SPDX id, or the address of a licence. By default `CC-BY-4.0`, which is SAbDab's.
    pub license: String,
    /// The benchmark's home page.
    pub url: Option<String>,
    /// This version's DOI.
    pub doi: Option<String>,
    /// The day of publication.
    pub date: Option<Date>,
}

impl Default for Credit {
    fn default() -> Self {
        let license = super::SABDAB.license.into();
        Self { authors: Vec::new(), license, url: None, doi: None, date: None }
    }
}

/// What would make a release's citation invalid.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CreditError {
    /// A name is empty, repeated, or not one line.
    #[error("{0:?} cannot be an author; give each once, as \"Family, Given\" or a group's name")]
    Author(String),
    /// Neither a known id nor an address.
    #[error("{0:?} is no known licence; give its https:// address, or one of {known}", known = LICENSES.join(", "))]
    License(String),
    /// Not an address.
    #[error("{0:?} is no web address; start it with https://")]
    Url(String),
    /// Not a DOI.
    #[error("{0:?} is no DOI; write it as 10.NNNN/SUFFIX")]
    Doi(String),
}

fn is_address(text: &str) -> bool {
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://"));
    rest.is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_graphic()))
}

fn bare_doi(text: &str) -> Option<String> {
    let doi = &text[text.find("10.")?..];
    let (registrant, suffix) = doi["10.".len()..].split_once('/')?;
    let is_doi = (4..=9).contains(&registrant.len())
        && registrant.bytes().all(|b| b.is_ascii_digit())
        && !suffix.is_empty()
        && suffix.chars().all(|c| c.is_ascii_alphanumeric() || ":/_;-.()[]".contains(c));
    is_doi.then(|| doi.to_owned())
}

impl Credit {
    /// The same in its standard spelling.
    pub(in crate::release) fn checked(&self) -> Result<Self, CreditError> {
        let mut authors: Vec<String> = Vec::new();
        for given in &self.authors {
            let parts: Vec<&str> = given.splitn(2, ',').map(str::trim).collect();
            let name = parts.join(", ");
            if parts.contains(&"") || name.contains(char::is_control) || authors.contains(&name) {
                return Err(CreditError::Author(given.clone()));
            }
            authors.push(name);
        }
        let known = LICENSES.into_iter().find(|id| fold(id) == fold(&self.license));
        let license = known.or(is_address(&self.license).then_some(self.license.as_str()));
        if let Some(url) = self.url.as_ref().filter(|url| !is_address(url)) {
            return Err(CreditError::Url(url.clone()));
        }
        let doi = |text: &String| bare_doi(text.trim()).ok_or(CreditError::Doi(text.clone()));
        Ok(Self {
            authors,
            license: license.ok_or_else(|| CreditError::License(self.license.clone()))?.into(),
            doi: self.doi.as_ref().map(doi).transpose()?,
            ..self.clone()
        })
    }

    /// Every format wants at least one author.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let nobody = self.authors.is_empty().then_some("anonymous");
        self.authors.iter().map(String::as_str).chain(nobody)
    }

    pub(super) fn license_id(&self) -> Option<&str> {
        (!is_address(&self.license)).then_some(&self.license)
    }

    pub(super) fn license_url(&self) -> String {
        let page = |id| format!("https://spdx.org/licenses/{id}.html");
        self.license_id().map_or_else(|| self.license.clone(), page)
    }
}
