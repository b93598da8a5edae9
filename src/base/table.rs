//! The one reader of users' tables, and the guard for the text that we write into ours.
//!
//! A table may be packed, have any usual separator and line end, decimal commas, empty rows, and
//! titles above its header. Columns are found by name, whatever their case and punctuation.

mod parts;

use std::{borrow::Cow, fmt, path::Path, str::FromStr};

use super::file::{self, FileError};

const SEPARATORS: [u8; 4] = [b',', b'\t', b';', b'|'];
/// How many lines may come before the header.
const MAX_TITLE_LINES: usize = 50;
const NULLS: [&str; 7] = ["", "na", "n/a", "nan", "none", "null", "#n/a"];
/// A spreadsheet runs a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Why a table cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    /// The file itself.
    #[error(transparent)]
    File(#[from] FileError),
    /// No line names any expected column.
    #[error(
        "{table}: found no header; expected a CSV or TSV table with columns such as {expected}"
    )]
    NoHeader {
        /// The file.
        table: String,
        /// The columns looked for.
        expected: String,
    },
    /// A needed column is absent.
    #[error("{table}: no column {column:?}; its columns are {found}")]
    NoColumn {
        /// The file.
        table: String,
        /// The absent column.
        column: String,
        /// The columns that it has.
        found: String,
    },
    /// One row is at fault.
    #[error("{table}, line {line}: {problem}")]
    Row {
        /// The file.
        table: String,
        /// The line, from 1.
        line: usize,
        /// What is wrong, and the remedy.
        problem: String,
    },
}

/// A table in memory, with its header found.
#[derive(Debug)]
pub(crate) struct Table {
    name: String,
    text: String,
    separator: u8,
    columns: Vec<String>,
    /// The offset of the header line.
    start: usize,
    /// The lines of the file that came before `text`.
    lines_before: usize,
    /// Whether it has semicolons and decimal commas, so that a point may mark thousands.
    decimal_commas: bool,
}

/// A name without case or punctuation, for comparing.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Makes users' text safe for a CSV cell; the table reader undoes it.
pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    match text.trim_start_matches('\'').starts_with(FORMULA_STARTS) {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| text.trim_start_matches('\'').starts_with(FORMULA_STARTS))
        .unwrap_or(cell)
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    // SAbDab's TSV has stray quotation marks, which would swallow the rows after them.
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .quoting(separator != b'\t')
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn bare(cell: &str) -> &str {
    let cell = cell.trim();
    unescape(cell.strip_prefix('"').and_then(|c| c.strip_suffix('"')).map_or(cell, str::trim))
}

impl Table {
    /// Reads a table whose header is the early line that has most of the `expected` columns.
    pub(crate) fn read(path: &Path, expected: &[&str]) -> Result<Self, TableError> {
        Self::parse(path.display().to_string(), file::read_text(path)?, expected)
    }

    /// As [`Table::read`], for text in memory that errors call `name`.
    pub(crate) fn parse(
        name: String,
        mut text: String,
        expected: &[&str],
    ) -> Result<Self, TableError> {
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        let wanted: Vec<String> = expected.iter().map(|name| fold(name)).collect();
        let (mut best, mut offset) = (None, 0);
        let mut most = (0, 0);
        for line in text.split_inclusive('\n').take(MAX_TITLE_LINES) {
            for separator in SEPARATORS {
                let Some(Ok(record)) = reader(line, separator).into_records().next() else {
                    continue;
                };
                let columns: Vec<String> =
                    record.iter().map(|cell| bare(cell).to_owned()).collect();
                let known =
                    wanted.iter().filter(|&name| columns.iter().any(|c| fold(c) == *name)).count();
                let named = columns.iter().filter(|c| !c.is_empty()).count();
                if known > 0 && (known, named) > most {
                    (most, best) = ((known, named), Some((separator, columns, offset)));
                }
            }
            offset += line.len();
        }
        match best {
            Some((separator, columns, start)) => {
                let is_decimal =
                    |w: &[u8]| w[1] == b',' && w[0].is_ascii_digit() && w[2].is_ascii_digit();
                let decimal_commas =
                    separator == b';' && text.as_bytes().windows(3).any(is_decimal);
                Ok(Self { name, text, separator, columns, start, lines_before: 0, decimal_commas })
            }
            None => Err(TableError::NoHeader { table: name, expected: expected.join(", ") }),
        }
    }

