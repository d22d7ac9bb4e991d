//! Which frame of a replay does a picture show?
//!
//! Every frame is compared at half size as it comes. The best few are kept, and are compared in
//! full at the end, where a sprite's one pixel tells.

use image::RgbImage;
use serde::{Deserialize, Serialize};

use crate::difference::Difference;
use crate::plane::Plane;
use crate::quad::Quad;
use crate::sighting::{Pyramid, SIZE, Sighting};

/// How many frames are compared in full.
const FINALISTS: usize = 10;

/// A picture of a game and the part of some frame that it shows, as one worker hands them to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
    shown: Quad,
}

impl Sample {
    /// Takes a sighting's pixels.
    pub fn new(sighting: &Sighting, shown: Quad) -> Self {
        Self {
            pixels: sighting.pixels.to_vec(),
            shown,
        }
    }

    fn picture(&self) -> RgbImage {
        RgbImage::from_raw(SIZE.0, SIZE.1, self.pixels.clone())
            .unwrap_or_else(|| RgbImage::new(SIZE.0, SIZE.1))
    }
}

struct Finalist<T> {
    likeness: f32,
    frame: RgbImage,
    shown: Quad,
    tag: T,
    is_preferred: bool,
}

/// Is offered frames, each with a tag, and keeps the one that is most like a picture.
pub struct FrameFinder<T> {
    sighting: Sighting,
    /// Where the picture lay in the best frame so far, and in the last.
    shown: Quad,
    last: Option<(RgbImage, Quad)>,
    /// Best first.
    finalists: Vec<Finalist<T>>,
}

/// The frame that a [`FrameFinder`] chose.
pub struct Found<T> {
    pub tag: T,
    pub frame: RgbImage,
    /// The picture, cut and stretched to lie over that frame.
    pub aligned: RgbImage,
    pub difference: Difference,
}

/// The correlation of two planes, where the second is not NaN. What it lacks counts against it.
fn likeness(picture: &Plane, frame: &Plane) -> f32 {
    let (mut ours, mut theirs, mut both) = (1.0, 1.0, 0.0);
    for (picture, frame) in picture.rows().zip(frame.rows()) {
        let frame: Vec<f32> = frame
            .iter()
            .map(|value| if value.is_nan() { 0.0 } else { *value })
            .collect();
        let product = |a, b| f64::from(moments_index::dot(a, b));
        ours += product(picture, picture);
        theirs += product(&frame, &frame);
        both += product(picture, &frame);
    }
    (both / (ours * theirs).sqrt()) as f32
}

impl<T> FrameFinder<T> {
    /// Starts with no frames.
    pub fn new(sample: &Sample) -> Self {
        Self {
            sighting: Sighting::new(&sample.picture()),
            shown: sample.shown,
            last: None,
            finalists: Vec::new(),
        }
    }

    /// Compares one more frame. It is quickest if frames come in the order of play. Of identical
    /// frames the first is kept, unless a later one `is_preferred` and it is not.
    pub fn offer(&mut self, frame: RgbImage, tag: T, is_preferred: bool) {
        let is_same = |other: &RgbImage| other.as_raw() == frame.as_raw();
        if let Some(same) = self.finalists.iter_mut().find(|of| is_same(&of.frame)) {
            if is_preferred && !same.is_preferred {
                (same.tag, same.is_preferred) = (tag, true);
            }
            return;
        }
        if self.last.iter().any(|(last, _)| is_same(last)) {
            return;
        }
        let (level, half) = (&self.sighting.half, Pyramid::new(&frame, &self.shown).half);
        // While a frame scrolls, the picture moves in it. In the right one it is whole or centred.
        let [width, height] = self.shown.size();
        let centred = Quad::of_rectangle(
            [0.5 - width / 2.0, 0.5 + width / 2.0],
            [0.5 - height / 2.0, 0.5 + height / 2.0],
        );
        let starts = [self.shown, Quad::WHOLE, centred]
            .into_iter()
            .chain(self.last.iter().map(|last| last.1));
        let rated = starts.map(|start| (level.correlation(&half, &start), start));
        let start = rated
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(self.shown, |best| best.1);
        let shown = level.fit(&half, start, 3);
        let likeness = likeness(&level.plane, &half.warped(&shown, &level.plane));
        self.last = Some((frame.clone(), shown));
        let place = self.finalists.partition_point(|of| of.likeness >= likeness);
        self.finalists.insert(
            place,
            Finalist {
                likeness,
                frame,
                shown,
                tag,
                is_preferred,
            },
        );
        self.finalists.truncate(FINALISTS);
        self.shown = self.finalists[0].shown;
    }

    /// Whether nothing differs from the best frame so far, so that more need not be offered.
    pub fn is_settled(&self) -> bool {
        let best = self.finalists.first();
        best.is_some_and(|best| {
            self.sighting
                .compare(&best.frame, best.shown)
                .1
                .is_nothing()
        })
    }

    /// The best frame, if any was offered.
    pub fn finish(self) -> Option<Found<T>> {
        let (sighting, level) = (&self.sighting, &self.sighting.full);
        let leader = self.finalists.first()?;
        let (soft, blur) =
            sighting.softened(&Pyramid::new(&leader.frame, &self.shown), &self.shown);
        let common = level.fit(&soft, self.shown, 6);
        let judge = |finalist: Finalist<T>| {
            let pyramid = Pyramid::new(&finalist.frame, &common);
            let full = pyramid.full(blur, &pyramid.surround());
            let start = if finalist.shown.distance(&common) < 0.003 {
                common
            } else {
                finalist.shown
            };
            let shown = level.fit(&full, start, 4);
            Finalist {
                likeness: likeness(&level.plane, &full.warped(&shown, &level.plane)),
                shown,
                ..finalist
            }
        };
        let best = (self.finalists.into_iter().map(judge))
            .min_by(|a, b| b.likeness.total_cmp(&a.likeness))?;
        Some(Found {
            aligned: (best.shown.inverse()).rectify(
                &sighting.pixels,
                best.frame.width(),
                best.frame.height(),
            ),
            difference: sighting.compare(&best.frame, best.shown).1,
            tag: best.tag,
            frame: best.frame,
        })
    }
}
