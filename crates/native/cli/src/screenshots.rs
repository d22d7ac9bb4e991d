//! Screenshots as goals and as checks of coverage.

use std::path::Path;

use anyhow::{Context as _, Result};
use image::RgbImage;
use moments_library::files;
use moments_registration::{Quad, Sighting};
use moments_vision::{
    Area, Edges, MAX_FILE_BYTES, decode, game_areas, is_screen_shaped, resize, whole,
};

const SIZE: [u32; 2] = [256, 224];
/// A frame that is laid over a screenshot must cover this share of it.
const LEAST_COVERED: f32 = 0.6;

/// The parts of a picture that may be the game, the likeliest first.
pub struct Screenshot {
    pub edges: Vec<Edges>,
    parts: Vec<RgbImage>,
}

impl Screenshot {
    pub fn read(path: &Path) -> Result<Self> {
        let file = files::read_limited(path, MAX_FILE_BYTES)?;
        let picture = decode(&file).with_context(|| path.display().to_string())?;
        let mut areas = game_areas(&picture);
        let mut edges = Vec::from_iter(areas.iter().map(|area| Edges::of(&picture, *area)));
        let place = if is_screen_shaped(whole(&picture)) {
            0
        } else {
            edges.len()
        };
        edges.insert(place, Edges::of_frame(&picture));
        areas.insert(place, whole(&picture));
        let parts = areas
            .into_iter()
            .map(|area| resize(&picture, area, SIZE[0], SIZE[1]));
        Ok(Self {
            edges,
            parts: parts.collect(),
        })
    }

    /// The likeness of their edges once a frame is laid over it, where both have any. Fine tiles
    /// lose all likeness to a stretch or a shift of two pixels, which screenshots often have.
    pub fn aligned_likeness(&self, frame: &RgbImage) -> f32 {
        let likeness = |part: &RgbImage| {
            let (shown, _) = Sighting::new(part).compare(frame, Quad::WHOLE);
            let [first, _, last, _] = shown
                .inverse()
                .0
                .map(|corner| corner.map(|at| at.clamp(0.0, 1.0)));
            let [x, y] = [0, 1].map(|axis| (first[axis] * SIZE[axis] as f32).ceil() as u32);
            let [right, bottom] = [0, 1].map(|axis| (last[axis] * SIZE[axis] as f32) as u32);
            let both = Area {
                x,
                y,
                width: right.saturating_sub(x),
                height: bottom.saturating_sub(y),
            };
            if ((both.width * both.height) as f32) < LEAST_COVERED * (SIZE[0] * SIZE[1]) as f32 {
                return 0.0;
            }
            Edges::of(part, both)
                .likeness_in_place(&Edges::of(&shown.rectify(frame, SIZE[0], SIZE[1]), both))
        };
        self.parts.iter().map(likeness).fold(0.0, f32::max)
    }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    /// Fine bricks, with platforms.
    fn frame() -> RgbImage {
        RgbImage::from_fn(256, 224, |x, y| {
            let is_platform = y / 16 % 3 == 2 && (x / 32 * 5 + y / 16) % 7 < 3;
            let is_mortar = y % 8 < 2 || (x + y / 8 % 2 * 8) % 16 < 2;
            Rgb(if is_platform {
                [90, 250, 90]
            } else {
                [if is_mortar { 0 } else { 110 }; 3]
            })
        })
    }

    #[test]
    fn a_shifted_screenshot_of_fine_tiles_is_like_its_frame_once_aligned() {
        let part = Quad::of_rectangle([0.008, 0.99], [0.009, 0.985]).rectify(&frame(), 256, 224);
        assert!(Edges::of_frame(&part).likeness(&Edges::of_frame(&frame())) < Edges::SAME_PLACE);
        let screenshot = Screenshot {
            edges: Vec::new(),
            parts: vec![part],
        };
        assert!(screenshot.aligned_likeness(&frame()) > 0.9);
    }
}
