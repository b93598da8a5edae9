//! A grid of panels under one legend.

use minijinja::Value;
use plotters::prelude::DrawingArea;

use super::{
    Color, Panel, PlotError, Shape, Stroke,
    axis::shorten,
    draw::{Area, Margins, document, text_width, units},
    palette::INK,
    panel::Mark,
};

/// A figure wraps its panels to stay about this wide: a journal's page, at a legible scale.
const MAX_WIDTH: f64 = 1000.0;
const KEY_HEIGHT: f64 = 20.0;
const SYMBOL_WIDTH: f64 = 20.0;

/// One entry of a legend.
#[derive(Debug, Clone)]
pub(crate) struct Key {
    label: String,
    marks: Vec<Mark>,
    color: Color,
}

impl Key {
    fn new(label: &str, mark: Mark, color: Color) -> Self {
        Self { marks: vec![mark], color, ..Self::text(label) }
    }

    pub(crate) fn text(label: &str) -> Self {
        Self { label: shorten(label, 48), marks: Vec::new(), color: INK }
    }

    pub(crate) fn line(label: &str, stroke: Stroke, color: Color) -> Self {
        Self::new(label, Mark::Line(vec![(1.0, 0.0), (SYMBOL_WIDTH, 0.0)], stroke), color)
    }

    pub(crate) fn point(label: &str, shape: Shape, color: Color) -> Self {
        Self::new(label, Mark::Points(vec![(SYMBOL_WIDTH - 6.0, 0.0)], shape), color)
    }

    pub(crate) fn block(label: &str, color: Color) -> Self {
        Self::new(label, Mark::Block((SYMBOL_WIDTH - 12.0, -6.0), (SYMBOL_WIDTH, 6.0)), color)
    }

    /// Puts a symbol on the line.
    pub(crate) fn marked(mut self, shape: Shape) -> Self {
        self.marks.push(Mark::Points(vec![(SYMBOL_WIDTH / 2.0, 0.0)], shape));
        self
    }

    fn width(&self) -> f64 {
        (SYMBOL_WIDTH + text_width(&self.label) + 14.0).ceil()
    }

    fn draw(&self, area: &Area, (left, top): (f64, f64)) -> Result<String, PlotError> {
        let place = |&(x, y): &(f64, f64)| (units(left + x), units(top + KEY_HEIGHT / 2.0 + y));
        self.marks.iter().try_for_each(|mark| mark.draw(area, self.color, place))?;
        Mark::Label((SYMBOL_WIDTH, 0.0), self.label.clone()).draw(area, INK, place)?;
        Ok(String::new())
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Figure {
    panels: Vec<Panel>,
    /// Each panel's plotting area, in pixels.
    size: (f64, f64),
    keys: Vec<Key>,
}

impl Figure {
    /// Panels whose plotting areas are each `size` pixels wide and high.
    pub(crate) fn new(panels: impl IntoIterator<Item = Panel>, size: (f64, f64)) -> Self {
        Self { panels: panels.into_iter().collect(), size, keys: Vec::new() }
    }

    pub(crate) fn legend(self, keys: impl IntoIterator<Item = Key>) -> Self {
        Self { keys: keys.into_iter().collect(), ..self }
    }

    /// Margins that suit every panel, so that they line up, and the size of a panel with them.
    fn layout(&self) -> (Margins, (f64, f64)) {
        let all: Vec<Margins> = self.panels.iter().map(|p| p.margins(self.size.0)).collect();
        let most = |side: fn(&Margins) -> f64| all.iter().map(side).fold(0.0, f64::max);
        let (left, right) = (most(|m| m.left), most(|m| m.right));
        let (top, bottom) = (most(|m| m.top), most(|m| m.bottom));
        let cell = ((left + self.size.0 + right).ceil(), (top + self.size.1 + bottom).ceil());
        (Margins { left, right, top, bottom }, cell)
    }

    /// The whole figure as one SVG document.
    pub(crate) fn svg(&self) -> Result<String, PlotError> {
        let (margins, cell) = self.layout();
        let count = self.panels.len().max(1);
        let rows = count.div_ceil(((MAX_WIDTH / cell.0) as usize).max(1));
        let columns = count.div_ceil(rows);
        let width = self.keys.iter().map(Key::width).fold(cell.0 * columns as f64, f64::max);
        let (mut corners, mut next) = (Vec::new(), (0.0, 2.0));
        for key in &self.keys {
            if next.0 + key.width() > width {
                next = (0.0, next.1 + KEY_HEIGHT);
            }
            corners.push(next);
            next.0 += key.width();
        }
        let top = corners.last().map_or(0.0, |(_, y)| y + KEY_HEIGHT + 2.0);
        document((width, top + cell.1 * rows as f64), |area| {
            let keys = self.keys.iter().zip(corners).map(|(key, corner)| key.draw(area, corner));
            let panels = self.panels.iter().enumerate().map(|(index, panel)| {
                let (column, row) = ((index % columns) as f64, (index / columns) as f64);
                let corner = (units(column * cell.0), units(top + row * cell.1));
                let size = (units(cell.0), units(cell.1));
                panel.draw(&DrawingArea::clone(area).shrink(corner, size), margins)
            });
            keys.chain(panels).collect()
        })
    }

    /// The figure for a template, which writes it with `{{ figure }}`. Each key and each panel is
    /// an SVG of its own, so that they wrap to fit the screen.
    pub(crate) fn html(&self) -> Result<Value, PlotError> {
        let (margins, cell) = self.layout();
        let key =
            |key: &Key| document((key.width(), KEY_HEIGHT), |area| key.draw(area, (0.0, 0.0)));
        let panel = |panel: &Panel| {
            let svg = document(cell, |area| panel.draw(area, margins))?;
            Ok(format!("<div style=\"--width:{}px\">{svg}</div>", cell.0))
        };
        let keys: String = self.keys.iter().map(key).collect::<Result<_, _>>()?;
        let panels: String = self.panels.iter().map(panel).collect::<Result<_, PlotError>>()?;
        let html = format!("<div class=\"keys\">{keys}</div><div class=\"panels\">{panels}</div>");
        Ok(Value::from_safe_string(html))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Axis, *};

    #[test]
    fn names_stay_text() {
        let name = "<script>\u{1}&";
        let bars = Panel::bars(name, name, &[(name, 3.0)]);
        let counts = Panel::histogram("", Axis::linear("", 0.0, 1.0), "", &[1.0, f64::NAN], 4);
        let figure = Figure::new([bars, counts], (200.0, 100.0)).legend([Key::block(name, INK)]);
        for text in [figure.svg().unwrap(), figure.html().unwrap().to_string()] {
            assert_eq!(text.matches(">&lt;script&gt;&amp;</text>").count(), 4, "{text}");
            assert!(!text.contains("<script") && !text.contains('\u{1}'));
        }
    }
}
