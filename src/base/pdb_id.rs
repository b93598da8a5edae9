//! PDB ids, short and extended.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A PDB entry's id, held in lower case and in its short form where one exists.
///
/// ```
/// use abag::base::PdbId;
/// let id: PdbId = "PDB_00001N8Z".parse()?;
/// assert_eq!((id.as_str(), id.extended().as_str()), ("1n8z", "pdb_00001n8z"));
/// # Ok::<(), abag::base::PdbIdError>(())
/// ```
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(try_from = "String")]
pub struct PdbId(String);

/// Why some text is not a PDB id.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PdbIdError {
    /// A spreadsheet read the id as a number or a date, which cannot be undone safely.
    #[error(
        "{0:?} looks like a PDB id that a spreadsheet turned into a number or a date; \
         retype it, or import the column as text"
    )]
    Mangled(String),
    /// The text has the shape of neither kind of id.
    #[error("{0:?} is not a PDB id; write it like 1n8z or pdb_00001n8z")]
    Malformed(String),
}

impl PdbId {
    /// Reads an id, or the entry of a target's id such as `8ejj_h`.
    pub fn of_target(text: &str) -> Result<Self, PdbIdError> {
        let mut stems = text.match_indices('_').filter_map(|(end, _)| text[..end].parse().ok());
        text.parse().or_else(|error| stems.next().ok_or(error))
    }

    /// The short id where one exists, else the extended id.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The twelve-character id.
    pub fn extended(&self) -> String {
        match self.0.len() {
            4 => format!("pdb_0000{}", self.0),
            _ => self.0.clone(),
        }
    }
}

fn is_short(id: &str) -> bool {
    matches!(id.as_bytes(), [b'1'..=b'9', rest @ ..]
        if rest.len() == 3 && rest.iter().all(u8::is_ascii_alphanumeric))
}

fn is_mangled(text: &str) -> bool {
    let month_of_date = text.split_once('-').is_some_and(|(day, month)| {
        day.parse::<u8>().is_ok() && month.parse::<chrono::Month>().is_ok()
    });
    month_of_date || text.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite)
}

impl FromStr for PdbId {
    type Err = PdbIdError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = text.trim().to_ascii_lowercase();
        let short = id.strip_prefix("pdb_0000").unwrap_or(&id);
        if is_short(short) {
            return Ok(Self(short.to_owned()));
        }
        match id.strip_prefix("pdb_") {
            Some(rest) if rest.len() == 8 && rest.bytes().all(|b| b.is_ascii_alphanumeric()) => {
                Ok(Self(id))
            }
            _ if is_mangled(&id) => Err(PdbIdError::Mangled(text.to_owned())),
            _ => Err(PdbIdError::Malformed(text.to_owned())),
        }
    }
}

impl TryFrom<String> for PdbId {
    type Error = PdbIdError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for PdbId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_take_their_shortest_form() {
        for (text, id) in
            [(" 5E03", "5e03"), ("pdb_00001abc", "1abc"), ("PDB_1000AXYZ", "pdb_1000axyz")]
        {
            assert_eq!(text.parse::<PdbId>().unwrap().as_str(), id);
        }
    }

    #[test]
    fn spreadsheet_damage_is_named_and_not_guessed() {
        for text in ["6E+063", "50000", "5,00E+03", "1-Mar"] {
            assert_eq!(text.parse::<PdbId>(), Err(PdbIdError::Mangled(text.into())));
        }
        assert!(matches!("../x".parse::<PdbId>(), Err(PdbIdError::Malformed(_))));
    }
}
