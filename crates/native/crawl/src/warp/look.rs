//! A picture, as far as warps are judged by it.

use std::collections::HashSet;

use image::RgbImage;
use moments_vision::Edges;
use serde::{Deserialize, Serialize};

/// The side of the squares that clutter counts.
const PATCH: usize = 8;
/// A picture is glitched with this many times the clutter of a sound one, and this much more.
const CLUTTER_FACTOR: f32 = 1.8;
const CLUTTER_MARGIN: f32 = 40.0;
/// So is one with under this part of its edges, as when the map is missing.
const LEAST_ENERGY_DIVISOR: i64 = 10;
/// Half the brightness leaves this part.
const FADED_ENERGY_DIVISOR: i64 = 4;

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Look {
    #[serde(with = "serde_bytes")]
    grey: Vec<u8>,
    /// How many different small squares it has. Tiles from the wrong place make many.
    clutter: u32,
}

impl Look {
    pub fn of(picture: &RgbImage) -> Self {
        let row_bytes = picture.width() as usize * 3;
        let mut patches = HashSet::new();
        for band in picture.chunks_exact(PATCH * row_bytes) {
            for left in (0..row_bytes).step_by(PATCH * 3) {
                let rows = band.chunks(row_bytes).map(|row| &row[left..][..PATCH * 3]);
                patches.insert(Vec::from_iter(rows));
            }
        }
        Self {
            grey: Edges::of_frame(picture).grey().to_vec(),
            clutter: patches.len() as u32,
        }
    }

    pub fn edges(&self) -> Edges {
        Edges::from_grey(self.grey.clone())
    }

    /// Judged beside a picture of unaltered play.
    pub fn is_glitched(&self, sound: &Self) -> bool {
        let edges = self.edges();
        edges.is_blank()
            || edges.energy() * LEAST_ENERGY_DIVISOR < sound.edges().energy()
            || self.clutter as f32 > CLUTTER_FACTOR * sound.clutter as f32 + CLUTTER_MARGIN
    }

    pub fn is_faded(&self, sound: &Self) -> bool {
        self.edges().energy() * FADED_ENERGY_DIVISOR < sound.edges().energy()
    }

    pub fn is_among<'a>(&self, places: impl IntoIterator<Item = &'a Self>) -> bool {
        let edges = self.edges();
        let mut places = places.into_iter();
        places.any(|place| place.edges().likeness(&edges) >= Edges::SAME_PLACE)
    }
}
