//! Panels and symbols, drawn with plotters.

use plotters::{
    coord::{Shift, ranged1d::Ranged},
    element::DashedPathElement,
    prelude::{
        ChartBuilder, Circle, Color as _, DrawingArea, DrawingAreaErrorKind, FontStyle,
        IntoDrawingArea, IntoFont, PathElement, Polygon, Rectangle, SVGBackend, TextStyle,
    },
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{
    Color, Panel, PlotError, Shape, Stroke,
    axis::shorten,
    palette::{GREY, GRID, INK, WHITE},
    panel::Mark,
};

/// Plotters places everything at whole units, so a pixel is several of them.
const UNITS_PER_PIXEL: f64 = 5.0;
const FONT: &str = "Arial, sans-serif";
const TEXT_SIZE: f64 = 12.0;
const TITLE_SIZE: f64 = 13.0;
/// Plotters divides a font's size by this when it writes SVG.
const FONT_SHRINK: f64 = 1.24;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Pixel = (i32, i32);

impl From<DrawingAreaErrorKind<std::io::Error>> for PlotError {
    fn from(error: DrawingAreaErrorKind<std::io::Error>) -> Self {
        Self::Figure(error.to_string())
    }
}

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

/// About how many pixels wide some text is; no font is at hand to measure it with.
pub(super) fn text_width(text: &str) -> f64 {
    let em = |c: char| match c {
        'f' | 'i' | 'j' | 'l' | 'r' | 't' | ' ' | '.' | ',' | '-' | '(' | ')' => 0.32,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '\u{2e80}'.. => 0.95,
        'A'..='Z' => 0.72,
        _ => 0.58,
    };
    text.chars().map(em).sum::<f64>() * TEXT_SIZE
}

/// Text shortened to about this many pixels.
fn fit(text: &str, width: f64) -> String {
    shorten(text, (text.chars().count() as f64 * width / text_width(text)) as usize)
}

fn font(size: f64, style: FontStyle) -> TextStyle<'static> {
    (FONT, size * UNITS_PER_PIXEL * FONT_SHRINK, style).into_font().color(&INK)
}

/// An SVG document of this size in pixels. `draw` returns elements to put under what it drew.
pub(super) fn document(
    (width, height): (f64, f64),
    draw: impl FnOnce(&Area) -> Result<String, PlotError>,
) -> Result<String, PlotError> {
    let (mut drawn, size) = (String::new(), (units(width) as u32, units(height) as u32));
    let under = draw(&SVGBackend::with_string(&mut drawn, size).into_drawing_area())?;
    let body = drawn.split_once('\n').map_or("", |(_, body)| body);
    // Users' text may hold control characters, which XML forbids.
    let body = body.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "");
    let body = body.replace(" opacity=\"1\"", "").replace(" stroke=\"none\"", "");
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
         viewBox=\"0 0 {0} {1}\" stroke-linejoin=\"round\">\
         <style>rect{{shape-rendering:crispEdges}}</style>\
         <rect width=\"{0}\" height=\"{1}\" fill=\"#FFF\"/>{under}{body}\n",
        size.0, size.1
    ))
}

/// The pixels around a panel's plotting area.
#[derive(Debug, Clone, Copy)]
pub(super) struct Margins {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Panel {
    /// Whether the labels along the bottom must stand upright to fit in this width.
    fn is_crowded(&self, width: f64) -> bool {
        let place = |x: &f64| f64::from(self.x.map(x, (0, units(width)))) / UNITS_PER_PIXEL;
        self.x.ticks.windows(2).any(|pair| {
            (place(&pair[1].0) - place(&pair[0].0)).abs()
                < (text_width(&pair[0].1) + text_width(&pair[1].1)) / 2.0 + 1.0
        })
    }

    pub(super) fn margins(&self, width: f64) -> Margins {
        let widest = |ticks: &[(f64, String)]| {
            ticks.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max)
        };
        let room = |title: &str| if title.is_empty() { 0.0 } else { 19.0 };
        let labels = match self.is_crowded(width) {
            true => widest(&self.x.ticks),
            false if self.x.ticks.is_empty() => 0.0,
            false => TEXT_SIZE,
        };
        Margins {
            left: (widest(&self.y.ticks) + 14.0 + room(&self.y.title)).ceil(),
            right: 16.0,
            top: 8.0 + room(&self.title),
            bottom: (labels + 15.0 + room(&self.x.title)).ceil(),
        }
    }

