//! Solvent-accessible area, by counting dots on each sphere
//! (Shrake and Rupley 1973, doi:10.1016/0022-2836(73)90011-9).

use std::{array::from_fn, f32::consts::PI, sync::LazyLock};

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Grid, Point,
    tm_score::{LANES, load},
};

/// The radius of a water molecule, in ångströms.
const PROBE: f32 = 1.4;
const DOTS: usize = 512;

/// An even spread on the unit sphere (a golden spiral), eight dots at a time.
static UNIT_DOTS: LazyLock<[[[f32; LANES]; 3]; DOTS / LANES]> = LazyLock::new(|| {
    let dot = |index: usize| {
        let z = 1.0 - (2 * index + 1) as f64 / DOTS as f64;
        let angle = index as f64 * std::f64::consts::PI * (3.0 - 5f64.sqrt());
        (glam::DVec2::from_angle(angle) * (1.0 - z * z).sqrt()).extend(z).as_vec3()
    };
    from_fn(|block| from_fn(|axis| from_fn(|lane| dot(block * LANES + lane)[axis])))
});

/// An atom, as a ball.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sphere {
    /// Where it is.
    pub centre: Point,
    /// Its van der Waals radius, in ångströms.
    pub radius: f32,
}

/// The area in Å² that the centre of a water molecule can reach around each sphere.
pub fn accessible_areas(spheres: &[Sphere]) -> Vec<f64> {
    let body = Body::new(spheres);
    let area = |(index, sphere)| area(sphere, &[], &body.caps(sphere, Some(index))).1;
    spheres.iter().enumerate().map(area).collect()
}

/// The accessible area in Å² that two bodies lose on meeting, both sides added up.
///
/// ```
/// use abag::geometry::{Point, Sphere, buried_area};
/// let [a, b] = [0.0, 3.0].map(|x| Sphere { centre: Point::X * x, radius: 1.6 });
/// let two_caps = 2.0 * std::f64::consts::TAU * 3.0 * 1.5;
/// assert!((buried_area(&[a], &[b]) - two_caps).abs() < 1.0);
/// ```
pub fn buried_area(a: &[Sphere], b: &[Sphere]) -> f64 {
    let (a, b) = (Body::new(a), Body::new(b));
    a.area_under(&b) + b.area_under(&a)
}

/// The dots whose product with `axis` exceeds `level`: those that a neighbour covers.
struct Cap {
    axis: Point,
    level: f32,
}

struct Body<'a> {
    spheres: &'a [Sphere],
    grid: Grid,
    widest: f32,
}

impl<'a> Body<'a> {
    fn new(spheres: &'a [Sphere]) -> Self {
        let centres: Vec<Point> = spheres.iter().map(|sphere| sphere.centre).collect();
        let widest = spheres.iter().map(|sphere| sphere.radius).fold(0.0, f32::max) + PROBE;
        Self { spheres, grid: Grid::new(&centres, 2.0 * widest), widest }
    }

    /// What it covers of `sphere`, which may be one of its own.
    fn caps(&self, sphere: &Sphere, own: Option<usize>) -> Vec<Cap> {
        let (mut caps, radius) = (Vec::new(), sphere.radius + PROBE);
        self.grid.for_each_within(sphere.centre, radius + self.widest, |index, squared| {
            let (other, reach) = (self.spheres[index].centre, self.spheres[index].radius + PROBE);
            if Some(index) != own && squared < (radius + reach).powi(2) {
                let level = (radius * radius + squared - reach * reach) / (2.0 * radius);
                caps.push(Cap { axis: other - sphere.centre, level });
            }
        });
        caps
    }

    fn area_under(&self, other: &Self) -> f64 {
        let lost = self.spheres.iter().enumerate().filter_map(|(index, sphere)| {
            let covering = other.caps(sphere, None);
            (!covering.is_empty())
                .then(|| area(sphere, &covering, &self.caps(sphere, Some(index))).0)
        });
        lost.fold(0.0, |sum, area| sum + area)
    }
}

/// Of the area outside `own`, that which is under `other`, and all of it.
fn area(sphere: &Sphere, other: &[Cap], own: &[Cap]) -> (f64, f64) {
    let per_dot = f64::from(4.0 * PI * (sphere.radius + PROBE).powi(2)) / DOTS as f64;
    let (under, open) = dispatch!(Level::new(), simd => count_dots(simd, other, own));
    (f64::from(under) * per_dot, f64::from(open) * per_dot)
}

#[simd]
fn count_dots<S: Simd>(simd: S, other: &[Cap], own: &[Cap]) -> (u32, u32) {
    let (mut under, mut open) = (0, 0);
    for dots in UNIT_DOTS.iter() {
        let [x, y, z] = load(simd, dots);
        let mut covered = [0u8; 2];
        for (covered, caps) in covered.iter_mut().zip([other, own]) {
            for Cap { axis, level } in caps {
                *covered |=
                    (x * axis.x + y * axis.y + z * axis.z).simd_gt(*level).to_bitmask() as u8;
            }
        }
        under += (covered[0] & !covered[1]).count_ones();
        open += covered[1].count_zeros();
    }
    (under, open)
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn what_is_buried_is_what_the_parts_lose() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(4);
        let mut body = |x: f32| {
            let sphere = |_| Sphere {
                centre: Point::from_array([(); 3].map(|()| rng.random_range(0.0..12.0)))
                    + Point::X * x,
                radius: rng.random_range(1.4..1.9),
            };
            (0..80).map(sphere).collect::<Vec<_>>()
        };
        let (a, b) = (body(0.0), body(13.0));
        let total = |spheres: &[Sphere]| accessible_areas(spheres).iter().sum::<f64>();
        let lost = total(&a) + total(&b) - total(&[a.clone(), b.clone()].concat());
        assert!(lost > 100.0 && (buried_area(&a, &b) - lost).abs() < 1e-6);
        assert_eq!(buried_area(&a, &[]), 0.0);
    }

    #[test]
    fn a_lone_sphere_is_all_surface() {
        let areas = accessible_areas(&[Sphere { centre: Point::ONE, radius: 1.6 }]);
        assert!((areas[0] - 36.0 * std::f64::consts::PI).abs() < 1e-3);
    }
}
