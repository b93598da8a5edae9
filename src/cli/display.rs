//! Rows of a score table, rounded and aligned for a terminal.

use abag::score::{Row, Status};
use itertools::Itertools;

fn cell(row: &Row, column: &str) -> String {
    match column {
        "model" => row.model.escape_debug().to_string(),
        "mapping" if row.status == Status::Ok => row.scores.mapping.escape_debug().to_string(),
        "mapping" => row.status.to_string(),
        "capri" => row.scores.capri().map(|class| class.to_string()).unwrap_or_default(),
        "rank" => row.confidence.rank.map(|rank| rank.to_string()).unwrap_or_default(),
        _ => row.get(column).map(|value| format!("{value:.3}")).unwrap_or_default(),
    }
}

/// Prints those of the columns in which some row has a value.
pub fn print(rows: &[Row], columns: &[&str]) -> anyhow::Result<()> {
    let cells = |&name: &&str| {
        [name.to_owned()].into_iter().chain(rows.iter().map(|row| cell(row, name))).collect_vec()
    };
    let columns = columns
        .iter()
        .unique()
        .map(cells)
        .filter(|cells| cells[1..].iter().any(|cell| !cell.is_empty()))
        .collect_vec();
    let widths = columns
        .iter()
        .map(|cells| cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0))
        .collect_vec();
    for line in 0..=rows.len() {
        say!(
            "{}",
            columns
                .iter()
                .zip(&widths)
                .map(|(cells, &width)| format!("{:width$}", cells[line]))
                .join("  ")
                .trim_end()
        );
    }
    Ok(())
}
