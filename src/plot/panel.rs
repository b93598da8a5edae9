//! One pair of axes, and the marks on it. Sizes are in CSS pixels.

use super::{
    Axis, Color,
    palette::{self, INK, WHITE},
    raster::Raster,
};

pub(super) type Point = (f64, f64);

/// The symbol of a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Dot,
    Square,
    Triangle,
    Diamond,
    Ring,
    /// An upright dash.
    Tick,
    /// Small and translucent, for a crowd.
    Speck,
}

impl Shape {
    /// The symbol of one of several series, so that colour is not all that tells them apart.
    pub(crate) fn series(index: usize) -> Self {
        [Self::Dot, Self::Square, Self::Triangle, Self::Diamond][index % 4]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stroke {
    Bold,
    Thin,
    Dashed,
}

#[derive(Debug, Clone)]
pub(super) enum Mark {
    Line(Vec<Point>, Stroke),
    /// A translucent polygon.
    Area(Vec<Point>),
    Points(Vec<Point>, Shape),
    Block(Point, Point),
    /// Text that starts just right of a point.
    Label(Point, String),
}

/// Marks are drawn in the order that they are added.
#[derive(Debug, Clone)]
pub(crate) struct Panel {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) marks: Vec<(Mark, Color)>,
    /// A picture that fills the plotting area, under the marks.
    pub(super) raster: Option<Raster>,
}

impl Panel {
    pub(crate) fn new(title: &str, x: Axis, y: Axis) -> Self {
        Self { title: title.to_owned(), x, y, marks: Vec::new(), raster: None }
    }

    /// Horizontal bars from the top down, each with its value written beside it.
    pub(crate) fn bars(title: &str, quantity: &str, bars: &[(impl AsRef<str>, f64)]) -> Self {
        let x = Axis::from_zero(quantity, bars.iter().map(|(_, value)| value * 1.12));
        let mut panel = Self::new(title, x, Axis::rows(bars.iter().map(|(name, _)| name)));
        for (row, &(_, value)) in (0..).map(f64::from).zip(bars) {
            panel.block((0.0, row - 0.36), (value, row + 0.36), palette::BLUE);
            panel.label((value, row), &((value * 100.0).round() / 100.0).to_string());
        }
        panel
    }

    /// Counts of `values` in equal bins along `x`; those beyond an end fall in its bin.
    pub(crate) fn histogram(title: &str, x: Axis, y: &str, values: &[f64], bins: usize) -> Self {
        let mut counts = vec![0.0; bins.max(1)];
        let (start, width) = (x.ends.0, (x.ends.1 - x.ends.0) / counts.len() as f64);
        for value in values.iter().filter(|value| value.is_finite()) {
            counts[(((value - start) / width) as usize).min(bins.saturating_sub(1))] += 1.0;
        }
        let y = Axis::from_zero(y, counts.iter().copied().chain([5.0]));
        let mut panel = Self::new(title, Axis { grid: false, ..x }.padded(), y);
        for (bin, count) in (0..).map(f64::from).zip(counts).filter(|&(_, count)| count > 0.0) {
            let edge = |share: f64| start + (bin + share) * width;
            panel.block((edge(0.04), 0.0), (edge(0.96), count), palette::BLUE);
        }
        panel
    }

    /// The values at the left and the right, and at the bottom and the top.
    pub(crate) fn ends(&self) -> (Point, Point) {
        (self.x.ends, self.y.ends)
    }

    pub(crate) fn line(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        stroke: Stroke,
        color: Color,
    ) {
        self.marks.push((Mark::Line(points.into_iter().collect(), stroke), color));
    }

    /// A dashed line across the panel at this height.
    pub(crate) fn level(&mut self, y: f64, color: Color) {
        self.line([(self.x.ends.0, y), (self.x.ends.1, y)], Stroke::Dashed, color);
    }

    /// A dashed line up the panel at this place.
    pub(crate) fn upright(&mut self, x: f64, color: Color) {
        self.line([(x, self.y.ends.0), (x, self.y.ends.1)], Stroke::Dashed, color);
    }

    /// A translucent band through each `(x, (low, high))`.
    pub(crate) fn band(&mut self, spans: impl IntoIterator<Item = (f64, Point)>, color: Color) {
        let (lower, upper): (Vec<_>, Vec<_>) =
            spans.into_iter().map(|(x, (low, high))| ((x, low), (x, high))).unzip();
        self.marks
            .push((Mark::Area(lower.into_iter().chain(upper.into_iter().rev()).collect()), color));
    }

    pub(crate) fn points(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        shape: Shape,
        color: Color,
    ) {
        self.marks.push((Mark::Points(points.into_iter().collect(), shape), color));
    }

    /// A filled rectangle between opposite corners: a bar, or a cell of a strip or a heat map.
    pub(crate) fn block(&mut self, from: Point, to: Point, color: Color) {
        self.marks.push((Mark::Block(from, to), color));
    }

    /// An upright box plot of five ascending quantiles.
    pub(crate) fn whiskers(&mut self, x: f64, [least, low, median, high, most]: [f64; 5]) {
        self.line([(x, least), (x, most)], Stroke::Thin, INK);
        self.block((x - 0.28, low), (x + 0.28, high), palette::ramp(0.4));
        self.line([(x - 0.28, median), (x + 0.28, median)], Stroke::Bold, INK);
    }

    /// Text that starts just right of a point.
    pub(crate) fn label(&mut self, at: Point, text: &str) {
        self.marks.push((Mark::Label(at, text.to_owned()), INK));
    }

    /// A line that shows on any ground.
    pub(super) fn divider(&mut self, ends: [Point; 2]) {
        self.line(ends, Stroke::Bold, WHITE);
        self.line(ends, Stroke::Thin, INK);
    }
}
