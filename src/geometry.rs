//! Superposition, neighbour search, TM-score and surface area. Knows no biology.

mod grid;
mod superpose;
mod surface;
mod tm_align;
mod tm_score;

pub use grid::Grid;
pub(crate) use superpose::Moments;
pub use superpose::{Fit, rmsd, superpose};
pub use surface::{Sphere, accessible_areas, buried_area};
pub(crate) use tm_align::{Effort, Shape};
pub use tm_align::{TmAlignment, tm_align};
pub use tm_score::{tm_scale, tm_score};

/// A position in ångströms.
pub type Point = glam::Vec3;
/// A rotation and a shift; apply it with `transform_point3`.
pub type Transform = glam::Affine3A;
