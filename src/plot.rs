//! Figures as SVG, and the frame of every HTML page.
//!
//! A figure is a grid of panels, and a panel is two axes with marks on them, so that lines with
//! bands, bars, histograms, strips, scatter plots and heat maps are all drawn by one piece of code.
//!
//! ```
//! use abag::plot::{ChainSpan, aligned_error_figure};
//!
//! let chains = [ChainSpan::new("H", 0..1), ChainSpan::new("A", 1..2)];
//! let (pae, true_error) = ([0.0, 9.0, 8.0, 0.0], [0.0, 25.0, 21.0, 0.0]);
//! let svg = aligned_error_figure(Some(&pae), &true_error, &chains)?;
//! assert!(svg.starts_with("<svg"));
//! # Ok::<(), abag::plot::PlotError>(())
//! ```

mod aligned_error;
mod axis;
mod draw;
mod figure;
pub(crate) mod page;
pub(crate) mod palette;
mod panel;
mod raster;

pub use aligned_error::{ChainSpan, aligned_error_figure};
pub(crate) use axis::Axis;
pub(crate) use figure::{Figure, Key};
pub(crate) use palette::Color;
pub(crate) use panel::{Panel, Shape, Stroke};

/// Why a figure or a page cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum PlotError {
    /// The numbers do not fit the figure, or the drawing failed.
    #[error("cannot draw the figure: {0}")]
    Figure(String),
    /// A template does not fit its values.
    #[error("cannot make the page: {0}")]
    Page(String),
}
