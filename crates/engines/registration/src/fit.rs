//! Moves a frame until it lies best over a picture: Lucas-Kanade under a homography, with sprites
//! and other outliers weighted down.

use moments_index::dot;

use crate::plane::Plane;
use crate::quad::Quad;

/// Two shifts, two stretches, two shears and two of perspective.
const TERMS: usize = 8;
/// How much the last four are held back, as most pictures have none of them.
const PERSPECTIVE_DAMPING: f32 = 0.02;
const DAMPING: f32 = 0.002;
/// A step of fewer pixels than this ends the fit.
const SETTLED: f32 = 0.02;
/// The fewest points in a layer.
const LEAST_LAYER_POINTS: usize = 24;
/// About the contrast of a distant background.
const FAINT: f32 = 4.0;
/// One pixel is kept from each square of this side.
const CELL: usize = 3;

/// A picture at one size, with the pixels that say most about where it lies.
pub(crate) struct Level {
    pub plane: Plane,
    points: Vec<Point>,
}

struct Point {
    at: [f32; 2],
    value: f32,
    /// What each term adds to the value.
    slopes: [f32; TERMS],
}

/// How far each term moves a point, along both axes.
fn motions([x, y]: [f32; 2]) -> [[f32; TERMS]; 2] {
    let (x, y) = (2.0 * x - 1.0, 2.0 * y - 1.0);
    [
        [1.0, 0.0, x, 0.0, y, 0.0, x * x, x * y],
        [0.0, 1.0, 0.0, y, 0.0, x, x * y, y * y],
    ]
}

impl Level {
    /// Keeps at most `count` points.
    pub fn new(plane: Plane, count: usize) -> Self {
        let value = |x: usize, y: usize| plane.values[y * plane.width + x];
        let slope = |x, y| {
            [
                value(x + 1, y) - value(x - 1, y),
                value(x, y + 1) - value(x, y - 1),
            ]
        };
        let mut steepest = Vec::new();
        for top in (2..plane.height - CELL - 1).step_by(CELL) {
            for left in (2..plane.width - CELL - 1).step_by(CELL) {
                let cell = (0..CELL * CELL).map(|at| (left + at % CELL, top + at / CELL));
                let rated =
                    cell.map(|(x, y)| (slope(x, y).map(f32::abs).iter().sum::<f32>(), x, y));
                steepest.extend(rated.max_by(|a, b| a.0.total_cmp(&b.0)));
            }
        }
        steepest.sort_by(|a, b| b.0.total_cmp(&a.0));
        let point = |&(_, x, y): &(f32, usize, usize)| {
            let (at, [across, down]) = (plane.centre(x, y), slope(x, y));
            let [of_x, of_y] = motions(at);
            let slopes =
                std::array::from_fn(|term| (across * of_x[term] + down * of_y[term]) / 2.0);
            Point {
                at,
                value: value(x, y),
                slopes,
            }
        };
        Self {
            points: steepest.iter().take(count).map(point).collect(),
            plane,
        }
    }

    /// The picture's points that a frame covers, each with the frame's value.
    fn pairs(&self, frame: &Plane, quad: &Quad) -> Vec<(&Point, f32)> {
        let homography = quad.homography();
        (self.points.iter())
            .filter_map(|point| Some((point, frame.seen(&homography, point.at)?)))
            .collect()
    }

    /// The correlation at its points. Those outside the frame count against it.
    pub fn correlation(&self, frame: &Plane, quad: &Quad) -> f32 {
        let ours: f32 = self
            .points
            .iter()
            .map(|point| point.value * point.value)
            .sum();
        let (both, theirs) = products(&self.pairs(frame, quad));
        both / ((ours + 1.0) * (theirs + 1.0)).sqrt()
    }

