//! Least-squares superposition, by the quaternion characteristic polynomial
//! (Theobald 2005, doi:10.1107/S0108767305015266).

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

use super::{Point, Transform};

/// The best rigid motion of one set of points onto another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fit {
    /// Moves the mobile points onto the fixed ones.
    pub transform: Transform,
    /// What is left of the distance between them.
    pub rmsd: f64,
}

/// Fits `(mobile, fixed)` pairs; `None` when there are none.
///
/// ```
/// use abag::geometry::{Point, superpose};
/// let fixed = [Point::X, Point::Y, Point::Z];
/// let fit = superpose(fixed.map(|p| (p + 5.0, p))).unwrap();
/// assert!(fit.rmsd < 1e-6);
/// ```
pub fn superpose(pairs: impl IntoIterator<Item = (Point, Point)>) -> Option<Fit> {
    let mut sums = Moments::default();
    pairs.into_iter().for_each(|(mobile, fixed)| sums.add(mobile, fixed));
    sums.fit()
}

/// The root-mean-square distance of `(mobile, fixed)` pairs after `transform`.
pub fn rmsd(pairs: impl IntoIterator<Item = (Point, Point)>, transform: &Transform) -> Option<f64> {
    let (count, sum) = pairs.into_iter().fold((0u32, 0.0), |(count, sum), (mobile, fixed)| {
        (count + 1, sum + f64::from(transform.transform_point3(mobile).distance_squared(fixed)))
    });
    (count > 0).then(|| (sum / f64::from(count)).sqrt())
}

/// The (weighted) sums over pairs from which a fit follows.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moments {
    pub(crate) weight: f64,
    pub(crate) mobile: DVec3,
    pub(crate) fixed: DVec3,
    /// `products[i]` sums `mobile[i] * fixed`.
    pub(crate) products: [DVec3; 3],
    /// The squared lengths of both; only the RMSD needs it.
    pub(crate) squares: f64,
}

impl Moments {
    #[inline]
    pub(crate) fn add(&mut self, mobile: Point, fixed: Point) {
        let (mobile, fixed) = (mobile.as_dvec3(), fixed.as_dvec3());
        self.weight += 1.0;
        self.mobile += mobile;
        self.fixed += fixed;
        for axis in 0..3 {
            self.products[axis] += mobile[axis] * fixed;
        }
        self.squares += mobile.length_squared() + fixed.length_squared();
    }

    pub(crate) fn fit(&self) -> Option<Fit> {
        let motion = self.motion()?;
        Some(Fit { transform: motion.as_affine3a(), rmsd: self.rmsd_after(&motion)? })
    }

    /// The best motion of the mobile points onto the fixed ones.
    pub(crate) fn motion(&self) -> Option<DAffine3> {
        (self.weight > 0.0).then(|| {
            let (mobile, fixed) = (self.mobile / self.weight, self.fixed / self.weight);
            let covariance = [0, 1, 2].map(|axis| self.products[axis] - mobile[axis] * self.fixed);
            let matrix = DMat3::from_quat(best_rotation(covariance));
            DAffine3::from_mat3_translation(matrix, fixed - matrix * mobile)
        })
    }

    /// The RMSD that any rigid motion leaves.
    pub(crate) fn rmsd_after(&self, motion: &DAffine3) -> Option<f64> {
        let (matrix, shift) = (motion.matrix3, motion.translation);
        let overlap: f64 = (0..3).map(|axis| matrix.col(axis).dot(self.products[axis])).sum();
        let shifted = shift.dot(self.weight * shift + 2.0 * (matrix * self.mobile - self.fixed));
        let sum = self.squares + shifted - 2.0 * overlap;
        // What is left below this is rounding, and an exact copy should get exactly 0.
        let sum = if sum < self.squares * 1e-13 { 0.0 } else { sum };
        (self.weight > 0.0).then(|| (sum / self.weight).sqrt())
    }

    /// The RMSD after the best motion.
    pub(crate) fn least_rmsd(&self) -> Option<f64> {
        self.rmsd_after(&self.motion()?)
    }
}

impl std::iter::Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            weight: a.weight + b.weight,
            mobile: a.mobile + b.mobile,
            fixed: a.fixed + b.fixed,
            products: [0, 1, 2].map(|axis| a.products[axis] + b.products[axis]),
            squares: a.squares + b.squares,
        })
    }
}

/// The top eigenvector of Horn's key matrix as a rotation.
fn best_rotation([x, y, z]: [DVec3; 3]) -> DQuat {
    let scale = (x.length_squared() + y.length_squared() + z.length_squared()).sqrt();
    if scale < 1e-12 {
        return DQuat::IDENTITY;
    }
    let [x, y, z] = [x, y, z].map(|row| row / scale);
    let key = DMat4::from_cols_array_2d(&[
        [x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
        [x.y + y.x, y.y - x.x - z.z, y.z + z.y, z.x - x.z],
        [z.x + x.z, y.z + z.y, z.z - x.x - y.y, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, x.x + y.y + z.z],
    ]);
    // Newton's method from above, on t⁴ - 2t² + linear·t + constant.
    let (linear, constant) = (-8.0 * x.dot(y.cross(z)), key.determinant());
    let mut top = 3f64.sqrt() + 1e-6;
    for _ in 0..60 {
        let square = top * top;
        let step = ((square - 2.0) * square + linear * top + constant)
            / (4.0 * (square - 1.0) * top + linear);
        if step.is_nan() || step < 1e-11 {
            break;
        }
        top -= step;
    }
    // Inverse iteration, shifted just off the eigenvalue so that points in a line still work.
    let inverse = (DMat4::from_diagonal(DVec4::splat(top + 1e-5)) - key).inverse();
    let longest = (0..4)
        .map(|c| inverse.col(c))
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let vector =
        longest.and_then(|v| (inverse * (inverse * v)).try_normalize()).unwrap_or(DVec4::W);
    DQuat::from_vec4(vector)
}

#[cfg(test)]
mod tests {
    use glam::Quat;
    use rand::prelude::*;

    use super::*;

    #[test]
    fn no_nearby_motion_fits_better() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut point =
            |size: f32| Point::from_array([(); 3].map(|()| rng.random_range(-size..=size)));
        for case in 0..400 {
            let motion = Transform::from_rotation_translation(
                Quat::from_scaled_axis(point(3.0)),
                point(90.0),
            );
            let noise = (case % 4) as f32;
            let pairs: Vec<_> = (0..1 + case % 23)
                .map(|_| {
                    let fixed = point(20.0);
                    (motion.transform_point3(fixed) + point(noise), fixed)
                })
                .collect();
            let fit = superpose(pairs.clone()).unwrap();
            assert!(
                (rmsd(pairs.clone(), &fit.transform).unwrap() - fit.rmsd).abs() < 1e-3,
                "case {case}"
            );
            assert!(noise > 0.0 || fit.rmsd < 1e-3, "case {case}");
            let nudged = Transform::from_quat(Quat::from_scaled_axis(point(0.02))) * fit.transform;
            for other in [nudged, motion.inverse()] {
                assert!(rmsd(pairs.clone(), &other).unwrap() > fit.rmsd - 1e-3, "case {case}");
            }
        }
    }

    #[test]
    fn a_mirror_image_does_not_fit() {
        let points = [Point::ZERO, Point::X, Point::Y * 2.0, Point::Z * 3.0];
        assert!(superpose(points.map(|p| (-p, p))).unwrap().rmsd > 0.3);
    }
}
