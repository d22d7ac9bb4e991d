//! Do two clean frames show one place? This is the truth that search is measured against.

use image::RgbImage;
use moments_vision::{Area, Edges, whole};

/// Where a game's own variable tells two places apart, they are one only from this likeness on, as
/// for a menu that all levels share. Below it they are the lookalikes that search must tell apart.
pub const SHARED_SCREEN: f32 = 0.88;

/// Without such a variable, only frames that are less alike than this are surely of two places.
pub const OTHER_PLACE: f32 = 0.6;

/// Within one value of that variable, frames show the same view from this likeness on. It is low, as
/// backgrounds scroll otherwise than the place does.
pub const SAME_VIEW: f32 = 0.5;

/// The likeness of their edges, if one may have scrolled by up to half the screen along one axis.
pub fn likeness_when_scrolled(a: &RgbImage, b: &RgbImage) -> f32 {
    let part = |picture: &RgbImage, [x, y, width, height]: [u32; 4]| {
        let all = whole(picture);
        let [x, width] = [x, width].map(|of| of * all.width / 256);
        let [y, height] = [y, height].map(|of| of * all.height / 224);
        Edges::of(
            picture,
            Area {
                x,
                y,
                width,
                height,
            },
        )
    };
    let mut best = Edges::of_frame(a).likeness(&Edges::of_frame(b));
    // Edges are four pixels apart, and fine detail does not survive a scroll of two.
    for [x, y] in [[2, 0], [0, 2], [2, 2]] {
        best = best.max(part(a, [0, 0, 254, 222]).likeness(&part(b, [x, y, 254, 222])));
    }
    // What both have of each scroll is compared, and `likeness` tries the scrolls in between.
    for eighths in [2, 3, 4] {
        let (across, down) = (32 * eighths, 28 * eighths);
        let pairs = [
            ([0, 0, 256 - across, 224], [across, 0, 256 - across, 224]),
            ([0, 0, 256, 224 - down], [0, down, 256, 224 - down]),
        ];
        for (first, second) in pairs {
            best = best.max(part(a, first).likeness(&part(b, second)));
            best = best.max(part(a, second).likeness(&part(b, first)));
        }
    }
    best
}