    /// The share of its points at which a frame has nearly the same value. Unlike the correlation,
    /// this is not ruled by a bright status bar.
    pub fn agreement(&self, frame: &Plane, quad: &Quad) -> f32 {
        let pairs = self.pairs(frame, quad);
        let ours: f32 = pairs.iter().map(|(point, _)| point.value.abs()).sum();
        let gain = (ours + 1.0) / (pairs.iter().map(|pair| pair.1.abs()).sum::<f32>() + 1.0);
        let near = |(point, value): &(&Point, f32)| {
            let steepness = point.slopes[0].abs() + point.slopes[1].abs();
            let error =
                (point.value - gain * value) / (0.3 * (point.value.abs() + steepness) + 0.5);
            1.0 / (1.0 + error * error)
        };
        pairs.iter().map(near).sum::<f32>() / self.points.len().max(1) as f32
    }

    /// Where the picture lies in a frame, from a start that is within about two pixels.
    pub fn fit(&self, frame: &Plane, mut quad: Quad, steps: usize) -> Quad {
        for _ in 0..steps {
            let pairs = self.pairs(frame, &quad);
            let (_, theirs) = products(&pairs);
            let ours: f32 = pairs
                .iter()
                .map(|(point, _)| point.value * point.value)
                .sum();
            let gain = ((ours + 1.0) / (theirs + 1.0)).sqrt();
            let error = |(point, value): &(&Point, f32)| point.value - gain * value;
            let typical =
                pairs.iter().map(|pair| error(pair).abs()).sum::<f32>() / pairs.len() as f32;
            let (mut matrix, mut sums) = ([[0.0; TERMS]; TERMS], [0.0; TERMS]);
            for pair in &pairs {
                let weight = 1.0 / (1.0 + (error(pair) / (typical + 0.1)).powi(2) / 2.0);
                let weighted = pair.0.slopes.map(|slope| weight * slope);
                for ((row, sum), slope) in matrix.iter_mut().zip(&mut sums).zip(weighted) {
                    *row = std::array::from_fn(|term| row[term] + slope * pair.0.slopes[term]);
                    *sum += slope * error(pair);
                }
            }
            let step = solve(matrix, sums);
            let size = [self.plane.width as f32, self.plane.height as f32];
            let moved = |corner: [f32; 2]| {
                let pixels = motions(corner).map(|motion| dot(&motion, &step));
                [0, 1].map(|axis| corner[axis] + pixels[axis].clamp(-2.0, 2.0) / size[axis])
            };
            let next = quad.part(Quad(Quad::WHOLE.0.map(moved)));
            if !next.is_convex() {
                break;
            }
            let is_settled = next.distance(&quad) * size[0] < SETTLED;
            quad = next;
            if is_settled {
                break;
            }
        }
        quad
    }

    /// The shift of a frame under which some of the picture's points differ least from it, if
    /// there are enough of those for a layer. It is within so many pixels across and down.
    pub fn slide(
        &self,
        frame: &Plane,
        quad: Quad,
        reach: [usize; 2],
        is_chosen: impl Fn([f32; 2]) -> bool,
    ) -> Option<Quad> {
        let Plane { width, height, .. } = self.plane;
        let points = Vec::from_iter(self.points.iter().filter(|point| is_chosen(point.at)));
        if points.len() < LEAST_LAYER_POINTS {
            return None;
        }
        let mut laid = frame.warped(&quad, &self.plane).values;
        // A faint background must not be outvoted by a few bright sprites.
        let evened = |value: f32| {
            if value.is_nan() {
                0.0
            } else {
                value / (value.abs() + FAINT)
            }
        };
        laid.iter_mut().for_each(|value| *value = evened(*value));
        let [columns, rows] = reach.map(|reach| 2 * reach + 1);
        let (mut both, mut theirs) = (vec![0.0; columns * rows], vec![1.0; columns * rows]);
        for point in &points {
            let (x, y) = (
                (point.at[0] * width as f32) as usize,
                (point.at[1] * height as f32) as usize,
            );
            let (first, end) = (x.saturating_sub(reach[0]), (x + reach[0] + 1).min(width));
            for row in y.saturating_sub(reach[1])..(y + reach[1] + 1).min(height) {
                let start = (row + reach[1] - y) * columns + first + reach[0] - x;
                let sums = both[start..].iter_mut().zip(&mut theirs[start..]);
                for ((both, theirs), value) in sums.zip(&laid[row * width..][first..end]) {
                    (*both, *theirs) =
                        (*both + evened(point.value) * value, *theirs + value * value);
                }
            }
        }
        let fit = |at: usize| both[at] / theirs[at].sqrt();
        let inner =
            (columns..columns * (rows - 1)).filter(|at| (1..columns - 1).contains(&(at % columns)));
        let best = inner.max_by(|&a, &b| fit(a).total_cmp(&fit(b)))?;
        // The top of the parabola through the best and its neighbours.
        let between = |step: usize| {
            let (before, after) = (fit(best - step), fit(best + step));
            ((after - before) / (2.0 * (2.0 * fit(best) - before - after) + 0.001)).clamp(-0.5, 0.5)
        };
        let across = (best % columns) as f32 - reach[0] as f32 + between(1);
        let down = (best / columns) as f32 - reach[1] as f32 + between(columns);
        Some(quad.part(Quad::WHOLE.shifted([across / width as f32, down / height as f32])))
    }

