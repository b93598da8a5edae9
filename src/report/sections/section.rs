//! One part of the page, with the files that go with it.

use minijinja::{Value, context, value::merge_maps};

use crate::{
    plot::{Figure, PlotError},
    report::sheet::Sheet,
};

/// A table on the page shows this many rows at most, and this many cells; its CSV file has all.
const MAX_ROWS: usize = 2_000;
const MAX_CELLS: usize = 50_000;

/// A table for people to read.
pub(super) struct Grid {
    headings: Vec<String>,
    numeric: Vec<bool>,
    pub rows: Vec<Vec<String>>,
    /// The id by which a search box filters it.
    pub filter: Option<&'static str>,
}

impl Grid {
    /// Columns of text, then columns of numbers.
    pub fn new(text: &[&str], numbers: &[&str]) -> Self {
        let mut grid = Self { headings: vec![], numeric: vec![], rows: vec![], filter: None };
        text.iter().for_each(|heading| grid.column(heading, false));
        numbers.iter().for_each(|heading| grid.column(heading, true));
        grid
    }

    pub fn column(&mut self, heading: &str, numeric: bool) {
        self.headings.push(heading.to_owned());
        self.numeric.push(numeric);
    }
}

pub(in crate::report) struct Section {
    id: &'static str,
    title: &'static str,
    blocks: Vec<Value>,
    files: Vec<(String, String)>,
    /// For the top of the page, and the terminal.
    pub notes: Vec<String>,
}

impl Section {
    pub(super) fn new(id: &'static str, title: &'static str) -> Self {
        Self { id, title, blocks: Vec::new(), files: Vec::new(), notes: Vec::new() }
    }

    pub(super) fn text(&mut self, text: &str) {
        self.blocks.push(context!(kind => "text", text));
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.blocks.push(context!(kind => "heading", text));
    }

    /// Writes `name.csv`.
    pub(super) fn sheet(&mut self, name: &str, sheet: Sheet) {
        self.files.push((format!("{name}.csv"), sheet.into_text()));
    }

    /// Shows a figure, and writes it as `name.svg` with its numbers as `name.csv`.
    pub(super) fn figure(
        &mut self,
        name: &str,
        figure: Figure,
        numbers: Sheet,
        caption: &str,
    ) -> Result<(), PlotError> {
        self.sheet(name, numbers);
        self.files.push((format!("{name}.svg"), figure.svg()?));
        self.blocks.push(context!(kind => "figure", name, figure => figure.html()?, caption));
        Ok(())
    }

    /// Shows a table, with a link to `name.csv`.
    pub(super) fn table(&mut self, name: &str, grid: Grid, caption: &str) {
        let Grid { headings, numeric, mut rows, filter } = grid;
        let most = (MAX_CELLS / headings.len().max(1)).min(MAX_ROWS);
        let caption = match rows.len() > most {
            true => format!("{caption} These are the first {most} of {} rows.", rows.len()),
            false => caption.to_owned(),
        };
        rows.truncate(most);
        self.blocks.push(context!(kind => "table", name, headings, numeric, rows, filter, caption));
    }

    /// Hides what was last added behind a line to click on.
    pub(super) fn fold(&mut self, summary: &str) {
        let folded = self.blocks.pop().map(|block| merge_maps([block, context!(fold => summary)]));
        self.blocks.extend(folded);
    }

    pub fn take_files(&mut self) -> Vec<(String, String)> {
        std::mem::take(&mut self.files)
    }

    /// Its values for the template, unless it has nothing to show.
    pub fn into_value(self) -> Option<Value> {
        let Self { id, title, blocks, .. } = self;
        (!blocks.is_empty()).then(|| context!(id, title, blocks))
    }
}
