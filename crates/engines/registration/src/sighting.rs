//! A picture of a game, made ready for frames to be laid over it.

use image::RgbImage;
use image::imageops::{self, FilterType};

use crate::blocks::Blocks;
use crate::difference::{Difference, Layers};
use crate::fit::Level;
use crate::plane::Plane;
use crate::quad::Quad;

/// The size at which pictures are compared.
pub(crate) const SIZE: (u32, u32) = (256, 224);
/// Finer detail than this is compression and scanlines, and coarser than that is glare and
/// gamma. Both are standard deviations, in the pixels of each size.
const FINE: f32 = 0.8;
const COARSE: f32 = 1.8;
/// How much blur a frame may need to be as soft as the picture.
const FRAME_BLURS: [f32; 3] = [0.85, 1.25, 1.75];
/// How many points are fitted at a quarter, a half and the full size.
const POINTS: [usize; 3] = [300, 1400, 1500];
/// Within so many pixels of the frame's edge, a picture's detail is mostly that of a bezel or a bar.
const FRAME_BORDER: usize = 4;
/// So many of a picture's outermost pixels may be part of a bar.
const SLIVER: u32 = 2;
/// Above this correlation, no scroll would fit better.
const WELL_PLACED: f32 = 0.92;
/// About what a video loses from each edge.
const USUAL_CROP: f32 = 0.03;
/// Distant backgrounds scroll otherwise than the place does, and often in several bands.
const BANDS: usize = 6;
/// How far a whole layer may lie from the place, and how far a band may, as clouds drift on. Both
/// are across and down, at half size.
const LAYER_REACH: [usize; 2] = [24, 14];
const BAND_REACH: [usize; 2] = [64, 4];

/// A picture at three sizes, with its finest and coarsest detail taken out.
pub struct Sighting {
    pub(crate) pixels: RgbImage,
    pub(crate) quarter: Level,
    pub(crate) half: Level,
    pub(crate) full: Level,
}

/// A frame's luma at each size, for a picture that shows so much of it.
pub(crate) struct Pyramid {
    luma: Plane,
    /// What [`COARSE`] leaves at half size.
    surround: Plane,
    pub half: Plane,
    /// The frame's pixels for each of the picture's.
    scale: [f32; 2],
}

impl Pyramid {
    pub fn new(frame: &RgbImage, shown: &Quad) -> Self {
        let (luma, [width, height]) = (Plane::luma(frame), shown.size());
        let scale = [
            width * luma.width as f32 / SIZE.0 as f32,
            height * luma.height as f32 / SIZE.1 as f32,
        ];
        let (half, scale) = (luma.halved(), scale.map(|scale| scale.clamp(0.5, 1.5)));
        let surround = half.blurred(scale.map(|scale| scale * COARSE));
        let half = half
            .blurred(scale.map(|scale| scale * FINE))
            .minus(&surround);
        Self {
            luma,
            surround,
            half,
            scale,
        }
    }

    pub fn quarter(&self) -> Plane {
        let quarter = self.luma.halved().halved();
        let blurred = |sigma| quarter.blurred(self.scale.map(|scale| scale * sigma));
        blurred(FINE).minus(&blurred(COARSE))
    }

    /// The surround is smooth, so that of half the size serves.
    pub fn surround(&self) -> Plane {
        self.surround.warped(&Quad::WHOLE, &self.luma)
    }

    pub fn full(&self, blur: f32, surround: &Plane) -> Plane {
        self.luma
            .blurred(self.scale.map(|scale| scale * blur))
            .minus(surround)
    }
}

