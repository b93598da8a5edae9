//! An axis: its range, its scale and its labelled ticks.

use std::ops::Range;

use plotters::coord::{
    ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter},
    types::RangedCoordf64,
};

/// Longer names of categories are shortened.
const MAX_LABEL_CHARS: usize = 30;

#[derive(Debug, Clone)]
pub(crate) struct Axis {
    pub(super) title: String,
    /// From the left or the bottom; it may run backwards.
    pub(super) ends: (f64, f64),
    pub(super) logarithmic: bool,
    pub(super) ticks: Vec<(f64, String)>,
    pub(super) grid: bool,
}

/// Text cut in the middle to `most` characters, since related names tend to differ at the end.
pub(super) fn shorten(text: &str, most: usize) -> String {
    let chars: Vec<char> = text.chars().collect();
    match chars.len().checked_sub(most.max(3)) {
        None | Some(0) => text.to_owned(),
        Some(excess) => {
            let head = (chars.len() - excess) / 2;
            chars[..head].iter().chain(&['…']).chain(&chars[head + excess + 1..]).collect()
        }
    }
}

impl Axis {
    /// An axis with these ends and ticks, and no grid.
    pub(crate) fn with_ticks(title: &str, ends: (f64, f64), ticks: Vec<(f64, String)>) -> Self {
        Self { title: title.to_owned(), ends, logarithmic: false, ticks, grid: false }
    }

    /// A linear axis with round ticks.
    pub(crate) fn linear(title: &str, low: f64, high: f64) -> Self {
        let (low, high) = (low.clamp(-1e100, 1e100), high.clamp(-1e100, 1e100));
        let size = low.abs().max(high.abs());
        let (low, high) = match high - low > (1e-9 * size).max(1e-100) {
            true => (low, high),
            false if size.is_nan() || low.is_nan() => (0.0, 1.0),
            false => (low - (size / 10.0).max(0.5), low + (size / 10.0).max(0.5)),
        };
        let places = RangedCoordf64::from(low..high).key_points(7usize);
        let step = places.get(1).map_or(high - low, |second| second - places[0]);
        let decimals = (-(step * 1.001).log10().floor()).max(0.0) as usize;
        let label = |x: f64| match decimals > 5 || size >= 1e7 {
            true => format!("{x:.1e}"),
            false if x.abs() < step / 2.0 => "0".to_owned(),
            false => format!("{x:.decimals$}").replace('-', "\u{2212}"),
        };
        let ticks = places.iter().map(|&x| (x, label(x))).collect();
        Self { grid: true, ..Self::with_ticks(title, (low, high), ticks) }
    }

    /// A linear axis that holds these values with a little room.
    pub(crate) fn around(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values);
        Self::linear(title, low, high).padded()
    }

    /// A linear axis from 0 to just past the largest value.
    pub(crate) fn from_zero(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (_, high) = extent(values);
        Self::linear(title, 0.0, if high > 0.0 { high * 1.06 } else { 1.0 })
    }

    /// A logarithmic axis for counts from 1 to `most`.
    pub(crate) fn counts(title: &str, most: usize) -> Self {
        let steps: &[f64] = match most {
            ..=5 => &[1.0, 2.0, 3.0, 4.0, 5.0],
            6..100 => &[1.0, 2.0, 5.0],
            100..1000 => &[1.0, 3.0],
            _ => &[1.0],
        };
        let most = most.max(2) as f64;
        let places = (0..12).flat_map(|power| steps.iter().map(move |x| x * 10f64.powi(power)));
        let ticks = places.take_while(|&x| x <= most).map(|x| (x, x.to_string())).collect();
        let room = most.powf(0.03);
        Self { logarithmic: true, ..Self::with_ticks(title, (1.0 / room, most * room), ticks) }
    }

    /// Categories at 0, 1, 2 and so on, from the left.
    pub(crate) fn columns(title: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let label = |(name, index): (_, u32)| {
            (f64::from(index), shorten(AsRef::as_ref(&name), MAX_LABEL_CHARS))
        };
        let ticks: Vec<_> = names.into_iter().zip(0..).map(label).collect();
        Self::with_ticks(title, (-0.6, ticks.len() as f64 - 0.4), ticks)
    }

    /// Categories at 0, 1, 2 and so on, from the top.
    pub(crate) fn rows(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let axis = Self::columns("", names);
        Self { ends: (axis.ends.1, axis.ends.0), ..axis }
    }

    /// Leaves room at both ends for marks that lie on them.
    pub(crate) fn padded(self) -> Self {
        let room = (self.ends.1 - self.ends.0) * 0.03;
        Self { ends: (self.ends.0 - room, self.ends.1 + room), ..self }
    }
}

/// The least and the greatest finite value.
fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|x| x.is_finite()).map(|x| (x, x));
    finite.reduce(|(low, high), (x, _)| (low.min(x), high.max(x))).unwrap_or((0.0, 1.0))
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let scaled = |x: f64| if self.logarithmic { x.ln() } else { x };
        let share =
            (scaled(*value) - scaled(self.ends.0)) / (scaled(self.ends.1) - scaled(self.ends.0));
        from + (share.clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match hint.weight().allow_light_points() {
            true => Vec::new(),
            false => self.ticks.iter().map(|&(place, _)| place).collect(),
        }
    }

    fn range(&self) -> Range<f64> {
        self.ends.0..self.ends.1
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|(place, _)| place == value);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> Vec<String> {
        axis.ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(Axis::linear("", 0.0, 1.0)), ["0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        assert_eq!(labels(Axis::counts("", 25)), ["1", "2", "5", "10", "20"]);
        assert_eq!(shorten("alphafold3-run-12", 9), "alph…n-12");
    }

    #[test]
    fn any_values_get_an_axis() {
        for values in [&[][..], &[0.5], &[f64::NAN], &[-1e308, 1e308], &[1e-320, 0.0], &[1e300]] {
            let axis = Axis::around("", values.iter().copied());
            assert!(axis.ends.0 < axis.ends.1 && !axis.ticks.is_empty(), "{values:?}");
        }
    }
}
