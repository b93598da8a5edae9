//! Numbers as CSV, at full precision.

use crate::{base::table::escape, stats::Estimate};

/// What fills one or more cells of a row.
pub(super) trait Cells {
    fn push_to(&self, row: &mut Vec<String>);
}

impl Cells for str {
    fn push_to(&self, row: &mut Vec<String>) {
        row.push(escape(self).into_owned());
    }
}

impl Cells for String {
    fn push_to(&self, row: &mut Vec<String>) {
        self.as_str().push_to(row);
    }
}

macro_rules! plain_cells {
    ($($kind:ty),*) => {$(
        impl Cells for $kind {
            fn push_to(&self, row: &mut Vec<String>) {
                row.push(self.to_string());
            }
        }
    )*};
}
plain_cells!(usize, bool, super::Classes);

impl Cells for f64 {
    fn push_to(&self, row: &mut Vec<String>) {
        let is_tiny = *self != 0.0 && self.abs() < 1e-6;
        row.push(if is_tiny { format!("{self:e}") } else { (self + 0.0).to_string() });
    }
}

/// Three cells: the mean, and the ends of its interval.
impl Cells for Estimate {
    fn push_to(&self, row: &mut Vec<String>) {
        let (low, high) = self.interval.unzip();
        [Some(self.mean), low, high].push_to(row);
    }
}

/// One cell, empty for `None`.
impl<T: Cells> Cells for Option<T> {
    fn push_to(&self, row: &mut Vec<String>) {
        match self {
            Some(value) => value.push_to(row),
            None => row.push(String::new()),
        }
    }
}

impl<T: Cells> Cells for [T] {
    fn push_to(&self, row: &mut Vec<String>) {
        self.iter().for_each(|value| value.push_to(row));
    }
}

impl<T: Cells + ?Sized> Cells for &T {
    fn push_to(&self, row: &mut Vec<String>) {
        T::push_to(self, row);
    }
}

/// The cells of a row, from any values that make [`Cells`].
macro_rules! row {
    ($($value:expr),* $(,)?) => {{
        use $crate::report::sheet::Cells as _;
        let mut row = Vec::new();
        $($value.push_to(&mut row);)*
        row
    }};
}
pub(super) use row;

/// A CSV file in the making. Short rows end in empty cells.
pub(super) struct Sheet {
    writer: csv::Writer<Vec<u8>>,
    width: usize,
}

impl Sheet {
    /// From column names joined by commas.
    pub fn new(header: &str) -> Self {
        Self::with_columns(header.split(',').map(str::to_owned).collect())
    }

    pub fn with_columns(columns: Vec<String>) -> Self {
        let writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        let mut sheet = Self { writer, width: columns.len() };
        sheet.push(columns);
        sheet
    }

    pub fn push(&mut self, mut row: Vec<String>) {
        debug_assert!(row.len() <= self.width, "{row:?}");
        row.resize(self.width, String::new());
        // Writing flexibly to memory has no way to fail.
        let _ = self.writer.write_record(row);
    }

    pub fn into_text(self) -> String {
        String::from_utf8(self.writer.into_inner().unwrap_or_default()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_disarmed_and_numbers_are_not() {
        let mut sheet = Sheet::new("name,x,low,high,p,rest");
        sheet.push(row!["=1,1", Estimate { mean: -0.1, interval: None }, 2.5e-20_f64]);
        assert_eq!(sheet.into_text(), "name,x,low,high,p,rest\n\"'=1,1\",-0.1,,,2.5e-20,\n");
    }
}
