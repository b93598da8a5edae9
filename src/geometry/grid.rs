//! Neighbour search on a uniform grid.

use std::ops::Range;

use glam::UVec3;

use super::Point;

/// Points binned into cells, for finding those near a position.
///
/// ```
/// use abag::geometry::{Grid, Point};
/// let grid = Grid::new(&[Point::ZERO, Point::splat(9.0)], 5.0);
/// let mut near = Vec::new();
/// grid.for_each_within(Point::X, 5.0, |index, _| near.push(index));
/// assert_eq!(near, [0]);
/// ```
#[derive(Debug, Clone)]
pub struct Grid {
    low: Point,
    high: Point,
    per_angstrom: f32,
    shape: UVec3,
    /// Where each cell begins in `sorted`; x varies fastest.
    starts: Vec<u32>,
    sorted: Vec<(Point, u32)>,
}

impl Grid {
    /// Bins `points` into cells of about `cell` ångströms, best set near the search radius.
    pub fn new(points: &[Point], cell: f32) -> Self {
        let first = points.first().copied().unwrap_or_default();
        let (low, high) =
            points.iter().fold((first, first), |(low, high), &p| (low.min(p), high.max(p)));
        // Far-flung points get larger cells, so that memory follows their number.
        let most_per_axis = (64.0 * points.len() as f32).cbrt().max(1.0);
        let per_angstrom = cell.max((high - low).max_element() / most_per_axis).max(0.01).recip();
        let shape = ((high - low) * per_angstrom).as_uvec3() + 1;
        let starts = vec![0; shape.element_product() as usize + 1];
        let mut grid =
            Self { low, high, per_angstrom, shape, starts, sorted: vec![(first, 0); points.len()] };
        let cells: Vec<usize> = points.iter().map(|&p| grid.index(grid.cell(p))).collect();
        cells.iter().for_each(|&cell| grid.starts[cell] += 1);
        for cell in 1..grid.starts.len() {
            grid.starts[cell] += grid.starts[cell - 1];
        }
        for (index, &cell) in cells.iter().enumerate().rev() {
            grid.starts[cell] -= 1;
            grid.sorted[grid.starts[cell] as usize] = (points[index], index as u32);
        }
        grid
    }

    fn cell(&self, point: Point) -> UVec3 {
        ((point - self.low) * self.per_angstrom).as_uvec3().min(self.shape - 1)
    }

    fn index(&self, cell: UVec3) -> usize {
        ((cell.z * self.shape.y + cell.y) * self.shape.x + cell.x) as usize
    }

    fn row(&self, from: UVec3, to_x: u32) -> Range<usize> {
        self.starts[self.index(from)] as usize
            ..self.starts[self.index(from.with_x(to_x)) + 1] as usize
    }

    /// Calls `visit(index, squared distance)` for each point closer to `centre` than `radius`.
    #[inline]
    pub fn for_each_within(&self, centre: Point, radius: f32, mut visit: impl FnMut(usize, f32)) {
        let limit = radius * radius;
        if centre.clamp(self.low, self.high).distance_squared(centre) >= limit {
            return;
        }
        let (from, to) = (self.cell(centre - radius), self.cell(centre + radius));
        for z in from.z..=to.z {
            for y in from.y..=to.y {
                for &(point, index) in &self.sorted[self.row(UVec3::new(from.x, y, z), to.x)] {
                    let squared = point.distance_squared(centre);
                    if squared < limit {
                        visit(index as usize, squared);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn it_finds_what_brute_force_finds() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(2);
        for (count, size) in [(0, 1.0), (1, 1.0), (300, 15.0), (50, 9000.0f32)] {
            let mut point = || Point::from_array([(); 3].map(|()| rng.random_range(-size..size)));
            let points: Vec<Point> = (0..count).map(|_| point()).collect();
            let grid = Grid::new(&points, 5.0);
            for radius in (1..60).map(|step| size * step as f32 / 50.0) {
                let (centre, mut found) = (point() * 1.3, Vec::new());
                grid.for_each_within(centre, radius, |index, _| found.push(index));
                found.sort_unstable();
                let near = |&i: &usize| points[i].distance_squared(centre) < radius * radius;
                assert_eq!(found, (0..count).filter(near).collect::<Vec<_>>());
            }
        }
    }
}
