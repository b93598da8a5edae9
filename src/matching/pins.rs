//! The user's say in which model chain stands for which reference chain.

use std::str::FromStr;

use crate::structure::Part;

/// Pairs of a reference chain (or `heavy`, `light` or `antigen`) and the model chain for it, as in
/// the score table's `mapping` column: `H:B,L:A`. Chains that it leaves out are matched as usual.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mapping(Vec<(String, String)>);

/// A mapping that makes no sense.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MappingError {
    /// A pair is not `REFERENCE:MODEL`.
    #[error("{0:?} is not a pair of chains; write REFERENCE:MODEL, as in H:B,L:A")]
    Malformed(String),
    /// It names a chain that the reference lacks.
    #[error(
        "the mapping names {0:?}, which is not in the reference's complex; put the reference's chain first, as in H:B"
    )]
    Unknown(String),
}

impl FromStr for Mapping {
    type Err = MappingError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut pairs = Vec::new();
        for pair in text.split(',') {
            match pair.split_once(':').map(|(reference, model)| (reference.trim(), model.trim())) {
                Some((reference, model)) if !reference.is_empty() && !model.is_empty() => {
                    pairs.extend(
                        model.split('+').map(|chain| (reference.to_owned(), chain.to_owned())),
                    );
                }
                _ => return Err(MappingError::Malformed(pair.to_owned())),
            }
        }
        Ok(Self(pairs))
    }
}

fn names(reference: &str, part: &Part) -> bool {
    reference == part.chain || reference == part.role()
}

impl Mapping {
    pub(super) fn allows(&self, part: &Part, model_chain: &str) -> bool {
        let mut pinned = self.0.iter().filter(|(reference, _)| names(reference, part)).peekable();
        pinned.peek().is_none() || pinned.any(|(_, model)| model == model_chain)
    }

    pub(crate) fn check<'a>(
        &self,
        parts: impl Iterator<Item = &'a Part> + Clone,
    ) -> Result<(), MappingError> {
        let unknown =
            self.0.iter().find(|(reference, _)| !parts.clone().any(|part| names(reference, part)));
        unknown.map_or(Ok(()), |(reference, _)| Err(MappingError::Unknown(reference.clone())))
    }
}
