//! Where in a photograph might a screen be?
//!
//! A Hough transform finds the long straight edges, and every four that enclose something are
//! rated by how much of each side is edge. Games draw straight edges too, and a dark game has no
//! edge against its bezel, so this only proposes. The search keeps the one that matches.

use image::RgbImage;

use crate::plane::Plane;
use crate::quad::Quad;

/// A side may lean by this much for each pixel of its length.
const MAX_SLOPE: f32 = 0.5;
/// How far an edge's own slope may be from a line's, for it to be part of that line.
const SLOPE_TOLERANCE: f32 = 0.2;
/// A step of this many levels over two pixels is half an edge.
const HALF_EDGE: f32 = 7.0;
/// How many lines in each direction are tried as sides.
const LINES: usize = 14;
/// What a side counts for if it is the photograph's own, because the screen is cut off there.
const CUT_OFF: f32 = 0.35;
/// The least share of the photograph's width and of its height that a screen takes.
const MIN_SIDE: f32 = 0.2;
/// What its size counts for, beside the mean and the weakest of its sides.
const SIZE_WEIGHT: f32 = 0.9;
/// The most that its longer side may be of its shorter.
const MAX_ASPECT: f32 = 2.0;
/// Two quadrilaterals nearer than this are the same.
const SAME_SCREEN: f32 = 0.03;

/// How clearly each pixel is on an edge that runs down the picture, and that edge's slope.
struct Edges {
    width: usize,
    height: usize,
    pixels: Vec<(f32, f32)>,
}

/// The line x = middle + slope (y - height / 2), with the sum of its edge above each row.
struct Line {
    middle: f32,
    slope: f32,
    above: Vec<f32>,
}

impl Edges {
    /// With `is_transposed`, x and y change places.
    fn new(channels: &[Plane; 3], is_transposed: bool) -> Self {
        let Plane { width, height, .. } = channels[0];
        let (size, [across, down]) = match is_transposed {
            false => ([width, height], [1, width]),
            true => ([height, width], [width, 1]),
        };
        let mut steps = vec![(0.0, 0.0); width * height];
        for y in 1..size[1] - 1 {
            for x in 1..size[0] - 1 {
                let at = x * across + y * down;
                let gradient = |Plane { values, .. }: &Plane| {
                    (
                        values[at + across] - values[at - across],
                        values[at + down] - values[at - down],
                    )
                };
                let steeper =
                    |a: (f32, f32), b: (f32, f32)| if b.0.abs() > a.0.abs() { b } else { a };
                let (step, along) = channels.iter().map(gradient).fold((0.01, 0.0), steeper);
                steps[y * size[0] + x] = (step.abs(), -along / step);
            }
        }
        let mut pixels = vec![(0.0, 0.0); steps.len()];
        for (pixel, &[(left, _), (step, slope), (right, _)]) in
            pixels[1..].iter_mut().zip(steps.array_windows())
        {
            if step >= left.max(right)
                && step > HALF_EDGE / 3.0
                && slope.abs() < MAX_SLOPE + SLOPE_TOLERANCE
            {
                *pixel = (step * step / (step * step + HALF_EDGE * HALF_EDGE), slope);
            }
        }
        Self {
            width: size[0],
            height: size[1],
            pixels,
        }
    }

    /// The strongest lines and the picture's two sides, from left to right.
    fn lines(&self) -> Vec<Line> {
        // One step of slope moves a line's ends by a pixel.
        let half = self.height as f32 / 2.0;
        let most = (MAX_SLOPE * half) as isize;
        let mut votes = vec![0.0f32; (2 * most + 1) as usize * self.width];
        for (at, &(strength, slope)) in self.pixels.iter().enumerate().filter(|(_, of)| of.0 > 0.0)
        {
            let (x, y) = ((at % self.width) as f32, (at / self.width) as f32 - half);
            let bound = |slope: f32| ((slope * half) as isize).clamp(-most, most);
            for step in bound(slope - SLOPE_TOLERANCE)..=bound(slope + SLOPE_TOLERANCE) {
                let middle = x - step as f32 / half * y;
                if middle >= 0.0 && middle < self.width as f32 - 1.0 {
                    let cell = (step + most) as usize * self.width + middle as usize;
                    let share = middle - (middle as usize) as f32;
                    votes[cell] += strength * (1.0 - share);
                    votes[cell + 1] += strength * share;
                }
            }
        }
        let mut peaks: Vec<_> = (votes.iter().enumerate())
            .filter(|(_, votes)| **votes > half / 10.0)
            .collect();
        peaks.sort_by(|a, b| b.1.total_cmp(a.1));
        let (mut lines, mut unused) = (Vec::<Line>::new(), vec![true; self.pixels.len()]);
        for (cell, &votes) in peaks.into_iter().take(1500) {
            let (middle, slope) = (
                (cell % self.width) as f32,
                ((cell / self.width) as isize - most) as f32 / half,
            );
            let on_line = || {
                (0..self.height).map(|y| self.nearest(middle + slope * (y as f32 - half), y, slope))
            };
            // A line that crosses a stronger one at a small angle lives on that one's pixels.
            let own: f32 = on_line()
                .flatten()
                .filter(|at| unused[*at])
                .map(|at| self.pixels[at].0)
                .sum();
            if own > 0.9 * votes {
                on_line().flatten().for_each(|at| unused[at] = false);
                lines.push(Line::new(
                    middle,
                    slope,
                    on_line().map(|at| at.map_or(0.0, |at| self.pixels[at].0)),
                ));
                if lines.len() == LINES {
                    break;
                }
            }
        }
        let sides = [-0.5, self.width as f32 - 0.5];
        lines.extend(sides.map(|x| Line::new(x, 0.0, std::iter::repeat_n(CUT_OFF, self.height))));
        lines.sort_by(|a, b| a.middle.total_cmp(&b.middle));
        lines
    }