    /// Draws the panel, and returns the SVG element of its raster, if any.
    pub(super) fn draw(&self, area: &Area, margins: Margins) -> Result<String, PlotError> {
        let (full_width, full_height) = area.dim_in_pixel();
        let width = f64::from(full_width) / UNITS_PER_PIXEL - margins.left - margins.right;
        let height = f64::from(full_height) / UNITS_PER_PIXEL - margins.top - margins.bottom;
        let crowded = self.is_crowded(width);
        let mut chart = ChartBuilder::on(area)
            .margin_top(units(margins.top))
            .margin_right(units(margins.right))
            .margin_bottom(units(6.0))
            .margin_left(units(4.0))
            .y_label_area_size(units(margins.left - 4.0))
            .x_label_area_size(units(margins.bottom - 6.0))
            .build_cartesian_2d(self.x.clone(), self.y.clone())?;
        let (text, blank) = (font(TEXT_SIZE, FontStyle::Normal), |_: &f64| String::new());
        let mut mesh = chart.configure_mesh();
        mesh.label_style(text.clone())
            .axis_style(GREY.stroke_width(units(0.8) as u32))
            .bold_line_style(GRID.stroke_width(units(0.8) as u32))
            .set_all_tick_mark_size(units(3.0))
            .x_desc(fit(&self.x.title, width + margins.right))
            .y_desc(fit(&self.y.title, height + margins.top));
        if !self.x.grid {
            mesh.disable_x_mesh();
        }
        if !self.y.grid {
            mesh.disable_y_mesh();
        }
        if crowded {
            mesh.x_label_formatter(&blank);
        }
        mesh.draw()?;

        let origin = area.get_base_pixel();
        let place = |point: &(f64, f64)| {
            let (x, y) = chart.backend_coord(point);
            (x - origin.0, y - origin.1)
        };
        if crowded {
            let turned = text.transform(plotters::style::FontTransform::Rotate270);
            let style = turned.pos(Pos::new(HPos::Right, VPos::Center));
            for (x, label) in &self.x.ticks {
                let top = full_height as i32 - units(margins.bottom - 6.0);
                area.draw_text(label, &style, (place(&(*x, self.y.ends.0)).0, top))?;
            }
        }
        let title = fit(&self.title, width * TEXT_SIZE / TITLE_SIZE);
        let corner = (units(margins.left), units(margins.top - 19.0));
        area.draw_text(&title, &font(TITLE_SIZE, FontStyle::Bold), corner)?;
        self.marks.iter().try_for_each(|(mark, color)| mark.draw(area, *color, place))?;
        let under =
            self.raster.as_ref().map(|r| r.element(chart.plotting_area().get_pixel_range()));
        Ok(under.transpose()?.unwrap_or_default())
    }
}

impl Mark {
    pub(super) fn draw(
        &self,
        area: &Area,
        color: Color,
        place: impl Fn(&(f64, f64)) -> Pixel,
    ) -> Result<(), PlotError> {
        let path = |points: &[(f64, f64)]| -> Vec<Pixel> {
            points.iter().filter(|(x, y)| x.is_finite() && y.is_finite()).map(&place).collect()
        };
        let pen = |width| color.stroke_width(units(width) as u32);
        match self {
            Self::Line(points, Stroke::Bold) => {
                area.draw(&PathElement::new(path(points), pen(1.8)))
            }
            Self::Line(points, Stroke::Thin) => {
                area.draw(&PathElement::new(path(points), pen(1.0)))
            }
            Self::Line(points, Stroke::Dashed) => {
                area.draw(&DashedPathElement::new(path(points), units(5.0), units(4.0), pen(1.0)))
            }
            Self::Area(points) => area.draw(&Polygon::new(path(points), color.mix(0.16))),
            Self::Block(from, to) => {
                area.draw(&Rectangle::new([place(from), place(to)], color.filled()))
            }
            Self::Points(points, shape) => {
                path(points).into_iter().try_for_each(|at| symbol(area, at, *shape, color))
            }
            Self::Label(at, text) => {
                let style =
                    font(TEXT_SIZE, FontStyle::Normal).pos(Pos::new(HPos::Left, VPos::Center));
                area.draw_text(text, &style, (place(at).0 + units(4.0), place(at).1 + units(1.0)))
            }
        }?;
        Ok(())
    }
}

fn symbol(
    area: &Area,
    (x, y): Pixel,
    shape: Shape,
    color: Color,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let polygon = |corners: &[(f64, f64)]| {
        let corners: Vec<_> =
            corners.iter().map(|&(dx, dy)| (x + units(dx), y + units(dy))).collect();
        area.draw(&Polygon::new(corners, color))
    };
    let circle = |radius, style| area.draw(&Circle::new((x, y), units(radius), style));
    match shape {
        Shape::Dot => circle(3.2, color.filled()),
        Shape::Speck => circle(2.4, color.mix(0.55).filled()),
        Shape::Ring => circle(3.8, color.filled()).and_then(|()| circle(2.4, WHITE.filled())),
        Shape::Square => polygon(&[(-2.8, -2.8), (2.8, -2.8), (2.8, 2.8), (-2.8, 2.8)]),
        Shape::Triangle => polygon(&[(0.0, -4.0), (3.8, 3.0), (-3.8, 3.0)]),
        Shape::Diamond => polygon(&[(0.0, -4.0), (3.6, 0.0), (0.0, 4.0), (-3.6, 0.0)]),
        Shape::Tick => polygon(&[(-0.9, -5.0), (0.9, -5.0), (0.9, 5.0), (-0.9, 5.0)]),
    }
}
