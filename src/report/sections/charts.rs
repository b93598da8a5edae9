//! What several sections' figures share.

use std::collections::BTreeMap;

use crate::{
    plot::{Axis, Color, Figure, Key, Panel, Shape, Stroke, palette},
    stats::Estimate,
};

/// More points than this are drawn as counts in cells.
const MAX_POINTS: usize = 600;
const CELLS: (f64, f64) = (36.0, 28.0);
/// The least count of each shade.
const SHADES: [usize; 6] = [1, 3, 10, 30, 100, 300];

/// An axis for a score from 0 to 1.
pub(super) fn unit_axis(title: &str) -> Axis {
    Axis::linear(title, 0.0, 1.0).padded()
}

/// A panel for each method: large if there are few, and four to a row if there are many.
pub(super) fn multiples(panels: impl IntoIterator<Item = Panel>) -> Figure {
    let panels: Vec<Panel> = panels.into_iter().collect();
    let size = match panels.len() {
        0..=2 => (380.0, 260.0),
        3 | 5 | 6 | 9 => (250.0, 190.0),
        _ => (178.0, 150.0),
    };
    Figure::new(panels, size)
}

/// The height of a panel with this many labelled rows.
pub(super) fn rows_height(rows: usize) -> f64 {
    20.0 * rows as f64 + 16.0
}

/// The mean, and the ends of the interval, for an axis to hold.
pub(super) fn reach(estimate: &Estimate) -> [f64; 2] {
    estimate.interval.map_or([estimate.mean; 2], Into::into)
}

/// A dot with its interval, in a row of a panel.
pub(super) fn dot_in_row(panel: &mut Panel, row: usize, estimate: Estimate, color: Color) {
    panel.line(reach(&estimate).map(|x| (x, row as f64)), Stroke::Bold, color);
    panel.points([(estimate.mean, row as f64)], Shape::Dot, color);
}

/// The band of a curve over sample sizes.
pub(super) fn band(panel: &mut Panel, curve: &[(usize, Estimate)], color: Color) {
    panel.band(curve.iter().filter_map(|(k, y)| Some((*k as f64, y.interval?))), color);
}

/// A curve over sample sizes, with a symbol on each point.
pub(super) fn curve(panel: &mut Panel, curve: &[(usize, Estimate)], shape: Shape, color: Color) {
    let points = || curve.iter().map(|(k, y)| (*k as f64, y.mean));
    panel.line(points(), Stroke::Bold, color);
    panel.points(points(), shape, color);
}

pub(super) fn curve_key(label: &str, shape: Shape, color: Color) -> Key {
    Key::line(label, Stroke::Bold, color).marked(shape)
}

/// Points on a panel, or counts in cells where they are too many to tell apart.
pub(super) struct Cloud {
    /// Each point or centre of a cell, with its count.
    pub spots: Vec<((f64, f64), usize)>,
    is_dense: bool,
}

fn shade(level: usize) -> Color {
    palette::ramp(0.15 + 0.85 * level as f64 / (SHADES.len() - 1) as f64)
}

impl Cloud {
    pub fn draw(panel: &mut Panel, points: &[(f64, f64)]) -> Self {
        if points.len() <= MAX_POINTS {
            panel.points(points.iter().copied(), Shape::Speck, palette::BLUE);
            return Self {
                spots: points.iter().map(|&point| (point, 1)).collect(),
                is_dense: false,
            };
        }
        let ((left, right), (bottom, top)) = panel.ends();
        let (width, height) = ((right - left) / CELLS.0, (top - bottom) / CELLS.1);
        let mut counts = BTreeMap::<_, usize>::new();
        for (x, y) in points {
            *counts
                .entry((((x - left) / width) as u8, ((y - bottom) / height) as u8))
                .or_default() += 1;
        }
        let spot = |((column, row), count): ((u8, u8), usize)| {
            let (x, y) = (left + f64::from(column) * width, bottom + f64::from(row) * height);
            let level = SHADES.partition_point(|&least| least <= count) - 1;
            panel.block((x, y), (x + width, y + height), shade(level));
            ((x + width / 2.0, y + height / 2.0), count)
        };
        Self { spots: counts.into_iter().map(spot).collect(), is_dense: true }
    }

    /// The legend of the shades, if any of these clouds has them.
    pub fn keys(clouds: &[Self], noun: &str) -> Vec<Key> {
        let key = |(level, least): (usize, &usize)| match SHADES.get(level + 1) {
            Some(next) => Key::block(&format!("{least}\u{2013}{}", next - 1), shade(level)),
            None => Key::block(&format!("{least} or more {noun}"), shade(level)),
        };
        let is_shown = clouds.iter().any(|cloud| cloud.is_dense);
        SHADES.iter().enumerate().filter(|_| is_shown).map(key).collect()
    }
}