    /// The scrolls of a frame that correlate best, best first, up to a third of it either way.
    pub fn scrolls(&self, frame: &Plane, quad: Quad, count: usize) -> Vec<Quad> {
        let Plane {
            width,
            height,
            values,
        } = &self.plane;
        let mut laid = frame.warped(&quad, &self.plane).values;
        (laid.iter_mut().filter(|value| value.is_nan())).for_each(|value| *value = 0.0);
        let reach = [width, height].map(|side| (side / 3) as isize);
        let mut peaks = Vec::new();
        for down in -reach[1]..=reach[1] {
            // Few games scroll far along both axes at once.
            let most = if down.abs() <= 2 {
                reach[0]
            } else {
                reach[1] + 4 - down.abs()
            };
            for across in -most..=most {
                let start = |y: usize, x: isize, down: isize| {
                    (y + down.max(0) as usize) * width + x.max(0) as usize
                };
                let length = width - across.unsigned_abs();
                let row = |y| {
                    dot(
                        &values[start(y, -across, -down)..][..length],
                        &laid[start(y, across, down)..][..length],
                    )
                };
                peaks.push((
                    (0..height - down.unsigned_abs()).map(row).sum::<f32>(),
                    across,
                    down,
                ));
            }
        }
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut chosen = Vec::<[isize; 2]>::new();
        for (_, across, down) in peaks {
            let is_apart = |[x, y]: &[isize; 2]| (x - across).abs().max((y - down).abs()) > 1;
            if chosen.len() < count && chosen.iter().all(is_apart) {
                chosen.push([across, down]);
            }
        }
        let scrolled = |[x, y]: [isize; 2]| {
            quad.part(Quad::WHOLE.shifted([x as f32 / *width as f32, y as f32 / *height as f32]))
        };
        chosen.into_iter().map(scrolled).collect()
    }
}

/// The sum of the products of both values, and that of the squares of the frame's.
fn products(pairs: &[(&Point, f32)]) -> (f32, f32) {
    (pairs.iter()).fold((0.0, 0.0), |(both, theirs), (point, value)| {
        (both + point.value * value, theirs + value * value)
    })
}

/// Solves the damped normal equations by elimination.
fn solve(mut matrix: [[f32; TERMS]; TERMS], mut sums: [f32; TERMS]) -> [f32; TERMS] {
    let scale = (matrix[0][0] + matrix[1][1]) / 2.0;
    for (term, row) in matrix.iter_mut().enumerate() {
        row[term] += 1.0
            + scale
                * if term < 4 {
                    DAMPING
                } else {
                    PERSPECTIVE_DAMPING
                };
    }
    for pivot in 0..TERMS {
        let above = matrix[pivot];
        for row in (0..TERMS).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / above[pivot];
            matrix[row] = std::array::from_fn(|term| matrix[row][term] - factor * above[term]);
            sums[row] -= factor * sums[pivot];
        }
    }
    std::array::from_fn(|term| sums[term] / matrix[term][term])
}
