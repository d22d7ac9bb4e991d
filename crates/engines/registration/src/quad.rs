//! Quadrilaterals, and the perspective that takes a rectangle to one.

use image::{Rgb, RgbImage};
use serde::{Deserialize, Serialize};

/// The x and y of four corners, clockwise from the top left of what they enclose. A picture runs
/// from 0 to 1 on both axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quad(pub [[f32; 2]; 4]);

/// Takes the unit square to a [`Quad`]: the rows of a matrix over x, y and 1.
#[derive(Clone, Copy)]
pub(crate) struct Homography([[f32; 3]; 3]);

impl Homography {
    #[inline]
    pub fn apply(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let row = |at: usize| self.0[at][0] * x + self.0[at][1] * y + self.0[at][2];
        let scale = 1.0 / row(2);
        [row(0) * scale, row(1) * scale]
    }

    /// By the adjugate, as the scale of the matrix does not matter.
    fn inverse(&self) -> Self {
        let at = |row: usize, column: usize| self.0[row % 3][column % 3];
        let cofactor = |x: usize, y: usize| {
            at(x + 1, y + 1) * at(x + 2, y + 2) - at(x + 1, y + 2) * at(x + 2, y + 1)
        };
        Self([0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(column, row))))
    }
}

impl Quad {
    /// All of a picture.
    pub const WHOLE: Self = Self::of_rectangle([0.0, 1.0], [0.0, 1.0]);

    /// The rectangle between two columns and two rows.
    pub const fn of_rectangle([left, right]: [f32; 2], [top, bottom]: [f32; 2]) -> Self {
        Self([[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    pub(crate) fn homography(&self) -> Homography {
        let [[x0, y0], [x1, y1], [x2, y2], [x3, y3]] = self.0;
        let (bend_x, bend_y) = (x0 - x1 + x2 - x3, y0 - y1 + y2 - y3);
        let determinant = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
        let g = (bend_x * (y3 - y2) - (x3 - x2) * bend_y) / determinant;
        let h = ((x1 - x2) * bend_y - bend_x * (y1 - y2)) / determinant;
        Homography([
            [x1 - x0 + g * x1, x3 - x0 + h * x3, x0],
            [y1 - y0 + g * y1, y3 - y0 + h * y3, y0],
            [g, h, 1.0],
        ])
    }

    /// A point of what it encloses, as a point of the whole picture.
    pub fn point(&self, point: [f32; 2]) -> [f32; 2] {
        self.homography().apply(point)
    }

    /// A part of what it encloses, as a part of the whole picture.
    pub fn part(&self, part: Self) -> Self {
        let homography = self.homography();
        Self(part.0.map(|corner| homography.apply(corner)))
    }

    /// Where the picture's own corners lie, as seen from within it.
    pub fn inverse(&self) -> Self {
        let inverse = self.homography().inverse();
        Self(Self::WHOLE.0.map(|corner| inverse.apply(corner)))
    }

    /// The same outline, with the next corner as its top left.
    pub fn turned(mut self) -> Self {
        self.0.rotate_left(1);
        self
    }

    /// The same moved across and down.
    pub fn shifted(self, [across, down]: [f32; 2]) -> Self {
        Self(self.0.map(|[x, y]| [x + across, y + down]))
    }

    /// The mean lengths of its top and bottom, and of its sides.
    pub fn size(&self) -> [f32; 2] {
        let length =
            |a: usize, b: usize| (self.0[a][0] - self.0[b][0]).hypot(self.0[a][1] - self.0[b][1]);
        [length(0, 1) + length(3, 2), length(0, 3) + length(1, 2)].map(|sum| sum / 2.0)
    }

    /// About what share of the picture it covers.
    pub(crate) fn covered(&self) -> f32 {
        let [width, height] = Self(self.0.map(|corner| corner.map(|at| at.clamp(0.0, 1.0)))).size();
        width * height
    }

    /// The farthest that a corner lies from the other's, along either axis.
    pub fn distance(&self, other: &Self) -> f32 {
        let pairs = self.0.as_flattened().iter().zip(other.0.as_flattened());
        pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }

    /// The most that a side strays from level or upright, as a share of the picture.
    pub fn slant(&self) -> f32 {
        let stray = |side: usize| {
            let ([x0, y0], [x1, y1]) = (self.0[side], self.0[(side + 1) % 4]);
            (x1 - x0).abs().min((y1 - y0).abs())
        };
        (0..4).map(stray).fold(0.0, f32::max)
    }

    /// Whether its corners run clockwise, with none pointing inward.
    pub fn is_convex(&self) -> bool {
        (0..4).all(|first| {
            let [a, b, c] = [0, 1, 2].map(|step| self.0[(first + step) % 4]);
            (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]) > 0.0
        })
    }

    /// What it encloses of a picture, as a rectangle. What lies outside the picture is black.
    pub fn rectify(&self, picture: &RgbImage, width: u32, height: u32) -> RgbImage {
        let (homography, size) = (self.homography(), [picture.width(), picture.height()]);
        RgbImage::from_fn(width, height, |x, y| {
            let at = homography.apply([
                (x as f32 + 0.5) / width as f32,
                (y as f32 + 0.5) / height as f32,
            ]);
            if !((0.0..=1.0).contains(&at[0]) && (0.0..=1.0).contains(&at[1])) {
                return Rgb([0; 3]);
            }
            let along = |axis: usize| {
                let pixel = (at[axis] * size[axis] as f32 - 0.5).max(0.0);
                let before = (pixel as u32).min(size[axis] - 1);
                (
                    before,
                    (before + 1).min(size[axis] - 1),
                    pixel - before as f32,
                )
            };
            let ((x0, x1, across), (y0, y1, down)) = (along(0), along(1));
            let [a, b, c, d] = [
                picture[(x0, y0)],
                picture[(x1, y0)],
                picture[(x0, y1)],
                picture[(x1, y1)],
            ];
            let between = |from: f32, to: f32, share: f32| from + share * (to - from);
            let channel = |of: usize| {
                let upper = between(a[of].into(), b[of].into(), across);
                (between(upper, between(c[of].into(), d[of].into(), across), down) + 0.5) as u8
            };
            Rgb([channel(0), channel(1), channel(2)])
        })
    }
}
