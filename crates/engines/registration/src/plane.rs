//! One channel of a picture, and the filters that comparing takes.

use image::RgbImage;

use crate::quad::{Homography, Quad};

/// A frame that is wider or taller than this has hi-res pixels or interlaced lines.
const MAX_LOW_RESOLUTION: usize = 320;

#[derive(Clone)]
pub(crate) struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn luma(picture: &RgbImage) -> Self {
        Self::mixed(picture, [0.299, 0.587, 0.114])
    }

    /// A sum of red, green and blue, at low resolution.
    pub fn mixed(picture: &RgbImage, [of_red, of_green, of_blue]: [f32; 3]) -> Self {
        let mix = |&[red, green, blue]: &[u8; 3]| {
            of_red * f32::from(red) + of_green * f32::from(green) + of_blue * f32::from(blue)
        };
        let plane = Self {
            width: picture.width() as usize,
            height: picture.height() as usize,
            values: picture.as_chunks().0.iter().map(mix).collect(),
        };
        match [plane.width, plane.height].map(|side| side.div_ceil(MAX_LOW_RESOLUTION)) {
            [1, 1] => plane,
            factors => plane.shrunk(factors),
        }
    }

    fn shrunk(&self, [across, down]: [usize; 2]) -> Self {
        let (width, height) = (self.width / across, self.height / down);
        let mut values = vec![0.0; width * height];
        let share = 1.0 / (across * down) as f32;
        for (y, row) in self.rows().take(height * down).enumerate() {
            for (mean, block) in values[y / down * width..]
                .iter_mut()
                .zip(row.chunks_exact(across))
            {
                *mean += share * block.iter().sum::<f32>();
            }
        }
        Self {
            width,
            height,
            values,
        }
    }

    pub fn halved(&self) -> Self {
        let mut values = Vec::with_capacity(self.values.len() / 4);
        for rows in self.values.chunks_exact(2 * self.width) {
            let (upper, lower) = rows.split_at(self.width);
            let blocks = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
            values.extend(blocks.map(|([a, b], [c, d])| (a + b + c + d) / 4.0));
        }
        Self {
            width: self.width / 2,
            height: self.height / 2,
            values,
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.width)
    }

    /// Under a Gaussian with this standard deviation across and down, in pixels.
    pub fn blurred(&self, sigmas: [f32; 2]) -> Self {
        let [across, down] = sigmas.map(gaussian);
        let (mut values, reach) = (vec![0.0; self.values.len()], across.len() / 2);
        let mut padded = vec![0.0; self.width + 2 * reach];
        for (y, row) in values.chunks_exact_mut(self.width).enumerate() {
            padded.fill(0.0);
            for (tap, weight) in down.iter().enumerate() {
                let source = (y + tap)
                    .saturating_sub(down.len() / 2)
                    .min(self.height - 1);
                add_scaled(
                    &mut padded[reach..],
                    &self.values[source * self.width..][..self.width],
                    *weight,
                );
            }
            let (first, last) = (padded[reach], padded[reach + self.width - 1]);
            padded[..reach].fill(first);
            padded[reach + self.width..].fill(last);
            for (tap, weight) in across.iter().enumerate() {
                add_scaled(row, &padded[tap..], *weight);
            }
        }
        Self { values, ..*self }
    }

    /// With NaN in the outermost pixels.
    pub fn without_border(mut self, border: usize) -> Self {
        for (y, row) in self.values.chunks_exact_mut(self.width).enumerate() {
            let is_inner = y >= border && y + border < self.height;
            let side = if is_inner {
                border.min(self.width)
            } else {
                self.width
            };
            row[..side].fill(f32::NAN);
            row[self.width - side..].fill(f32::NAN);
        }
        self
    }

    pub fn minus(mut self, other: &Self) -> Self {
        add_scaled(&mut self.values, &other.values, -1.0);
        self
    }

    /// The value at a point between 0 and 1 on both axes, and none outside.
    #[inline]
    pub fn at(&self, [x, y]: [f32; 2]) -> Option<f32> {
        let (x, y) = (x * self.width as f32 - 0.5, y * self.height as f32 - 0.5);
        if !(x >= -0.5
            && y >= -0.5
            && x <= self.width as f32 - 0.5
            && y <= self.height as f32 - 0.5)
        {
            return None;
        }
        let (column, row) = (
            (x as i32).min(self.width as i32 - 2),
            (y as i32).min(self.height as i32 - 2),
        );
        let (across, down) = (x - column as f32, y - row as f32);
        let four = &self.values[row as usize * self.width + column as usize..][..self.width + 2];
        let upper = four[0] + across * (four[1] - four[0]);
        let lower = four[self.width] + across * (four[self.width + 1] - four[self.width]);
        Some(upper + down * (lower - upper))
    }

    /// The part within a quad, on the pixels of `like`. What lies outside is NaN.
    pub fn warped(&self, quad: &Quad, like: &Self) -> Self {
        let homography = quad.homography();
        let mut values = Vec::with_capacity(like.values.len());
        let (mut xs, mut ys) = (vec![0.0; like.width], vec![0.0; like.width]);
        for y in 0..like.height {
            // In a loop of its own, the division vectorises.
            for ((across, down), x) in xs.iter_mut().zip(&mut ys).zip(0i32..) {
                [*across, *down] =
                    homography.apply([(x as f32 + 0.5) / like.width as f32, like.centre(0, y)[1]]);
            }
            values.extend((xs.iter().zip(&ys)).map(|(x, y)| self.at([*x, *y]).unwrap_or(f32::NAN)));
        }
        Self { values, ..*like }
    }

    #[inline]
    pub fn seen(&self, through: &Homography, point: [f32; 2]) -> Option<f32> {
        self.at(through.apply(point))
    }

    /// The middle of a pixel, between 0 and 1 on both axes.
    #[inline]
    pub fn centre(&self, x: usize, y: usize) -> [f32; 2] {
        [
            (x as f32 + 0.5) * (1.0 / self.width as f32),
            (y as f32 + 0.5) * (1.0 / self.height as f32),
        ]
    }
}

#[inline]
pub(crate) fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    (sums.iter_mut().zip(values)).for_each(|(sum, value)| *sum += weight * value);
}

/// The weights are a power of a parabola, which every platform rounds alike, unlike `exp`.
fn gaussian(sigma: f32) -> Vec<f32> {
    let reach = (2.4 * sigma).round().max(1.0) as i32;
    let weight = |at: i32| {
        (1.0 - (at as f32 / sigma).powi(2) / 128.0)
            .max(0.0)
            .powi(64)
    };
    let total: f32 = (-reach..=reach).map(weight).sum();
    (-reach..=reach).map(|at| weight(at) / total).collect()
}
