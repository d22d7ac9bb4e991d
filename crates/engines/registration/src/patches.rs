//! Does a frame have a picture's tiles, wherever they are?
//!
//! Each patch is sought all over the frame at a quarter of its size, and then at half size around
//! the best places and around its own.

use image::RgbImage;
use moments_index::{dot, normalise};

use crate::plane::{Plane, add_scaled};
use crate::sighting::Sighting;

/// The side of a patch at half size, where a tile has four or eight pixels.
const SIDE: usize = 10;
const SMALL_SIDE: usize = SIDE / 2;
/// One patch is taken from each cell of a grid of this many columns and rows.
const GRID: [usize; 2] = [6, 6];
/// A patch with less variance in its weaker direction is flat or one straight edge, which any game has.
const LEAST_DETAIL: f32 = 6.0;
/// How many places are looked at closely.
const PLACES: usize = 24;
/// At this correlation a patch begins to count as found. Unrelated tiles often come near it.
const CHANCE: f32 = 0.72;
/// A difference in mean colour that halves what a patch counts for.
const COLOUR_TOLERANCE: f32 = 32.0;
/// A patch that is found within this many pixels of its own place is found in place.
const IN_PLACE: usize = 7;
/// The variance that keeps a flat square from correlating with anything.
const FLAT: f32 = 2.0;

/// The most detailed small squares of a picture.
pub struct Patches(Vec<Patch>);

struct Patch {
    /// At half size and at a quarter, with a mean of zero and a length of one.
    values: Vec<f32>,
    small: Vec<f32>,
    colour: [f32; 3],
    /// Its top left, from 0 to 1 on both axes.
    at: [f32; 2],
}

struct Planes {
    luma: Plane,
    small: Plane,
    colours: [Plane; 3],
}

impl Planes {
    fn new(picture: &RgbImage, blur: f32) -> Self {
        let channel =
            |of: usize| Plane::mixed(picture, [0, 1, 2].map(|at| f32::from(at == of))).halved();
        let luma = Plane::luma(picture).halved().blurred([blur; 2]);
        Self {
            small: luma.halved().blurred([0.5; 2]),
            luma,
            colours: [0, 1, 2].map(channel),
        }
    }

    fn colour(&self, corner: [usize; 2]) -> [f32; 3] {
        (self.colours.each_ref())
            .map(|plane| square(plane, corner, SIDE).iter().sum::<f32>() / (SIDE * SIDE) as f32)
    }
}

fn square(plane: &Plane, [x, y]: [usize; 2], side: usize) -> Vec<f32> {
    let mut values = Vec::with_capacity(side * side);
    (y..y + side)
        .for_each(|y| values.extend_from_slice(&plane.values[y * plane.width + x..][..side]));
    values
}

fn standardised(mut values: Vec<f32>) -> Vec<f32> {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter_mut().for_each(|value| *value -= mean);
    normalise(&mut values);
    values
}

/// The smaller eigenvalue of the structure tensor, for each pixel.
fn detail(luma: &Plane, [x, y]: [usize; 2]) -> f32 {
    let [here, mut across, mut down] =
        [[x, y], [x + 1, y], [x, y + 1]].map(|at| square(luma, at, SIDE));
    add_scaled(&mut across, &here, -1.0);
    add_scaled(&mut down, &here, -1.0);
    let (xx, xy, yy) = (
        dot(&across, &across),
        dot(&across, &down),
        dot(&down, &down),
    );
    ((xx + yy) - ((xx - yy) * (xx - yy) + 4.0 * xy * xy).sqrt()) / (2 * SIDE * SIDE) as f32
}

/// For each top left of a square, the weighted sum of its pixels. Rows run on into each other, so
/// the last columns mean nothing.
fn correlate(plane: &Plane, weights: &[f32], side: usize) -> Vec<f32> {
    let mut sums = vec![0.0; plane.values.len() - (side - 1) * (plane.width + 1)];
    for (at, weight) in weights.iter().enumerate() {
        add_scaled(
            &mut sums,
            &plane.values[at / side * plane.width + at % side..],
            *weight,
        );
    }
    sums
}