impl Sighting {
    /// Takes a picture that is mostly the game, upright.
    pub fn new(picture: &RgbImage) -> Self {
        let pixels = match picture.dimensions() {
            SIZE => picture.clone(),
            _ => imageops::resize(picture, SIZE.0, SIZE.1, FilterType::CatmullRom),
        };
        // A sliver of a bar at the edge would look like detail far into the picture.
        let inner = |at: u32, side: u32| at.clamp(SLIVER, side - 1 - SLIVER);
        let trimmed = RgbImage::from_fn(SIZE.0, SIZE.1, |x, y| {
            pixels[(inner(x, SIZE.0), inner(y, SIZE.1))]
        });
        let pyramid = Pyramid::new(&trimmed, &Quad::WHOLE);
        Self {
            quarter: Level::new(pyramid.quarter(), POINTS[0]),
            full: Level::new(pyramid.full(FINE, &pyramid.surround()), POINTS[2]),
            half: Level::new(pyramid.half, POINTS[1]),
            pixels,
        }
    }

    /// Lays a frame over the picture, which shows about this part of it. Gives the part that it
    /// does show, and what differs.
    pub fn compare(&self, frame: &RgbImage, shown: Quad) -> (Quad, Difference) {
        let pyramid = Pyramid::new(frame, &shown);
        let quad = self.place(&pyramid, shown);
        let (full, _) = self.softened(&pyramid, &quad);
        let quad = self.full.fit(&full, quad, 3);
        let inner = full.without_border(FRAME_BORDER);
        let blocks =
            |quad: &Quad| Blocks::new(&self.full.plane, &inner.warped(quad, &self.full.plane));
        let mut layers = Layers::new(blocks(&quad));
        let mut seek = |rows: [f32; 2], reach| {
            let is_chosen = |point: [f32; 2]| {
                (rows[0]..rows[1]).contains(&point[1]) && layers.differs_at(point)
            };
            let layer = self.half.slide(&pyramid.half, quad, reach, is_chosen);
            layer.is_some_and(|layer| layers.add(&blocks(&layer)))
        };
        if seek([0.0, 1.0], LAYER_REACH) {
            seek([0.0, 1.0], LAYER_REACH);
        }
        for band in 0..BANDS {
            seek(
                [band, band + 1].map(|edge| edge as f32 / BANDS as f32),
                BAND_REACH,
            );
        }
        (quad, layers.difference(&quad))
    }

    /// The frame at full size, as soft as the picture is, and the blur that made it so.
    pub(crate) fn softened(&self, pyramid: &Pyramid, quad: &Quad) -> (Plane, f32) {
        let surround = pyramid.surround();
        let [first, others @ ..] = FRAME_BLURS.map(|blur| {
            let plane = pyramid.full(blur, &surround);
            (self.full.correlation(&plane, quad), plane, blur)
        });
        let better = |a: (f32, Plane, f32), b: (f32, Plane, f32)| if b.0 > a.0 { b } else { a };
        let (_, plane, blur) = others.into_iter().fold(first, better);
        (plane, blur)
    }

    /// Where most of the picture lies in the frame, which may have scrolled.
    fn place(&self, pyramid: &Pyramid, shown: Quad) -> Quad {
        let first = self.half.fit(&pyramid.half, shown, 6);
        if self.half.correlation(&pyramid.half, &first) > WELL_PLACED {
            return first;
        }
        let quarter = pyramid.quarter();
        let mut starts = vec![first];
        starts.extend(self.quarter.scrolls(&quarter, shown, 3));
        // A scrolled frame's first placement is often stretched, to fit its status bar as well.
        let cropped = [USUAL_CROP, 1.0 - USUAL_CROP];
        for whole in [Quad::WHOLE, Quad::of_rectangle(cropped, cropped)] {
            starts.extend(self.quarter.scrolls(&quarter, whole, 3));
        }
        let fit = |(place, start): (usize, Quad)| {
            let rough = if place == 0 {
                start
            } else {
                self.quarter.fit(&quarter, start, 4)
            };
            let quad = self.half.fit(&pyramid.half, rough, 6);
            (self.half.agreement(&pyramid.half, &quad), quad)
        };
        let fitted = starts.into_iter().enumerate().map(fit);
        fitted
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(shown, |best| best.1)
    }
}
