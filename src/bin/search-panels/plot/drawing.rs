//! Where a chart's points fall on its canvas.

use moments_app::{
    messages::{Chart, Point},
    tool::Shape,
};
use moments_tree::MomentId;
use web_sys::HtmlCanvasElement;

use super::{
    legend::{Colouring, MARKED},
    raster::{Colour, Raster},
};

const LINES: Colour = 0x8479c480;
/// The share of the canvas that is left free on each side.
const MARGIN: f64 = 0.03;
const MAX_ZOOM: f64 = 200.0;
/// More points than this would hold up the page. Zooming in brings out the rest.
const MAX_DRAWN: usize = 12_000;
/// A thumbnail's size on the page, as in assets/styles/panels.css.
pub const THUMBNAIL: [f64; 2] = [64.0, 56.0];
/// Their centres are so many times that apart, which leaves the points between them in sight.
const SPACING: f64 = 1.4;
/// Each takes a download.
const MAX_PICTURED: usize = 40;
const MAX_OFFERED: usize = 2000;
/// On a large site they wait until the view is down to this many corpora.
const MAX_BUNDLED_CORPORA: usize = 3;

/// The part of a chart that shows. Positions run from 0 to 1 across and down the canvas.
#[derive(Clone, Copy)]
pub struct Viewport {
    shape: Shape,
    scale: [f64; 2],
    /// Where the chart's top left corner is.
    offset: [f64; 2],
}

impl Viewport {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            scale: [1.0; 2],
            offset: [0.0; 2],
        }
    }

    pub fn is_zoomed(&self) -> bool {
        self.scale[0] > 1.001
    }

    pub fn pan(&mut self, by: [f64; 2]) {
        self.offset = [0, 1].map(|axis| {
            (self.offset[axis] + by[axis])
                .max(1.0 - self.scale[axis])
                .min(0.0)
        });
    }

    /// Zooms, leaving what is at `fixed` in its place.
    pub fn zoom(&mut self, factor: f64, fixed: [f64; 2]) {
        let scale = (self.scale[0] * factor).clamp(1.0, MAX_ZOOM);
        let scale = [
            scale,
            if self.shape == Shape::Graph {
                1.0
            } else {
                scale
            },
        ];
        let by = [0, 1].map(|i| (fixed[i] - self.offset[i]) * (1.0 - scale[i] / self.scale[i]));
        self.scale = scale;
        self.pan(by);
    }

    fn place(&self, point: &Point) -> [f64; 2] {
        let inset = [point.x, point.y].map(|part| MARGIN + f64::from(part) * (1.0 - 2.0 * MARGIN));
        [0, 1].map(|axis| inset[axis] * self.scale[axis] + self.offset[axis])
    }
}

pub struct Drawing {
    chart: Chart,
    shape: Shape,
    points: Vec<Point>,
    pub colouring: Colouring,
    /// The indices of the points that stand out.
    marked: Vec<usize>,
}

impl Drawing {
    pub fn new(chart: Chart, shape: Shape, marked: &[MomentId]) -> Self {
        let points = chart.points();
        let find = |id: &MomentId| {
            let is_it = |p: &Point| p.number == id.number.0 && chart.id(*p).as_ref() == Some(id);
            points.iter().position(is_it)
        };
        Self {
            marked: marked.iter().filter_map(find).collect(),
            colouring: Colouring::of(&chart, shape, &points),
            chart,
            shape,
            points,
        }
    }

    pub fn id(&self, index: usize) -> Option<MomentId> {
        self.chart.id(*self.points.get(index)?)
    }

    pub fn place(&self, index: usize, viewport: Viewport) -> [f64; 2] {
        viewport.place(&self.points[index])
    }

    /// The point `by` places after another or, without one, the first that is marked.
    pub fn step(&self, from: Option<usize>, by: isize) -> Option<usize> {
        let last = self.points.len().checked_sub(1)?;
        let first = self.marked.first().copied().unwrap_or(0);
        Some(from.map_or(first, |from| from.saturating_add_signed(by).min(last)))
    }

