//! A model's predicted aligned error beside its true one.

use std::ops::Range;

use super::{Axis, Figure, Key, Panel, PlotError, axis::shorten, palette, raster::Raster};

/// Errors from this many ångströms up share a colour; predictors report little more.
const MAX_ERROR: f32 = 30.0;
const SHADES: u8 = 30;
/// A larger matrix is averaged down to at most this many cells a side.
const MAX_SIDE: usize = 800;
const PANEL_SIDE: f64 = 380.0;
const UNKNOWN: palette::Color = palette::Color(0xe8, 0xd9, 0xb8);

/// A named run of rows, and of columns, in a square matrix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChainSpan {
    name: String,
    residues: Range<usize>,
}

impl ChainSpan {
    /// The chain `name`, at these rows from 0.
    pub fn new(name: impl Into<String>, residues: Range<usize>) -> Self {
        Self { name: name.into(), residues }
    }
}

/// Draws the PAE, if there is one, beside the true aligned error, with the chain breaks marked.
///
/// Both matrices are square and of one size, by rows: the row is the residue aligned on, and the
/// column the residue scored. NaN is an unknown value. The result is an SVG document.
pub fn aligned_error_figure(
    pae: Option<&[f32]>,
    true_error: &[f32],
    chains: &[ChainSpan],
) -> Result<String, PlotError> {
    let side = true_error.len().isqrt();
    if side == 0 || side * side != true_error.len() || pae.is_some_and(|m| m.len() != side * side) {
        return Err(PlotError::Figure("the matrices are not square and of one size".into()));
    }
    let matrices =
        [("Predicted aligned error (PAE)", pae), ("True aligned error", Some(true_error))];
    let panels = matrices.map(|(title, matrix)| Some(panel(title, matrix?, side, chains)));
    let mut keys: Vec<Key> = (0..=SHADES)
        .step_by(5)
        .map(|shade| {
            let error = f32::from(shade) / f32::from(SHADES) * MAX_ERROR;
            Key::block(
                &format!("{}{error:.0} Å", if shade == SHADES { "≥ " } else { "" }),
                color(shade),
            )
        })
        .collect();
    if pae.unwrap_or_default().iter().chain(true_error).any(|error| error.is_nan()) {
        keys.push(Key::block("unknown", UNKNOWN));
    }
    Figure::new(panels.into_iter().flatten(), (PANEL_SIDE, PANEL_SIDE)).legend(keys).svg()
}

fn color(shade: u8) -> palette::Color {
    palette::ramp(1.0 - f64::from(shade) / f64::from(SHADES))
}

fn panel(title: &str, matrix: &[f32], side: usize, chains: &[ChainSpan]) -> Panel {
    let size = side as f64;
    let has_room = |chain: &&ChainSpan| chain.residues.len() as f64 / size * PANEL_SIDE >= 11.0;
    let name = |chain: &ChainSpan| {
        ((chain.residues.start + chain.residues.end) as f64 / 2.0, shorten(&chain.name, 16))
    };
    let names: Vec<_> = chains.iter().filter(has_room).map(name).collect();
    let x = Axis::with_ticks(&format!("Scored residue (of {side})"), (0.0, size), names.clone());
    let mut panel = Panel::new(title, x, Axis::with_ticks("Aligned residue", (size, 0.0), names));
    panel.raster = Some(raster(matrix, side));
    let ends = chains.iter().flat_map(|chain| [chain.residues.start, chain.residues.end]);
    for at in itertools::Itertools::unique(ends).filter(|at| (1..side).contains(at)) {
        panel.divider([(at as f64, 0.0), (at as f64, size)]);
        panel.divider([(0.0, at as f64), (size, at as f64)]);
    }
    panel
}

fn raster(matrix: &[f32], side: usize) -> Raster {
    let width = side.min(MAX_SIDE);
    let mut sums = vec![(0.0f32, 0.0f32); width * width];
    for (row, errors) in matrix.chunks(side).enumerate() {
        let cells = &mut sums[row * width / side * width..];
        for (column, error) in errors.iter().enumerate().filter(|(_, error)| !error.is_nan()) {
            let (sum, count) = &mut cells[column * width / side];
            (*sum, *count) = (*sum + error.clamp(0.0, MAX_ERROR), *count + 1.0);
        }
    }
    let shade = |(sum, count): (f32, f32)| match count > 0.0 {
        true => (sum / count / MAX_ERROR * f32::from(SHADES)).round() as u8,
        false => SHADES + 1,
    };
    let colors = (0..=SHADES).map(color).chain([UNKNOWN]).collect();
    Raster { width, cells: sums.into_iter().map(shade).collect(), colors }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_keep_their_place_and_their_value() {
        assert_eq!(raster(&[0.0, 12.2, f32::NAN, 99.0], 2).cells, [0, 12, SHADES + 1, SHADES]);
        let side = 2 * MAX_SIDE;
        let stripes: Vec<f32> = (0..side * side).map(|i| [4.0, 8.0][i % 2]).collect();
        assert_eq!(raster(&stripes, side).cells, vec![6; MAX_SIDE * MAX_SIDE]);
    }

    #[test]
    fn each_matrix_is_one_picture() {
        let chains = [ChainSpan::new("heavy", 0..1), ChainSpan::new("<A>", 1..2)];
        for (pae, pictures) in [(None, 1), (Some(&[1.0; 4][..]), 2)] {
            let svg = aligned_error_figure(pae, &[2.0; 4], &chains).unwrap();
            assert_eq!(svg.matches("<image").count(), pictures);
            assert_eq!(svg.matches("&lt;A&gt;").count(), 2 * pictures);
        }
        assert!(aligned_error_figure(Some(&[1.0]), &[2.0; 4], &chains).is_err());
        assert!(aligned_error_figure(None, &[], &[]).is_err());
    }
}