    fn number(&self, cell: &str) -> Result<f64, String> {
        match self.decimal_commas && could_be_thousands(cell, '.') {
            true => Err(format!(
                "the point in {cell:?} could mark decimals or thousands; remove it, or use a comma"
            )),
            false => parse_number(cell, self.separator),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The column of exactly this name, or else of this name in another case or punctuation.
    pub(crate) fn column(&self, name: &str) -> Option<usize> {
        let key = fold(name);
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| self.columns.iter().position(|column| fold(column) == key))
    }

    /// The column of the first of these names that the table has.
    pub(crate) fn any_column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.column(name))
    }

    pub(crate) fn require(&self, name: &str) -> Result<usize, TableError> {
        self.column(name).ok_or_else(|| TableError::NoColumn {
            table: self.name.clone(),
            column: name.to_owned(),
            found: self.columns.join(", "),
        })
    }

    /// The rows under the header, less empty ones and repeats of the header.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, TableError>> {
        let mut records = reader(&self.text[self.start..], self.separator);
        let mut record = csv::StringRecord::new();
        std::iter::from_fn(move || {
            // Text in memory, read flexibly, has no way to fail.
            while records.read_record(&mut record).unwrap_or(false) {
                let cells = || record.iter().map(bare);
                if cells().all(str::is_empty) || cells().eq(&self.columns) {
                    continue;
                }
                let row = Row { table: self, record: record.clone() };
                let (found, expected) = (record.len(), self.columns.len());
                return Some(match (expected..found).all(|extra| row.raw(extra).is_empty()) {
                    true => Ok(row),
                    false => Err(row.error(format_args!(
                        "{found} cells under a header of {expected}; {}",
                        match self.separator {
                            b'\t' => "take the tabs out of cells".to_owned(),
                            other => format!("put cells that hold {:?} in quotes", other as char),
                        }
                    ))),
                });
            }
            None
        })
    }
}

/// One row of a [`Table`]. Accessors take a column or an `Option` of one.
#[derive(Debug)]
pub(crate) struct Row<'a> {
    table: &'a Table,
    record: csv::StringRecord,
}

impl Row<'_> {
    /// The line in the file, from 1. This counts lines, so keep it for messages.
    pub(crate) fn line(&self) -> usize {
        let start = self.table.start + self.record.position().map_or(0, |p| p.byte() as usize);
        let text = self.table.text.as_bytes();
        let skipped = text[start..].iter().take_while(|b| matches!(b, b'\r' | b'\n')).count();
        1 + self.table.lines_before + memchr::memchr_iter(b'\n', &text[..start + skipped]).count()
    }

    /// How many cells the row has; a cut-off row has fewer than the header.
    pub(crate) fn width(&self) -> usize {
        self.record.len()
    }

    /// The trimmed cell, even if it spells a null; empty when absent.
    pub(crate) fn raw(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|c| self.record.get(c)).map_or("", bare)
    }

    /// The cell, unless it is empty or a null such as `NA`.
    pub(crate) fn text(&self, column: impl Into<Option<usize>>) -> Option<&str> {
        Some(self.raw(column))
            .filter(|cell| !NULLS.iter().any(|null| cell.eq_ignore_ascii_case(null)))
    }

    /// The cell as any type that parses; the error names line and column.
    pub(crate) fn parse<T>(&self, column: impl Into<Option<usize>>) -> Result<Option<T>, TableError>
    where
        T: FromStr<Err: fmt::Display>,
    {
        let column = column.into();
        self.text(column).map(str::parse).transpose().map_err(|e| self.cell_error(column, e))
    }

    /// The cell as a finite number, with a decimal point or comma.
    pub(crate) fn number(
        &self,
        column: impl Into<Option<usize>>,
    ) -> Result<Option<f64>, TableError> {
        let column = column.into();
        let number = self.text(column).map(|cell| self.table.number(cell));
        number.transpose().map_err(|problem| self.cell_error(column, problem))
    }

    /// The cell as [`Row::text`] gives it, but a number has a decimal point and no other mark.
    pub(crate) fn value(&self, column: impl Into<Option<usize>>) -> Option<Cow<'_, str>> {
        let cell = self.text(column)?;
        let is_marked = cell.contains(|c: char| c == ',' || c.is_whitespace());
        let number = is_marked.then(|| self.table.number(cell).ok());
        Some(number.flatten().map_or(cell.into(), |number| number.to_string().into()))
    }

    /// An error that names this row's file and line.
    pub(crate) fn error(&self, problem: impl fmt::Display) -> TableError {
        TableError::Row {
            table: self.table.name.clone(),
            line: self.line(),
            problem: problem.to_string(),
        }
    }

    fn cell_error(&self, column: Option<usize>, problem: impl fmt::Display) -> TableError {
        let name = column.and_then(|c| self.table.columns.get(c)).map_or("", String::as_str);
        self.error(format_args!("column {name:?}: {problem}"))
    }
}