/// For each top left of a square, what makes a product with it a correlation.
fn scales(plane: &Plane, side: usize) -> Vec<f32> {
    let (ones, count) = (vec![1.0; side * side], (side * side) as f32);
    let squared = Plane {
        values: plane.values.iter().map(|value| value * value).collect(),
        ..*plane
    };
    let moments = correlate(plane, &ones, side)
        .into_iter()
        .zip(correlate(&squared, &ones, side));
    let scale = |(at, (sum, squares)): (usize, (f32, f32))| {
        let spread = (squares - sum * sum / count).max(0.0) + FLAT * count;
        f32::from(at % plane.width <= plane.width - side) / spread.sqrt()
    };
    moments.enumerate().map(scale).collect()
}

impl Patches {
    /// Chooses them.
    pub fn of(sighting: &Sighting) -> Self {
        let planes = Planes::new(&sighting.pixels, 0.5);
        let luma = &planes.luma;
        let room = [luma.width, luma.height].map(|side| side - SIDE - 1);
        let patch = |number: usize| {
            let along = |axis: usize, at: usize| {
                let [from, to] = [at, at + 1].map(|at| at * room[axis] / GRID[axis]);
                (from.next_multiple_of(2)..to).step_by(2)
            };
            let corners = along(1, number / GRID[0])
                .flat_map(|y| along(0, number % GRID[0]).map(move |x| [x, y]));
            let rated = corners.map(|corner| (detail(luma, corner), corner));
            let (_, [x, y]) = rated
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .filter(|best| best.0 > LEAST_DETAIL)?;
            Some(Patch {
                values: standardised(square(luma, [x, y], SIDE)),
                small: standardised(square(&planes.small, [x / 2, y / 2], SMALL_SIDE)),
                colour: planes.colour([x, y]),
                at: luma.centre(x, y),
            })
        };
        Self((0..GRID[0] * GRID[1]).filter_map(patch).collect())
    }

    /// For each patch, from 0 to 1, how surely a frame has it somewhere, and in the same place, as
    /// it would a status bar.
    pub fn found_in(&self, frame: &RgbImage) -> Vec<[f32; 2]> {
        let planes = Planes::new(frame, 0.65);
        let (luma, small) = (&planes.luma, &planes.small);
        let (scales, small_scales) = (scales(luma, SIDE), scales(small, SMALL_SIDE));
        let found_near = |patch: &Patch, [x, y]: [usize; 2], reach: usize| {
            let mut best = (CHANCE, [0, 0]);
            for y in y.saturating_sub(reach)..=(y + reach).min(luma.height - SIDE) {
                for x in x.saturating_sub(reach)..=(x + reach).min(luma.width - SIDE) {
                    let rows = patch
                        .values
                        .as_chunks::<SIDE>()
                        .0
                        .iter()
                        .zip(luma.values[y * luma.width + x..].chunks(luma.width));
                    let mut sums = [0.0; SIDE];
                    rows.for_each(|(ours, theirs)| {
                        (0..SIDE).for_each(|at| sums[at] += ours[at] * theirs[..SIDE][at])
                    });
                    let correlation = sums.iter().sum::<f32>() * scales[y * luma.width + x];
                    if correlation > best.0 {
                        best = (correlation, [x, y]);
                    }
                }
            }
            if best.0 == CHANCE {
                return 0.0;
            }
            let pairs = planes.colour(best.1).into_iter().zip(patch.colour);
            let off: f32 = pairs
                .map(|(a, b)| ((a - b) / COLOUR_TOLERANCE).powi(2))
                .sum();
            (best.0 - CHANCE) / (1.0 - CHANCE) / (1.0 + off / 3.0)
        };
        let found = |patch: &Patch| {
            let own = [
                patch.at[0] * luma.width as f32,
                patch.at[1] * luma.height as f32,
            ];
            let in_place = found_near(patch, own.map(|at| at as usize), IN_PLACE);
            let products = correlate(small, &patch.small, SMALL_SIDE)
                .into_iter()
                .zip(&small_scales);
            let correlations = products
                .map(|(product, scale)| product * scale)
                .zip(0usize..);
            let mut places = Vec::from_iter(correlations.filter(|place| place.0 > CHANCE));
            places.sort_by(|a, b| b.0.total_cmp(&a.0));
            let corners = places
                .iter()
                .take(PLACES)
                .map(|(_, at)| [2 * (at % small.width), 2 * (at / small.width)]);
            [
                corners
                    .map(|corner| found_near(patch, corner, 1))
                    .fold(in_place, f32::max),
                in_place,
            ]
        };
        self.0.iter().map(found).collect()
    }
}
