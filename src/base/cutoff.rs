//! The training cutoffs of known predictors.

use itertools::Itertools;

use super::{Date, DateError, parse_date};

/// The last PDB release date in a model's training data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TrainingCutoff {
    /// The name that `--cutoff` takes.
    pub model: &'static str,
    /// The cutoff.
    pub date: Date,
}

const fn cutoff(model: &'static str, year: i32, month: u32, day: u32) -> TrainingCutoff {
    TrainingCutoff {
        model,
        date: Date::from_ymd_opt(year, month, day).expect("checked at compile time"),
    }
}

/// Every model known by name. A name with no version stands for the latest cutoff among the
/// versions that users get by default, so that it never lets a seen structure through.
pub const TRAINING_CUTOFFS: &[TrainingCutoff] = &[
    cutoff("alphafold2", 2018, 4, 30),
    cutoff("alphafold-multimer-2.2", 2018, 4, 30),
    cutoff("alphafold-multimer", 2021, 9, 30),
    cutoff("colabfold", 2021, 9, 30),
    cutoff("alphafold3", 2021, 9, 30),
    cutoff("alphafold-server", 2021, 9, 30),
    cutoff("boltz-1", 2021, 9, 30),
    cutoff("boltz-2", 2023, 6, 1),
    cutoff("boltz", 2023, 6, 1),
    cutoff("chai-1", 2021, 1, 12),
    cutoff("protenix", 2021, 9, 30),
    cutoff("protenix-20250630", 2025, 6, 30),
    cutoff("openfold3-preview", 2021, 9, 30),
    cutoff("openfold3", 2025, 6, 30),
];

impl TrainingCutoff {
    /// Looks a model up, ignoring letter case and punctuation.
    pub fn of(model: &str) -> Option<Self> {
        let key = super::table::fold(model);
        let key = match key.as_str() {
            "af3" => "alphafold3",
            "alphafold2multimer" => "alphafoldmultimer",
            "chai" => "chai1",
            other => other,
        };
        TRAINING_CUTOFFS.iter().copied().find(|known| super::table::fold(known.model) == key)
    }
}

/// Reads a date, or a model's name as its training cutoff.
///
/// ```
/// use abag::base::parse_cutoff;
/// assert_eq!(parse_cutoff("AlphaFold3"), parse_cutoff("2021-09-30"));
/// ```
pub fn parse_cutoff(text: &str) -> Result<Date, DateError> {
    match (TrainingCutoff::of(text), parse_date(text, None)) {
        (Some(known), _) => Ok(known.date),
        (None, Err(DateError::Malformed(text))) => Err(DateError::UnknownModel(
            text,
            TRAINING_CUTOFFS.iter().map(|known| known.model).join(", "),
        )),
        (None, date) => date,
    }
}
