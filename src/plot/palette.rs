//! Colours that stay distinct under the common kinds of colour blindness.

pub(crate) use plotters::style::RGBColor as Color;

pub(crate) const INK: Color = Color(0x22, 0x26, 0x2b);
pub(crate) const GREY: Color = Color(0x80, 0x86, 0x8e);
pub(crate) const PALE: Color = Color(0xc9, 0xcd, 0xd3);
pub(crate) const GRID: Color = Color(0xe9, 0xeb, 0xee);
pub(crate) const WHITE: Color = Color(0xff, 0xff, 0xff);
pub(crate) const BLUE: Color = Color(0x00, 0x72, 0xb2);
pub(crate) const RED: Color = Color(0xd5, 0x5e, 0x00);
pub(crate) const GREEN: Color = Color(0x00, 0x9e, 0x73);
pub(crate) const AMBER: Color = Color(0xe6, 0x9f, 0x00);

/// Okabe and Ito's colours less the yellow, then some of Paul Tol's.
const SERIES: [Color; 10] = [
    BLUE,
    RED,
    GREEN,
    Color(0xcc, 0x79, 0xa7),
    AMBER,
    Color(0x56, 0xb4, 0xe9),
    Color(0x33, 0x22, 0x88),
    Color(0x88, 0x22, 0x55),
    Color(0x99, 0x99, 0x33),
    Color(0x44, 0x44, 0x44),
];

const RAMP: [Color; 5] = [
    Color(0xf4, 0xf9, 0xfc),
    Color(0xb5, 0xd6, 0xea),
    Color(0x5b, 0xa3, 0xd0),
    Color(0x1c, 0x66, 0xaa),
    Color(0x0a, 0x2a, 0x5e),
];

/// The colour of one of several series.
pub(crate) fn series(index: usize) -> Color {
    SERIES[index % SERIES.len()]
}

/// Blue that darkens evenly from 0 to 1.
pub(crate) fn ramp(share: f64) -> Color {
    let place = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let step = (place as usize).min(RAMP.len() - 2);
    let (from, to) = (RAMP[step], RAMP[step + 1]);
    let mix = |a: u8, b: u8| {
        (f64::from(a) + (f64::from(b) - f64::from(a)) * (place - step as f64)).round() as u8
    };
    Color(mix(from.0, to.0), mix(from.1, to.1), mix(from.2, to.2))
}