    /// The point nearest to a position on a canvas that is `aspect` times as wide as high.
    pub fn nearest(&self, at: [f64; 2], aspect: f64, viewport: Viewport) -> Option<usize> {
        let distance = |point: &Point| {
            let [x, y] = viewport.place(point);
            let (across, down) = ((x - at[0]) * aspect, y - at[1]);
            across * across + down * down
        };
        let distances = self.points.iter().map(distance).enumerate();
        distances
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
    }

    pub fn is_marked(&self, index: usize) -> bool {
        self.marked.contains(&index)
    }

    pub fn has_marks(&self) -> bool {
        !self.marked.is_empty()
    }

    /// Points in view whose thumbnails have room on a canvas of this size. They are offered in one
    /// order at any zoom, so that zooming in mostly keeps those that were there.
    pub fn pictured(&self, viewport: Viewport, size: [f64; 2]) -> Vec<usize> {
        let bits = self
            .points
            .len()
            .next_power_of_two()
            .trailing_zeros()
            .max(1);
        let spread = (0..1usize << bits).map(|count| count.reverse_bits() >> (usize::BITS - bits));
        let offered = self
            .marked
            .iter()
            .copied()
            .chain(spread)
            .filter_map(|index| {
                // The picture of power-on is black.
                let point = self.points.get(index).filter(|point| point.number > 0)?;
                let place = viewport.place(point);
                let is_whole = |axis: usize| {
                    (place[axis] - 0.5).abs() * size[axis] < (size[axis] - THUMBNAIL[axis]) / 2.0
                };
                (is_whole(0) && is_whole(1)).then(|| {
                    (
                        index,
                        point.corpus,
                        [0, 1].map(|axis| place[axis] * size[axis]),
                    )
                })
            });
        let (mut chosen, mut corpora) = (Vec::<(usize, [f64; 2])>::new(), Vec::new());
        for (index, corpus, at) in offered.take(MAX_OFFERED) {
            let is_near = |(_, other): &(usize, [f64; 2])| {
                (0..2).all(|axis| (at[axis] - other[axis]).abs() < SPACING * THUMBNAIL[axis])
            };
            if chosen.len() < MAX_PICTURED && !chosen.iter().any(is_near) {
                chosen.push((index, at));
                corpora.extend((!corpora.contains(&corpus)).then_some(corpus));
            }
        }
        if self.chart.is_bundled && corpora.len() > MAX_BUNDLED_CORPORA {
            chosen.clear();
        }
        chosen.into_iter().map(|(index, _)| index).collect()
    }

    pub fn draw(&self, canvas: &HtmlCanvasElement, viewport: Viewport) {
        let size = [canvas.client_width(), canvas.client_height()];
        let mut raster = Raster::new(size);
        let pixel = |point: &Point| {
            let [x, y] = viewport.place(point);
            [x * f64::from(size[0]), y * f64::from(size[1])].map(|part| part as i32)
        };
        let shows = |[x, y]: [i32; 2]| (0..size[0]).contains(&x) && (0..size[1]).contains(&y);
        let pixels: Vec<_> = self.points.iter().map(pixel).collect();
        let visible: Vec<_> = (self.points.iter().zip(&pixels))
            .map(|(point, at)| {
                (
                    self.colouring.colour(point),
                    *pixels.get(point.joined as usize).unwrap_or(at),
                    *at,
                )
            })
            .filter(|(_, joined, at)| shows(*at) || shows(*joined))
            .collect();
        let drawn = || (visible.iter()).step_by(visible.len().div_ceil(MAX_DRAWN).max(1));

        for &(_, [x0, y0], [x1, y1]) in drawn() {
            match self.shape {
                Shape::Map => break,
                Shape::Graph => raster.fill([x0, y1], [x1.max(x0 + 1), size[1]], LINES),
                Shape::Tree => {
                    raster.fill([x0, y0], [x0 + 1, y1], LINES);
                    raster.fill([x0, y1], [x1, y1 + 1], LINES);
                }
            }
        }
        let side = match visible.len() {
            _ if self.shape == Shape::Graph => 2,
            0..300 => 7,
            300..3000 => 4,
            _ => 2,
        };
        for &(colour, _, at) in drawn() {
            raster.dot(at, side, colour);
        }
        for index in &self.marked {
            raster.dot(pixels[*index], 11, MARKED);
        }
        raster.show(canvas);
    }
}
