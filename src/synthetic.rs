//! Generated entries and models, for the demo, the tests and the benchmarks.
//!
//! Nothing here is data. Frameworks are germline, CDRs and antigens are random, and each fold is a
//! random compact chain with true bond geometry. The same seed gives the same bytes.
//!
//! ```
//! use abag::synthetic::{Antibody, Antigen, Complex, Model, Quality};
//! let reference = Complex::new(Antibody::Fv, Antigen::Monomer, 1).structure();
//! let model = Model::new(&reference, &["H", "L"], Quality::displaced(2.0), 7);
//! assert_eq!(model.structure.chains.len(), 3);
//! ```

mod alphafold3;
mod case;
mod complex;
mod fold;
mod germline;
mod model;
mod source;
mod submission;

use glam::Quat;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

pub use case::Case;
pub use complex::{Antibody, Antigen, Complex};
pub use model::{Model, Quality};
pub use source::{Planted, Source, SourceFiles};
pub use submission::{Layout, Submission, SubmissionError};

use crate::geometry::Point;

/// One of a seed's independent streams, so that no item depends on the order of work.
fn stream(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}

/// A point of the cube from -1 to 1.
fn jitter(rng: &mut impl Rng) -> Point {
    Point::from_array([(); 3].map(|()| rng.random_range(-1.0..1.0)))
}

fn direction(rng: &mut impl Rng) -> Point {
    jitter(rng).normalize_or(Point::X)
}

fn orientation(rng: &mut impl Rng) -> Quat {
    Quat::from_axis_angle(direction(rng), rng.random_range(0.0..std::f32::consts::PI))
}