    /// The strongest edge of about this slope within a pixel of a point.
    fn nearest(&self, x: f32, y: usize, slope: f32) -> Option<usize> {
        let x = usize::try_from((x + 0.5) as isize)
            .ok()
            .filter(|x| (1..self.width - 1).contains(x))?;
        let near = y * self.width + x - 1..=y * self.width + x + 1;
        let along = near.filter(|&at| {
            self.pixels[at].0 > 0.0 && (self.pixels[at].1 - slope).abs() < 1.5 * SLOPE_TOLERANCE
        });
        along.max_by(|&a, &b| self.pixels[a].0.total_cmp(&self.pixels[b].0))
    }
}

impl Line {
    fn new(middle: f32, slope: f32, strengths: impl Iterator<Item = f32>) -> Self {
        let mut above = vec![0.0];
        strengths.for_each(|strength| above.push(above[above.len() - 1] + strength));
        Self {
            middle,
            slope,
            above,
        }
    }

    fn start(&self) -> f32 {
        self.middle - self.slope * (self.above.len() - 1) as f32 / 2.0
    }

    /// Where it meets a line of the other direction.
    fn crossing(&self, other: &Self) -> [f32; 2] {
        let x = (self.start() + self.slope * other.start()) / (1.0 - self.slope * other.slope);
        [x, other.start() + other.slope * x]
    }

    /// The share of a stretch that is edge.
    fn support(&self, from: f32, to: f32) -> f32 {
        let last = self.above.len() - 1;
        let at = |y: f32| self.above[(y as usize).min(last)];
        (at(to) - at(from)) / (to - from)
    }
}

fn pairs(lines: &[Line]) -> impl Iterator<Item = (&Line, &Line)> {
    (0..lines.len()).flat_map(move |first| {
        lines[first + 1..]
            .iter()
            .map(move |second| (&lines[first], second))
    })
}

/// Up to `count` quadrilaterals that may be a screen, likeliest first.
pub fn find_screens(photograph: &RgbImage, count: usize) -> Vec<Quad> {
    let channel = |of: usize| Plane::mixed(photograph, [0, 1, 2].map(|at| f32::from(at == of)));
    if photograph.width().min(photograph.height()) < 64 {
        return Vec::new();
    }
    let channels = [0, 1, 2].map(|of| channel(of).blurred([0.9; 2]));
    let (width, height) = (channels[0].width as f32, channels[0].height as f32);
    let [columns, rows] =
        [false, true].map(|is_transposed| Edges::new(&channels, is_transposed).lines());
    let mut rated = Vec::new();
    for (left, right) in pairs(&columns) {
        for (top, bottom) in pairs(&rows) {
            let corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
                .map(|(a, b)| a.crossing(b));
            let quad = Quad(corners.map(|[x, y]| [(x + 0.5) / width, (y + 0.5) / height]));
            let ([across, down], share) = (Quad(corners).size(), quad.size());
            if share[0].min(share[1]) < MIN_SIDE
                || across.max(down) > MAX_ASPECT * across.min(down)
                || !quad.is_convex()
            {
                continue;
            }
            let [a, b, c, d] = corners;
            let sides = [
                top.support(a[0], b[0]),
                right.support(b[1], c[1]),
                bottom.support(d[0], c[0]),
                left.support(a[1], d[1]),
            ];
            let support = sides.iter().sum::<f32>() / 4.0 + sides.into_iter().fold(1.0, f32::min);
            rated.push((support + SIZE_WEIGHT * (share[0] * share[1]).sqrt(), quad));
        }
    }
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut screens = Vec::<Quad>::new();
    for (_, quad) in rated {
        if screens.len() < count
            && screens
                .iter()
                .all(|other| other.distance(&quad) > SAME_SCREEN)
        {
            screens.push(quad);
        }
    }
    screens
}