/// A number whose thousands are marked beyond doubt: by spaces, or beside a decimal mark.
fn without_thousands_marks(cell: &str) -> Option<String> {
    let mark = cell.chars().find(|c| matches!(c, ',' | '.' | ' ' | '\u{a0}' | '\u{202f}'))?;
    let decimals = cell.rsplit_once(|c| c != mark && matches!(c, ',' | '.'));
    let (whole, fraction) = decimals.or(mark.is_whitespace().then_some((cell, "0")))?;
    let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
    let is_regular = groups.next()?.len() <= 3 && groups.all(|group| group.len() == 3);
    is_regular.then(|| format!("{}.{fraction}", whole.replace(mark, "")))
}

fn could_be_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

fn parse_number(cell: &str, separator: u8) -> Result<f64, String> {
    let finite = |text: &str| fast_float2::parse::<f64, _>(text).ok().filter(|x| x.is_finite());
    if let Some(number) = finite(cell) {
        return Ok(number);
    }
    if let Some(number) = without_thousands_marks(cell).and_then(|plain| finite(&plain)) {
        return Ok(number);
    }
    // Semicolons separate cells exactly where the comma is the decimal mark.
    if could_be_thousands(cell, ',') && separator != b';' {
        return Err(format!(
            "the comma in {cell:?} could mark decimals or thousands; use a decimal point"
        ));
    }
    finite(&cell.replace(',', ".").replace('\u{2212}', "-")).ok_or_else(|| {
        format!("{cell:?} is not a number; write it like 0.5, or leave the cell empty")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(text: &str) -> Result<Vec<(String, Option<f64>)>, TableError> {
        let table = Table::parse("t.csv".into(), text.into(), &["target", "dockq"])?;
        let (target, dockq) = (table.require("target")?, table.require("dockq")?);
        table
            .rows()
            .map(|row| row.and_then(|row| Ok((row.raw(target).to_owned(), row.number(dockq)?))))
            .collect()
    }

    #[test]
    fn every_spelling_gives_the_clean_result() {
        let clean = scores("target,dockq\na,0.5\nb,\n").unwrap();
        assert_eq!(clean, [("a".into(), Some(0.5)), ("b".into(), None)]);
        for text in [
            "My results;\r\n\r\nTarget;DockQ\r\na;0,5\r\n;\r\nb;NA\r\n",
            "\"TARGET\"\t\"Dock Q\"\r\"a\"\t0.5\rb\r",
            "target, dockq,\n a ,\"0,5\",\ntarget, dockq,\nb,nan,\n",
        ] {
            assert_eq!(scores(text).unwrap(), clean, "{text:?}");
        }
    }

    #[test]
    fn thousands_marks_are_read_only_where_they_are_beyond_doubt() {
        for cell in ["-1,250.5", "-1.250,5", "-1\u{a0}250,5", "-1 250.5"] {
            assert_eq!(parse_number(cell, b','), Ok(-1250.5), "{cell}");
        }
        assert_eq!(parse_number("12 500", b','), Ok(12_500.0));
        for cell in ["1,250", "3.9, 3.9", "1 2", "1,2.5", "1.2.3"] {
            assert!(parse_number(cell, b',').is_err(), "{cell}");
        }
    }

    #[test]
    fn faults_name_their_line() {
        for (text, message) in [
            (
                "title\r\ntarget,dockq\r\n\r\na,high\r\n",
                "line 4: column \"dockq\": \"high\" is not a number",
            ),
            ("target,dockq\na,0,5\n", "line 2: 3 cells under a header of 2"),
            ("target\tdockq\na\t1,234\n", "decimals or thousands"),
            ("target;dockq\na;0,5\nb;2.100\n", "line 3: column \"dockq\": the point"),
            ("<html>", "found no header"),
        ] {
            let error = scores(text).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn formulas_are_disarmed_and_come_back_whole() {
        assert_eq!(escape("=1+1"), "'=1+1");
        for text in ["=1+1", "'=1", "'quoted", "plain", "-x"] {
            assert_eq!(unescape(&escape(text)), text);
        }
    }
}
